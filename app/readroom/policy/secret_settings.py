"""Whether a setting's value is a secret, or a variable, a label or a piece of code."""

import re

from readroom.policy.secret_rules import Rule, Shape
from readroom.policy.secret_syntax import CONTROL, Site, Span, read_bare, read_block, read_element, read_quoted, site_at
from readroom.policy.secret_words import (
    HEAD,
    Name,
    Needs,
    could_be_secret,
    is_generated,
    is_scrambled,
    judge_name,
    regex,
)

_NEIGHBOURHOOD = 400

# A test's verdict, the end of a type's name, an ARN, a path or a selector, a page's cursor, declarations and
# tables of messages.
_NOT_A_SETTING = (
    r"""(?:--- PASS|["']\w+(?:::\w+){2,}|:secret|/passwd|\[data-[\w-]+|\[type=password|\baccesskey|(?i:page token)"""
    r"|--pass|\bint pass|^\s*type \w+|\* @\w+|\$_?(?i:lang|messages|strings)\[[^;=]*)$"
)
# What tests and examples in code pass for a password.
_STOCK_WORD = (
    r"(?i)(?:my|some|test|user|the|dummy|fake|bad|wrong)?[_-]?(?:pass(?:word|wd)?|secret|testing|test|dummy)"
    r"|foo|bar|baz|foobar|blah"
)
_NAME_OF_A_KEY = (
    r"(?i)(?!.*(?:secret|dev|insecure))[a-z_ -]*(?:token|key)[a-z_-]*"
    r"|\w*secret_access_key|(?-i:[a-z]\w*(?:\.[a-z][A-Za-z0-9]*){2,}|Secret(?:[A-Z][a-z]+){2,})"
)
_CODE_LINE = (
    r"(?m)^[ \t]*(?:(?:def|class|return|import|elif|func|fn|pub|const|let|var|raise|assert|while|try|type|interface)\b"
    r"(?![ ]*[:=-])|(?:if|for|from) .*(?:[:{]|import .*)\r?$|self\.|this\.|>>> |:param|@param|\"\"\""
    r"|(?:Args|Arguments|Parameters|Attributes|Returns):?\r?$|[\w.]+(?: :?= [\w.]+)?\("
    r"|\w+: (?:int|str|bytes|bool|Final|Incomplete)\b|[^#\s].*(?:\)[;:]|\) \{)\r?$)"
)
# A line of YAML that code would not have: a key that opens a mapping, or an environment variable.
_YAML_LINE_ABOVE = (
    r"[\r\n] *(?:(?!else|try|finally|except|default)[a-z][\w-]*:|[A-Z_]+: (?!int|str|bytes|bool)[a-z0-9.-]+)\s+\Z"
)
# Code that could pass for a generated value.
_SCRAMBLED_CODE = (
    r"-?0x[0-9a-fA-F]{1,8},?|function\(.*|[\w.]+(?:Private|Secret)Key(?:,| \|.*)?|[{(][\w:(){}\[\].]*[:(=].?"
    r"|\w{3,}::\w{3}.*"
    r"|\$\w+->.*|[0-9];[a-z]+"
)
_EXPRESSION = (
    r"[&*!(\[{<@\\|>~-]*[A-Za-z_$][A-Za-z_$0-9]*(?:(?:\.|::|->|\?\.)[A-Za-z_$]\w*)*!?"
    r"(?:[(\[<].*(?:[)\]>(\[{,;]|[)\]]\.\w+)|[(\[{])|\w+&\.[a-z_]+"
    r"|[(\[{].*[)\]},;(\[{:]|(?:self|this|os|process|var|local|data|args|config|settings|env|module|options)\.[\w.]+"
    r"|[!*&][a-zA-Z_.-]+(?: .*)?|.* (?:[-+*/|?=%&]|\|\||&&|\?\?|[=!]==?|=>|if|or|and|as) .*"
    r"|(?:new|await|lambda|function) .*|=.*|[/:].*[,;]|-?[0-9.]{1,3}|--?[a-z-]*|::.*"
)


def read_setting(rule: Rule, match: re.Match[bytes]) -> tuple[str, list[Span]]:
    """Returns the kind of the setting that a rule matched, and where its value is if that is secret."""
    site = site_at(match.string, match.end("name"), match.end())
    name = judge_name(site.name)
    if name is None or regex(_NOT_A_SETTING).search(site.lead + site.name):
        return "", []
    before = regex(f"(?:{rule.before})$").search(site.lead)
    if not before:
        return "", []
    if earlier := before.groupdict().get("value"):
        start = match.end("name") - len(site.lead + site.name) + before.start("value")
        return name.kind, _if_secret(site, name, (start, start + len(earlier)))
    if rule.shape is Shape.MENTION:
        return name.kind, _mentioned(site, name)
    return name.kind, _value(site, name, rule.shape is Shape.PAIR)


def _if_secret(site: Site, name: Name, span: Span | None) -> list[Span]:
    return [span] if span and could_be_secret(name, site.text[span[0] : span[1]]) else []


def _mentioned(site: Site, name: Name) -> list[Span]:
    if b"is" in site.joint:
        found = regex(r"""["'`]?([^\s"'`]{6,200}?)["'`]?[.,]?(?!\S)""").match(site.text, site.at)
    else:
        is_first_cell = regex(r"(?:^|\|)[\w `*-]*$").search(site.lead)
        found = is_first_cell and regex(r'([^\s,`"]{6,200}+)`?(?: +\||[\r\n]|\Z)').match(site.text, site.at)
    if not found or not is_generated(found[1]):
        return []
    is_type = regex(r"(?i)\w+\(.*|.*[);]|(?:u?int|base|sha|utf|float)-?[0-9]+.*|[0-9]+-[a-z]+").fullmatch(found[1])
    return [] if is_type else _if_secret(site, name, found.span(1))


def _value(site: Site, name: Name, is_literal: bool) -> list[Span]:
    text = site.text
    if site.joint == b"=>" and site.starts_line and not read_quoted(text, site.at):
        site = site._replace(joint=b"=", at=site.at - 1)
    if site.joint.endswith(b">") and not site.joint.endswith(b"=>"):
        return _if_secret(site, name, read_element(text, site.at))
    # Compressed data holds a short name and an equals sign by chance.
    if len(site.name) < 8 and len(regex(CONTROL).findall(_around(site).replace(b"\x1b", b""))) > 16:
        name = name._replace(needs=Needs.LONG_GENERATED)
    if site.lead.endswith(b"${"):
        fallback = regex(r"[-=]([^\s{}$][^{}\r\n]{0,200})\}").match(text, site.at)
    else:
        fallback = regex(r"""["']?\$\{[\w.]+:[-=]?([^\s{}$?+][^{}\r\n]{0,200})\}""").match(text, site.at)
    if fallback or site.lead.endswith(b"${"):
        return _if_secret(site, name, fallback.span(1) if fallback else None)
    if anchor := regex(r"(?:&[\w-]+|!!(?:str|binary)) +").match(text, site.at):
        site = site._replace(at=anchor.end())
    if b":" in site.joint and (block := read_block(text, site.at)):
        return block if _if_secret(site, name, block[0]) else []
    if site.is_variable and site.starts_line and name.needs is Needs.ANYTHING:
        name = name._replace(needs=Needs.ANY_WORDS)
    if quoted := read_quoted(text, site.at):
        (start, end), closed = quoted
        return [(start, end)] if _is_quoted_secret(site, name, text[start:end], closed) else []
    value = read_bare(site)
    if name.needs is Needs.GENERATED and len(value) >= 8 and _is_configured(site, name):
        name = name._replace(needs=Needs.ANYTHING)
    if could_be_secret(name, value) and _is_bare_literal(site, name, value, is_literal):
        return [(site.at, site.at + len(value))]
    return []


def _is_configured(site: Site, name: Name) -> bool:
    """Whether a token or key stands where code does not put one, so that even a weak one counts."""
    if site.is_variable:
        return bool(regex(r"(?:TOKEN|KEY|SALT|_AUTH)$|._PASSWORD_").search(site.name)) and site.starts_line
    is_yaml = site.joint == b": " and site.starts_line and not site.name.istitle() and not _is_in_code(site)
    return is_yaml and (name.kind == "token" or site.name.isupper())


def _is_quoted_secret(site: Site, name: Name, value: bytes, closed: int) -> bool:
    if b"EXAMPLE" in value and site.joint.startswith((b'"', b"\\")):
        return False
    if b"PRIVATE KEY" in value or not could_be_secret(name, value.strip()):
        return False
    # In `"password=" + word + "&"`, the quotes close one string and open another.
    if regex(r"\s*[+.,%&|)][\s$]|[+.]\$?[A-Za-z_.]+[+.(]$|\.\w+\(|[),;]\W").match(value) and not regex(
        r"[!@#^&*]"
    ).search(value):
        return False
    if _is_translation(site, value):
        return False
    if b"\n" in site.joint and regex(r" ?:").match(site.text, closed):
        return False
    return is_generated(value[:HEAD]) or is_scrambled(value) or not _is_label(site, name, value, closed)


def _is_label(site: Site, name: Name, value: bytes, closed: int) -> bool:
    """Whether a quoted word names, translates or stands in for something, where a weak password might be."""
    is_operand = regex(r"\w| ?[+%] |===|\.(?:join|format)").match(site.text, closed)
    if is_operand or regex(r"""(?:\? *|\bcase )["']?$""").search(site.lead):
        return True
    is_entry = site.name.isupper() or b"=>" in site.joint or site.joint.startswith((b"'", b'"'))
    is_default = is_entry and value in (b"password", b"secret", b"mypassword")
    if not is_default and regex(_STOCK_WORD).fullmatch(value) and _is_in_code(site):
        return True
    letters = regex(r"[^a-z0-9]").sub(b"", value.lower())
    if letters in name.letters and regex(r"pass|secret|token|key").search(letters):
        is_constant = letters == name.letters and site.joint.strip() == b"=" and not site.name.islower()
        if is_constant or value not in (b"password", b"secret", b"pass"):
            return True
    if name.kind != "password" and regex(_NAME_OF_A_KEY).fullmatch(value):
        return True
    return name.letters in (b"pass", b"pw", b"pwd") and not regex(r"(?i)user|login|host").search(_around(site))


def _is_translation(site: Site, value: bytes) -> bool:
    """Whether it is made of words and stands among phrases, as in a table of an interface's messages."""
    if value.isascii() and b" " not in value and regex(r"[0-9]").search(value):
        return False
    values = regex(r"""(?:[\w"']:|=>?) +["']?([^\r\n"]{2,})""").findall(_around(site))
    phrases = sum(1 for other in values if regex(r"[a-z] [A-Za-z]{2}|[\x80-\xff]").search(other))
    is_lower_case_word = value.isascii() and value.islower() and b" " not in value
    if is_lower_case_word and regex(r"(?i)host|port\b|mail\W+\w+@").search(_around(site)):
        return False
    return site.joint != b"=" and phrases >= 3 and phrases >= len(values) * 0.6 and not site.name.isupper()


def _is_bare_literal(site: Site, name: Name, value: bytes, is_literal: bool) -> bool:
    """Whether a value without quotes is data, and not a variable, a type or an expression."""
    head, end = value[:HEAD], site.at + len(value)
    if regex(_SCRAMBLED_CODE).fullmatch(head):
        return False
    if head.startswith((b'"', b"'", b"`", b"-----")) or (site.name == b"PWD" and b";" not in site.lead):
        return False
    if site.joint == b"=" and site.lead.endswith((b"?", b"&", b";")):
        return not regex(_STOCK_WORD).fullmatch(head) or not _is_in_code(site)
    if site.starts_line:
        if is_scrambled(head) and b" " not in head:
            has_odd_sign = regex(r"[\w)][@#^~]|[a-z][0-9][!$]|[!$][0-9]\w").search(head)
            if has_odd_sign or not _is_in_code(site):
                return True
        if site.is_variable and not regex(r".*[,(]|[\w.]+[(\[].*[)\]]").fullmatch(head):
            return is_generated(head) or not regex(r"\s*\)").match(site.text, end)
        if head.endswith((b",", b";", b"{", b"(")):
            return False
    elif is_literal and regex(r"[A-Za-z_.]+,").fullmatch(head):
        return False
    if regex(_EXPRESSION).fullmatch(head) or site.name.startswith((b"self.", b"this.", b"cls.")):
        return False
    if is_generated(head):
        could_be_code = b"(" in head or regex(r"[A-Za-z_][A-Za-z_.]*[0-9]{0,3}[A-Za-z_.]*").fullmatch(head)
        return not could_be_code or not _is_in_code(site)
    if not site.is_variable and _is_in_code(site):
        return False
    if is_literal:
        return not regex(r"[a-z]+[.,:]?").fullmatch(head) or not regex(r" +[a-z]+ [a-z-]").match(site.text, end)
    if site.starts_line:
        return _is_whole_line_literal(site, name, head)
    return _is_inline_literal(site, name, head, site.text[end : end + 1])


def _is_whole_line_literal(site: Site, name: Name, value: bytes) -> bool:
    """The same for plain words that end a setting's own line."""
    if site.name.istitle() and site.joint.startswith(b":") and (b" " in value or name.kind != "password"):
        return False
    is_remark = regex(r"[#*;]|//").search(site.lead) or regex(r"(?!my ).*\b(?:password|token|key)\b").match(value)
    if b" " in value and is_remark:
        return False
    if _is_translation(site, value) or (name.kind == "token" and regex(r"[a-z]+(?:[A-Z][a-z]+)+").fullmatch(value)):
        return False
    if regex(r"(?:[A-Z][a-z]+)+(?:Str|String|Token|Key|Type)|[a-z_]+\.[a-z_.]+[a-z]").fullmatch(value):
        return not regex(r"(?i)pass|secret|token|key|str").search(value)
    joint = site.joint.strip(b"\"' \t")
    could_be_variable = regex(r"(?i)\w+(?:password|secret|token)|\w*key|\w+_\w+").fullmatch(value)
    if joint != b":" and site.joint != b"=" and could_be_variable:
        return b"." in site.name or bool(regex(r"(?m)^\[[\w .:-]+\]").search(site.text, 0, site.at))
    return joint in (b":", b"=") or (joint in (b":=", b"?=") and site.name.isupper())


def _is_inline_literal(site: Site, name: Name, value: bytes, after: bytes) -> bool:
    """The same for a plain word in the middle of a line."""
    if site.joint == b"=":
        if site.name.isupper() or site.name.startswith(b"-"):
            return not value.isupper()
        return name.kind != "token" and not regex(r"\(|, $|`$").search(site.lead) and after != b")"
    if site.joint != b": ":
        return False
    if regex(r"[:-] \{(?:[^{}]*,)? ?$").search(site.lead):
        return after in (b",", b"}", b" ")
    is_last = after in (b"", b"\r", b"\n") or b"| " in site.lead
    return is_last and b"password" in name.letters and bool(regex(r"(?:^|\| )(?:[\w-]+ ){0,2}$").search(site.lead))


def _around(site: Site) -> bytes:
    """Returns the text nearby, within the same block if it is Markdown."""
    before = site.text[max(site.at - _NEIGHBOURHOOD, 0) : site.at]
    return before.rpartition(b"```")[2] + site.text[site.at : site.at + _NEIGHBOURHOOD].partition(b"```")[0]


def _is_in_code(site: Site) -> bool:
    name_start = site.at - len(site.name + site.joint)
    if site.joint == b": " and regex(_YAML_LINE_ABOVE).search(site.text, max(name_start - 100, 0), name_start):
        return False
    return bool(regex(_CODE_LINE).search(_around(site)))
