"""Noticing changes to the paths that clients subscribe to."""
