"""MCP tools and resources: arguments in, bounded text out."""
