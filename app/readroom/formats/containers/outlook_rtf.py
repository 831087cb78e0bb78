"""The body of an Outlook message that is kept as compressed RTF, which often only wraps HTML (MS-OXRTFEX)."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from compressed_rtf import decompress  # type: ignore[import-untyped]

from readroom.formats.documents import legacy
from readroom.formats.documents.document import damaged
from readroom.formats.documents.html import to_markdown
from readroom.formats.text.charsets import decode_labelled

_TOKEN = re.compile(rb"\\([a-z]+)(-?[0-9]{1,9})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_FONT = re.compile(rb"\\f([0-9]{1,9})[^;{}]{0,80}?\\fcharset([0-9]{1,3})")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_CODE_PAGES |= {0: 1252, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_NOT_TEXT = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict")
_CHARACTERS = {b"par": "\n", b"line": "\n", b"tab": "\t", b"~": " ", b"_": "-", b"{": "{", b"}": "}"}
_CHARACTERS |= {b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"}
_CHARACTERS |= {b"bullet": "•", b"endash": "–", b"emdash": "—"}
_UTF16 = 1200


class _Group(NamedTuple):
    code_page: int
    is_skipped: bool = False
    is_only_rtf: bool = False
    is_tag: bool = False
    fallback_length: int = 1


def rtf_text(compressed: bytes) -> str:
    try:
        rtf = decompress(compressed).rstrip(b"\0")
    except Exception:  # It raises nothing more specific.
        raise damaged("RTF") from None
    if b"\\fromhtml" not in rtf[:200]:
        return legacy.convert(rtf).text
    runs = groupby(_wrapped(rtf), key=lambda piece: piece[0])
    return to_markdown("".join(_decoded(b"".join(data for _, data in run), page) for page, run in runs))


def _decoded(data: bytes, code_page: int) -> str:
    return data.decode("utf-16-le", "replace") if code_page == _UTF16 else decode_labelled(data, f"cp{code_page}")


def _wrapped(rtf: bytes) -> Iterator[tuple[int, bytes]]:
    """The pieces of the HTML, each with its code page."""
    default = int(match[1]) if (match := re.search(rb"\\ansicpg([0-9]{1,9})", rtf)) else 1252
    fonts = {int(font): _CODE_PAGES.get(int(charset), default) for font, charset in _FONT.findall(rtf)}
    group, outer = _Group(default), []
    to_skip = 0
    for token in _TOKEN.finditer(rtf):
        word, number, byte, symbol, brace, text = token.groups()
        is_shown = not group.is_skipped and (group.is_tag or not group.is_only_rtf)
        if byte or text:
            data = text or bytes.fromhex(byte.decode())
            if is_shown:
                yield group.code_page, data[to_skip:]
            to_skip = max(to_skip - len(data), 0)
            continue
        to_skip = group.fallback_length if word == b"u" else 0
        if brace == b"{":
            outer.append(group)
        elif brace:
            group = outer.pop() if outer else group
        elif word == b"u" and is_shown:
            yield _UTF16, (int(number or 0) & 0xFFFF).to_bytes(2, "little")
        elif symbol == b"\\" and is_shown:  # It may be the second byte of a character.
            yield group.code_page, symbol
        elif (word or symbol) in _CHARACTERS and is_shown:
            yield _UTF16, _CHARACTERS[word or symbol].encode("utf-16-le")
        elif symbol == b"*" or word in _NOT_TEXT:
            group = group._replace(is_skipped=True)
        elif word == b"htmltag":
            group = group._replace(is_skipped=False, is_tag=True, code_page=default)
        elif word == b"htmlrtf":
            group = group._replace(is_only_rtf=number != b"0")
        elif word == b"uc":
            group = group._replace(fallback_length=max(int(number or 0), 0))
        elif word == b"f":
            group = group._replace(code_page=fonts.get(int(number or 0), default))
