"""On text beyond ASCII, classes and word boundaries mean what they do in Python's own regexes."""

import random
import re

from readroom.formats.text.patterns import Pattern
from tests.support.server import write_tree

ATOMS = [
    "a",
    "é",
    "0",
    "<",
    " ",
    ".",
    r"\w",
    r"\W",
    r"\d",
    r"\D",
    r"\s",
    r"\S",
    r"[\W_]",
    r"[^\W\d_]",
    r"[^\S ]",
    "(a|aé)",
]


def test_the_first_match_is_pythons():
    choose, matched = random.Random(1), 0
    for _ in range(300):
        pieces = [choose.choice(ATOMS) + choose.choice(["", "", "*", "+", "+?", "{2}"]) for _ in range(3)]
        for _ in range(choose.randint(0, 2)):
            pieces.insert(choose.randint(0, len(pieces)), choose.choice([r"\b", r"\b", r"\B", "$", "^", "|"]))
        source = "".join(pieces)
        pattern = Pattern(source, True, False)
        for _ in range(20):
            line = "".join(choose.choices("aaé世٣01_<> \xa0—😀", k=choose.randint(0, 7))) + choose.choice("é—")
            match = re.search(source, line)
            expected = [(0, *(len(line[:at].encode()) for at in match.span()))] if match else []
            assert list(pattern.lines(line.encode())) == expected, (source, line)
            matched += bool(match)
    assert matched > 1000


def test_search_and_replace(server, owner):
    write_tree(server.root, {"a.txt": "foobar café foo\nnaïve résumé\nx-r é\n"})
    assert owner.call("search_text", pattern=r"[\s-_]r\b", regex=True).text == "a.txt:3:x-r é"
    owner.call("replace_text", pattern=r"\b(foo|foobar|caf)\b", replacement=r"\1x", regex=True)
    owner.call("replace_text", pattern=r"[\W_]+", replacement="+", regex=True)
    assert (server.root / "a.txt").read_text() == "foobarx+café+foox\nnaïve+résumé\nx+r+é\n"
