"""The formats of which only stored values are read, by calamine: those of Excel 95 and before."""

import io
from collections.abc import Sequence
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
from python_calamine import CellError as CalamineCellError

from readroom.formats.documents.number_formats import NumberFormat
from readroom.formats.documents.workbook.model import CellError, Sheet, Style, Workbook

_LEFT_OUT = "formulas, number formats, merges, comments, drawings and the marks of hidden rows, in this format"


def read_values(data: bytes) -> Workbook:
    workbook, style = Workbook(left_out=[_LEFT_OUT]), Style(NumberFormat())
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for index, about in enumerate(book.sheets_metadata):
            sheet = Sheet(about.name, hidden=about.visible != SheetVisibleEnum.Visible)
            workbook.sheets.append(sheet)
            cells = book.get_sheet_by_index(index, load_merged_cells=False)
            rows: Sequence[Sequence[Any]] = cells.to_python(skip_empty_area=False, preserve_errors=True)
            for row, values in enumerate(rows, 1):
                for column, value in enumerate(values, 1):
                    if isinstance(value, CalamineCellError):
                        sheet.columns[column].add(row, CellError(value.value), style)
                    elif value != "":
                        sheet.columns[column].add(row, float(value) if type(value) is int else value, style)
    except BaseException as error:
        # A panic in its Rust code is no Exception, and its class cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise ValueError("calamine cannot read it") from error
    return workbook
