"""Finding the results that a change puts out of date, and removing them so that no program shows them."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress

from readroom.formats.documents.package import child
from readroom.formats.documents.workbook.editor.book import Book
from readroom.formats.documents.workbook.editor.worksheet import CELL, Splice, Worksheet, attributes_of
from readroom.formats.documents.workbook.formulas.dependents import Dependents, Fill
from readroom.formats.documents.workbook.formulas.precedents import Precedent, Precedents
from readroom.formats.documents.workbook.formulas.scope import Place
from readroom.formats.documents.workbook.model import Position
from readroom.formats.documents.workbook.references import (
    LAST_COLUMN,
    LAST_ROW,
    Area,
    SharedFormula,
    areas_of,
    column_number,
    parse_area,
)
from readroom.formats.documents.workbook.xlsx.streaming import unescaped, xml_text

# A cell's column, row and other attributes, and its formula's attributes and text.
_FORMULA_CELL = re.compile(r'<c r="([A-Z]++)([0-9]++)"([^>]*+)>\s*+<f(?=[\s>/])([^>]*+)>(?:(?<!/>)([^<]*+))?')
_RESULT = re.compile(r"<v(?:\s[^>]*)?(?:/>|>[^<]*</v\s*>)|<is[\s>].*</is\s*>", re.DOTALL)
_RESULT_KIND = re.compile(r"""\s(?:t|vm)\s*=\s*["'][^"']*["']""")
_NOWHERE = -1  # The sheet of a chart or a pivot table, on which no formula draws.


class Formulas:
    """All of a workbook's, and the ranges of its charts and pivot tables."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self.precedents = Precedents(book.scope)
        self.fills: list[Fill] = []
        self.arrays: dict[Fill, Area] = {}
        for number in book.worksheets:
            count = len(self.fills)
            self._read_sheet(number)
            if len(self.fills) == count:
                book.release(number)
        self.charts = list(self._read_charts())
        self.pivots = list(self._read_pivots())

    def _start_fill(self, formula: str, place: Place) -> Fill:
        self.fills.append(Fill(place.sheet, place.column, self.precedents.of(formula, place)))
        return self.fills[-1]

    def _read_sheet(self, number: int) -> None:
        """The loop runs for each of up to millions of formulas, and most are the one above them filled down."""
        latest: dict[str, tuple[Fill, str, list[int]]] = {}
        shared: dict[str, SharedFormula] = {}
        sharing: dict[tuple[str, str], Fill] = {}
        for found in _FORMULA_CELL.finditer(self._book.sheet(number).text):
            letters, digits, cell_attributes, source, text = found.groups("")
            row = int(digits)
            if "&" in text or "_x0" in text:
                text = unescaped(xml_text(text))
            fill = None
            if source and not text:
                fill = sharing.get((letters, source))
            elif letters in latest and "ref" not in source:
                fill, pattern, distances = latest[letters]
                if pattern % tuple([row + distance for distance in distances]) != text:
                    fill = None
            if fill is None or row <= fill.rows[-1]:
                place, attributes = Place(number, row, column_number(letters)), attributes_of(source)
                kind, group = attributes.get("t"), attributes.get("si", "")
                if kind == "shared" and not text and group in shared:
                    fill = sharing[letters, source] = self._start_fill(shared[group].at(row, place.column), place)
                elif kind in ("array", "dataTable"):
                    fill = self._start_array(text, place, attributes, attributes_of(cell_attributes))
                else:
                    fill, formula = self._start_fill(text, place), SharedFormula(text, row, place.column)
                    latest[letters] = (fill, *formula.in_column(place.column))
                    if kind == "shared" and text:
                        shared[group] = formula
                    if not text:
                        fill.precedents = None
            fill.rows.append(row)
            fill.offsets.append(found.start())

    def _start_array(self, text: str, place: Place, attributes: dict[str, str], cell: dict[str, str]) -> Fill:
        fill = self._start_fill(text, place)
        area = parse_area(attributes["ref"]) if "ref" in attributes else Area(*place[1:], *place[1:])
        self.arrays[fill] = fill.output = area
        if "cm" in cell:  # It spills, perhaps further than before.
            fill.output = area._replace(bottom=LAST_ROW, right=LAST_COLUMN)
        if attributes["t"] == "dataTable" or ("cm" in cell and cell.get("t") == "e"):
            fill.precedents = None  # For the second, whatever was in its way may be gone.
        return fill

    def _drawing_on(self, formulas: Iterable[str]) -> Fill:
        return Fill(_NOWHERE, 1, self.precedents.of(",".join(formulas), Place(0, 0, 0)), [1])

    def _read_charts(self) -> Iterator[Fill]:
        package = self._book.package
        for sheet in filter(None, self._book.sheet_parts):
            for drawing in package.related(sheet, "drawing"):
                for part in package.related(drawing, "chart") + package.related(drawing, "chartEx"):
                    yield self._drawing_on(item.text or "" for item in package.xml(part).iter("{*}f"))

    def _read_pivots(self) -> Iterator[Fill]:
        book, package = self._book, self._book.package
        for number in book.worksheets:
            for pivot in package.related(book.sheet_parts[number], "pivotTable"):
                for part in package.related(pivot, "pivotCacheDefinition"):
                    source = child(package.xml(part), "cacheSource", "worksheetSource")
                    if source is None:
                        yield Fill(_NOWHERE, 1, None, [1])
                    elif name := source.get("name"):
                        yield self._drawing_on([f"{name}[#All]" if name.casefold() in book.scope.tables else name])
                    else:
                        area, sheets = (
                            parse_area(source.get("ref", "")),
                            book.scope.sheets_named(source.get("sheet", "")),
                        )
                        yield Fill(_NOWHERE, 1, [Precedent(sheet, area) for sheet in sheets], [1])

    def remove_outdated(self, sheet: int, written: set[Position]) -> int:
        """Returns how many formulas are out of date, with those that were written."""
        changed = areas_of(written)
        Dependents([*self.fills, *self.charts, *self.pivots]).reach(sheet, changed)
        by_sheet: dict[int, list[Fill]] = {}
        for fill in self.fills:
            if 1 in fill.reached:
                by_sheet.setdefault(fill.sheet, []).append(fill)
        for number, fills in by_sheet.items():
            worksheet = self._book.sheet(number)
            offsets = {offset for fill in fills for offset in compress(fill.offsets, fill.reached)}
            for area in filter(None, map(self.arrays.get, fills)):
                cells = CELL.finditer(worksheet.text, *worksheet.span(area.top, area.bottom)) if area.size > 1 else ()
                offsets.update(cell.start() for cell in cells if area.holds(int(cell[2]), column_number(cell[1])))
            worksheet.splice(_without_results(worksheet, sorted(offsets)))
        count = sum(fill.reached.count(1) for fill in self.fills)
        columns = {column for _, column in written}
        for fill in self.fills:
            if fill.sheet == sheet and fill.column in columns:
                rows = zip(fill.rows, fill.reached, strict=True)
                count += sum((row, fill.column) in written for row, is_reached in rows if not is_reached)
        return count


def _without_results(sheet: Worksheet, offsets: list[int]) -> Iterator[Splice]:
    for offset in offsets:
        cell = CELL.match(sheet.text, offset)
        if cell is None:
            raise ValueError("a cell has no end")
        inner = _RESULT.sub("", cell[4] or "")
        attributes = _RESULT_KIND.sub("", cell[3])
        if inner != (cell[4] or "") or attributes != cell[3]:
            yield offset, cell.end(), f'<c r="{cell[1]}{cell[2]}"{attributes}>{inner}</c>'
