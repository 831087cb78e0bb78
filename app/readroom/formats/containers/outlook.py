"""Outlook's messages (.msg). One that is embedded in another is no file of its own, so it becomes an .eml member."""

import base64
import io
from collections.abc import Iterator
from email.utils import encode_rfc2231, formatdate
from typing import BinaryIO

from readroom.errors import Refusal, Unreadable
from readroom.formats.containers.mail import is_stub, read_message
from readroom.formats.containers.member import Member, PathOf, own_path
from readroom.formats.containers.message import ENCRYPTED, HEADERS, Attachment, Message, forwarded_name
from readroom.formats.containers.mime import header_text, parse
from readroom.formats.containers.outlook_properties import Properties, read_properties
from readroom.formats.containers.outlook_rtf import rtf_text
from readroom.formats.documents.document import Document, damaged
from readroom.formats.documents.html import decode_page, to_markdown

# Properties, by their numbers in MS-OXPROPS. Of several, the first is the best.
_CLASS, _SUBJECT, _TRANSPORT_HEADERS, _REPLY_NAMES = 0x001A, 0x0037, 0x007D, 0x0050
_SUBMITTED, _DELIVERED, _START, _END = 0x0039, 0x0E06, 0x0060, 0x0061
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_AUTHOR_NAME, _AUTHOR_ADDRESS = (0x0042,), (0x5D02, 0x0065)
_SENDER_NAME, _SENDER_ADDRESS = (0x0C1A,), (0x5D01, 0x0C1F)
_NAME, _ADDRESS, _RECIPIENT_TYPE = (0x3001,), (0x39FE, 0x3003), 0x0C15
_RECIPIENTS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}  # The type, and the names as one text.
_DATA, _FILE_NAME = 0x3701, (0x3707, 0x3704, 0x3001)
_LATEST_TIME = 253_402_300_799


def convert(data: bytes, path_of: PathOf = own_path) -> Document:
    return _read(io.BytesIO(data)).document(path_of)


def members(file: BinaryIO) -> Iterator[Member]:
    yield from _read(file).members()


def _read(file: BinaryIO) -> Message:
    try:
        return _message(read_properties(file))
    except RecursionError:
        raise damaged("Outlook") from None


def _message(properties: Properties) -> Message:
    sent = properties.time(_SUBMITTED) or properties.time(_DELIVERED)
    message = Message(_headers(properties, sent), sent)
    if properties.text(_CLASS).lower().startswith(("ipm.schedule", "ipm.appointment")):
        times = (("Start", _date(properties.time(_START))), ("End", _date(properties.time(_END))))
        message.texts.append("\n".join(f"{label}: {date}" for label, date in times if date))
    try:
        message.texts.append(_body(properties))
    except Refusal:
        message.left_out.append("the body, which is damaged")
    for number, child in enumerate(properties.children("__attach_version1.0_"), 1):
        message.attachments.append(_attachment(child, number))
    if ".smime" in properties.text(_CLASS).lower() and len(message.attachments) == 1:
        _unwrap(message)
    if any(attachment.name.lower().endswith(".rpmsg") for attachment in message.attachments):
        message.left_out.append(ENCRYPTED)
    return message


def _headers(properties: Properties, sent: float | None) -> dict[str, str]:
    recipients = properties.children("__recip_version1.0_")
    found = {
        "From": _person(properties, _AUTHOR_NAME, _AUTHOR_ADDRESS)
        or _person(properties, _SENDER_NAME, _SENDER_ADDRESS),
        "Subject": properties.text(_SUBJECT),
    }
    for header, (kind, names) in _RECIPIENTS.items():
        people = [_person(one, _NAME, _ADDRESS) for one in recipients if one.number(_RECIPIENT_TYPE) & 0xF == kind]
        found[header] = ", ".join(people) or properties.text(names)
    # Only mail that came over the internet has these. Its date is in the sender's own time zone.
    _, marker, rest = (transport := properties.text(_TRANSPORT_HEADERS)).partition("Headers Version 2.0")
    original = parse((rest if marker else transport).lstrip().encode())
    found["Date"] = original.get("Date") or _date(sent)
    found["Reply-To"] = header_text(original.get("Reply-To", "")) or properties.text(_REPLY_NAMES)
    return {name: found[name] or header_text(original.get(name, "")) for name in HEADERS}


def _date(time: float | None) -> str:
    return formatdate(time, usegmt=True) if time and 0 < time < _LATEST_TIME else ""


def _person(properties: Properties, name_keys: tuple[int, ...], address_keys: tuple[int, ...]) -> str:
    name, address = properties.text(*name_keys), properties.text(*address_keys)
    if not name or name.strip("'") == address:
        return address
    # An address inside Exchange is a long directory path, which tells a reader nothing.
    return f"{name} <{address}>" if "@" in address else name


def _body(properties: Properties) -> str:
    plain = properties.text(_BODY)
    html = properties.text(_HTML) or decode_page(properties.binary(_HTML), properties.internet_charset())
    if html and is_stub(plain, html):
        return to_markdown(html)
    if not plain.strip() and (rtf := properties.binary(_RTF)):
        return rtf_text(rtf)
    return plain


def _attachment(properties: Properties, number: int) -> Attachment:
    name = properties.text(*_FILE_NAME)
    embedded = properties.embedded(_DATA)
    if embedded and embedded.text(_CLASS, _SUBJECT, _BODY):
        message = _message(embedded)
        return Attachment(forwarded_name(name.removesuffix(".msg") or message.headers["Subject"]), _as_eml(message))
    name = name or f"attachment-{number}"
    if properties.has_binary(_DATA):
        return Attachment(name, properties.binary(_DATA))
    reason = "it is an embedded object, not a file" if embedded else "it is a link to a file that is kept elsewhere"
    return Attachment(name, b"", Unreadable(reason))


def _unwrap(message: Message) -> None:
    """Signed and encrypted mail is kept as it came, in a single attachment."""
    data = message.attachments[0].data
    if data.startswith(b"\x30"):  # Bare PKCS #7, without MIME headers.
        data = b"Content-Type: application/pkcs7-mime; name=smime.p7m\n\n" + data
    inner = read_message(data)
    message.attachments = inner.attachments
    message.left_out += inner.left_out
    if inner.body():
        message.texts = inner.texts


def _as_eml(message: Message) -> bytes:
    headers = [f"{name}: {' '.join(value.split())}\n" for name, value in message.headers.items() if value]
    files = [attachment for attachment in message.attachments if not attachment.fault]
    lacking = [*message.left_out, *(attachment.name for attachment in message.attachments if attachment.fault)]
    body = message.body() + (f"\n\n[left out: {', '.join(lacking)}]" if lacking else "")
    parts = [("Content-Type: text/plain; charset=utf-8", body.encode())]
    for file in files:
        disposition = f"Content-Disposition: attachment; filename*={encode_rfc2231(file.name, 'utf-8')}"
        parts.append((f"Content-Type: application/octet-stream\n{disposition}", file.data))
    lines = [*headers, "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n\n"]
    for head, data in parts:
        lines.append(f"--part\n{head}\nContent-Transfer-Encoding: base64\n\n{base64.encodebytes(data).decode()}\n")
    return "".join([*lines, "--part--\n"]).encode()
