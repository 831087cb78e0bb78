"""The list of styles that the cells of an Excel workbook refer to by number."""

from collections.abc import Iterable, Mapping, Sequence

from readroom.formats.documents.number_formats import NumberFormat, format_code
from readroom.formats.documents.workbook.model import PLAIN, Font, Style

DEFAULT_STYLE = Style(NumberFormat())


def cell_styles(
    uses: Iterable[tuple[int, int]], codes: Mapping[int, str], fonts: Sequence[Font], dates_from_1904: bool
) -> list[Style]:
    """`uses` has the numbers of each style's format and font. Styles that read alike become one object."""
    distinct: dict[tuple[str, Font], Style] = {}
    styles = []
    for format_number, font_number in uses:
        code, font = format_code(format_number, codes), fonts[font_number] if 0 <= font_number < len(fonts) else PLAIN
        if (code, font) not in distinct:
            distinct[code, font] = Style(NumberFormat(code, dates_from_1904), font)
        styles.append(distinct[code, font])
    return styles
