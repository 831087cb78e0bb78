"""Random edits of documents whose text is split into runs at random."""

import random
import re
from itertools import pairwise

import pytest
from lxml import etree

from readroom.formats.documents import slides, word
from tests.support import slides as decks
from tests.support.office_edits import edited, part
from tests.support.word_files import abstract_list, cell, docx, level, list_instance, paragraph, row, run, table

WORDS = ["red", "green", "blue", "a", "the", "30", "1,500", "née", "合同", "x&y", "<b>", "it's", "(so)", "end."]
BULLETED = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'


def sentence(chance):
    return " ".join(chance.choices(WORDS, k=chance.randint(1, 7)))


def pieces(chance):
    text = sentence(chance)
    cuts = sorted({0, len(text), *chance.choices(range(len(text)), k=3)})
    return [(text[start:end], chance.random() < 0.4) for start, end in pairwise(cuts)]


def word_file(chance):
    def block(properties=""):
        return paragraph(
            *(
                run(f"<w:t xml:space='preserve'>{escaped(text)}</w:t>", "<w:b/>" if bold else "")
                for text, bold in pieces(chance)
            ),
            properties=properties,
        )

    rows = [row(cell(block()), cell(block() + block())) for _ in range(3)]
    body = block() + block(BULLETED) + block(BULLETED) + block() + table(*rows) + block() + block()
    return docx(body, numbering=abstract_list(1, level(0, "•", "bullet")) + list_instance(1, 1))


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;")


def deck_file(chance):
    def block(bullet):
        return decks.paragraph(
            "".join(decks.run(escaped(text), f'b="{bold:d}"') for text, bold in pieces(chance)), bullet
        )

    deck, slide = decks.one_slide()
    decks.add_xml(slide, decks.shape_xml(block("") + block('<a:buChar char="•"/>') + block("")))
    decks.add_table(slide, [[sentence(chance), sentence(chance)] for _ in range(3)])
    return decks.saved(deck)


def changed(text, chance):
    """Some words replaced, added or removed, and perhaps a line added."""

    def replacement(found):
        if chance.random() < 0.85 or found[0] in ("|", "-", "---"):
            return found[0]
        return chance.choice([sentence(chance), f"{found[0]} {sentence(chance)}", found[0][:-1] + "Q"])

    lines = text.split("\n")
    for number, line in enumerate(lines):
        if not line.startswith("##"):
            line = "<br>".join(re.sub(r"\S+", replacement, some) for some in line.split("<br>"))
            lines[number] = re.sub(r" (?:red|the)(?= \w)", "", line) if line.count("red") > 1 else line
    number = chance.randrange(2, len(lines))
    if lines[number].startswith("- "):
        lines.insert(number, "- " + sentence(chance))
    elif lines[number].startswith("|") and lines[number - 1].startswith("|") and "---" not in lines[number]:
        lines[number : number + chance.randint(0, 1)] = [f"| {sentence(chance)} | {sentence(chance)} |"]
    return "\n".join(lines)


def settled(data, dropped):
    """Each character and whether it is bold, once tracked changes of one kind are dropped."""
    root = part(data)
    etree.strip_elements(root, "{*}" + dropped)
    texts = root.iter("{*}t", "{*}delText")
    return [(letter, text.getparent().find("{*}rPr/{*}b") is not None) for text in texts for letter in text.text]


@pytest.mark.parametrize("seed", range(60))
def test_word(seed):
    chance = random.Random(seed)
    data = word_file(chance)
    old = word.convert(data).text
    new = changed(old, chance)
    outright, proposed = (edited(data, old, new, track=track) for track in (None, "Kim"))
    assert word.convert(outright).text == new
    assert settled(proposed, "ins") == settled(data, "ins")
    assert settled(proposed, "del") == settled(outright, "del")


@pytest.mark.parametrize("seed", range(20))
def test_slides(seed):
    chance = random.Random(seed)
    data = deck_file(chance)
    old = slides.convert(data).text
    new = changed(old, chance)
    assert slides.convert(edited(data, old, new)).text == new
