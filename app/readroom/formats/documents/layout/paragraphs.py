"""Lines into blocks, in which the lines that only wrapped are joined again."""

import bisect
import itertools
import re
import statistics
from operator import attrgetter

from readroom.formats.documents.layout.boxes import Block, bounds
from readroom.formats.documents.layout.hyphens import HYPHENS, LINE_END
from readroom.formats.documents.layout.lines import LIST_MARK, UNSPACED, Phrase, columns_in
from readroom.formats.documents.layout.right_to_left import reads_right_to_left

_SENTENCE_END = re.compile(r"[.!?:。！？：؟][\"'”’)]?$")
_ENTRY = re.compile(r"(?:\. ?){5}|\[field ")  # Of a table of contents, or of a form.
_CLOSED = re.compile(r"(?:_{5}|[{}]|\w\(.*\);)$")  # A blank to fill in, or code.
_STATEMENT = re.compile(r"(?:\$|>>>|//|#) |[\w.]{3,} = |[\w.]+\(.*\)[;:]?$")
_CODE = re.compile(r"[{}=<>_#$\\|*]|\w[(\[]|\S {3}|^-|//")
_LABEL = re.compile(r"[^\W\d][\w ]{0,24}[:：]")
_HANGUL = re.compile("[가-힣]{2}")

# In ems.
_USUAL_PITCH, _WIDEST_PITCH = 1.75, 2.7
_NARROWEST_COLUMN = 11

_OPEN_BLOCKS = 12
_BASELINE = attrgetter("baseline")


def text_blocks(lines: list[Phrase], page_width: float) -> list[Block]:
    blocks = []
    lines = sorted(lines, key=_BASELINE)
    for stack in _stacks(lines):
        left, top, right, bottom = bounds(stack)
        margin = _margin(stack, lines, right)
        paragraphs = _paragraphs(stack, margin, page_width)
        prose = sum(map(bool, paragraphs)) < len(stack)
        last = stack[-1]
        unfinished = prose and right - last.right < 4 * last.size and not _SENTENCE_END.search(last.text)
        blocks.append(
            Block(left, top, right, bottom, "\n".join(paragraphs), stack[0].first, last.size, prose, unfinished)
        )
    return blocks


def page_text(blocks: list[Block]) -> str:
    """A paragraph that goes on at the top of the next column is joined too."""
    parts = [block.text for block in blocks[:1]]
    for before, block in itertools.pairwise(blocks):
        same_size = abs(block.size - before.size) < 0.05 * block.size
        goes_on = block.text[0].islower() or (block.prose and UNSPACED.match(block.text))
        if (
            before.unfinished
            and same_size
            and block.top < before.bottom
            and goes_on
            and not LIST_MARK.match(block.text)
        ):
            parts.append(joint(before.text, block.text))
        else:
            parts.append("\n\n")
        parts.append(block.text)
    return "".join(parts)


def _stacks(lines: list[Phrase]) -> list[list[Phrase]]:
    """Lines of one size that stand close under each other."""
    # Lines that begin in mid-sentence show the spacing within a paragraph, which may be double.
    pitches = [
        pitch
        for above, line in itertools.pairwise(lines)
        if line.text[0].islower() or UNSPACED.match(line.text)
        if 1 < (pitch := (line.baseline - above.baseline) / line.size) < _WIDEST_PITCH
        if not _SENTENCE_END.search(above.text)
    ]
    widest = max(_USUAL_PITCH, 1.1 * statistics.median(pitches)) if pitches else _USUAL_PITCH
    stacks: list[list[Phrase]] = []
    for line in lines:
        for stack in reversed(stacks[-_OPEN_BLOCKS:]):
            # A closing brace may be wholly to the left of the line above.
            reach = _NARROWEST_COLUMN * line.size if line.monospaced and line.follows(stack[-1]) else 0
            if line.overlap_across(stack[-1]) > -reach:
                if _stands_under(stack, line, widest):
                    stack.append(line)
                else:
                    stacks.append([line])
                break
        else:
            stacks.append([line])
    return stacks


def _stands_under(stack: list[Phrase], line: Phrase, widest_pitch: float) -> bool:
    above = stack[-1]
    pitch = line.baseline - above.baseline
    if above.monospaced and line.monospaced and line.size == above.size:  # Indentation holds across blank lines.
        return 0.5 * line.size < pitch < 1.5 * _WIDEST_PITCH * line.size
    if not 0.85 < line.size / above.size < 1.18 or not 0.5 * line.size < pitch < widest_pitch * line.size:
        return False
    return len(stack) < 2 or pitch < 1.25 * (above.baseline - stack[-2].baseline)


def _margin(stack: list[Phrase], lines: list[Phrase], right: float) -> float:
    """The right edge of the stack's column. A short stack, like an address, does not show it by itself."""
    first = stack[0]
    if not 1 < len(stack) < 8:
        return right
    start, end = (bisect.bisect(lines, first.baseline + ems * first.size, key=_BASELINE) for ems in (-12, 12))
    return max([right, *(line.right for line in lines[start:end] if abs(line.left - first.left) < 3 * first.size)])


def _paragraphs(stack: list[Phrase], margin: float, page_width: float) -> list[str]:
    left, _, right, _ = bounds(stack)
    pairs = list(itertools.pairwise(stack))
    full = [is_full(above, line, right - left, left) for above, line in pairs]
    pitch = min((line.baseline - above.baseline for above, line in pairs), default=0)
    # A ragged margin, or wrapping by a count of characters, ends some lines early.
    certain = [
        (fills or above.width > max(0.75 * (right - left), 2 * _NARROWEST_COLUMN * above.size))
        and _goes_on(above, line)
        for fills, (above, line) in zip(full, pairs, strict=True)
    ]
    if _is_lowercase_list(stack, right - left):
        full = certain = [False] * len(pairs)
    running = any(certain)
    justified = sum(right - line.right < 0.1 * line.size for line in stack if not _SENTENCE_END.search(line.text)) > 1
    wide = right - left > 0.55 * page_width
    # Korean wraps in mid-word too, and then only the lack of a space at the end tells so.
    shows_spaces = any(line.words[-1].spaced for line in stack)

    parts = [_indented(stack[0], left)]
    for (above, line), fills, goes_on in zip(pairs, full, certain, strict=True):
        column = running or ((justified or wide) and is_full(above, line, margin - left, left))
        long = above.width > _NARROWEST_COLUMN * above.size or (running and line.text[0].islower())
        likely = fills and column and long and not _starts_anew(above, line)
        if line.monospaced and line.baseline - above.baseline > 1.6 * pitch:
            parts += ["\n\n", _indented(line, left)]
        elif (goes_on or likely or _is_broken(above.text)) and _may_join(above, line):
            in_word = shows_spaces and not above.words[-1].spaced and _HANGUL.match(above.text[-1] + line.text[0])
            parts += ["" if in_word else joint(above.text, line.text), _as_prose(line)]
        else:
            parts += ["\n", _indented(line, left)]
    return "".join(parts).split("\n")


def _is_lowercase_list(stack: list[Phrase], width: float) -> bool:
    """Short lines that hold neither the start of a sentence nor its end."""
    plain = all(line.text[0].islower() and not re.search(r"[.,!?-](?: |$)", line.text) for line in stack)
    return plain and width < 2 * _NARROWEST_COLUMN * stack[0].size


def is_full(above: Phrase, line: Phrase, width: float, left: float) -> bool:
    """Whether the first word of `line` would not have fitted at the end of `above`, in a column this wide."""
    first_word = line.text.split(" ", 1)[0]
    characters = 2 if UNSPACED.search(first_word) else len(first_word) + 1
    needed = line.width * characters / len(line.text) * 1.2 + 0.6 * line.size
    centred = abs(above.x - line.x) < 0.3 * line.size
    used = above.width if centred or reads_right_to_left(above.text) else above.right - left
    return used + needed > width


def _goes_on(above: Phrase, line: Phrase) -> bool:
    """Whether the words show that one sentence runs over both lines."""
    if _SENTENCE_END.search(above.text):
        return False
    if line.text[0].islower():
        return above.text.count(" ") >= 2 and not re.match(r"\S*(?:@|www\.|://)\S*$", line.text)
    caseless = line.text[0].isalpha() and not line.text[0].isupper()
    return caseless and above.width > 1.5 * _NARROWEST_COLUMN * above.size and not _changes_font(above, line)


def _changes_font(above: Phrase, line: Phrase) -> bool:
    """As after a heading."""
    fonts = {word.font for word in above.words}
    return above.text.count(" ") > 1 and fonts.isdisjoint(word.font for word in line.words)


def _starts_anew(above: Phrase, line: Phrase) -> bool:
    """Whether the line looks like the start of a paragraph, or like the next of a series of records."""
    if _SENTENCE_END.search(above.text) and line.left - above.left > 0.7 * line.size:
        return not LIST_MARK.match(above.text)
    if _changes_font(above, line):
        return True
    if _LABEL.match(above.text) and _LABEL.match(line.text):
        return True
    starts = [re.sub(r"\d+", "0", phrase.text.split(" ", 1)[0]) for phrase in (above, line)]
    return starts[0] == starts[1] and not line.text[0].islower()


def _is_broken(text: str) -> bool:
    return text[-1] in HYPHENS and text[-2:-1].isalnum()


def _may_join(above: Phrase, line: Phrase) -> bool:
    if LIST_MARK.match(line.text) or _ENTRY.search(above.text) or _CLOSED.search(above.text):
        return False
    if _STATEMENT.match(above.text) and _STATEMENT.match(line.text):
        return False
    gaps = (after.left - before.right for before, after in itertools.pairwise(above.words))
    if not line.text[0].islower() and max(gaps, default=0) > 4 * above.size:
        return False
    if above.monospaced and line.monospaced:  # Code, unless it reads like a typewritten letter.
        return above.text.count(" ") >= 6 and not _CODE.search(above.text) and not _CODE.search(line.text)
    return True


def joint(above: str, below: str) -> str:
    """What stands between two lines of one paragraph."""
    if _is_broken(above):
        return LINE_END
    if (UNSPACED.match(above[-1]) or UNSPACED.match(below)) and not _HANGUL.search(above[-3:] + below[:3]):
        return ""
    if above[-1] in "–—/" and above[-2:-1].strip():
        return ""
    return " "


def _as_prose(line: Phrase) -> str:
    return " ".join(line.text.split()) if line.monospaced else line.text


def _indented(line: Phrase, left: float) -> str:
    if line.monospaced:
        return " " * columns_in(line.left - left, line.words[0]) + line.text
    return line.text


def cell_text(lines: list[Phrase], left: float, width: float) -> str:
    """The lines of a cell whose text may take this width."""
    parts = [line.text for line in lines[:1]]
    for above, line in itertools.pairwise(lines):
        fills = abs(line.size - above.size) < 0.1 * above.size and is_full(above, line, width, left)
        wraps = fills or _is_broken(above.text) or line.text[0].islower()
        parts += [joint(above.text, line.text) if wraps and _may_join(above, line) else "\n", line.text]
    return "".join(parts)
