"""From a workbook's bytes to its sheets of stored values, whatever the file is named."""

from lxml import etree

from readroom.errors import Unreadable
from readroom.formats.documents.document import damaged, encrypted
from readroom.formats.documents.package import OLE_SIGNATURE, ZIP_ERRORS, Package, is_encrypted
from readroom.formats.documents.workbook.binary.xls import has_password, is_excel_97, read_xls, workbook_stream
from readroom.formats.documents.workbook.binary.xlsb import read_xlsb
from readroom.formats.documents.workbook.model import Workbook
from readroom.formats.documents.workbook.ods.book import is_ods, read_ods
from readroom.formats.documents.workbook.xlsx.book import read_xlsx

_FORMAT_NAME = "Excel or OpenDocument"
_EARLY_SIGNATURES = (b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00")
# The readers trust each length, index and number in a file, and these are what a wrong one raises.
DAMAGE = (*ZIP_ERRORS, LookupError, ArithmeticError, etree.LxmlError)


def read_workbook(data: bytes, with_formulas: bool = False) -> Workbook:
    if not data:
        return Workbook()
    try:
        workbook = _read(data, with_formulas)
    except DAMAGE:
        raise damaged(_FORMAT_NAME) from None
    for sheet in workbook.sheets:
        sheet.put_in_order()
    return workbook


def _read(data: bytes, with_formulas: bool) -> Workbook:
    if data.startswith(_EARLY_SIGNATURES):
        raise Unreadable("it is in a format of Excel 4 or before. Ask for a copy saved as .xlsx")
    if is_excel_97(data):  # Some programs leave out the container.
        return _read_stream(data, data, with_formulas)
    if data.startswith(OLE_SIGNATURE) and not is_encrypted(data):
        return _read_stream(data, workbook_stream(data), with_formulas)
    package = Package(data, _FORMAT_NAME)
    if is_ods(package):
        return read_ods(package, with_formulas)
    main = package.main_part()
    read = read_xlsb if main.lower().endswith(".bin") else read_xlsx
    return read(package, main, with_formulas)


def _read_stream(data: bytes, stream: bytes, with_formulas: bool) -> Workbook:
    if has_password(stream):
        raise encrypted()
    if is_excel_97(stream):
        return read_xls(stream, with_formulas)
    from readroom.formats.documents.workbook.values_only import read_values

    return read_values(data)
