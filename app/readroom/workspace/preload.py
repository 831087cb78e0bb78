"""What a child that walks the workspace loads as it starts, so that its first job does not wait for imports."""

from readroom.workspace.outline import jobs
from readroom.workspace.search import shard
from readroom.workspace.tree import listing

__all__ = ["jobs", "listing", "shard"]
