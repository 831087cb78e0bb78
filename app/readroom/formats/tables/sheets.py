"""A workbook's sheets as tables of their stored values."""

from collections.abc import Iterator
from datetime import timedelta

from readroom.errors import Refusal, TooLarge
from readroom.formats.documents.workbook.model import Sheet, Style, Value
from readroom.formats.documents.workbook.reading import read_workbook
from readroom.formats.tables.grid import Grid, Row, check_width, stored_number
from readroom.formats.tables.layout import lay_out
from readroom.formats.tables.model import rows_text
from readroom.units import counted

_MOST_MERGED_CELLS = 5_000_000


def read_sheets(data: bytes, header_row: int | None) -> tuple[list[Grid], list[str]]:
    workbook = read_workbook(data)
    return [_grid(sheet, header_row) for sheet in workbook.sheets if sheet.columns], workbook.left_out


def _text(value: Value, style: Style) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        code = style.number_format.code
        if len(code) > 1 and not code.strip("0") and value.is_integer():  # A code, shown with its leading zeros.
            return f"{value:0{len(code)}.0f}"
        return stored_number(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _grid(sheet: Sheet, header_row: int | None) -> Grid:
    check_width(len(sheet.columns))
    columns = {
        number: dict(zip(column.rows, map(_text, column.values, column.styles), strict=True))
        for number, column in sheet.columns.items()
    }
    numbers = sorted(set().union(*columns.values()))
    grid = Grid(sheet.name, is_hidden=sheet.hidden)
    _fill_merged(sheet, columns, numbers[-1], grid.remarks)

    def rows() -> Iterator[Row]:
        return ((number, [column.get(number, "") for column in columns.values()]) for number in numbers)

    try:
        lay_out(grid, rows(), header_row)
    except TooLarge:
        raise
    except Refusal:  # header_row was meant for another sheet.
        lay_out(grid, rows(), None)
    if sheet.hidden_rows and (hidden := [number for number in grid.numbers if number in sheet.hidden_rows]):
        grid.hidden_rows = set(hidden)
        grid.remarks.append(f"includes hidden {rows_text(hidden)}: WHERE NOT _hidden leaves them out")
    if uncalculated := sum(map(len, sheet.uncalculated.values())):
        grid.remarks.append(f"NULL for {counted(uncalculated, 'formula')} saved without a result")
    return grid


def _fill_merged(sheet: Sheet, columns: dict[int, dict[int, str]], last_row: int, remarks: list[str]) -> None:
    """A label holds for each row that it spans. An amount does not, or it would be counted again."""
    tall = [area for area in sheet.merged if area.bottom > area.top and area.top in columns.get(area.left, ())]
    if sum(min(area.bottom, last_row) - area.top for area in tall) > _MOST_MERGED_CELLS:
        raise TooLarge("its merged cells overlap")
    amounts = {
        (number, row)
        for number in {area.left for area in tall} - {min(columns)}
        for row, value in zip(sheet.columns[number].rows, sheet.columns[number].values, strict=True)
        if isinstance(value, float)
    }
    for area in tall:
        if (area.left, area.top) not in amounts:
            column = columns[area.left]
            column.update(dict.fromkeys(range(area.top + 1, min(area.bottom, last_row) + 1), column[area.top]))
    if tall:
        remarks.append("a merged label is repeated in each of its rows, and a merged amount is in its first only")
