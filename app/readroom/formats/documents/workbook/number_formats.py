"""The number formats of a workbook's cells, which charts share."""

from readroom.formats.documents.number_formats import NumberFormat, format_code, plain_number

__all__ = ["NumberFormat", "format_code", "plain_number"]
