"""Excel's print headers and footers, which hold codes like &P for the page number."""

import re

_CODE = re.compile(r'&(?:"[^"]*"|[0-9]+|K[0-9A-Fa-f+-]{6}|P[+-][0-9]+|.)', re.DOTALL)
_FIELDS = {
    "&": "&",
    "P": "[page]",
    "N": "[pages]",
    "D": "[date]",
    "T": "[time]",
    "F": "[file name]",
    "Z": "[folder]",
    "G": "[picture]",
    **dict.fromkeys("LCR", " "),
}


def margin_text(codes: str, sheet_name: str) -> str:
    fields = _FIELDS | {"A": sheet_name}
    return _CODE.sub(lambda code: fields.get(code[0][1], ""), codes)
