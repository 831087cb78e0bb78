"""Listings. The walks run in child processes, which keeps them off the server's interpreter lock."""

from readroom.index import questions
from readroom.workspace.context import Workspace
from readroom.workspace.tree import listing, members
from readroom.workspace.tree.listing import Listing, ListQuery


def list_files(workspace: Workspace, query: ListQuery) -> Listing:
    query = query._replace(result_bytes=workspace.result_bytes)
    contents = workspace.contents
    if found := contents.locate(query.path):
        with found[0] as container:
            return members.list_members(contents, container, found[1], query)
    index, plan = workspace.shared.index, None
    if index and (query.glob or query.sort != "name") and not (query.depth or query.include_ignored):
        plan = index.plan(questions.LISTING_PLAN, workspace.view, query.path, query)
    return workspace.shared.walkers.call(
        listing.list_folder, workspace.view, query, plan, seconds=workspace.walk_seconds
    )


def complete(workspace: Workspace, typed: str) -> list[str]:
    return workspace.shared.walkers.call(listing.completions, workspace.view, typed, seconds=workspace.walk_seconds)
