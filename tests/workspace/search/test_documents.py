"""Where a hit is: its page, slide, cell or definition. And scans, which are read as they are searched."""

import io
import re

import pytest
from PIL import Image, ImageDraw, ImageFont

from readroom.formats.text.patterns import Pattern, Reach
from tests.support.documents import pdf
from tests.support.programs import program
from tests.support.server import wait_for, write_tree


def without_line_numbers(result):
    return re.sub(r":\d+:", ":", result.text).splitlines()


def scan_of(*pages, kind="PDF"):
    pictures = [Image.new("L", (1200, 400), "white") for _ in pages]
    for picture, words in zip(pictures, pages, strict=True):
        ImageDraw.Draw(picture).multiline_text((60, 60), words, font=ImageFont.load_default(44), spacing=20)
    stored = io.BytesIO()
    pictures[0].save(stored, kind, **({"save_all": True, "append_images": pictures[1:]} if pages[1:] else {}))
    return stored.getvalue()


def test_a_hit_names_its_page_slide_or_cell(server, owner):
    import openpyxl
    import pptx

    book = openpyxl.Workbook()
    book.active["A1"] = "hay"
    sheet = book.create_sheet("Budget")
    sheet["B5"], sheet["B6"], sheet["D6"] = "Item", "Café | bar", "a needle"
    book.save(server.root / "b.xlsx")
    deck = pptx.Presentation()
    for title in ("hay", "a needle"):
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    deck.save(server.root / "c.pptx")
    write_tree(server.root, {"a.pdf": pdf([["hay"], ["a needle"]])})
    lines = without_line_numbers(owner.call("search_text", pattern="needle"))
    assert [line.partition("] ")[0] for line in lines] == ["a.pdf:[page 2", "b.xlsx:[Budget!D6", "c.pptx:[slide 2"]
    assert owner.call("search_text", pattern="page", path="a.pdf").everything == "[no matches]"


def test_a_phrase_is_found_across_the_lines_of_a_pdf(server, owner):
    write_tree(server.root, {"a.pdf": pdf([["Terms.", "The deposit is"], ["kept by us."]]), "b.txt": "is\nkept"})
    lines = without_line_numbers(owner.call("search_text", pattern="is kept"))
    assert lines[0].startswith("a.pdf:[page 1]")
    assert lines[-1] == "a.pdf:kept by us."


@pytest.mark.parametrize(
    ("phrase", "text", "is_found"),
    [
        ("the deposit", "the \n\n deposit", True),
        ("non-refundable", "non-\nrefundable", True),
        ("refundable fee", "refund-\nable\nfee", True),
        ("合同生效", "合同\n生效", True),
        ("secret", "a [secret]", True),
        ("therapist", "the\nrapist", False),
        ("deposit ", "deposit\nis", False),
    ],
)
def test_where_a_printed_line_may_end(phrase, text, is_found):
    pattern = Pattern(phrase, False, False, Reach.PRINTED_LINES)
    assert (pattern.may_match(text.replace("[secret]", "7").encode()) and any(pattern.lines(text.encode()))) == is_found


def test_a_named_scan_is_read_by_ocr(server, owner):
    program("tesseract")
    write_tree(server.root, {"a.pdf": scan_of("Minutes of the meeting", "The depot opens\nin Lyon next year")})
    results = wait_for(lambda: (r := owner.call("search_text", pattern="opens in Lyon", path="a.pdf")).text and r, 60)
    assert re.fullmatch(r"a.pdf:\d+:\[page 2\] The depot opens.*  \[OCR\]", results.text.splitlines()[0])
    assert results.note == "[OCR can misread]"
    assert owner.call("search_text", pattern="read by OCR").everything == "[no matches]"


def test_scans_that_there_is_no_time_for_are_counted_and_read_later(root, serve):
    program("tesseract")
    write_tree(root, {"a.pdf": scan_of("The first page", "The second page", "The depot opens")})
    owner = serve("--search-time", "0.001s").owner
    assert re.fullmatch(
        r"\[nothing found in what was searched; [23] scanned pages not read \(a.pdf\): OCR goes on .*",
        owner.call("search_text", pattern="depot").note,
    )
    assert "[page 3] The depot opens" in wait_for(lambda: owner.call("search_text", pattern="depot").text, 90)


def test_without_tesseract_the_note_says_what_to_install(root, serve, tmp_path):
    write_tree(root, {"a.png": scan_of("The depot opens", kind="PNG")})
    note = serve(PATH=str(tmp_path)).owner.call("search_text", pattern="scan").note
    assert "1 scanned page not read (a.png): the server needs Tesseract" in note


def test_a_pattern_beyond_ascii_finds_text_in_a_guessed_encoding(server, owner):
    french = "Le café de la gare est fermé pour l'été, et la crêperie à côté est déjà pleine.\n"
    russian = "Договор вступает в силу с момента его подписания обеими сторонами.\n"
    write_tree(
        server.root, {"a": (french * 5).encode("cp1252"), "b": ("hay\n" * 99_999 + russian * 5).encode("cp1251")}
    )
    assert owner.call("search_text", pattern="été", files_only=True).everything == "a"
    assert owner.call("search_text", pattern="ДОГОВОР", ignore_case=True, limit=1).text.startswith("b:100000:Договор")


def test_a_hit_in_code_names_its_definition(server, owner):
    source = "class Shop:\n    def price(self):\n        return price\n\nprice = [\n    price]\n"
    write_tree(server.root, {"a.py": source})
    assert owner.call("search_text", pattern="price").text.splitlines() == [
        "a.py:2:    def price(self):  [in Shop]",
        "a.py:3:        return price  [in Shop.price]",
        "a.py:5:price = [",
        "a.py:6:    price]",
    ]


def test_definitions_take_no_room_from_hits(server, owner):
    write_tree(server.root, {"a.py": f"def {'f' * 70}():\n" + "    needle()\n" * 900})
    result = owner.call("search_text", pattern="needle")
    assert result.everything.splitlines() == [f"a.py:{line}:    needle()" for line in range(2, 902)]
