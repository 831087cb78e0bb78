"""Taking edits and appends out of the content of files, while keeping what has been written since."""

from dataclasses import dataclass

from readroom import limits
from readroom.formats.text.merging import without_append
from readroom.storage.journal.bodies import Body
from readroom.storage.journal.steps import LENGTH, State, Step
from readroom.storage.journal.versions import damaged
from readroom.storage.tree.walker import FILE
from readroom.workspace.changes.differences import Comparison
from readroom.workspace.changes.merges import merged
from readroom.workspace.changes.sketch import Node
from readroom.workspace.context import Workspace


@dataclass
class Revert:
    """The content of one file on its way back."""

    workspace: Workspace
    node: Node
    start: Body  # What is on the disk.
    is_merged: bool = False
    mtime_ns: int | None = None  # The time that the file had when it last held just this content.
    _untouched: int | None = None  # How many bytes at its start stay as they are, if not all.
    _lines: int | None = None
    _codec: str | None = None

    def undo(self, step: Step) -> bool:
        """False if that would lose something written since."""
        assert step.before and step.after
        if step.kind != LENGTH:
            return self._undo_edit(step.path, step.before, step.after)
        if step.after.digest:
            return self._undo_append(step.path, step.before, step.after)
        return self._redo_append(step.before, step.after)

    def _kept(self, state: State) -> Body:
        if body := self.workspace.shared.journal.versions.body_of(state):
            return body
        raise damaged()

    def _set(self, body: Body, untouched: int = 0, mtime_ns: int | None = None) -> None:
        earlier = self.start.size if self._untouched is None else self._untouched
        self.node.new_body, self._untouched, self.mtime_ns = body, min(earlier, untouched), mtime_ns

    def _merge(self, path: str, base: Body | None, theirs: Body) -> bool:
        result = base and merged(self.workspace, path, base, self.node.body, theirs)
        if result:
            self._set(result)
            self.is_merged = True
        return result is not None

    def _undo_edit(self, path: str, before: State, after: State) -> bool:
        body = self.node.body
        if body.size == after.size and body.digest() == after.digest:
            self._set(self._kept(before), mtime_ns=before.mtime_ns)
            return True
        if body.size == before.size and body.digest() == before.digest:
            return True
        return self._merge(path, self.workspace.shared.journal.versions.body_of(after), self._kept(before))

    def _undo_append(self, path: str, shorter: State, longer: State) -> bool:
        body = self.node.body
        if body.size == longer.size and body.part(shorter.size, longer.size).digest() == longer.digest:
            self._set(body.part(0, shorter.size), shorter.size)
            self._lines, self._codec = shorter.lines, longer.codec
            return True
        if body.size > limits.EDITED_BYTES:
            return False
        added = self._kept(longer).whole()
        rest = without_append(body.whole(), added, shorter.size, shorter.copies, longer.codec or "utf-8")
        # The merge has nothing to reconcile, but it refuses what is not text or would unmask a secret.
        return rest is not None and self._merge(path, body, Body.of(rest))

    def _redo_append(self, longer: State, shorter: State) -> bool:
        body, added = self.node.body, self._kept(longer).whole()
        if body.size != shorter.size:
            line_end = "\n".encode(longer.codec or "utf-8")
            if body.part(max(body.size - len(line_end), 0), body.size).whole() != line_end:
                return False
        elif self.node.new_body is None:
            self._lines = shorter.lines
        self._set(body.followed_by(added), body.size)
        self._codec = longer.codec
        return True

    def comparison(self, path: str) -> Comparison | None:
        """What it all comes to. A file that only gets shorter or longer is not written anew, whatever its size."""
        old, new, item = self.start, self.node.new_body, self.node.item
        if new is None or new is old or item is None or self._untouched == old.size == new.size:
            return None
        if item.links == 1 and self._untouched == min(old.size, new.size) and (self._untouched or self._codec):
            shorter, longer = sorted((old, new), key=lambda body: body.size)
            ending = Body.of(longer.part(shorter.size, longer.size).whole())
            short = State(LENGTH, shorter.size, lines=self._lines)
            long = State(LENGTH, longer.size, ending.digest(), codec=self._codec)
            if longer is old:
                return Comparison(Step(path, long, short), ending, None)
            return Comparison(Step(path, short, long), None, ending)
        if old.equals(new):
            return None
        return Comparison(
            Step(path, State(FILE, old.size, old.digest()), State(FILE, new.size, new.digest())), old, new
        )
