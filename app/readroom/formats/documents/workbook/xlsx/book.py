"""A workbook's list of sheets, and what a sheet holds beside its cells."""

from readroom.formats.documents.package import (
    Element,
    Package,
    attribute,
    child,
    children,
    integer,
    is_true,
    local_name,
)
from readroom.formats.documents.workbook.margins import add_margins
from readroom.formats.documents.workbook.model import Sheet, Workbook
from readroom.formats.documents.workbook.references import LAST_COLUMN, parse_area
from readroom.formats.documents.workbook.xlsx.attachments import (
    link_address,
    read_drawings,
    read_notes,
    read_people,
    read_threads,
)
from readroom.formats.documents.workbook.xlsx.cells import CellReader, Context
from readroom.formats.documents.workbook.xlsx.streaming import stream, unescaped
from readroom.formats.documents.workbook.xlsx.strings import (
    conditional_units,
    read_shared_strings,
    read_styles,
    strikes_on_condition,
)

_MARGINS = ("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")


def read_xlsx(package: Package, main: str, with_formulas: bool) -> Workbook:
    root, workbook = package.xml(main), Workbook()
    if local_name(root) != "workbook":
        raise ValueError("not a workbook")
    context = Context([], [], with_formulas, awaits_calculation(root), workbook.unread)
    for part in package.related(main, "sharedStrings")[:1]:
        context.strings = read_shared_strings(package, part)
    units: set[int] = set()
    for part in package.related(main, "styles")[:1]:
        styles = package.xml(part)
        context.styles = read_styles(styles, is_true(child(root, "workbookPr"), "date1904"))
        units = conditional_units(styles)
        if strikes_on_condition(styles):
            workbook.note_conditional_strike()
    people = read_people(package, main)
    for item in children(child(root, "sheets"), "sheet"):
        sheet = Sheet(unescaped(item.get("name", "")), hidden=item.get("state", "visible") != "visible")
        workbook.sheets.append(sheet)
        identifier = relationship_id(item)
        if part_name := package.target(main, identifier):
            cells = CellReader(sheet, context)
            rest = stream(package, part_name, ("sheetData", "row"), cells.read_usual, cells.read_element)
            _read_layout(rest, sheet, workbook)
            _count_rules(rest, units, workbook)
            _read_links(package, part_name, rest, sheet)
            read_notes(package, part_name, sheet)
            read_threads(package, part_name, sheet, people)
            read_drawings(package, part_name, sheet, workbook)
        elif identifier:
            workbook.note_missing(sheet)
    return workbook


def awaits_calculation(root: Element) -> bool:
    """Whether no result was ever calculated. A file that says its calculation is incomplete has true ones, or none."""
    settings = child(root, "calcPr")
    return is_true(settings, "fullCalcOnLoad") and is_true(settings, "calcCompleted", default=True)


def relationship_id(item: Element) -> str:
    """In any namespace, since a strict file has another."""
    return next((str(value) for name, value in item.items() if str(name).endswith("}id")), "")


def _read_layout(root: Element, sheet: Sheet, workbook: Workbook) -> None:
    for columns in children(root, "cols"):
        for item in columns:
            if is_true(item, "hidden") or item.get("width") in ("0", "0.0"):
                sheet.hidden_columns.add(integer(item, "min"), min(integer(item, "max"), LAST_COLUMN))
    sheet.merged = [parse_area(item.get("ref", "")) for item in children(child(root, "mergeCells"), "mergeCell")]
    for margins in children(root, "headerFooter"):
        texts = [unescaped(margins.findtext("{*}" + name) or "") for name in _MARGINS]
        add_margins(sheet, texts, is_true(margins, "differentOddEven"), is_true(margins, "differentFirst"))
    workbook.unread["picture"] += len(children(root, "picture") + children(root, "legacyDrawingHF"))
    workbook.unread["sparkline"] += sum(1 for _ in root.iter("{*}sparkline"))


def _count_rules(root: Element, units: set[int], workbook: Workbook) -> None:
    for rule in root.iter("{*}cfRule"):
        workbook.unread["conditional number format"] += integer(rule, "dxfId", -1) in units
    for rule in root.iter("{*}dataValidation"):
        workbook.unread["input prompt"] += bool(rule.get("prompt") or rule.get("promptTitle"))


def _read_links(package: Package, part: str, root: Element, sheet: Sheet) -> None:
    for item in children(child(root, "hyperlinks"), "hyperlink"):
        address = link_address(package, part, relationship_id(item), attribute(item, "location"))
        sheet.links.append((parse_area(item.get("ref", "")), address))
