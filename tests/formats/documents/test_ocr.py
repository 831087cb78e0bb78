"""Pictures and scans through the real Tesseract."""

import io
import random
import textwrap

import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from readroom.errors import Refusal, TooLarge, Unavailable, Unreadable
from readroom.formats.documents import markup, ocr, pdf
from readroom.formats.documents.ocr import tesseract
from tests.support.pdf_pages import drawn, grid, lines, put, rows
from tests.support.programs import program

WORDS = "Invoice number 4711 is due"


@pytest.fixture(autouse=True)
def installed():
    program("tesseract")


def written(text=WORDS, size=36, mode="L", ground="white", ink="black", sheet=(700, 160), font=None):
    image = Image.new(mode, sheet, ground)
    ImageDraw.Draw(image).text((20, 20), text, font=font or ImageFont.load_default(size), fill=ink)
    return image


def saved(image, kind="PNG", **options):
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def scanned(drawing):
    return saved(pdf.render(drawn(drawing), 1))


def exif_turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(written().rotate(90, expand=True), "JPEG", exif=exif)


PICTURES = {
    "quarter": lambda: saved(written().rotate(90, expand=True), "BMP"),
    "half": lambda: saved(written().rotate(180), "GIF"),
    "sparse": lambda: saved(written(sheet=(1700, 2200)).rotate(270, expand=True), "PDF", resolution=200),
    "skewed": lambda: saved(written().rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor=255), "WEBP"),
    "exif": exif_turned,
    "dark": lambda: saved(written(ground=30, ink=200)),
    "black on nothing": lambda: saved(written(mode="RGBA", ground=(0, 0, 0, 0))),
    "white on nothing": lambda: saved(written(mode="RGBA", ground=(0, 0, 0, 0), ink="white")),
    "tiny": lambda: saved(written(size=12, sheet=(220, 50))),
    "huge": lambda: saved(written(size=150, sheet=(2200, 250))),
    "16 bits": lambda: saved(written(ink=40).convert("I").point(lambda value: value * 257).convert("I;16")),
    "fax": lambda: saved(written().resize((700, 80)), "TIFF", dpi=(204, 98)),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_line_is_read_however_it_comes(kind):
    assert ocr.read_page(PICTURES[kind](), 1) == WORDS


def test_chinese_has_no_spaces():
    if "chi_sim" not in tesseract.languages():
        pytest.skip("needs Tesseract's Chinese")
    try:
        font = ImageFont.truetype("NotoSansCJK-Regular.ttc", 32, index=2)
    except OSError:
        pytest.skip("needs a Chinese font")
    text = "本公司第三季度的营业收入比去年增长"
    assert ocr.read_page(saved(written(text, font=font).rotate(180)), 1) == text


@pytest.mark.parametrize("rules", ["", grid([55, 195, 335, 450], [714, 694, 674, 654])], ids=["unruled", "ruled"])
def test_a_table_keeps_its_rows_and_columns(rules):
    table = [["Item", "Debit", "Credit"], ["Rent", "500", ""], ["Refund", "", "250"]]
    assert ocr.read_page(scanned(rows([60, 200, 340], 700, table, 20) + rules), 1) == markup.table(table)


def test_a_large_title_and_two_columns():
    left = (
        "The supplier shall deliver the goods within thirty days of each order, and shall bear the cost of transport. "
    )
    right = "The buyer shall pay for whatever was delivered before the end of the month, and may return what is bad. "
    drawing = lines(60, 680, textwrap.wrap(left * 2, 42)) + lines(300, 680, textwrap.wrap(right * 2, 42))
    text = ocr.read_page(scanned(put(60, 730, "TERMS OF SALE", 34) + drawing), 1)
    assert text.split("\n\n") == ["TERMS OF SALE", (left * 2).strip(), (right * 2).strip()]


def test_text_that_the_page_already_has_is_not_read_again():
    assert ocr.read_page(drawn(put(60, 700, "Exhibit number twelve")), 1) == ""


def icon():
    image = Image.new("RGB", (96, 96), "white")
    ImageDraw.Draw(image).regular_polygon((48, 48, 36), 3, fill="red")
    return image


def grain():
    return Image.frombytes("L", (300, 200), random.Random(1).randbytes(60_000)).resize((1500, 1000))


@pytest.mark.parametrize("make", [icon, grain, lambda: ImageOps.invert(grain()).point(lambda v: 255 * (v > 80))])
def test_a_picture_without_text_gives_none(make):
    assert ocr.read_page(saved(make()), 1) == ""


def test_each_frame_is_a_page():
    frames = [written("First sheet of paper"), Image.new("L", (16, 16)), written()]
    data = saved(frames[0], "TIFF", save_all=True, append_images=frames[1:])
    document = ocr.convert(data)
    assert [document.text.splitlines()[place.line - 1] for place in document.places] == [
        f"[page {n}]" for n in (1, 2, 3)
    ]
    assert document.scanned_pages == [1, 3]
    assert ocr.read_page(data, 3) == WORDS
    with pytest.raises(Refusal, match="has 3 pages"):
        ocr.read_page(data, 4)


def test_damaged_and_oversized_pictures():
    with pytest.raises(Unreadable, match="damaged"):
        ocr.read_page(saved(written())[:200], 1)
    with pytest.raises(TooLarge, match="pixels"):
        ocr.convert(saved(Image.new("1", (12_000, 12_000))))


def test_the_engine_is_named_and_its_failure_is_said():
    assert ocr.engine().startswith("tesseract ") and "eng" in ocr.engine() and "osd" not in ocr.engine()
    with pytest.raises(Unavailable, match="Tesseract failed"):
        tesseract.hocr(saved(written(), "PPM"), ("missing",), tesseract.LINES)
