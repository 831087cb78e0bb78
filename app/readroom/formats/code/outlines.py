"""The definitions in source code and the headings in prose, with their line ranges."""

from readroom.formats.code.definition import Definition
from readroom.formats.code.headings import markdown_headings, nested_headings, restructured_headings
from readroom.formats.code.languages import GRAMMARS_BY_ENDING, SOURCE_ENDINGS_WITHOUT_OUTLINE
from readroom.formats.code.syntax import definitions
from readroom.names import suffix

__all__ = ["LANGUAGES", "SOURCE_ENDINGS_WITHOUT_OUTLINE", "Definition", "has_outline", "nested_headings", "outline"]

LANGUAGES = "Python, JS, TS, Go, Rust, Java, Kotlin, Swift, C, C++, C#, Ruby, PHP, shell, Markdown, reST and documents"
# In MDX and in a document's text, a tag hides no heading.
_MARKDOWN_WITH_HTML = (".md", ".markdown")
_RESTRUCTURED = ".rst"
_ENDINGS = frozenset((*GRAMMARS_BY_ENDING, *_MARKDOWN_WITH_HTML, ".mdx", _RESTRUCTURED))


def has_outline(name: str) -> bool:
    return suffix(name) in _ENDINGS


def outline(name: str, source: bytes) -> list[Definition]:
    """`source` is UTF-8 with LF or CRLF line ends. A name of no known language is read as Markdown."""
    ending = suffix(name)
    if grammar := GRAMMARS_BY_ENDING.get(ending):
        return list(definitions(grammar, source))
    text = source.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").removesuffix("\n")
    if ending == _RESTRUCTURED:
        headings = restructured_headings(text)
    else:
        headings = markdown_headings(text, with_html=ending in _MARKDOWN_WITH_HTML)
    return nested_headings(headings, text.count("\n") + 1)
