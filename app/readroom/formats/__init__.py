"""Bytes to content: text, documents, pictures, outlines, patterns and diffs."""
