"""Scans are read by the real Tesseract, as far as they are wanted."""

import io
import os

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support.programs import program
from tests.support.server import wait_for, write_tree


def sheet(*lines):
    picture = Image.new("L", (1000, 400), "white")
    ImageDraw.Draw(picture).multiline_text((60, 60), "\n".join(lines), font=ImageFont.load_default(40), spacing=20)
    return picture


def saved(pictures, kind):
    output = io.BytesIO()
    pictures[0].save(output, kind, **({"save_all": True, "append_images": pictures[1:]} if kind != "PNG" else {}))
    return output.getvalue()


def scan(pages, topic):
    return saved(
        [sheet(f"The {topic} continues here", f"Invoice number {4000 + n}") for n in range(1, pages + 1)], "PDF"
    )


@pytest.fixture(autouse=True)
def tesseract():
    program("tesseract")


def test_a_scan_reads_as_text_that_is_marked(server, owner):
    write_tree(server.root, {"a.pdf": scan(2, "lease")})
    pages = owner.pages("read_file", path="a.pdf")
    text = "".join(page.text for page in pages)
    assert text.startswith("[page 1]\n(read by OCR)\nThe lease continues here") and "Invoice number 4002" in text
    assert "read by OCR" in pages[0].note
    assert "page 2: The lease" in owner.call("get_outline", path="a.pdf").text


def test_a_long_scan_answers_with_the_pages_asked_for_and_goes_on_by_itself(server, owner):
    write_tree(server.root, {"long.pdf": scan(6, "contract")})
    asked = owner.call("read_file", path="long.pdf", pages="5")
    assert "Invoice number 4005" in asked.text and "4004" not in asked.text
    assert "5 scanned pages (pages 1-4, 6) not read yet" in asked.note
    wait_for(lambda: "unread_scanned_pages" not in owner.call("get_file_info", path="long.pdf").text, 120)
    whole = owner.call("read_file", path="long.pdf")
    assert all(f"number {4000 + n}" in whole.text for n in range(1, 7)) and "pages 1-6 read by OCR" in whole.note


def test_paging_loses_nothing_while_earlier_pages_are_being_read(server, owner):
    write_tree(server.root, {"long.pdf": scan(7, "report")})
    pages = owner.pages("read_file", path="long.pdf", pages="4-7", max_bytes=130)
    text = "".join(page.text for page in pages)
    assert [text.count(f"number {4000 + n}") for n in range(1, 8)] == [0, 0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_a_picture_comes_with_its_text(server, owner, kind):
    write_tree(server.root, {"a": saved([sheet("Total due is 950 euros"), sheet("Second sheet of paper")], kind)})
    result = owner.call("read_file", path="a")
    assert result.blocks[0]["type"] == "image" and "Total due is 950 euros" in result.text
    assert ("Second sheet" in result.text) == (kind == "TIFF")


def test_a_picture_of_a_secret_comes_as_masked_text_alone(server, owner):
    write_tree(server.root, {"a.png": saved([sheet("Connect to the server with", "password=winter2027")], "PNG")})
    result = owner.call("read_file", path="a.png")
    assert [block["type"] for block in result.blocks] == ["text", "text"] and "winter" not in result.everything
    assert "--expose" in owner.refusal("read_binary_file", path="a.png")


def test_without_tesseract_the_note_says_what_to_install(serve, root):
    write_tree(root, {"a.pdf": scan(3, "lease"), "a.png": saved([sheet("Some words")], "PNG")})
    owner = serve(PATH=os.devnull).owner
    note = owner.call("read_file", path="a.pdf").note
    assert "no text on 3 scanned pages (pages 1-3)" in note and "apt-get install tesseract-ocr" in note
    assert [block["type"] for block in owner.call("read_file", path="a.png").blocks] == ["image"]
