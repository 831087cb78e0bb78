import gzip
import re

from tests.support.containers import mail_of, zip_of
from tests.support.documents import pdf
from tests.support.secrets import PASSWORD, SETTINGS
from tests.support.server import wait_for, write_tree

FILES = {
    "team/plan.md": "# Harbour\n\nThe otter lives here.\n",
    "team/a.pdf": pdf([["Nothing."], ["An otter swims."]]),
    "team/old.zip": zip_of({"docs/b.md": "otter otter", "wages.txt": "otter salary"}),
    "team/m.eml": mail_of("Otters again.", {"wages.bin": bytes(9), "n.txt": b"one otter"}),
    "team/wages.txt.gz": gzip.compress(b"salary of the otter"),
    "team/app.conf": SETTINGS + "# otter\n",
    "team/bad.docx": b"PK\x03\x04 not really",
    "hr/pay.md": "The otter's salary.\n",
    "out/made.md": "otter",
    ".gitignore": "out/\n",
}
CALLS = [
    {"query": "otter salary"},
    {"query": PASSWORD},
    {"query": "bin"},
    {"query": "otter", "glob": "*.md"},
    {"query": "otter", "path": "team/old.zip/docs"},
    {"query": "otter", "path": "team/a.pdf"},
    {"query": "otter", "path": "team"},
    {"query": "otter", "path": "out"},
    {"query": "otter", "include_ignored": True},
]


def test_a_server_answers_the_same_with_its_index_as_without(root, serve, tmp_path):
    write_tree(root, FILES)
    servers = serve(), serve("--no-index", state=tmp_path / "other-state")
    owners = [server.owner for server in servers]
    limited = [server.person("limited", "--path", "team/**", "--deny", "wages.{txt,bin}") for server in servers]
    owners[0].call("find_passages", query="otter")
    wait_for(lambda: re.search(r"^readroom_index_remaining_files 0\b", owners[0].http.get("/metrics").text, re.M), 60)

    def assert_same():
        for indexed, plain in (owners, limited):
            for call in CALLS:
                found, expected = (client.attempt("find_passages", **call).everything for client in (indexed, plain))
                assert found == expected, call

    assert_same()
    assert "searched: salary" in limited[0].call("find_passages", query="otter salary").note
    write_tree(root, {"team/plan.md": "\nNo otter.\n", "team/new.md": "An otter's home.\n"})
    (root / "hr/pay.md").rename(root / "hr/paid.md")
    assert_same()
    assert owners[0].call("find_passages", query="home").text.startswith("team/new.md:1-1\n")


def test_a_search_that_runs_out_of_time_says_how_far_it_got(root, serve, tmp_path):
    write_tree(root, {f"{number:03}.txt": "otter " * 20_000 for number in range(200)})
    plain = serve("--search-time", "0.01s", "--no-index", state=tmp_path / "other-state")
    assert "partial: the time ran out, and files from " in plain.owner.call("find_passages", query="otter").note
    note = serve("--search-time", "0.01s").owner.call("find_passages", query="otter").note
    assert re.search(r"indexing: \d+ of \d+ files were searched", note)
