"""Searching inside files."""
