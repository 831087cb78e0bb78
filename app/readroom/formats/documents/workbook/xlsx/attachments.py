"""The parts that hang on a sheet: comments, drawings and controls. An .xlsb has them in the same form."""

from lxml import etree

from readroom.formats.documents import markup
from readroom.formats.documents.drawing import drawing_text
from readroom.formats.documents.package import Element, Package, child, children, integer, is_true, local_name
from readroom.formats.documents.workbook.cell_text import rich_text
from readroom.formats.documents.workbook.model import Comment, Drawing, Position, Sheet, Workbook
from readroom.formats.documents.workbook.references import parse_area
from readroom.formats.documents.workbook.xlsx.strings import string_of

# Excel writes VML with unclosed <br> tags.
_LENIENT_PARSER = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)


def link_address(package: Package, part: str, identifier: str, location: str) -> str:
    relationship = package.relationships(part).get(identifier)
    address = relationship.target if relationship else ""
    return f"{address}#{location}" if location else address


def read_people(package: Package, main: str) -> dict[str, str]:
    people = (person for part in package.related(main, "person") for person in package.xml(part))
    return {person.get("id", ""): person.get("displayName", "") for person in people}


def read_notes(package: Package, part: str, sheet: Sheet) -> None:
    for name in package.related(part, "comments"):
        root = package.xml(name)
        authors = dict(enumerate(author.text or "" for author in children(child(root, "authors"), "author")))
        for item in children(child(root, "commentList"), "comment"):
            row, column = parse_area(item.get("ref", ""))[:2]
            author, text = authors.get(integer(item, "authorId"), ""), rich_text(string_of(child(item, "text")))
            sheet.comments.append(Comment(row, column, author, text))


def read_threads(package: Package, part: str, sheet: Sheet, people: dict[str, str]) -> None:
    threads = []
    for name in package.related(part, "threadedComment"):
        for item in children(package.xml(name), "threadedComment"):
            row, column = parse_area(item.get("ref", ""))[:2]
            text = item.findtext("{*}text") or ""
            author = people.get(item.get("personId", ""), "")
            threads.append(Comment(row, column, author, f"{text} (resolved)" if is_true(item, "done") else text))
    # A thread is also stored as a note, for older programs.
    threaded = {comment[:2] for comment in threads}
    sheet.comments = [note for note in sheet.comments if note[:2] not in threaded] + threads


def read_drawings(package: Package, part: str, sheet: Sheet, workbook: Workbook) -> None:
    for name in package.related(part, "drawing"):
        for anchor in _chosen(package.xml(name)):
            corner = child(anchor, "from")
            position = None if corner is None else (_index(corner, "row"), _index(corner, "col"))
            for shape in _chosen(anchor):
                if local_name(shape) in ("from", "to", "pos", "ext", "clientData") or _is_control(shape):
                    continue
                sheet.drawings.append(Drawing(position, drawing_text(package, name, shape, workbook.unread)))
    for name in package.related(part, "vmlDrawing"):
        root = etree.fromstring(package.read(name).replace(b"<br>", b"\n") or b"<xml/>", _LENIENT_PARSER)
        for data in root.iter("{*}ClientData") if root is not None else ():
            _read_control(data, sheet, workbook)


def _chosen(parent: Element) -> list[Element]:
    """The children, with the first of each set of alternatives in place of the set."""
    found = []
    for item in parent:
        if local_name(item) == "AlternateContent":
            found += [inner for choice in item[:1] for inner in choice]
        else:
            found.append(item)
    return found


def _index(corner: Element, name: str) -> int:
    return max(0, int(corner.findtext("{*}" + name) or 0)) + 1


def _is_control(shape: Element) -> bool:
    """Such a shape only mirrors one in the VML part, which also has its state."""
    return local_name(shape) == "sp" and next(shape.iter("{*}compatExt"), None) is not None


def _read_control(data: Element, sheet: Sheet, workbook: Workbook) -> None:
    kind, shape = data.get("ObjectType"), data.getparent()
    if kind == "Note" or shape is None:
        return
    if kind in ("Pict", "Drop", "List"):
        workbook.unread["embedded object" if kind == "Pict" else "list control"] += 1
        return
    box = child(shape, "textbox")
    text = "" if box is None else markup.one_line(" ".join("".join(map(str, line.itertext())) for line in box))
    if kind in ("Checkbox", "Radio"):
        text = f"{'☒' if (data.findtext('{*}Checked') or '').strip() == '1' else '☐'} {text}"
    sheet.drawings.append(Drawing(_control_position(data), text))


def _control_position(data: Element) -> Position | None:
    numbers = (data.findtext("{*}Anchor") or "").split(",")
    return (int(numbers[2]) + 1, int(numbers[0]) + 1) if len(numbers) > 2 else None
