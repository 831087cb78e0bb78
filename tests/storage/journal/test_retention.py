import json
import os
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from readroom.limits import GB, KB
from tests.support.faults import Clock
from tests.support.server import READROOM, environment, wait_for, write_tree

DAY = 86400


def database_of(state):
    return closing(sqlite3.connect(state / "database.readroom", timeout=30))


def stored_bytes(state):
    files = [file for store in ("versions", "deleted") for file in (state / f"{store}.readroom").rglob("*")]
    return sum(file.stat().st_size for file in files if file.is_file())


def let_days_pass(state, days):
    """As if the changes so far had been made that long ago, with a server running since."""
    with database_of(state) as database, database:
        (clock,) = database.execute("SELECT value FROM facts WHERE name = 'clock'").fetchone() or ['{"seconds": 0}']
        now = json.loads(clock)["seconds"]
        database.execute("UPDATE changes SET kept_since = coalesce(kept_since, ?) - ?", [now, days * DAY])


@contextmanager
def a_round_of_pruning(state):
    """Waits afterwards until a maintainer has read the clock, and has had time to act on it."""

    def clock():
        with database_of(state) as database:
            return database.execute("SELECT value FROM facts WHERE name = 'clock'").fetchall()

    before = clock()
    yield
    wait_for(lambda: clock() != before)
    time.sleep(0.3)


def undoable(client):
    lines = [line for page in client.pages("get_history") for line in page.text.splitlines()]
    return [re.match(r"change=(\w+)", line)[1] for line in reversed(lines) if not re.search("too old| host: ", line)]


def delete_files(server, count):
    write_tree(server.root, {f"{number}.txt": str(number) * 10 * KB for number in range(count)})
    return [server.owner.call("delete_file", path=f"{number}.txt").change for number in range(count)]


def restart(server):
    server.stop()
    with a_round_of_pruning(server.state):
        server.start()


def test_a_delete_larger_than_the_limit_costs_nobody_an_undo(serve, root):
    server = serve("--writable")
    write_tree(root, {"thesis.md": "years of work", "scratch/huge.bin": ""})
    os.truncate(root / "scratch/huge.bin", int(2.1 * GB))
    limited = server.person("limited", "--write", "--path", "scratch/**")
    changes = [server.owner.call("delete_file", path="thesis.md"), limited.call("delete_file", path="scratch/huge.bin")]
    server.owner.call("write_file", path="note.txt", content="small")
    let_days_pass(server.state, 6.9)
    restart(server)
    for result in changes:
        server.owner.call("undo_change", change=result.change)
    assert (root / "thesis.md").read_text() == "years of work"
    assert (root / "scratch/huge.bin").stat().st_size == int(2.1 * GB)


def test_after_a_week_the_oldest_content_goes_for_size_and_its_record_a_year_later(serve, root):
    server = serve("--writable", "--history-size", "25KB")
    changes = delete_files(server, 5)
    let_days_pass(server.state, 7.1)
    restart(server)
    wait_for(lambda: stored_bytes(server.state) == 20 * KB)
    assert undoable(server.owner) == changes[3:]
    assert "too old to undo" in server.owner.refusal("undo_change", change=changes[0])
    record = server.owner.call("get_history", change=changes[0]).text
    assert "owner delete: deleted 0.txt (too old to undo)" in record and "pruned content" in record
    let_days_pass(server.state, 365)
    restart(server)
    wait_for(lambda: len(server.owner.call("get_history").text.splitlines()) == 1)
    server.owner.call("undo_change", change=changes[-1])
    assert os.listdir(root) == ["4.txt"]


def test_content_counts_once(serve, root, state):
    server = serve("--writable", "--history-size", "100KB", state=state)
    owner, changes = server.owner, delete_files(server, 1)
    write_tree(root, {"big.txt": "a" * 40 * KB, "edited.txt": "a" * 20 * KB})
    for _ in range(3):
        changes.append(owner.call("delete_file", path="big.txt").change)
        changes.append(owner.call("undo_change", change=changes[-1]).change)
        changes.append(owner.call("write_file", path="edited.txt", content="b" * 20 * KB, version="*").change)
        changes.append(owner.call("undo_change", change=changes[-1]).change)
    changes.append(owner.call("delete_file", path="big.txt").change)
    let_days_pass(state, 8)
    restart(server)
    assert (undoable(server.owner), stored_bytes(state)) == (changes, 90 * KB)


def test_processes_with_other_settings_prune_by_the_servers(serve, root):
    server = serve("--writable", "--history-size", "50GB", "--history-age", "90d")
    changes = delete_files(server, 3)
    server.stop()
    let_days_pass(server.state, 60)
    for options in ([], ["--writable", "--history-size", "1KB"]):
        command = [*READROOM, "stdio", root, "--state-dir", server.state, *options]
        with ExitStack() as stack, a_round_of_pruning(server.state):
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, env=environment()))
    with a_round_of_pruning(server.state):
        reader = serve()
    assert undoable(reader.owner) == changes


@pytest.mark.slow
def test_of_two_running_servers_the_more_generous_decides(serve):
    reader = serve()
    wait_for(
        (reader.state / "maintainer.readroom").exists
    )  # The maintainer, until the server that prunes often is ready to take over.
    generous = serve("--writable")
    changes = delete_files(generous, 3)
    generous.process.send_signal(signal.SIGSTOP)
    try:
        stingy = serve("--writable", "--history-age", "0.1s")
        with a_round_of_pruning(stingy.state):
            reader.stop()
        time.sleep(0.5)
        assert undoable(stingy.owner) == changes
    finally:
        generous.kill()
    wait_for(lambda: undoable(stingy.owner) == changes[-1:])


def test_a_wrong_clock_prunes_nothing_and_does_not_stick(serve, tmp_path):
    clock = Clock(tmp_path)
    server = serve("--writable", **clock.variables)
    changes = delete_files(server, 2)
    restart(server)
    clock.set(365 * DAY)
    changes.append(server.owner.call("write_file", path="future.txt", content="x").change)
    restart(server)
    clock.set(0)
    changes.append(server.owner.call("write_file", path="now.txt", content="x").change)
    restart(server)
    assert undoable(server.owner) == changes
    years = re.findall(r"(?m)^change=\w+ (\d+)", server.owner.call("get_history").text)
    assert years[0] == years[2] != years[1]
    clock.set(-365 * DAY)
    changes.append(server.owner.call("write_file", path="past.txt", content="x").change)
    clock.set(0)
    assert (
        re.findall(r"change=(\w+)", server.owner.call("get_history", who="owner", since="1h").text) == changes[-2::-1]
    )
    assert (
        re.findall(r"change=(\w+)", server.owner.call("get_history", who="owner", since=changes[2]).text)
        == changes[:2:-1]
    )


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_age_takes_the_content_that_no_later_change_shares(serve, root, request, database):
    url = request.getfixturevalue("postgres").new_database() if database == "PostgreSQL" else ""
    server = serve("--writable", "--history-age", "0.1s", **({"READROOM_DATABASE_URL": url} if url else {}))
    delete_files(server, 1)
    for digit in "123":
        last = server.owner.call("write_file", path="a.txt", content=digit * KB, version="*" if digit > "1" else None)
    wait_for(lambda: undoable(server.owner) == [last.change] and not os.listdir(server.state / "deleted.readroom"))
    wait_for(lambda: len(os.listdir(server.state / "versions.readroom")) == 2)
    server.owner.call("undo_change", change=last.change)
    assert (root / "a.txt").read_text() == "2" * KB


@pytest.mark.slow
def test_one_process_is_the_maintainer_and_another_takes_over(serve):
    def maintainer():
        return (first.state / "maintainer.readroom").read_text().split()[-1:]

    first = serve("--writable", "--history-age", "0.1s")
    wait_for(lambda: (first.state / "maintainer.readroom").exists() and maintainer())
    second = serve("--writable", "--history-age", "0.1s")
    assert maintainer() == [str(first.process.pid)]
    first.kill()
    changes = delete_files(second, 2)
    wait_for(lambda: undoable(second.owner) == changes[1:])
    assert maintainer() == [str(second.process.pid)]
