"""The paragraphs of a DrawingML text body, with their bullets, numbers and marks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.package import RELATIONSHIP, Element, Package, attribute, child, integer, local_name

_LEVELS = 9
_BULLETS = ("{*}buNone", "{*}buChar", "{*}buAutoNum", "{*}buBlip")
_TELLING_BULLETS = frozenset("✓✔✗✘✕✖☐☑☒🗴🗵🗶🗷🗸🗹+")  # Any other bullet is decoration.


class _Marks(NamedTuple):
    struck: bool = False
    shift: int = 0  # 1 is raised, and -1 lowered.
    address: str = ""


class TextReader:
    """Reads the text bodies of one part. `fields` has the values that a field's stored text may be behind on."""

    def __init__(self, package: Package, part_name: str, fields: dict[str, str] | None = None) -> None:
        self._package, self._part_name, self._fields = package, part_name, fields or {}

    def text(self, body: Element | None, inherited: Sequence[Element] = ()) -> str:
        """`inherited` has the list styles that apply after the body's own, nearest first."""
        if body is None:
            return ""
        own = child(body, "lstStyle")
        styles = [own, *inherited] if own is not None and len(own) else inherited
        numbering = _Numbering()
        lines = []
        for paragraph in body.iterchildren("{*}p"):
            properties = child(paragraph, "pPr")
            level = min(max(integer(properties, "lvl"), 0), _LEVELS - 1)
            defaults = [found for style in styles if (found := child(style, f"lvl{level + 1}pPr")) is not None]
            if text := self._paragraph(paragraph, defaults).strip():
                marker = numbering.marker(level, _bullet([properties, *defaults]))
                indent = "  " * level
                lines.append(indent + marker + text.replace("\n", "\n" + indent + " " * len(marker)))
        return "\n".join(lines)

    def address(self, properties: Element | None) -> str:
        """Where a click on a run or a shape leads, if that is outside the file."""
        click = child(properties, "hlinkClick")
        if click is None:
            return ""
        link = self._package.relationships(self._part_name).get(click.get(RELATIONSHIP + "id", ""))
        return link.target if link and link.external else ""

    def _paragraph(self, paragraph: Element, defaults: list[Element]) -> str:
        run_defaults = [found for level in defaults if (found := child(level, "defRPr")) is not None]
        pieces = []
        for marks, runs in groupby(self._runs(paragraph, run_defaults), key=lambda run: run[0]):
            text = "".join(text for _, text in runs)
            if marks.shift:
                text = markup.raised(text) if marks.shift > 0 else markup.lowered(text)
            pieces.append(markup.link(markup.struck(text) if marks.struck else text, marks.address))
        return "".join(pieces)

    def _runs(self, parent: Element, defaults: list[Element]) -> Iterator[tuple[_Marks, str]]:
        for item in parent:
            name = local_name(item)
            if name in ("r", "fld"):
                yield self._run(item, defaults)
            elif name == "br":
                yield _Marks(), "\n"
            elif name == "t":
                yield _Marks(), item.text or ""
            elif name == "AlternateContent":
                alternatives = (list(self._runs(alternative, defaults)) for alternative in item)
                yield from next(filter(None, alternatives), ())
            elif name not in ("pPr", "endParaRPr"):
                yield from self._runs(item, defaults)

    def _run(self, run: Element, defaults: list[Element]) -> tuple[_Marks, str]:
        stored = child(run, "t")
        text = self._fields.get(run.get("type", "")) or (stored is not None and stored.text) or ""
        own = child(run, "rPr")
        properties = defaults if own is None else [own, *defaults]
        if not text.isprintable() or "_x000B_" in text:
            text = "\n".join(_symbols(text, _font(properties, "sym")).replace("_x000B_", "\n").split("\r"))
        text = markup.symbol_text(_font(properties, "latin"), text)
        baseline = _inherited(properties, "baseline")
        shift = 0 if not baseline.strip("-0.%") else -1 if baseline.startswith("-") else 1
        return _Marks(_inherited(properties, "strike") not in ("", "noStrike"), shift, self.address(own)), text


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


def _symbols(text: str, font: str) -> str:
    """A run's symbol font draws its private-use characters only."""
    return "".join(markup.symbol_text(font, sign) if "\uf000" <= sign <= "\uf0ff" else sign for sign in text)


class _Bullet(NamedTuple):
    sign: str = ""
    scheme: str = ""
    start: int = 1


def _bullet(properties: list[Element | None]) -> _Bullet:
    present = [element for element in properties if element is not None]
    for element in present:
        for bullet in element.iterchildren(*_BULLETS):
            kind = local_name(bullet)
            if kind == "buNone":
                return _Bullet()
            if kind == "buAutoNum":
                return _Bullet(scheme=attribute(bullet, "type", "arabicPeriod"), start=integer(bullet, "startAt", 1))
            sign = markup.symbol_text(_font(present, "buFont"), bullet.get("char", ""))
            return _Bullet(f"- {sign} " if sign in _TELLING_BULLETS else "- ")
    return _Bullet()


class _Numbering:
    """A list counts on past deeper paragraphs, and starts again after any other."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[_Bullet, int]] = {}

    def marker(self, level: int, bullet: _Bullet) -> str:
        previous, number = self._open.get(level, (None, 0))
        self._open = {outer: state for outer, state in self._open.items() if outer < level}
        if not bullet.scheme:
            return bullet.sign
        number = number + 1 if bullet == previous else bullet.start
        self._open[level] = bullet, number
        return _automatic_number(bullet.scheme, number) + " "


def _automatic_number(scheme: str, number: int) -> str:
    return f"{number}."
