"""A chart's stored numbers, written as the cells of a sheet are: no digit is lost, and a date reads as a date."""

from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=64)
def value_writer(format_code: str, from_1904: bool) -> Callable[[str], str]:
    # The workbook package reads charts too, so it cannot be imported while this module is.
    from readroom.formats.documents.workbook.cell_text import cell_text
    from readroom.formats.documents.workbook.model import Style
    from readroom.formats.documents.workbook.number_formats import NumberFormat

    number_format = NumberFormat(format_code or "General", from_1904)
    style = Style(number_format)

    def write(stored: str) -> str:
        try:
            number = float(stored)
        except ValueError:
            return stored
        return cell_text(number_format.moment(number) if number_format.is_temporal else number, style)

    return write
