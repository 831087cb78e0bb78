"""What a call must visit. The call still walks, with its own policy, but only to these paths. It runs in the keeper."""

import heapq
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from readroom.index.entries import File, Node
from readroom.index.keeper import Keeper
from readroom.index.mounts import Trust
from readroom.index.needles import needs_of
from readroom.index.trigrams import Outcome
from readroom.names import folded, joined
from readroom.policy import globs
from readroom.policy.rules import VISIBLE, Rules, policy_for
from readroom.storage.tree.walker import FILE, FOLDER, Wanted
from readroom.workspace.cursor import Cursor
from readroom.workspace.search.query import FileFilter, Position, SearchQuery
from readroom.workspace.search.skips import BINARY
from readroom.workspace.tree.listing import ListQuery
from readroom.workspace.tree.walk import GENERATED, Plan

# With more files that may match, a walk soon fills its page, and is quicker than a plan.
_MOST_CANDIDATES = 3000
_MOST_WITHOUT_EVENTS = 500
_LEAST_ROW_BYTES = 4

Found = tuple[Node, str, str]  # A folder, a name in it, and its kind.


class _Planner:
    def __init__(self, keeper: Keeper, rules: Rules, top: Node, resume: list[str]) -> None:
        self.nodes = keeper.catalog.in_order(top)
        self.top = top
        self._resume = resume
        own = keeper.catalog.view.policy.rules
        self._policy = policy_for(rules) if (rules.scope, rules.withheld) != (own.scope, own.withheld) else None
        self._visits: dict[str, dict[str, str]] = {top.path: {}}
        for node in self.nodes:
            for name, kind in node.unsure.items():
                self.visit(node, name, kind)

    def visit(self, node: Node, name: str, kind: str) -> None:
        if node.path not in self._visits and node.parent:
            self.visit(node.parent, node.names[-1], FOLDER)
        self._visits[node.path][name] = kind
        if child := node.folders.get(name):
            self._visits.setdefault(child.path, {})

    def is_visited(self, node: Node, name: str) -> bool:
        return name in self._visits.get(node.path, ())

    def is_below(self, node: Node) -> bool:
        return not self.top.path or node.names[: len(self.top.names)] == self.top.names

    def meets(self, node: Node, name: str, is_folder: bool) -> bool:
        """Whether the caller's walk would get to it."""
        if self._resume and [*node.names, name] < self._resume[: len(node.names) + 1]:
            return False
        return self._policy is None or self._policy.visibility(joined(node.path, name), is_folder) == VISIBLE

    def plan(self, wanted: Wanted, more: Iterable[tuple[str, Node, str, bool]] = (), *, is_whole: bool = True) -> Plan:
        skips = [(reason, node, name, is_folder) for node in self.nodes for reason, name, is_folder in node.skipped]
        skipped = [
            (reason, joined(node.path, name))
            for reason, node, name, is_folder in [*skips, *more]
            if not self.is_visited(node, name)
            and (is_folder or wanted is None or wanted(node.path, name))
            and self.meets(node, name, is_folder)
        ]
        return Plan({path: sorted(names.items()) for path, names in self._visits.items()}, skipped, is_whole)


def _current(keeper: Keeper, start: str, *, with_files: bool) -> Node | None:
    """The folder, caught up, unless its state cannot be proved more quickly than by a walk."""
    catalog = keeper.catalog
    catalog.catch_up()
    if start not in catalog.nodes:
        return None
    top = catalog.nodes[start]
    near = (node for node in catalog.unwatched if node.names[: len(top.names)] == top.names[: len(node.names)])
    if any(node.trust is Trust.NONE for node in near):
        return None
    catalog.compare(top, with_files=with_files)
    return catalog.nodes.get(start)


def _may_hold(glob: str | None) -> Callable[[Node], bool]:
    """False for a folder whose path and names lack some plain part of a glob."""
    if not glob or re.search(r"^!|[\[\\]", folded(glob)):
        return lambda _: True
    choices = [re.findall("[^*?/]+", "/".join(choice)) for choice in globs.parse_every_reading(folded(glob))]
    choices = [[part for part in parts if "{" not in part and "}" not in part] for parts in choices]
    longest = re.compile("|".join(re.escape(max(parts, key=len, default="")) for parts in choices)).search
    return lambda node: bool(longest(node.folded))


def for_search(keeper: Keeper, rules: Rules, start: str, query: SearchQuery) -> Plan | None:
    catalog, needs = keeper.catalog, needs_of(query.pattern, regex=query.regex)
    keeper.load_index()
    snapshot = keeper.snapshot
    most = _MOST_WITHOUT_EVENTS if len(catalog.unwatched) > len(catalog.nodes) / 2 else _MOST_CANDIDATES
    if not (snapshot and needs) or snapshot.count(needs) + len(keeper.unknown) > most:
        return None
    if (top := _current(keeper, start, with_files=True)) is None:
        return None
    cursor = Position.parse(query.cursor) if query.cursor else None
    planner = _Planner(keeper, rules, top, cursor.file.split("/") if cursor else [])
    keys = [*snapshot.matching(needs), *keeper.unknown, *snapshot.keys[Outcome.UNSURE], *snapshot.keys[Outcome.SCAN]]
    if query.glob or rules.withheld:  # Either can change what is met inside a container.
        keys += snapshot.keys[Outcome.CONTAINER]

    def files_of(keys: list[int]) -> list[File]:
        return [file for file in map(catalog.by_key.get, keys) if file and planner.is_below(file.folder)]

    for file in files_of(keys) + [file for file in catalog.file_watches.open_now() if planner.is_below(file.folder)]:
        planner.visit(file.folder, file.name, FILE)
    if cursor:  # A search says whether the cursor's file has changed.
        folder, _, name = cursor.file.rpartition("/")
        if (node := catalog.nodes.get(folder)) and name in node.files and planner.is_below(node):
            planner.visit(node, name, FILE)
    binary = files_of(snapshot.keys[Outcome.BINARY])
    if not query.glob:
        return planner.plan(None, ((BINARY, file.folder, file.name, False) for file in binary))
    files = FileFilter(query.glob, start)
    selected = (
        file
        for node in filter(_may_hold(query.glob), planner.nodes)
        for file in node.files.values()
        if files.selects(node.path, file.name) and planner.meets(node, file.name, False)
    )
    if file_met := next(selected, None):  # And whether the glob selects anything.
        planner.visit(file_met.folder, file_met.name, FILE)
    return planner.plan(
        lambda folder, name: files.selects(folder, name) or files.may_select_members(name),
        ((BINARY, file.folder, file.name, False) for file in binary if files.selects(file.folder.path, file.name)),
    )


def for_listing(keeper: Keeper, rules: Rules, start: str, query: ListQuery) -> Plan | None:
    is_ranked = query.sort != "name"
    if any(node.trust is not Trust.LOCAL for node in keeper.catalog.unwatched):
        return None
    if (top := _current(keeper, start, with_files=is_ranked)) is None:
        return None
    resume = Cursor.parse(query.cursor, 0).path.split("/") if query.cursor and not is_ranked else []
    planner = _Planner(keeper, rules, top, resume)
    matches = globs.PathFilter(query.glob, start) if query.glob else None
    nodes = list(filter(_may_hold(query.glob), planner.nodes))
    found = _by_rank(keeper, set(nodes), query, matches) if is_ranked else _by_name(nodes, resume, matches)
    room, rows = query.result_bytes, 0
    for node, name, kind in found:
        if planner.meets(node, name, kind == FOLDER) and name not in node.unsure:
            planner.visit(node, name, kind)
            if kind == FILE or not (query.files_only or [*node.names, name] < resume):
                room, rows = room - len(node.path) - len(name) - _LEAST_ROW_BYTES, rows + 1
            if rows > 1 and (room < 0 or rows > query.most_rows):
                return planner.plan(matches, is_whole=False)
    return planner.plan(matches)


def _by_name(nodes: list[Node], resume: list[str], matches: Wanted) -> Iterator[Found]:
    """In the order of a walk. All that is in a folder comes after that folder, so what is before it can be given."""
    waiting: list[tuple[list[str], str, Node]] = []
    for node in nodes:
        if node.names < resume[: len(node.names)]:
            continue
        while waiting and waiting[0][0] <= node.names:
            names, kind, above = heapq.heappop(waiting)
            yield above, names[-1], kind
        not_entered = [name for reason, name, _ in node.skipped if reason == GENERATED]
        for kind, of_kind in ((FILE, node.files), (FOLDER, [*node.folders, *not_entered])):
            for name in of_kind:
                if matches is None or matches(node.path, name):
                    heapq.heappush(waiting, ([*node.names, name], kind, node))
    yield from ((above, names[-1], kind) for names, kind, above in sorted(waiting))


def _by_rank(keeper: Keeper, nodes: set[Node], query: ListQuery, matches: Wanted) -> Iterator[Found]:
    ranked = keeper.rankings.by(query.sort)
    first = 0
    if query.cursor:
        cursor = Cursor.parse(query.cursor, 1)
        first = bisect_left(ranked, (cursor.numbers[0], cursor.path))
    for _, _, file in ranked[first:]:
        if file.folder in nodes and (matches is None or matches(file.folder.path, file.name)):
            yield file.folder, file.name, FILE
