"""Cutting a text into passages: at pages and headings, and otherwise between paragraphs, lines or words."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple, Protocol

from readroom import limits
from readroom.formats.code.headings import Heading, markdown_headings, restructured_headings
from readroom.formats.conversion import Summary
from readroom.formats.documents.document import PAGE, SHEET
from readroom.formats.registry import Format, decompressed_name
from readroom.formats.text.blocks import Text
from readroom.formats.text.encodings import utf8_boundary
from readroom.limits import MB
from readroom.names import suffix

PASSAGE_BYTES = 2000  # About 300 words.
LONG_TEXT, UNREAD_SCAN = "long text", "unread scan"

_SHORTEST_INTRODUCTION = 120  # A heading with less than this before its first subsection stays with that.
_HEADING_BYTES = 200
_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_PLAIN_PROSE = (".txt", ".text", "")
_TITLE = re.compile(rb"\s{0,9}([^\n]{1,%d})\n\r?\n" % _HEADING_BYTES)
_SCAN_REMARK = re.compile(rb"\((?:a scan that has not been read|no text on this page|read by OCR)\)")
_BLANK_LINES = re.compile(rb"(?:[ \t\r]*+\n)*+")
# Parsing would take several times as long as all the rest of indexing. A name that this misses only loses weight.
_DEFINED_NAME = re.compile(
    rb"\n[ \t]*+(?:(?:export|default|public|private|protected|static|final|abstract|async|pub|typedef) )*+"
    rb"(?:def|class|func|fn|fun|function|struct|enum|interface|trait|type) (?:\([^)\n]*\) )?(\w+)"
)


class Readable(Protocol):
    """What the content step gives."""

    @property
    def text(self) -> Text: ...
    @property
    def summary(self) -> Summary: ...
    @property
    def converted_from(self) -> Format | None: ...


class Span(NamedTuple):
    """Where a passage is in a text as it is shown."""

    line: int
    column: int  # In bytes. Not 0 only in a line that is longer than a passage.
    size: int


class Passage(NamedTuple):
    span: Span
    text: bytes
    heading: bytes  # Those above it, or the names that it defines.


class _Section(NamedTuple):
    start: int
    heading: bytes


def ranked_text(content: Readable) -> tuple[bytes, list[str]]:
    """With LF for lone CR line ends, and with what it lacks."""
    text, gaps = content.text, list(content.summary.left_out)
    blocks, offset, size = [], text.start, 0
    while offset < text.size and size < limits.RANKED_BYTES:
        block, offset = text.block(offset, MB)
        blocks.append(block)
        size += len(block)
    if offset < text.size:
        gaps.append(LONG_TEXT)
    if content.summary.scanned_pages:
        gaps.append(UNREAD_SCAN)
    data = b"".join(blocks).replace(text.newline, b"\n")
    if content.converted_from and content.converted_from.has_members:
        # Which attachments a message names depends on who reads it. Each is a text of its own anyway.
        before, separator, last = data.rpartition(b"\n\n")
        data = before + separator if last.startswith(b"Attachment: ") else data
    return data, gaps


def text_at(text: Text, span: Span) -> bytes:
    data, offset = text.from_line(span.line - 1)
    blocks, size = [data], len(data)
    while size < span.column + span.size and offset < text.size:
        data, offset = text.block(offset)
        blocks.append(data)
        size += len(data)
    return b"".join(blocks)[span.column : span.column + span.size].replace(text.newline, b"\n")


def cut(path: str, content: Readable, data: bytes) -> Iterator[Passage]:
    """`data` is the content's ranked text."""
    ending = suffix(decompressed_name(path.rpartition("/")[2]))
    sections = _sections(ending, content, data)
    data = _without_page_headings(content.summary, data)
    line, line_start, counted_to = 1, 0, 0
    for section, following in pairwise([*sections, _Section(len(data), b"")]):
        for start, end in _pieces(data, section.start, following.start):
            if blank := _BLANK_LINES.match(data, start, end):
                start = blank.end()
            if text := data[start:end].rstrip():
                line += data.count(b"\n", counted_to, start)
                line_start = data.rfind(b"\n", counted_to, start) + 1 or line_start
                counted_to = start
                heading = section.heading or b" ".join(_DEFINED_NAME.findall(b"\n" + text))
                yield Passage(Span(line, start - line_start, len(text)), text, heading)


def _headings(ending: str, content: Readable, data: bytes) -> list[Heading]:
    if content.converted_from or ending in _MARKDOWN:
        # The parser would take a stray CR for the end of a line.
        return list(markdown_headings(data.decode(errors="replace").replace("\r", " "), with_html=False))
    if ending == ".rst":
        return list(restructured_headings(data.decode(errors="replace")))
    if ending in _PLAIN_PROSE and (title := _TITLE.match(data)):
        return [(1, 1, title[1].decode(errors="replace"), "")]
    return []


def _sections(ending: str, content: Readable, data: bytes) -> list[_Section]:
    headings = {line: (level, name) for level, line, name, _ in _headings(ending, content, data)}
    places = {place.line: place for place in content.summary.places}
    sections = [_Section(0, b"")]
    if not (headings or places):
        return sections
    line_starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n")[:-1])]
    above: dict[int, bytes] = {}
    for line in sorted(line for line in places.keys() | headings.keys() if line <= len(line_starts)):
        start, place = line_starts[line - 1], places.get(line)
        if place and place.kind != PAGE:
            above = {}
        if line in headings and (place is None or place.kind == SHEET):
            level, name = headings[line]
            is_subsection = all(outer < level for outer in above)
            if is_subsection and not place and start - sections[-1].start < _SHORTEST_INTRODUCTION:
                start = sections.pop().start
            above = {outer: title for outer, title in above.items() if outer < level}
            above[level] = name.encode()[:_HEADING_BYTES]
        sections.append(_Section(start, b"\n".join(above.values())))
    return sections


def _without_page_headings(summary: Summary, data: bytes) -> bytes:
    """Spaces take the place of a page's heading and of the words on a scan, which the file does not hold."""
    if not summary.is_printed:
        return data
    lines = data.split(b"\n")
    for place in summary.places:
        for index, line in enumerate(lines[place.line - 1 : place.line + 2], place.line - 1):
            if index == place.line - 1 or _SCAN_REMARK.fullmatch(line):
                lines[index] = b" " * len(line)
    return b"\n".join(lines)


def _pieces(data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > PASSAGE_BYTES:
        # The last two share what is left, so that no scrap ends a section.
        size = min(PASSAGE_BYTES, (end - start) * 2 // 3)
        stop = _best_break(data, start + size // 2, start + size)
        yield start, stop
        start = stop
    yield start, end


def _best_break(data: bytes, earliest: int, latest: int) -> int:
    for separator in (b"\n\n\n", b"\n\n", b"\n\r\n", b"\n", b". ", "。".encode(), b" ", b","):
        if (at := data.rfind(separator, earliest, latest)) >= 0:
            return at + len(separator)
    return utf8_boundary(data, latest)
