"""How a text file is stored, so that changed text can be stored the same way."""

from typing import NamedTuple

from readroom.errors import Refusal, Unreadable
from readroom.formats.encodings import Encoding
from readroom.formats.text import Text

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

    def encode(self, text: str, label: str) -> bytes:
        """Without the BOM."""
        try:
            return text.encode(self.encoding.codec)
        except UnicodeEncodeError as error:
            character = text[error.start]
            raise Refusal(
                f"{label} is in {self.encoding.codec}, which cannot hold {character!r} (U+{ord(character):04X}). "
                "Nothing was changed. Use another character, or replace the whole file in base64."
            ) from None


def _narrowed(encoding: Encoding, text: str) -> Encoding:
    """GBK is detected as its superset, and a program that reads GBK would choke on what only that can hold."""
    if encoding.codec == "gb18030" and text.encode("gbk", "replace") == text.encode("gb18030"):
        return encoding._replace(codec="gbk")
    return encoding


def style_of(text: Text) -> Style:
    """Judged by the first block, and by as much of the rest as has been read."""
    head = text.block(text.start)[0].decode(errors="replace")
    return Style(_narrowed(text.layout.encoding, head), line_end_of(head))


def decode_for_change(data: bytes, label: str) -> tuple[str, Style]:
    """The text of a file, if storing it again gives the same bytes."""
    text = Text.of(data)
    characters = text.whole().decode(errors="replace")
    encoding = _narrowed(text.layout.encoding, characters)
    if encoding.bom + characters.encode(encoding.codec, "replace") != data:
        raise Unreadable(
            f"{label} has bytes that are not valid {encoding.codec}, and an edit would alter them. "
            "Replace the whole file instead."
        )
    return characters, Style(encoding, line_end_of(characters))
