"""Excel's print headers and footers, which hold codes like &P for the page number."""

import re
from collections.abc import Sequence
from itertools import compress

from readroom.formats.documents.workbook.model import Sheet

MARGIN_LABELS = [
    f"Print {margin}{pages}"
    for pages in ("", " of even pages", " of the first page")
    for margin in ("header", "footer")
]
_CODE = re.compile(r'&(?:"[^"]*"|[0-9]+|K[0-9A-Fa-f+-]{6}|P[+-][0-9]+|.)', re.DOTALL)
_FIELDS = {
    "&": "&",
    "P": "[page]",
    "N": "[pages]",
    "D": "[date]",
    "T": "[time]",
    "F": "[file name]",
    "Z": "[folder]",
    "G": "[picture]",
    **dict.fromkeys("LCR", " "),
}


def add_margins(sheet: Sheet, texts: Sequence[str], even_pages_differ: bool, first_page_differs: bool) -> None:
    """`texts` are in the order of the labels."""
    fields = _FIELDS | {"A": sheet.name}
    in_use = (True, True, even_pages_differ, even_pages_differ, first_page_differs, first_page_differs)
    for label, text in compress(zip(MARGIN_LABELS, texts, strict=True), in_use):
        sheet.margins.append((label, _CODE.sub(lambda code: fields.get(code[0][1], ""), text)))
