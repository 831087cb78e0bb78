"""The parts of a MIME message and their decoded headers.

The email package's modern policy takes several times as long, and trusts the charset that a header names.
"""

import binascii
import email.message
import email.parser
import email.policy
import re
from email.utils import unquote
from typing import cast

from readroom.formats.text.charsets import decode_labelled
from readroom.formats.text.encodings import decode

_WORD = re.compile(r"=\?([^?*\s]+)(?:\*[^?\s]*)?\?([BbQq])\?([^?]*)\?=")
_NOT_BASE64 = bytes(set(range(256)) - set(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="))
_ENCLOSED = "enclosed/"


class Part(email.message.Message):
    def get_content_type(self) -> str:
        """Keeps the parser out of enclosed messages, whose bytes are wanted as they are."""
        return super().get_content_type().replace("message/", _ENCLOSED)

    @property
    def kind(self) -> str:
        return super().get_content_type()

    @property
    def children(self) -> list["Part"]:
        return [part for part in self.get_payload() if isinstance(part, Part)] if self.is_multipart() else []

    def parameter(self, name: str, header: str = "content-type") -> str:
        """The form of RFC 2231 wins over a plain one, which is then only a fallback."""
        values: list[str | tuple[str | None, str | None, str]]
        values = [value for key, value in self.get_params([], header) if key.lower() == name]
        for value in values:
            if isinstance(value, tuple):
                return decode_labelled(unquote(value[2]).encode("latin-1", "replace"), value[0])
        return header_text(str(values[0])) if values else ""

    def file_name(self) -> str:
        return self.parameter("filename", "content-disposition") or self.parameter("name")

    def content(self) -> bytes:
        is_base64 = self.get("content-transfer-encoding", "").lower() == "base64"
        if is_base64:
            self.replace_header("content-transfer-encoding", "binary")
        data = self.get_payload(decode=True)
        assert isinstance(data, bytes)
        if not is_base64:
            return data
        self.replace_header("content-transfer-encoding", "base64")
        return _from_base64(data)


class _Policy(email.policy.Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value.replace("\r", "").replace("\n", "").strip()
        return value if value.isascii() else decode(value.encode(errors="surrogateescape"))


def parse(data: bytes) -> Part:
    return cast(Part, email.parser.BytesParser(Part, policy=_Policy()).parsebytes(data))


def _from_base64(data: bytes) -> bytes:
    """Unlike the standard library, goes on after padding in the middle, and decodes what was cut anywhere."""
    runs = data.translate(None, _NOT_BASE64).split(b"=")
    return b"".join(binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs if run)


def header_text(value: str) -> str:
    """Neighbouring encoded words are decoded together, since senders split characters between them."""
    runs: list[tuple[str, str, bytearray]] = []
    position = 0
    for word in _WORD.finditer(value):
        before, charset, text = value[position : word.start()], word[1].lower(), word[3].encode()
        data = _from_base64(text) if word[2] in "Bb" else binascii.a2b_qp(text, header=True)
        if runs and not before.strip():
            before = ""
        if runs and not before and runs[-1][1] == charset:
            runs[-1][2].extend(data)
        else:
            runs.append((before, charset, bytearray(data)))
        position = word.end()
    return "".join(before + decode_labelled(bytes(data), charset) for before, charset, data in runs) + value[position:]
