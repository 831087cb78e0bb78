"""Edits of Word files that are made, checked by reading them again here and with LibreOffice and pandoc."""

import re

import pytest
from lxml import etree

from readroom.formats.documents.word import convert
from readroom.formats.documents.word.editing import change
from readroom.formats.documents.word.writing import from_markdown
from readroom.formats.text.edits import Edit
from readroom.formats.text.rewriting import Edits, Replacement
from tests.support.office_edits import bold_text, by_libreoffice, by_pandoc, changed_parts, edited, part, words_in
from tests.support.word_files import (
    abstract_list,
    cell,
    comment,
    commented,
    control,
    docx,
    field,
    item,
    level,
    list_instance,
    note,
    note_mark,
    paragraph,
    row,
    run,
    section,
    settings,
    table,
    text_box,
    tracked,
    unzipped,
    zipped,
)

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
REPORT = from_markdown(
    "# Plan\n\nPay **within 30** days, see [the terms](https://example.com/t) now. Then *rest well* today.\n\n"
    "## Steps\n\n1. Mix\n2. Bake\n   - slowly\n3. Serve\n\n"
    "| Item | Cost |\n|---|---|\n| Rent | 500 |\n| Power |  |\n| a\\|b | one<br>two |\n\nLine A\nLine B\nLine C\n\nEnd."
)
BOOKMARK = '<w:bookmarkStart w:id="7" w:name="b"/>', '<w:bookmarkEnd w:id="7"/>'
ANNOTATED = docx(
    paragraph("Due ", BOOKMARK[0], commented("in May", 0), BOOKMARK[1], " sharp", note_mark("footnote", 1))
    + paragraph("Anchor", text_box("Boxed words"))
    + paragraph("First", properties=section(header_default="header1"))
    + paragraph("Second")
    + section(header_default="header2", footer_default="footer1"),
    comments=comment(0, "Pat", "Too soon."),
    footnotes=note("footnote", 1, " Or later."),
    header1=paragraph("Draft copy"),
    header2=paragraph("Dra", run("ft copy", b=True)),
    footer1=paragraph("Page ", field("PAGE", "1")),
)
CLAUSES = docx(
    item("Scope") + paragraph("All of it.") + item("Term") + paragraph("A year."),
    numbering=abstract_list(1, level(0, "Article %1")) + list_instance(1, 1),
)
MERGED = docx(table(row(cell("North", vMerge="restart"), "1"), row(cell("", vMerge=True), "2")))


def line(*contents):
    return docx(paragraph(*contents) + paragraph("End."))


AREA = line("5 m", run("2", vertAlign="superscript"))

# The file, old_text, new_text, and what is then read if that is not new_text.
CASES = {
    "across runs": (REPORT, "Pay within 30 days", "Settle within 60 weeks"),
    "heading": (REPORT, "## Steps\n\n1. Mix", "## Stages\n\n1. Stir"),
    "link": (REPORT, "see [the terms](https://example.com/t) now", "read [our rules](https://example.com/t) soon"),
    "link removed": (REPORT, "see [the terms](https://example.com/t) now", "see Kim now"),
    "cells": (REPORT, "| Rent | 500 |", "| Lease | 650 |"),
    "empty cell": (REPORT, "| Power |  |", "| Power | 75 |"),
    "emptied cell": (REPORT, "| Rent | 500 |", "| Rent |  |"),
    "bar in a cell": (REPORT, "a\\|b", "a\\|c\\|d"),
    "line of a cell": (REPORT, "one<br>two", "one<br>half<br>three"),
    "line of a cell removed": (REPORT, "one<br>two", "two"),
    "row": (REPORT, "| Rent | 500 |", "| Rent | 500 |\n| Water | 20 |\n| Gas |  |"),
    "first row": (REPORT, "| Rent | 500 |", "| Tax | 9 |\n| Rent | 500 |"),
    "row removed": (REPORT, "| Rent | 500 |\n| Power", "| Power"),
    "after a table": (REPORT, "two |\n", "two |\n\nSummed up.\n"),
    "item": (REPORT, "1. Mix\n", "1. Mix\n2. Knead\n", "1. Mix\n2. Knead\n3. Bake"),
    "renumbered": (REPORT, "1. Mix\n2. Bake\n  - slowly\n3. Serve", "1. Weigh\n2. Mix\n3. Bake\n  - slowly\n4. Serve"),
    "nested item": (REPORT, "  - slowly", "  - slowly\n  - evenly"),
    "item removed": (REPORT, "1. Mix\n", "", "1. Bake"),
    "deeper item": (REPORT, "  - slowly", "  - slowly\n    - with care"),
    "first subheading": (REPORT, "Line A", "### Detail\n\nLine A"),
    "first list": (from_markdown("Intro"), "Intro", "Intro\n\n- milk\n- eggs\n\nThen\n\n1. shop\n2. cook"),
    "many rows": (
        from_markdown("|a|b|\n|-|-|\n" + "|old one|x|\n" * 30),
        "| old one | x |\n" * 30,
        "| new one | x |\n" * 30,
    ),
    "indented heading": (docx(paragraph(" Old", pStyle="Heading1") + paragraph("End.")), "# Old\n\nEnd", "End"),
    "whole link replaced": (from_markdown("[site](https://a.example)"), "[site](https://a.example)", "Nowhere"),
    "after the last table": (from_markdown("|a|b|\n|-|-|\n|c|d|"), "| c | d |", "| c | d |\n\nSummed up."),
    "before a field": (line(field("PAGE", "1")), "1", "Page 1"),
    "row with a wide cell": (
        docx(table(row(cell("a", gridSpan=2)), row(cell("b", gridSpan=2)))),
        "| b |  |",
        "| b |  |\n| wide |  |",
    ),
    "typed numbers": (line("1. Mix"), "1. Mix", "1. Mix\n\n2. Bake"),
    "numbered row": (
        docx(
            table(row("No.", "Task"), row(cell(item("")), "Mix")),
            numbering=abstract_list(1, level(0, "%1.")) + list_instance(1, 1),
        ),
        "| 1. | Mix |",
        "| 1. | Mix |\n| 2. | Bake |",
    ),
    "two first items": (REPORT, "1. Mix", "1. Shop\n2. Weigh\n3. Mix", "1. Shop\n2. Weigh\n3. Mix\n4. Bake"),
    "section": (REPORT, "## Steps", "## Goals\n\nBread.\n\n## Steps"),
    "paragraph removed": (REPORT, "# Plan\n\nPay", "Pay"),
    "split": (REPORT, "now. Then rest", "now.\n\nThen rest"),
    "line": (REPORT, "Line A\n", "Line A\nLine Z\n"),
    "line removed": (REPORT, "Line A\nLine B\n", "Line A\n"),
    "first lines removed": (REPORT, "Line A\nLine B\nLine C", "Line C"),
    "all lines removed": (REPORT, "Line A\nLine B\nLine C\n\nEnd", "End"),
    "at the end": (REPORT, "End.", "End.\n\nSigned <Kim> & co"),
    "tab": (REPORT, "End.", "End\tof it."),
    "comment": (ANNOTATED, "May{>>Pat: Too soon.<<} sharp", "June{>>Pat: Too soon.<<} latest"),
    "after a note": (ANNOTATED, "sharp[^1]", "sharp[^1] or else"),
    "note": (ANNOTATED, "[^1]: Or later", "[^1]: Or never"),
    "text box": (ANNOTATED, "Boxed words", "Framed words"),
    "header": (ANNOTATED, "[header: Draft copy]", "[header: Final copy]"),
    "footer": (ANNOTATED, "Page 1", "Sheet 1"),
    "clause": (CLAUSES, "All of it.", "All of it.\n\nArticle 2 Price", "Article 2 Price\nArticle 3 Term"),
    "merged cell": (MERGED, "| North | 1 |", "| South | 1 |", "| South | 2 |"),
    "raised": (AREA, "m²", "m³"),
    "after raised": (AREA, "m²", "m² each"),
    "raised in brackets": (line("x", run("Max", vertAlign="superscript")), "^(Max)", "^(Min)"),
    "symbol": (line("5 ", run("m", '<w:rFonts w:ascii="Symbol"/>'), " wide"), "μ wide", "mm wide"),
    "hyphens": (line("co", run("<w:noBreakHyphen/>"), "op hy\u00adphen\u00a0x"), "co-op hyphen", "co-ed dash"),
    "capitals": (line(run("Notice", caps=True)), "NOTICE", "Warning", "WARNING"),
    "hidden": (line("a ", run("hidden words", vanish=True)), "[hidden: hidden words]", "[hidden: other words]"),
    "decomposed": (line("Cafe\u0301 open"), "Café open", "Café shut", "Cafe\u0301 shut"),
    "escaped": (line("# one"), "\\# one", "\\# two"),
    "chinese": (line("合同", run("三十", b=True), "天"), "三十天", "六十天"),
    "link field": (line(field('HYPERLINK "https://a.example"', "site")), "[site]", "[page]"),
    "control": (line(control(run("Kim"), "<w:text/>")), "Kim", "Lee"),
    "beside a change": (line("Pay ", tracked("ins", "90"), " days"), "days", "weeks"),
    "table removed": (docx(table(row("a", "b")) + paragraph("End.")), "| a | b |\n| --- | --- |\n\nEnd", "End"),
    "two paragraphs of a cell": (docx(table(row(cell(paragraph("a") + paragraph("b")), "c"))), "a<br>b", "z"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_file_then_reads_as_the_edit_says(name):
    data, old, new, *generated = CASES[name]
    text = convert(edited(data, old, new)).text
    if generated:
        assert generated[0] in text
    else:
        assert text == convert(data).text.replace(old, new)


def new_words(name):
    data, _, new, *_ = CASES[name]
    return set(re.findall(r"[A-Za-z]{2,}|\d\d+", new)) - set(re.findall(r"[A-Za-z]+|\d+", convert(data).text))


def test_libreoffice_shows_every_edit_whether_tracked_or_not(tmp_path):
    jobs = [(name, track) for name in CASES for track in (None, "Kim")]
    files = [edited(*CASES[name][:3], track=track) for name, track in jobs]
    for (name, track), root in zip(jobs, by_libreoffice(files, "docx", "fodt", tmp_path), strict=True):
        assert all(word in words_in(root) for word in new_words(name)), name
        authors = {author.text for author in root.iterfind(".//{*}change-info/{*}creator")}
        if name != "text box":  # LibreOffice keeps no changes in a shape's text.
            assert ("Kim" in authors) == bool(track), name


def test_pandoc_gets_the_new_text_by_accepting_and_the_old_by_rejecting():
    def words(data, mode):
        return re.findall(r"\w+", by_pandoc(data, "--to=plain", f"--track-changes={mode}"))

    wanted = [
        Edit("Pay within 30 days, see [the terms]", "Pay in 60 days, see [all terms]", False),
        Edit("## Steps", "## Goals\n\nBread.\n\n## Steps", False),
        Edit("| Rent | 500 |\n| Power |  |", "| Power | 7 |\n| Gas and oil | 8 |", False),
        Edit("Line A\nLine B\nLine C\n\n", "", False),
    ]
    outright, proposed = (change(REPORT, Edits(wanted), track=track, masks=True)[0] for track in (None, "Kim"))
    assert words(proposed, "accept") == words(outright, "accept") != words(REPORT, "accept")
    assert words(proposed, "reject") == words(REPORT, "accept")


def test_a_tracked_change_covers_whole_words_and_names_its_author():
    data = edited(line("Due in 30 days or 1,500 each"), "30 days or 1,500", "two weeks or 1,600", track="Kim & co")
    mark = "{>>Kim & co<<}"
    assert f"Due in {{--30 days--}}{{++two weeks++}}{mark} or {{--1,500--}}{{++1,600++}}{mark}" in convert(data).text


@pytest.mark.parametrize(
    "setting", [settings(trackRevisions=True), '<w:documentProtection w:edit="trackedChanges" w:enforcement="1"/>']
)
def test_a_document_that_tracks_changes_is_always_tracked(setting):
    data = docx(paragraph("Old"), settings=setting)
    new, _ = change(data, Replacement("Old", "New", False), track=None, masks=True, author="ci")
    assert convert(new).text == "{--Old--}{++New++}{>>ci<<}\n"


def test_rejecting_paragraphs_added_at_the_end_leaves_the_last_as_it_was():
    root = part(edited(from_markdown("End."), "End.", "End.\n\n# More\n\n- item", track="Kim"))
    assert [each.find(f"{W}pPr/{W}rPr/{W}ins") is not None for each in root.iter(W + "p")] == [True, True, False]
    assert [style.get(W + "val") for style in root.iterfind(f".//{W}pPrChange//{W}pStyle")] == ["Normal"]


def test_a_paragraph_after_a_text_box_goes_in_the_body():
    root = part(edited(ANNOTATED, "Boxed words", "Boxed words\n\nAdded"))
    assert "Added" in ["".join(each.itertext()) for each in root[0]]


def test_a_text_box_changes_in_both_copies_and_no_id_is_used_twice():
    root = part(edited(ANNOTATED, "Boxed", "Framed", track="Kim"))
    assert ["".join(box.itertext()) for box in root.iter(W + "txbxContent")] == ["BoxedFramed words"] * 2
    identifiers = [mark.get(W + "id") for mark in root.iter(W + "ins", W + "del", W + "bookmarkStart")]
    assert len(set(identifiers)) == len(identifiers) == 5


def test_headers_that_are_shown_once_all_change():
    assert changed_parts(ANNOTATED, edited(ANNOTATED, "Draft", "Final")) == ["word/header1.xml", "word/header2.xml"]


@pytest.mark.parametrize(
    ("old", "new", "bold"),
    [
        ("Pay within 30 days", "Settle within 60 weeks", "within 60"),
        ("Pay within 30 days", "Settle inside 60 weeks", "inside 60"),
        ("30", "300", "within 300"),
        ("30 days", "30 working days", "within 30"),
        ("Pay within 30 days", "Now.\n\nPay within 30 days", "within 30"),
    ],
)
@pytest.mark.parametrize("track", [None, "Kim"])
def test_new_words_take_the_format_of_those_they_replace(old, new, bold, track):
    assert bold_text(part(edited(REPORT, old, new, track=track))) == bold


def test_text_keeps_its_formats_when_a_paragraph_is_split_or_two_are_joined():
    data = line("One is here. Two is ", run("bold", b=True), " too.")
    split = edited(data, "here. Two", "here.\n\nTwo")
    joined = edited(split, "here.\n\nTwo", "here. Two")
    assert convert(joined).text == convert(data).text != convert(split).text
    assert bold_text(part(split)) == bold_text(part(joined)) == "bold"


def test_a_new_row_is_like_the_body_of_its_table():
    rows = list(part(edited(*CASES["first row"])).iter(W + "tr"))
    assert [each.find(f".//{W}keepNext") is not None for each in rows] == [True, False, False, False, False]


def test_filling_a_control_ends_its_placeholder():
    data = line("Name: ", control(run("Click here", rStyle="PlaceholderText"), "<w:showingPlcHdr/>"))
    new = edited(data, "[placeholder: Click here]", "Kim Lee")
    assert convert(new).text.startswith("Name: Kim Lee\n")
    assert b"PlaceholderText" not in unzipped(new)["word/document.xml"]


def test_a_removed_paragraph_leaves_its_bookmark():
    root = part(edited(line(BOOKMARK[0], "Gone", BOOKMARK[1]), "Gone\n\n", ""))
    assert [etree.QName(element).localname for element in root[0]] == ["bookmarkStart", "bookmarkEnd", "p"]


@pytest.mark.parametrize("strict", [False, True])
def test_nothing_else_in_the_part_changes(strict):
    bound = '<w:dataBinding w:xpath="/a" w:storeItemID="{1}"/><w:text/>'
    parts = unzipped(line("Old word", "<!-- remark --><x:other x:a='1'/>".replace("'", '"'), control(run("v"), bound)))
    xml = parts["word/document.xml"].replace(b"><w:body>", b' mc:Ignorable="w14 x"><w:body>')
    xml = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n' + re.sub(rb"<w:(.Pr)></w:.Pr>", b"", xml)
    if strict:
        xml = xml.replace(b"schemas.openxmlformats.org/wordprocessingml/2006", b"purl.oclc.org/ooxml/wordprocessingml")
    data = zipped(parts | {"word/document.xml": xml})
    assert unzipped(edited(data, "Old", "New")) == parts | {"word/document.xml": xml.replace(b"Old", b"New")}
    root = part(edited(data, "End.", "End.\n\nMore", track="Kim"))
    assert len({etree.QName(element).namespace for element in root.iter("{*}p", "{*}ins", "{*}t")}) == 1


def test_edits_apply_in_order_and_patterns_have_groups():
    data = line("2024-05 and 20", run("25-06", b=True))
    new, places = change(data, Replacement(r"(\d{4})-(\d\d)", r"\2/\1", True), track=None, masks=True)
    assert (convert(new).text, places) == ("05/2024 and 06/2025\n\nEnd.\n", 2)
    new, _ = change(data, Edits([Edit("and", "or", False), Edit("05 or", "07 or", False)]), track=None, masks=True)
    assert convert(new).text.startswith("2024-07 or 2025-06")
    assert change(data, Replacement("absent", "x", False), track=None, masks=True) == (data, 0)
