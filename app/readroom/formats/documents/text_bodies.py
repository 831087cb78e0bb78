"""The paragraphs of a DrawingML text body, with their bullets, numbers and marks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.editing.tracing import Stored, Trace
from readroom.formats.documents.equations.omml import equation_text
from readroom.formats.documents.numerals import numeral
from readroom.formats.documents.package import RELATIONSHIP, Element, Package, attribute, child, integer, local_name
from readroom.formats.documents.spans import PLAIN, Look, Span, render

_LEVELS = 9
_BULLETS = ("{*}buNone", "{*}buChar", "{*}buAutoNum", "{*}buBlip")
_LINE_BREAK = re.compile("\r\n?|_x000B_")
_SCHEME = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|)$")
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}
_NUMERALS = {
    "arabic": "decimal",
    "arabicDb": "decimalFullWidth",
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiNum": "hindiNumbers",
    **dict.fromkeys(("circleNumDb", "circleNumWdBlack", "circleNumWdWhite"), "decimalEnclosedCircle"),
    **dict.fromkeys(("ea1Chs", "ea1Cht", "ea1JpnChsDb"), "chineseCounting"),
    "ea1JpnKor": "ideographDigital",
}


def list_item(level: int, marker: str, text: str) -> str:
    indent = "  " * level
    return indent + marker + text.replace("\n", "\n" + indent + " " * len(marker))


class TextReader:
    """Reads the text bodies of one part. `fields` has the values that a field's stored text may be behind on."""

    def __init__(
        self,
        package: Package,
        part_name: str,
        left_out: Counter[str],
        fields: dict[str, str] | None = None,
        trace: Trace | None = None,
    ) -> None:
        self._package, self._part_name, self._fields = package, part_name, fields or {}
        self._left_out, self._trace = left_out, trace

    def text(self, body: Element | None, inherited: Sequence[Element] = ()) -> str:
        """`inherited` has the list styles that apply after the body's own, nearest first."""
        if body is None:
            return ""
        own = child(body, "lstStyle")
        styles = [own, *inherited] if own is not None and len(own) else inherited
        numbering = Numbering(self._left_out)
        lines = []
        for paragraph in body.iterchildren("{*}p"):
            properties = child(paragraph, "pPr")
            level = min(max(integer(properties, "lvl"), 0), _LEVELS - 1)
            defaults = [found for style in styles if (found := child(style, f"lvl{level + 1}pPr")) is not None]
            spans = self._spans(paragraph, defaults)
            if text := render(spans).strip():
                marker = numbering.marker(level, _bullet([properties, *defaults]))
                if self._trace:
                    followed = self._trace.follow(self._part_name, paragraph, marker, spans)
                    marker, text = followed[: len(marker)], followed[len(marker) :].strip()
                lines.append(list_item(level, marker, text))
        return "\n".join(lines)

    def address(self, properties: Element | None) -> str:
        """Where a click on a run or a shape leads, if that is outside the file."""
        click = child(properties, "hlinkClick")
        if click is None:
            return ""
        link = self._package.relationships(self._part_name).get(click.get(RELATIONSHIP + "id", ""))
        return link.target if link and link.external else ""

    def _spans(self, paragraph: Element, defaults: list[Element]) -> list[Span]:
        run_defaults = [found for level in defaults if (found := child(level, "defRPr")) is not None]
        return list(self._runs(paragraph, run_defaults))

    def _runs(self, parent: Element, defaults: list[Element]) -> Iterator[Span]:
        for item in parent:
            name = local_name(item)
            if name in ("r", "fld"):
                yield self._run(item, defaults)
            elif name == "br":
                yield Stored.of("\n", item, in_field=False), PLAIN
            elif name == "t":
                yield item.text or "", PLAIN
            elif name in ("oMath", "oMathPara"):
                yield equation_text(item), PLAIN
            elif name == "AlternateContent":
                alternatives = (list(self._runs(alternative, defaults)) for alternative in item)
                yield from next(filter(None, alternatives), ())
            elif name not in ("pPr", "endParaRPr"):
                yield from self._runs(item, defaults)

    def _run(self, run: Element, defaults: list[Element]) -> Span:
        stored = child(run, "t")
        text = self._fields.get(run.get("type", "")) or (stored is not None and stored.text) or ""
        own = child(run, "rPr")
        properties = defaults if own is None else [own, *defaults]
        if not text.isprintable() or "_x000B_" in text:
            text = _LINE_BREAK.sub("\n", private_symbols(text, _font(properties, "sym")))
        text = markup.symbol_text(_font(properties, "latin"), text)
        if self._trace and stored is not None:
            symbols = markup.is_symbol_font(_font(properties, "latin"))
            text = Stored.of(text, stored, in_field=local_name(run) == "fld", symbols=symbols)
        baseline = _inherited(properties, "baseline")
        shift = 0 if not baseline.strip("-0.%") else -1 if baseline.startswith("-") else 1
        struck = _inherited(properties, "strike") not in ("", "noStrike")
        return text, Look(link=self.address(own), struck=struck, shift=shift)


def _inherited(properties: list[Element], name: str) -> str:
    for element in properties:
        if value := element.get(name):
            return value
    return ""


def _font(properties: list[Element], script: str) -> str:
    for element in properties:
        if len(element) and (font := child(element, script)) is not None:
            return font.get("typeface", "")
    return ""


def private_symbols(text: str, font: str) -> str:
    """A run's symbol font draws its private-use characters only."""
    return "".join(markup.symbol_text(font, sign) if "\uf000" <= sign <= "\uf0ff" else sign for sign in text)


class Bullet(NamedTuple):
    sign: str = ""
    scheme: str = ""
    start: int = 1


def _bullet(properties: list[Element | None]) -> Bullet:
    present = [element for element in properties if element is not None]
    for element in present:
        for bullet in element.iterchildren(*_BULLETS):
            kind = local_name(bullet)
            if kind == "buNone":
                return Bullet()
            if kind == "buAutoNum":
                return Bullet(scheme=attribute(bullet, "type", "arabicPeriod"), start=integer(bullet, "startAt", 1))
            sign = markup.symbol_text(_font(present, "buFont"), bullet.get("char", ""))
            return Bullet(blocks.bullet(sign) + " ")
    return Bullet()


class Numbering:
    """A list counts on past deeper paragraphs, and starts again after any other."""

    def __init__(self, left_out: Counter[str]) -> None:
        self._left_out = left_out
        self._open: dict[int, tuple[Bullet, int]] = {}

    def marker(self, level: int, bullet: Bullet) -> str:
        previous, number = self._open.get(level, (None, 0))
        self._open = {outer: state for outer, state in self._open.items() if outer < level}
        if not bullet.scheme:
            return bullet.sign
        number = number + 1 if bullet == previous else bullet.start
        self._open[level] = bullet, number
        script, punctuation = _SCHEME.findall(bullet.scheme)[0]
        return (
            _PUNCTUATION.get(punctuation, "{}").format(numeral(number, _NUMERALS.get(script, script), self._left_out))
            + " "
        )
