"""The definitions that enclose hits in code."""

import hashlib

from readroom.formats.code.languages import GRAMMARS_BY_ENDING
from readroom.formats.code.outlines import Definition, outline
from readroom.formats.text.blocks import Text
from readroom.limits import KB
from readroom.names import suffix
from readroom.units import clipped
from readroom.workspace.search.results import Found

PARSED_BYTES = 256 * KB  # By one child for one page. Parsing is a hundred times slower than searching.
_OUTLINES_KEPT = 128
_NAME_CHARACTERS = 80

_outlines: dict[tuple[str, bytes], list[Definition]] = {}


class DefinitionNamer:
    def __init__(self) -> None:
        self._room = PARSED_BYTES

    def named(self, hits: list[Found], name: str, text: Text) -> list[Found]:
        if suffix(name) not in GRAMMARS_BY_ENDING or text.size > self._room or not any(map(_is_indented, hits)):
            return hits
        self._room -= text.size
        definitions = _outline(name, text.whole().replace(text.newline, b"\n"))
        return [hit._replace(definition=_enclosing(definitions, hit)) for hit in hits]


def _first_text(hit: Found) -> str:
    return next((line for number, line in hit.lines if number == hit.at.line), "")


def _is_indented(hit: Found) -> bool:
    return _first_text(hit).startswith((" ", "\t"))


def _outline(name: str, source: bytes) -> list[Definition]:
    key = (suffix(name), hashlib.sha256(source).digest())
    if key not in _outlines:
        if len(_outlines) >= _OUTLINES_KEPT:
            del _outlines[next(iter(_outlines))]
        _outlines[key] = outline(name, source)
    return _outlines[key]


def _enclosing(definitions: list[Definition], hit: Found) -> str | None:
    """Like "Parser.parse". A line that opens a definition names it already."""
    line = hit.at.line
    around = [definition for definition in definitions if definition.first_line <= line <= definition.last_line]
    opening = _first_text(hit).strip().rstrip(" {:(")
    if around and around[-1].name in opening and opening[:20] in around[-1].signature:
        around.pop()
    return clipped(".".join(definition.name for definition in around), _NAME_CHARACTERS) or None
