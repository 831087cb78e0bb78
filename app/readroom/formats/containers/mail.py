"""Internet mail (.eml): its decoded text, and its attachments as files."""

import codecs
import mimetypes
import re
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from html import unescape
from typing import BinaryIO, NamedTuple

from readroom.formats.containers.invitations import invitation_text
from readroom.formats.containers.member import Member, PathOf, own_path
from readroom.formats.containers.message import ENCRYPTED, HEADERS, Attachment, Message, forwarded_name
from readroom.formats.containers.mime import Part, header_text, parse
from readroom.formats.containers.signed import signed_content
from readroom.formats.containers.streams import cut_short
from readroom.formats.documents.document import Document, damaged
from readroom.formats.documents.html import decode_page, to_markdown
from readroom.formats.text.charsets import decode_labelled
from readroom.formats.text.encodings import decode

_FORWARDED = ("message/rfc822", "message/global")
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_ENDINGS = {"text/calendar": ".ics", "application/octet-stream": ".bin", "application/pgp-signature": ".asc"}
_MARKUP = re.compile(r"<(style|script|head)\b.*?(?:</\1|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
_POINTER_TO_HTML = re.compile(r"\b(html|browser|e-?mail (client|reader|program)|plain.text)\b", re.IGNORECASE)
_LONGEST_POINTER = 500


class _Text(NamedTuple):
    text: str
    kind: str


def convert(data: bytes, path_of: PathOf = own_path) -> Document:
    return read_message(data).document(path_of)


def members(file: BinaryIO) -> Iterator[Member]:
    file.seek(0)
    yield from read_message(file.read()).members()


def read_message(data: bytes) -> Message:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()
    try:
        root = parse(data.removeprefix(codecs.BOM_UTF8).lstrip())
        if not root.keys():
            raise damaged("mail")
        headers = {name: ", ".join(map(header_text, root.get_all(name, []))) for name in HEADERS}
        message = Message(headers, time_of(headers["Date"]))
        message.texts = [_rendered(text) for text in _walk(root, message)]
    except (RecursionError, TypeError, ValueError):  # The email package's, on parameters that make no sense.
        raise damaged("mail") from None
    if any("-----BEGIN PGP MESSAGE-----" in text for text in message.texts):
        message.left_out.append(ENCRYPTED)
    return message


def time_of(date: str) -> float | None:
    try:
        return mktime_tz(parsed) if (parsed := parsedate_tz(date)) else None
    except (ValueError, OverflowError):
        return None


def _rendered(text: _Text) -> str:
    if text.kind == "text/html":
        return to_markdown(text.text)
    return invitation_text(text.text) if text.kind == "text/calendar" else text.text


def _walk(part: Part, message: Message, *, at_cut: bool = False) -> list[_Text]:
    """Returns the texts to show, and adds all else to `message`."""
    if not (children := part.children):
        return _leaf(part, message, at_cut=at_cut)
    if part.kind == "multipart/encrypted":
        message.left_out.append(ENCRYPTED)
    is_cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects)
    if is_cut:
        message.left_out.append("whatever followed where the message is cut short")
    texts = [_walk(child, message, at_cut=is_cut and child is children[-1]) for child in children]
    if part.kind == "multipart/alternative":
        return _chosen(texts)
    return [text for group in texts for text in group]


def _leaf(part: Part, message: Message, *, at_cut: bool) -> list[_Text]:
    kind, name, data = part.kind, part.file_name(), part.content()
    if kind in _SMIME or name.lower() == "smime.p7m":
        if signed := signed_content(data):
            return _walk(parse(signed), message)
        message.left_out.append(ENCRYPTED)
    if name.lower() == "winmail.dat" or kind == "application/ms-tnef":
        message.left_out.append("the text and files that Outlook packed into winmail.dat")
    # Reports of delivery are text, and so is a multipart whose boundary never comes.
    is_text = kind.startswith(("text/", "message/", "multipart/")) and kind not in (*_FORWARDED, "text/css")
    # A part with a name is only a member, even if it is inline, so that a rule about that name hides its text.
    is_shown = is_text and not name and part.get_content_disposition() != "attachment"
    if not is_shown or kind == "text/calendar":
        name = _attachment_name(name, kind, data, len(message.attachments) + 1)
        message.attachments.append(Attachment(name, data, cut_short() if at_cut else None))
    if not is_shown and kind != "text/calendar":
        return []
    charset = part.parameter("charset") or None
    text = decode_page(data, charset) if kind == "text/html" else decode_labelled(data, charset)
    if part.parameter("format").lower() == "flowed":
        text = _unflowed(text, delete_space=part.parameter("delsp").lower() == "yes")
    return [_Text(text, kind)]


@cache
def _known_types() -> mimetypes.MimeTypes:
    """Python's own table, so that a name does not depend on the host's."""
    return mimetypes.MimeTypes()


def _attachment_name(name: str, kind: str, data: bytes, number: int) -> str:
    if kind in _FORWARDED:
        if name.lower().endswith(".eml"):
            return name
        head = re.split(rb"\n\r?\n", data, maxsplit=1)[0]
        return forwarded_name(name or header_text(parse(head).get("subject", "")))
    return name or f"attachment-{number}{_ENDINGS.get(kind) or _known_types().guess_extension(kind, False) or ''}"


def _chosen(alternatives: list[list[_Text]]) -> list[_Text]:
    """The first version, which is the plainest, unless it is a stub. An invitation adds to either."""
    invitations = [text for texts in alternatives for text in texts if text.kind == "text/calendar"]
    versions = [[text for text in texts if text.kind != "text/calendar"] for texts in alternatives]
    plain = next((texts for texts in versions if texts and all(text.kind != "text/html" for text in texts)), [])
    rich = next((texts for texts in versions if any(text.kind == "text/html" for text in texts)), [])
    if rich and is_stub("\n".join(text.text for text in plain), "\n".join(text.text for text in rich)):
        return rich + invitations
    return plain + invitations


def is_stub(plain: str, html: str) -> bool:
    """Whether a plain version lacks most of what the HTML says, and is much shorter or only points to it."""
    if not plain.strip():
        return True
    has = set(re.findall(r"\w+", plain.lower()))
    wanted = set(re.findall(r"\w+", unescape(_MARKUP.sub(" ", html)).lower()))
    lacking = len("".join(wanted - has))
    if lacking <= len("".join(wanted & has)):
        return False
    return lacking > len("".join(has)) or (len(plain) <= _LONGEST_POINTER and bool(_POINTER_TO_HTML.search(plain)))


def _unflowed(text: str, *, delete_space: bool) -> str:
    """Joins the lines that were broken only for transport (RFC 3676)."""
    paragraphs: list[list[str]] = []
    open_quote = None
    for line in text.replace("\r\n", "\n").split("\n"):
        content = line.lstrip(">")
        quote = line[: len(line) - len(content)]
        content = content.removeprefix(" ")
        if quote != open_quote or content == "-- ":
            paragraphs.append([quote + " " if quote and content else quote])
        flows = content.endswith(" ") and content != "-- "
        paragraphs[-1].append(content[:-1] if flows and delete_space else content)
        open_quote = quote if flows else None
    return "\n".join(map("".join, paragraphs))
