import hashlib
import re

import pytest

from tests.support.server import write_tree


@pytest.fixture
def name(tmp_path):
    """A name that the shared server's history has not seen."""
    return tmp_path.name


def version_of(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def listed(client, path):
    text = client.call("get_history", path=path).text
    return list(dict.fromkeys(re.findall(r"version=(\w+)", text)))


def write(client, path, text):
    return client.call("write_file", path=path, content=text, version="*")


@pytest.mark.parametrize("accident", ["overwritten", "deleted"])
def test_a_version_is_restored_after_an_accident_on_the_host(server, owner, name, accident):
    path = f"{name}/a.txt"
    file = write_tree(server.root, {path: "first\n"}) / path
    file.chmod(0o640)
    write(owner, path, "second\n")
    owner.call("write_file", path=path, content="more\n", append=True)
    if accident == "deleted":
        file.unlink()
        file.parent.rmdir()
    else:
        file.write_text("the host's\n")
    texts = ["second\nmore\n", "second\n", "first\n"]
    assert listed(owner, path) == list(map(version_of, texts))
    assert [owner.call("read_file", path=path, version=version_of(text)).text for text in texts] == texts

    restored = owner.call("restore_file", path=path, version=version_of(texts[0]))
    assert (file.read_text(), file.stat().st_mode & 0o777, restored.version) == (texts[0], 0o640, version_of(texts[0]))
    assert "already at" in owner.call("restore_file", path=path, version=restored.version).text
    owner.call("undo_change", change=restored.change)
    assert not file.parent.exists() if accident == "deleted" else file.read_text() == "the host's\n"


def test_versions_follow_a_move_and_outlive_the_deletion_of_a_folder(server, owner, name):
    write_tree(server.root, {f"{name}/a.txt": "first\n", f"{name}/d/untouched.txt": "untouched\n"})
    write(owner, f"{name}/a.txt", "second\n")
    owner.call("move_file", source=f"{name}/a.txt", destination=f"{name}/d/b.txt")
    owner.call("delete_file", path=f"{name}/d", recursive=True)
    assert listed(owner, name) == []
    assert listed(owner, f"{name}/d/b.txt") == [version_of("second\n"), version_of("first\n")]
    owner.call("restore_file", path=f"{name}/d/untouched.txt", version=version_of("untouched\n"))
    assert (server.root / name / "d/untouched.txt").read_text() == "untouched\n"


def test_a_version_is_reached_only_through_a_path_whose_history_the_caller_sees(server, owner, name):
    write_tree(server.root, {f"{name}/private/a.txt": "salary\n", f"{name}/open/b.txt": "b\n"})
    write(owner, f"{name}/private/a.txt", "redacted\n")
    owner.call("move_file", source=f"{name}/private/a.txt", destination=f"{name}/open/a.txt")
    limited = server.person(name, "--write", "--path", f"{name}/open/**")
    for tool in ("read_file", "restore_file"):
        for client, path in ((limited, "open/a.txt"), (limited, "open/b.txt"), (owner, "open/b.txt")):
            assert "no kept version" in client.refusal(tool, path=f"{name}/{path}", version=version_of("salary\n"))
        assert "denied" in limited.refusal(tool, path=f"{name}/private/a.txt", version=version_of("salary\n"))
    assert listed(limited, f"{name}/open/a.txt") == []


def test_a_reader_is_not_given_the_hash_of_a_version_with_a_secret_and_cannot_test_one(server, owner, name):
    path, old, new = f"{name}.ini", "password = q7Lw2Zr9Vx4Kb1Nd\n", "password = Hs5Tj3Mc6Fg0PyA2\n"
    write_tree(server.root, {path: old})
    write(owner, path, "nothing here\n")
    write(owner, path, new)
    reader = server.person(name)
    assert listed(reader, path) == [version_of("nothing here\n")]
    assert reader.call("read_file", path=path, version=version_of("nothing here\n")).text == "nothing here\n"
    for text in (old, new, "a wrong guess"):
        assert "no kept version" in reader.refusal("read_file", path=path, version=version_of(text))
    assert owner.call("read_file", path=path, version=version_of(old)).text == "password = [secret]\n"


def test_a_version_of_a_document_is_converted_and_has_symbols(owner, name):
    path = f"{name}.docx"
    first = owner.call("write_file", path=path, content="# One\n\nDue in May.\n\n# Two\n\nOther.\n").version
    owner.call("edit_file", path=path, edits=[{"old_text": "May", "new_text": "June"}])
    text = owner.call("read_file", path=path, version=first, symbol="One").text
    assert "Due in May." in text and "Other" not in text
    assert "does not grow" in owner.refusal("read_file", path=path, version=first, after="x")


def test_a_move_to_an_exposed_path_does_not_unmask_what_a_file_held_before(serve, root):
    value = "q7Lw2Zr9Vx4Kb1Nd"
    write_tree(root, dict.fromkeys(["d/a.ini", "d/b.ini"], f"password = {value}\n"))
    owner = serve("--writable", "--expose", "open/**").owner
    changes = [write(owner, "d/a.ini", "clean\n").change, owner.call("delete_file", path="d/b.ini").change]
    owner.call("move_file", source="d", destination="open/d")
    for change in changes:
        assert "exposed" in owner.refusal("undo_change", change=change, dry_run=True)
    assert value not in owner.call("get_history", diff=True).everything
    assert listed(owner, "open/d/a.ini") == [version_of("clean\n")]
    owner.call("undo_change", who="owner", since="1h")
    assert value in (root / "d/a.ini").read_text()
