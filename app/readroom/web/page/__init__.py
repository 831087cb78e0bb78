"""The web page: its files and its JSON routes."""
