"""Finding secret values in bytes, whatever file they came from.

One pass finds every place where a rule's trigger starts. Each place is then judged alone, from a slice of bounded size
around it. So the time is linear, and a window of a large file is masked just as the whole file would be.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import re2

from readroom.policy.secret_rules import RULES, Rule, Shape
from readroom.policy.secret_settings import read_setting
from readroom.policy.secret_syntax import CONTROL, Span, is_documentation, line_before, read_kubernetes
from readroom.policy.secret_words import MASK, could_be_secret, is_placeholder, is_wordy, judge_name, regex

__all__ = ["MASK", "REACH", "Secret", "find_secrets", "is_secret_setting"]

REACH = 16 * 1024
"""Whether a byte is masked depends only on the bytes this near to it."""

_BEHIND = 2 * 1024
_TRIGGER = 256
_AHEAD = REACH - _BEHIND - _TRIGGER
# A slice ends after this many more triggers of its rule, or a text of nothing else would be read thousands of times.
_CROWD = 12
_MANY = 32
_TOKEN_LENGTH = 20

_BASE64 = r"(?:[A-Za-z0-9+/]++|\\/)"
# What stands between the lines of a key: line ends and their escapes, quotes, operators and comment marks.
_GLUE = (
    r"""(?:\\+[nrt]|\\u000[aAdD]|%0[AD]|<br ?/?>|&#x?\w{1,2};|[bru](?=["'])|[+/]+(?=[\s"'])|[^A-Za-z0-9+/\[-]"""
    r"|-(?!---)|(?:Proc-Type|DEK-Info|Version|Comment|Charset): (?:[^\r\n\\]*+)){0,400}+"
)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    continues: bool = False
    """Whether this is a later line of the value before it."""


def find_secrets(data: bytes, when_slow: Callable[[], None] | None = None) -> list[Secret]:
    """Returns the secret values in order. None overlaps another or holds a line end.

    `when_slow` is called, once, as soon as there are more candidates than can be judged in a millisecond or so.
    """
    found: list[Secret] = []
    for index, starts in _candidates(data, when_slow).items():
        for start, crowded in zip_longest(starts, starts[_CROWD:], fillvalue=len(data)):
            offset = max(start - _BEHIND, 0)
            text = data[offset : min(start + _AHEAD, crowded + _TRIGGER)]
            for kind, spans in _read(RULES[index], text, start - offset):
                for number, (first, end) in enumerate(_lines(text, spans)):
                    found.append(Secret(offset + first, offset + end, kind, number > 0))
    return _merged(found) if found else found


def is_secret_setting(name: str, value: str) -> bool:
    """Whether a cell holds a secret, going by the name of its column."""
    judged = judge_name(name[-200:].encode(errors="replace"))
    return judged is not None and could_be_secret(judged, value.strip().encode(errors="replace"))


def _candidates(data: bytes, when_slow: Callable[[], None] | None) -> dict[int, list[int]]:
    """Returns where each rule's trigger starts, by the rule's index."""
    starts: dict[int, list[int]] = {}
    position = seen = 0
    while trigger := _triggers().search(data, position):
        seen += 1
        if when_slow and seen == _MANY:
            when_slow()
        start = trigger.start()
        for index in _triggers_by_rule().Match(data[start : start + _TRIGGER]) or ():
            starts.setdefault(index, []).append(start)
        position = start + 1
    return starts


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.log_errors = False
    options.max_mem = 48 * 1024 * 1024  # A ceiling. Below about this, RE2 keeps discarding the states that it built.
    return options


@cache
def _triggers() -> Any:
    return re2.compile("|".join(f"(?:{rule.trigger})" for rule in RULES).encode(), _options())


@cache
def _triggers_by_rule() -> Any:
    triggers = re2.Set.MatchSet(_options())
    for rule in RULES:
        triggers.Add(rule.trigger.encode())
    triggers.Compile()
    return triggers


def _read(rule: Rule, text: bytes, at: int) -> list[tuple[str, list[Span]]]:
    match = regex(rule.pattern).match(text, at)
    if not match:
        return []
    if rule.shape in (Shape.SETTING, Shape.PAIR, Shape.MENTION):
        kind, spans = read_setting(rule, match)
        return [(kind, _without_examples(text, spans))]
    if rule.shape is Shape.KUBERNETES:
        return [(rule.kind, spans) for spans in read_kubernetes(text, at)]
    if rule.before:
        before = regex(f"(?:{rule.before})$").search(text, at - len(line_before(text, at)), at)
        if not before:
            return []
        if "value" in before.groupdict():
            match = before
    return [(rule.kind, _spans(rule.shape, match))]


def _spans(shape: Shape, match: re.Match[bytes]) -> list[Span]:
    text, at = match.string, match.start()
    if shape is Shape.ARMORED:
        return _key_lines(text, match.end())
    if shape is Shape.WRAPPED:
        behind = regex(r"[A-Za-z0-9+/]*+(?:[ \r\n]++[A-Za-z0-9+/]{60,}+)*+").match(text[:at][::-1])
        assert behind
        return _key_lines(text, at - behind.end())
    if shape is Shape.DER:
        size = text[at + 1] - 0x80
        if size < 0:
            return [(at, at + 2 + text[at + 1])]
        return [(at, at + 2 + size + int.from_bytes(text[at + 2 : at + 2 + size]))]
    value = match["value"]
    if regex(CONTROL).search(match[0]):
        return []
    if shape is Shape.JWK:
        is_secret = b"kty" in text
    elif shape is Shape.TOKEN:
        is_secret = not regex(r"[xX]{8}|0{16}|EXAMPLE|(?:^|[_/-])(?:your|YOUR)|^(?:[a-z]+[_./-]){2,}[a-z]+$").search(
            value[:200]
        )
    else:
        is_example_host = regex(r"(?i)@(?:[\w-]+\.)*example\.").match(text, match.end("value"))
        user = None if is_example_host else match.groupdict().get("user")
        is_secret = not is_placeholder(value) and not _is_example(user, value)
    return _without_examples(text, [match.span("value")]) if is_secret else []


def _without_examples(text: bytes, spans: list[Span]) -> list[Span]:
    """Drops a value that documentation shows, unless it is as long as a real token."""
    if spans and spans[0][1] - spans[0][0] < _TOKEN_LENGTH and is_documentation(text, spans[0][0]):
        return []
    return spans


def _is_example(user: bytes | None, password: bytes) -> bool:
    """Whether the two only show where a name and a password go, as in `user:password@host`."""
    if (user, password) == (b"scott", b"tiger"):
        return True
    if regex(r"[A-Z_]*PASS(?:WORD)?|foo|bar|\[?[a-z_]+\]+|x-oauth-basic|.").fullmatch(password):
        return True
    return bool(
        regex(r"(?i)\[?(?:my|db|proxy)?[_-]?(?:user(?:[_-]?name|id)?|login|name|u|foo|)\[?").fullmatch(user or b"")
        and regex(r"(?i)(?:my|db|proxy)?[_-]?(?:pass(?:word|wd|phrase)?|pwd?)").fullmatch(password)
    )


def _key_lines(text: bytes, start: int) -> list[Span]:
    """Returns the base64 from `start` on, as far as it looks like the body of a key."""
    step = regex(rf"{_GLUE}({_BASE64}++=*|(?<==)\w{{4}})")
    ending = regex(rf"(?:{_GLUE}[\w+/]{{4}})?{_GLUE}(?:-+ ?END|Private-MAC)")
    runs: list[Span] = []
    at = start
    while found := step.match(text, at):
        run = found[1]
        is_last = bool(ending.match(text, found.end())) and run != b"Private"
        if len(run) < 32 or (is_wordy(run) and not is_last and not runs):
            is_tail = regex(r"""[\r\n"'\\]|\Z""").match(text, found.end()) and not is_wordy(run)
            if not ((is_last or is_tail) if runs else (is_last and len(run) >= 8 and not is_placeholder(run))):
                if len(run) < 16 or is_wordy(run) or not runs:
                    break
            elif not is_last:
                runs.append(found.span(1))
                break
        runs.append(found.span(1))
        at = found.end()
    return _joined(text, runs + _prefixed_lines(text, at))


def _prefixed_lines(text: bytes, start: int) -> list[Span]:
    """Returns the rest of a key whose lines stand among other words, as in a log or a series of calls."""
    end = regex(r"---- ?(?:END [A-Z0-9 ]{0,24}(?:PRIVATE|SECRET) KEY|(BEGIN|END))").search(text, start)
    if not end or end[1]:
        return []
    runs: list[Span] = []
    for found in regex(r"(?<!\\)[A-Za-z0-9+/]{40,}=*").finditer(text, start, end.start()):
        if found.start() - (runs[-1][1] if runs else start) > 400 or is_wordy(found[0]):
            break
        runs.append(found.span())
    if runs:
        column = len(line_before(text, runs[-1][0]))
        last = regex(r"[^\r\n]*+[\r\n]++").match(text, runs[-1][1], end.start())
        if last and (tail := regex(r"[A-Za-z0-9+/]+=*").match(text, last.end() + column, end.start())):
            runs.append(tail.span())
    return runs


def _joined(text: bytes, runs: list[Span]) -> list[Span]:
    """Joins the runs that only escapes or spaces part, so that a key in one string is one value."""
    spans: list[Span] = []
    for start, end in runs:
        if spans and regex(r"(?:\\+[nr]|[ =])*").fullmatch(text, spans[-1][1], start):
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans


def _lines(text: bytes, spans: list[Span]) -> Iterator[Span]:
    for start, end in spans:
        for line in regex(r"[^\r\n]+").finditer(text, start, end):
            yield line.span()


def _merged(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(
        found, key=lambda secret: (secret.start, not secret.continues, secret.kind.islower(), secret.kind)
    ):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged
