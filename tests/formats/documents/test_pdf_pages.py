"""What a PDF holds besides its text, which of its pages are scans, and PDFs that are damaged."""

import random

import pytest

from readroom.errors import Unreadable
from readroom.formats.documents import pdf
from readroom.formats.documents.document import PAGE, Bookmark, Place
from readroom.formats.documents.pdf.spelling import loses_characters
from tests.support.pdf_pages import drawn, glyphs, grid, lines, picture, put, rows

SCAN = picture(0, 0, 612, 792)
OUTLINES = "".join(f"{x} 700 m {'1 2 3 4 5 6 c ' * 9} f\n" for x in range(90))
PROSE = lines(60, 700, ["Here is a line of the text on this page."] * 12)


@pytest.mark.parametrize(
    ("drawing", "scanned"),
    [
        (SCAN, True),
        (SCAN + put(300, 20, "Exhibit 12"), True),
        (OUTLINES, True),
        (OUTLINES + put(300, 20, "12"), True),
        (glyphs(60, 700, [1, 2] * 9), True),
        ("", False),
        ("1 g 0 0 612 792 re f", False),
        (SCAN + PROSE, False),
        (SCAN + "3 Tr " + put(60, 700, "Read before"), False),
        (picture(60, 600, 90, 90) + put(60, 700, "A logo"), False),
    ],
    ids=["scan", "stamp", "outlines", "numbered", "unmapped", "blank", "white", "backdrop", "text layer", "logo"],
)
def test_which_pages_are_scans(drawing, scanned):
    document = pdf.convert(drawn(put(60, 700, "First"), drawing, meanings="\ue001\x03"))
    assert document.scanned_pages == ([2] if scanned else [])
    assert document.places == [Place(1, PAGE, "1"), Place(4, PAGE, "2")]


def test_a_scan_keeps_its_stamp_and_its_text_layer():
    text = pdf.convert(drawn(SCAN, SCAN + put(9, 9, "Exhibit 12"), SCAN + "3 Tr " + put(9, 9, "Read before"))).text
    assert text == "[page 1]\n\n[page 2]\nExhibit 12\n\n[page 3]\nRead before\n\n"


def annotated(drawing, *annotations, form=True):
    references = " ".join(f"{5 + index} 0 R" for index in range(len(annotations)))
    catalog = f"/AcroForm<</Fields[{references}]/DA(/Helv 12 Tf 0 g)>>" if form else ""
    objects = [f"<</Type/Annot{entries}>>" for entries in annotations]
    data = drawn(drawing, page=f"/Annots[{references}]", catalog=catalog, objects=objects)
    return pdf.convert(data).text.removeprefix("[page 1]\n").strip()


@pytest.mark.parametrize("form", [True, False])
def test_a_field_follows_its_label(form):
    field = "/Subtype/Widget/FT/Tx/T(f1)/V(Oslo)/Rect[88 696 200 712]"
    assert annotated(put(60, 700, "City:") + put(60, 600, "End"), field, form=form) == "City: [field f1: Oslo]\n\nEnd"


@pytest.mark.parametrize(("state", "shown"), [("Yes", "☒ Yes"), ("Off", "☐")])
def test_a_check_box_comes_before_its_label(state, shown):
    box = f"/Subtype/Widget/FT/Btn/T(paid)/V/{state}/AS/{state}/AP<</N<</Yes 4 0 R/Off 4 0 R>>>>/Rect[44 698 56 710]"
    assert annotated(put(60, 700, "Paid"), box) == f"[field paid: {shown}] Paid"


def test_a_comment_follows_the_words_that_it_marks():
    marks = "/Rect[95 696 109 712]/QuadPoints[95 712 109 712 95 696 109 696]"
    drawing = put(60, 700, "Due in 30 days")
    assert annotated(drawing, f"/Subtype/Highlight/T(Pat)/Contents(Soon){marks}") == "Due in 30{>>Pat: Soon<<} days"
    assert annotated(drawing, f"/Subtype/StrikeOut{marks}", f"/Subtype/Link/Contents(x){marks}") == "Due in ~~30~~ days"


def test_bookmarks():
    objects = ["<</First 6 0 R>>", "<</Title(Terms)/Dest[10 0 R/Fit]/First 7 0 R>>", "<</Title(Nowhere)>>"]
    document = pdf.convert(drawn(PROSE, PROSE, catalog="/Outlines 5 0 R", objects=objects))
    assert document.bookmarks == [Bookmark(0, "Terms", 2)]


def test_pages_that_there_is_no_time_to_lay_out_keep_their_text(monkeypatch):
    monkeypatch.setattr(pdf, "LAYOUT_SECONDS", -1)
    document = pdf.convert(drawn(rows([60, 200], 700, [["Item", "Debit"], ["Rent", "500"]])))
    assert document.text == "[page 1]\nItem Debit\nRent 500\n\n"
    assert document.left_out == ["the tables and paragraphs of 1 page (first: page 1)"]


def test_the_check_for_lost_characters():
    assert not loses_characters("106 docu-\r\nment ﬁne caf´e", "10⁶ document fine café")
    assert loses_characters("Fee 77", "Fee 7")
    assert loses_characters("5%", "5")


def test_a_damaged_page_is_named_and_the_others_are_read():
    data = drawn(put(60, 700, "One"), put(60, 700, "Two")).replace(b"Kids[5 0 R 7 0 R]", b"Kids[5 0 R 0 0 R]")
    document = pdf.convert(data)
    assert "One" in document.text and document.left_out == ["1 damaged page (first: page 2)"]
    with pytest.raises(Unreadable, match="damaged"):
        pdf.convert(data.replace(b"Kids[5", b"Kids[0"))


def test_a_file_without_pages_is_empty():
    assert pdf.convert(drawn()).text == ""


def test_an_encrypted_file_is_called_so():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]/Root"
    with pytest.raises(Unreadable, match="encrypted"):
        pdf.convert(drawn(PROSE).replace(b"/Root", lock.encode()))


def test_damage_gives_text_or_a_refusal():
    table = rows([60, 200], 400, [["Item", "Debit"], ["Rent of the\nhouse", "500"]]) + grid(
        [55, 190, 300], [412, 396, 360]
    )
    data = drawn(PROSE + table + glyphs(60, 200, [1, 2]) + picture(9, 9, 50, 50), meanings=["א", "中"])
    chance, read = random.Random(1), 0
    for _ in range(300):
        changed = bytearray(data)
        for _ in range(chance.randint(1, 30)):
            changed[chance.randrange(len(changed))] = chance.choice(b"0000123456789-. ef\xff")
        try:
            read += "Here" in pdf.convert(bytes(changed)).text
        except Unreadable as refusal:
            assert "damaged" in str(refusal)
    assert read > 100
