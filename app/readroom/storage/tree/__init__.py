"""The served folders, and the confined walker."""
