"""A chart's stored numbers, written as the cells of a sheet are: no digit is lost, and a date reads as a date."""

from collections.abc import Callable
from functools import lru_cache

from readroom.formats.documents.number_formats import NumberFormat, moment_text


@lru_cache(maxsize=64)
def value_writer(format_code: str, from_1904: bool) -> Callable[[str], str]:
    number_format = NumberFormat(format_code or "General", from_1904)

    def write(stored: str) -> str:
        try:
            number = float(stored)
        except ValueError:
            return stored
        value = number_format.moment(number) if number_format.is_temporal else number
        return number_format.show(value).strip() if isinstance(value, float) else moment_text(value)

    return write
