"""Reading the value of a setting in text of unknown syntax, and telling a literal from code."""

import re
from typing import NamedTuple

from readroom.policy.secret_rules import Rule, Shape
from readroom.policy.secret_words import (
    Name,
    Needs,
    could_be_secret,
    is_generated,
    is_placeholder,
    judge_name,
    regex,
)

Span = tuple[int, int]

_LINE_BEHIND = 200
_NEIGHBOURHOOD = 400

_QUOTED = (
    r"""(?:[bru@]|&amp;)?(?:"{3}(?P<a>(?s:.)*?)"{3}|'{3}(?P<b>(?s:.)*?)'{3}"""
    r"""|"(?P<c>(?:[^"\\\r\n]++|\\.)*+)"|'(?P<d>(?:[^'\\\r\n]++|\\.|'')*+)'|'(?P<e>[^'\r\n]*+)'"""
    r"""|(?P<escape>\\{1,3}["'])(?P<f>[^\r\n]*?)(?P=escape)|&quot;(?P<g>[^\r\n]*?)&quot;|`(?P<h>[^`\s]++)`"""
    r"""|\xe2\x80\x9c(?P<i>[^\r\n]*?)\xe2\x80\x9d|<!\[CDATA\[(?P<j>[^\r\n]*?)\]\]>)"""
)
_LINE_START = r"(?:\xef\xbb\xbf)?[ \t]*(?:[#;>+*-]+[ \t]*|//[\w./-]*:?)?(?i:export |set |env |arg |environment=)?[\"']?"
_CODE_LINE = (
    r"(?m)^[ \t]*(?:(?:def|class|return|import|elif|func|fn|pub|const|let|var|raise|assert|local|end|while|try|type"
    r"|interface)\b(?![ ]*[:=-])|(?:if|for|from) .*(?:[:{]|import .*|then)\r?$|self\.|this\.|>>> |:param|@param|\"\"\""
    r"|(?:Args|Arguments|Parameters|Attributes|Returns):?\r?$|[\w.]+(?: :?= [\w.]+)?\()|\)[;:]\r?$|\) \{\r?$"
)
_EXPRESSION = (
    r"[&*!(\[{<@\\|>~-]*[A-Za-z_$][A-Za-z_$0-9]*(?:(?:\.|::|->|\?\.)[A-Za-z_$]\w*)*!?(?:[(\[<].*[)\]>(\[{,;]|[(\[{])"
    r"|[(\[{].*[)\]},;(\[{:]|(?:self|this|os|process|var|local|data|args|config|settings|env|module|options)\.[\w.]+"
    r"|[!*&][a-zA-Z_.-]+(?: .*)?|.* (?:[-+*/|?=%&]|\|\||&&|\?\?|[=!]==?|=>|if|or|and|as) .*|(?:new|await|lambda|function) .*"
    r"|[/:=].*[,;]|-?[0-9.]{1,3}|0x\w{1,10}|-.*|::.*"
)


class Site(NamedTuple):
    """Where a setting stands."""

    text: bytes
    lead: bytes  # The line, up to the name.
    written: bytes  # The name as it is written.
    name: Name
    joint: bytes  # What joins the name to the value.
    at: int  # Where the value starts.


def line_before(text: bytes, at: int) -> bytes:
    behind = text[max(at - _LINE_BEHIND, 0) : at]
    return behind[max(behind.rfind(b"\n"), behind.rfind(b"\r")) + 1 :]


def read_setting(rule: Rule, match: re.Match[bytes]) -> tuple[str, list[Span]]:
    """Returns the kind of the setting that a rule matched, and where its value is if that is secret."""
    text, name_end = match.string, match.end("name")
    line = line_before(text, name_end)
    length = regex(r"(?:(?i:yek|nekot) (?=(?i:ipa|terces|ssecca)))?(?:[\w.-](?<![nrt](?=\\))){0,80}").match(line[::-1])
    assert length
    lead, written = line[: len(line) - length.end()], line[len(line) - length.end() :]
    name = judge_name(written)
    if name is None:
        return "", []
    if rule.before:
        at_trigger = written.startswith(b"--")
        if not regex(f"(?:{rule.before})$" if at_trigger else f"(?:{rule.before})[\\w.-]+$").search(
            lead if at_trigger else line
        ):
            return "", []
    site = Site(text, lead, written, name, text[name_end : match.end()], match.end())
    if rule.shape is Shape.MENTION:
        return name.kind, _mentioned(site)
    return name.kind, _value(site, rule.shape is Shape.PAIR)


def _mentioned(site: Site) -> list[Span]:
    if b"is" in site.joint:
        found = regex(r"""["'`]?([^\s"'`]{6,200}?)["'`]?[.,]?(?!\S)""").match(site.text, site.at)
    elif regex(r"(?:^|\|)[\w `*]*$").search(site.lead):
        found = regex(r"([^\s,`\"]{6,200}+)`?(?: +\||[\r\n]|\Z)").match(site.text, site.at)
    else:
        return []
    if found and is_generated(found[1]) and could_be_secret(site.name, found[1]):
        if not regex(r"(?i)[a-z]+[0-9]*\(.*|.*[);]|(?:u?int|base|sha|utf|float)-?[0-9]+.*|[0-9]+-[a-z]+").fullmatch(
            found[1]
        ):
            return [found.span(1)]
    return []


def _value(site: Site, is_literal: bool) -> list[Span]:
    text, at = site.text, site.at
    if anchor := regex(r"(?:&[\w-]+|!!(?:str|binary)) +").match(text, at):
        at = anchor.end()
    if site.joint.endswith(b">") and not site.joint.endswith(b"=>"):
        return _element(site)
    if fallback := regex(r"\$\{\w+:[-=]?([^\s{}$?+][^{}\r\n]{0,200})\}").match(text, at):
        return [fallback.span(1)] if could_be_secret(site.name, fallback[1]) else []
    if b":" in site.joint and (block := read_block(text, at)):
        return block if could_be_secret(site.name, text[slice(*block[0])]) else []
    if quoted := regex(_QUOTED).match(text, at):
        return _quoted(site, quoted)
    end = _bare_end(site._replace(at=at))
    value = text[at:end]
    name = site.name
    if name.kind == "token" and _is_variable(site):
        name = name._replace(needs=Needs.ANYTHING) if len(value) >= 8 else name
    if could_be_secret(name, value) and _is_bare_literal(site, value, end, is_literal):
        return [(at, end)]
    return []


def _element(site: Site) -> list[Span]:
    found = regex(r"\s*+(?:<!\[CDATA\[([^\r\n]{1,500}?)\]\]>|([^<\r\n]*[^<\s]))\s*+</").match(site.text, site.at)
    if found and found.lastindex and could_be_secret(site.name, found[found.lastindex]):
        return [found.span(found.lastindex)]
    return []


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


def quoted_span(text: bytes, at: int) -> Span | None:
    quoted = regex(_QUOTED).match(text, at)
    return quoted.span(quoted.lastindex) if quoted and quoted.lastindex else None


def _quoted(site: Site, quoted: re.Match[bytes]) -> list[Span]:
    assert quoted.lastindex
    value = quoted[quoted.lastindex].strip()
    if b"PRIVATE KEY" in value or not could_be_secret(site.name, value):
        return []
    # In `"password=" + word + "&"`, the quotes close one string and open another.
    if regex(r"\s*[+.,%&|)][\s$]|[+.]\$?[A-Za-z_.]+[+.]$|\)|;\s").match(quoted[quoted.lastindex]) and not is_generated(
        value.replace(b" ", b"")
    ):
        return []
    if not is_generated(value[:200]) and _is_label(site, value, quoted.end()):
        return []
    return [quoted.span(quoted.lastindex)]


def _is_label(site: Site, value: bytes, end: int) -> bool:
    """Whether a quoted word names, translates or compares to something, where a weak password might stand."""
    if regex(r"\w| ?[+%] |\.(?:join|format)").match(site.text, end) or regex(r"""\? *["']?$|\bcase ["']?$""").search(
        site.lead
    ):
        return True
    letters = regex(r"[^a-z]").sub(b"", value.lower())
    if letters and letters in site.name.letters and regex(r"(?i)pass|secret|token|key").search(letters):
        is_weak = value in (b"password", b"secret", b"pass")
        is_constant = (
            letters == site.name.letters and b"=" in site.joint.replace(b"=>", b"") and not site.written.islower()
        )
        if not is_weak or is_constant:
            return True
    if site.name.kind != "password" and regex(r"(?i)[a-z_ -]*(?:token|key)[a-z_-]*").fullmatch(value):
        return not regex(r"(?i)secret|dev|insecure").search(value)
    if site.written.lower() in (b"pass", b"pw", b"pwd"):
        return not regex(r"(?i)user|login|host").search(_around(site))
    sentences = regex(r"""[:=>] ?["'](?:[A-Z][a-z]+ [a-z]|[\x80-\xff])""").findall(_around(site))
    return len(sentences) >= 3 and not value.islower() and not regex(r"[0-9]").search(value)


def _around(site: Site) -> bytes:
    return site.text[max(site.at - _NEIGHBOURHOOD, 0) : site.at + _NEIGHBOURHOOD]


def _is_variable(site: Site) -> bool:
    """Whether it is written as an environment variable is."""
    return site.written.isupper() and site.joint == b"="


def _starts_line(site: Site) -> bool:
    lead = site.lead
    if lead.endswith((b'"', b"'")) and not site.joint.startswith(lead[-1:]):
        return False
    return not site.written.startswith(b"--") and bool(regex(_LINE_START).fullmatch(lead))


def _bare_end(site: Site) -> int:
    opener = site.lead[-1:]
    if opener in (b"?", b"&") or site.lead.endswith(b"&amp;"):
        pattern = r"""[^\s&#"'`<>\\),|]*+"""
    elif opener == b";" or site.lead.endswith(b"; "):
        pattern = r"""\{[^}\r\n]{1,200}\}|[^;"'\r\n|<]{1,200}+(?=;)|[^\s;"'`<]*+"""
    elif not _starts_line(site) or not site.joint.strip():
        pattern = r"""(?:[^\s"'`<,;&\\]++|[;&](?![\w ]{1,30}=|[\s&"']|\Z)|\\(?![nr"']))*+"""
        if opener in (b'"', b"'") or site.written.startswith(b"-") or not site.joint.strip():
            pattern = pattern.replace("<,;", "<;")
    elif site.joint == b"=":
        # What follows a space is more of the value, unless it is a command or another setting.
        pattern = (
            r"(?:[^\s;]++|;(?![\w ]{1,30}=|\s|\Z))*+"
            r"(?:(?! (?:psql|mysql|make|npm|node|python|docker|pg_))(?: [\w!]++)++(?=[\r\n]|\Z))?"
        )
    else:
        pattern = r"(?:\S++|[ \t]++(?![#;|\s]|//|\Z))*+"
    found = regex(pattern).match(site.text, site.at)
    assert found
    value = found[0]
    if not _starts_line(site):
        for closer, opened in (b")(", b"}{", b"]["):
            if value[-1:] == bytes([closer]) and opened not in value:
                value = value[:-1]
    return site.at + len(value)


def _is_bare_literal(site: Site, value: bytes, end: int, is_literal: bool) -> bool:
    """Whether a value without quotes is data, and not a variable, a type or an expression."""
    if value.startswith((b'"', b"'", b"`", b"-----")) or (site.written == b"PWD" and value.startswith(b"/")):
        return False
    head, after = value[:200], site.text[end : end + 1]
    is_tight = site.joint == b"="
    if is_tight and site.lead[-1:] in (b"?", b"&", b";"):
        return not regex(r"(?i)(?:my)?(?:password|pwd|token|secret|key)").fullmatch(value) or not _is_in_code(site)
    if _is_variable(site) and _starts_line(site) and not regex(r".*[,(]|[\w.]+[(\[].*[)\]]").fullmatch(head):
        return is_generated(head) or not site.lead.isspace() or not _is_in_code(site)
    if regex(_EXPRESSION).fullmatch(head) or regex(r"(?:self|this|cls)\.|_").match(site.written):
        return site.written.startswith(b"_auth") and is_tight and is_generated(head)
    if _starts_line(site) and head.endswith((b",", b";", b"{", b"(")):
        return False
    if is_generated(head):
        is_identifier = regex(r"[A-Za-z_][A-Za-z_.]*[0-9]{0,3}[A-Za-z_.]*").fullmatch(head)
        return not (is_identifier or b"(" in head) or not _is_in_code(site)
    if _is_in_code(site) and not _is_variable(site):
        return False
    if is_literal:
        return not regex(r"[a-z]+[.,:]?").fullmatch(head) or not regex(r" +[a-z]+ [a-z]").match(site.text, end)
    if not _starts_line(site):
        return _is_inline_literal(site, head, after)
    if b" " in head and regex(r"[#*;]|//").search(site.lead):
        return False
    if regex(r"[A-Z][a-z]+(?:[A-Z][a-z]+)*(?:Str|String|Token|Key|Type)|[a-z_]+\.[a-z_.]+[a-z]").fullmatch(head):
        return not regex(r"(?i)pass|secret|token|key|str").search(head)
    if (
        site.joint.strip() != b":"
        and not is_tight
        and regex(r"(?i)\w+(?:password|secret|token|key)|\w+_\w+").fullmatch(head)
    ):
        return b"." in site.written or bool(regex(r"(?m)^\[[\w .:-]+\]").search(site.text, 0, site.at))
    return site.joint.strip(b"\"' \t") in (b":", b"=") and site.joint != b":"


def _is_inline_literal(site: Site, value: bytes, after: bytes) -> bool:
    """The same for a plain word in the middle of a line."""
    if site.joint == b"=":
        if site.written.isupper() or site.written.startswith(b"-"):
            return not value.isupper()
        return not regex(r"\(|, $|^\s*$|`$").search(site.lead) and after != b")"
    if site.joint.strip() != b":" or not site.joint.endswith(b" "):
        return False
    if regex(r"[:-] \{(?:[^{}]*,)? ?$").search(site.lead):
        return after in (b",", b"}", b" ")
    is_last = after in (b"", b"\r", b"\n") or b"| " in site.lead
    return is_last and site.name.kind == "password" and bool(regex(r"(?:^|\| )(?:\w+ ){0,2}$").search(site.lead))


def _is_in_code(site: Site) -> bool:
    return bool(regex(_CODE_LINE).search(_around(site)))


def read_kubernetes(text: bytes, at: int) -> list[list[Span]]:
    """Returns the values of the `data` or `stringData` mapping at `at`, if the nearest kind is Secret."""
    if b"Secret" not in text:
        return []
    key = regex(r"""\s*+"?\w+"?: *(\{)?""").match(text, at)
    assert key
    if not _is_in_secret(text, key.end()):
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
        entry = regex(
            r"""(?:[^\r\n]*+[\r\n]++(?: *+#[^\r\n]*+[\r\n]++)*+)( *+)["']?[\w.-]+["']?: *((?:\S++| (?![#\s]))*+)"""
        )
        while (found := entry.match(text, at)) and len(found[1]) > indent:
            start = found.start(2)
            values.append(read_block(text, start) or [quoted_span(text, start) or found.span(2)])
            at = values[-1][-1][1]
    return [spans for spans in values if len(spans) > 1 or not is_placeholder(text[slice(*spans[0])])]


def _is_in_secret(text: bytes, at: int) -> bool:
    """The kind comes first in what people write, and after the data in what kubectl prints."""
    kinds = regex(r"""\bkind"?: *["']?(\w+)""")
    start = max(text.rfind(b"\n---", 0, at), text.rfind(b"apiVersion", 0, at) - len("kind: Secret\r\n  "), 0)
    if earlier := kinds.findall(text, start, at):
        return bool(earlier[-1] == b"Secret")
    later = kinds.search(text, at)
    return bool(later and later[1] == b"Secret" and b"\n---" not in text[at : later.start()])
