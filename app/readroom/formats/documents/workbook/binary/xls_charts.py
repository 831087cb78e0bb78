"""A chart of an .xls: its titles, the cells that each series draws, and its own copy of their values if it has one."""

import contextlib
from collections.abc import Iterator, Sequence

from readroom.formats.documents import markup
from readroom.formats.documents.number_formats import plain_number
from readroom.formats.documents.workbook.binary.fields import Fields
from readroom.formats.documents.workbook.binary.formulas import Names, Tokens, spell
from readroom.formats.documents.workbook.binary.xls_records import BEGIN, END, Continued, Record

_OBJECT_TEXT, _NUMBER, _LABEL, _SERIES, _TEXT, _TEXT_OWNER = 0x1B6, 0x203, 0x204, 0x1003, 0x100D, 0x1027
_SOURCE, _COPY = 0x1051, 0x1065
_KINDS = {0x1017: "bar", 0x1018: "line", 0x1019: "pie", 0x101A: "area", 0x101B: "scatter", 0x103E: "radar"}
_PARTS = {0: "name", 1: "values", 2: "categories", 3: "sizes"}
_OWNERS = {1: "Title", 2: "Value axis", 3: "Category axis"}


def chart_text(section: Iterator[Record], names: Names) -> str:
    chart, depth = _Chart(names), 1
    for kind, record, more in section:
        depth += (kind == BEGIN) - (kind == END)
        if not depth:
            break
        chart.read(kind, record, more)
    return chart.text()


class _Chart:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._kinds: dict[str, None] = {}
        self._series: list[dict[str, str]] = []
        self._labels: dict[str, str] = {}
        self._copies: dict[tuple[int, int], list[str]] = {}  # By series and part.
        self._text, self._is_in_series, self._part = "", False, 0

    def read(self, kind: int, record: bytes, more: Sequence[bytes]) -> None:
        fields = Fields(record)
        if kind in _KINDS:
            self._kinds["column" if _KINDS[kind] == "bar" and not record[4] & 1 else _KINDS[kind]] = None
        elif kind == _SERIES:
            self._series.append({})
            self._is_in_series = True
        elif kind == _SOURCE and self._is_in_series:
            part, size = fields.unpack("B5xH")
            with contextlib.suppress(LookupError, ValueError):  # A part that is not drawn from cells has no formula.
                self._series[-1][_PARTS[part]] = spell(Tokens(fields.take(size), b""), self._names)
            self._is_in_series = part < max(_PARTS)
        elif kind == _TEXT and self._is_in_series:
            self._series[-1]["name"] = Fields(record, 2).text(1)
        elif kind == _TEXT:
            self._text = Fields(record, 2).text(1)
        elif kind == _TEXT_OWNER and self._text:
            self._add_label(_OWNERS.get(record[0]), self._text)
            self._text = ""
        elif kind == _OBJECT_TEXT:
            self._add_label(None, Continued([record, *more], len(record)).characters(Fields(record, 10).number(2)))
        elif kind == _COPY:
            self._part = fields.number(2)
        elif kind in (_NUMBER, _LABEL):
            (series,) = fields.unpack("2xH2x")
            value = fields.text() if kind == _LABEL else plain_number(fields.unpack("d")[0])
            self._copies.setdefault((series, self._part), []).append(value)

    def _add_label(self, owner: str | None, text: str) -> None:
        if owner is None or owner in self._labels:
            owner = f"Label {len(self._labels) + 1}"
        self._labels[owner] = markup.one_line(text)

    def text(self) -> str:
        name, title = f"{' and '.join(self._kinds)} chart".lstrip(), self._labels.pop("Title", "")
        lines = [f"[{name}: {title}]" if title else f"[{name}]"]
        lines += [f"{owner}: {text}" for owner, text in self._labels.items()]
        for index, sources in enumerate(self._series):
            parts = []
            for number, part in _PARTS.items():
                copy = ", ".join(self._copies.get((index, number), ()))
                if described := " = ".join(filter(None, (sources.get(part), copy))):
                    parts.append(f"{part} {described}")
            lines.append(markup.one_line(f"Series {index + 1}: {'; '.join(parts)}"))
        return "\n".join(lines)
