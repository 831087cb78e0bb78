"""The words of a formula."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.documents.workbook.references import LAST_COLUMN, LAST_ROW, parse_area

_WORD = r"[^\s\"'!#$%&()*+,/:;<=>@\[\]^{}~|`-]"
_CELL, _LETTERS, _DIGITS = r"\$?[A-Z]{1,3}\$?[0-9]{1,7}", r"\$?[A-Z]{1,3}", r"\$?[0-9]{1,7}"
_BRACKETS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]"
_TOKEN = re.compile(
    rf"""
    (?P<string>"(?:[^"]|"")*+") | (?P<space>\s++)
    | (?:(?P<sheet>'(?:[^']|'')++' | (?!{_CELL}:)(?:\[[^\[\]]++\])?{_WORD}*+(?::{_WORD}++)?)!)?
    (?:
        (?P<error>\#(?:NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|N/A))
        | (?P<area>{_CELL}(?::{_CELL})? | {_LETTERS}:{_LETTERS} | {_DIGITS}:{_DIGITS}) (?!{_WORD}|[(\[!])
        | (?P<number>(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:E[+-]?[0-9]++)?)
        | (?P<function>{_WORD}++\()
        | (?P<table>{_WORD}*+{_BRACKETS})
        | (?P<name>{_WORD}++)
    )
    | (?P<sign><>|<=|>=|.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_SPECIFIER = re.compile(r"\[((?:[^\[\]']|'.)*+)\]|([^\[\],:\s][^\[\],:]*+)")  # A simple name needs no brackets.
TABLE_PARTS = {part.lower(): part for part in ("#All", "#Data", "#Headers", "#Totals", "#This Row")}
_PREFIXES = re.compile(r"_xl(?:fn|ws|pm|udf)\.", re.IGNORECASE)


class Token(NamedTuple):
    kind: str  # The name of a group above. A function's text ends with its bracket.
    text: str
    sheet: str | None  # As it is written before a "!".

    @property
    def sheet_name(self) -> str:
        sheet = self.sheet or ""
        return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet

    @property
    def bare_name(self) -> str:
        """Of a function or a name, without the prefixes that Excel does not show."""
        return _PREFIXES.sub("", self.text).removesuffix("(")


class TableReference(NamedTuple):
    table: str  # Inside a table, it may be left out.
    parts: list[str]  # Like "#totals", in lower case.
    columns: list[str]

    def __str__(self) -> str:
        """As Excel stores it."""
        columns = ":".join("[" + re.sub(r"(['#@\[\]])", r"'\1", name) + "]" for name in self.columns)
        items = list(filter(None, [*(f"[{TABLE_PARTS.get(part, part)}]" for part in self.parts), columns]))
        is_simple = len(self.parts) + len(self.columns) == 1
        return self.table + (items[0] if is_simple else f"[{','.join(items)}]")


def tokens(formula: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(formula):
        kind = match.lastgroup or ""
        text = match[kind]
        if kind == "area":
            area = parse_area(text)
            if area.right > LAST_COLUMN or area.bottom > LAST_ROW or area.top < 1:
                kind = "name"
        yield Token(kind, text, match["sheet"])


def in_full(formula: str, table: str) -> str:
    """A table's own formula without the short forms that some libraries write, which LibreOffice cannot calculate."""

    def spelled(match: re.Match[str]) -> str:
        if match.lastgroup != "table" or match["sheet"] is not None:
            return match[0]
        reference = table_reference(match[0])
        return str(reference._replace(table=reference.table or table))

    return _TOKEN.sub(spelled, formula)


def table_reference(text: str) -> TableReference:
    table, _, inner = text[:-1].partition("[")
    parts, columns = [], []
    if inner.startswith("@"):
        parts, inner = ["#this row"], inner[1:]
    items = map("".join, _SPECIFIER.findall(inner)) if inner.lstrip().startswith("[") else [inner]
    for item in filter(None, items):
        if item.startswith("#"):
            parts.append(item.strip().lower())
        else:
            columns.append(re.sub(r"'(.)", r"\1", item))
    return TableReference(table, parts, columns)
