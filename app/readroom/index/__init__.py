"""The catalog of files, its watcher, and the indexes that narrow what a call reads."""
