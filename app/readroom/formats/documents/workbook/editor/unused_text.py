"""Text that was replaced must not stay in the file's list of strings, where anyone who unzips it would find it."""

import re

from readroom.formats.documents.workbook.editor.book import Book
from readroom.formats.documents.workbook.editor.worksheet import attributes_of

_FEW = 20  # Up to this many numbers are looked for by their digits, which is quicker than looking at every value.
_STRING = re.compile(rb"<((?:\w+:)?)si(?:\s[^>]*)?(?:/>|>.*?</\1si\s*>)", re.DOTALL)


def erase_unused(book: Book, replaced: set[int]) -> None:
    """Each is left as an empty string, so that the others keep their numbers."""
    package = book.package
    parts = package.related(book.main, "sharedStrings")
    has_macro_sheets = any("macrosheet" in item.kind.lower() for item in package.relationships(book.main).values())
    if not replaced or not parts or has_macro_sheets:
        return
    unused = set(replaced)
    for number in book.worksheets:
        if unused:
            unused -= _used(book.sheet(number).text, unused)
            book.release(number)
    data = package.read(parts[0]) if unused else b""
    if not data or b"<!" in data:  # In a comment, what looks like a string is none.
        return
    pieces: list[bytes] = []
    position = 0
    for number, found in zip(range(max(unused) + 1), _STRING.finditer(data), strict=False):
        if number in unused:
            pieces += (data[position : found.start()], b"<%bsi><%bt></%bt></%bsi>" % ((found[1],) * 4))
            position = found.end()
    book.replace_part(parts[0], b"".join([*pieces, data[position:]]))


def _used(rows: str, numbers: set[int]) -> set[int]:
    digits = "|".join(map(str, numbers)) if len(numbers) <= _FEW else "[0-9]+"
    used = set()
    for found in re.finditer(rf"<v(?:\s[^>]*+)?+>[\s+]*+0*({digits})\s*+<", rows):
        number = int(found[1])
        if number in numbers and number not in used:
            cell = rows[rows.rfind('<c r="', 0, found.start()) : found.start()]
            if attributes_of(cell.partition(">")[0]).get("t") == "s":
                used.add(number)
                if used == numbers:
                    break
    return used
