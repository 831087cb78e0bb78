"""The one way in which the workspace changes."""
