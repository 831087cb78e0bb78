"""An Excel table's definition, which must agree with its sheet's cells or Excel calls the file damaged."""

from readroom.errors import Refusal
from readroom.formats.documents.package import Element, child, children, integer, is_true
from readroom.formats.documents.workbook.editor.spelling import coded
from readroom.formats.documents.workbook.formulas.entry import Formula
from readroom.formats.documents.workbook.formulas.scope import TableLayout
from readroom.formats.documents.workbook.formulas.tokens import in_full
from readroom.formats.documents.workbook.references import SharedFormula, cell_name, parse_area
from readroom.formats.documents.workbook.xlsx.streaming import unescaped

HEADER_CHARACTERS = 255  # Excel's own limit.


class Table:
    def __init__(self, root: Element, sheet: int) -> None:
        self._root = root
        self._columns = children(child(root, "tableColumns"), "tableColumn")
        self.layout = TableLayout(
            root.get("displayName") or root.get("name", ""),
            sheet,
            parse_area(root.get("ref", "")),
            [unescaped(column.get("name", "")) for column in self._columns],
            integer(root, "headerRowCount", 1) > 0,
            integer(root, "totalsRowCount") > 0,
        )
        self.old_names: list[str] = []

    @property
    def formulas(self) -> list[str]:
        return [item.text or "" for item in self._root.iter("{*}calculatedColumnFormula", "{*}totalsRowFormula")]

    def calculated(self, row: int, column: int) -> Formula | None:
        """What a calculated column holds in a row. The table has it for its first."""
        item = child(self._columns[column - self.layout.area.left], "calculatedColumnFormula")
        if item is None or not item.text:
            return None
        formula = SharedFormula(in_full(unescaped(item.text), self.layout.name), self.layout.body.top, column)
        return Formula(formula.at(row, column), is_true(item, "array"))

    def _check_is_own(self) -> None:
        if self._root.get("tableType", "worksheet") != "worksheet":
            raise Refusal(
                f"the table {self.layout.name} is filled from outside the workbook, and a refresh would undo this. "
                "Change its source"
            )

    def grow(self, rows: int) -> None:
        self._check_is_own()
        layout = self.layout
        layout.area = layout.area._replace(bottom=layout.area.bottom + rows)
        self._root.set("ref", str(layout.area))
        self._root.attrib.pop("insertRow", None)
        for item in self._root.iter("{*}autoFilter", "{*}sortState", "{*}sortCondition"):
            item.set("ref", str(parse_area(item.get("ref", ""))._replace(bottom=layout.body.bottom)))

    def rename_column(self, column: int, name: object) -> None:
        layout = self.layout
        index = column - layout.area.left
        if name == layout.columns[index]:
            return
        self._check_is_own()
        if not isinstance(name, str) or not name.strip() or len(name) > HEADER_CHARACTERS:
            raise Refusal(
                f"{cell_name(layout.area.top, column)} is a header of the table {layout.name}. "
                f"Give it text, of at most {HEADER_CHARACTERS} characters"
            )
        self.old_names.append(layout.columns[index])
        layout.columns[index] = name = name.replace("\r\n", "\n")
        self._columns[index].set("name", coded(name).replace("\n", "_x000a_").replace("\t", "_x0009_"))

    def check_names(self) -> None:
        if self.old_names and len({name.casefold() for name in self.layout.columns}) < len(self.layout.columns):
            raise Refusal(f"two columns of the table {self.layout.name} would have one name. Choose another")

    def set_total(self, column: int, value: object) -> None:
        item = self._columns[column - self.layout.area.left]
        if value and not isinstance(value, str):
            raise Refusal(
                f"{cell_name(self.layout.area.bottom, column)} is in the totals row of the table {self.layout.name}, "
                "where only a label can be set. Choose the total in Excel, or put the formula outside the table"
            )
        item.attrib.pop("totalsRowFunction", None)
        item.attrib.pop("totalsRowLabel", None)
        for formula in children(item, "totalsRowFormula"):
            item.remove(formula)
        if isinstance(value, str) and value:
            item.set("totalsRowLabel", coded(value))
