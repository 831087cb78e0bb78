"""A remote MCP file server."""

__version__ = "2.0.0"
