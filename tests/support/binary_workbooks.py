"""Workbooks in Excel's binary formats, written record by record. LibreOffice cannot write an .xlsb."""

import struct

from tests.support.workbooks import relationships, zipped


def pack(layout, *values):
    return struct.pack("<" + layout, *values)


def wide(text, length="I"):
    data = text.encode("utf-16-le")
    return pack(length, len(data) // 2) + data


def _seven_bits(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _seven_bits(number >> 7)


def brt(kind, *fields):
    data = b"".join(fields)
    return _seven_bits(kind) + _seven_bits(len(data)) + data


def brt_row(row, hidden=False):
    return brt(0, pack("IIHBBBI", row - 1, 0, 300, 0, 0x10 if hidden else 0, 0, 0))


def brt_cell(kind, column, *fields, style=0):
    return brt(kind, pack("II", column - 1, style), *fields)


def brt_tokens(code, extra=b""):
    return pack("I", len(code)) + code + pack("I", len(extra)) + extra


def brt_formula(column, code, extra=b"", result=1.0):
    return brt_cell(9, column, pack("dH", result, 0), brt_tokens(code, extra))


def _brt_font(flags=0, script=0):
    return brt(43, pack("HHHH4B8xB", 220, flags, 400, script, 0, 2, 0, 0, 0), wide("Calibri"))


def xlsb(cells, before=b"", after=b"", strings=(), codes=(), book=b"", notes=b"", from_1904=False, more_styles=b""):
    """Sheets S and Old, which is hidden. Font 1 is struck, and 2 is raised. Style 1 has the first of `codes`."""

    def style(code):
        return brt(47, pack("5H6x", 0, code, 0, 0, 0))

    def sheet(content):
        return brt(129) + content + brt(130)

    styles = [
        brt(278) + brt(615, pack("I", len(codes))),
        *(brt(44, pack("H", 164 + index), wide(code)) for index, code in enumerate(codes)),
        brt(616) + brt(611, pack("I", 3)) + _brt_font() + _brt_font(flags=8) + _brt_font(script=1) + brt(612),
        brt(626, pack("I", 1)) + style(0) + brt(627) + brt(617, pack("I", len(codes) + 1)) + style(0),
        *(style(164 + index) for index in range(len(codes))),
        brt(618) + more_styles + brt(279),
    ]
    workbook = [
        brt(131) + brt(153, pack("II", from_1904, 0), wide("")) + brt(143),
        brt(156, pack("II", 0, 1), wide("r1"), wide("S")) + brt(156, pack("II", 1, 2), wide("r2"), wide("Old")),
        brt(144) + book + brt(132),
    ]
    main = "application/vnd.ms-excel.sheet.binary.macroEnabled.main"
    return zipped(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            f'<Default Extension="bin" ContentType="{main}"/></Types>',
            "_rels/.rels": relationships(("officeDocument", "xl/workbook.bin")),
            "xl/workbook.bin": b"".join(workbook),
            "xl/_rels/workbook.bin.rels": relationships(
                ("worksheet", "one.bin"),
                ("worksheet", "two.bin"),
                ("styles", "styles.bin"),
                ("sharedStrings", "strings.bin"),
                ("externalLink", "other.bin"),
            ),
            "xl/one.bin": sheet(before + brt(145) + cells + brt(146) + after),
            "xl/two.bin": sheet(brt(145) + brt_row(1) + brt_cell(6, 1, wide("behind")) + brt(146)),
            "xl/_rels/one.bin.rels": relationships(("hyperlink", "https://example.com/"), ("comments", "notes.bin")),
            "xl/notes.bin": notes,
            "xl/other.bin": brt(360, pack("H", 0)) + brt(359, pack("I", 1), wide("Far")) + brt(577, wide("Tax")),
            "xl/styles.bin": b"".join(styles),
            "xl/strings.bin": brt(159, pack("II", 1, 1)) + b"".join(brt(19, item) for item in strings) + brt(160),
        }
    )


def biff(kind, *fields):
    data = b"".join(fields)
    return pack("HH", kind, len(data)) + data


def biff_text(text, length="H"):
    return pack(length + "B", len(text), 1) + text.encode("utf-16-le")


def biff_section(kind, content, version=0x600):
    return biff(0x809, pack("HH12x", version, kind)) + content + biff(0x0A)


def biff_formula(row, column, code, extra=b"", result=b"\0\0\0\0\0\0\xf0?"):
    return biff(6, pack("3H", row - 1, column - 1, 0), result, pack("6xH", len(code)), code, extra)


def xls(content, book=b"", kind=0):
    """The stream of a workbook with one sheet, S, without a container."""

    def start(position):
        return biff_section(5, biff(0x85, pack("IBB", position, 0, kind), biff_text("S", "B")) + book)

    return start(len(start(0))) + biff_section(0x20 if kind else 0x10, content)


def contained(stream, name="Workbook"):
    """A compound file with one stream, of at most 60 KB."""
    stream = stream.ljust(max(4096, -len(stream) % 512 + len(stream)), b"\0")
    end, free = -2, -1

    def entry(title, kind, inner, start, size):
        title = (title + "\0").encode("utf-16-le")
        return pack("64sHBB3i36xiQ", title, len(title), kind, 1, free, free, inner, start, size)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack(
        "16x5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    chain = [-3, end, *range(3, len(stream) // 512 + 2), end]
    folder = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, len(stream))
    sectors = (header.ljust(512, b"\xff"), pack(f"{len(chain)}i", *chain).ljust(512, b"\xff"), folder.ljust(512, b"\0"))
    return b"".join(sectors) + stream
