"""Whatever happens on the host, a server with an index answers as one without."""

import gzip
import io
import mmap
import os
import random
import re
import shutil
import signal
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.support.documents import pdf
from tests.support.server import wait_for, write_tree

WORDS = ["walrus", "narwal", "pelica", "Straße", "ПРИВЕТ"]
CALLS = [
    *(("search_text", {"pattern": word}) for word in WORDS[:3]),
    ("search_text", {"pattern": "привет|(nar)+wal?", "regex": True, "ignore_case": True, "count": True}),
    ("search_text", {"pattern": "walrus", "glob": "*.md", "limit": 3}),
    ("search_text", {"pattern": "absent", "glob": "*.none"}),
    ("search_text", {"pattern": "absent", "glob": "*.txt"}),
    ("search_text", {"pattern": "pelica", "path": "a", "files_only": True}),
    ("list_files", {"glob": "*1*"}),
    ("list_files", {"glob": "a/**"}),
    ("list_files", {"glob": "!*.txt"}),
    ("list_files", {"sort": "modified"}),
    ("list_files", {"sort": "size", "glob": "*.{md,bin}", "path": "a"}),
]


def remaining(server):
    found = re.search(r"^readroom_index_remaining_files (\d+)", server.owner.http.get("/metrics").text, re.M)
    return found and int(found[1])


def wait_until_indexed(server):
    wait_for(lambda: remaining(server) == 0, 120)


def answers(client, tool, arguments):
    first = client.attempt(tool, **arguments)
    return [page.everything for page in ([first] if not first.next else client.pages(tool, **arguments))]


def assert_same(indexed, plain, calls=CALLS):
    for tool, arguments in calls:
        found, expected = answers(indexed, tool, arguments), answers(plain, tool, arguments)
        assert found == expected, f"{tool} {arguments}\n{found[-1][-400:]}\n{expected[-1][-400:]}"


def keeper_of(server):
    def watches(child):
        return any("inotify" in os.readlink(fd) for fd in Path(f"/proc/{child.pid}/fd").iterdir())

    return next(filter(watches, psutil.Process(server.process.pid).children()), None)


@pytest.fixture
def pair(root, serve, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("inner/note.md", "walrus inside\n")
    files = {f"{'abc'[n % 3]}/{'d/' * (n % 2)}{'long-name-' * 12}{n}.txt": "filler\n" for n in range(330)}
    files |= {f"a/{n}.md": f"{word} {n}\n" for n, word in enumerate(WORDS * 2)}
    files |= {"a/x.bin": b"\0\1\2" * 9, "b/y.so": "walrus", "b/z.zip": archive.getvalue(), ".gitignore": "*.log\n"}
    files |= {"c/old.txt.gz": gzip.compress(b"narwal\n"), "c/p.pdf": pdf([["the wal-", "rus"]]), "a/1.log": "walrus"}
    write_tree(root, files | {"b/node_modules/m1.js": "walrus", "a/bad.docx": "walrus", "c/k1.pem": "walrus"})
    (root / "b/link1").symlink_to("../a/1.md")
    servers = serve(), serve("--no-index", state=tmp_path / "plain")
    wait_until_indexed(servers[0])
    return servers


class Host:
    """Each method is one kind of change."""

    def __init__(self, root, seed):
        self.root, self.random = root, random.Random(seed)

    def _file(self):
        return self.random.choice(sorted(path for path in self.root.rglob("*.md") if not path.is_symlink()))

    def _folder(self):
        return self.random.choice(sorted(path for path in self.root.rglob("*") if path.is_dir()))

    def _word(self):
        return self.random.choice(WORDS[:3]).encode()

    def _overwrite(self, path):
        before = path.stat()
        with path.open("r+b") as file:
            file.write(self._word())
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def same_size_and_time(self):
        self._overwrite(self._file())

    def through_a_link_outside(self):
        outside = self.root.parent / f"link{self.random.random()}"
        os.link(self._file(), outside)
        self._overwrite(outside)

    def create(self):
        write_tree(self._folder(), {f"new{self.random.randrange(20)}/1.md": self._word()})

    def delete(self):
        self._file().unlink()

    def rename_folder(self):
        folder = self._folder()
        folder.rename(self.root / f"moved{self.random.random()}")

    def ignore(self):
        (self._folder() / ".gitignore").write_text(self.random.choice(["*.md", "d/", "!*.log", ""]))

    def mark_or_unmark(self):
        if markers := sorted(self.root.rglob("pyvenv.cfg")):
            markers[0].unlink()
        else:
            (self._folder() / "pyvenv.cfg").touch()


def change_at_random(root, pair, seed, steps):
    host = Host(root, seed)
    kinds = [name for name in vars(Host) if not name.startswith("_")]
    for step in range(steps):
        getattr(host, kinds[step] if step < len(kinds) else host.random.choice(kinds))()
        assert_same(pair[0].owner, pair[1].owner, [*CALLS[:3], *host.random.sample(CALLS[3:], 4)])
        if step % 10 == 9:
            wait_until_indexed(pair[0])


def test_answers_stay_equal_as_the_host_changes_files(root, pair):
    indexed, plain = pair
    assert_same(indexed.owner, plain.owner)
    limited = [server.person("pat", "--path", "a", "--path", "b", "--deny", "d") for server in pair]
    assert_same(*limited)

    with (root / "a/0.md").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        for word in (b"narwal", b"pelica"):
            mapped[:6] = word
            assert_same(indexed.owner, plain.owner, CALLS[:3])
    change_at_random(root, pair, seed=1, steps=9)
    assert_same(*limited)
    wait_for(lambda: "host" in indexed.owner.call("get_history").text)


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux")
def test_a_search_reads_only_what_may_match(root, serve):
    write_tree(root, {f"{n}.txt": f"word{n}\n" * 3000 for n in range(320)})
    server = serve()
    wait_until_indexed(server)

    def bytes_read():
        return sum(child.io_counters().read_chars for child in psutil.Process(server.process.pid).children())

    server.owner.call("search_text", pattern="word319", files_only=True)
    before = bytes_read()
    assert server.owner.call("search_text", pattern="word318", files_only=True).text == "318.txt"
    assert bytes_read() - before < 1_000_000


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/sys/fs/inotify").exists(), reason="needs Linux")
def test_answers_stay_equal_through_lost_events_damage_and_kills(root, pair):
    indexed, plain = pair
    keeper = keeper_of(indexed)
    keeper.suspend()
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
        for path in (root / "a/0.md", root / "a/1.md"):
            os.utime(path)
    write_tree(root, {"a/2.md": "walrus 2\n", "c/lost1.md": "narwal\n"})
    keeper.resume()
    assert_same(indexed.owner, plain.owner)

    wait_until_indexed(indexed)
    for path in indexed.state.rglob("trigrams/*.idx"):
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size // 2))
    assert_same(indexed.owner, plain.owner)
    wait_until_indexed(indexed)
    shutil.rmtree(next(indexed.state.rglob("passages")))
    assert_same(indexed.owner, plain.owner)

    keeper.send_signal(signal.SIGKILL)
    change_at_random(root, pair, seed=2, steps=12)
    indexed.kill()
    Host(root, 3).same_size_and_time()
    indexed.start()
    change_at_random(root, pair, seed=4, steps=12)


@pytest.mark.slow
def test_replicas_answer_rightly_with_the_keeper_or_without_it(root, pair, serve):
    indexed, plain = pair
    replica, stricter = serve("--workers", "2"), serve("--deny", "0.md")
    assert remaining(replica) == 0
    change_at_random(root, (replica, plain), seed=5, steps=3)
    assert "a/0.md" not in stricter.owner.call("search_text", pattern="walrus").text

    next(indexed.state.rglob("socket")).unlink()  # As for a replica on another machine.
    replica = serve()
    wait_for(lambda: remaining(replica) is not None, 60)
    change_at_random(root, (replica, plain), seed=6, steps=9)


@pytest.mark.slow
def test_a_restart_records_what_changed_meanwhile_and_drops_an_index_of_another_policy(root, serve):
    write_tree(root, {f"{n}.txt": "text" for n in range(320)} | {".gitignore": "*.log"})
    server = serve("--writable")
    wait_until_indexed(server)
    [first] = server.state.rglob("trigrams")
    server.stop()
    write_tree(root, {"new.txt": "new", "noise.log": "noise"})
    server.start()
    wait_for(lambda: "new.txt" in server.owner.call("get_history").text, 60)
    assert not re.search(r"noise|\d\.txt", server.owner.call("get_history").text)
    server.stop()
    wait_until_indexed(serve("--deny", "1.txt"))
    assert not first.exists()
