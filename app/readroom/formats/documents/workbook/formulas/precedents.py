"""The cells that a formula draws on, erring towards too many."""

import re
from typing import NamedTuple

from readroom.formats.documents.workbook.formulas.functions import FUNCTIONS
from readroom.formats.documents.workbook.formulas.scope import Place, Scope
from readroom.formats.documents.workbook.formulas.tokens import Token, table_reference, tokens
from readroom.formats.documents.workbook.references import LAST_COLUMN, LAST_ROW, Area, parse_area

_DEEPEST_NAME = 50
_MOVING_ROW = re.compile(r"(?<![$0-9])[0-9]")
_MOVING_COLUMN = re.compile(r"(?<![$A-Za-z])[A-Za-z]")
_REACHING_ANYWHERE = ("INDIRECT", "OFFSET", "GETPIVOTDATA")


class Precedent(NamedTuple):
    """A range. Where the formula is filled down, a row that moves goes down with it."""

    sheet: int
    area: Area  # Its top is the row that is written first, which may be the lower.
    top_moves: bool = False
    bottom_moves: bool = False
    table: str = ""  # If it is given by a table's name.

    def moved(self, rows: int) -> Area:
        top, left, bottom, right = self.area
        top, bottom = top + rows * self.top_moves, bottom + rows * self.bottom_moves
        return Area(min(top, bottom), left, max(top, bottom), right)


class Precedents:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._of_names: dict[tuple[int, str], list[Precedent] | None] = {}
        self._depth = 0
        self.named_columns: set[tuple[str, str]] = set()  # Each table and column that was referred to, folded.
        self.addressed: dict[tuple[int, Area], list[Place]] = {}  # Each sheet and range given by address, and where.

    def of(self, formula: str, place: Place) -> list[Precedent] | None:
        """None if it could be any cell. A row of 0 stands for a formula that is in no cell, like a name's."""
        words = [token for token in tokens(formula) if token.kind != "space"]
        found: list[Precedent] = []
        is_known = not _resizes_range(words)
        for token in words:
            more = self._of_token(token, place)
            is_known = is_known and more is not None
            found += more or ()
        return list(dict.fromkeys(found)) if is_known else None

    def _of_token(self, token: Token, place: Place) -> list[Precedent] | None:
        if token.kind == "sign":
            return None if token.text == ":" else []  # Like A1:INDEX(...), which takes in all that lies between.
        if token.kind not in ("area", "table", "name", "function"):
            return []
        named = token.sheet_name.removeprefix("[0]")
        sheets = self._scope.sheets_named(named) if named else range(place.sheet, place.sheet + 1)
        if token.kind == "area":
            found = [_of_area(token.text, sheet, place.row > 0) for sheet in sheets]
            for precedent in found:
                self.addressed.setdefault((precedent.sheet, precedent.moved(0)), []).append(place)
            # Excel writes capitals, and only those are known to move when a formula is filled down.
            return found if token.text == token.text.upper() else None
        name = token.bare_name
        if token.kind == "table" or (token.kind == "name" and name.casefold() in self._scope.tables):
            return self._of_table(token.text if token.kind == "table" else name + "[]", place)
        if token.kind == "function" and name.upper() in FUNCTIONS:
            return None if name.upper() in _REACHING_ANYWHERE else []
        sheet = sheets[0] if sheets else place.sheet
        if definition := self._scope.definition(name, sheet):
            return self._of_name(definition, sheet)
        return None if token.kind == "function" else []  # A macro can read any cell.

    def _of_table(self, text: str, place: Place) -> list[Precedent] | None:
        reference = table_reference(text)
        table = self._scope.table(reference.table, place)
        if table is None:
            return None
        self.named_columns.update((table.name.casefold(), name.strip().casefold()) for name in reference.columns)
        area = table.area_of(reference)
        if "#this row" in reference.parts and place.row:
            return [Precedent(table.sheet, area._replace(top=place.row, bottom=place.row), True, True, table.name)]
        return [Precedent(table.sheet, area, table=table.name)]

    def _of_name(self, definition: str, sheet: int) -> list[Precedent] | None:
        key = (sheet, definition)
        if key not in self._of_names and self._depth < _DEEPEST_NAME:
            self._of_names[key] = None  # For a name that leads back to itself.
            self._depth += 1
            self._of_names[key] = self.of(definition, Place(sheet, 0, 0))
            self._depth -= 1
        return self._of_names.get(key)


def _of_area(text: str, sheet: int, is_in_cell: bool) -> Precedent:
    area = parse_area(text)
    first, _, last = text.partition(":")
    if not is_in_cell:
        # A relative reference in a name moves with each cell that uses the name.
        if _MOVING_ROW.search(text):
            area = area._replace(top=1, bottom=LAST_ROW)
        if _MOVING_COLUMN.search(text):
            area = area._replace(left=1, right=LAST_COLUMN)
        return Precedent(sheet, area)
    if last and first[-1].isdigit() and int(re.sub(r"\D", "", first)) > area.top:
        area = area._replace(top=area.bottom, bottom=area.top)
    return Precedent(sheet, area, bool(_MOVING_ROW.search(first)), bool(_MOVING_ROW.search(last or first)))


def _resizes_range(words: list[Token]) -> bool:
    """SUMIF and AVERAGEIF stretch their last range to the shape of their first."""
    calls: list[tuple[str, list[list[Token]]]] = []
    for token in words:
        if token.kind == "function" or token.text in ("(", "{"):
            if calls:
                calls[-1][1][-1].append(token)
            calls.append((token.text.upper(), [[]]))
        elif calls and token.text in (")", "}"):
            name, arguments = calls.pop()
            if name in ("SUMIF(", "AVERAGEIF(") and len(arguments) == 3:
                first, last = _shape(arguments[0]), _shape(arguments[2])
                if first is None or first != last:
                    return True
        elif calls and token.text == ",":
            calls[-1][1].append([])
        elif calls:
            calls[-1][1][-1].append(token)
    return False


def _shape(argument: list[Token]) -> tuple[int, int] | str | None:
    if len(argument) == 1 and argument[0].kind == "area":
        area = parse_area(argument[0].text)
        return area.bottom - area.top, area.right - area.left
    if len(argument) == 1 and argument[0].kind == "table":
        return table_reference(argument[0].text).table
    return None
