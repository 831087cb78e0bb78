"""Ranked search for passages, through the word index where it is current and by reading files where it is not."""
