"""The workspace in memory, in which an undo is worked out before anything on the disk is touched.

It has two sets of names for the same nodes. One is the tree as the undo will leave it. The other is the tree as it was,
wound back through everyone's changes, which tells what a path in an old step stands for today.
"""

import contextlib
import os
from collections.abc import Iterator
from functools import cached_property

from readroom.errors import Denied
from readroom.names import joined
from readroom.storage.journal.bodies import Body, span_of
from readroom.storage.journal.journal import ENTRY_WEIGHT, Attempt
from readroom.storage.journal.paths import parent_of
from readroom.storage.journal.steps import State, Step
from readroom.storage.journal.trees import Item, branches, item_of
from readroom.storage.journal.versions import damaged
from readroom.storage.tree.walker import FOLDER
from readroom.workspace.changes.trees import name_of
from readroom.workspace.context import Workspace


def item_for(state: State) -> Item:
    attributes = state.mode or 0, state.uid, state.gid, state.mtime_ns
    return Item("", state.kind, state.size, *attributes, 0, 1, state.target, None, state.digest)


class Node:
    """A file, link or folder: on the disk at `origin`, deleted and described by `items`, or nothing at all."""

    def __init__(
        self, sketch: "Sketch", origin: str | None = None, items: list[Item] | None = None, kept: str | None = None
    ) -> None:
        self.origin, self.items, self.kept = origin, items, kept
        self.parent: Node | None = None
        self.name = ""
        self.home: tuple[Node, str] | None = None  # Its folder and name before the undo.
        self.may_return = False
        self.is_split = False  # Parts of it have been taken out of the deleted things.
        self.new_body: Body | None = None
        self.read_from = origin  # Where its bytes are on the disk, which changes as the undo is carried out.
        self.past: dict[str, Node] = {}
        self._sketch = sketch
        self._entries: dict[str, Node | None] = {}
        self._own: dict[str, Node] = {}

    @cached_property
    def item(self) -> Item | None:
        """What the caller may not see is not there."""
        if self.origin is None:
            return self.items[0] if self.items else None
        self._sketch.attempt.weigh(ENTRY_WEIGHT)
        with contextlib.suppress(Denied), self._sketch.view.locate(self.origin, exact=True) as place:
            return place.status and item_of(name_of(place), place.status)
        return None

    @property
    def kind(self) -> str | None:
        return self.item and self.item.kind

    @property
    def path(self) -> str | None:
        """Where it is in the tree as the undo leaves it so far."""
        if self is self._sketch.top:
            return ""
        above = self.parent.path if self.parent and self.item else None
        return None if above is None else joined(above, self.name)

    @cached_property
    def _branches(self) -> dict[str, list[Item]]:
        return branches(self.items or [])

    def _own_child(self, name: str) -> "Node":
        if name not in self._own:
            if self.origin is not None:
                child = Node(self._sketch, joined(self.origin, name))
            else:
                child = Node(self._sketch, None, self._branches.get(name), self.kept and joined(self.kept, name))
            child.parent, child.name, child.home, child.may_return = self, name, (self, name), self.may_return
            self._own[name] = child
        return self._own[name]

    def child(self, name: str) -> "Node | None":
        found = self._entries[name] if name in self._entries else self._own_child(name)
        return found if found and found.item else None

    def past_child(self, name: str) -> "Node":
        return self.past.get(name) or self._own_child(name)

    @cached_property
    def _own_names(self) -> list[str]:
        if self.origin is None or self.kind != FOLDER:
            return list(self._branches)
        with self._sketch.view.locate(self.origin, exact=True) as place, self._sketch.view.open_folder(place) as folder:
            return os.listdir(folder.descriptor)

    def names(self) -> set[str]:
        """Hidden ones too."""
        return {name for name in (*self._own_names, *self._entries) if self._entries.get(name, self)}

    def tree(self, below: str = "") -> Iterator[tuple[str, "Node"]]:
        yield below, self
        for name in sorted(self.names()):
            if child := self.child(name):
                yield from child.tree(joined(below, name))

    def detach(self) -> None:
        if self.parent:
            self.parent._entries[self.name] = None
        self.parent = None

    def attach(self, folder: "Node", name: str) -> None:
        self.detach()
        self.parent, self.name, folder._entries[name] = folder, name, self

    @cached_property
    def old_body(self) -> Body:
        """What the file holds before the undo."""
        assert self.item
        versions, size = self._sketch.versions, self.item.size
        if self.origin is None and self.kept is None:
            if stored := versions.body_of(State(self.item.kind, size, self.item.digest)):
                return stored
            raise damaged()
        if self.kept:  # The host may have written to it since it was deleted.
            with versions.among_deleted(self.kept) as (folder, name):
                size = os.lstat(name, dir_fd=folder).st_size
        return Body(size, self._span)

    def _span(self, start: int, end: int) -> Iterator[bytes]:
        sketch = self._sketch
        sketch.attempt.weigh(end - start)
        if self.read_from is None:
            opening = sketch.versions.among_deleted(self.kept or "")
        else:
            opening = parent_of(sketch.view.root, self.read_from)
        with opening as name:
            yield from span_of(name, start, end)

    @property
    def body(self) -> Body:
        return self.new_body or self.old_body


class Sketch:
    def __init__(self, workspace: Workspace, attempt: Attempt) -> None:
        self.view, self.versions, self.attempt = workspace.view, workspace.shared.journal.versions, attempt
        self.top = Node(self, "")
        # What came back from the deleted things is the same as what went there. By their entry, then by its path.
        self._returned: dict[str, dict[str, Node]] = {}

    def past_line(self, path: str) -> list[Node]:
        """The top, and what each name of a path stood for at the moment that the tree is wound back to."""
        line = [self.top]
        for name in path.split("/") if path else ():
            line.append(line[-1].past_child(name))
        return line

    def _set_past(self, path: str, node: Node) -> None:
        folder, _, name = path.rpartition("/")
        self.past_line(folder)[-1].past[name] = node

    def wind_back(self, step: Step, *, may_return: bool, is_undo: bool) -> Node:
        """Take the past to just before a step. Returns what the step was about."""
        # What is not set aside, like an empty folder, is known by its path.
        entry, key = (step.kept.partition("/")[0], step.kept) if step.kept else (f"{step.kind}/{step.path}", step.path)
        if step.before and not step.after:
            node = self._deleted(step, step.before, self._returned.get(entry, {}), key, may_return)
            self._set_past(step.path, node)
            return node
        node = self.past_line(step.path)[-1]
        if step.before is None:
            self._set_past(step.path, Node(self))
            if step.moved_from is not None:
                self._set_past(step.moved_from, node)
            elif is_undo:
                self._returned.setdefault(entry, {})[key] = node
        return node

    def _deleted(self, step: Step, before: State, returned: dict[str, Node], key: str, may_return: bool) -> Node:
        if key in returned:
            # An empty folder is as good as any other of its name.
            return returned[key] if step.is_plain_folder else returned.pop(key)
        node = Node(self, None, step.manifest.items if step.manifest else [item_for(before)], step.kept)
        node.may_return = may_return
        for part in sorted(part for part in returned if part.startswith(key + "/")):
            *folders, name = part[len(key) + 1 :].split("/")
            holder = node
            holder.is_split = True
            for folder in folders:
                holder = holder.past_child(folder)
                holder.is_split = True
            holder.past[name] = returned.pop(part)
        return node
