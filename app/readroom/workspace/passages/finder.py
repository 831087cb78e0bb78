"""The serving process's side of a ranked search. Tantivy is loaded only in the child."""

from readroom.workspace.content import Contents
from readroom.workspace.context import Workspace
from readroom.workspace.passages.query import IndexState, PassageQuery, Ranking


def find(workspace: Workspace, query: PassageQuery) -> Ranking:
    arguments = (workspace.contents, query, None, workspace.shared.settings.search_time)
    return workspace.shared.walkers.call(_in_child, *arguments, seconds=workspace.walk_seconds)


def _in_child(contents: Contents, query: PassageQuery, state: IndexState | None, seconds: float) -> Ranking:
    from readroom.workspace.passages.job import rank

    return rank(contents, query, state, seconds)
