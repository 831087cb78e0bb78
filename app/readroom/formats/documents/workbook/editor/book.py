"""A workbook that is open for a change: its parts, and which of them must be written back."""

import posixpath
from functools import cached_property

from lxml import etree

from readroom.errors import NotFound, Refusal
from readroom.formats.documents.package import Element, Package, child, children, integer, is_true, local_name, part_key
from readroom.formats.documents.workbook.editor.cell_styles import PLAIN_STYLES, CellStyles
from readroom.formats.documents.workbook.editor.spelling import new_element, parsed, serialized
from readroom.formats.documents.workbook.editor.tables import Table
from readroom.formats.documents.workbook.editor.worksheet import Cell, Worksheet
from readroom.formats.documents.workbook.formulas.scope import Scope
from readroom.formats.documents.workbook.xlsx.book import awaits_calculation, relationship_id
from readroom.formats.documents.workbook.xlsx.streaming import unescaped
from readroom.formats.documents.workbook.xlsx.strings import read_shared_strings, string_of
from readroom.units import clipped

CONTENT_TYPES = "[Content_Types].xml"
SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


class Book:
    def __init__(self, package: Package, main: str) -> None:
        self.package, self.main = package, main
        self._parts: dict[str, tuple[Element, str]] = {}  # Each with the XML that it first gave.
        self._other_parts: dict[str, bytes | None] = {}
        self._sheets: dict[int, Worksheet] = {}
        self.root = self.part(main)
        if local_name(self.root) != "workbook":
            raise ValueError("not a workbook")
        self.from_1904 = is_true(child(self.root, "workbookPr"), "date1904")
        items = children(child(self.root, "sheets"), "sheet")
        self.sheet_parts = [package.target(main, relationship_id(item)) or "" for item in items]
        worksheets = set(package.related(main, "worksheet"))
        self.worksheets = [number for number, part in enumerate(self.sheet_parts) if part in worksheets]
        self.tables = [
            Table(self.part(part), number)
            for number in self.worksheets
            for part in package.related(self.sheet_parts[number], "table")
        ]
        self.names = children(child(self.root, "definedNames"), "definedName")
        self.scope = Scope(
            [unescaped(item.get("name", "")) for item in items],
            {_name_key(item): item.text or "" for item in self.names},
            {table.layout.name.casefold(): table.layout for table in self.tables},
            bool(package.related(main, "vbaProject")),
        )

    def part(self, name: str) -> Element:
        """Whatever is done to it is written back."""
        if name not in self._parts:
            root = parsed(self.package.read(name))
            self._parts[name] = (root, serialized(root))
        return self._parts[name][0]

    def replace_part(self, name: str, content: bytes) -> None:
        self._other_parts[name] = content

    def sheet_number(self, name: str | None) -> int:
        names = self.scope.sheets
        if name:
            same = [number for number, other in enumerate(names) if other.casefold() == name.casefold()]
            similar = [number for number, other in enumerate(names) if other.strip() == name.strip()]
            found = same or similar
        else:
            found = self.worksheets
        listed = clipped(", ".join(f'"{names[number]}"' for number in self.worksheets), 600)
        if name and not found:
            raise NotFound(f'it has no sheet "{clipped(name, 60)}". Give one of {listed}')
        if len(found) != 1:
            raise Refusal(f"it has {len(found)} sheets of cells. Give sheet: one of {listed}")
        if found[0] not in self.worksheets:
            raise Refusal(f'the sheet "{names[found[0]]}" holds no cells. Give one of {listed}')
        return found[0]

    def sheet(self, number: int, to_edit: bool = False) -> Worksheet:
        if number not in self._sheets:
            self._sheets[number] = Worksheet(self.package.read(self.sheet_parts[number]), to_edit)
        return self._sheets[number]

    def release(self, number: int) -> None:
        """Free the memory of a sheet that was only read."""
        if not self._sheets[number].is_changed:
            del self._sheets[number]

    @cached_property
    def styles(self) -> CellStyles:
        for name in self.package.related(self.main, "styles"):
            return CellStyles(self.part(name), self.from_1904)
        namespace = etree.QName(self.root).namespace
        return CellStyles(
            parsed(f'<styleSheet xmlns="{namespace}">{PLAIN_STYLES}</styleSheet>'.encode()), self.from_1904
        )

    @cached_property
    def _strings(self) -> list[str]:
        parts = self.package.related(self.main, "sharedStrings")
        return read_shared_strings(self.package, parts[0]) if parts else []

    def text_of(self, cell: Cell) -> str | None:
        """None unless it holds text."""
        kind = cell.attributes.get("t")
        if not cell.is_filled:
            return None
        if kind == "s":
            return self._strings[int(cell.stored)]
        if kind == "inlineStr" and "<is" in cell.inner:
            return string_of(child(parsed(f"<c>{cell.inner}</c>".encode()), "is"))
        return unescaped(cell.stored) if kind in ("str", "inlineStr") else None

    def ask_for_calculation(self) -> None:
        if awaits_calculation(self.root):
            return
        settings = child(self.root, "calcPr")
        if settings is None:
            settings = new_element(self.root, "calcPr")
            [item for item in self.root if local_name(item) in _BEFORE_CALCULATION][-1].addnext(settings)
        settings.attrib.update({"fullCalcOnLoad": "1", "calcCompleted": "0"})

    @property
    def _relationships(self) -> Element:
        folder, name = posixpath.split(self.main)
        return self.part(posixpath.join(folder, "_rels", name + ".rels"))

    def drop_calculation_chain(self) -> None:
        """Excel builds it again, and calls the file damaged if it lists a cell that has no formula."""
        for name in self.package.related(self.main, "calcChain"):
            self._other_parts[name] = None
            for item in list(self._relationships):
                if item.get("Type", "").endswith("/calcChain"):
                    self._relationships.remove(item)
            types = self.part(CONTENT_TYPES)
            types[:] = [item for item in types if part_key(item.get("PartName", "")) != part_key(name)]

    def _add_styles(self) -> None:
        name = posixpath.join(posixpath.dirname(self.main), "styles.xml")
        self._other_parts[name] = serialized(self.styles.root).encode()
        relationships, types = self._relationships, self.part(CONTENT_TYPES)
        kinds = (item.get("Type", "") for item in relationships)
        family = next(kind for kind in kinds if kind.endswith("/worksheet")).removesuffix("worksheet")
        relationships.append(new_element(relationships, "Relationship"))
        relationships[-1].attrib.update({"Id": "rIdStyles", "Type": family + "styles", "Target": "styles.xml"})
        types[:] = [item for item in types if part_key(item.get("PartName", "")) != part_key(name)]
        types.append(new_element(types, "Override"))
        types[-1].attrib.update({"PartName": "/" + name, "ContentType": SPREADSHEET_TYPE + ".styles+xml"})

    def changed_parts(self) -> dict[str, bytes | None]:
        if self.styles.is_changed and not self.package.related(self.main, "styles"):
            self._add_styles()
        parts = dict(self._other_parts)
        for name, (root, original) in self._parts.items():
            if (text := serialized(root)) != original:
                parts[name] = text.encode()
        for number, sheet in self._sheets.items():
            if sheet.is_changed:
                parts[self.sheet_parts[number]] = sheet.xml()
        return parts


def _name_key(item: Element) -> tuple[int | None, str]:
    return integer(item, "localSheetId") if item.get("localSheetId") else None, item.get("name", "").casefold()
