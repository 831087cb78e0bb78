"""The operations on files, each bound to one caller."""
