import random
import re
import shutil

import pytest

from tests.support.server import snapshot, write_tree

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture(scope="module")
def agent(shared_server):
    return shared_server.person("batch-agent", "--write")


def start(server):
    """A change to count from, because the shared server's history is not empty."""
    made = server.owner.call("create_directory", path="start").change
    (server.root / "start").rmdir()
    return made


def edit(client, path, old, new):
    return client.call("edit_file", path=path, edits=[{"old_text": old, "new_text": new}]).change


def append(client, path, text):
    return client.call("write_file", path=path, content=text, append=True).change


def undo_all(owner, since, **more):
    return owner.call("undo_change", who="batch-agent", since=since, **more)


def test_thirty_changes_are_undone_in_one_call_that_keeps_five_of_a_colleague(server, owner, agent, tmp_path):
    files = {f"docs/{number}.txt": LINES for number in range(5)} | {"old/a.txt": LINES, "log.txt": "first\n"}
    write_tree(server.root, files)
    since = start(server)
    for number in range(5):
        path = f"docs/{number}.txt"
        edit(agent, path, "line 2\n", "agent\nwas here\n")
        agent.call("write_file", path=f"made/deep/{number}.txt", content="new\n")
        edit(owner, path, f"line {3 + number}\n", "colleague\n")
        edit(agent, path, "line 15\n", "")
        append(agent, "log.txt", f"entry {number}\n")
        agent.call("move_file", source=path, destination=f"moved/{number}.md")
    edit(agent, "old/a.txt", "line 0", "zero")
    agent.call("copy_file", source="old", destination="made/copy")
    agent.call("delete_file", path="old", recursive=True)
    agent.call("delete_file", path="docs")
    agent.call("move_file", source="moved", destination="docs")
    assert owner.call("get_history", who="batch-agent", since=since).text.count("change=") == 30

    before = snapshot(server.root)
    rehearsal = undo_all(owner, since, dry_run=True)
    assert snapshot(server.root) == before and "change=" not in rehearsal.note
    assert rehearsal.text.startswith("Dry run: would undo 30 changes")
    assert "moved docs/0.md to docs/0.txt" in rehearsal.text and "-was here\n+line 2" in rehearsal.text

    done = undo_all(owner, since)
    kept = {f"docs/{number}.txt": LINES.replace(f"line {3 + number}\n", "colleague\n") for number in range(5)}
    expected = snapshot(write_tree(tmp_path / "expected", files | kept))
    assert snapshot(server.root) == expected
    assert done.text.startswith("Undid 30 changes") and "Later edits to 5 files are kept" in done.text
    assert owner.call("get_history", who="batch-agent", since=since).text.count(f"undone by {done.change}") == 30
    assert undo_all(owner, since).text.startswith("Nothing to undo")

    owner.call("undo_change", change=done.change)
    assert snapshot(server.root) == before
    undo_all(owner, since)
    assert snapshot(server.root) == expected


def test_what_overlaps_is_left_and_listed_and_can_be_undone_later(server, owner, agent):
    write_tree(server.root, {"a.txt": LINES, "b.txt": LINES, "c.txt": LINES})
    since = start(server)
    wide = agent.call("replace_text", pattern="line 5", replacement="five").change
    made = agent.call("write_file", path="new/n.txt", content="mine\n").change
    theirs = edit(owner, "a.txt", "five", "FIVE")
    write_tree(server.root, {"new/n.txt": "mine\nand the host's\n"})
    text = undo_all(owner, since).text
    assert re.search(rf"conflict in {wide}: a.txt was changed by owner .*{theirs}", text)
    assert f"conflict in {made}: new/n.txt was changed on the host" in text
    assert [(server.root / name).read_text() for name in ("b.txt", "c.txt")] == [LINES, LINES]
    assert "FIVE" in (server.root / "a.txt").read_text() and "host" in (server.root / "new/n.txt").read_text()
    assert undo_all(owner, since).text.startswith("Nothing can be undone")
    owner.call("undo_change", change=theirs)
    undo_all(owner, since)
    assert (server.root / "a.txt").read_text() == LINES


def test_an_undo_follows_later_moves_and_spares_a_namesake(server, owner, agent):
    write_tree(server.root, {"d/a.txt": LINES, "d/gone.txt": "gone\n"})
    since = start(server)
    edit(agent, "d/a.txt", "line 1\n", "one\n")
    agent.call("delete_file", path="d/gone.txt")
    for name in ("made", "same"):
        agent.call("write_file", path=f"d/{name}.txt", content="made\n")
    owner.call("delete_file", path="d/same.txt")
    owner.call("write_file", path="d/same.txt", content="made\n")
    owner.call("move_file", source="d", destination="e")
    owner.call("move_file", source="e/a.txt", destination="b.txt")
    owner.call("write_file", path="d/a.txt", content=LINES.replace("line 1\n", "one\n"))
    assert "conflict" not in undo_all(owner, since).text
    assert sorted(snapshot(server.root)) == ["b.txt", "d", "d/a.txt", "e", "e/gone.txt", "e/same.txt"]
    assert (server.root / "b.txt").read_text() == LINES and "one\n" in (server.root / "d/a.txt").read_text()


@pytest.mark.parametrize(
    ("codec", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")]
)
def test_a_merge_keeps_the_encoding_and_line_ends(server, owner, codec, end):
    text = ("Le café est très bon, déjà prêt à être servi.\n" + LINES).replace("\n", end)
    file = write_tree(server.root, {"a.txt": text.encode(codec)}) / "a.txt"
    first, added = edit(owner, "a.txt", "line 3", "trois é"), append(owner, "a.txt", "appended\n")
    edit(owner, "a.txt", "line 4", "quatre è, and longer")
    append(owner, "a.txt", "later\n")
    for change in (added, first):
        owner.call("undo_change", change=change)
    assert file.read_bytes() == (text.replace("line 4", "quatre è, and longer") + f"later{end}").encode(codec)


def test_an_append_that_was_removed_does_not_take_an_older_twin_with_it(server, owner):
    write_tree(server.root, {"a.txt": "top\nsame\n"})
    change = append(owner, "a.txt", "same\n")
    write_tree(server.root, {"a.txt": "the top\nsame\n"})
    assert "would discard" in owner.refusal("undo_change", change=change)


def test_one_file_of_a_change_can_be_undone_alone(server, owner):
    before = snapshot(write_tree(server.root, {"d/a.txt": "a", "d/e/b.txt": "b", "d/e/c.txt": "c"}))
    change = owner.call("delete_file", path="d", recursive=True).change
    owner.call("undo_change", change=change, path="d/e/b.txt")
    assert sorted(snapshot(server.root)) == ["d", "d/e", "d/e/b.txt"]
    assert "did not touch" in owner.refusal("undo_change", change=change, path="other")
    owner.call("undo_change", change=change)
    assert snapshot(server.root) == before


def test_a_token_that_cleans_up_after_itself_twice_does_not_redo_its_work(server, agent):
    before, since = snapshot(write_tree(server.root, {"a.txt": LINES})), start(server)
    agent.call("undo_change", change=edit(agent, "a.txt", "line 1\n", "one\n"))
    edit(agent, "a.txt", "line 2\n", "two\n")
    for _ in range(2):
        undo_all(agent, since)
        assert snapshot(server.root) == before


def test_a_file_that_cannot_be_changed_does_not_hold_up_the_rest(server, owner, agent):
    write_tree(server.root, {"open.txt": "old\n", "fixed.txt": "old\n", "free.txt": "old\n"})
    since = start(server)
    agent.call("replace_text", pattern="old", replacement="new")
    (server.root / "fixed.txt").chmod(0o444)
    with open(server.root / "open.txt", "a"):
        text = undo_all(owner, since).text
    assert "fixed.txt is read-only" in text and (server.root / "free.txt").read_text() == "old\n"


def test_a_limited_token_undoes_its_part_and_learns_nothing_else(server, agent):
    limited = server.person("batch-limited", "--write", "--path", "open/**")
    write_tree(server.root, {"open/a.txt": "old\n", "hidden.txt": "old\n"})
    since = limited.call("create_directory", path="open/start").change
    both = agent.call("replace_text", pattern="old", replacement="new").change
    agent.call("write_file", path="hidden-too.txt", content="x")
    agent.call("write_file", path="open/b.txt", content="x")
    seen = limited.call("get_history", who="batch-agent", since=since, diff=True).everything
    seen += undo_all(limited, since).everything
    assert not re.search(r"hidden[-.]", seen) and f"conflict in {both}" in seen
    assert sorted(snapshot(server.root)) == ["hidden-too.txt", "hidden.txt", "open", "open/a.txt", "open/start"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "Give either"),
        ({"who": "owner"}, "Give either"),
        ({"change": "0123456789ab", "since": "1h"}, "Give either"),
        ({"who": "nobody", "since": "1h"}, "made no changes"),
        ({"who": "host", "since": "1h"}, "restore_file"),
    ],
    ids=str,
)
def test_bad_undo_arguments_are_refused(owner, arguments, words):
    assert words in owner.refusal("undo_change", **arguments)


def test_the_net_diff_has_files_first_and_only_that_tokens_work(server, owner, agent):
    write_tree(server.root, {"a.txt": LINES, "b.txt": "b\n", "log.txt": "log\n", "same.txt": "x\n"})
    since = start(server)
    edit(agent, "a.txt", "line 1\n", "draft\n")
    edit(owner, "a.txt", "line 10\n", "colleague\n")
    edit(agent, "a.txt", "draft\n", "final\n")
    agent.call("write_file", path="new/n.txt", content="one\n")
    append(agent, "new/n.txt", "two\n")
    for text in ("first\n", "second\n"):
        append(agent, "log.txt", text)
    agent.call("write_file", path="tmp/scratch.txt", content="scratch\n")
    agent.call("delete_file", path="tmp", recursive=True)
    edit(agent, "same.txt", "x", "y")
    edit(agent, "same.txt", "y", "x")
    agent.call("move_file", source="b.txt", destination="c.txt")
    agent.call("move_file", source="c.txt", destination="d.txt")
    result = owner.call("get_history", who="batch-agent", since=since, diff=True)
    assert result.note == "[12 changes, 4 paths different]"
    assert result.text.splitlines() == [
        *("changed a.txt", "moved b.txt to d.txt", "appended to log.txt", "created new/n.txt"),
        *("--- changed a.txt", "@@ -1,4 +1,4 @@", " line 0", "-line 1", "+final", " line 2", " line 3"),
        *("--- appended to log.txt", "@@ -1,0 +2,2 @@", "+first", "+second"),
        *("--- created new/n.txt", "@@ -0,0 +1,2 @@", "+one", "+two"),
    ]


def test_the_net_diff_is_paged_and_later_changes_do_not_shift_it(server, owner, agent):
    since, lines = start(server), [f"+{number} {'x' * 80}" for number in range(900)]
    agent.call("write_file", path="b.txt", content="".join(line[1:] + "\n" for line in lines))
    question = {"who": "batch-agent", "since": since, "diff": True}
    first = owner.call("get_history", **question)
    agent.call("write_file", path="a.txt", content="later\n")
    pages = [first, *owner.pages("get_history", **question, **first.next)]
    assert len(pages) == 3 and "\n".join(page.text for page in pages).splitlines()[3:] == lines


class Workload:
    """Random changes by an agent, with a colleague's and the host's edits to lines of their own in between."""

    def __init__(self, server, agent, seed):
        self.server, self.agent, self.random = server, agent, random.Random(seed)
        names = ["a.txt", "d/b.txt", "d/c.txt", "d/e/f.txt", "g/h.txt"]
        self.expected = {name: "".join(f"{name} {role}{n}\n" for n in range(4) for role in "AC") for name in names}
        self.where = {name: name for name in names}  # Each first file's present path, while it has one.
        shutil.rmtree(server.root)
        write_tree(server.root, self.expected)

    def some_path(self):
        return "/".join(self.random.choices(["a.txt", "d", "e", "g", "b.txt", "n"], k=self.random.randint(1, 2)))

    def existing(self):
        return self.random.choice(sorted(snapshot(self.server.root)) or ["none"])

    def follow(self, source, destination):
        for name, path in list(self.where.items()):
            if f"{path}/".startswith(f"{source}/"):
                self.where[name] = destination and destination + path[len(source) :]

    def agent_acts(self, turn):
        kind, path, other = self.random.randrange(10), self.existing(), self.some_path()
        if kind < 2:
            edits = [{"old_text": f"A{self.random.randrange(4)}", "new_text": f"agent {turn}\nmore {turn}"}]
            self.agent.attempt("edit_file", path=path, edits=edits)
        elif kind < 5:
            self.agent.attempt("write_file", path=[path, other][kind % 2], content=f"added {turn}\n", append=True)
        elif kind < 8:
            if not self.agent.attempt("move_file", source=path, destination=other).is_error:
                self.follow(path, other)
        elif kind == 8:
            self.agent.attempt("copy_file", source=path, destination=other)
        elif not self.agent.attempt("delete_file", path=path, recursive=True).is_error:
            self.follow(path, None)

    def colleague_acts(self, turn):
        name = self.random.choice(sorted(self.where))
        old, new = f"{name} C{self.random.randrange(4)}\n", f"colleague {turn}\n"
        if self.where[name] and old in self.expected[name]:
            self.expected[name] = self.expected[name].replace(old, new)
            if turn % 2:
                edit(self.server.owner, self.where[name], old, new)
            else:
                file = self.server.root / self.where[name]
                file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("seed", range(12))
def test_undoing_random_changes_leaves_exactly_the_work_of_others(server, owner, agent, tmp_path, seed):
    workload, since = Workload(server, agent, seed), start(server)
    for turn in range(40):
        workload.agent_acts(turn)
        if turn % 3 == 0:
            workload.colleague_acts(turn)
    before, done = snapshot(server.root), undo_all(owner, since)
    assert "conflict" not in done.text
    assert snapshot(server.root) == snapshot(write_tree(tmp_path / "expected", workload.expected))
    owner.call("undo_change", change=done.change)
    assert snapshot(server.root) == before


def test_after_a_redo_each_change_can_still_be_undone_by_itself(server, owner, agent):
    file, since = write_tree(server.root, {"d/a.txt": "first\n"}) / "d/a.txt", start(server)
    append(agent, "d/a.txt", "more\n")
    deleted = agent.call("delete_file", path="d", recursive=True).change
    owner.call("undo_change", change=undo_all(owner, since).change)
    owner.call("undo_change", change=deleted)
    assert file.read_text() == "first\nmore\n"
