"""Unified diffs in which a long line shows only the part round its change."""

from collections.abc import Iterator
from itertools import islice

from readroom.units import clipped

_CONTEXT = 2
_LINE_CHARACTERS = 200
_COMPARED_LINES = 50_000  # Past this, what lies between the first and last change is shown as replaced whole.

_Change = tuple[int, int, int, int]  # The start and end of the old lines, then of the new ones.


def _lines(text: str) -> list[str]:
    return text.split("\n" if "\n" in text else "\r")


def _changes(old: list[str], new: list[str]) -> list[_Change]:
    from rapidfuzz.distance import Indel, Postfix, Prefix

    head = Prefix.similarity(old, new)
    old, new = old[head:], new[head:]
    tail = Postfix.similarity(old, new)
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    if len(old) * len(new) > _COMPARED_LINES**2 // 10:
        from rapidfuzz.distance import Levenshtein

        if max(len(old), len(new)) > _COMPARED_LINES and Levenshtein.distance(old, new, score_cutoff=2000) > 2000:
            return [(head, head + len(old), head, head + len(new))]
        opcodes = Levenshtein.opcodes(old, new, score_hint=64)  # Needs little memory, at some cost in tidiness.
    else:
        opcodes = Indel.opcodes(old, new)
    changes: list[_Change] = []
    for tag, old_start, old_end, new_start, new_end in opcodes.as_list():
        if tag != "equal":
            if changes and changes[-1][1] == head + old_start:
                previous = changes.pop()
                old_start, new_start = previous[0] - head, previous[2] - head
            changes.append((head + old_start, head + old_end, head + new_start, head + new_end))
    return changes


def _changed_lines(sign: str, lines: list[str], others: list[str]) -> Iterator[str]:
    from rapidfuzz.distance import Prefix

    for index, line in enumerate(lines):
        if len(line) > _LINE_CHARACTERS and index < len(others):
            start = max(Prefix.similarity(line, others[index]) - _LINE_CHARACTERS // 3, 0)
            line = "…" * (start > 0) + line[start : start + _LINE_CHARACTERS + 1]
        yield sign + clipped(line.removesuffix("\r"), _LINE_CHARACTERS)


def unified(before: str, after: str) -> Iterator[str]:
    old, new = _lines(before), _lines(after)
    ended = [lines.pop() if not lines[-1] else None for lines in (old, new)]
    hunks: list[list[_Change]] = []
    for change in _changes(old, new):
        if hunks and change[0] - hunks[-1][-1][1] <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    for hunk in hunks:
        lead, trail = min(_CONTEXT, hunk[0][0]), min(_CONTEXT, len(old) - hunk[-1][1])
        position, new_start = hunk[0][0] - lead, hunk[0][2] - lead
        old_count, new_count = hunk[-1][1] + trail - position, hunk[-1][3] + trail - new_start
        yield f"@@ -{position + bool(old_count)},{old_count} +{new_start + bool(new_count)},{new_count} @@"
        for old_start, old_end, added_start, added_end in hunk:
            removed, added = old[old_start:old_end], new[added_start:added_end]
            yield from _changed_lines(" ", old[position:old_start], [])
            yield from _changed_lines("-", removed, added)
            yield from _changed_lines("+", added, removed)
            position = old_end
        yield from _changed_lines(" ", old[position : position + trail], [])
    if before and after and ended[0] != ended[1]:
        yield f"\\ The final newline was {'removed' if ended[1] is None else 'added'}"


def bounded(before: str, after: str, characters: int, skip: int = 0) -> list[str]:
    """The lines of the diff after the first `skip`, up to and including the one that passes `characters`."""
    lines = []
    for line in islice(unified(before, after), skip, None):
        lines.append(line)
        if (characters := characters - len(line) - 1) < 0:
            break
    return lines
