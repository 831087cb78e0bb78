"""A message, whichever format it was kept in, and how it reads."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO, NamedTuple

from readroom.errors import Unreadable
from readroom.formats.containers.member import Member, PathOf
from readroom.formats.containers.paths import distinct
from readroom.formats.containers.streams import stream
from readroom.formats.documents.document import Document
from readroom.units import size_text

HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
ENCRYPTED = "the encrypted content"
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]+")


class Attachment(NamedTuple):
    name: str
    data: bytes
    fault: Unreadable | None = None  # Why `data` is not all of it.

    def open(self) -> BinaryIO:
        if not self.fault:
            return io.BytesIO(self.data)
        return stream(partial(_then_raise, self.data, self.fault))


def _then_raise(data: bytes, fault: Unreadable) -> Iterator[bytes]:
    yield data
    raise fault


@dataclass
class Message:
    headers: dict[str, str] = field(default_factory=dict)
    sent: float | None = None
    texts: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def members(self) -> Iterator[Member]:
        found = [
            Member(_CONTROL.sub(" ", attachment.name).strip(), len(attachment.data), self.sent, attachment.open)
            for attachment in self.attachments
        ]
        return filter(None, distinct(found, last_wins=False))

    def body(self) -> str:
        texts = (text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "") for text in self.texts)
        return "\n\n".join(text.lstrip("\n").rstrip() for text in texts if text.strip())

    def document(self, path_of: PathOf) -> Document:
        headers = [f"{name}: {_CONTROL.sub(' ', value).strip()}" for name, value in self.headers.items() if value]
        files = ((path_of(file), file.size) for file in self.members())
        listed = [f"Attachment: {path} ({size_text(size)})" for path, size in files if path]
        sections = ("\n".join(headers), self.body(), "\n".join(listed))
        return Document("\n\n".join(filter(None, sections)) + "\n", left_out=list(dict.fromkeys(self.left_out)))


def forwarded_name(subject: str) -> str:
    return (re.sub(r"[/\\]", "-", subject)[:80].strip(" .") or "message") + ".eml"
