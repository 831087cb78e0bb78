from tests.support.server import write_tree


def test_one_failure_does_not_fail_the_rest(server, owner):
    write_tree(server.root, {"a.txt": "a\n", "b.bin": bytes(99), ".env": "SECRET=1", "c.png": b"\x89PNG\r\n"})
    paths = ["missing.txt", "a.txt", "b.bin", ".env", "c.png"]
    texts = [block["text"] for block in owner.call("read_multiple_files", paths=paths).blocks]
    assert [text.split()[1] for text in texts] == paths
    assert texts[1].endswith("]\na\n")
    for text, cause in zip(texts, ["not found", "version=", "binary", "denied", "picture"], strict=True):
        assert cause in text
    assert "SECRET" not in "".join(texts)


def test_small_files_come_whole_and_large_ones_share_the_rest(server, owner):
    write_tree(server.root, {"big1": "one\n" * 50_000, "small": "small\n" * 100, "big2": "two\n" * 50_000})
    result = owner.call("read_multiple_files", paths=["big1", "small", "big2"])
    assert len(result.text.encode()) <= 32_000
    assert result.text.count("small\n") == 100
    assert min(result.text.count("one\n"), result.text.count("two\n")) > 3500
    assert result.note.startswith("[2 files not finished; next=")


def test_a_cursor_for_other_paths_is_refused(server, owner):
    assert "does not belong" in owner.refusal("read_multiple_files", paths=["a"], cursor="1:1:1")


def test_an_absolute_path_is_shown_as_a_relative_one(server, owner):
    write_tree(server.root, {"d/a.txt": "text"})
    assert owner.call("read_multiple_files", paths=[str(server.root / "d/a.txt")]).text.startswith("==> d/a.txt <==")
