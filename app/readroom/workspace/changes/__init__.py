"""Changing files, and the history of changes."""
