"""A remote MCP file server."""

__version__ = "1.0.0"
