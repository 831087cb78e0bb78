"""What anydoc drops from a file or shows wrongly. Its model keeps no trace of these, so the file itself is asked."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator

from readroom import limits
from readroom.formats.documents.package import ZIP_ERRORS

_CHANGES = "the marks of tracked changes (deleted and inserted text both read as if agreed)"
_SHIFTS = "the raising and lowering of text (10⁶ reads as 106)"
_HIDING = "the marks of hidden text"
_SYMBOLS = "characters in symbol fonts (μ may read as m)"
_FORMS = "the values of check boxes and drop-downs"
_COMMENTS, _MARGINS, _TEXT_BOXES = "comments", "headers and footers", "text boxes and shapes"
_OBJECTS, _PICTURES = "embedded objects", "pictures"
_ADVICE = "a copy saved as .docx is read in full"

_RTF_WORDS = {
    _CHANGES: rb"\\(?:deleted|revised)(?![a-z0])",
    _SHIFTS: rb"\\(?:super|sub|up[1-9]|dn[1-9])(?![a-z])",
    _HIDING: rb"\\v(?![a-z0])",
    _FORMS: rb"FORMCHECKBOX|FORMDROPDOWN",
    _COMMENTS: rb"\\annotation(?![a-z])",
    _MARGINS: rb"\\(?:header|footer)[lrf]?(?![a-z])",
    _PICTURES: rb"\\pict(?![a-z])",
    _OBJECTS: rb"\\object(?![a-z])",
}
_RTF_SYMBOL_FONT = re.compile(rb"\\f([0-9]++)[^;]{0,200}?\\fcharset2(?![0-9])")
_RTF_FONT_IN_USE = re.compile(rb"\\f([0-9]++)(?:\\(?!u-?[0-9])[a-z]+-?[0-9]*|\s){0,50}+(?:[^\\{};]++(?!;)|\\['u])")
_RTF_BULLETS_AND_FONTS = re.compile(rb"\{\\(?:listtext|pntext)[^{}]*\}|\\f[0-9]+[^;{}]{0,200}\\fcharset[^;]{0,200};")
_EPUB_SHIFT = re.compile(rb"<su[pb][\s>]|vertical-align:\s*(?:super|sub)")

# Offsets in a .doc file's header, and the codes of character properties, from [MS-DOC].
_STORY_LENGTHS = {0x54: _MARGINS, 0x5C: _COMMENTS, 0x64: _TEXT_BOXES, 0x68: _TEXT_BOXES}
_FLAGS, _SECOND_TABLE, _FORMAT_PAGES, _FONT_TABLE, _PAGE_BYTES = 0x0A, 0x0200, 0xFA, 0x112, 512
_PROPERTIES = {
    0x0800: _CHANGES, 0x0801: _CHANGES, 0x2A48: _SHIFTS, 0x4845: _SHIFTS, 0x083C: _HIDING, 0x6A09: _SYMBOLS,
    0x080A: _OBJECTS,
}  # fmt: skip
_PICTURE_SIGNATURES = (b"\x89PNG\r\n", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1")
_FONT, _SYMBOL_CHARSET = 0x4A4F, 2
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)  # By the top three bits of a code. None: the operand says.


def losses(data: bytes, format_name: str, *, pictures_are_marked: bool) -> list[str]:
    if format_name == "epub":
        return list(_of_epub(data))
    found = list(dict.fromkeys(_of_doc(data) if format_name == "doc" else _of_rtf(data)))
    if pictures_are_marked and _PICTURES in found:
        found.remove(_PICTURES)
    if found:
        found[-1] += f"; {_ADVICE}"
    return found


def _of_epub(data: bytes) -> Iterator[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for part in archive.infolist():
                is_text = part.filename.lower().endswith(("html", ".htm", ".css", ".xml"))
                if is_text and part.file_size < limits.DOCUMENT_PART_BYTES and _EPUB_SHIFT.search(archive.read(part)):
                    yield _SHIFTS
                    return
    except ZIP_ERRORS:
        yield "parts that are damaged"


def _of_rtf(data: bytes) -> Iterator[str]:
    yield from (loss for loss, words in _RTF_WORDS.items() if re.search(words, data))
    fonts = set(_RTF_SYMBOL_FONT.findall(data))
    if fonts and fonts.intersection(_RTF_FONT_IN_USE.findall(_RTF_BULLETS_AND_FONTS.sub(b"", data))):
        yield _SYMBOLS


def _of_doc(data: bytes) -> Iterator[str]:
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            main = storage.openstream("WordDocument").read()
            (flags,) = struct.unpack_from("<H", main, _FLAGS)
            table = storage.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        symbol_fonts = set(_symbol_fonts(_structure(main, table, _FONT_TABLE)))
        for code, operand in _character_properties(main, _structure(main, table, _FORMAT_PAGES)):
            if code in _PROPERTIES and operand not in (0, 0x80):
                yield _PROPERTIES[code]
            elif code == _FONT and operand in symbol_fonts:
                yield _SYMBOLS
        yield from (loss for offset, loss in _STORY_LENGTHS.items() if struct.unpack_from("<I", main, offset)[0])
        if any(signature in data for signature in _PICTURE_SIGNATURES):
            yield _PICTURES
        if any(
            name.encode(codec) in main for name in ("FORMCHECKBOX", "FORMDROPDOWN") for codec in ("ascii", "utf-16-le")
        ):
            yield _FORMS
    except (OSError, ValueError, LookupError, ArithmeticError, struct.error, RecursionError):
        yield "any tracked changes, comments, headers, text boxes, symbols and raising of text"


def _structure(main: bytes, table: bytes, offset: int) -> bytes:
    start, length = struct.unpack_from("<II", main, offset)
    return table[start : start + length]


def _symbol_fonts(fonts: bytes) -> Iterator[int]:
    position = 4
    for index in range(int.from_bytes(fonts[:2], "little")):
        if fonts[position + 4] == _SYMBOL_CHARSET:
            yield index
        position += fonts[position] + 1


def _character_properties(main: bytes, index: bytes) -> Iterator[tuple[int, int]]:
    """The index has one more text position than it has pages, and then the pages' numbers."""
    for (number,) in set(struct.iter_unpack("<I", index[(len(index) + 4) // 2 :])):
        page = main[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
        runs = page[-1]
        for half in set(page[4 * (runs + 1) :][:runs]) - {0}:
            position, end = 2 * half + 1, 2 * half + 1 + page[2 * half]
            while position + 2 < end:
                (code,) = struct.unpack_from("<H", page, position)
                size = _OPERAND_BYTES[code >> 13] or page[position + 2] + 1
                yield code, int.from_bytes(page[position + 2 : position + 2 + size], "little")
                position += 2 + size
