"""CSV and its relatives as a table."""

import csv

from readroom.formats.tables.delimited import sniff
from readroom.web.page.rendering.nodes import Node, element


def tree(opening: str, lines: list[str], first_line: int, goes_on: bool) -> tuple[list[Node], int | None]:
    """The table, and the line to go on from if its last record, which may be cut short, was left for later."""
    dialect = sniff(opening.encode(errors="replace"))
    reader = csv.reader(
        (line.replace("\r", " ") + "\n" for line in lines),
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
    )
    records, line = [], first_line
    for cells in reader:
        records.append((line, cells))
        line = first_line + reader.line_num
    following = records.pop()[0] if goes_on and len(records) > 1 else None
    rows = [
        element("tr", element("th", str(line)), *(element("td", cell) for cell in cells), line=line)
        for line, cells in records
    ]
    return [element("table", element("tbody", *rows), kind="sheet")], following
