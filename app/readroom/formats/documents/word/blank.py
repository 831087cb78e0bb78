"""The parts that a new Word document has besides its text: styles, lists, settings and the package round them."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

_OPEN_XML = "http://schemas.openxmlformats.org/"
_RELATIONSHIPS = _OPEN_XML + "officeDocument/2006/relationships"
_NAMESPACES = f'xmlns:w="{_OPEN_XML}wordprocessingml/2006/main" xmlns:r="{_RELATIONSHIPS}"'
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

# Lengths are in twentieths of a point. The page is A4.
TEXT_WIDTH, INDENT, LIST_LEVELS = 9026, 425, 9
_PAGE = (
    '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" '
    'w:header="708" w:footer="708" w:gutter="0"/></w:sectPr>'
)
_ACCENT, _GREY, _LINE = "1F3864", "595959", "BFC5CE"
_HEADING_SIZES = (36, 28, 24, 22, 22, 22)  # Half-points.
_MONOSPACE = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>'
_SHADED = '<w:shd w:val="clear" w:color="auto" w:fill="F3F4F6"/>'
_SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
    'w:val="15"/></w:compat>'
)


class List(NamedTuple):
    """Each list has its own definition, so that it counts by itself."""

    level: int
    start: int | None  # None for bullets.
    bullet: str = ""


# The first two lists are those of the styles, which a person or an edit can give to a paragraph later.
STYLE_LISTS = (List(0, None), List(0, 1))


def _size(half_points: int) -> str:
    return f'<w:sz w:val="{half_points}"/><w:szCs w:val="{half_points}"/>'


def _border(side: str, size: int = 4, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{size}" w:space="{space}" w:color="{_LINE}"/>'


def _paragraph_style(identifier: str, name: str, paragraph: str, run: str = "", following: str = "") -> str:
    return (
        f'<w:style w:type="paragraph" w:styleId="{identifier}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>'
        f'<w:next w:val="{following or identifier}"/><w:qFormat/>'
        f"<w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr></w:style>"
    )


def _character_style(identifier: str, name: str, run: str) -> str:
    opening = f'<w:style w:type="character" w:styleId="{identifier}"><w:name w:val="{name}"/>'
    return f"{opening}<w:rPr>{run}</w:rPr></w:style>"


def _heading_style(level: int, size: int) -> str:
    spacing = f'<w:spacing w:before="{360 if level < 3 else 240}" w:after="100"/>'
    paragraph = f'<w:keepNext/><w:keepLines/>{spacing}<w:outlineLvl w:val="{level - 1}"/>'
    slant = "<w:i/>" if level in (4, 6) else ""
    run = f'<w:b/><w:bCs/>{slant}<w:color w:val="{_ACCENT if level < 5 else _GREY}"/>{_size(size)}'
    return _paragraph_style(f"Heading{level}", f"heading {level}", paragraph, run, "Normal")


def _list_style(name: str, number: int) -> str:
    paragraph = f'<w:numPr><w:numId w:val="{number}"/></w:numPr><w:contextualSpacing/>'
    return _paragraph_style(name.replace(" ", ""), name, paragraph)


def _table_style() -> str:
    borders = "".join(map(_border, ("top", "left", "bottom", "right", "insideH", "insideV")))
    margins = "".join(f'<w:{side} w:w="108" w:type="dxa"/>' for side in ("left", "right"))
    return (
        '<w:style w:type="table" w:styleId="Table"><w:name w:val="Table"/>'
        f"<w:tblPr><w:tblBorders>{borders}</w:tblBorders><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>"
        '<w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:bCs/></w:rPr>'
        '<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E4E9F2"/></w:tcPr></w:tblStylePr></w:style>'
    )


def _styles() -> str:
    font = '<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/>'
    spacing = '<w:spacing w:after="140" w:line="264" w:lineRule="auto"/>'
    quote = f'<w:pBdr>{_border("left", 18, 10)}</w:pBdr><w:ind w:left="{INDENT}"/>'
    code = f'{_SHADED}<w:spacing w:line="240" w:lineRule="auto"/>'
    cell = '<w:spacing w:before="50" w:after="50" w:line="240" w:lineRule="auto"/>'
    return "".join(
        [
            f"<w:docDefaults><w:rPrDefault><w:rPr>{font}{_size(22)}</w:rPr></w:rPrDefault>",
            f"<w:pPrDefault><w:pPr><w:widowControl/>{spacing}</w:pPr></w:pPrDefault></w:docDefaults>",
            '<w:style w:type="paragraph" w:default="1" w:styleId="Normal">',
            '<w:name w:val="Normal"/><w:qFormat/></w:style>',
            *(_heading_style(level, size) for level, size in enumerate(_HEADING_SIZES, 1)),
            _paragraph_style("ListParagraph", "List Paragraph", "<w:contextualSpacing/>"),
            _list_style("List Bullet", 1),
            _list_style("List Number", 2),
            _paragraph_style("Quote", "Quote", quote, f'<w:color w:val="{_GREY}"/>'),
            _paragraph_style("SourceCode", "Source Code", code, f"{_MONOSPACE}<w:noProof/>{_size(19)}"),
            _paragraph_style("TableText", "Table Text", cell),
            _paragraph_style("Rule", "Rule", f"<w:pBdr>{_border('bottom', 6, 1)}</w:pBdr>", _size(8), "Normal"),
            _character_style("Hyperlink", "Hyperlink", '<w:color w:val="0563C1"/><w:u w:val="single"/>'),
            _character_style("VerbatimChar", "Verbatim Char", f"{_MONOSPACE}<w:noProof/>{_size(20)}{_SHADED}"),
            _table_style(),
        ]
    )


def _level(level: int, kind: List) -> str:
    if kind.start is None:
        number_format, pattern = "bullet", kind.bullet or "•◦▪"[level % 3]
    else:
        number_format, pattern = "decimal", f"%{level + 1}."
    start = kind.start if kind.start is not None and level == kind.level else 1
    return (
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{number_format}"/>'
        f'<w:lvlText w:val="{pattern}"/><w:lvlJc w:val="left"/>'
        f'<w:pPr><w:ind w:left="{INDENT * (level + 1)}" w:hanging="{INDENT}"/></w:pPr></w:lvl>'
    )


def _numbering(lists: Sequence[List]) -> str:
    definitions, instances = [], []
    for number, kind in enumerate(lists, 1):
        levels = "".join(_level(level, kind) for level in range(LIST_LEVELS))
        definitions.append(f'<w:abstractNum w:abstractNumId="{number}">{levels}</w:abstractNum>')
        instances.append(f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>')
    return "".join(definitions + instances)


def _relationships(parts: dict[str, str], links: Iterable[tuple[str, str]] = ()) -> str:
    items = [f'Id="{kind}" Type="{_RELATIONSHIPS}/{kind}" Target="{name}"' for kind, name in parts.items()]
    for address, identifier in links:
        items.append(
            f'Id="{identifier}" Type="{_RELATIONSHIPS}/hyperlink" Target={quoteattr(address)} TargetMode="External"'
        )
    listing = "".join(f"<Relationship {item}/>" for item in items)
    return f'<Relationships xmlns="{_OPEN_XML}package/2006/relationships">{listing}</Relationships>'


def _content_types(names: Iterable[str]) -> str:
    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="application/vnd.openxmlformats-officedocument.'
        f'wordprocessingml.{"document.main" if name == "document" else name}+xml"/>'
        for name in names
    )
    return (
        f'<Types xmlns="{_OPEN_XML}package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{overrides}</Types>"
    )


def document(body: str, lists: Sequence[List], links: dict[str, str]) -> bytes:
    """Lists are numbered from 1, and `links` has the relationship ID of each address."""
    others = {"styles": _styles(), "numbering": _numbering(lists), "settings": _SETTINGS}
    contents = {"document": f"<w:body>{body}{_PAGE}</w:body>", **others}
    parts = {
        "[Content_Types].xml": _content_types(contents),
        "_rels/.rels": _relationships({"officeDocument": "word/document.xml"}),
        **{f"word/{name}.xml": f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>" for name, xml in contents.items()},
        "word/_rels/document.xml.rels": _relationships({name: f"{name}.xml" for name in others}, links.items()),
    }
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), _DECLARATION + xml, zipfile.ZIP_DEFLATED)
    return output.getvalue()
