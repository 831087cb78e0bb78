"""Word's headings, lists, tables, notes, headers, tracked changes and comments."""

import pytest

from readroom.formats.documents.word import convert
from tests.support.word_files import (
    abstract_list,
    alternatives,
    cell,
    comment,
    commented,
    control,
    docx,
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
    style,
    table,
    text_box,
    tracked,
    unzipped,
    zipped,
)

CLAUSES = abstract_list(1, level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter")) + list_instance(1, 1)


def lines(*body, **parts):
    return [line for line in convert(docx("".join(body), **parts)).text.split("\n") if line]


def labels(numbering, *items):
    return [line.strip()[:-1].strip() for line in lines(*(item("x", *each) for each in items), numbering=numbering)]


def end_mark(kind):
    return f"<w:rPr>{tracked(kind)}</w:rPr>"


def test_headings_are_known_by_name_or_outline_level_and_keep_their_numbers():
    numbered = f"<w:pPr><w:numPr>{settings(numId=1)}</w:numPr></w:pPr>"
    styles = style("berschrift1", numbered, name="heading 1") + style("Sub", name="heading 2", basedOn="berschrift1")
    styles += style("Contents", f"<w:pPr>{settings(outlineLvl=9)}</w:pPr>", basedOn="Title") + style("Title")
    numbering = abstract_list(1, level(0, "Article %1", "upperRoman"), level(1, "%1.%2", pStyle="Sub", isLgl=True))
    assert lines(
        paragraph("Lease", pStyle="Title"),
        paragraph("Contents", pStyle="Contents"),
        paragraph("Rent", pStyle="berschrift1"),
        paragraph("Due", run("<w:br/>"), "date", pStyle="Sub"),
        paragraph("Annex", pStyle="berschrift1", properties=f"<w:numPr>{settings(numId=0)}</w:numPr>"),
        paragraph("Deep", outlineLvl=7),
        styles=styles,
        numbering=numbering + list_instance(1, 1),
    ) == ["# Lease", "Contents", "# Article I Rent", "## 1.1 Due date", "# Annex", "###### Deep"]


def test_levels_count_and_restart():
    items = [(1, depth) for depth in (1, 0, 1, 2, 2, 1, 2, 0, 8)]
    assert labels(CLAUSES, *items) == ["1.1", "2.", "2.1", "(a)", "(b)", "2.2", "(a)", "3.", ""]


def test_lists_of_one_definition_continue_each_other_unless_they_restart():
    restart = f'<w:lvlOverride w:ilvl="0">{settings(startOverride=7)}</w:lvlOverride>'
    other = f'<w:lvlOverride w:ilvl="0">{level(0, "%1)", "upperLetter")}</w:lvlOverride>'
    numbering = CLAUSES + list_instance(2, 1) + list_instance(3, 1, restart) + list_instance(4, 1, other)
    assert labels(numbering, (1,), (2,), (4,), (3,), (3,), (9,)) == ["1.", "2.", "C)", "7.", "8.", ""]


def test_a_level_may_never_restart_and_a_list_may_be_defined_by_a_style():
    numbering = abstract_list(1, level(0, "%1."), level(1, "R%2", lvlRestart=0)) + list_instance(1, 1)
    assert labels(numbering, (1, 0), (1, 1), (1, 0), (1, 1)) == ["1.", "R1", "2.", "R2"]
    numbering += abstract_list(2, settings(numStyleLink="Rules")) + list_instance(2, 2)
    styles = style("Rules", f"<w:pPr><w:numPr>{settings(numId=1)}</w:numPr></w:pPr>", "numbering")
    assert lines(item("x", 2), numbering=numbering, styles=styles) == ["1. x"]


def test_bullets_are_dashes_unless_they_say_something():
    font = '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'
    padded = alternatives('<w:numFmt w:val="custom" w:format="001, 002, 003, ..."/>', "", "w14")
    levels = (level(0, "\uf0a7", "bullet", more=font), level(1, "\uf0fe", "bullet", more=font))
    numbering = abstract_list(1, *levels, level(2, "%1%3:", suff="nothing", more=padded)) + list_instance(1, 1)
    assert lines(item("a"), item(""), item("b", 1, 1), item("c", 1, 2), numbering=numbering) == [
        "- a",
        "  - ☑ b",
        "    001:c",
    ]


def test_hidden_paragraphs_take_no_number():
    hidden = item(run("b", vanish=True), properties="<w:rPr><w:vanish/></w:rPr>")
    assert lines(item("a"), hidden, item("c"), numbering=CLAUSES) == ["1. a", "[hidden: b]", "2. c"]


def test_a_dropped_capital_starts_its_word():
    capital = paragraph(run("O", position=-10), properties='<w:framePr w:dropCap="drop"/>')
    assert lines(capital, paragraph("nce"), capital) == ["Once", "O"]


def test_merged_and_nested_cells_keep_their_columns():
    inner = table(row("a", "b"), row("c", "d"))
    assert lines(
        table(
            row(cell("Team", gridSpan=2), "x|y"),
            row(cell("North", vMerge="restart"), "Al", cell(paragraph("one") + paragraph("two"))),
            control(row(cell("", vMerge=True), control(cell("Name"), "<w:showingPlcHdr/>"), cell(inner))),
            row("late", properties=settings(gridBefore=2, hidden=True)),
        )
    ) == [
        "| Team |  | x\\|y |",
        "| --- | --- | --- |",
        "| North | Al | one<br>two |",
        "| North | [placeholder: Name] | a \\| b<br>c \\| d |",
        "|  |  | [hidden: late] |",
    ]


def test_a_long_merged_cell_is_not_repeated_and_a_frame_is_no_table():
    assert lines(table(row(cell("x" * 200, vMerge="restart")), row(cell("", vMerge=True))))[-1] == "| [as above] |"
    assert lines(table(row(cell(paragraph("Title", outlineLvl=0)))), table(row("", ""))) == ["# Title"]


def test_notes_are_numbered_as_shown():
    restart = f"<w:footnotePr>{settings(numRestart='eachSect')}</w:footnotePr>"
    custom = run('<w:footnoteReference w:customMarkFollows="1" w:id="7"/><w:t>†</w:t>')
    assert lines(
        paragraph("$400", note_mark("footnote", 9), custom, note_mark("endnote", 9), properties=section()),
        paragraph("Again", note_mark("footnote", 5)),
        section(restart),
        footnotes=note("footnote", 5, "B") + note("footnote", 7, "C") + note("footnote", 9, " A"),
        endnotes=note("endnote", 9, "D", note_mark("endnote", 9)),
        settings=f"<w:footnotePr>{settings(numStart=3)}</w:footnotePr>",
    ) == ["$400[^3][^†][^i]", "Again[^3(2)]", "[^3]: A", "[^†]: C", "[^i]: D", "[^3(2)]: B"]


def test_each_section_has_the_headers_that_it_shows():
    watermark = '<w:pict><v:shape id="PowerPlusWaterMarkObject1"><v:textpath string="DRAFT"/></v:shape></w:pict>'
    first = section("<w:titlePg/>", header_default="header1", header_first="header2", footer_default="footer1")
    assert lines(
        paragraph("One", properties=first),
        paragraph("Two"),
        section(header_default="header3", header_even="header4", footer_default="footer2"),
        header1=paragraph(run(watermark)),
        header2=paragraph("Cover"),
        header3=paragraph("Annex"),
        header4=paragraph("Never shown"),
        footer1=paragraph("Internal"),
        footer2=paragraph("Internal"),
    ) == [
        "[first-page header: Cover]",
        "[header: [watermark: DRAFT]]",
        "One",
        "[footer: Internal]",
        "[header: Annex]",
        "Two",
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (paragraph(tracked("del", "3"), tracked("del", "0"), tracked("ins", "90")), ["{--30--}{++90++}{>>Pat<<}"]),
        (paragraph(tracked("del", "a"), tracked("ins", "b", author="Al")), ["{--a--}{>>Pat<<}{++b++}{>>Al<<}"]),
        (paragraph(tracked("ins", tracked("del", "a", author="Al"))), ["{--a--}{>>Al<<}"]),
        (paragraph(tracked("moveFrom", tracked("ins", "a"))), ["{--a--}{>>Pat (moved)<<}"]),
        (tracked("moveTo", paragraph("a")), ["{++a++}{>>Pat (moved)<<}"]),
        (paragraph("a", properties=end_mark("del")) + paragraph("b"), ["a{--¶--}{>>Pat<<}", "b"]),
        (paragraph(tracked("del", text_box("a"))), ["{--a--}{>>Pat<<}"]),
        (
            table(row("a"), row("b", properties=tracked("del")), row(cell("c", tracked("cellIns")))),
            ["| a |", "| --- |", "| {--b--}{>>Pat<<} |", "| {++c++}{>>Pat<<} |"],
        ),
        (
            item("a") + item(tracked("del", "b"), properties=end_mark("del"))
            + item(tracked("ins", "c"), properties=end_mark("ins")) + item("d"),
            ["1. a", "{--2. b--}{>>Pat<<}", "{++2. c++}{>>Pat<<}", "3. d"],
        ),
    ],
)  # fmt: skip
def test_tracked_changes(body, expected):
    assert lines(body, numbering=CLAUSES) == expected


def test_a_change_of_formatting_shows_the_new_one_and_is_counted():
    earlier = f"<w:sectPrChange>{section()}</w:sectPrChange>"
    body = paragraph(run("a", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>")) + section(earlier)
    document = convert(docx(body))
    assert (document.text, document.left_out) == ("a\n", ["2 tracked formatting changes"])


def test_a_thread_stands_at_its_anchor_and_no_comment_is_lost():
    assert lines(
        paragraph(commented("Rent is 900.", 1, 0), " Due monthly."),
        comments=comment(0, "Pat", "Too high.") + comment(1, "Al", "Agreed.") + comment(2, "Cy", "Adrift."),
        commentsExtended='<w15:commentEx w15:paraId="00000001" w15:done="1"/>'
        '<w15:commentEx w15:paraId="00000002" w15:paraIdParent="00000001"/>',
    ) == ["Rent is 900.{>>Pat (resolved): Too high.<<}{>>Al (reply): Agreed.<<} Due monthly.", "{>>Cy: Adrift.<<}"]


def test_inserted_files_are_read_or_named():
    chunks = {
        "a.docx": docx(paragraph("Word")),
        "b.html": "<h1>Page<img></h1>",
        "c.mht": "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>Archive</p>\n--b--",
        "d.rtf": r"{\rtf1 Rich\par}",
        "e.txt": "Plain",
        "f.bin": b"\0\1",
        "g.docx": b"PK\x03\x04",
    }
    document = convert(docx("".join(f'<w:altChunk r:id="{name}"/>' for name in chunks), chunks=chunks))
    assert document.text.split("\n\n")[:6] == ["Word", "# Page[picture]", "Archive", "Rich", "Plain", "[inserted file]"]
    assert document.left_out == ["2 inserted files", "1 picture"]


def test_a_strict_file_reads_like_any_other():
    parts = unzipped(docx(item("a") + run("loose"), numbering=CLAUSES))
    for kind in (b"wordprocessingml", b"officeDocument"):
        usual, strict = b"schemas.openxmlformats.org/%s/2006/" % kind, b"purl.oclc.org/ooxml/%s/" % kind
        parts = {name: content.replace(usual, strict) for name, content in parts.items()}
    assert convert(zipped(parts)).text == "1. a\n\nloose\n"
