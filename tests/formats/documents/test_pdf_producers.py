"""One document as LibreOffice and Chromium print it, held to its source and to what pdftotext finds."""

import subprocess
import unicodedata
from collections import Counter

import pytest
from playwright.sync_api import sync_playwright

from readroom.formats.documents import markup, pdf
from tests.support.documents import saved_by_libreoffice
from tests.support.programs import program

PARAGRAPHS = [
    "The office of the supplier confirmed that the non-refundable deposit for order AB-1234 was received in the café "
    "at Zürich. Write to anna.lee-smith@example.org about the well-known, state-of-the-art plan, which the first "
    "committee finally approved after a long and difficult meeting.",
    "The word שלום עולם means hello world.",
]
RIGHT_TO_LEFT = [
    "שלום עולם, המחיר הוא 1,250.50 שקלים (כולל מס) עבור Microsoft Office בשנת 2024.",
    "السلام عليكم، لا يوجد سعر أقل من 150 دولار (تقريبا) في الإمارات.",
]
ITEMS = [PARAGRAPHS[0][:140].strip(), "Second item"]
CODE = "def total(rows):\n    for row in rows:    # each\n        yield row.debit"
TABLE = [
    ["Date", "Entry", "Debit", "Credit"],
    ["1 Jan", "Paid to the landlord for the whole of the month of January, late as usual", "500", ""],
    ["2 Jan", "Refund", "", "12,500.00"],
    ["3 Jan", "Fee", "7", ""],
]


def html_table(attributes):
    cells = (
        '<td width="20%">{}<td width="40%">{}<td align="right">{}<td align="right">{}'.format(*row) for row in TABLE
    )
    return f'<table width="100%" cellpadding="4" {attributes}><tr>{"<tr>".join(cells)}</table>'


HTML = f"""<!doctype html><meta charset="utf-8"><body style="font: 10pt 'DejaVu Sans'">
{html_table('border="1" style="border-collapse: collapse"')}<h2>Without rules</h2>{html_table("")}
<p>{"<p>".join(PARAGRAPHS)}<p dir="rtl">{'<p dir="rtl">'.join(RIGHT_TO_LEFT)}
<p dir="ltr">Use 10<sup>6</sup> litres of H<sub>2</sub>O in <s>thirty</s> <u>ninety</u> days.
<p>Anna Lee<br>12 Harbour Street<br>Oslo</p><ul><li>{"<li>".join(ITEMS)}</ul><pre>{CODE}</pre>"""
# LibreOffice takes no styles of these kinds from HTML.
STRETCHED = "The committee considered extraordinarily complicated arrangements which characterise telecommunications."
STYLED = f"""<body style="font: 10pt 'DejaVu Sans'"><p style="width: 17em; text-align: justify">{STRETCHED}</p>
<table><tr><th>Name<th>Debit<th>Credit<tr><td>Rent<td>500<td><tr><td>Refund<td><td>70<tr><td>Power<td>1<td></table>"""


@pytest.fixture(scope="module", params=["LibreOffice", "Chromium"])
def printed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    if request.param == "LibreOffice":
        (folder / "a.html").write_text(HTML)
        return saved_by_libreoffice(folder / "a.html", "pdf", folder)
    (folder / "a.pdf").write_bytes(printed_by_chromium(HTML))
    return folder / "a.pdf"


def printed_by_chromium(html):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"]).new_page()
        page.set_content(html)
        return page.pdf()


def test_wide_spaces_are_not_gutters_and_narrow_gutters_are_not_spaces():
    table = markup.table([["Name", "Debit", "Credit"], ["Rent", "500", ""], ["Refund", "", "70"], ["Power", "1", ""]])
    assert pdf.convert(printed_by_chromium(STYLED)).text == f"[page 1]\n{STRETCHED}\n\n{table}\n\n"


def test_it_reads_as_its_source(printed):
    text = pdf.convert(printed.read_bytes()).text
    lines = [*PARAGRAPHS, *RIGHT_TO_LEFT, *(f"• {item}" for item in ITEMS), CODE, "Anna Lee\n12 Harbour Street\nOslo"]
    for line in [*lines, "Use 10⁶ litres of H₂O in ~~thirty~~ ninety days."]:
        assert f"\n{line}\n" in text
    assert text.count(markup.table(TABLE)) == 2


def test_it_has_the_letters_and_digits_that_pdftotext_finds(printed):
    theirs = subprocess.run([program("pdftotext"), printed, "-"], capture_output=True, text=True, check=True).stdout
    ours = pdf.convert(printed.read_bytes()).text
    counts = [Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text))) for text in (ours, f"page 1 {theirs}")]
    assert counts[0] == counts[1]
