"""A token's own --deny and --write-path, on every way in."""

import itertools
import re

import pytest

from tests.support.containers import mail_of, zip_of
from tests.support.server import Server, run_cli, snapshot, write_tree

NAMES = (f"rights{number}" for number in itertools.count())
HIDDEN = ("salaries", "confidential", "bonus")
FILES = {
    "docs/guide.md": "# Guide to wages\n",
    "docs/old.zip": zip_of({"plan.md": "# Plan of wages\n", "bonus.csv": "wages\nconfidential\n"}),
    "docs/note.eml": mail_of("On wages.", [("bonus.csv", b"wages\nconfidential\n")]),
    "hr/salaries.md": "# confidential wages\n",
    "reports/q1.md": "# Q1\n",
}


def person(server, *options):
    return server.person(next(NAMES), *options)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    base = tmp_path_factory.mktemp("team")
    root = write_tree(base / "data", FILES)
    (root / "docs/shortcut.md").symlink_to("../hr/salaries.md")
    (root / "staff").symlink_to("hr")
    with Server(root, base / "state", "--writable", "--expose", "hr/**") as server:
        server.written = server.owner.call("write_file", path="hr/pay.md", content="# confidential wages\n")
        yield server


def everything_found(client):
    calls = [
        ("list_files", {"glob": "*"}),
        ("list_files", {"path": "docs/old.zip"}),
        ("search_text", {"pattern": "wages"}),
        ("search_text", {"pattern": "bonus"}),
        ("search_text", {"pattern": r"(\w+)", "regex": True, "count": True}),
        ("find_passages", {"query": "wages"}),
        ("get_outline", {}),
        ("get_history", {}),
        ("get_history", {"diff": True}),
        ("read_file", {"path": "docs/note.eml"}),
        ("query_table", {"path": "docs/old.zip/*.csv"}),
    ]
    said = [client.attempt(tool, **arguments).everything for tool, arguments in calls]
    return "\n".join([*said, str(client.rpc("resources/list")), client.http.get("/api/session").text])


@pytest.mark.parametrize("folder", ["HR/**", "staff", "{root}/hr"])
def test_what_is_denied_is_found_by_nothing(team, folder):
    assert all(word in everything_found(team.owner) for word in HIDDEN)
    found = everything_found(person(team, "--deny", folder.format(root=team.root), "--deny", "*.csv"))
    assert [line for line in found.splitlines() if any(word in line for word in HIDDEN)] == []
    assert "Guide to wages" in found and "Plan of wages" in found


def test_what_is_denied_can_be_neither_read_nor_changed(team):
    agent, before = person(team, "--write", "--deny", "hr/**,*.csv"), snapshot(team.root)
    for path in ("hr/pay.md", "staff/pay.md", "docs/shortcut.md", "docs/old.zip/bonus.csv", "docs/note.eml/bonus.csv"):
        for tool in ("read_file", "read_binary_file", "get_file_info", "get_link", "delete_file"):
            assert "denied" in agent.refusal(tool, path=path)
        assert agent.file("GET", path).status_code == 403
    assert agent.file("GET", "docs/old.zip").status_code == 403, "its bytes hold a denied member"
    assert agent.file("PUT", "hr/new.md", content=b"x").status_code == 403
    agent.refusal("read_file", path="hr/pay.md", version=team.written.version)
    agent.refusal("restore_file", path="hr/pay.md", version=team.written.version)
    agent.refusal("undo_change", change=team.written.change)
    agent.refusal("move_file", source="docs/guide.md", destination="hr/guide.md")
    agent.refusal("move_file", source="hr", destination="open")
    agent.refusal("copy_file", source="staff/pay.md", destination="docs/pay.md")
    assert agent.http.get("/metrics").status_code == 403
    assert snapshot(team.root) == before
    there, missing = (agent.refusal("read_file", path=f"hr/{name}.md").replace(name, "") for name in ("pay", "xyz"))
    assert there == missing


def test_a_folder_cannot_be_moved_out_from_under_a_denial(server):
    write_tree(server.root, {"team/hr/a.md": "a", "team/b.md": "b"})
    agent = person(server, "--write", "--deny", "/team/hr")
    for tool in ("move_file", "copy_file"):
        assert "cannot access" in agent.refusal(tool, source="team", destination="elsewhere")


def test_a_write_path_lets_a_token_read_all_and_change_only_there(server, owner):
    write_tree(server.root, FILES)
    (server.root / "reports/out").symlink_to("../docs")
    theirs = owner.call("write_file", path="docs/new.md", content="one\n")
    owner.call("write_file", path="docs/new.md", content="two\n", version=theirs.version)
    last = owner.call("write_file", path="docs/last.md", content="x").change
    agent, before = person(server, "--write-path", "reports/**"), snapshot(server.root)
    assert "confidential" in agent.call("read_file", path="hr/salaries.md").text
    patch = "--- a/reports/q1.md\n+++ b/reports/q1.md\n@@ -1 +1 @@\n-# Q1\n+x\n"
    patch += "--- /dev/null\n+++ b/x.md\n@@ -0,0 +1 @@\n+x\n"
    for tool, arguments in [
        ("write_file", {"path": "docs/x.md", "content": "x"}),
        ("write_file", {"path": "reports/out/x.md", "content": "x"}),
        ("write_file", {"path": "docs/guide.md", "content": "x", "append": True}),
        ("edit_file", {"path": "docs/guide.md", "edits": [{"old_text": "#", "new_text": ""}], "dry_run": True}),
        ("replace_text", {"pattern": "# ", "replacement": "", "glob": "*.md"}),
        ("apply_patch", {"patch": patch}),
        ("move_file", {"source": "docs/guide.md", "destination": "reports/guide.md"}),
        ("move_file", {"source": "reports/q1.md", "destination": "docs/q1.md"}),
        ("copy_file", {"source": "reports/q1.md", "destination": "q1.md"}),
        ("delete_file", {"path": "hr", "recursive": True}),
        ("create_directory", {"path": "new"}),
        ("get_link", {"path": "docs/x.md", "direction": "upload"}),
        ("restore_file", {"path": "docs/new.md", "version": theirs.version}),
    ]:
        assert "writes only to reports/**" in agent.refusal(tool, **arguments), tool
    agent.refusal("undo_change", change=last)
    assert agent.file("PUT", "docs/x.md", content=b"x").status_code == 403
    assert agent.file("POST", "docs/", files={"file": ("x.md", b"x")}).status_code == 403
    assert snapshot(server.root) == before

    changes = [
        agent.call("copy_file", source="hr", destination="reports/a/hr").change,
        agent.call("move_file", source="reports/a", destination="reports/b").change,
        agent.call("delete_file", path="reports/b", recursive=True).change,
    ]
    for change in reversed(changes):
        agent.call("undo_change", change=change)
    assert snapshot(server.root) == before
    assert agent.http.get("/metrics").status_code == 200


def test_a_write_path_by_type_covers_no_folder_but_those_made_for_its_files(server, owner):
    write_tree(server.root, {"a.md/kept.txt": "x"})
    empty = owner.call("create_directory", path="empty").change
    agent, before = person(server, "--write-path", "*.md"), snapshot(server.root)
    agent.refusal("move_file", source="a.md", destination="b.md")
    agent.refusal("delete_file", path="a.md", recursive=True)
    agent.refusal("copy_file", source="a.md", destination="b.md")
    agent.refusal("undo_change", change=empty)
    agent.call("undo_change", change=agent.call("write_file", path="new/deep/a.md", content="a").change)
    assert snapshot(server.root) == before


def test_making_a_folder_does_not_show_whether_a_hidden_file_has_its_name(server):
    write_tree(server.root, {"docs/a.md": "a", "docs/layoffs.xlsx": "x"})
    agent = person(server, "--write", "--path", "**/*.md")
    taken, free = (
        agent.refusal("write_file", path=f"docs/{name}.xlsx/a.md", content="a").replace(name, "")
        for name in ("layoffs", "parties")
    )
    assert taken == free
    agent.call("write_file", path="docs/v1.2/notes/a.md", content="a")


def test_a_dry_run_shows_the_reach_under_the_servers_own_rules_and_makes_nothing(serve, root):
    many = {f"mixed/{number}.txt": "x" for number in range(5)}
    write_tree(root, {"docs/a.md": "a", "hr/b/c.md": "c", "mixed/d.md": "d", ".env": "e", "legal/f.md": "f", **many})
    (root / "reports").mkdir()
    server = serve("--deny", "legal")
    options = "--deny", "hr/**", "--deny", "typo", "--write-path", "reports/", "--write-path", "mixed/*.md"
    done = run_cli("token", "add", "ann", *options, "--dry-run", "--state-dir", server.state)
    assert [re.split("  +", line) for line in done.stdout.splitlines()] == [
        ["write", "reports/", "0 files"],
        ["write", "mixed/d.md"],
        ["read", "docs/", "1 file"],
        ["read", "5 files in mixed/"],
        ["hidden", "hr/", "1 file"],
        ["ann would see 7 files and could change 1, with 1 hidden."],
        ["No token was made."],
    ]
    assert done.stderr == "readroom: typo matches nothing now, so it hides nothing yet. Check its spelling.\n"
    assert "ann" not in server.cli("token", "list")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["Host"], "'host'"), (["a", "--deny", " "], "names no path"), (["a", "--write-path", "!x"], "leading !")],
)
def test_what_cannot_be_a_token(server, arguments, cause):
    done = run_cli("token", "add", *arguments, "--state-dir", server.state)
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr
