"""Following `next` rebuilds any text exactly."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.server import write_tree

PIECES = st.sampled_from(["a", "word ", "é", "日本語", "😀", "\n", "\r\n", "\r", "\t", "\u2028", "[next]", '"\\'])


def texts(most_repeats):
    runs = st.lists(st.tuples(st.lists(PIECES, min_size=1, max_size=4), st.integers(1, most_repeats)), max_size=6)
    return runs.map(lambda runs: "".join("".join(pieces) * count for pieces, count in runs))


def rebuilt(owner, budget, **arguments):
    pages = owner.pages("read_file", path="a.txt", max_bytes=budget, **arguments)
    assert all(len(page.text.encode()) <= budget for page in pages)
    return [page.text for page in pages]


@settings(max_examples=60)
@given(text=texts(8), budget=st.integers(16, 90), limit=st.none() | st.integers(1, 4))
def test_small_pages(server, owner, text, budget, limit):
    write_tree(server.root, {"a.txt": text})
    assert "".join(rebuilt(owner, budget, limit=limit)) == text


@settings(max_examples=30)
@given(text=texts(20_000), budget=st.integers(20_000, 150_000), encoding=st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_texts_of_many_blocks(server, owner, text, budget, encoding):
    write_tree(server.root, {"a.txt": text.encode(encoding)})
    assert "".join(rebuilt(owner, budget)) == text


@settings(max_examples=30)
@given(text=texts(12).map(lambda text: text.replace("\r", "")), budget=st.integers(16, 90))
def test_numbered_pages(server, owner, text, budget):
    write_tree(server.root, {"a.txt": text})
    lines = {}
    for page in rebuilt(owner, budget, line_numbers=True):
        for number, piece in re.findall(r" *(\d+)\t([^\n]*\n?)", page):
            lines[int(number)] = lines.get(int(number), "") + piece
    assert lines == dict(enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "shift_jis"])
def test_one_long_line(server, owner, encoding):
    text = {"shift_jis": "これは日本語の文章です、"}.get(encoding, "这是一个很长的句子，没有换行。") * 20_000
    write_tree(server.root, {"a.txt": text.encode(encoding)})
    assert "the last line goes on" in owner.call("read_file", path="a.txt").note
    assert "".join(rebuilt(owner, 32_000)) == text


@settings(max_examples=25)
@given(files=st.lists(texts(900), min_size=1, max_size=12), budget=st.integers(3000, 40_000))
def test_a_batch_rebuilds_every_file(server, owner, files, budget):
    tree = {f"{number}.txt": text for number, text in enumerate(files)}
    write_tree(server.root, tree)
    found = dict.fromkeys(tree, "")
    for page in owner.pages("read_multiple_files", paths=list(tree), max_bytes=budget):
        assert len(page.text.encode()) <= budget
        for block in page.blocks[: -1 if page.note else None]:
            heading, _, body = block["text"].partition("\n")
            found[heading.split()[1]] += body
    assert found == tree
