"""Documents as LibreOffice and openpyxl really write them."""

import datetime
import html
import io
import random
import shutil
import zipfile

import openpyxl
import pytest

from tests.support.documents import saved_by_libreoffice
from tests.support.server import write_tree

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table", "style")
)
REPORT = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {NAMESPACES} xmlns:dc="http://purl.org/dc/elements/1.1/"
  office:mimetype="application/vnd.oasis.opendocument.text" office:version="1.3">
<office:styles>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
  style:default-outline-level="1"/>
</office:styles>
<office:automatic-styles><style:page-layout style:name="page"/></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:footer><text:p>Internal use only</text:p></style:footer></style:master-page></office:master-styles>
<office:body><office:text>
<text:h text:style-name="Heading_20_1" text:outline-level="1">Findings</text:h>
<text:p>The café sold 东京 crêpes.<office:annotation><dc:creator>Reviewer</dc:creator>
<text:p>Check this figure</text:p></office:annotation></text:p>
<text:h text:style-name="Heading_20_1" text:outline-level="1">Outlook</text:h>
<text:p>More next year.</text:p>
</office:text></office:body></office:document>"""
SLIDES = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {NAMESPACES} xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
  xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"
  office:mimetype="application/vnd.oasis.opendocument.presentation" office:version="1.3">
<office:body><office:presentation>{{}}</office:presentation></office:body></office:document>"""
SLIDE = """<draw:page><draw:frame svg:width="20cm" svg:height="3cm"><draw:text-box><text:p>{}</text:p>
</draw:text-box></draw:frame></draw:page>"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    slides = SLIDES.format(SLIDE.format("Opening café") + SLIDE.format("Closing words"))
    book = openpyxl.Workbook()
    book.active.title = "Orders"
    book.active.append(["Item", "Day", "Price"])
    book.active.append(["Crêpe", datetime.date(2024, 2, 29), 3.5])
    book.create_sheet("Staff").append(["Cook", 7])
    book.save(folder / "book.xlsx")
    return write_tree(folder, {"report.fodt": REPORT, "slides.fodp": slides})


@pytest.mark.parametrize("ending", ["docx", "doc", "odt", "rtf", "epub", "pdf"])
def test_text_documents(server, owner, sources, ending):
    name = saved_by_libreoffice(sources / "report.fodt", ending, server.root).name
    text = owner.call("read_file", path=name).text
    assert "The café sold 东京 crêpes." in text.replace("sold东京", "sold 东京").replace("东京crêpes", "东京 crêpes")
    assert owner.call("search_text", pattern="next year").text.endswith(":More next year.")
    if ending in ("docx", "odt"):
        assert "- Reviewer: Check this figure" in text
        assert "- Internal use only" in text
        assert owner.call("read_file", path=name, symbol="Outlook").text.split()[:3] == ["#", "Outlook", "More"]
    if ending == "pdf":
        assert "Outlook (page 1)" in owner.call("get_outline", path=name).text


@pytest.mark.parametrize("ending", [None, "xlsx", "xls", "ods"])
def test_spreadsheets_show_every_sheet_and_dates_as_dates(server, owner, sources, ending):
    if ending:
        saved_by_libreoffice(sources / "book.xlsx", ending, server.root).rename(server.root / f"BOOK.{ending.upper()}")
    else:
        shutil.copy(sources / "book.xlsx", server.root)
    text = owner.call("read_file", path=next(server.root.iterdir()).name).text
    for expected in ("Orders", "Crêpe | 2024-02-29 | 3.5", "Staff", "Cook | 7"):
        assert expected in text
    assert "Crêpe" in owner.call("search_text", pattern="2024-02-29").text


@pytest.mark.parametrize("ending", ["pptx", "ppt", "odp"])
def test_presentations(server, owner, sources, ending):
    name = saved_by_libreoffice(sources / "slides.fodp", ending, server.root).name
    text = owner.call("read_file", path=name).text
    assert text.index("Opening café") < text.index("Closing words")


def test_an_encrypted_pdf_says_so(server, owner, sources):
    target = (
        'pdf:writer_pdf_Export:{"EncryptFile":{"type":"boolean","value":"true"},'
        '"DocumentOpenPassword":{"type":"string","value":"sesame"}}'
    )
    name = saved_by_libreoffice(sources / "report.fodt", target, server.root).name
    assert "it is encrypted" in owner.refusal("read_file", path=name)


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pdf", "a.epub"])
def test_a_corrupt_document_is_refused_and_search_goes_on(server, owner, name):
    write_tree(server.root, {name: b"PK\x03\x04" + bytes(range(256)), "z.txt": "needle"})
    assert f"{name} cannot be read: it is damaged" in owner.refusal("read_file", path=name)
    result = owner.call("search_text", pattern="needle")
    assert (result.text, result.note) == ("z.txt:1:needle", f"[skipped 1 unreadable path ({name})]")


def test_text_exported_under_a_spreadsheets_name_is_read_as_text(server, owner):
    write_tree(server.root, {"export.xls": "a\tb\n1\t2\n"})
    assert owner.call("read_file", path="export.xls").text == "a\tb\n1\t2\n"


def test_explosive_documents_are_refused_and_the_server_carries_on(server, owner, sources):
    output = io.BytesIO()
    with zipfile.ZipFile(sources / "book.xlsx") as book, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as bomb:
        for name in book.namelist():
            with bomb.open(name, "w") as part:
                part.write(book.read(name))
                for _ in range(600 if name.endswith("sheet1.xml") else 0):
                    part.write(b" " * 2**20)
    corners = openpyxl.Workbook()
    corners.active["A1"], corners.active["XFD1048576"] = "first", "last"
    corners.save(server.root / "corners.xlsx")
    write_tree(server.root, {"bomb.xlsx": output.getvalue(), "a.txt": "fine"})
    for name in ("bomb.xlsx", "corners.xlsx"):
        assert "expands to far more than its size" in owner.refusal("read_file", path=name)
    assert owner.call("read_file", path="a.txt").text == "fine"


def test_a_formula_that_was_never_calculated_does_not_pass_for_an_empty_cell(server, owner, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.create_sheet("Sums").append([1, 2, "=A1+B1", '=""'])
    workbook.save(tmp_path / "scripted.xlsx")
    shutil.copy(tmp_path / "scripted.xlsx", server.root / "a.xlsx")
    assert "- Sums!C1: =A1+B1\n" in owner.call("read_file", path="a.xlsx").text
    saved_by_libreoffice(tmp_path / "scripted.xlsx", "xlsx", server.root)
    calculated = owner.call("read_file", path="scripted.xlsx").text
    assert "| 3 |" in calculated and "Formulas" not in calculated


def test_what_a_workbook_hides_is_read_or_said_to_be_missing(server, owner):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in (["name", "sum"], ["first", 10], ["filtered", 20]):
        sheet.append(row)
    sheet["A2"].comment = openpyxl.comments.Comment("Ask again", "Reviewer")
    sheet.auto_filter.ref = "A1:B3"
    workbook.save(server.root / "plain.xlsx")
    assert "hidden" not in owner.call("read_file", path="plain.xlsx").text
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    workbook.create_sheet("Rates").append(["behind"])
    workbook["Rates"].sheet_state = "hidden"
    workbook.save(server.root / "a.xlsx")
    text = owner.call("read_file", path="a.xlsx").text
    assert all(part in text for part in ("| filtered | 20 |", "behind", "hidden or filtered", "- A2: Ask again"))
    saved_by_libreoffice(server.root / "a.xlsx", "xls", server.root)
    assert "hidden cannot be read in this format" in owner.call("read_file", path="a.xls").text


def test_a_paragraph_reads_as_it_is_seen_whatever_its_emphasis(server, owner, tmp_path):
    choose = random.Random(1)
    words = ["30 days", "due", r"C:\temp", "[draft]", "<tag>", "_own_", "5*3", "R&D", "a_b", "$5", "(x)", "No.:", "*"]
    paragraphs = [choose.choices(words, k=5) for _ in range(200)]
    styles = ["{}", "{}", "<b>{}</b>", "<i>{}</i>", "<b><i>{}</i></b>"]
    marked = (" ".join(choose.choice(styles).format(html.escape(word)) for word in words) for words in paragraphs)
    (tmp_path / "a.html").write_text("".join(f"<p>Then {paragraph}</p>" for paragraph in marked))
    saved_by_libreoffice(tmp_path / "a.html", "docx:MS Word 2007 XML", server.root)
    lines = owner.call("read_file", path="a.docx").text.strip().split("\n\n")
    assert lines == ["Then " + " ".join(words) for words in paragraphs]
