import hashlib
import os
import unicodedata

import pytest

from tests.support.server import write_tree

LINES = "".join(f"line {number}\n" for number in range(1, 101))


def numbered(first, last):
    return "".join(f"line {number}\n" for number in range(first, last + 1))


def test_first_block_is_the_text_exactly(server, owner):
    write_tree(server.root, {"logs/a.log": "one\r\ntwo\n\tthree"})
    result = owner.rpc("tools/call", name="read_file", arguments={"path": "logs/a.log"})["result"]
    version = hashlib.sha256(b"one\r\ntwo\n\tthree").hexdigest()[:16]
    assert [block["text"] for block in result["content"]] == ["one\r\ntwo\n\tthree", f"[version={version}]"]
    assert "structuredContent" not in result


def test_a_reader_gets_no_note_for_a_whole_file(root, serve):
    write_tree(root, {"a.txt": "a\n"})
    assert serve().owner.call("read_file", path="a.txt").blocks == [{"type": "text", "text": "a\n"}]


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_has_only_a_note(server, owner, content):
    write_tree(server.root, {"empty.txt": content})
    result = owner.call("read_file", path="empty.txt")
    assert len(result.blocks) == 1
    assert result.note.startswith("[empty file")


@pytest.mark.parametrize(
    ("arguments", "text", "following"),
    [
        ({"offset": 5, "limit": 2}, numbered(5, 6), {"offset": 7}),
        ({"limit": 1}, numbered(1, 1), {"offset": 2}),
        ({"offset": 99}, numbered(99, 100), None),
        ({"offset": 99, "limit": 50}, numbered(99, 100), None),
        ({"tail": 1}, numbered(100, 100), None),
        ({"tail": 500}, LINES, None),
        ({"tail": 3, "limit": 1}, numbered(98, 98), {"offset": 99}),
        ({"offset": 100, "column": 6}, "100\n", None),
        ({"offset": 2, "limit": 2, "line_numbers": True}, "     2\tline 2\n     3\tline 3\n", {"offset": 4}),
        ({"max_bytes": 20}, numbered(1, 2), {"offset": 3}),
        ({"offset": "3", "limit": 1, "tail": None}, numbered(3, 3), {"offset": 4}),
    ],
)
def test_ranges(server, owner, arguments, text, following):
    write_tree(server.root, {"a.txt": LINES})
    result = owner.call("read_file", path="a.txt", **arguments)
    assert (result.text, result.position) == (text, following)


@pytest.mark.parametrize(
    ("text", "last"), [("a\nb\n", "b\n"), ("a\nb", "b"), ("a\r\nb\r\n", "b\r\n"), ("a\rb\r", "b\r")]
)
def test_tail_does_not_count_the_final_line_end_as_a_line(server, owner, text, last):
    write_tree(server.root, {"a.txt": text})
    assert owner.call("read_file", path="a.txt", tail=1).text == last


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"offset": 101}, "the file has 100 lines"),
        ({"offset": 10**15}, "the file has 100 lines"),
        ({"column": 50}, "past the end of line 1"),
        ({"offset": 0}, "offset: Input should be greater than or equal to 1"),
        ({"head": 3}, "Unknown argument head. The arguments of read_file are: path, offset, limit, tail"),
        ({"pages": "1"}, "pages is for PDF files"),
        ({"encoding": "klingon"}, "is not a text encoding"),
        ({"encoding": "zlib"}, "is not a text encoding"),
        ({"path": None}, "path is required"),
        ({"path": "."}, "is a folder. Use list_files"),
        ({"path": "a.txt/b"}, "was not found"),
        ({"path": "A.txt"}, "Did you mean a.txt?"),
        ({"path": "src\\a.txt"}, "Separate folders with /"),
        ({"path": "nothing/like/it"}, "Find it with list_files"),
        ({"path": "a\0"}, "NUL"),
        ({"path": "x" * 300}, "too long"),
    ],
)
def test_bad_arguments_name_the_cause(server, owner, arguments, message):
    write_tree(server.root, {"a.txt": LINES})
    assert message in owner.refusal("read_file", **{"path": "a.txt"} | arguments)


def test_a_large_source_file_comes_as_one_page_and_next(server, owner):
    write_tree(server.root, {"big.py": numbered(1, 450_000)})
    result = owner.call("read_file", path="big.py")
    lines = result.text.count("\n")
    assert 31_900 < len(result.text) <= 32_000
    assert result.note.startswith(f"[lines 1-{lines} of 450000; version=")
    assert result.position == {"offset": lines + 1}
    assert 149_900 < len(owner.call("read_file", path="big.py", max_bytes=10**9).text) <= 150_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_tail_of_a_file_that_is_too_large_to_count(root, serve, encoding):
    text = "".join(f"第{number}行：服务器已经启动，正在等待连接。\n" for number in range(30_000))
    write_tree(root, {"a.log": text.encode(encoding)})
    reader = serve().owner
    result = reader.call("read_file", path="a.log", tail=2)
    assert result.text == "".join(text.splitlines(keepends=True)[-2:])
    assert result.note.startswith("[last 2 lines of ")
    pages = reader.pages("read_file", path="a.log", tail=3000)
    assert "".join(page.text for page in pages) == "".join(text.splitlines(keepends=True)[-3000:])


def test_any_line_of_a_200_mb_log_is_read_and_found_in_flat_memory(root, serve):
    with (root / "huge.log").open("w") as log:
        for start in range(1, 2_000_001, 100_000):
            log.write("".join(f"{number:08} {'x' * 91}\n" for number in range(start, start + 100_000)))
    server = serve()
    reader = server.owner
    before = server.peak_memory()
    result = reader.call("read_file", path="huge.log", offset=1_000_000, limit=2)
    assert result.text == f"01000000 {'x' * 91}\n01000001 {'x' * 91}\n"
    assert result.note.startswith('[lines 1000000-1000001 of 192.6 MB; next={"offset":1000002,')
    assert reader.call("read_file", path="huge.log", tail=1).text.startswith("02000000 ")
    assert reader.call("search_text", pattern="01999999").text == f"huge.log:1999999:01999999 {'x' * 91}"
    assert "pass hash=true" in reader.call("get_file_info", path="huge.log").text
    with (root / "huge.log").open("rb") as log:
        version = hashlib.file_digest(log, "sha256").hexdigest()[:16]
    assert f"lines: 2000000\nversion: {version}" in reader.call("get_file_info", path="huge.log", hash=True).text
    assert server.peak_memory() - before < 30 * 2**20
    (root / "huge.log").unlink()


@pytest.mark.parametrize("size", [10, 400_000])
def test_a_rewrite_of_the_same_size_and_time_is_seen_at_once(server, owner, size):
    path = server.root / "a.txt"
    for round_number in range(40):
        text = ("\n" * round_number + "ab\n" * size)[: size + 50]
        path.write_text(text)
        os.utime(path, ns=(10**18, 10**18))
        result = owner.call("read_file", path="a.txt", offset=round_number + 1, limit=1)
        assert result.text == "ab\n"
        assert result.version == hashlib.sha256(text.encode()).hexdigest()[:16]
        assert f" of {len(text.splitlines())};" in result.note


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        (unicodedata.normalize("NFD", "café/résumé.txt"), "café/résumé.txt"),
        ("café.txt", unicodedata.normalize("NFD", "café.txt")),
        ("Screenshot at 9.41\u202fAM.txt", "Screenshot at 9.41 AM.txt"),
        ("two\nlines.txt", "two\\nlines.txt"),
        (os.fsdecode(b"caf\xe9.txt"), "caf\\udce9.txt"),
    ],
)
def test_a_name_is_found_by_how_it_looks(server, owner, stored, typed):
    write_tree(server.root, {stored: "found"})
    assert owner.call("read_file", path=typed).text == "found"


def test_two_names_that_look_the_same_are_not_guessed_between(server, owner):
    write_tree(server.root, {"a\u00a0b.txt": "one", "a\u202fb.txt": "two"})
    assert "was not found. Did you mean" in owner.refusal("read_file", path="a b.txt")


def test_absolute_paths_inside_the_workspace_work(server, owner):
    write_tree(server.root, {"docs/a.txt": "a"})
    assert owner.call("read_file", path=str(server.root / "docs/a.txt")).text == "a"
    assert owner.call("read_file", path="./docs/../docs//a.txt").text == "a"
    assert owner.call("list_files", path="/").text == owner.call("list_files", path=str(server.root)).text


def test_a_named_pipe_is_refused_without_waiting(server, owner):
    os.mkfifo(server.root / "pipe")
    assert "not a regular file" in owner.refusal("read_file", path="pipe")
    assert owner.call("search_text", pattern="a").note == "[no matches]"


def test_a_log_that_starts_with_a_long_progress_bar(server, owner):
    write_tree(server.root, {"a.log": "progress 10%\r" * 6000 + "\nERROR x\nend\n"})
    assert owner.call("search_text", pattern="ERROR").text == "a.log:2:ERROR x"
    assert owner.call("read_file", path="a.log", tail=1).text == "end\n"
