"""The word index: texts cut into passages, and the terms that each one holds."""
