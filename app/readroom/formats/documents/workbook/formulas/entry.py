"""A formula as a person types it, checked and spelled as a file stores it. Excel calls a bad one damage."""

import math
import re
from typing import NamedTuple

from readroom.errors import Refusal
from readroom.formats.documents.workbook.formulas import functions
from readroom.formats.documents.workbook.formulas.scope import Place, Scope
from readroom.formats.documents.workbook.formulas.tokens import TABLE_PARTS, Token, table_reference, tokens
from readroom.formats.documents.workbook.references import Area, cell_name, parse_area
from readroom.units import clipped

FORMULA_CHARACTERS, STRING_CHARACTERS, NESTING = 8192, 255, 64  # Excel's own limits.

_END = Token("end", "", None)
_OPERATORS = ("+", "-", "*", "/", "^", "&", "=", "<", ">", "<>", "<=", ">=")
_REFERENCES = ("area", "table", "name", "function")
_PART_PAIRS = (["#headers", "#data"], ["#data", "#totals"])
_TAKING_PLACES = ("ROW", "COLUMN", "ROWS", "COLUMNS", "CELL", "OFFSET", "SHEET", "INDEX")  # Not the cells' values.
_TAKING_RANGE_FIRST = ("SUMIF", "SUMIFS", "COUNTIF", "COUNTIFS", "AVERAGEIF", "AVERAGEIFS", "COUNTBLANK", "OFFSET")


class Formula(NamedTuple):
    text: str
    is_array: bool = False  # Otherwise Excel would take one cell of each range that the formula calculates with.


class _Result(NamedTuple):
    is_many: bool = False
    may_be_reference: bool = False


def stored_formula(typed: str, place: Place, scope: Scope) -> Formula:
    return _Parser(typed.strip().removeprefix("=").strip(), place, scope).parse()


class _Parser:
    def __init__(self, text: str, place: Place, scope: Scope) -> None:
        self._place, self._scope = place, scope
        self._check_length(text)
        self._tokens: list[Token] = []
        self._gaps: list[str] = [""]  # The white space before each token.
        for token in tokens(text):
            if token.kind == "space":
                self._gaps[-1] = re.sub(r"[^\n]", " ", token.text)
            else:
                self._tokens.append(token)
                self._gaps.append("")
        self._tokens += [_END, _END]
        self._index = 0
        self._written: list[str] = []
        self._calls: list[str] = []
        self._variables: dict[str, _Result] = {}
        self._is_array = False

    def parse(self) -> Formula:
        result = self._expression()
        if self._next is not _END:
            raise self._unexpected()
        if result.is_many:
            raise self._refusal("gives a range of results, which would spill. Give each cell a formula with one result")
        text = "".join(self._written)
        self._check_length(text)
        return Formula(text, self._is_array)

    def _check_length(self, text: str) -> None:
        if len(text) > FORMULA_CHARACTERS:
            raise self._refusal(f"is longer than Excel's {FORMULA_CHARACTERS:,} characters. Divide it among cells")

    def _refusal(self, reason: str) -> Refusal:
        return Refusal(f"the formula for {cell_name(self._place.row, self._place.column)} {reason}")

    def _unexpected(self) -> Refusal:
        where = "ends too soon" if self._next is _END else f"is not valid at {clipped(self._next.text, 40)}"
        return self._refusal(f"{where}. Write it as English Excel does, with commas between arguments")

    @property
    def _next(self) -> Token:
        return self._tokens[self._index]

    def _take(self, spelling: str | None = None) -> None:
        self._written += (self._gaps[self._index], self._next.text if spelling is None else spelling)
        self._index += 1

    def _takes(self, *signs: str) -> bool:
        if self._next.kind != "sign" or self._next.text not in signs:
            return False
        self._take()
        return True

    def _expect(self, sign: str) -> None:
        if not self._takes(sign):
            raise self._unexpected()

    def _expression(self) -> _Result:
        results: list[_Result] = []
        calculates = False
        while not results or self._takes(*_OPERATORS):
            while self._takes("+", "-"):
                calculates = True
            results.append(self._range())
            while self._takes("%"):
                calculates = True
        if len(results) == 1 and not calculates:
            return results[0]
        is_many = any(result.is_many for result in results)
        if list(filter(None, self._calls)) == ["SUMPRODUCT"]:  # It takes arrays as they are.
            return _Result(is_many)
        return self._for_each(is_many)

    def _for_each(self, is_many: bool) -> _Result:
        self._is_array = self._is_array or is_many
        return _Result(is_many)

    def _range(self) -> _Result:
        result = self._operand()
        while result.may_be_reference:
            is_intersection = bool(self._gaps[self._index]) and self._next.kind in _REFERENCES
            if not is_intersection and not self._takes(":"):
                break
            if self._next.kind not in _REFERENCES:
                raise self._unexpected()
            self._operand()
            result = _Result(not is_intersection, True)
        return result

    def _operand(self) -> _Result:
        token = self._next
        if token.kind in _REFERENCES:
            readers = {"area": self._area, "table": self._table, "name": self._name, "function": self._call}
            return readers[token.kind](token)
        if self._takes("{"):
            return self._array()
        if self._takes("("):
            self._enter("")
            result = self._expression()
            while result.may_be_reference and self._takes(","):
                if not self._expression().may_be_reference:
                    raise self._refusal("has a list in brackets that is not of ranges. Correct it")
                result = _Result(True, True)
            self._leave()
            return result
        self._constant()
        return _Result()

    def _enter(self, call: str) -> None:
        self._calls.append(call)
        if len(self._calls) > NESTING:
            raise self._refusal(f"is nested deeper than Excel's {NESTING} levels. Divide it among cells")

    def _leave(self) -> None:
        self._expect(")")
        self._calls.pop()

    def _constant(self) -> None:
        token = self._next
        is_number = token.kind == "number" and math.isfinite(float(token.text))
        if token.sheet is not None:
            raise self._unexpected()
        if token.kind == "string":
            if len(token.text[1:-1].replace('""', '"')) > STRING_CHARACTERS:
                raise self._refusal(f"has a string of over {STRING_CHARACTERS} characters. Join shorter ones with &")
            self._take()
        elif is_number or token.kind == "error" or token.text.upper() in ("TRUE", "FALSE"):
            self._take(token.text.upper())
        else:
            raise self._unexpected()

    def _array(self) -> _Result:
        widths = [0]
        while True:
            if self._tokens[self._index + 1].kind == "number":
                self._takes("-")
            self._constant()
            widths[-1] += 1
            if self._takes(";"):
                widths.append(0)
            elif not self._takes(","):
                break
        if len(set(widths)) > 1:
            raise self._refusal("has an array whose rows differ in length. Correct it")
        self._expect("}")
        return _Result(True)

    def _sheets(self, token: Token) -> tuple[range, str]:
        """The sheets that a token names, and how they are written before it."""
        if token.sheet is None:
            return range(self._place.sheet, self._place.sheet + 1), ""
        sheets = self._scope.sheets_named(token.sheet_name)
        if not sheets:
            raise self._refusal(f"refers to {clipped(token.sheet, 60)}, which is no sheet of this workbook. Correct it")
        if re.fullmatch(r"[A-Za-z]{4,}[0-9]*", token.sheet):
            return sheets, f"{token.sheet}!"
        return sheets, "'" + token.sheet_name.replace("'", "''") + "'!"

    def _check_not_own(self, sheets: range, area: Area) -> None:
        sheet, row, column = self._place
        if sheet in sheets and area.holds(row, column) and not any(call in _TAKING_PLACES for call in self._calls):
            raise self._refusal("refers to its own cell. Leave that cell out of its ranges")

    def _area(self, token: Token) -> _Result:
        (sheets, prefix), area = self._sheets(token), parse_area(token.text)
        self._check_not_own(sheets, area)
        self._take(prefix + token.text.upper())
        return _Result(area.size > 1, True)

    def _table(self, token: Token) -> _Result:
        reference = table_reference(token.text)
        table, parts = self._scope.table(reference.table, self._place), reference.parts
        if table is None or token.sheet is not None:
            raise self._refusal(f"has {clipped(token.text, 60)}, which names no table. Put the table's name first")
        has_parts = parts in _PART_PAIRS or (len(parts) <= 1 and all(part in TABLE_PARTS for part in parts))
        has_columns = len(reference.columns) <= (2 if re.search(r"\] *: *\[", token.text) else 1)
        if not (has_parts and has_columns and all(map(table.column_number, reference.columns))):
            raise self._refusal(
                f"has {clipped(token.text, 60)}, which is no column or part of {table.name}. Correct it"
            )
        area = table.area_of(reference)
        if parts == ["#this row"]:
            area = area._replace(top=self._place.row, bottom=self._place.row)
        self._check_not_own(range(table.sheet, table.sheet + 1), area)
        self._take(str(reference._replace(table=table.name)))
        return _Result(area.size > 1, True)

    def _name(self, token: Token) -> _Result:
        name = token.bare_name
        if name.upper() in ("TRUE", "FALSE"):
            self._constant()
            return _Result()
        if name.casefold() in self._variables:
            self._take("_xlpm." + name)
            return self._variables[name.casefold()]
        if name.casefold() in self._scope.tables:
            return self._table(token._replace(text=name + "[]"))
        sheets, prefix = self._sheets(token)
        definition = self._scope.definition(name, sheets[0])
        if definition is None:
            raise self._refusal(
                f"has {clipped(name, 60)}, which is no cell and no name in this workbook. "
                "Put text in double quotes, and a sheet's name that has spaces in single ones"
            )
        self._take(prefix + name)
        first, *others = [*tokens(definition), _END]
        return _Result(first.kind == "area" and len(others) == 1 and parse_area(first.text).size > 1, True)

    def _call(self, token: Token) -> _Result:
        name = token.bare_name.upper()
        function = functions.FUNCTIONS.get(name) or self._own_function(token.bare_name)
        if token.sheet is not None:
            raise self._unexpected()
        self._take(function.stored_name + "(")
        self._enter(name)
        arguments = self._arguments(name)
        self._leave()
        count = len(arguments)
        is_odd = count % 2 == 1
        if not function.least <= count <= function.most or functions.TAKES_ODD_COUNT.get(name, is_odd) != is_odd:
            raise self._refusal(f"gives {name} the wrong number of arguments, {count}. Correct it")
        if name in _TAKING_RANGE_FIRST and not arguments[0].may_be_reference:
            raise self._refusal(f"must give {name} a range first. Correct it")
        if name == "LET":
            return arguments[-1]
        if name in functions.ON_ONE_VALUE:
            is_many = any(argument.is_many for argument in arguments)
        elif name in functions.ONE_VALUE_AT:
            is_many = arguments[functions.ONE_VALUE_AT[name]].is_many
        else:
            is_many = name in functions.GIVING_ARRAYS
        return self._for_each(is_many)._replace(may_be_reference=True)

    def _own_function(self, name: str) -> functions.Function:
        if name.casefold() in self._variables:
            return functions.Function("_xlpm." + name, 0, 255)
        if self._scope.has_macros or self._scope.definition(name, self._place.sheet):
            return functions.Function(name, 0, 255)
        raise self._refusal(f"calls {clipped(name, 60)}, which is not a known function. Use its name in English Excel")

    def _arguments(self, name: str) -> list[_Result]:
        results: list[_Result] = []
        variable = ""
        while self._takes(",") if results else self._next.text != ")":
            may_declare = name == "LAMBDA" or (name == "LET" and len(results) % 2 == 0)
            if may_declare and self._tokens[self._index + 1].text == ",":
                if self._next.kind != "name" or not re.fullmatch(r"(?![rRcC]$)[^\W\d]\w*", self._next.bare_name):
                    raise self._unexpected()
                variable = self._next.bare_name.casefold()
                self._variables[variable] = _Result(False, True)
            results.append(_Result() if self._next.text in (",", ")") else self._expression())
            if name == "LET" and len(results) % 2 == 0:
                self._variables[variable] = results[-1]
        return results
