"""Exact replacements in text. Only line ends and Unicode forms are matched loosely."""

import heapq
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from readroom import limits
from readroom.errors import Conflict, Refusal, TooLarge
from readroom.formats.text.masking import MASK_TEXT
from readroom.formats.text.patterns import Pattern
from readroom.formats.text.secret_edits import Concealed
from readroom.formats.text.styles import with_line_end
from readroom.names import composed, unicode_forms
from readroom.units import clipped, size_text

_LINES_NAMED = 10
_LINES_SHOWN = 30
_CHARACTERS_SHOWN = 400
_PENDING_MARKS = re.compile(r"\{--[^{}]*--\}|\{>>[^{}]*<<\}|\{\+\+|\+\+\}")  # Without them, changes read as accepted.


class Edit(NamedTuple):
    old_text: str
    new_text: str
    replace_all: bool


def _check_growth(size: int) -> None:
    if size > 2 * limits.EDITED_BYTES:
        raise TooLarge(f"The result would be larger than {size_text(2 * limits.EDITED_BYTES)}.")


def _exact_spans(text: str, old: str, line_end: str, *, overlapping: bool) -> Iterator[tuple[int, int]]:
    if line_end == "mixed" and "\n" in old:
        regex = re.compile(r"(?<!\r)(?:\r\n|\n)".join(map(re.escape, re.split("\r?\n", old))))
        position = 0
        while match := regex.search(text, position):
            yield match.span()
            position = match.start() + 1 if overlapping else match.end()
        return
    old = with_line_end(old, line_end)
    start = text.find(old)
    while start >= 0:
        yield start, start + len(old)
        start = text.find(old, start + (1 if overlapping else len(old)))


def _spans(text: str, old: str, line_end: str, *, overlapping: bool) -> Iterator[tuple[int, int]]:
    """Where `old` is, in any Unicode form, without parting a letter from its accent."""
    forms = unicode_forms(old)
    position = 0
    for start, end in heapq.merge(*(_exact_spans(text, form, line_end, overlapping=overlapping) for form in forms)):
        across = text[end - 1 : end + 1]
        if start >= position and len(composed(across)) >= len(across):
            yield start, end
            position = start + 1 if overlapping else end


def _with_ends_of(old: str, new: str, added_end: str) -> str:
    """In a file with mixed line ends, the lines of `new` keep those of the lines that they replace."""
    ends, old_lines, lines = re.findall("\r?\n", old), re.split("\r?\n", old), re.split("\r?\n", new)
    kept = min(len(ends), len(lines) - 1)
    lead = next((index for index in range(kept) if lines[index] != old_lines[index]), kept)
    ends[lead : len(ends) - (kept - lead)] = [added_end] * (len(lines) - 1 - kept)
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def replace_every(text: str, old: str, new: str, line_end: str) -> tuple[str, int]:
    if (line_end != "mixed" or "\n" not in old + new) and unicodedata.is_normalized("NFC", text):
        old, new = with_line_end(composed(old), line_end), with_line_end(new, line_end)
        count = text.count(old)
        _check_growth(len(text) + count * (len(new) - len(old)))
        return text.replace(old, new), count
    parts, position, size, line_break = [], 0, len(text), -1
    for start, end in _spans(text, old, line_end, overlapping=False):
        if line_break < start:
            line_break = found if (found := text.find("\n", start)) >= 0 else len(text)
        own_end = "\r\n" if text[line_break - 1] == "\r" else "\n"
        fitted = _with_ends_of(text[start:end], new, own_end) if line_end == "mixed" else with_line_end(new, line_end)
        parts += [text[position:start], fitted]
        position, size = end, size + len(new) - (end - start)
        _check_growth(size)
    return "".join([*parts, text[position:]]), len(parts) // 2


def _check_matches(text: str, edit: Edit, line_end: str) -> None:
    if not edit.old_text:
        raise Refusal("old_text is empty. To add to the end of a file, use write_file with append.")
    spans = list(islice(_spans(text, edit.old_text, line_end, overlapping=True), _LINES_NAMED + 1))
    if not spans:
        raise Conflict("old_text was not found. " + closest_text(text, edit.old_text, line_end))
    if len(spans) > 1 and not edit.replace_all:
        newline = "\r" if line_end == "\r" else "\n"
        lines = ", ".join(str(text.count(newline, 0, start) + 1) for start, _ in spans[:_LINES_NAMED])
        more = " and more" if len(spans) > _LINES_NAMED else ""
        raise Conflict(
            f"old_text occurs more than once, at lines {lines}{more}. "
            "Add the text round the one you mean, or set replace_all."
        )


def apply_edit(text: str, edit: Edit, line_end: str, concealed: Concealed) -> str:
    try:
        _check_matches(*_comparable(text, edit, concealed), line_end)
    except Conflict as conflict:
        raise Conflict(concealed.shown(str(conflict))) from None
    return replace_quoted(text, edit, line_end, concealed)[0]


def _comparable(text: str, edit: Edit, concealed: Concealed) -> tuple[str, Edit]:
    if not concealed:
        return text, edit
    return concealed.alike(text), edit._replace(old_text=concealed.alike(edit.old_text))


def replace_quoted(text: str, edit: Edit, line_end: str, concealed: Concealed) -> tuple[str, int]:
    """Replace each occurrence of text as it was read. Masks in it stand for whichever values are there."""
    if not concealed or MASK_TEXT not in edit.old_text:
        return replace_every(text, edit.old_text, edit.new_text, line_end)
    alike, quoted = _comparable(text, edit, concealed)
    parts, position = [], 0
    for start, end in _spans(alike, quoted.old_text, line_end, overlapping=False):
        old = text[start:end]
        parts += [text[position:start], replace_every(old, old, concealed.carried(old, edit.new_text), line_end)[0]]
        position = end
        _check_growth(len(text) + len(parts) // 2 * len(edit.new_text))
    return "".join([*parts, text[position:]]), len(parts) // 2


def _part_like(needle: str, line: str) -> str:
    """A paragraph is one line, and what was meant may be far from its start."""
    from rapidfuzz import fuzz

    if len(line) <= _CHARACTERS_SHOWN:
        return line
    like = fuzz.partial_ratio_alignment(needle, line[:4000], score_cutoff=60)
    if like is None or like.dest_end < _CHARACTERS_SHOWN - 50:
        return clipped(line, _CHARACTERS_SHOWN)
    return "…" + clipped(line[like.dest_start - 100 :], _CHARACTERS_SHOWN)


def closest_text(text: str, old: str, line_end: str) -> str:
    from rapidfuzz import fuzz, process

    lines = text.split("\r" if line_end == "\r" else "\n")
    wanted = old.strip("\r\n").split("\n")
    anchor = max(range(len(wanted)), key=lambda index: len(wanted[index].strip()))
    needle = wanted[anchor].strip()[:200]
    stripped = [_PENDING_MARKS.sub("", line.strip()[:2000]) for line in lines]
    candidates = process.extract(needle, stripped, scorer=fuzz.ratio, limit=20, score_cutoff=55) or process.extract(
        needle,
        [line if len(line) > len(needle) else "" for line in stripped[:20_000]],
        scorer=fuzz.partial_ratio,
        limit=1,
        score_cutoff=80,
    )
    if not candidates or not needle:
        return "Nothing like it is in the file. Read the file again."

    def window(index: int) -> tuple[int, list[str]]:
        first = max(index - anchor, 0)
        return first, [_part_like(needle, line.removesuffix("\r")) for line in lines[first : first + len(wanted)]]

    windows = [window(candidate[2]) for candidate in candidates]
    first, closest = max(windows, key=lambda item: fuzz.ratio("\n".join(item[1])[:4000], old[:4000]))
    hint = " It differs only in white space." if "".join(closest).split() == "".join(wanted).split() else ""
    return f"The closest text starts at line {first + 1}.{hint} Copy it exactly:\n" + "\n".join(closest[:_LINES_SHOWN])


def replace_matches(text: str, pattern: Pattern, replacement: str, line_end: str) -> tuple[str, int]:
    r"""Replace each match, line by line. `replacement` may hold \1, \g<name>, \n and \t."""
    template = _template(pattern, replacement)
    newline = b"\r" if line_end == "\r" else b"\n"
    lines = text.encode().split(newline)
    bare = [line.removesuffix(b"\r") for line in (lines if lines[-1] else lines[:-1])]
    count, size = 0, len(text)
    for index, _, _ in pattern.lines(b"\n".join(bare)) if bare else ():
        line, ending = bare[index], lines[index][len(bare[index]) :]
        own_end = ending + newline if index < len(lines) - 1 else b"\r\n" if line_end == "\r\n" else newline
        parts: list[bytes] = []
        position = 0
        for groups in pattern.matches(line):
            start, end = groups[0]
            if parts and end == position:  # As in sed and RE2: no empty match straight after a match.
                continue
            pieces = [line[slice(*groups[p])] if isinstance(p, int) else p.replace(b"\n", own_end) for p in template]
            parts += [line[position:start], *pieces]
            position, count, size = end, count + 1, size + sum(map(len, pieces)) - (end - start)
            _check_growth(size)
        lines[index] = b"".join([*parts, line[position:], ending])
    return newline.join(lines).decode(errors="replace"), count


def _template(pattern: Pattern, replacement: str) -> list[bytes | int]:
    escapes = {r"\n": "\n", r"\t": "\t", "\\\\": "\\", r"\$": "$"}
    template: list[bytes | int] = []
    for token in re.finditer(
        r"\\([0-9])|\\g<(\w{1,60})>|\$\{?([1-9])|\\.|[^\\$]+|.", with_line_end(replacement, "\n"), re.S
    ):
        if token[3] and int(token[3]) <= pattern.group_count:
            raise Refusal(rf"Write group {token[3]} as \{token[3]} in the replacement, or a dollar sign as \$.")
        if name := token[1] or token[2]:
            group = int(name) if name.isdecimal() else pattern.group_names.get(name.encode())
            if group is None or group > pattern.group_count:
                raise Refusal(f"The replacement uses group {name}, which the pattern does not have.")
            template.append(group)
        else:
            template.append(escapes.get(token[0], token[0]).encode())
    return template
