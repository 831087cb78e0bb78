"""What the converter would leave out of office files without a word: hidden cells, comments, headers, formulas."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse

from readroom import limits
from readroom.errors import TooLarge
from readroom.formats.kinds import Kind

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_NO_VALUE_AFTER_FORMULA = re.compile(rb"</f>(?!\s*<v>[^<])")
_MOST_FORMULAS = 10_000
_HIDING = re.compile(rb'(<(?:row|col|sheet)\b[^<>]*?) (?:hidden="(?:1|true)"|state="(?:hidden|veryHidden)")')
_ANNOTATION = re.compile(rb"<office:annotation(?: [^>]*[^/>])?>.*?</office:annotation>", re.DOTALL)
_UNHIDDEN = "\nSome of these rows, columns or sheets are hidden or filtered out in the workbook.\n"
_OLD_EXCEL = (
    "\nRows, columns and sheets that are hidden cannot be read in this format. Save it as .xlsx to read them.\n"
)


def prepared(data: bytes, kind: Kind) -> tuple[bytes, str]:
    """The bytes to convert, and Markdown to add to the result."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if kind is Kind.EXCEL and "xl/workbook.xml" not in archive.namelist():
                return data, _OLD_EXCEL
            changed, remark = None, ""
            if kind is Kind.EXCEL:
                changed = _rewritten(archive, r"xl/(workbook|worksheets/[^/]+)\.xml", _unhide)
                remark = _UNHIDDEN if changed else ""
            elif kind is Kind.OPENDOCUMENT:  # The converter would run a comment into its sentence.
                changed = _rewritten(archive, r"content\.xml", partial(_ANNOTATION.sub, b""))
            return changed or data, remark + "".join(_sections(archive, kind))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):  # The converter judges these.
        return data, _OLD_EXCEL * (kind is Kind.EXCEL)


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > limits.DOCUMENT_PART_BYTES:
        raise TooLarge("it expands to far more than its size")
    return archive.read(name)


def _roots(archive: zipfile.ZipFile, names: str) -> Iterator[Element]:
    return (fromstring(_part(archive, name)) for name in archive.namelist() if re.fullmatch(names, name))


def _unhide(xml: bytes) -> bytes:
    # Most sheets hide nothing, and the regex would still look at every row.
    return _HIDING.sub(rb"\1", xml) if b"hidden" in xml or b"veryHidden" in xml else xml


def _rewritten(archive: zipfile.ZipFile, names: str, change: Callable[[bytes], bytes]) -> bytes | None:
    """The archive with `change` made to these parts, or None if that changes nothing."""
    changed = {}
    for name in filter(re.compile(names).fullmatch, archive.namelist()):
        xml = _part(archive, name)
        if (new := change(xml)) != xml:
            changed[name] = new
    if not changed:
        return None
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or _part(archive, name))
    return output.getvalue()


def _sections(archive: zipfile.ZipFile, kind: Kind) -> Iterator[str]:
    for title, find in _SECTIONS.get(kind, {}).items():
        with contextlib.suppress(KeyError, ParseError):
            if lines := "".join(f"- {line}\n" for line in dict.fromkeys(find(archive)) if line):
                yield f"\n## {title}\n\n{lines}"


def _word_text(element: Element) -> str:
    paragraphs = ("".join(run.text or "" for run in part.iter(_WORD + "t")) for part in element.iter(_WORD + "p"))
    return " ".join(filter(None, paragraphs))


def _word_comments(archive: zipfile.ZipFile) -> Iterator[str]:
    for comment in fromstring(_part(archive, "word/comments.xml")):
        yield f"{comment.get(_WORD + 'author') or 'Unknown'}: {_word_text(comment)}"


def _word_margins(archive: zipfile.ZipFile) -> Iterator[str]:
    return map(_word_text, _roots(archive, r"word/(header|footer)[0-9]*\.xml"))


def _open_text(element: Element) -> str:
    return " ".join("".join(paragraph.itertext()) for paragraph in element.iterfind(".//{*}p")).strip()


def _open_comments(archive: zipfile.ZipFile) -> Iterator[str]:
    if b"<office:annotation" in (xml := _part(archive, "content.xml")):
        for comment in fromstring(xml).iterfind(".//{*}annotation"):
            yield f"{comment.findtext('{*}creator') or 'Unknown'}: {_open_text(comment)}"


def _open_margins(archive: zipfile.ZipFile) -> Iterator[str]:
    if _part(archive, "mimetype").endswith(b".text"):  # Spreadsheets all have the same ones.
        yield from map(_open_text, fromstring(_part(archive, "styles.xml")).iterfind(".//{*}master-page/*"))


def _cell_comments(archive: zipfile.ZipFile) -> Iterator[str]:
    for root in _roots(archive, r"xl/comments(/comment)?[0-9]*\.xml"):
        for comment in root.iterfind(".//{*}comment"):
            words = "".join(run.text or "" for run in comment.iterfind(".//{*}t")).split()
            yield f"{comment.get('ref')}: {' '.join(words)}"


def _uncalculated(archive: zipfile.ZipFile) -> Iterator[str]:
    """A script that writes a formula stores no result, so the cell would pass for empty."""
    relations = fromstring(_part(archive, "xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    for sheet in fromstring(_part(archive, "xl/workbook.xml")).iterfind(".//{*}sheet"):
        xml = _part(archive, "xl/" + targets[sheet.get(_RELATION)].removeprefix("/xl/"))
        if _NO_VALUE_AFTER_FORMULA.search(xml):
            yield from islice(_formulas(sheet.get("name", ""), xml), _MOST_FORMULAS)


def _formulas(sheet: str, xml: bytes) -> Iterator[str]:
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}c"):
            # A formula of type str has been calculated, and gave empty text.
            if (formula := element.findtext("{*}f")) and not element.findtext("{*}v") and element.get("t") != "str":
                yield f"{sheet}!{element.get('r')}: ={formula}"
            element.clear()


_SECTIONS = {
    Kind.WORD: {"Headers and footers": _word_margins, "Comments": _word_comments},
    Kind.OPENDOCUMENT: {"Headers and footers": _open_margins, "Comments": _open_comments},
    Kind.EXCEL: {
        "Comments": _cell_comments,
        "Formulas that have no stored result, and look empty above": _uncalculated,
    },
}
