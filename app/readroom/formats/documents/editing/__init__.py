"""Changing the text of Word and PowerPoint files: an edit of what was read becomes changes of the XML."""
