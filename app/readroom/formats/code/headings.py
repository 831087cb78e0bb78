"""The headings of Markdown and reStructuredText."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from readroom.formats.code.definition import SIGNATURE_CHARACTERS, Definition
from readroom.units import clipped

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Heading = tuple[int, int, str, str]  # Its level, line, name and signature.

_FRONT_MATTER = re.compile(
    r"\A(?:---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*$", re.MULTILINE
)
# The rows of a table and the items of a flat list bear on no heading, and would take most of a long file's time.
_ROW_OR_ITEM = re.compile(r"^(?:\|(?!.*-->).*|[-*+] [^<>\n]*(?=\n[-*+] ))", re.MULTILINE)
_DEEPEST_NESTING = 200  # Past its limit, which ten levels of a list would reach, the parser skips the rest.
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*")
_SHORTEST_LOOSE_ADORNMENT = 4  # From this length, docutils takes one that is shorter than its title.


def markdown_headings(text: str, with_html: bool) -> Iterator[Heading]:
    """Those inside quotations and lists do not divide the document."""
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    tokens = _parser(with_html).parse(_ROW_OR_ITEM.sub("", text))
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open" and opening.level == 0 and opening.map and content.content:
            level = int(opening.tag[1])
            yield level, opening.map[0] + 1, content.content, f"{'#' * level} {content.content}"


@cache
def _parser(with_html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": with_html, "maxNesting": _DEEPEST_NESTING})
    parser.core.ruler.enableOnly("block")
    return parser


def restructured_headings(text: str) -> Iterator[Heading]:
    """A title is underlined, and perhaps overlined too. Styles rank in the order in which they first appear."""
    lines = ["", "", *map(str.rstrip, text.split("\n"))]
    styles: dict[tuple[str, bool], int] = {}
    last_underline = 0
    for index, underline in enumerate(lines):
        if index < last_underline + 2 or not _ADORNMENT.fullmatch(underline):
            continue
        above, title = lines[index - 2 : index]
        if not title or _ADORNMENT.fullmatch(title) or len(underline) < min(len(title), _SHORTEST_LOOSE_ADORNMENT):
            continue
        overlined = above == underline and index - 2 != last_underline
        starts_block = not above or above[0].isspace() or above.startswith(".. ") or index - 2 == last_underline
        if overlined or (starts_block and not title[0].isspace() and not title.startswith(".. ")):
            level = styles.setdefault((underline[0], overlined), len(styles) + 1)
            yield level, index - 3 if overlined else index - 2, title, title
            last_underline = index


def nested_headings(headings: Iterable[Heading], last_line: int) -> list[Definition]:
    """A section ends where the next of its level or a higher one starts."""
    definitions: list[Definition] = []
    unclosed: list[tuple[int, int]] = []
    for level, line, name, signature in headings:
        while unclosed and unclosed[-1][0] >= level:
            index = unclosed.pop()[1]
            definitions[index] = definitions[index]._replace(last_line=max(line - 1, definitions[index].first_line))
        texts = (clipped(" ".join(text.split()), SIGNATURE_CHARACTERS) for text in (name, signature))
        definitions.append(Definition(len(unclosed), line, last_line, *texts))
        unclosed.append((level, len(definitions) - 1))
    return definitions
