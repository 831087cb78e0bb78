"""From a workbook's bytes to its sheets of stored values, whatever the file is named."""

from lxml import etree

from readroom.formats.documents.document import damaged
from readroom.formats.documents.package import OLE_SIGNATURE, ZIP_ERRORS, Package, is_encrypted
from readroom.formats.documents.workbook.model import Workbook
from readroom.formats.documents.workbook.values_only import read_values
from readroom.formats.documents.workbook.xlsx.book import read_xlsx

_FORMAT_NAME = "Excel"
# The readers trust each length, index and number in a file, and these are what a wrong one raises.
_DAMAGE = (*ZIP_ERRORS, LookupError, ArithmeticError, etree.LxmlError)


def read_workbook(data: bytes, with_formulas: bool = False) -> Workbook:
    if not data:
        return Workbook()
    try:
        workbook = _read(data, with_formulas)
    except _DAMAGE:
        raise damaged(_FORMAT_NAME) from None
    for sheet in workbook.sheets:
        sheet.put_in_order()
    return workbook


def _read(data: bytes, with_formulas: bool) -> Workbook:
    if data.startswith(OLE_SIGNATURE) and not is_encrypted(data):
        return read_values(data)
    package = Package(data, _FORMAT_NAME)
    if package.has("content.xml") or package.main_part().lower().endswith(".bin"):
        return read_values(data)
    return read_xlsx(package, package.main_part(), with_formulas)
