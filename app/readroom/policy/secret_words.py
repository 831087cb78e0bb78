"""Judging a setting by its words: whether its name promises a secret, and whether its value could be one."""

import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from readroom.policy.secret_rules import SECRET_KEY, SECRET_TOKEN, TRAILERS

MASK = b"[secret]"
HEAD = 200
"""A long value is judged by this many of its first bytes."""


@cache
def regex(pattern: str) -> re.Pattern[bytes]:
    """Compiles on first use, since most patterns are never needed and all would slow the server's start."""
    return re.compile(pattern.encode())


class Needs(Enum):
    """What a value must be to count as a secret under some name."""

    ANY_WORDS = auto()  # Even a sentence.
    ANYTHING = auto()
    GENERATED = auto()
    LONG_GENERATED = auto()


class Name(NamedTuple):
    kind: str
    needs: Needs
    letters: bytes


_PASSWORD = r"(?!nopass|your|wrong|change)\w*pass(?:word|wd|phrase|wort)|passcode"
_SHORT_PASSWORD = r"(?:db|ssh|smtp|require|key|store|user|admin|root)?pass|(?:db)?pwd|(?:root|bind)?pw|masterauth"
# A word earlier in a name that makes it a flag, a label or the name of something else.
_ABOUT = (
    r"is|has|show|hide|use|ask|prompt|allow|enable|require|requires|forgot|forgotten|change|reset|invalid|incorrect"
    r"|wrong|missing|enter|confirm|label|lbl|field|param|attr|attribute|prop|column|col|header|err|error|msg|message"
    r"|type|icon|no|existing|public|pub|publishable|site|hashed|oid|on|get|id|url|status|help|radio|modified"
)
_PLAIN_KEY = (
    r"primary|foreign|sort|partition|cache|row|object|s|blob|socket|unit|keyword|action|forward|backward|registration|idempotency|routing|host|gpg|lookup|storage|translation|map"
    r"|hash|unique|index|dedup|search|product|project|issue|page|next|continuation|pagination|sync|cancel|client|request|meta"
    r"|lock|creation|update|change|starting|input|output|import|export|device|verification|confirmation|grant"
)
_NOT_A_PASSWORD = (
    r"first|second|last|next|single|one|two|multi|render|low|high|band|by|proxy|fastcgi|uwsgi|scgi|grpc|all|any|need"
)
_ABOUT_AFTER = (
    r"url|uri|file|path|dir|id|ids|name|names|type|len|length|size|min|max|count|ttl|expiry|expires|expiration|header"
    r"|field|env|var|arn|ref|hash|prefix|suffix|regex|pattern|endpoint|format|version|algorithm|sha|sha256|fingerprint"
    r"|chars|namespace|hasher|encoder|policy|method|mode|backend|provider|at|on|by|date|time|days|status|hint|const"
    r"|uuid"
)


@lru_cache(maxsize=4096)
def judge_name(name: bytes) -> Name | None:
    words = [word.lower() for word in regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(name)]
    letters = b"".join(words)
    while words and regex(f"{TRAILERS}|b").fullmatch(words[-1]):
        words.pop()
    # Only the last part of a dotted name says what it is about: `error.mail.password` is still a password.
    own = {word.lower() for word in regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+").findall(name.rpartition(b".")[2])}
    for end in range(len(words), max(len(words) - 3, 0), -1):
        if regex(_ABOUT_AFTER).fullmatch(words[end - 1]):
            return None
        if judged := _judge_words(words[:end], name.isupper()):
            kind, needs = judged
            is_about = any(regex(_ABOUT).fullmatch(word) for word in words[: end - 1] if word in own)
            if is_about and kind != "password":
                return None
            if needs is Needs.ANYTHING and (is_about or end < len(words)):
                needs = Needs.GENERATED
            return Name(kind, needs, letters)
    return None


def _judge_words(words: list[bytes], upper: bool) -> tuple[str, Needs] | None:
    last, joined = words[-1], b"".join(words)
    previous = words[-2] if len(words) > 1 else b""
    if last in (b"pass", b"pwd", b"pw"):
        if regex(_NOT_A_PASSWORD).fullmatch(previous):
            return None
        return "password", Needs.ANYTHING
    if regex(f"{_PASSWORD}|{_SHORT_PASSWORD}").fullmatch(last):
        return "password", Needs.ANYTHING
    if last == b"psk":
        return "key", Needs.ANYTHING if previous in (b"", b"wpa", b"wifi", b"ipsec", b"vpn") else Needs.LONG_GENERATED
    if last.endswith(b"secret"):
        return "secret", Needs.ANYTHING
    if regex(f"{SECRET_KEY}$").search(joined):
        return "key", Needs.ANYTHING
    if regex(f"{SECRET_TOKEN}$").search(joined):
        return "token", Needs.ANYTHING
    if joined.endswith(b"clientkey"):
        return "key", Needs.LONG_GENERATED
    if regex(_PLAIN_KEY).fullmatch(previous):
        return None
    if last.endswith(b"token"):
        return "token", Needs.GENERATED
    if last in (b"auth", b"authorization", b"credential", b"credentials"):
        return "credentials", Needs.GENERATED
    if last in (b"key", b"salt", b"presharedkey"):
        return "key", Needs.GENERATED if upper and previous else Needs.LONG_GENERATED
    return None


_REFERENCE = (
    r"\$\{[\w.:-]+\}.*|\$?\{\{.*\}\}|\$\(.*\)|\$[A-Z_][A-Z0-9_]*|ENC[\[(].*|\$ANSIBLE_VAULT.*|[a-z+]+://.*|[A-Za-z]:\\.*"
    r"|(?:op|vault|env|file|ref\+\w+|secret|ssm|arn|classpath):.*|projects/.*/secrets/.*|#[0-9a-fA-F]{6}|[~^]?[0-9]{1,2}(?:\.[0-9]{1,2}){2}"
    r"|(?:~|\.\.?|/(?:run|etc|var|home|usr|opt|tmp|path|dev|mnt|srv|app|root|bin|Users))/.*"
    r"|[\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|p12|pfx|jks|html|php|js|py|png|svg)"
)
# Marks of a template or a pattern, which a random password can also hold by chance.
_TEMPLATE = (
    r"(?s).*(?:\$\{|\$\(|\{\{|\{\$|\{%|<%|<\?|#\{|%\(\w+\)|%\{|\$env:|(?<![A-Za-z0-9])%(?:[0-9]\$)?[svqr]\b"
    r"|\{[\w.\[\]!:()]*\}|\[(?:a-z|A-Z|0-9|-1\])).*|\$[a-z_][A-Za-z_]*[0-9]?\\?|\$[0-9]|%[\w.():]+%|@\w+@|__\w+__|<.*>"
    r"|&lt;.*|\[[A-Za-z _-]*\]|\(.*\)|:[a-z_]+|#!/.*"
)
_PLACEHOLDER = (
    r"(?is)[^A-Za-z0-9\x80-\xff]*|[x*.#_ -]+|.*(?:xxxxx|\*\*\*|\.\.\.|\xe2\x80[\xa2\xa6]|redacted|placeholder).*"
    r"|(?:.*[\W_])?(?:your|insert|replace|enter)(?:[\W_][a-z_ .-]*|pass.*|api.*|secret.*|token.*|me)|.*[\W_]here"
    r"|true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|n/a|todo|tbd|fixme|required|optional|enabled"
    r"|disabled|auto|hidden|masked|filtered|str|string|bytes|bool|boolean|int|integer|number|text|any|object|value"
    r"|incomplete|string\?|str \| none|seconds|minutes|hours|days|include|omit|same-origin|inherit|read|write"
    r"|fail|failed|passed|notasecret|my_?token[0-9]?|-?anonymous@|(?:files|compat) .*"
    r"|id_(?:rsa|ed25519)|(?-i:CHANGE_?ME)"
)
_SECRET_WORD = r"(?i)pass(?:w|phrase|\b)|pwd|secret|token|key|credential|auth"


def is_placeholder(value: bytes) -> bool:
    """Whether the value stands for a secret that is kept elsewhere, or for none."""
    head = value[:HEAD]
    if MASK in value or regex(_REFERENCE).fullmatch(head):
        return True
    if is_scrambled(head):
        return bool(regex(r"(?i)xxxxx|\*\*\*\*|\.\.\.|^(?:\\u[0-9a-f]{4})+$").search(head))
    return bool(regex(_TEMPLATE).fullmatch(head) or regex(_PLACEHOLDER).fullmatch(head))


def is_scrambled(value: bytes) -> bool:
    """Whether letters, digits and signs alternate in it as only chance makes them."""
    turns = r"[A-Za-z](?=[0-9])|[0-9](?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))|[!@#^&*~;](?=[A-Za-z0-9])|\w(?=[!@#^&*~])"
    head = value[:HEAD]
    if len(regex(turns).findall(head)) >= max(3, len(head) // 8):
        return True
    signs = set(regex(r"[!@#$%^&*+=?~|]").findall(head))
    return len(signs) >= 3 and not regex(r"[\s\x80-\xff\\]|[a-z]{4}\W.*[a-z]{4}\W.*[a-z]{4}\W|^\W*$").search(head)


def is_wordy(value: bytes) -> bool:
    """Whether it is made mostly of words, as a name in code is and a generated value is not."""
    head = value[:HEAD]
    in_words = sum(
        map(len, regex(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z0-9])|^V[0-9](?=[A-Z][a-z]{3})|[_ ./:-]").findall(head))
    )
    if regex(r"[0-9]").search(head):
        return in_words >= len(head) * 0.8 and bool(regex(r"[_ ./:-]|[a-z]{3}[A-Z][a-z]{3}").search(head))
    return in_words >= len(head) * 0.75 and not is_scrambled(head)


def is_generated(value: bytes) -> bool:
    """Whether it looks made to be a secret: letters with digits or signs, or letters that form no words."""
    if (
        len(value) < 6
        or not regex(r"[A-Za-z]").search(value)
        or regex(r"[\s\x80-\xff]|^0x[0-9a-fA-F_]{1,16}\w?$").search(value)
    ):
        return False
    if regex(r"[A-Za-z0-9][!@#$%^&]").search(value):
        return not regex(r"[\\(\[]").search(value) or is_scrambled(value)
    return not is_wordy(value) and (len(value) >= 20 or bool(regex(r"[0-9](?!\*)").search(value)))


def is_prose(value: bytes) -> bool:
    """Whether it reads as a label or a sentence. A passphrase has no grammar, and is not about passwords."""
    if regex(
        r"Pass(?:word|wort|phrase|ord)|Contrase\S+a|Senha|Wachtwoord|Kennwort|Secret|Token|Has..o|Heslo"
    ).fullmatch(value):
        return True
    if not value.isascii() and not regex(r"[0-9_@#$]").search(value):
        return b" " in value or not regex(r"[a-z]").search(value) or value[:1].isupper()
    if b" " not in value and (value.isascii() or len(value) <= 80):
        return bool(regex(r"[A-Za-z\x80-\xff'-]+:|API-\w+|V[0-9](?:[A-Z][a-z]+){2,}").fullmatch(value))
    if (len(value) > 80 and (b" " in value or not value.isascii())) or regex(r"</\w{3,}>|^API ").search(value):
        return True
    if is_scrambled(value) and value.count(b" ") < len(value) / 8:
        return False
    if regex(r"[a-z][.:?]\s*$|\b(?:is|was|the|an?|to|of|for|if|or|not|must|be)\s").search(value):
        return True
    if regex(r"(?i)(?:invalid|incorrect|wrong|missing|new|old|current|enter|user|http|api) |.* required").match(value):
        return True
    is_passphrase = regex(r"(?:[A-Za-z]{4,} ){3,}[A-Za-z]+").fullmatch(value)
    return not is_passphrase and bool(regex(r"[A-Z][a-z]* [^0-9]*").fullmatch(value))


def names_something(value: bytes) -> bool:
    """Whether it is itself the name of a secret, like `DB_PASSWORD` or `X-Api-Key`."""
    return bool(
        regex(r"[A-Za-z_][A-Za-z_.:/-]*").fullmatch(value)
        and regex(_SECRET_WORD).search(value)
        and regex(
            r"[A-Z]_[A-Z]|^X-|^x-|[a-z][.:/][a-z]|^(?:PASSWORD|PWD|SECRET|TOKEN|APIKEY)$|^_|[a-z]Key$|field$|[_-]name$"
        ).search(value)
    )


def could_be_secret(name: Name, value: bytes) -> bool:
    """Whether a literal value is a secret under this name."""
    if len(value) < 3 or is_placeholder(value):
        return False
    if name.needs is Needs.ANY_WORDS:
        return not names_something(value[:HEAD])
    if b"EXAMPLE" in value and (name.needs is not Needs.ANYTHING or name.kind == "token"):
        return False
    if name.needs is Needs.ANYTHING:
        return not is_prose(value[:HEAD]) and not names_something(value[:HEAD])
    if regex(
        r"(?:ssh-|ecdsa-|sha[0-9]+[-:]|pk_|age1|LS0tLS1CRUdJTiB[DQ]|MII|MFkw|[A-Z]?[0-9.]+$|-----|[A-Z0-9-]+-(?:MD5|SHA))"
    ).match(value):
        return False
    if name.needs is Needs.GENERATED:
        if name.kind != "password" and len(value) < 8:
            return False
        return is_generated(value[:HEAD]) or (b"-secret" in value and b" " not in value)
    # A bare "key" is more often an identifier, whose parts hyphens join.
    if name.letters == b"key" and (value.count(b"-") >= 3 or len(value) < 24):
        return False
    return bool(regex(r"(?:base64:)?[\w+/=-]{16,}").fullmatch(value)) and is_generated(value[:HEAD])
