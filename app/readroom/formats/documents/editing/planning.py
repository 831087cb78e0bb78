"""From a document's text, before and after an edit, to the changes of its paragraphs and rows."""

from functools import cache
from itertools import pairwise

from readroom.formats.documents.editing import changes, labels, splicing, tables
from readroom.formats.documents.editing.alignment import Pair, changed_words, paired_lines
from readroom.formats.documents.editing.changes import Change, NewParagraph, Plan, Removal, Splice, Unsafe, Words
from readroom.formats.documents.editing.dialect import Dialect
from readroom.formats.documents.editing.layout import Layout, Piece, Placed, lines
from readroom.formats.documents.editing.models import Spot, find_model
from readroom.formats.documents.editing.tracing import Passage, Stored
from readroom.formats.documents.package import Element

_FEWEST_MOVED_WORDS = 2
_MOST_MOVED_LINES = 200


def plan(layout: Layout, after: str, dialect: Dialect) -> Plan:
    return _Planner(layout, after, dialect).plan()


class _Planner:
    def __init__(self, layout: Layout, after: str, dialect: Dialect) -> None:
        self._layout, self._after, self._dialect = layout, after, dialect
        self._plan = Plan()
        self._opening = cache(layout.opening)
        self._owner = cache(layout.owner)
        self._tables = tables.Tables(layout, dialect)
        self._position = 0  # For a refusal.
        self._relabelled: int | None = None
        self._spliced: dict[tuple[Passage, int, int], str] = {}
        self._preceded: set[Piece] = set()  # Lines that a new paragraph has been put before.
        self._changed_lines: list[Piece] = []
        self._removed_lines: set[Piece] = set()

    def plan(self) -> Plan:
        try:
            self._lines(lines(self._layout.text), lines(self._after))
        except Unsafe as unsafe:
            raise self._layout.refusal(self._position, str(unsafe)) from None
        if self._relabelled is not None and not self._plan.renumbers:
            raise self._layout.refusal(self._relabelled, changes.NUMBERS)
        changed = {passage for passage, _, _ in self._spliced if self._layout.uses[passage] > 1}
        self._plan.echoes = {self._layout.line_at(at).text for at, passage in self._layout.places if passage in changed}
        return self._plan

    def _add(self, part: str, change: Change) -> None:
        self._dialect.check(change)
        self._plan.changes.append((part, change))
        self._plan.renumbers |= not isinstance(change, Splice)

    def _is_row(self, line: Piece) -> bool:
        return line.is_row and not self._owner(line)

    def _may_become(self, old: Piece, new: Piece) -> bool:
        if self._is_row(old):
            return new.is_row
        marks, label = self._opening(old)
        if label or marks.startswith("#"):
            return labels.length_like(marks + label, new.text) is not None
        opens = labels.usual_opening(new.text).strip()
        return (
            old.is_row or not (new.is_row or opens.startswith(("#", "-"))) or old.text.lstrip().startswith(opens or "|")
        )

    def _lines(self, old: list[Piece], new: list[Piece], *, in_cell: bool = False) -> None:
        pairs = paired_lines(old, new, self._may_become)
        self._changed_lines += [line for line, other in pairs if line and (not other or other.text != line.text)]
        self._removed_lines.update(line for line, other in pairs if line and not other)
        previous = None
        for (line, other), following in zip(pairs, _following(pairs), strict=True):
            near = line or previous or following
            self._position = near.start if near else self._position
            if line and other:
                self._change(line, other)
            elif line:
                self._remove(line)
            elif other and other.is_row and not in_cell:
                self._add(*self._tables.new_row(previous, following, other, self._is_set_off(other)))
            elif other:
                self._insert(previous, following, other, in_cell)
            previous = line or previous

    def _change(self, old: Piece, new: Piece) -> None:
        if old.text == new.text:
            return
        if self._is_row(old):
            self._row(old, new)
            return
        marks, label = self._opening(old)
        if label and (length := labels.length_like(marks + label, new.text)) is not None:
            if new.text[:length].rstrip() != (marks + label).rstrip():
                self._relabelled = old.start
            old, new = old.after(min(len(marks + label), len(old.text))), new.after(length)
        for gone, come in self._joined(list(changed_words(old, new.text))):
            self._replace(gone.start, gone.end, come)

    def _joined(self, differences: list[tuple[Piece, str]]) -> list[tuple[Piece, str]]:
        """Changed words with only a space between them are one change, if they look alike."""
        joined = differences[:1]
        for (previous, _), (gone, come) in pairwise(differences):
            last, text = joined[-1]
            gap = self._layout.text[last.end : gone.start]
            placed = self._layout.holder(previous.start, gone.end) if gap == " " else None
            if placed and splicing.is_uniform(placed.passage, placed.indexes(previous.start, gone.end)):
                joined[-1] = Piece(last.start, last.text + gap + gone.text), text + gap + come
            else:
                joined.append((gone, come))
        return joined

    def _replace(self, start: int, end: int, text: str) -> None:
        placed = self._layout.holder(start, end)
        if not placed:
            raise Unsafe(changes.MARKS)
        indexes = placed.indexes(start, end)
        key = (placed.passage, indexes.start, indexes.stop)
        if self._spliced.get(key) == text:  # A merged cell is shown in each of its rows.
            return
        self._spliced[key] = text
        for passage in (placed.passage, *placed.passage.twins):
            self._note_capitals(passage)
            for splice in splicing.splices(passage, indexes, text):
                moved = self._moved(text, splice.words[0].like) if self._removed_lines and splice.words else None
                self._add(passage.part, splice._replace(words=moved or splice.words))

    def _note_capitals(self, passage: Passage) -> None:
        self._plan.capitalizes |= any(isinstance(text, Stored) and text.capitals for text, _ in passage.spans)

    def _moved(self, text: str, like: Element | None) -> list[Words] | None:
        """Text that leaves one paragraph for another keeps the formats within it."""
        core = text.strip()
        if len(core.split()) < _FEWEST_MOVED_WORDS or len(self._changed_lines) > _MOST_MOVED_LINES:
            return None
        for line in self._changed_lines:
            start = line.start + line.text.find(core)
            if start >= line.start and (placed := self._layout.holder(start, start + len(core))):
                indexes = placed.indexes(start, start + len(core))
                is_mixed = not splicing.is_uniform(placed.passage, range(len(placed.passage.label), len(placed.starts)))
                if is_mixed and (words := splicing.carried(placed.passage, indexes)):
                    lead, _, tail = text.partition(core)
                    return [some for some in (Words(lead, like), *words, Words(tail, like)) if some.text]
        return None

    def _row(self, old: Piece, new: Piece) -> None:
        if len(old.cells()) != len(new.cells()):
            raise Unsafe(changes.COLUMNS)
        for column, (cell, other) in enumerate(zip(old.cells(), new.cells(), strict=True)):
            if not cell.text and other.text:
                self._add(*self._tables.filling(old, column, other.text))
            elif cell.text != other.text:
                self._lines(cell.cell_lines(), other.cell_lines(), in_cell=True)

    def _remove(self, line: Piece) -> None:
        if self._is_row(line):
            self._add(*self._tables.removal(line))
            return
        placed = self._owner(line)
        if not placed:
            raise Unsafe(changes.NO_PLACE if self._layout.touching(line.start, line.end) else changes.MARKS)
        own = Piece(placed.start, self._layout.text[placed.start : placed.end])
        others = [piece for piece in _own_lines(own) if piece.end <= line.start or piece.start >= line.end]
        kept = [
            piece for piece in others if not any(gone.start <= piece.start < gone.end for gone in self._removed_lines)
        ]
        if kept and kept[0].start < line.start:  # One line of a paragraph goes with the break before it, or after it.
            self._replace(max(piece.end for piece in others if piece.end <= line.start), line.stripped().end, "")
        elif kept:
            start = max(line.stripped().start, placed.start + len(placed.passage.label))
            self._replace(start, min(piece.stripped().start for piece in others if piece.start >= line.end), "")
        elif placed.end <= line.end:
            tables.check_removable(placed.passage)
            self._add(placed.passage.part, Removal(placed.passage.element))

    def _is_set_off(self, line: Piece) -> bool:
        """Whether a new line has an empty one before it and none after it, and so belongs with what follows."""
        return self._after.endswith("\n\n", 0, line.start) and not self._after.startswith("\n\n", line.end)

    def _insert(self, previous: Piece | None, following: Piece | None, line: Piece, in_cell: bool) -> None:
        above, below = (self._owner(near) if near else None for near in (previous, following))
        if previous and above and above is below:
            self._extend(above, previous, "<br>" + line.text.strip())
            return
        anchors = [(placed, before) for placed, before in ((above, False), (below, True)) if placed]
        anchors = [anchor for anchor in anchors if self._dialect.takes_neighbours(anchor[0].passage.element)]
        if following in self._preceded:  # Lines that are added together must stay in order.
            anchors = anchors[-1:]
        elif self._is_set_off(line) and not in_cell:
            anchors.reverse()
        elif self._after.endswith("\n\n", 0, line.start):
            anchors.sort(key=lambda anchor: self._dialect.is_aside(anchor[0].passage.element))
        anchors.sort(key=lambda anchor: anchor[0].passage.in_field)
        if anchors:
            placed, before = anchors[0]
            if before and following:
                self._preceded.add(following)
            if placed.passage.in_field:
                raise Unsafe(changes.FIELD)
            part, beside, position = placed.passage.part, placed.passage.element, placed.start
        elif previous and self._is_row(previous):
            (part, beside), before, position = self._tables.ending_at(previous), False, previous.start
        else:
            raise Unsafe(changes.NO_PLACE)
        wanted, model, length = find_model(
            self._layout, self._dialect, Spot(position, part, beside, in_cell), line.text
        )
        if model and length > len(labels.usual_opening(line.text)) and not labels.usual_opening(model.label):
            self._plan.exact.add(line.text)
        text = line.text[length:].strip()
        like = splicing.usual_run(model) if model else None
        words = self._moved(text, like) or [Words(splicing.plain(text), like)]
        if model:
            self._note_capitals(model)
        self._add(part, NewParagraph(beside, before, wanted, words))

    def _extend(self, placed: Placed, line: Piece, text: str) -> None:
        end = line.stripped().end
        for splice in splicing.splices(placed.passage, placed.indexes(end, end), text):
            self._add(placed.passage.part, splice)


def _following(pairs: list[Pair]) -> list[Piece | None]:
    """The next old line after each pair."""
    found: list[Piece | None] = [None]
    for line, _ in reversed(pairs):
        found.append(line or found[-1])
    return found[-2::-1]


def _own_lines(paragraph: Piece) -> list[Piece]:
    found = (Piece(paragraph.start + line.start, line.text) for line in lines(paragraph.text))
    return [piece.stripped() for line in found for piece in line.cell_lines()]
