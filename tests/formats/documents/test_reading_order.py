import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readroom.formats.documents.slides.geometry import Box
from readroom.formats.documents.slides.reading_order import Block, in_reading_order

# Text, left, top, width and height, in the order in which a person reads them.
LAYOUTS = {
    "columns under headings": [
        ("Approved", 0, 0, 9, 1), ("Alder", 0, 2, 9, 1), ("Ash", 0, 4, 9, 1),
        ("Rejected", 10, 0, 9, 1), ("Birch", 10, 2, 9, 1), ("Box", 10, 4, 9, 1),
    ],
    "columns between a lead and a conclusion": [
        ("Lead", 0, 0, 19, 1), ("For", 0, 2, 9, 1), ("a\nb", 0, 3, 9, 5),
        ("Against", 10, 2, 9, 1), ("c\nd", 10, 3, 9, 5), ("So", 0, 9, 19, 1),
    ],
    "a short subtitle in the gutter": [
        ("Sub", 9, 0, 2, 1), ("For", 0, 2, 8, 1), ("a", 0, 4, 8, 1), ("Against", 12, 2, 8, 1), ("b", 12, 4, 8, 1),
    ],
    "a right column that starts higher": [
        ("For", 0, 2, 9, 1), ("a", 0, 4, 9, 3), ("Against", 10, 0, 9, 1), ("b", 10, 4, 9, 3),
    ],
    "a narrow column beside a wide one": [
        ("Facts", 0, 0, 4, 1), ("a\nb", 0, 2, 4, 5), ("Story", 5, 0, 14, 1), ("c\nd", 5, 2, 14, 5),
    ],
    "boxes that overlap": [
        ("For", 0, 0, 11, 2), ("a", 0, 1.5, 11, 5), ("Against", 9, 0, 11, 2), ("b", 9, 1.5, 11, 5),
    ],
    "figures over their labels": [
        ("40%", 0, 0, 5, 2), ("Growth", 0, 2, 5, 1), ("$9M", 6, 0, 5, 2), ("Sales", 6, 2, 5, 1),
    ],
    "an agenda": [("9:00", 0, 0, 9, 1), ("Welcome", 10, 0, 9, 1), ("10:00", 0, 2, 9, 1), ("Talk", 10, 2, 9, 1)],
    "a form": [("Owner:", 0, 0, 9, 1), ("Pat", 10, 0, 9, 1), ("State:", 0, 2, 9, 1), ("Open", 10, 2, 9, 1)],
    "labels beside descriptions": [
        ("Fast", 0, 0, 3, 1), ("a\nb", 4, 0, 15, 2), ("Safe", 0, 3, 3, 1), ("c", 4, 3, 15, 2),
    ],
    "icons beside text": [
        ("[picture: a]", 0, 0, 2, 2), ("Fast", 3, 0, 4, 2), ("[picture: b]", 0, 3, 2, 2), ("Safe", 3, 3, 4, 2),
    ],
    "pictures over captions": [
        ("[picture: a]", 0, 0, 4, 4), ("Ann", 0, 4, 4, 1), ("[picture: b]", 5, 0, 4, 4), ("Bo", 5, 4, 4, 1),
    ],
    "cards": [("1\na", 0, 0, 9, 4), ("2\nb", 10, 0, 9, 4), ("3\nc", 0, 5, 9, 4), ("4\nd", 10, 5, 9, 4)],
    "columns on a picture": [
        ("[picture]", 0, 0, 20, 10), ("For", 1, 1, 8, 1), ("a", 1, 7, 8, 1),
        ("Against", 11, 1, 8, 1), ("b", 11, 7, 8, 1),
    ],
    "right to left": [("בעד", 10, 0, 9, 1), ("זול", 10, 2, 9, 1), ("נגד", 0, 0, 9, 1), ("איטי", 0, 2, 9, 1)],
}  # fmt: skip


def placed(shapes):
    return [Block(Box(left, top, left + width, top + height), text) for text, left, top, width, height in shapes]


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    shapes = placed(LAYOUTS[name])
    for seed in range(5):
        shuffled = random.Random(seed).sample(shapes, len(shapes))
        assert in_reading_order(shuffled) == [shape.text for shape in shapes]


@given(st.lists(st.tuples(st.sampled_from(["a", "1", "b:", "c\nd"]), *[st.integers(0, 12)] * 4), max_size=30))
def test_no_shape_is_lost_or_repeated(shapes):
    assert sorted(in_reading_order(placed(shapes))) == sorted(text for text, *_ in shapes)
