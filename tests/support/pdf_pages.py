"""PDFs whose every stroke is placed by the test. Positions are in points from the bottom left of a letter page."""

_RESOURCES = (
    "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    "/B<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>/M<</Type/Font/Subtype/Type1/BaseFont/Courier>>"
    "/U<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1{names}]>>/ToUnicode 3 0 R>>>>"
    "/XObject<</Form 4 0 R>>>>"
)


def put(x, y, words, size=11, font="F"):
    return f"BT /{font} {size} Tf {x} {y} Td <{words.encode('cp1252').hex()}> Tj ET\n"


def lines(x, y, texts, pitch=14, **style):
    return "".join(put(x, y - pitch * number, text, **style) for number, text in enumerate(texts) if text)


def rows(xs, y, table, pitch=16, **style):
    """Drawn row by row. A line break in a cell starts a new line there."""
    drawing = ""
    for row in table:
        cells = [cell.split("\n") for cell in row]
        drawing += "".join(lines(x, y, cell, 13, **style) for x, cell in zip(xs, cells, strict=True))
        y -= pitch + 13 * (max(map(len, cells)) - 1)
    return drawing


def glyphs(x, y, codes, size=11):
    """In the font whose glyph N means the Nth of the `meanings` given to `drawn`."""
    return f"BT /U {size} Tf {x} {y} Td <{bytes(codes).hex()}> Tj ET\n"


def grid(xs, ys):
    across = "".join(f"{xs[0]} {y} m {xs[-1]} {y} l " for y in ys)
    return across + "".join(f"{x} {ys[0]} m {x} {ys[-1]} l " for x in xs) + "S\n"


def picture(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {y} cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q\n"


def _stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"


def drawn(*pages, meanings=(), page="", catalog="", form="", objects=()):
    """`page` and `catalog` are further entries of those dictionaries. `objects` are numbered from 5."""
    mapped = "".join(f"<{code:02x}><{meaning.encode('utf-16-be').hex()}>" for code, meaning in enumerate(meanings, 1))
    cmap = f"begincmap 1 begincodespacerange<00><FF>endcodespacerange {len(meanings)} beginbfchar {mapped} endbfchar"
    names = "".join(f"/{'abdeghnopqu'[index % 11]}" for index in range(len(meanings)))
    first = 5 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    resources = _RESOURCES.format(names=names)
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]/Resources{resources}>>",
        _stream(f"{cmap} endcmap"),
        _stream(form, f"/Subtype/Form/BBox[0 0 612 792]/Resources{resources}"),
        *objects,
    ]
    for content in pages:
        bodies += [f"<</Type/Page/Parent 2 0 R/Contents {len(bodies) + 2} 0 R{page}>>", _stream(content)]
    parts, offsets, size = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(bodies, 1):
        offsets.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        size += len(parts[-1])
    count = len(bodies) + 1
    table = f"xref\n0 {count}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{''.join(parts)}{table}trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{size}\n%%EOF\n".encode()
