"""The properties of a message, recipient or attachment in an Outlook file (MS-OXMSG)."""

import struct
from typing import BinaryIO, cast

import olefile

from readroom.formats.documents.document import damaged
from readroom.formats.text.charsets import decode_labelled

# The bytes before the table of fixed-size properties.
_TOP_HEADER, _EMBEDDED_HEADER, _CHILD_HEADER = 32, 24, 8
_TABLE = "__properties_version1.0"
_ENTRY = struct.Struct("<HH4xQ")
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_CHARSETS = {65001: "utf-8", 20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso-2022-jp", 51932: "euc-jp"}
_CHARSETS |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)} | {54936: "gb18030", 51949: "euc-kr"}
_FILETIME_OF_1970 = 116_444_736_000_000_000


# A storage's streams and inner storages, by their names in lower case.
Storage = dict[str, "Storage | bytes"]


def read_properties(file: BinaryIO) -> "Properties":
    root: Storage = {}
    file.seek(0)
    try:
        # By default, olefile returns what it can of a damaged file and says nothing.
        with olefile.OleFileIO(file, raise_defects=olefile.DEFECT_INCORRECT) as compound:
            for path in compound.listdir():
                storage = root
                for name in path[:-1]:
                    storage = cast(Storage, storage.setdefault(name.lower(), {}))
                storage[path[-1].lower()] = compound.openstream(path).read()
    except Exception:  # On damaged data it raises errors of many kinds.
        raise damaged("Outlook") from None
    if _TABLE not in root:
        raise damaged("Outlook")
    return Properties(root, _TOP_HEADER)


class Properties:
    def __init__(self, storage: Storage, header: int, charset: str = "") -> None:
        self._storage = storage
        table = self._stream(_TABLE)[header:]
        whole = len(table) - len(table) % _ENTRY.size
        self._fixed: dict[int, int] = {key: value for _, key, value in _ENTRY.iter_unpack(table[:whole])}
        self._charset = self._charset_in(_MESSAGE_CODE_PAGE) or self.internet_charset() or charset

    def _stream(self, name: str) -> bytes:
        return data if isinstance(data := self._storage.get(name), bytes) else b""

    def _charset_in(self, key: int) -> str:
        page = self.number(key)
        return _CHARSETS.get(page, f"cp{page}") if page else ""

    def internet_charset(self) -> str:
        return self._charset_in(_INTERNET_CODE_PAGE)

    def number(self, key: int) -> int:
        return self._fixed.get(key, 0) & 0xFFFF_FFFF

    def time(self, key: int) -> float | None:
        ticks = self._fixed.get(key)
        return (ticks - _FILETIME_OF_1970) / 1e7 if ticks else None

    def has_binary(self, key: int) -> bool:
        return f"__substg1.0_{key:04x}0102" in self._storage

    def binary(self, key: int) -> bytes:
        return self._stream(f"__substg1.0_{key:04x}0102")

    def text(self, *keys: int) -> str:
        """The first of these that is not empty."""
        for key in keys:
            wide = self._stream(f"__substg1.0_{key:04x}001f").decode("utf-16-le", "replace").rstrip("\0")
            if text := wide or decode_labelled(self._stream(f"__substg1.0_{key:04x}001e").rstrip(b"\0"), self._charset):
                return text
        return ""

    def children(self, prefix: str) -> list["Properties"]:
        found = (self._storage[name] for name in sorted(self._storage) if name.startswith(prefix))
        return [Properties(storage, _CHILD_HEADER, self._charset) for storage in found if isinstance(storage, dict)]

    def embedded(self, key: int) -> "Properties | None":
        storage = self._storage.get(f"__substg1.0_{key:04x}000d")
        return Properties(storage, _EMBEDDED_HEADER, self._charset) if isinstance(storage, dict) else None
