"""A column's type, judged from every one of its cells, and those cells in the plain form of that type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice

from readroom.formats.tables.dates import parse_moment, parse_numbered_day
from readroom.formats.tables.grid import BETWEEN, STORED, slices
from readroom.formats.tables.model import TEXT, example, rows_text
from readroom.formats.tables.numbers import parse_number
from readroom.units import counted

MISSING = re.compile(r"(?i)n/?a|n\.a\.|null|none|nil|nan|nat|\\N|[-–—.?]|--+|\$ ?-|#[A-Z/0]{2,8}[!?]?|")
_SAMPLE = 200
_MOST_LABELS = 1000
_STRAY_SHARE = 0.2
_EXACT_PLACES = 10
_INTEGER_DIGITS = 18
_REMEMBERED = 2**16
_DATE_NAME = re.compile(r"(?i)(?<![a-z])date|date$|datum|fecha|日期|^day$")
# Leading zeros, a telephone number, or more digits than arithmetic is done on.
_CODE = re.compile(rf"\0(?:0[0-9]+|\+[0-9 ]{{8,}}|[0-9]{{{_INTEGER_DIGITS + 1},}}|[0-9]+[eE][0-9]{{2,}})(?![^\0])")
_LETTERED_CODE = re.compile(r"(?=.*[0-9])[A-Za-z0-9_/-]+")


def _every_cell(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:{pattern})?+(?:\0|\Z))*+")


# Nearly all large columns are in one of these forms, which need no look at each cell.
_WHOLE = rf"-?[0-9]{{1,{_INTEGER_DIGITS}}}+"
_PLAIN_NUMBERS = _every_cell(rf"{STORED}?{_WHOLE}(?:\.[0-9]++)?+")
_GROUPED_NUMBERS = {
    mark: _every_cell(rf"(?:-?[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}}){{1,5}}|{_WHOLE})(?:[{mark}][0-9]++)?+")
    for mark, group in (".,", ",.")
}
_ISO_MOMENTS = _every_cell(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]++)?+Z?)?+")
_TIMES = _every_cell(r"(?:[01]?[0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?")
_BOOLEANS = _every_cell("(?i:true|false)")

_number = lru_cache(_REMEMBERED)(parse_number)
_moment = lru_cache(_REMEMBERED)(parse_moment)


@dataclass
class Typed:
    type: str
    cells: str
    remarks: list[str] = field(default_factory=list)
    has_strays: bool = False  # Values that did not fit, and are now NULL.
    is_ambiguous: bool = False


def forget() -> None:
    _number.cache_clear()
    _moment.cache_clear()


def _each(column: str) -> Iterator[str]:
    return chain.from_iterable(slices(column))


def is_typed(cell: str) -> bool:
    return bool(_number(cell) or _moment(cell))


def _mostly(parse: Callable[[str], object], column: str) -> bool:
    sample = list(islice((cell for cell in filter(None, _each(column)) if not MISSING.fullmatch(cell)), _SAMPLE))
    return 2 * sum(1 for cell in sample if parse(cell)) > len(sample)


def _proven(parse: Callable[[str], Sequence[object] | None], column: str, choices: Sequence[str]) -> set[str]:
    """The choices that some cell can only be read with. Cells that need another show up later, as strays."""
    votes: Counter[str] = Counter()
    if _mostly(parse, column):
        for cell in filter(None, _each(column)):
            if (found := parse(cell)) and (found[0] is None or found[1] is None):
                votes[choices[found[0] is None]] += 1
                if votes.total() == _SAMPLE:
                    break
    return {choice for choice, count in votes.items() if count > _STRAY_SHARE * votes.total()}


def proven_marks(column: str) -> set[str]:
    if "," not in column and column.count(".") == column.count(STORED):
        return set()
    return _proven(_number, column, ".,")


def proven_orders(column: str) -> set[str]:
    return set() if _ISO_MOMENTS.fullmatch(column) else _proven(_moment, column, ("dmy", "mdy"))


def number_in(cell: str, mark: str) -> float | None:
    found = _number(cell)
    return float(found.read(mark) or found.with_point or found.with_comma or 0) if found else None


class Typing:
    """One column, with the decimal mark and the order of dates if they are known."""

    def __init__(self, name: str, column: str, rows: Sequence[int], mark: str | None, order: str | None) -> None:
        self._name, self._column, self._rows, self._mark, self._order = name, column, rows, mark, order

    def typed(self, usual_mark: str) -> Typed:
        column = self._column
        if not column.strip(BETWEEN):
            return self._text()
        if _BOOLEANS.fullmatch(column):
            return Typed("BOOLEAN", column)
        if _TIMES.fullmatch(column):
            return Typed("TIME", column)
        if _mostly(_moment, column):
            return self._moments()
        if _mostly(_number, column) and not _CODE.search(BETWEEN + column):
            typed = self._numbers(self._mark or usual_mark)
            return self._numbered_days(typed) if typed.type != TEXT and _DATE_NAME.search(self._name) else typed
        return self._text(*_rival_spellings(column))

    def _text(self, *remarks: str) -> Typed:
        return Typed(TEXT, self._column.replace(STORED, ""), list(remarks))

    def _converted(self, convert: Callable[[str], str | None], kind: str) -> Typed:
        parts: list[str] = []
        misfits: set[str] = set()
        for cells in slices(self._column):
            plain = {cell: convert(cell) if cell else "" for cell in set(cells)}
            misfits.update(cell for cell, value in plain.items() if value is None)
            parts.append(BETWEEN.join([plain[cell] or "" for cell in cells]))
        typed = Typed(kind, BETWEEN.join(parts))
        if not misfits:
            return typed
        found = [(row, cell) for row, cell in zip(self._rows, _each(self._column), strict=True) if cell in misfits]
        missing = [cell for _, cell in found if MISSING.fullmatch(cell)]
        strays = [(row, cell) for row, cell in found if not MISSING.fullmatch(cell)]
        if missing:
            typed.remarks.append(f"{counted(len(missing), 'value')} like {example(missing[0])} read as NULL")
        if strays:
            where = f"{rows_text(row for row, _ in strays)}, like {example(strays[0][1].removeprefix(STORED))}"
            filled = sum(map(bool, _each(self._column)))
            are_codes = kind == "number" and "." not in typed.cells and _LETTERED_CODE.fullmatch(strays[0][1])
            if are_codes or len(strays) > max(_STRAY_SHARE * filled, 1):
                return self._text(f"is text, since not all are {kind}s ({where})")
            typed.remarks.append(f"NULL where it is no {kind} ({where})")
            typed.has_strays = True
        return typed

    def _numbers(self, mark: str) -> Typed:
        column, units = self._column, set()

        def convert(cell: str) -> str | None:
            if not (found := _number(cell)):
                return None
            units.add(found.unit)
            return found.read(mark)

        if (mark == "." or column.count(".") == column.count(STORED)) and _PLAIN_NUMBERS.fullmatch(column):
            typed = Typed("number", column.replace(STORED, ""))
        elif _GROUPED_NUMBERS[mark].fullmatch(column):
            typed = Typed("number", column.replace("," if mark == "." else ".", "").replace(",", "."))
        else:
            typed = self._converted(convert, "number")
        if typed.type == TEXT:
            return typed
        if len(named := sorted(units - {""})) > 1:
            return self._text(f"is text, since its units differ ({', '.join(named[:5])})")
        if named == ["%"]:
            typed.remarks.append("5% is read as 0.05" + (", and some values have no %" if "" in units else ""))
        elif named:
            typed.remarks.append(f"is in {named[0]}")
        if not self._mark and (doubtful := re.search(r"(?:^|\0)([^\0\1.,]*[0-9][.,][0-9]{3}[^\0]*)", column)):
            found = _number(doubtful[1])
            if found and found.with_point != found.with_comma:
                other = "," if mark == "." else "."
                typed.is_ambiguous = True
                typed.remarks.append(
                    f'{example(doubtful[1])} is ambiguous, and read as {found.read(mark)}: decimal="{other}" '
                    f"makes it {found.read(other)}"
                )
        typed.type = _number_type(typed.cells)
        return typed

    def _numbered_days(self, numbers: Typed) -> Typed:
        days = {"": ""}
        for cell in _each(numbers.cells):
            if cell not in days:
                if not (day := parse_numbered_day(cell)):
                    return numbers
                days[cell] = day
        cells, first = BETWEEN.join(map(days.__getitem__, _each(numbers.cells))), max(days)
        remarks = [*numbers.remarks, f"numbers are read as dates ({first} is {days[first]})"]
        return Typed(_moment_type(cells), cells, remarks, numbers.has_strays)

    def _moments(self) -> Typed:
        if _ISO_MOMENTS.fullmatch(self._column) and _are_real(self._column):
            return Typed(_moment_type(self._column), self._column)
        remarks, doubtful = set(), []

        def convert(cell: str) -> str | None:
            if not (found := _moment(cell)):
                return None
            if found.has_offset:
                remarks.add("times are moved to UTC")
            if found.has_short_year:
                remarks.add("years of two digits are read as 1950-2049")
            if not self._order and found.day_first != found.month_first:
                doubtful.append(cell)
                return cell
            return found.read(self._order or "dmy")

        typed = self._converted(convert, "date")
        if doubtful:
            typed = self._text(f'is text, since {example(min(doubtful))} is ambiguous: pass date_order "dmy" or "mdy"')
            typed.is_ambiguous = True
        elif typed.type != TEXT:
            typed.type = _moment_type(typed.cells)
            typed.remarks += sorted(remarks)
        return typed


def _rival_spellings(column: str) -> list[str]:
    """Labels that a person takes for one, and GROUP BY for two."""
    labels: set[str] = set()
    for cells in slices(column):
        labels.update(cells)
        if len(labels) > _MOST_LABELS:
            return []
    seen: dict[str, str] = {}
    for label in sorted(labels):
        key = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
        if key and (other := seen.setdefault(key, label)) != label:
            return [f"has spellings that count as different, like {example(other)} and {example(label)}"]
    return []


def _are_real(column: str) -> bool:
    try:
        for cells in slices(column):
            for cell in set(cells) - {""}:
                datetime.fromisoformat(cell)
    except ValueError:
        return False
    return True


def _moment_type(cells: str) -> str:
    return "TIMESTAMP" if ":" in cells else "DATE"


def _number_type(cells: str) -> str:
    """Decimals, where they can hold it, so that sums of money are exact."""
    if re.search(rf"[0-9]{{{_INTEGER_DIGITS + 1}}}", cells):
        return "DOUBLE"
    places = 0
    while longer := re.search(rf"\.([0-9]{{{places},}}[1-9])", cells):
        places = len(longer[1])
        if places > _EXACT_PLACES:
            return "DOUBLE"
    return f"DECIMAL(38,{places})" if places else "BIGINT"
