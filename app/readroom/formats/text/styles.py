"""How a text file is stored, so that changed text can be stored the same way."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from readroom import limits
from readroom.errors import Refusal, Unreadable
from readroom.formats.text.blocks import Text
from readroom.formats.text.encodings import Encoding

LINE_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR", "mixed": "mixed", "": "none"}


def line_end_of(text: str) -> str:
    """One of LINE_END_NAMES."""
    if "\n" not in text:
        return "\r" if "\r" in text[:-1] else ""
    if "\r\n" not in text:
        return "\n"
    return "\r\n" if text.count("\r\n") == text.count("\n") else "mixed"


def with_line_end(text: str, line_end: str) -> str:
    return text if line_end in ("", "mixed") else text.replace("\r\n", "\n").replace("\n", line_end)


class Style(NamedTuple):
    encoding: Encoding
    line_end: str
    # Windows and Python give some characters different codes, as in Shift-JIS. These are the file's.
    own_codes: Mapping[str, bytes] = {}

    def encode(self, text: str, label: str) -> bytes:
        """Without the BOM."""
        codes = self.own_codes
        parts = re.split(f"([{re.escape(''.join(codes))}])", text) if codes else [text]
        try:
            return b"".join(codes.get(part) or part.encode(self.encoding.codec) for part in parts)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise Refusal(
                f"{label} is in {self.encoding.codec}, which cannot hold {character!r} (U+{ord(character):04X}). "
                "Nothing was changed. Use another character, or replace the whole file in base64."
            ) from None


def _narrowed(encoding: Encoding, text: str) -> Encoding:
    """GBK is detected as its superset, and a program that reads GBK would choke on what only that can hold."""
    if encoding.codec != "gb18030":
        return encoding
    return encoding._replace(codec="gbk") if text.encode("gbk", "replace") == text.encode("gb18030") else encoding


def style_of(text: Text, *, thorough: bool = False) -> Style:
    """Judged by the start, and by as much of the rest as has been read."""
    head, offset = text.block(text.start)
    if (thorough or b"\n" not in head) and offset < text.size:
        head += text.block(offset, limits.BODY_BYTES)[0]
    characters = head.decode(errors="replace")
    return Style(_narrowed(text.layout.encoding, characters), line_end_of(characters))


def _own_codes(data: bytes, characters: str, encoding: Encoding) -> dict[str, bytes]:
    codes, offset = {}, len(encoding.bom)
    for character in characters:
        usual = character.encode(encoding.codec, "replace")
        stored = data[offset : offset + len(usual)]
        if stored != usual:
            codes[character] = stored
        offset += len(stored)
    return codes


def decode_for_change(data: bytes, label: str, named_encoding: str | None = None) -> tuple[str, Style]:
    """The text of a file, if storing it again gives the same bytes."""
    text = Text.of(data, named_encoding)
    characters = text.whole().decode(errors="replace")
    style = Style(_narrowed(text.layout.encoding, characters), line_end_of(characters))
    encoding = style.encoding
    if encoding.bom + characters.encode(encoding.codec, "replace") == data:
        return characters, style
    if "\ufffd" not in characters:
        style = style._replace(own_codes=_own_codes(data, characters, encoding))
        if encoding.bom + style.encode(characters, label) == data:
            return characters, style
    raise Unreadable(
        f"{label} has bytes that are not valid {encoding.codec}, and an edit would alter them. "
        "Give its encoding, or replace the whole file."
    )
