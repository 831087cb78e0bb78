"""Listings. The walks run in child processes, which keeps them off the server's interpreter lock."""

from readroom.workspace.context import Workspace
from readroom.workspace.tree import listing
from readroom.workspace.tree.listing import Listing, ListQuery


def list_files(workspace: Workspace, query: ListQuery) -> Listing:
    return workspace.shared.walkers.call(listing.list_folder, workspace.view, query, seconds=workspace.walk_seconds)


def complete(workspace: Workspace, typed: str) -> list[str]:
    return workspace.shared.walkers.call(listing.completions, workspace.view, typed, seconds=workspace.walk_seconds)
