"""JSON and JSON Lines. A record is a row, nested objects give dotted names, and an array stays JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from readroom.errors import Unreadable
from readroom.formats.tables.grid import STORED, Grid, Row, check_width
from readroom.formats.tables.layout import lay_out
from readroom.formats.tables.masking import masked_source
from readroom.formats.tables.model import rows_text
from readroom.policy.secret_values import MASK

_JSON_LINES = (".jsonl", ".ndjson")
_DEPTH = 4
_MOST_NESTED_NAMES = 300
_SAMPLE = 1000
_MANY_ERRORS = 20
_SPACE = re.compile(r"[\s,\ufeff\x1e]*")
# Strings are matched so that nothing inside one is taken for a comment or a comma too many.
_LAXITY = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|/\*(?s:.*?)\*/|,(?=\s*[\]}])|^```.*', re.MULTILINE)


class _Fraction(str):
    """A number as it was written, since a float would round it."""


_DECODER = json.JSONDecoder(parse_float=_Fraction, strict=False)


def is_json(ending: str, head: bytes) -> bool:
    return ending.endswith(("json", *_JSON_LINES)) or bool(re.match(rb'\s*(?:\{\s*["}]|\[\s*[\[{])', head))


def _mask(data: bytes, start: int, end: int) -> bytes:
    is_number = data[start:end].isdigit() and data[max(start - 20, 0) : start].rstrip().endswith(b'":')
    return b'"%b"' % MASK if is_number else MASK


def read_records(data: bytes, header_row: int | None, masks: bool, ending: str) -> list[Grid]:
    data, count = masked_source(data, _mask) if masks else (data, 0)
    text, bad = data.decode(errors="replace"), list[int]()
    try:
        values = _document(text) if ending.endswith("json") and ending not in _JSON_LINES else _values(text, bad)
        first = list(islice(values, 2))
        if len(first) == 1 and (ending not in _JSON_LINES or isinstance(first[0][1], list)):
            grids = [_grid(name, enumerate(items, 1), header_row) for name, items in _lists(first[0][1])]
        else:
            grids = [_grid("", chain(first, values), header_row)]
    except RecursionError:
        raise Unreadable("its JSON is nested too deeply") from None
    if bad and not first:
        raise Unreadable(f"line {bad[0]} is not JSON, nor is any other")
    for grid in grids:
        grid.masks = count
        if bad:
            grid.remarks.append(f"left out {rows_text(bad)} (not valid JSON)")
    return grids


def _strict(text: str) -> str:
    """Without comments, fences and commas too many, but with every line end."""
    return _LAXITY.sub(lambda found: found[1] or re.sub(".", "", found[0]), text)


def _mended(line: str) -> Any:
    try:
        return _DECODER.decode(_strict(line))
    except ValueError:
        return None


def _document(text: str) -> Iterator[tuple[int, Any]]:
    try:
        return iter([(1, _DECODER.decode(text))])
    except ValueError:
        text = _strict(text)
    bad: list[int] = []
    values = list(_values(text, bad))
    if bad:
        try:
            _DECODER.decode(text)
        except json.JSONDecodeError as error:
            line = bad[0] if error.msg == "Extra data" else error.lineno
            raise Unreadable(f"it is not valid JSON at line {line}") from None
        raise Unreadable("it holds no JSON object or array")
    return iter(values)


def _values(text: str, bad: list[int]) -> Iterator[tuple[int, Any]]:
    """Each value, with its line. One may span lines."""
    position, line, counted, end = 0, 1, 0, 0
    newline = "\n" if "\n" in text else "\r"
    while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
        line, counted = line + text.count(newline, counted, position), position
        if position >= end:
            end = text.find(newline, position) + 1 or len(text)
        # An error costs as much as the text before it, so after many a line is tried alone.
        start, within = (position, text) if len(bad) < _MANY_ERRORS else (0, text[position:end])
        try:
            value, stop = _DECODER.raw_decode(within, start)
        except ValueError:
            value, stop = _mended(text[position:end]), start + end - position
        if isinstance(value, dict | list):
            yield line, value
            position += stop - start
        else:
            bad.append(line)
            position = end


def _lists(document: Any, name: str = "", depth: int = 0) -> list[tuple[str, list[Any]]]:
    """The tables of a document: itself, the lists of records in it, or its records by key."""
    if isinstance(document, list):
        return [(name, document)]
    found = []
    for key, value in document.items() if isinstance(document, dict) and depth < _DEPTH else ():
        if isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict | list)):
            found += _lists(value, key, depth + 1)
    if depth:
        return found
    if isinstance(document, dict) and len(document) > 1:
        values = list(document.values())
        if all(isinstance(value, dict) and value.keys() & values[0].keys() for value in values):
            return [("", [{"_key": key} | value for key, value in document.items()])]
        if not found and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
            return [("", [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)])]
    return found or [("", [document])]


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    return value if isinstance(value, _Fraction) else json.dumps(value, ensure_ascii=False)


def _text(value: Any) -> str:
    kind = type(value)
    if kind is str or kind is int:
        return str(value)
    if kind is _Fraction:
        return STORED + str(value)
    return "" if value is None else _json(value)


def _flat(record: dict[str, Any], depth: int, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if depth and type(value) is dict and value:
            yield from _flat(value, depth - 1, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _grid(name: str, numbered: Iterable[tuple[int, Any]], header_row: int | None) -> Grid:
    numbered = iter(numbered)
    sample = list(islice(numbered, _SAMPLE))
    numbered = chain(sample, numbered)
    if sample and all(isinstance(item, list) for _, item in sample):
        cells = ((number, item if isinstance(item, list) else [item]) for number, item in numbered)
        return lay_out(Grid(name), ((number, list(map(_text, row))) for number, row in cells), header_row)
    nested = {key for _, item in sample if isinstance(item, dict) for key, _ in _flat(item, _DEPTH)}
    depth = _DEPTH if len(nested) <= _MOST_NESTED_NAMES else 0  # Or its keys are data, not names.
    indexes: dict[str, int] = {}

    def rows() -> Iterator[Row]:
        for number, item in numbered:
            cells = [""] * len(indexes)
            for key, value in _flat(item if isinstance(item, dict) else {"value": item}, depth):
                if key not in indexes:
                    indexes[key] = len(indexes)
                    check_width(len(indexes))
                    cells.append("")
                cells[indexes[key]] = _text(value)
            yield number, cells

    grid = Grid(name)
    grid.fill(rows())
    grid.names, grid.labels = list(indexes), [set() for _ in indexes]
    return grid
