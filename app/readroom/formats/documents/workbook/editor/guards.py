"""The cells that must not be written, each refused with its reason."""

from collections import defaultdict

from readroom.errors import Denied, Refusal
from readroom.formats.documents.package import child, integer, is_true
from readroom.formats.documents.workbook.editor.book import Book
from readroom.formats.documents.workbook.editor.worksheet import Cell, Worksheet
from readroom.formats.documents.workbook.references import Area, cell_name, parse_area
from readroom.policy.secret_values import MASK, find_secrets, is_secret_setting

_LABEL_ROWS = 50  # How far from a cell, or from the top of the sheet, its column's name is looked for.


class Guards:
    def __init__(self, book: Book, number: int) -> None:
        self._sheet = book.sheet(number)
        self.is_protected = is_true(child(self._sheet.root, "sheetProtection"), "sheet")
        self._book = book
        self._merges: defaultdict[int, list[Area]] = defaultdict(list)  # By column, for the columns asked about.
        self.merged = self._sheet.areas("mergeCells", "mergeCell")
        self._pivots = []
        for part in book.package.related(book.sheet_parts[number], "pivotTable"):
            location = child(book.package.xml(part), "location")
            if location is not None:
                area, filters = parse_area(location.get("ref", "")), integer(location, "rowPageCount")
                self._pivots.append(area._replace(top=area.top - filters - 1) if filters else area)
        sharing = child(book.root, "fileSharing")
        if sharing is not None and (sharing.get("reservationPassword") or sharing.get("hashValue")):
            raise Denied("it takes a password to change this workbook. Ask its owner to remove that")

    def covering_merge(self, row: int, column: int) -> Area | None:
        if column not in self._merges:
            self._merges[column] = [area for area in self.merged if area.left <= column <= area.right]
        return next(
            (area for area in self._merges[column] if area.holds(row, column) and area[:2] != (row, column)), None
        )

    def check(self, row: int, column: int, own_style: int) -> None:
        name = cell_name(row, column)
        if self.is_protected and self._book.styles.is_locked(own_style):
            raise Denied(f"{name} is locked, and the sheet is protected. Ask its owner to unprotect it")
        for area in self._pivots:
            if area.holds(row, column):
                raise Refusal(f"{name} is part of a pivot table ({area}). Change the data that it draws on")


def check_no_secret_is_lost(book: Book, sheet: Worksheet, row: int, column: int, new_text: str) -> None:
    """A caller that sees secrets masked may send the mask back, in place of a value that it never saw."""
    if MASK.decode() not in new_text:
        return

    def text(cell: Cell) -> str:
        return book.text_of(cell) or cell.stored

    cell = sheet.cell(row, column)
    old = f"{text(cell)} {cell.formula[1]}" if cell.formula else text(cell)
    if not old:
        return
    above = [text(sheet.cell(number, column)) for number in range(max(1, row - _LABEL_ROWS), row)]
    first = [text(sheet.cell(number, column)) for number in range(1, min(row, _LABEL_ROWS))]
    before = [text(other) for number, other in sorted(sheet.row(row).cells.items()) if number < column]
    contexts = ("", "\n".join([*above, ""]), " | ".join(["", *before, ""]).lstrip())
    is_named = any(is_secret_setting(label, old) for label in filter(None, {*first, *above, *before}))
    if is_named or any(_ends_in_secret(context, old) for context in contexts):
        raise Refusal(
            f"{cell_name(row, column)} holds a secret that is shown as {MASK.decode()}, which would be stored in its "
            "place. Leave the cell alone, or give its whole new value"
        )


def _ends_in_secret(context: str, text: str) -> bool:
    start = len(context.encode())
    return any(secret.end > start for secret in find_secrets(f"{context}{text}\n".encode()))
