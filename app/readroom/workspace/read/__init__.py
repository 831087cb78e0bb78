"""Reading one file."""
