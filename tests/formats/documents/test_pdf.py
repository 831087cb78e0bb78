import base64
import io

import pytest
from PIL import Image

from tests.support.documents import pdf
from tests.support.pdf_pages import drawn, glyphs, lines, rows
from tests.support.server import write_tree

PAGES = [[f"Chapter {page}", *(f"Sentence {line} of page {page}." for line in range(50))] for page in range(1, 61)]


@pytest.fixture
def book(server):
    write_tree(server.root, {"book.pdf": pdf(PAGES)})


def page_text(first, last):
    return "".join(f"[page {number}]\n" + "\n".join(PAGES[number - 1]) + "\n\n" for number in range(first, last + 1))


@pytest.mark.parametrize(("pages", "first", "last"), [("3-5", 3, 5), (7, 7, 7), ("59-", 59, 60), ("60-99", 60, 60)])
def test_by_page(book, owner, pages, first, last):
    result = owner.call("read_file", path="book.pdf", pages=pages)
    assert result.text == page_text(first, last)
    assert f"text of PDF pages {first}-{last} of 60" in result.note
    assert result.next is None


def test_following_next_stays_within_the_pages(book, owner):
    results = owner.pages("read_file", path="book.pdf", pages="2-50")
    assert len(results) > 1
    assert "".join(result.text for result in results) == page_text(2, 50)
    assert "past the part you asked for" in owner.refusal("read_file", path="book.pdf", pages="1", offset=500)


@pytest.mark.parametrize(("pages", "message"), [("61", "has 60 pages"), ("5-3", "out of range"), ("1,2", "one range")])
def test_pages_that_are_not_there(book, owner, pages, message):
    assert message in owner.refusal("read_file", path="book.pdf", pages=pages)


def test_a_match_gives_a_line_that_read_file_takes(book, owner):
    _, line, text = owner.call("search_text", pattern="Sentence 7 of page 33.").text.split(":")
    result = owner.call("read_file", path="book.pdf", offset=int(line), limit=1)
    assert f"[page 33] {result.text}" == text + "\n"
    assert "pages 33-33 of 60" in result.note
    assert "pages: 60" in owner.call("get_file_info", path="book.pdf").text
    assert owner.call("get_outline", path="book.pdf").text.splitlines()[1] == "54-106 page 2: Chapter 2"


def test_a_page_can_be_seen(server, owner):
    write_tree(server.root, {"scan": pdf([[]])})
    block = owner.call("read_binary_file", path="scan", page=1).blocks[0]
    image = Image.open(io.BytesIO(base64.b64decode(block["data"]))).convert("L")
    assert (image.getpixel((100, 100)), image.getpixel((image.width - 100, 100))) == (0, 255)
    assert "has 1 page" in owner.refusal("read_binary_file", path="scan", page=2)


def test_converted_text_follows_the_content(server, owner):
    for word in ("first", "other", "first"):
        write_tree(server.root, {"a.pdf": pdf([[word]])})
        assert owner.call("read_file", path="a.pdf").text == f"[page 1]\n{word}\n\n"


def test_a_filled_form_and_a_comment(server, owner):
    form = (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]/DA(/Helv 12 Tf 0 g)>>>>endobj\n"
        "2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Annots[4 0 R 5 0 R]>>endobj\n"
        "4 0 obj<</Type/Annot/Subtype/Widget/FT/Tx/F 4/T(City)/V({})/Rect[9 9 150 40]>>endobj\n"
        "5 0 obj<</Type/Annot/Subtype/Text/Contents(Sign here)/Rect[9 60 29 80]>>endobj\ntrailer<</Root 1 0 R>>\n"
    )
    write_tree(server.root, {"filled.pdf": form.format("Oslo"), "blank.pdf": form.format("")})
    assert owner.call("read_file", path="filled.pdf").text == "[page 1]\n{>>Sign here<<}\n\n[field City: Oslo]\n\n"
    filled, blank = (
        owner.call("read_binary_file", path=name, page=1).blocks[0] for name in ("filled.pdf", "blank.pdf")
    )
    assert filled != blank


def test_debit_and_credit_keep_their_columns(server, owner):
    table = [["Item", "Debit", "Credit"], ["Rent", "500", ""], ["Refund", "", "500"]]
    write_tree(server.root, {"a.pdf": drawn(rows([60, 210, 360], 700, table))})
    assert owner.call("read_file", path="a.pdf").text == (
        "[page 1]\n| Item | Debit | Credit |\n| --- | --- | --- |\n| Rent | 500 |  |\n| Refund |  | 500 |\n\n"
    )


@pytest.mark.parametrize("phrase", ["anna.lee-smith@example.org", "AB-1234", "non-refundable", "part of the deposit"])
def test_a_search_finds_what_wraps_over_a_line(server, owner, phrase):
    text = ["Send it to anna.lee-", "smith@example.org, quoting order AB-", "1234 for the non-"]
    text += ["refundable and much the larger part of", "the deposit."]
    write_tree(server.root, {"a.pdf": drawn(lines(60, 700, text))})
    hits = owner.call("search_text", pattern=phrase).text
    assert hits.startswith("a.pdf") and phrase in hits


def test_a_ligature_in_arabic_keeps_its_order(server, owner):
    write_tree(server.root, {"a.pdf": drawn(glyphs(60, 700, [3, 2, 1]), meanings=["س", "لا", "م"])})
    assert owner.call("read_file", path="a.pdf").text == "[page 1]\nسلام\n\n"
