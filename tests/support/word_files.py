"""Word files for tests, written as XML."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

_OPEN_XML, _OFFICE = "http://schemas.openxmlformats.org/", "http://schemas.microsoft.com/office/"
_RELATIONSHIPS = _OPEN_XML + "officeDocument/2006/relationships"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{address}"'
    for prefix, address in {
        "w": _OPEN_XML + "wordprocessingml/2006/main",
        "r": _RELATIONSHIPS,
        "m": _OPEN_XML + "officeDocument/2006/math",
        "mc": _OPEN_XML + "markup-compatibility/2006",
        "a": _OPEN_XML + "drawingml/2006/main",
        "c": _OPEN_XML + "drawingml/2006/chart",
        "dgm": _OPEN_XML + "drawingml/2006/diagram",
        "pic": _OPEN_XML + "drawingml/2006/picture",
        "wp": _OPEN_XML + "drawingml/2006/wordprocessingDrawing",
        "wps": _OFFICE + "word/2010/wordprocessingShape",
        "wpg": _OFFICE + "word/2010/wordprocessingGroup",
        "w14": _OFFICE + "word/2010/wordml",
        "w15": _OFFICE + "word/2012/wordml",
        "w16se": _OFFICE + "word/2015/wordml/symex",
        "v": "urn:schemas-microsoft-com:vml",
        "o": "urn:schemas-microsoft-com:office:office",
        "x": "urn:example:unknown",
    }.items()
)
_ROOTS = {"header": "w:hdr", "footer": "w:ftr", "commentsExtended": "w15:commentsEx", "chart": "c:chartSpace"}
_ROOTS["diagramData"] = "dgm:dataModel"


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def docx(body, links=None, chunks=None, **parts):
    """Each part is named for its kind, perhaps with a number (header2), and its name is its relationship's ID."""
    files = {"word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"}
    types, related = [_content_type("document", "document.main")], []
    for name, content in parts.items():
        kind = name.rstrip("0123456789")
        root = _ROOTS.get(kind, f"w:{kind}")
        files[f"word/{name}.xml"] = f"<{root} {NAMESPACES}>{content}</{root}>"
        types.append(_content_type(name, kind))
        related.append(_relationship(name, kind, f"{name}.xml"))
    for name, content in (chunks or {}).items():
        files[f"word/{name}"] = content
        related.append(_relationship(name, "aFChunk", name))
    related += [_relationship(name, "hyperlink", url, 'TargetMode="External"') for name, url in (links or {}).items()]
    listing = f'<Relationships xmlns="{_OPEN_XML}package/2006/relationships">{{}}</Relationships>'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OPEN_XML}package/2006/content-types"><Default Extension="rels" '
            f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{"".join(types)}</Types>',
            "_rels/.rels": listing.format(_relationship("main", "officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": listing.format("".join(related)),
            **files,
        }
    )


def _content_type(name, kind):
    content_type = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
    return f'<Override PartName="/word/{name}.xml" ContentType="{content_type}"/>'


def _relationship(name, kind, target, more=""):
    return f'<Relationship Id="{name}" Type="{_RELATIONSHIPS}/{kind}" Target={quoteattr(target)} {more}/>'


def settings(**values):
    """Elements like <w:name w:val="value"/>. True gives one without a value."""
    return "".join(
        f"<w:{name}/>" if value is True else f"<w:{name} w:val={quoteattr(str(value))}/>"
        for name, value in values.items()
    )


def run(text, properties="", **values):
    """`text` is XML if it starts with <."""
    content = text if text.startswith("<") else f'<w:t xml:space="preserve">{escape(text)}</w:t>'
    return f"<w:r><w:rPr>{properties}{settings(**values)}</w:rPr>{content}</w:r>"


def _runs(contents):
    return "".join(content if content.startswith("<") else run(content) for content in contents)


def paragraph(*contents, properties="", **values):
    return f"<w:p><w:pPr>{settings(**values)}{properties}</w:pPr>{_runs(contents)}</w:p>"


def item(text, list_id=1, level=0, properties=""):
    return paragraph(text, properties=f"<w:numPr>{settings(ilvl=level, numId=list_id)}</w:numPr>{properties}")


def level(index, pattern, number_format="decimal", start=1, more="", **values):
    content = settings(start=start, numFmt=number_format, **values, lvlText=pattern)
    return f'<w:lvl w:ilvl="{index}">{content}{more}</w:lvl>'


def abstract_list(identifier, *levels):
    return f'<w:abstractNum w:abstractNumId="{identifier}">{"".join(levels)}</w:abstractNum>'


def list_instance(identifier, abstract, overrides=""):
    return f'<w:num w:numId="{identifier}">{settings(abstractNumId=abstract)}{overrides}</w:num>'


def style(identifier, content="", kind="paragraph", **values):
    values = {"name": identifier} | values
    return f'<w:style w:type="{kind}" w:styleId="{identifier}">{settings(**values)}{content}</w:style>'


def tracked(kind, *contents, author="Pat"):
    content = _runs(contents)
    if kind == "del":
        content = content.replace("<w:t ", "<w:delText ").replace("</w:t>", "</w:delText>")
    return f'<w:{kind} w:id="1" w:author="{author}" w:date="2024-01-01T00:00:00Z">{content}</w:{kind}>'


def field_mark(kind, form=""):
    data = f"<w:ffData>{form}</w:ffData>" if form else ""
    return run(f'<w:fldChar w:fldCharType="{kind}">{data}</w:fldChar>')


def field_code(code):
    return run(f'<w:instrText xml:space="preserve"> {escape(code)} </w:instrText>')


def field(code, result=None, form=""):
    shown = "" if result is None else field_mark("separate") + _runs([result])
    return field_mark("begin", form) + field_code(code) + shown + field_mark("end")


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def cell(content, properties="", **values):
    content = content if content.startswith("<") else paragraph(content)
    return f"<w:tc><w:tcPr>{settings(**values)}{properties}</w:tcPr>{content}</w:tc>"


def row(*cells, properties=""):
    content = "".join(each if each.startswith("<") else cell(each) for each in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


def table(*rows, columns=2):
    grid = '<w:gridCol w:w="2000"/>' * columns
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def note(kind, identifier, *contents):
    return f'<w:{kind} w:id="{identifier}">{paragraph(run(f"<w:{kind}Ref/>"), *contents)}</w:{kind}>'


def note_mark(kind, identifier):
    return run(f'<w:{kind}Reference w:id="{identifier}"/>', vertAlign="superscript")


def comment(identifier, author, text):
    content = f'<w:p w14:paraId="{identifier + 1:08X}">{run(text)}</w:p>'
    return f'<w:comment w:id="{identifier}" w:author="{author}">{content}</w:comment>'


def commented(text, *identifiers):
    starts = "".join(f'<w:commentRangeStart w:id="{identifier}"/>' for identifier in identifiers)
    ends = (f'<w:commentRangeEnd w:id="{n}"/>' + run(f'<w:commentReference w:id="{n}"/>') for n in identifiers)
    return starts + run(text) + "".join(ends)


def section(more="", **references):
    """The keys are like header_default, and the values are names of parts."""
    pairs = ((*key.split("_"), name) for key, name in references.items())
    content = "".join(f'<w:{kind}Reference w:type="{pages}" r:id="{name}"/>' for kind, pages, name in pairs)
    return f"<w:sectPr>{content}{more}</w:sectPr>"


def drawing(content, properties="", top=0):
    return (
        '<w:drawing><wp:anchor behindDoc="0" simplePos="0" relativeHeight="1"><wp:simplePos x="0" y="0"/>'
        '<wp:positionH relativeFrom="column"><wp:posOffset>0</wp:posOffset></wp:positionH>'
        f'<wp:positionV relativeFrom="paragraph"><wp:posOffset>{top}</wp:posOffset></wp:positionV>'
        f'<wp:extent cx="2000000" cy="500000"/><wp:wrapNone/><wp:docPr id="1" name="Shape" {properties}/><a:graphic>'
        f'<a:graphicData uri="{_OFFICE}word/2010/wordprocessingShape">{content}</a:graphicData>'
        "</a:graphic></wp:anchor></w:drawing>"
    )


def shape(text, top=0):
    return (
        f'<wps:wsp><wps:cNvSpPr txBox="1"/><wps:spPr><a:xfrm><a:off x="0" y="{top}"/><a:ext cx="2000000" cy="500000"/>'
        '</a:xfrm><a:prstGeom prst="rect"/></wps:spPr>'
        f"<wps:txbx><w:txbxContent>{paragraph(text)}</w:txbxContent></wps:txbx><wps:bodyPr/></wps:wsp>"
    )


def old_text_box(text, style=""):
    content = f"<v:textbox><w:txbxContent>{paragraph(text)}</w:txbxContent></v:textbox>"
    return f'<w:pict><v:shape style="{style}">{content}</v:shape></w:pict>'


def alternatives(choice, fallback, requires="wps"):
    return (
        f'<mc:AlternateContent><mc:Choice Requires="{requires}">{choice}</mc:Choice>'
        f"<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"
    )


def text_box(text, top=0):
    return run(alternatives(drawing(shape(text), top=top), old_text_box(text)))
