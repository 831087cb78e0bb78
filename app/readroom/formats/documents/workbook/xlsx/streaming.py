"""Long parts, read piece by piece.

Building an element for each of millions of cells takes several times the time allowed. So each piece of the list that
makes up such a part is first offered to a reader of its usual spelling, and an XML parser gets whatever that declines.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from lxml import etree

from readroom.formats.documents.package import Element, Package

_PIECE_BYTES = 64 * 1024
_LOOKED_AHEAD = 64  # Pieces, for the start of the list or the end of an item.
_ENCODING = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w-]+)")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_REFERENCE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#x([0-9A-Fa-f]{1,6})|#([0-9]{1,7}));")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")


def xml_text(source: str) -> str:
    """Character data as an XML parser would give it."""
    return _REFERENCE.sub(_character, source.replace("\r\n", "\n").replace("\r", "\n"))


def _character(reference: re.Match[str]) -> str:
    name, hexadecimal, decimal = reference.groups()
    return _ENTITIES[name] if name else chr(int(hexadecimal, 16) if hexadecimal else int(decimal))


def unescaped(text: str) -> str:
    """Excel writes the characters that XML forbids like _x000B_."""
    if "_x" not in text:
        return text
    text = _ESCAPED_CHARACTER.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def stream(
    package: Package,
    part: str,
    names: tuple[str, str],
    read_usual: Callable[[str], bool],
    read_element: Callable[[Element], None],
) -> Element:
    """Hand on the items of a list in order, and return the rest of the part. `names` are the list's and an item's."""
    container, item = names
    parser = etree.XMLPullParser(
        ("end",), tag="{*}" + item, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )

    def parse(text: str) -> None:
        parser.feed(text)
        for _, element in parser.read_events():
            assert isinstance(element, Element)
            parent = element.getparent()
            if parent is not None and str(parent.tag).endswith(container):
                read_element(element)
                element.clear()
                while element.getprevious() is not None:
                    del parent[0]

    pieces = _decoded(package, part)
    pending = _DECLARATION.sub("", next(pieces, ""))
    for piece in islice(pieces, _LOOKED_AHEAD):
        pending += piece
        if container in pending:
            break
    opening = re.search(rf"<(\w+:)?{container}\b[^<>]*(?<!/)>", pending)
    is_usual = opening is not None and "<!" not in pending[: opening.end()]
    prefix = (opening[1] or "") if opening else ""
    if opening:
        parse(pending[: opening.end()])
        pending = pending[opening.end() :]
    closing = f"</{prefix}{item}>"
    for following in chain(pieces, [""]):
        end = pending.rfind(closing)
        if end >= 0:
            whole, pending = pending[: end + len(closing)], pending[end + len(closing) :]
            # What looks like an item may be inside a comment or a CDATA section, which may go on in a later piece.
            is_usual = is_usual and "<!" not in whole and "<?" not in whole and f"{container}>" not in whole
            if not (is_usual and read_usual(_without_prefix(whole, prefix))):
                parse(whole)
        elif not is_usual or len(pending) > _LOOKED_AHEAD * _PIECE_BYTES:
            is_usual = False
            parse(pending)
            pending = ""
        pending += following
    parse(pending)
    return parser.close()


def _without_prefix(text: str, prefix: str) -> str:
    return text.replace("<" + prefix, "<").replace("</" + prefix, "</") if prefix else text


def _decoded(package: Package, part: str) -> Iterator[str]:
    with package.open(part) as file:
        data = file.read(_PIECE_BYTES)
        declared = _ENCODING.match(data)
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        elif declared and not declared[1].lower().startswith(b"utf"):
            encoding = declared[1].decode()
            "".encode(encoding)  # Raises for the codecs that are not for text.
        else:
            encoding = "utf-8-sig"
        decoder = codecs.getincrementaldecoder(encoding)()
        while data:
            yield decoder.decode(data)
            data = file.read(_PIECE_BYTES)
