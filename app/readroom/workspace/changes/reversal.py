"""Deciding, step by step from the newest, what undoing some changes takes and what must be left alone."""

import contextlib
from collections.abc import Iterator, Set

from readroom.errors import Conflict, Outdated, Refusal, explain
from readroom.names import folded, joined, shown
from readroom.storage.journal import history
from readroom.storage.journal.history import UNDO, Change, Selection
from readroom.storage.journal.journal import Attempt
from readroom.storage.journal.paths import folder_of, is_within, opened
from readroom.storage.journal.steps import LENGTH, State, Step, state_of
from readroom.storage.journal.syscalls import Lease
from readroom.storage.journal.trees import Item, branches, looks_the_same
from readroom.storage.tree.walker import FILE, FOLDER, Place
from readroom.workspace.changes import trees
from readroom.workspace.changes.draft import Draft, InTheWay
from readroom.workspace.changes.history import blame, last_change
from readroom.workspace.changes.outcomes import Left
from readroom.workspace.changes.plan import Plan, require_replaceable
from readroom.workspace.changes.reverts import Revert
from readroom.workspace.changes.sketch import Node, Sketch, item_for
from readroom.workspace.context import Workspace


class Reversal:
    """Of one change, on a draft that has the later ones undone."""

    def __init__(
        self, workspace: Workspace, attempt: Attempt, sketch: Sketch, draft: Draft, change: Change, undone: Set[str]
    ) -> None:
        self.left: list[Left] = []
        self.refusals: list[Refusal] = []  # One for each of those.
        self.is_whole = True
        self._workspace = workspace
        self._attempt = attempt
        self._sketch = sketch
        self._draft = draft
        self._change = change
        self._undone = undone
        self._scope: set[str] = set()

    def undo(self, step: Step, scope: set[str]) -> None:
        """Only what lies at or below the paths of `scope` is undone."""
        self._scope = scope
        node = self._sketch.wind_back(step, may_return=True, is_undo=self._change.action == UNDO)
        if step.moved_from is not None and not any(map(self._is_wanted, step.paths)):
            self.is_whole = False
        elif step.moved_from is not None:
            with self._leaving(node, step.path):
                self._move_back(node, step, step.moved_from)
        elif step.after is None and step.before:
            self._bring_back(node, step.path, step.manifest.items if step.manifest else [item_for(step.before)])
        elif step.before is None and step.after:
            self._remove(node, step.path, step.manifest.items if step.manifest else [item_for(step.after)], step.kept)
            # A folder that was only made for a file stays without a word, when it has found other uses.
            is_its_purpose = step.is_plain_folder and step is self._change.steps[-1] and self._change.action != UNDO
            if is_its_purpose and node.path is not None and self.is_whole:
                with self._leaving(node, step.path):
                    raise InTheWay
        elif self._is_wanted(step.path):
            with self._leaving(node, step.path):
                self._revert(node, step)
        else:
            self.is_whole = False

    def _is_wanted(self, path: str) -> bool:
        return any(is_within(path, wanted) for wanted in self._scope)

    def _is_passed_over(self, path: str) -> bool:
        if self._is_wanted(path) or any(is_within(wanted, path) for wanted in self._scope):
            return False
        self.is_whole = False
        return True

    @contextlib.contextmanager
    def _leaving(self, node: Node, path: str) -> Iterator[None]:
        """What cannot be undone is noted, and the rest goes on."""
        try:
            yield
            return
        except Outdated:
            raise
        except InTheWay as obstacle:
            node = obstacle.node or node
            path = node.origin if node.origin is not None and node.item else path
            reason = f"{shown(path)} was changed {blame(self._workspace, path, self._state_at(path))}."
            refusal: Refusal = Conflict(
                f"Undoing {self._change.id} would discard a later change: {reason} Nothing was changed. Edit the file "
                "instead, undo the later change first if it is unwanted too, or use restore_file."
            )
        except (PermissionError, Refusal) as error:
            refusal = error if isinstance(error, Refusal) else explain(error, f"read {shown(path)}")
            reason = str(refusal).replace(" Nothing was changed.", "")
        self.is_whole = False
        self.left.append(Left(self._change.id, path, reason))
        self.refusals.append(refusal)

    def _state_at(self, path: str) -> State | None:
        with self._workspace.view.locate(path, exact=True) as place:
            return Plan(self._workspace, self._attempt).observe(place)[0]

    def _on_disk(self, node: Node) -> Iterator[Place]:
        """Its place, if it has one, to learn now of what would stop the whole undo later."""
        policy = self._workspace.view.policy
        if node.path is not None and not policy.may_change(node.path, node.kind == FOLDER):
            raise policy.write_refusal(node.path)
        if node.origin is not None:
            with self._workspace.view.locate(node.origin, exact=True) as place:
                yield place

    def _require_movable(self, node: Node, *, removing: bool) -> None:
        for place in self._on_disk(node):
            plan = Plan(self._workspace, self._attempt)
            trees.contents(self._workspace, plan, place, reading=False, removing=removing)

    def _require_in_place(self, node: Node, path: str) -> None:
        """It may have gone along with its folder, but to move it itself was someone's decision."""
        folder, _, name = path.rpartition("/")
        if node.path is None or node.name != name or node.parent is not self._draft.folder_for(folder, make=False):
            raise InTheWay

    def _move_back(self, node: Node, step: Step, origin: str) -> None:
        name = origin.rpartition("/")[2]
        if node.path is not None and (node.parent, node.name) == (
            self._draft.folder_for(folder_of(origin), make=False),
            name,
        ):
            return
        self._require_in_place(node, step.path)
        folder = self._draft.folder_for(folder_of(origin), make=True)
        assert folder and node.item
        if node.kind != step.kind or is_within(folder.path or "", node.path or ""):
            raise InTheWay
        if (there := folder.child(name)) and there.item:
            is_itself = there.item.inode == node.item.inode and folded(name) == folded(node.name)
            if not is_itself or name in folder.names():
                raise InTheWay(there)
        self._require_movable(node, removing=False)
        self._draft.move(node, folder, name)

    def _bring_back(self, node: Node, path: str, items: list[Item]) -> None:
        if self._is_passed_over(path):
            return
        with self._leaving(node, path):
            if node.path is None and self._return_whole(node, path):
                return
            for name, branch in branches(items).items():
                self._bring_back(node.past_child(name), joined(path, name), branch)

    def _return_whole(self, node: Node, path: str) -> bool:
        """False if only its folder is there now, for what was in it to come back to one by one."""
        is_ours = self._draft.has_removed(node)
        if node.item is None or not (node.may_return or is_ours):
            return True  # It has been back, and someone has deleted it anew.
        folder, name = self._draft.folder_for(folder_of(path), make=True), path.rpartition("/")[2]
        assert folder
        there = folder.child(name)
        if there is None and (is_ours or (self._is_wanted(path) and not node.is_split)):
            self._draft.bring_back(node, folder, name)
            self._draft.revived.append((node, path))
            return True
        if node.kind != FOLDER or (there and (there.kind != FOLDER or (is_ours and node.names()))):
            raise InTheWay(there)
        if there is None:
            self._draft.make_folder(folder, name, state_of(node.item))
        return False

    def _remove(self, node: Node, path: str, items: list[Item], kept: str | None) -> None:
        """Take away what arrived. A folder that has since been given other contents stays."""
        if node.path is None or self._is_passed_over(path):
            return
        with self._leaving(node, path):
            if node.kind != items[0].kind:
                raise InTheWay
            self._require_in_place(node, path)
            is_plain = node.kind == FOLDER and len(items) == 1 and kept is None
            if not is_plain and self._is_wanted(path) and (expected := self._as_it_arrived(node, items)):
                self._require_movable(node, removing=True)
                self._draft.remove(node, expected, kept)
            elif node.kind == FOLDER:
                for name, branch in branches(items).items():
                    self._remove(node.past_child(name), joined(path, name), branch, kept and joined(kept, name))
                self._draft.remove_if_empty(node)
            else:
                raise InTheWay

    def _as_it_arrived(self, top: Node, items: list[Item]) -> dict[str, Item] | None:
        """What will be on the disk, if the tree holds just what was recorded."""
        recorded, expected = {item.path: item for item in items}, {}
        for below, node in top.tree():
            assert node.item
            was = recorded.get(below)
            if was is None or any(joined(below, name) not in recorded for name in node.names()):
                return None
            # What has taken the name of one of its files since is someone else's, however alike.
            is_other = (
                node.child(name) is not old for name, old in node.past.items() if joined(below, name) in recorded
            )
            if any(is_other) or not self._holds(node, node.item, was):
                return None
            revert = self._draft.reverts.get(node)
            digest = revert.start.digest() if revert and was.digest else was.digest
            expected[below] = node.item._replace(digest=digest)
        return expected if len(expected) == len(recorded) else None

    def _holds(self, node: Node, item: Item, was: Item) -> bool:
        if item.kind != FILE or was.kind != FILE or (node.new_body is None and looks_the_same(item, was)):
            return looks_the_same(item, was)
        if node.body.size != was.size:
            return False
        if was.digest:
            return node.body.digest() == was.digest
        revert = self._draft.reverts.get(node)
        return (revert is not None and revert.mtime_ns == was.mtime_ns) or self._was_put_right(node)

    def _was_put_right(self, node: Node) -> bool:
        """What is deleted by a rename is not hashed, so only the history can tell that its changes were all undone."""
        path = node.origin
        last = last_change(self._workspace, path, self._state_at(path)) if path else None
        if path is None or last is None or last.number < self._change.number:
            return False
        if last.number == self._change.number:  # An undo can bring a file back and then change it.
            return node.new_body is not None
        with self._workspace.shared.journal.database.transaction() as connection:
            later = history.newest_first(connection, [path], Selection(self._change.number))
            ids = [
                change.id
                for change in later
                if change.action != UNDO and any(history.touches(step, path) for step in change.steps)
            ]
            return set(ids) <= self._undone | set(history.undone_by(connection, ids))

    def _revert(self, node: Node, step: Step) -> None:
        if node.path is None or node.kind != FILE:
            raise InTheWay
        for place in self._on_disk(node):
            require_replaceable(place)
            if step.kind != LENGTH:
                with opened(trees.name_of(place)) as descriptor, Lease(descriptor) as lease:
                    if lease.has_writers:
                        raise Conflict(f"A program on the host has {shown(place.path)} open for writing.")
        if not self._draft.reverts.setdefault(node, Revert(self._workspace, node, node.body)).undo(step):
            raise InTheWay
        self._draft.revived.append((node, step.path))
