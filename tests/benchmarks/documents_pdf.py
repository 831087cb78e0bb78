"""A report as a PDF: ten pages of paragraphs and ruled tables at scale 1."""

import random
import textwrap
from collections.abc import Callable

from tests.support.pdf_pages import drawn, grid, lines, put, rows

_WORDS = "the supplier shall deliver goods within thirty days of each order and invoice every customer monthly"


def _page(number: int) -> str:
    chance = random.Random(number)
    drawing = put(60, 740, f"Section {number}", 16, "B")
    for top in (710, 610, 510, 410):
        paragraph = " ".join(chance.choices(_WORDS.split(), k=80)).capitalize() + "."
        drawing += lines(60, top, textwrap.wrap(paragraph, 95))
    entries = [[f"Order {chance.randrange(9999)}", *(str(chance.randrange(900)) for _ in range(3))] for _ in range(11)]
    drawing += rows([66, 206, 326, 446], 286, [["Item", "Count", "Debit", "Credit"], *entries], 18)
    return drawing + grid([60, 200, 320, 440, 550], range(300, 83, -18))


def _report(scale: int) -> bytes:
    return drawn(*map(_page, range(1, 10 * scale + 1)))


def builders() -> dict[str, Callable[[int], bytes]]:
    return {"pdf": _report}
