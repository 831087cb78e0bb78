"""Workbooks as text: a table for each sheet, with its column letters and row numbers."""

from readroom.formats.documents.document import Document
from readroom.formats.documents.workbook.reading import read_workbook
from readroom.formats.documents.workbook.rendering import render


def convert(data: bytes) -> Document:
    return render(read_workbook(data))


def convert_with_formulas(data: bytes) -> Document:
    return render(read_workbook(data, with_formulas=True))
