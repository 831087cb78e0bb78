"""Text from words at their places on a page: tables, paragraphs and reading order. PDF and OCR share it."""

from collections.abc import Sequence

from readroom.formats.documents.layout.aligned_tables import TableFinder
from readroom.formats.documents.layout.boxes import Block, Box, Word
from readroom.formats.documents.layout.lines import phrases_of
from readroom.formats.documents.layout.paragraphs import page_text, text_blocks
from readroom.formats.documents.layout.reading_order import flows_of, in_reading_order
from readroom.formats.documents.layout.right_to_left import reads_right_to_left
from readroom.formats.documents.layout.ruled_tables import take_ruled_tables
from readroom.formats.documents.layout.tall_cells import folded


class Layout:
    """Takes the pages of one document in order."""

    def __init__(self) -> None:
        self._tables = TableFinder()

    def page(self, words: list[Word], width: float, rules: Sequence[Box] = (), floats: Sequence[Block] = ()) -> str:
        """The text of a page, with marks at the hyphens that `hyphens.resolved` has to judge.

        `words` are in the order in which they were drawn. `floats` are pictures, notes and turned text.
        """
        for order, word in enumerate(words):
            word.order = order
        mirrored = reads_right_to_left("".join(word.text for word in words))
        self._tables.turn_page()
        blocks, words, loose_floats = take_ruled_tables(words, rules, floats)
        for flow in flows_of(folded(phrases_of(words))):
            tables, lines = self._tables.split(flow)
            blocks += tables + text_blocks(lines, width)
        return page_text(in_reading_order(blocks, loose_floats, mirrored=mirrored))
