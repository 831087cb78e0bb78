"""The zip of XML parts that Office and OpenDocument files are, and the relationships between Office's parts."""

import io
import lzma
import posixpath
import re
import struct
import zipfile
import zlib
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from readroom import limits
from readroom.errors import Refusal, TooLarge
from readroom.formats.documents.document import damaged, encrypted
from readroom.units import size_text

Element = etree._Element

ZIP_SIGNATURE, OLE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# ISO's "strict" files differ from the usual ones in their namespaces, and in nothing else that is read here.
_STRICT_NAMESPACE = re.compile(rb'(xmlns(?::\w+)?=["\'])http://purl\.oclc\.org/ooxml/(\w+)/')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PARSER = etree.XMLParser(
    resolve_entities=False, collect_ids=False, no_network=True, remove_comments=True, remove_pis=True
)


def is_encrypted(data: bytes) -> bool:
    """Office wraps a package that has a password in the container of its older formats."""
    return data.startswith(OLE_SIGNATURE) and _ENCRYPTED_STREAM in data


def check_storable(text: str, besides: str = "") -> None:
    """Refuse characters that XML forbids, but for those of a text that is not itself written."""
    for forbidden in _NOT_IN_XML.finditer(text):
        if forbidden[0] not in besides:
            raise Refusal(
                f"The text has the character U+{ord(forbidden[0]):04X}, which an Office file cannot hold. "
                "Nothing was changed. Leave it out."
            )


def part_key(name: str) -> str:
    """Office ignores letter case in the names of parts, and some programs write them with backslashes."""
    return name.replace("\\", "/").lstrip("/").lower()


def local_name(element: Element) -> str:
    """An element's name without its namespace. An entity that was not resolved has none."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def child(element: Element | None, *names: str) -> Element | None:
    """The element at the end of a path of local names."""
    for name in names:
        if element is None:
            break
        element = next(element.iterchildren("{*}" + name), None)
    return element


def children(element: Element | None, name: str) -> list[Element]:
    return [] if element is None else list(element.iterchildren("{*}" + name))


def attribute(element: Element | None, name: str, default: str = "") -> str:
    return default if element is None else element.get(name, default)


def integer(element: Element | None, name: str, default: int = 0) -> int:
    try:
        return max(-(2**63), min(int(attribute(element, name)), 2**63))
    except ValueError:
        return default


def is_true(element: Element | None, name: str, default: bool = False) -> bool:
    value = attribute(element, name)
    return value in ("1", "true") if value else default


class Relationship(NamedTuple):
    kind: str  # The last word of its type, like "slide" or "hyperlink".
    target: str  # A part's name, or a URL if it is external.
    external: bool


class Package:
    def __init__(self, data: bytes, format_name: str) -> None:
        if is_encrypted(data):
            raise encrypted()
        self._format_name = format_name
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        except ZIP_ERRORS:
            raise damaged(format_name) from None
        self._parts = {part_key(info.filename): info for info in self._archive.infolist()}
        self._relationships: dict[str, dict[str, Relationship]] = {}

    def has(self, name: str) -> bool:
        return name.lower() in self._parts

    def open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise damaged(self._format_name)
        part = self._parts[name.lower()]
        if part.file_size > limits.DOCUMENT_PART_BYTES:
            raise TooLarge(f"a part of it expands to more than {size_text(limits.DOCUMENT_PART_BYTES)}")
        try:
            return self._archive.open(part)
        except ZIP_ERRORS:
            raise damaged(self._format_name) from None

    def read(self, name: str) -> bytes:
        try:
            with self.open(name) as part:
                return part.read()
        except ZIP_ERRORS:
            raise damaged(self._format_name) from None

    def xml(self, name: str) -> Element:
        data = self.read(name)
        if b"purl.oclc.org" in data:
            data = _STRICT_NAMESPACE.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", data)
        try:
            return etree.fromstring(data, _PARSER)
        except etree.XMLSyntaxError:
            raise damaged(self._format_name) from None

    def relationships(self, name: str) -> dict[str, Relationship]:
        """A part's relationships by their IDs. Those of the package itself belong to the name ""."""
        if name not in self._relationships:
            self._relationships[name] = self._read_relationships(name)
        return self._relationships[name]

    def _read_relationships(self, name: str) -> dict[str, Relationship]:
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", base + ".rels")
        found = {}
        for item in self.xml(listing) if self.has(listing) else ():
            target, external = item.get("Target", ""), item.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target.replace("\\", "/")))).lstrip("/")
            found[item.get("Id", "")] = Relationship(item.get("Type", "").rpartition("/")[2], target, external)
        return found

    def related(self, name: str, kind: str) -> list[str]:
        """The parts of one kind that a part refers to."""
        targets = (item.target for item in self.relationships(name).values() if item.kind == kind and not item.external)
        return list(filter(self.has, targets))

    def target(self, name: str, identifier: str) -> str | None:
        """The part that one of a part's relationships leads to, if the package holds it."""
        item = self.relationships(name).get(identifier)
        return item.target if item and not item.external and self.has(item.target) else None

    def main_part(self) -> str:
        for name in self.related("", "officeDocument"):
            return name
        raise damaged(self._format_name)
