"""Documents are made and changed through the tools, and LibreOffice shows the result."""

import openpyxl
import pptx
import pytest

from tests.support.containers import zip_of
from tests.support.documents import pdf, saved_by_libreoffice
from tests.support.secrets import TOKEN, leaked
from tests.support.server import snapshot, write_tree

CONTRACT = "# Terms\n\nPayment is due in **30 days**.\n\n| Item | Price |\n|---|---|\n| Rent | 500 |\n"


def edit(path, old, new, **more):
    return {"path": path, "edits": [{"old_text": old, "new_text": new}], **more}


def test_a_word_file_is_made_edited_and_undone(server, owner, tmp_path):
    owner.call("write_file", path="a.docx", content=CONTRACT)
    made = snapshot(server.root)
    assert (
        "+Payment is due in 90 days." in owner.call("edit_file", **edit("a.docx", "in 30", "in 90", dry_run=True)).text
    )
    assert snapshot(server.root) == made
    edited = owner.call("edit_file", **edit("a.docx", "in 30", "in 90"))
    assert edited.version == owner.call("read_file", path="a.docx").version
    assert "-Payment is due in 30 days." in owner.call("get_history", change=edited.change).text
    (tmp_path / "a.docx").write_bytes((server.root / "a.docx").read_bytes())
    assert "due in 90 days" in saved_by_libreoffice(tmp_path / "a.docx", "txt:Text", tmp_path).read_text()
    owner.call("undo_change", change=edited.change)
    assert snapshot(server.root) == made


def test_a_tracked_change_is_under_the_tokens_name(server, owner):
    owner.call("write_file", path="a.docx", content=CONTRACT)
    server.person("buyer-agent", "--write").call("edit_file", **edit("a.docx", "500", "450", track=True))
    assert "{--500--}{++450++}{>>buyer-agent<<}" in owner.call("read_file", path="a.docx").text


def test_a_phrase_is_found_across_a_pending_change_as_accepted_or_as_rejected(owner):
    owner.call("write_file", path="a.docx", content=CONTRACT)
    owner.call("edit_file", **edit("a.docx", "30", "90", track=True))
    for phrase in ("due in 90 days", "due in 30 days", "{++90++}"):
        assert "due in {--30--}{++90++}" in owner.call("search_text", pattern=phrase).text
    assert "no matches" in owner.call("search_text", pattern="due in 3090 days").everything
    left = owner.call("replace_text", pattern="due in 90 days", replacement="due now")
    assert "skipped 1 matching but uneditable file (a.docx)" in left.note


def test_a_replacement_takes_in_text_word_and_slides_as_one_change(server, owner):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Rent review"
    deck.save(server.root / "a.pptx")
    owner.call("write_file", path="a.docx", content=CONTRACT + f"\nUse {TOKEN} to pay the Rent.\n")
    packed = zip_of({"b.docx": (server.root / "a.docx").read_bytes()})
    before = snapshot(write_tree(server.root, {"a.md": "Rent\n", "a.pdf": pdf([["Rent"]]), "a.zip": packed}))
    result = owner.call("replace_text", pattern="Rent", replacement="Lease")
    assert result.text.startswith("Made 4 replacements in 3 files.") and "a.pdf" in result.note
    assert leaked(result.everything) == []
    assert owner.call("search_text", pattern="Lease", files_only=True).text.split() == ["a.docx", "a.md", "a.pptx"]
    assert "inside an archive" in owner.refusal("edit_file", **edit("a.zip/b.docx", "Rent", "Lease"))
    owner.call("undo_change", change=result.change)
    assert snapshot(server.root) == before


def test_a_workbook_is_made_changed_and_undone(server, owner, tmp_path):
    owner.call("write_file", path="a.xlsx", content="Item,Price\nRent,500\n=1+1,20\n")
    made = snapshot(server.root)
    cells = [{"cell": "D1", "formula": "=SUM(B:B)"}, {"cell": "A2", "text": "=Lease"}]
    assert "Dry run" in owner.call("edit_sheet", path="a.xlsx", cells=cells, dry_run=True).text
    assert snapshot(server.root) == made
    result = owner.call("edit_sheet", path="a.xlsx", cells=cells, append="Fee,7\n")
    assert "A4:B4" in result.text and "to be recalculated by a spreadsheet program: 1 formula" in result.note
    assert openpyxl.load_workbook(server.root / "a.xlsx").active["B4"].value == 7
    (tmp_path / "a.xlsx").write_bytes((server.root / "a.xlsx").read_bytes())
    shown = saved_by_libreoffice(tmp_path / "a.xlsx", "csv", tmp_path).read_text()
    assert shown.splitlines() == ["Item,Price,,527", "=Lease,500,,", "=1+1,20,,", "Fee,7,,"]
    owner.call("undo_change", change=result.change)
    assert snapshot(server.root) == made


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("write_file", {"path": "a.docx", "content": "text", "version": "*"}, "edit_file changes its text"),
        ("write_file", {"path": "a.xlsx", "content": "a,b", "append": True}, "edit_sheet changes its cells"),
        ("write_file", {"path": "new.docx", "content": "password=[secret]"}, "only the mask"),
        ("edit_file", edit("a.xlsx", "a", "b"), "edit_sheet changes its cells"),
        ("edit_file", edit("a.md", "a", "b", track=True), "not a Word file"),
        ("edit_sheet", {"path": "a.md", "append": "a"}, "is not a workbook"),
        ("edit_sheet", {"path": "a.xlsx"}, "Give cells"),
        ("edit_sheet", {"path": "a.xlsx", "sheet": "b", "append": "a"}, "changed in a.xlsx: it has no sheet"),
        ("edit_file", edit("a.docx", "zzz", "b"), "changed in a.docx: old_text was not found"),
        ("write_file", {"path": "new.pptx", "content": "# a"}, "Write the text to a .md"),
        ("edit_sheet", {"path": "a.xlsx", "append": "a", "version": "0" * 16}, "is not at version"),
        ("edit_sheet", {"path": "a.xlsx", "cells": [{"cell": "A1"}] * 10_001}, "at most 10000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_cannot_be_done_changes_nothing(server, owner, tool, arguments, words):
    for name in ("a.docx", "a.xlsx", "a.md"):
        owner.call("write_file", path=name, content="a")
    before = snapshot(server.root)
    assert words in owner.refusal(tool, **arguments)
    assert snapshot(server.root) == before
