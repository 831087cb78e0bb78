"""A builder of Outlook messages (.msg), and of the compound files that they are kept in."""

import struct

SUBJECT, BODY, RTF, HTML, CLASS = 0x0037, 0x1000, 0x1009, 0x1013, 0x001A
DATA, FILE_NAME = 0x3701, 0x3707
_SECTOR, _MINI_SECTOR, _MINI_CUTOFF = 512, 64, 4096
_FREE, _END, _FAT_SECTOR = -1, -2, -3


class Ansi(bytes):
    """Text in the message's code page."""


class Time(int):
    """Seconds since 1970."""


def message_storage(properties, recipients=(), attachments=(), header=24):
    """Properties are keyed by number. A dict as a value is an embedded storage."""
    storage, table = {}, bytes(header)
    for key, value in properties.items():
        if isinstance(value, Time):
            table += struct.pack("<HH4xQ", 0x40, key, (value + 11_644_473_600) * 10**7)
        elif isinstance(value, int):
            table += struct.pack("<HH4xQ", 3, key, value)
        else:
            kind = {str: "001F", Ansi: "001E", bytes: "0102", dict: "000D"}[type(value)]
            storage[f"__substg1.0_{key:04X}{kind}"] = value.encode("utf-16-le") if kind == "001F" else value
    for prefix, children in (("recip", recipients), ("attach", attachments)):
        for number, child in enumerate(children):
            storage[f"__{prefix}_version1.0_#{number:08X}"] = message_storage(child, header=8)
    return storage | {"__properties_version1.0": table}


def msg_of(properties, recipients=(), attachments=()):
    return compound_file(message_storage(properties, recipients, attachments, header=32))


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.table = size, b"", []

    def add(self, data):
        if not data:
            return _END
        first, count = len(self.table), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.table += [*range(first + 1, first + count), _END]
        return first

    def packed_table(self):
        return struct.pack(f"<{len(self.table)}i", *self.table) + b"\xff" * (-4 * len(self.table) % _SECTOR)


def compound_file(root):
    """Of up to 6 MB, from nested dicts of bytes."""
    sectors, mini = _Sectors(_SECTOR), _Sectors(_MINI_SECTOR)
    entries = [None]

    def entry(name, kind, sibling, child, start, size):
        stored = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", stored, len(stored), kind, 1, _FREE, sibling, child, start, size)

    def add(storage):
        sibling = _FREE
        for name in sorted(storage, key=lambda name: (len(name), name.upper()), reverse=True):
            if isinstance(value := storage[name], dict):
                entries.append(entry(name, 1, sibling, add(value), 0, 0))
            else:
                start = (mini if len(value) < _MINI_CUTOFF else sectors).add(value)
                entries.append(entry(name, 2, sibling, _FREE, start, len(value)))
            sibling = len(entries) - 1
        return sibling

    entries[0] = entry("Root Entry", 5, _FREE, add(root), sectors.add(mini.data), len(mini.data))
    mini_table = mini.packed_table()
    mini_start, directory = sectors.add(mini_table), sectors.add(b"".join(entries))
    first, count = len(sectors.table), -(-len(sectors.table) // 127)
    sectors.table += [_FAT_SECTOR] * count
    header = struct.pack("<8s16x5H10x", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<8i", count, directory, 0, _MINI_CUTOFF, mini_start, len(mini_table) // _SECTOR, _END, 0)
    header += struct.pack(f"<{count}i", *range(first, first + count))
    return header.ljust(_SECTOR, b"\xff") + sectors.data + sectors.packed_table()
