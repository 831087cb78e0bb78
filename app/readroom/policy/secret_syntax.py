"""Where a value starts and ends, in text of unknown syntax."""

from typing import NamedTuple

from readroom.policy.secret_words import is_placeholder, regex

Span = tuple[int, int]

CONTROL = r"[\x00-\x08\x0e-\x1f]"

_LINE_BEHIND = 200

_QUOTED = (
    r"""(?:[bru@])?(?:"{3}(?P<long>(?s:.)*?)"{3}|'{3}(?P<long_single>(?s:.)*?)'{3}|""(?P<csv>[^\s",;})\]][^"\r\n]*+)""(?=[^\w])"""
    r"""|"(?P<double>(?:[^"\\\r\n]++|\\.)*+)"|'(?P<single>(?:[^'\\\r\n]++|\\.|'')*+)'|'(?P<raw>[^'\r\n]*+)'"""
    r"""|(?P<escape>\\{1,3}["'])(?P<nested>[^\r\n]*?)(?P=escape)|&quot;(?P<xml>[^\r\n]*?)&quot;|`(?P<code>[^`\s]++)`"""
    r"""|\xe2\x80\x9c(?P<curly>[^\r\n]*?)\xe2\x80\x9d|["'](?P<cut_off>[\w+/=-]++)\Z)"""
)
# What may stand before a setting that has a line, or a table's cell, to itself.
_LINE_START = (
    r"(?:\xef\xbb\xbf|.*\| |.*<br>)?[ \t]*(?:[#;>+*-]+[ \t]*|//[\w./-]*:?)?"
    r"""(?i:export |set |env |arg |local |readonly |environment=)?["']?"""
)
_DEFINITION_END = r"(?:\)|-> .*|class \w+):[\r\n]+[ \t]+r?\Z"
_IN_QUERY = r"""[^\s&#"'`<>\\),|]*+"""
_IN_CONNECTION_STRING = r"""\{[^}\r\n]{1,200}\}|[^;"'\r\n|<]{1,200}+(?=;)|[^\s;"'`<]*+"""
_WORD = r"""(?:[^\s"'`<;&\\%s]++|[;&](?![\w ]{1,30}=|[\s&"']|\Z)|\\(?![nr"']))*+"""
# What follows a space is more of the value, unless it is a command or another setting.
_VARIABLE = (
    r"(?:[^\s;<]++|<(?!br>)|;(?![A-Za-z ]{3,30}=|\s|\Z))*+"
    r"(?:(?! (?:psql|mysql|make|npm|node|python|docker|pg_))(?: [\w!]++)++(?=[\r\n]|\Z))?"
)
_REST_OF_LINE = r"(?:[^\s<]++|<(?!br>)|[ \t]++(?![#;|\s]|//|\Z))*+"


class Site(NamedTuple):
    """Where a setting stands."""

    text: bytes
    lead: bytes  # The line, up to the name.
    name: bytes
    joint: bytes  # What joins the name to the value.
    at: int  # Where the value starts.

    @property
    def is_variable(self) -> bool:
        """Whether it is written as an environment variable is."""
        return self.name.isupper() and self.joint == b"="

    @property
    def starts_line(self) -> bool:
        is_in_string = self.lead.endswith((b'"', b"'")) and not self.joint.startswith(self.lead[-1:])
        return not is_in_string and not self.name.startswith(b"--") and bool(regex(_LINE_START).fullmatch(self.lead))


def line_before(text: bytes, at: int) -> bytes:
    behind = text[max(at - _LINE_BEHIND, 0) : at]
    return behind[max(behind.rfind(b"\n"), behind.rfind(b"\r")) + 1 :]


def is_documentation(text: bytes, at: int) -> bool:
    """Whether `at` is in a docstring, a documentation comment or a doctest, where values are examples."""
    if regex(r"\s*(?:>>> .*(?:\(| = )|/// |//! )").match(line_before(text, at)):
        return True
    comment = text.rfind(b"/**", 0, at)
    if comment > text.rfind(b"*/", 0, at) and regex(r"/\*\*\s+\*").match(text, comment):
        return True
    quotes = text.rfind(b'"""', 0, at)
    return quotes >= 0 and bool(regex(_DEFINITION_END).search(text, max(quotes - 120, 0), quotes))


def site_at(text: bytes, name_end: int, at: int) -> Site:
    line = line_before(text, name_end)
    # Backwards: "API key" is one name, Markdown escapes underscores, and the n of \n is no letter.
    name = regex(r"(?i:(?:yek|nekot) (?=ipa|terces|ssecca))?(?:_\\|(?![nrt]\\)[\w.-]){0,80}").match(line[::-1])
    assert name
    start = len(line) - name.end()
    return Site(text, line[:start], line[start:], text[name_end:at], at)


def read_quoted(text: bytes, at: int) -> tuple[Span, int] | None:
    """Returns what stands between the quotes that open at `at`, and where they close."""
    quoted = regex(_QUOTED).match(text, at)
    return (quoted.span(quoted.lastindex), quoted.end()) if quoted and quoted.lastindex else None


def read_element(text: bytes, at: int) -> Span | None:
    found = regex(r"\s*+(?:<!\[CDATA\[([^\r\n]{1,500}?)\]\]>|([^<\r\n]*[^<\s]))\s*+</").match(text, at)
    return found.span(found.lastindex) if found and found.lastindex else None


def read_block(text: bytes, at: int) -> list[Span]:
    """Returns the lines of the YAML block scalar whose indicator is at `at`, if there is one."""
    header = regex(r"[|>][+0-9-]{0,2}[ \t]*(?:#[^\r\n]*)?(?=[\r\n])").match(text, at)
    if not header:
        return []
    key = line_before(text, at)
    lines = regex(r"[\r\n]++( *+)([^\r\n]*[^\s])?[ \t]*")
    indent, spans, at = len(key) - len(key.lstrip(b" -")), [], header.end()
    while (line := lines.match(text, at)) and (line[2] is None or len(line[1]) > indent):
        if line[2]:
            spans.append(line.span(2))
        at = line.end()
    return spans


def read_bare(site: Site) -> bytes:
    """Returns a value without quotes. What stands before its name tells what can end it."""
    starts_line, is_spaced = site.starts_line, not site.joint.strip()
    if site.lead.endswith((b"?", b"&", b"&amp;")):
        pattern = _IN_QUERY
    elif site.lead.endswith((b";", b"; ")) and not starts_line:
        pattern = _IN_CONNECTION_STRING
    elif starts_line and not is_spaced:
        pattern = _VARIABLE if site.joint == b"=" else _REST_OF_LINE
    elif is_spaced or site.name.startswith(b"-") or (site.lead.endswith((b'"', b"'")) and site.joint == b"="):
        pattern = _WORD % ""
    else:
        pattern = _WORD % ","
    found = regex(pattern).match(site.text, site.at)
    assert found
    value = regex(CONTROL).split(found[0], 1)[0]
    if not starts_line:
        for opener, closer in ((b"(", b")"), (b"{", b"}"), (b"[", b"]")):
            if opener not in value:
                value = value.removesuffix(closer)
    return value


def read_kubernetes(text: bytes, at: int) -> list[list[Span]]:
    """Returns the values of the `data` or `stringData` mapping at `at`, if it belongs to a Secret."""
    key = regex(r"""\s*+"?\w+"?: *(\{)?""").match(text, at)
    if not key or b"Secret" not in text or not _is_in_secret(text, key.end()):
        return []
    values, at = [], key.end()
    if key[1]:
        entry = regex(r"""\s*+"?[\w.-]+"?: *(?:"((?:[^"\\\r\n]++|\\.)*+)"|([\w+/=]+)),?""")
        while (found := entry.match(text, at)) and found.lastindex:
            values.append([found.span(found.lastindex)])
            at = found.end()
    else:
        line = line_before(text, at)
        indent = len(line) - len(line.lstrip())
        next_line = r"[^\r\n]*+[\r\n]++(?: *+(?:#[^\r\n]*+)?[\r\n]++)*+"
        entry = regex(rf"""{next_line}( *+)["']?[\w.-]+["']?: *((?:\S++| (?![#\s]))*+)""")
        while (found := entry.match(text, at)) and len(found[1]) > indent:
            quoted = read_quoted(text, found.start(2))
            values.append(read_block(text, found.start(2)) or [quoted[0] if quoted else found.span(2)])
            at = values[-1][-1][1]
    return [spans for spans in values if not _is_public([text[start:end] for start, end in spans])]


def _is_public(lines: list[bytes]) -> bool:
    return lines[0].startswith((b"-----BEGIN CERT", b"LS0tLS1CRUdJTiBDRVJU")) or all(map(is_placeholder, lines))


def _is_in_secret(text: bytes, at: int) -> bool:
    """The kind comes first in what people write, and after the data in what kubectl prints."""
    kinds = regex(r"""\bkind"?: *["']?(\w+)""")
    version = text.rfind(b"apiVersion", 0, at) - len('"kind": "Secret",\r\n    "')
    start = max(text.rfind(b"\n---", 0, at), version, 0)
    if earlier := kinds.findall(text, start, at):
        return bool(earlier[-1] == b"Secret")
    later = kinds.search(text, at)
    return bool(later and later[1] == b"Secret" and b"\n---" not in text[at : later.start()])
