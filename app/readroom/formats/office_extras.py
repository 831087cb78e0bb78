"""What the converter leaves out of Word and Excel files without a word."""

import contextlib
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from xml.etree import ElementTree

from readroom import limits
from readroom.formats.kinds import Kind

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_NO_VALUE_AFTER_FORMULA = re.compile(rb"</f>(?!\s*<v>[^<])")
_MOST_FORMULAS = 10_000


def extras(data: bytes, kind: Kind) -> str:
    """A Markdown section to add, or nothing."""
    with contextlib.suppress(KeyError, zipfile.BadZipFile, ElementTree.ParseError):
        if kind in _SECTIONS:
            title, find = _SECTIONS[kind]
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                lines = "".join(f"- {line}\n" for line in find(archive))
            return lines and f"\n## {title}\n\n{lines}"
    return ""


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as part:
        return part.read(limits.CONVERTED_BYTES)


def _comments(archive: zipfile.ZipFile) -> Iterator[str]:
    """They are often the point of a reviewed document."""
    for comment in ElementTree.fromstring(_part(archive, "word/comments.xml")).iter(_WORD + "comment"):
        paragraphs = ("".join(run.text or "" for run in part.iter(_WORD + "t")) for part in comment.iter(_WORD + "p"))
        yield f"{comment.get(_WORD + 'author') or 'Unknown'}: {' '.join(paragraphs)}"


def _uncalculated(archive: zipfile.ZipFile) -> Iterator[str]:
    """A script that writes a formula stores no result, so the cell would pass for empty."""
    relations = ElementTree.fromstring(_part(archive, "xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    for sheet in ElementTree.fromstring(_part(archive, "xl/workbook.xml")).iterfind(".//{*}sheet"):
        xml = _part(archive, "xl/" + targets[sheet.get(_RELATION)].removeprefix("/xl/"))
        if _NO_VALUE_AFTER_FORMULA.search(xml):
            yield from islice(_formulas(sheet.get("name", ""), xml), _MOST_FORMULAS)


def _formulas(sheet: str, xml: bytes) -> Iterator[str]:
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}c"):
            # A formula of type str has been calculated, and gave empty text.
            if (formula := element.findtext("{*}f")) and not element.findtext("{*}v") and element.get("t") != "str":
                yield f"{sheet}!{element.get('r')}: ={formula}"
            element.clear()


_SECTIONS = {
    Kind.WORD: ("Comments", _comments),
    Kind.EXCEL: ("Formulas that have no stored result, and look empty above", _uncalculated),
}
