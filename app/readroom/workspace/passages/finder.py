"""The serving process's side of a ranked search. Tantivy is loaded only in the child."""

from readroom.telemetry.calls import note_read
from readroom.workspace.content import Contents
from readroom.workspace.context import Workspace
from readroom.workspace.passages.query import IndexState, PassageQuery, Ranking


def find(workspace: Workspace, query: PassageQuery) -> Ranking:
    index = workspace.shared.index
    known = index.unknown_paths() if index else None
    state = IndexState(*known, is_callers_own=workspace.caller.sees_everything) if known else None
    arguments = (workspace.contents, query, state, workspace.shared.settings.search_time)
    ranking = workspace.shared.walkers.call(_in_child, *arguments, seconds=workspace.walk_seconds)
    if index and not state and not query.include_ignored:
        ranking.is_indexing = True
    for path in dict.fromkeys(passage.path for passage in ranking.passages):
        note_read(path)
    return ranking


def _in_child(contents: Contents, query: PassageQuery, state: IndexState | None, seconds: float) -> Ranking:
    from readroom.workspace.passages.job import rank

    return rank(contents, query, state, seconds)
