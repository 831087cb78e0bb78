"""Text whose charset is named by a mail or a web page. Such labels are often too narrow, or just a default."""

import codecs

from readroom.formats.text.encodings import decode

# What senders mean by a label, and browsers take it for.
_MEANT = {
    **dict.fromkeys(("iso-8859-1", "iso8859-1", "latin1", "latin-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk", "x-gbk"), "gb18030"),
    **dict.fromkeys(("shift-jis", "sjis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("euc-kr", "ks-c-5601-1987"), "cp949"),
    **dict.fromkeys(("tis-620", "windows-874"), "cp874"),
    "iso-8859-9": "cp1254",
    "iso-8859-8-i": "iso-8859-8",
    "iso-2022-jp": "iso2022-jp-ext",
}


def is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def decode_labelled(data: bytes, label: str | None) -> str:
    label = (label or "").strip().lower().replace("_", "-")
    if label.endswith("utf-7") and data.isascii():
        return data.decode("utf-7", "replace").encode(errors="replace").decode()
    has_bom = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Text in another encoding is almost never valid UTF-8 by chance.
    if has_bom or (not data.isascii() and b"\0" not in data and is_utf8(data)):
        return decode(data)
    return decode(data, _MEANT.get(label, label))
