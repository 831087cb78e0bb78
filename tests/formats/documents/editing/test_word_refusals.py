"""Edits of Word files that are refused, each with its cause."""

import pytest

from readroom.errors import Refusal
from readroom.formats.documents.word import convert
from readroom.formats.documents.word.editing import change
from readroom.formats.documents.word.writing import from_markdown
from readroom.formats.text.rewriting import Replacement
from tests.support.office_edits import edited
from tests.support.word_files import (
    abstract_list,
    alternatives,
    cell,
    comment,
    commented,
    control,
    docx,
    drawing,
    field,
    item,
    level,
    list_instance,
    note,
    note_mark,
    old_text_box,
    paragraph,
    row,
    run,
    section,
    shape,
    table,
    tracked,
)

LISTS = from_markdown("1. One\n2. Two\n\n[site](https://a.example)\n\n| a | b |\n|---|---|\n| c | d |\n\nEnd.")
MERGED = docx(table(row(cell("North", vMerge="restart"), "1"), row(cell("", vMerge=True), "2")))
VALUE = "q9Xv2LmT7rKd4Wz8"
SECRET = docx(paragraph("host: db1") + paragraph("password: ", VALUE[:5], run(VALUE[5:], b=True)))


def line(*contents, **parts):
    return docx(paragraph(*contents) + paragraph("End."), **parts)


COMMENTED = line(commented("Old", 0), comments=comment(0, "Pat", "Why?"))
NOTED = line("Old", note_mark("footnote", 1), footnotes=note("footnote", 1, "Note"))
CASES = [
    (line("Old Old"), "Old", "New", "more than once"),
    (line("Payment is due"), "Payment is dew", "x", "closest text"),
    (line("On ", field("DATE", "1 May")), "May", "June", "result of a field"),
    (line("<m:oMath><m:r><m:t>x+y</m:t></m:r></m:oMath>"), "x+y", "x+z", "equation"),
    (line(tracked("ins", "Old")), "Old", "New", "still pending"),
    (line(tracked("del", "Old")), "Old", "New", "still pending"),
    (line(tracked("ins", "Old")), "{++Old++}{>>Pat<<}\n\n", "", "still pending"),
    (line(control(run("Old"), '<w:lock w:val="contentLocked"/>')), "Old", "New", "locked"),
    (line(control(run("Old"), '<w:lock w:val="sdtLocked"/>')), "Old\n\n", "", "locked"),
    (line(control(run("Old"), "<w:dataBinding/>")), "Old", "New", "bound to data"),
    (line(control(run("Old"), "<w:dropDownList/>")), "Old", "New", "is chosen"),
    (line("Old", settings='<w:documentProtection w:edit="readOnly" w:enforcement="1"/>'), "Old", "New", "protected"),
    (line("Old", settings='<w:writeProtection w:hashValue="AA=="/>'), "Old", "New", "protected"),
    (line("a", run('<w:br w:type="page"/>'), "b"), "a\nb", "a", "page break"),
    (line(run(alternatives(drawing(shape("Old")), old_text_box("Other")))), "Old", "New", "two forms"),
    (line(alternatives(run("Old"), run("Old"))), "Old", "New", "two forms"),
    (line("a ", field("REF a", "one two")), "one two", "one and two", "result of a field"),
    (docx(table(row("a", "b"), row("c", "", properties='<w:ins w:author="Pat"/>'))), "|  |", "| d |", "still pending"),
    (docx(table(row("a", "b"), row(cell("c", gridSpan=2)))), "| c |  |", "| c | d |", "merged"),
    (docx(paragraph("Old", run(drawing(shape("Box")))) + paragraph("End.")), "Old\n\n", "", "another object"),
    (COMMENTED, "Why?", "How?", "comment"),
    (COMMENTED, "Old{>>Pat: Why?<<}\n\n", "", "comment"),
    (NOTED, "Old[^1]", "Old", "note's mark"),
    (NOTED, "End.", "End.[^1]", "has a mark"),
    (line("Old"), "Old", "{--Old--}{++New++}", "has a mark"),
    (line("Old"), "Old", "Old\x07", "U\\+0007"),
    (line("Old"), "Old\n\n", "Old\n\n\n", "only empty lines"),
    (line("Old"), "Old", "Old\n\n- item", "no format to give"),
    (line("Old"), "Old", "Old\n\n| a | b |", "cannot be added"),
    (
        docx(section(header_default="header1"), header1=paragraph("Old")),
        "[header: Old]",
        "",
        "cannot be added or removed",
    ),
    (LISTS, "2. Two", "5. Two", "Office generates"),
    (LISTS, "a.example", "b.example", "link's address|has a mark"),
    (LISTS, "| c | d |", "| c | d | e |", "columns"),
    (LISTS, "| c | d |", "| c | d |\n| e |", "columns"),
    (MERGED, "| North | 2 |", "| North | 2 |\n| East | 3 |", "merged"),
    (MERGED, "\n| North | 2 |", "", "merged"),
    (
        docx(item("Scope"), numbering=abstract_list(1, level(0, "%1")) + list_instance(1, 1)),
        "Scope",
        "Scope\n\n40 people came",
        "number that it would get",
    ),
]


@pytest.mark.parametrize(("data", "old", "new", "cause"), CASES, ids=[case[3] for case in CASES])
def test_what_cannot_be_done_safely_is_refused(data, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        edited(data, old, new)


def test_an_older_format_is_refused():
    with pytest.raises(Refusal, match=r"Save it as \.docx"):
        change(b"\xd0\xcf\x11\xe0" + bytes(600), Replacement("a", "b", False), track=None, masks=True)


@pytest.mark.parametrize(
    ("old", "new", "track", "cause"),
    [
        (f"password: {VALUE[:6]}", "x", None, "not found"),
        ("password: [secret]", "colour: [secret]", None, "not certain"),
        ("password", "colour", None, "no longer be masked"),
        ("host: db1", "api_key: [secret]", None, "only the mask"),
        ("password: [secret]", "password: CHANGE_ME", "Kim", "no longer be masked"),
        ("password", "db_password", "Kim", "no longer be masked"),
    ],
)
def test_a_secret_is_not_guessed_shown_or_overwritten(old, new, track, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        edited(SECRET, old, new, track=track)
    assert VALUE[:5] not in str(refusal.value)


@pytest.mark.parametrize("guess", [VALUE, "k3Jd8Wq1Zx7Pm5Rt"])
def test_a_refusal_does_not_tell_whether_a_guess_is_right(guess):
    with pytest.raises(Refusal, match="no longer be masked"):
        edited(SECRET, "[secret]", guess, track="Kim")
    with pytest.raises(Refusal, match="result of a field"):
        edited(line("password: ", field("REF a", VALUE)), "[secret]", guess)


def test_a_quoted_mask_keeps_its_value_and_a_value_can_be_replaced():
    kept = edited(SECRET, "db1\n\npassword: [secret]", "db2\n\npassword: [secret]", track="Kim")
    assert convert(kept).text.endswith(f"{{++db2++}}{{>>Kim<<}}\n\npassword: {VALUE}\n")
    assert convert(edited(SECRET, "[secret]", "CHANGE_ME")).text.endswith("password: CHANGE_ME\n")
    assert convert(edited(SECRET, VALUE, "x", masks=False)).text.endswith("password: x\n")
