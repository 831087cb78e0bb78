"""Word's fields. Most store the result that they show; links, form fields and a few others keep it in their code."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from readroom.formats.documents import markup
from readroom.formats.documents.numerals import numeral
from readroom.formats.documents.package import Element
from readroom.formats.documents.word.elements import VAL, W, first, is_on, number, value

_ARGUMENT = re.compile(r'"((?:\\.|[^"\\])*)"|(\S+)')
_SYMBOL_CODE = re.compile(r"0[xX][0-9A-Fa-f]{1,5}|[0-9]{1,6}")
_PHONETIC_GUIDE = re.compile(r"\\o(?:\\a[dlrc])?\(\\s\\up ?[0-9]+\(([^()]*)\)[,;]([^()]*)\)")
_SHOWING_NOTHING = frozenset(("", "XE", "TC", "TA", "RD", "SET", "ASK", "ADVANCE", "PRIVATE", "PRINT", "ADDIN", "NEXT"))
_SPANNING_PARAGRAPHS = ("IF", "QUOTE", "SET", "ADDIN")


@dataclass
class Field:
    form: Element | None = None
    code: str = ""
    in_code: bool = True
    has_result: bool = False

    def arguments(self) -> list[str]:
        return [bare or re.sub(r"\\([\\\"])", r"\1", quoted) for quoted, bare in _ARGUMENT.findall(self.code)]

    def kind(self) -> str:
        return "".join(self.code.split(None, 1)[:1]).upper()

    def switch(self, name: str) -> str:
        arguments = self.arguments()
        return next((after for before, after in pairwise(arguments) if before == name), "")

    def address(self) -> str:
        if self.kind() != "HYPERLINK":
            return ""
        arguments = self.arguments()
        pairs = pairwise(arguments)
        target = next(
            (text for before, text in pairs if before not in (r"\l", r"\o", r"\t") and not _is_switch(text)), ""
        )
        return with_anchor(target, self.switch(r"\l"))


def _is_switch(argument: str) -> bool:
    return len(argument) == 2 and argument.startswith("\\")


def _form_text(field: Field) -> str:
    if (box := first(field.form, "checkBox")) is not None:
        return markup.checkbox(is_on(box, "default" if first(box, "checked") is None else "checked"))
    if (menu := first(field.form, "ddList")) is not None:
        entries = dict(enumerate(entry.get(VAL, "") for entry in menu.iterchildren(W + "listEntry")))
        return entries.get(number(menu, "result", number(menu, "default")), "")
    return value(first(field.form, "textInput"), "default") if field.in_code else ""


def with_anchor(address: str, anchor: str) -> str:
    """A link to a place in the same document has no address."""
    return f"{address}#{anchor}" if address and anchor else address


class Fields:
    """The fields that are open at a point of the text. They nest, and may run over many paragraphs."""

    def __init__(self, left_out: Counter[str]) -> None:
        self.open: list[Field] = []
        self._addresses = [""]
        self._numbers: Counter[str] = Counter()
        self._left_out = left_out

    def begin(self, form: Element | None = None, code: str = "") -> None:
        self.open.append(Field(form, code))
        self._addresses.append(self.address())

    def add_code(self, code: str) -> None:
        if self.open and self.open[-1].in_code:
            self.open[-1].code += code

    def separate(self) -> None:
        if self.open:
            self.open[-1].in_code = False
            self._addresses[-1] = self.open[-1].address() or self._addresses[-1]

    def address(self) -> str:
        return self._addresses[-1]

    def calculates(self) -> bool:
        """Whether text at this point is Word's to write. That of a link or a form field is typed."""
        return any(field.in_code or field.kind() not in ("HYPERLINK", "FORMTEXT") for field in self.open)

    def shows(self, text: str) -> bool:
        """The result of a field that stands in another's code is an argument, and is not shown."""
        if text.strip():
            self.open[-1].has_result = True
        if len(self.open) > 1 and self.open[-2].in_code:
            self.open[-2].code += text
            return False
        return True

    def end(self) -> str:
        """What the field shows, if it has stored no result."""
        if not self.open:
            return ""
        field = self.open.pop()
        self._addresses.pop()
        if field.has_result or (self.open and self.open[-1].in_code):
            return ""
        return _form_text(field) or self._calculated(field)

    def end_paragraph(self) -> None:
        """A field that was never closed must not swallow the results of later ones."""
        while self.open and self.open[-1].in_code and self.open[-1].kind() not in _SPANNING_PARAGRAPHS:
            self.open.pop()
            self._addresses.pop()

    def _calculated(self, field: Field) -> str:
        kind, arguments = field.kind(), field.arguments()
        if kind == "SYMBOL" and len(arguments) > 1 and _SYMBOL_CODE.fullmatch(code := arguments[1]):
            return markup.coded_symbol(field.switch(r"\f"), f"{int(code):x}" if code.isdigit() else code[2:])
        if kind in ("MACROBUTTON", "GOTOBUTTON"):
            return "".join(field.code.split(None, 2)[2:]).strip()
        if kind == "EQ" and (guide := _PHONETIC_GUIDE.search(field.code)):
            return f"{guide[2]}({guide[1]})"
        if kind == "AUTONUM":
            self._numbers[kind] += 1
            style = {"alphabetic": "a", "ALPHABETIC": "A", "roman": "i", "ROMAN": "I"}.get(field.switch(r"\*"), "1")
            return numeral(self._numbers[kind], style, self._left_out) + "."
        if kind in _SHOWING_NOTHING or kind.startswith("FORM") or not (field.in_code or kind in ("PAGE", "NUMPAGES")):
            return ""
        if kind == "SEQ" and r"\h" in arguments:
            return ""
        self._left_out["uncalculated field"] += 1
        return f"[field: {markup.one_line(field.code)}]"
