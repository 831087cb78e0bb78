"""OpenDocument text, read from its XML."""

from readroom.formats.documents import blocks, legacy
from readroom.formats.documents.blocks import Block
from readroom.formats.documents.document import Document, damaged
from readroom.formats.documents.odf.names import OFFICE, STYLE, TEXT
from readroom.formats.documents.odf.text import TextReader, open_package
from readroom.formats.documents.package import ZIP_SIGNATURE, Element, Package, child, local_name

_FORMAT = "OpenDocument"
_PAGES = {"": "", "first": "first-page ", "left": "even-page "}


def convert(data: bytes) -> Document:
    if not data:
        return Document("")
    if data.startswith(ZIP_SIGNATURE) and (package := open_package(data, _FORMAT)).has("content.xml"):
        content = package.xml("content.xml")
        if (body := child(content, "body", "text")) is not None:
            try:
                return _read(package, content, body)
            except RecursionError:
                raise damaged(_FORMAT) from None
    return legacy.convert(data, _FORMAT, tried="open_text")


def _read(package: Package, content: Element, body: Element) -> Document:
    shared = package.xml("styles.xml") if package.has("styles.xml") else None
    reader, margin_reader = TextReader(package, content, shared), TextReader(package, shared, shared)
    pages = _pages_in_use(reader, content, shared)
    found = [
        *_margins(margin_reader, pages, "header"),
        *reader.blocks(body),
        *_margins(margin_reader, pages, "footer"),
        *map(blocks.verbatim, reader.review.unplaced_comments()),
        *reader.notes.blocks,
    ]
    reader.left_out.update(margin_reader.left_out)
    return blocks.document(found, reader.left_out)


def _pages_in_use(reader: TextReader, content: Element, shared: Element | None) -> list[Element]:
    """A template brings page styles that the document may never show."""
    masters = () if shared is None else shared.iterfind(f"{OFFICE}master-styles/{STYLE}master-page")
    pages = {page.get(STYLE + "name"): page for page in masters}
    styles = [paragraph.get(TEXT + "style-name", "") for paragraph in content.iter(TEXT + "p", TEXT + "h")]
    names = [reader.styles.paragraph_setting(style, "master-page-name") for style in dict.fromkeys(styles)]
    if not (names and names[0]):
        names.insert(0, "Standard" if "Standard" in pages else next(iter(pages), None))
    names += [style.get(STYLE + "master-page-name") for style in content.iter(STYLE + "style")]
    used = {}
    for name in names:
        while name and name in pages and name not in used:
            used[name] = pages[name]
            name = pages[name].get(STYLE + "next-style-name")
    return list(used.values())


def _margins(reader: TextReader, pages: list[Element], kind: str) -> list[Block]:
    found = []
    for margin in (margin for page in pages for margin in page):
        name, _, variant = local_name(margin).partition("-")
        if name == kind and margin.get(STYLE + "display") != "false":
            found.append(blocks.labelled(_PAGES.get(variant, "") + kind, reader.blocks(margin)))
    return list(dict.fromkeys(found))
