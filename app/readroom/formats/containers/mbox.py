"""A mailbox in one file, whose messages are its members."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from readroom.errors import Unreadable
from readroom.formats.containers.mail import read_message, time_of
from readroom.formats.containers.member import Member, PathOf, own_path
from readroom.formats.containers.streams import CHUNK, stream
from readroom.formats.documents.document import MESSAGE, Document, Place, damaged
from readroom.formats.text.encodings import decode

# Some writers do not quote "From " in a body, so a separator must have a time or no more words, and then a header.
_SEPARATOR = re.compile(rb"From (?:\S*|[^\n]{0,300}? \d\d?:\d\d[^\n]{0,40})\r?\n[!-9;-~]+:")
_QUOTED = re.compile(rb"\n>(>*From )")
_DATE = re.compile(rb"[A-Z][a-z]{2} [A-Z][a-z]{2} +\d.*")


def convert(data: bytes, path_of: PathOf = own_path) -> Document:
    document = Document("")
    texts = []
    line = 1
    left_out: dict[str, list[str]] = {}
    for number, member in enumerate(members(io.BytesIO(data)), 1):
        try:
            message = Document("[hidden]\n")
            if path_of(member):
                message = read_message(member.open().read()).document(partial(_path_within, path_of, member))
        except Unreadable:
            message = Document("[damaged]\n", left_out=["the damaged text"])
        texts.append(f"## Message {number}\n\n{message.text}")
        document.places.append(Place(line, MESSAGE, str(number)))
        line += texts[-1].count("\n") + 1
        for what in message.left_out:
            left_out.setdefault(what, []).append(str(number))
    document.text = "\n".join(texts)
    document.left_out = [f"{what} ({_listed(numbers)})" for what, numbers in left_out.items()]
    return document


def _path_within(path_of: PathOf, message: Member, attachment: Member) -> str | None:
    displaced_from = attachment.displaced_from and f"{message.path}/{attachment.displaced_from}"
    return path_of(attachment._replace(path=f"{message.path}/{attachment.path}", displaced_from=displaced_from))


def _listed(numbers: list[str]) -> str:
    if len(numbers) == 1:
        return f"message {numbers[0]}"
    more = f" and {len(numbers) - 10} more" if len(numbers) > 10 else ""
    return f"messages {', '.join(numbers[:10])}{more}"


def members(file: BinaryIO) -> Iterator[Member]:
    file.seek(0)
    if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        file.seek(0)
        file = io.BytesIO(decode(file.read()).encode())
    start = _first_separator(file)
    number = 0
    while start is not None:
        file.seek(start)
        separator = file.readline(CHUNK)
        body = start + len(separator)
        end, start = _end_of_message(file, body)
        chunks = partial(_unquoted, file, body, end)
        date = _DATE.search(separator)
        number += 1
        sent = time_of(date[0].decode(errors="replace")) if date else None
        yield Member(f"{number}.eml", sum(map(len, chunks())), sent, partial(stream, chunks))


def _first_separator(file: BinaryIO) -> int | None:
    file.seek(0)
    head = file.read(CHUNK)
    if not (text := head.removeprefix(codecs.BOM_UTF8).lstrip()) and len(head) < CHUNK:
        return None
    if not text.startswith(b"From "):
        raise damaged("mbox")
    return len(head) - len(text)


def _end_of_message(file: BinaryIO, position: int) -> tuple[int, int | None]:
    """Where the message ends, before the blank line that the mailbox added, and where the next one starts."""
    file.seek(position)
    before, line = b"", file.readline(CHUNK)
    while line:
        following = file.readline(CHUNK)
        if line.startswith(b"From ") and before.endswith(b"\n") and _SEPARATOR.match(line + following):
            break
        position += len(line)
        before, line = line, following
    end = position - len(before) if before in (b"\n", b"\r\n") else position
    return end, position if line else None


def _unquoted(file: BinaryIO, position: int, end: int) -> Iterator[bytes]:
    last = b"\n"
    while position < end:
        file.seek(position)
        data = file.read(min(CHUNK, end - position))
        data += file.readline(min(CHUNK, end - position - len(data)))
        if not data:
            return
        position += len(data)
        yield _QUOTED.sub(rb"\n\1", last + data)[1:]
        last = data[-1:]
