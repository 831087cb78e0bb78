"""What a child that walks the workspace loads as it starts, so that its first job does not wait for imports."""

from readroom.workspace import listing, outline_jobs, search_share

__all__ = ["listing", "outline_jobs", "search_share"]
