"""OpenDocument texts for tests, written as XML."""

from tests.support.word_files import zipped

_OWN_NAMES = ("office", "text", "table", "style", "form", "chart", "manifest")
_NAMES = {name: name for name in _OWN_NAMES} | {"draw": "drawing", "fo": "xsl-fo-compatible", "svg": "svg-compatible"}
NAMESPACES = " ".join(
    [
        *(f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for prefix, name in _NAMES.items()),
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"',
        'xmlns:loext="urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0"',
    ]
)
_MEDIA_TYPE = "application/vnd.oasis.opendocument.text"


def content(body, automatic_styles=""):
    return (
        f"<office:document-content {NAMESPACES}><office:automatic-styles>{automatic_styles}</office:automatic-styles>"
        f"<office:body>{body}</office:body></office:document-content>"
    )


def odt(body, styles="", pages="", parts=None):
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{name}" manifest:media-type="{media_type}"/>'
        for name, media_type in (("/", _MEDIA_TYPE), ("content.xml", "text/xml"), ("styles.xml", "text/xml"))
    )
    return zipped(
        {
            "mimetype": _MEDIA_TYPE,
            "META-INF/manifest.xml": f"<manifest:manifest {NAMESPACES}>{entries}</manifest:manifest>",
            "content.xml": content(f"<office:text>{body}</office:text>"),
            "styles.xml": f"<office:document-styles {NAMESPACES}><office:styles>{styles}</office:styles>"
            f"<office:master-styles>{pages}</office:master-styles></office:document-styles>",
            **(parts or {}),
        }
    )


def tag(name, *contents, **attributes):
    """Names are written like text_style_name, for text:style-name."""

    def spelled(word):
        return word.replace("_", ":", 1).replace("_", "-")

    written = "".join(f' {spelled(key)}="{value}"' for key, value in attributes.items())
    return f"<{spelled(name)}{written}>{''.join(contents)}</{spelled(name)}>"


def p(*contents, **attributes):
    return tag("text_p", *contents, **attributes)
