"""Rearranging a sketch, and noting the actions that will do the same on the disk."""

from collections import defaultdict
from collections.abc import Iterator

from readroom.storage.journal.steps import State, Step, state_of
from readroom.storage.journal.trees import Item
from readroom.storage.journal.versions import damaged
from readroom.storage.tree.walker import FILE, FOLDER
from readroom.workspace.changes.actions import Action, Creation, FolderRemoval, Move, Removal, Return, Rewrite
from readroom.workspace.changes.differences import Comparison
from readroom.workspace.changes.reverts import Revert
from readroom.workspace.changes.sketch import Node, Sketch, item_for


class InTheWay(Exception):
    def __init__(self, node: Node | None = None) -> None:
        """`node` is what has changed since, if that is not what the step was about."""
        self.node = node


class Draft:
    def __init__(self, sketch: Sketch) -> None:
        self.reverts: dict[Node, Revert] = {}
        self.revived: list[tuple[Node, str]] = []  # What gets old content back, and the path that held that.
        self.merged = 0  # Files that keep later edits.
        self._sketch = sketch
        self._actions: dict[Action, None] = {}  # An ordered set.
        self._by_node: dict[Node, list[Action]] = defaultdict(list)
        self._made_on_the_way: list[Node] = []

    def _note(self, action: Action) -> None:
        self._actions[action] = None
        self._by_node[action.node].append(action)

    def folder_for(self, path: str, *, make: bool) -> Node | None:
        """Today's folder for a path of the past: that folder wherever it is, or else one of its name."""
        line, names = self._sketch.past_line(path), path.split("/") if path else []
        depth = max(at for at, node in enumerate(line) if not at or (node.path is not None and node.kind == FOLDER))
        folder = line[depth]
        for name in names[depth:]:
            found = folder.child(name)
            if not make and (found is None or found.kind != FOLDER):
                return None
            if found is None:
                self._made_on_the_way.append(found := self.make_folder(folder, name, State(FOLDER)))
            elif found.kind != FOLDER:
                raise InTheWay(found)
            folder = found
        return folder

    def make_folder(self, folder: Node, name: str, state: State) -> Node:
        node = Node(self._sketch, None, [item_for(state)])
        node.attach(folder, name)
        self._note(Creation(node, node.path or "", state))
        return node

    def move(self, node: Node, folder: Node, name: str) -> None:
        source = node.path or ""
        node.attach(folder, name)
        self._note(Move(node, source, node.path or ""))

    def has_removed(self, node: Node) -> bool:
        return any(isinstance(action, Removal | FolderRemoval) for action in self._by_node.get(node, ())[-1:])

    def bring_back(self, node: Node, folder: Node, name: str) -> None:
        assert node.item
        last = self._by_node[node][-1] if self.has_removed(node) else None
        if node.kept and not last and not self._sketch.versions.holds(node.kept):
            raise damaged()
        node.attach(folder, name)
        if isinstance(last, Removal):
            self._note(Return(node, node.path or "", last))
        elif node.kept and not last:
            self._note(Return(node, node.path or "", None))
        else:
            self._note(Creation(node, node.path or "", state_of(node.item)))

    def remove(self, node: Node, expected: dict[str, Item], kept: str | None) -> None:
        # What goes back among the deleted things must be as it was deleted, for that deletion to be undone again.
        for below, inner in node.tree() if kept else ():
            if self._write(inner) and inner.item:
                expected[below] = inner.item
        earlier = self._by_node[node]
        is_unaltered = not any(isinstance(action, Rewrite) for action in earlier)
        if node.kind != FOLDER and earlier and isinstance(earlier[0], Return | Creation) and is_unaltered:
            while earlier:  # It need not come back only to go again.
                del self._actions[earlier.pop()]
        else:
            self._note(Removal(node, node.path or "", expected, kept))
        node.detach()

    def remove_if_empty(self, node: Node) -> bool:
        if node.path is None or node.kind != FOLDER or node.names():
            return False
        self._note(FolderRemoval(node, node.path))
        node.detach()
        return True

    def finish(self) -> list[Action]:
        for node in reversed(self._made_on_the_way):
            self.remove_if_empty(node)
        for node in list(self.reverts):
            self._write(node)
        return list(self._actions)

    def _write(self, node: Node) -> bool:
        """Note the writing of what its content has come to, if that is new."""
        revert = self.reverts.pop(node, None)
        if not (revert and node.item and node.path and (comparison := revert.comparison(node.path))):
            return False
        self._note(Rewrite(node, node.path, comparison))
        self.merged += revert.is_merged
        after = comparison.step.after
        digest = after.digest if after and after.kind == FILE else None
        node.item = node.item._replace(size=node.body.size, mtime_ns=None, digest=digest)
        return True

    def effects(self) -> list[Comparison]:
        """What the actions come to, for each file and folder."""
        found: dict[Node, list[Comparison]] = {}
        for top, actions in self._by_node.items():
            if actions:
                arrives_or_goes = (top.origin is None) != (top.path is None)
                for node in [node for _, node in top.tree()] if arrives_or_goes else [top]:
                    found[node] = list(self._effects_on(node))
        return sorted((one for some in found.values() for one in some), key=lambda one: one.step.path)

    def _effects_on(self, node: Node) -> Iterator[Comparison]:
        assert node.item
        state, path, is_file = state_of(node.item), node.path, node.kind == FILE
        if node.origin is None and path is not None:
            if node.new_body:
                state = state._replace(size=node.new_body.size, digest=node.new_body.digest())
            yield Comparison(Step(path, None, state), None, node.body if is_file else None)
        elif node.origin is not None and path is None:
            if node.new_body:
                state = state._replace(size=node.old_body.size, digest=None, mtime_ns=0)
            yield Comparison(Step(node.origin, state, None), node.old_body if is_file else None, None)
        elif path is not None:
            if node.home != (node.parent, node.name) and path != node.origin:
                moved = State(state.kind, target=state.target)
                yield Comparison(Step(path, None, moved, moved_from=node.origin), None, None)
            yield from (action.comparison for action in self._by_node.get(node, ()) if isinstance(action, Rewrite))
