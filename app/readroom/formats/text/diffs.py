"""Unified diffs in which a long line shows each of its changes, and leaves out only text that stayed the same.

A row that starts with a backslash is no line of the file. With + or - next, it continues the row above. With a space
next, it tells of a change that cannot be seen.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from readroom.units import clipped, counted

ROW_CHARACTERS = 800

_CONTEXT = 2
_SHORT_LINE = 200
_CONTEXT_CHARACTERS = 60
_COMPARED_LINES = 50_000  # Past this, what lies between the first and last change is shown as replaced whole.
_WORD = re.compile(r"\w{1,30} ?|.", re.DOTALL)
_BOM = "\ufeff"

_Change = tuple[int, int, int, int]  # The start and end of the old items, then of the new ones.
_Span = tuple[int, int]


class _Lines(NamedTuple):
    texts: list[str]
    ends: list[str | None]  # The name of each line's end. The last line may have none.


def _lines(text: str) -> _Lines:
    separator, name = ("\n", "LF") if "\n" in text else ("\r", "CR")
    *texts, rest = text.removeprefix(_BOM).split(separator)
    ends: list[str | None] = [name] * len(texts)
    if "\r\n" in text:
        ends = ["CRLF" if line.endswith("\r") else name for line in texts]
        texts = [line.removesuffix("\r") for line in texts]
    if rest:
        texts.append(rest.removesuffix("\r"))
        ends.append("CR" if rest.endswith("\r") else None)
    return _Lines(texts, ends)


def changes_of(old: list[str], new: list[str]) -> list[_Change]:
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


def _differing_spans(old: str, new: str) -> tuple[list[_Span], list[_Span]]:
    """Where two lines differ, in each of them."""
    from rapidfuzz.distance import Postfix, Prefix

    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    old_words, new_words = (_WORD.findall(line, head, len(line) - tail) for line in (old, new))
    old_at, new_at = (list(accumulate(map(len, words), initial=head)) for words in (old_words, new_words))
    changes = changes_of(old_words, new_words)
    return (
        [(old_at[start], old_at[end]) for start, end, _, _ in changes],
        [(new_at[start], new_at[end]) for _, _, start, end in changes],
    )


def _excerpt(line: str, spans: list[_Span]) -> str:
    """The spans with some text round each, and an ellipsis for each longer stretch between."""
    pieces, shown_to = [], 0
    for start, end in spans:
        if start - shown_to > 2 * _CONTEXT_CHARACTERS:
            pieces.append("…")
            shown_to = start - _CONTEXT_CHARACTERS
        pieces.append(line[shown_to : end + _CONTEXT_CHARACTERS])
        shown_to = end + _CONTEXT_CHARACTERS
    rest = line[shown_to:]
    return "".join([*pieces, "…" if len(rest) > _CONTEXT_CHARACTERS else rest])


def _rows(sign: str, line: str) -> Iterator[str]:
    yield sign + line[:ROW_CHARACTERS]
    for start in range(ROW_CHARACTERS, len(line), ROW_CHARACTERS):
        yield "\\" + sign + line[start : start + ROW_CHARACTERS]


def _changed_rows(removed: list[str], added: list[str]) -> Iterator[str]:
    added = added.copy()
    for index, line in enumerate(removed):
        if index < len(added) and max(len(line), len(added[index])) > _SHORT_LINE and line != added[index]:
            old_spans, new_spans = _differing_spans(line, added[index])
            line, added[index] = _excerpt(line, old_spans), _excerpt(added[index], new_spans)
        yield from _rows("-", line)
    for line in added:
        yield from _rows("+", line)


def _context_rows(lines: list[str]) -> Iterator[str]:
    return (" " + clipped(line, _SHORT_LINE) for line in lines)


def _hunks(changes: list[_Change]) -> list[list[_Change]]:
    hunks: list[list[_Change]] = []
    for change in changes:
        if hunks and change[0] - hunks[-1][-1][1] <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    return hunks


def _hunk_rows(old: list[str], new: list[str], hunk: list[_Change], first_line: int) -> Iterator[str]:
    def numbered(start: int, count: int) -> str:
        """An empty range is named by the line before it."""
        return f"{first_line + start if count else first_line + start - 1},{count}"

    lead, trail = min(_CONTEXT, hunk[0][0]), min(_CONTEXT, len(old) - hunk[-1][1])
    position, new_start = hunk[0][0] - lead, hunk[0][2] - lead
    old_count, new_count = hunk[-1][1] + trail - position, hunk[-1][3] + trail - new_start
    yield f"@@ -{numbered(position, old_count)} +{numbered(new_start, new_count)} @@"
    for old_start, old_end, added_start, added_end in hunk:
        yield from _context_rows(old[position:old_start])
        yield from _changed_rows(old[old_start:old_end], new[added_start:added_end])
        position = old_end
    yield from _context_rows(old[position : position + trail])


def _line_end_rows(old: _Lines, new: _Lines, changes: list[_Change], first_line: int) -> Iterator[str]:
    changed: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    old_start = new_start = 0
    # Each stretch is lines that stayed and then a change, whose old and new lines pair up as far as they go.
    for _, old_end, _, new_end in [*changes, (0, len(old.ends), 0, len(new.ends))]:
        pairs = zip(old.ends[old_start:old_end], new.ends[new_start:new_end], strict=False)
        for number, (was, now) in enumerate(pairs, first_line + new_start):
            if was != now and was and now:
                changed[was, now].append(number)
        old_start, new_start = old_end, new_end
    for (was, now), numbers in changed.items():
        yield f"\\ Line ends changed from {was} to {now} on {counted(len(numbers), 'line')}, from line {numbers[0]}"


def unified(before: str, after: str, *, first_line: int = 1) -> Iterator[str]:
    """`first_line` is the number, in the file, of the first line of both texts."""
    old, new = _lines(before), _lines(after)
    changes = changes_of(old.texts, new.texts)
    for hunk in _hunks(changes):
        yield from _hunk_rows(old.texts, new.texts, hunk, first_line)
    if "\r" in before or "\r" in after:
        yield from _line_end_rows(old, new, changes, first_line)
    if old.ends and new.ends and bool(old.ends[-1]) != bool(new.ends[-1]):
        yield f"\\ The final newline was {'added' if new.ends[-1] else 'removed'}"
    if before.startswith(_BOM) != after.startswith(_BOM):
        yield f"\\ The byte order mark was {'added' if after.startswith(_BOM) else 'removed'}"


def bounded(before: str, after: str, characters: int, skip: int = 0, *, first_line: int = 1) -> list[str]:
    """The rows of the diff after the first `skip`, up to and including the one that passes `characters`."""
    rows = []
    for row in islice(unified(before, after, first_line=first_line), skip, None):
        rows.append(row)
        if (characters := characters - len(row) - 1) < 0:
            break
    return rows
