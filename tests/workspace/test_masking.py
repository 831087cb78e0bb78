"""No way of reading gives any part of a masked value."""

import gzip
import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readroom.formats.text.blocks import BLOCK
from tests.support.containers import mail_of, zip_of
from tests.support.documents import pdf
from tests.support.secrets import (
    CERTIFICATE,
    KEY_LINES,
    MASKED_SETTINGS,
    PASSWORD,
    PRIVATE_KEY,
    SETTINGS,
    TOKEN,
    leaked,
)
from tests.support.server import run_cli, write_tree

MASKED_KEY = re.sub("|".join(map(re.escape, KEY_LINES)), "[secret]", PRIVATE_KEY)


def test_the_rest_reads_as_before_and_the_note_counts(server, owner):
    write_tree(server.root, {"admin.conf": SETTINGS + PRIVATE_KEY + CERTIFICATE.replace("A", "B")})
    result = owner.call("read_file", path="admin.conf")
    assert result.text == MASKED_SETTINGS + MASKED_KEY + CERTIFICATE.replace("A", "B")
    assert "3 secret values masked as [secret]" in result.note


@settings(max_examples=40)
@given(
    before=st.integers(BLOCK - 900, BLOCK + 20),
    filler=st.sampled_from(["plain line\n", "é", "word "]),
    codec=st.sampled_from(["utf-8", "utf-16", "utf-32"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    budget=st.integers(16, 300),
    column=st.integers(1, 20),
)
def test_no_paging_or_search_gives_any_part(server, owner, before, filler, codec, line_end, budget, column):
    """The secrets lie across the border between two blocks."""
    lead = (filler * before).encode(codec)[:before].decode(codec, "ignore") + "\n"
    text, masked = (
        (lead + body + "end\n" * 3000).replace("\n", line_end)
        for body in (SETTINGS + PRIVATE_KEY, MASKED_SETTINGS + MASKED_KEY)
    )
    write_tree(server.root, {"a.log": text.encode(codec)})
    assert "".join(page.text for page in owner.pages("read_file", path="a.log", max_bytes=20_000)) == masked
    first = lead.count("\n") + 1
    said = [owner.attempt("read_file", path="a.log", tail=3005).everything]
    for line in range(first, first + 8):
        said.append(owner.attempt("read_file", path="a.log", offset=line, column=column, max_bytes=budget).everything)
    said.append(owner.call("search_text", pattern="=|^[A-Z0-9+/]", regex=True, context=2).everything)
    assert leaked("".join(said)) == []
    for guess in (PASSWORD, "PASSWORD=" + PASSWORD[:1], TOKEN[:12], KEY_LINES[3][:20]):
        assert owner.call("search_text", pattern=guess).text == ""


def test_a_secret_inside_one_long_line(server, owner):
    items = [f'{{"id":{number},"password":"{PASSWORD}"}}' for number in range(9000)]
    write_tree(server.root, {"a.json": "[" + ",".join(items) + "]"})
    text = "".join(page.text for page in owner.pages("read_file", path="a.json"))
    assert text == ("[" + ",".join(items) + "]").replace(PASSWORD, "[secret]")


@pytest.mark.parametrize("stored", ["utf-8", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "named", ["utf-8", "latin-1", "gbk", "utf-16-le", "utf-16-be", "utf-32", "cp037", "iso2022_jp"]
)
def test_no_encoding_gets_round_it(server, owner, stored, named):
    write_tree(server.root, {"a.txt": f"café\né€password={PASSWORD}\npassword={PASSWORD}\n".encode(stored)})
    usual, result = owner.call("read_file", path="a.txt"), owner.attempt("read_file", path="a.txt", encoding=named)
    if result.is_error:
        assert "--expose" in result.text
    else:
        assert result.text.count("[secret]") == usual.text.count("[secret]") > 0


def test_a_made_up_mark_starts_no_read_inside_a_value(server, owner):
    for codec in ("utf-8", "utf-16"):
        write_tree(server.root, {"a.log": SETTINGS.encode(codec)})
        inode = owner.call("read_file", path="a.log", tail=1).follow["after"].split(":")[0]
        marks = (f"{inode}:{offset}:0:" for offset in range(0, len(SETTINGS) * 2, 7))
        assert {owner.call("read_file", path="a.log", after=mark).text for mark in marks} == {MASKED_SETTINGS}


@pytest.fixture
def documents(server):
    book = openpyxl.Workbook()
    book.active.append(["Database", f"postgres://app:{PASSWORD}@db/main", "in use"])
    book.save(server.root / "a.xlsx")
    files = {
        "a.txt": SETTINGS,
        "big.log": "line\n" * 100_000 + SETTINGS,
        "a.pdf": pdf([[f"The token is {TOKEN} for now"]]),
        "a.log.gz": gzip.compress(SETTINGS.encode()),
        "a.eml": mail_of(f"Use {TOKEN} today."),
        "b.eml": mail_of("Attached.", {"a.txt": SETTINGS}),
        "a.zip": zip_of({"inner.zip": zip_of({"a.txt": SETTINGS})}),
        "a.ipynb": '{"cells": [{"cell_type": "code", "source": ["t = \\"' + TOKEN + '\\""]}]}',
        "a.py": f'def connect(token="{TOKEN}"):\n    pass\n',
    }
    write_tree(server.root, files)
    return [*files, "a.xlsx", "b.eml/a.txt", "a.zip/inner.zip/a.txt"]


def test_every_format_is_masked_and_none_is_given_as_bytes(owner, documents):
    for path in documents:
        said = [
            owner.attempt("read_file", path=path, tail=50, **form).everything
            for form in ({}, {"raw": True}, {"encoding": "latin-1"}, {"formulas": True}, {"rendered": True})
        ]
        said += [owner.attempt(tool, path=path).everything for tool in ("get_outline", "get_file_info")]
        said += [
            str(owner.rpc("resources/read", uri="file:///" + path)),
            owner.http.get(f"/api/preview?path={path}").text,
        ]
        assert leaked("".join(said)) == [], path
        assert "[secret]" in said[0] or path in ("a.zip", "b.eml")
        for tool in ("read_binary_file", "get_link"):
            assert "--expose" in owner.refusal(tool, path=path)
        for response in (owner.file("GET", path), owner.file("GET", path, headers={"Range": "bytes=0-3"})):
            assert (response.status_code, "--expose" in response.text) == (403, True)
    for path in ("a.eml", "b.eml", "a.xlsx", "a.pdf"):
        assert "--expose" in owner.refusal("read_file", path=path, raw=True)
    assert "--expose" in owner.refusal("read_binary_file", path="a.pdf", page=1)


def test_a_link_made_before_the_secret_came_does_not_give_it(server, owner):
    write_tree(server.root, {"a.txt": "harmless"})
    link, stranger = owner.call("get_link", path="a.txt").text, server.client(None).http
    assert stranger.get(link).text == "harmless"
    write_tree(server.root, {"a.txt": SETTINGS})
    assert stranger.get(link).status_code == 403


def test_a_reader_gets_no_hash_to_try_guesses_against(server, owner):
    write_tree(server.root, {"a.txt": SETTINGS})
    facts = server.person("masked-reader").call("get_file_info", path="a.txt").text
    assert "secrets: masked" in facts and "version" not in facts
    assert "version: " in owner.call("get_file_info", path="a.txt").text


def test_the_target_of_a_link_named_env(server, owner):
    write_tree(server.root, {"config/live": SETTINGS})
    (server.root / ".env").symlink_to("config/live")
    assert owner.call("read_file", path="config/live").text == MASKED_SETTINGS


def test_expose_lifts_masking_for_its_paths_alone(serve, root):
    write_tree(root, {"open/a.txt": SETTINGS, "b.txt": SETTINGS, "c.zip": zip_of({"a.txt": SETTINGS})})
    (root / "linked.txt").hardlink_to(root / "open/a.txt")
    (root / "open/shortcut").symlink_to("../b.txt")
    owner = serve("--expose", "open", "--expose", "*.zip").owner
    for path in ("open/a.txt", "c.zip/a.txt"):
        assert owner.call("read_file", path=path).everything == owner.file("GET", path).text == SETTINGS
    for path in ("b.txt", "linked.txt", "open/shortcut"):
        assert owner.call("read_file", path=path).text == MASKED_SETTINGS
        assert owner.file("GET", path).status_code == 403


def test_check_shows_paths_lines_and_kinds_and_no_value(root, tmp_path):
    files = {".env": SETTINGS, ".git/config": "", "hr/pay.csv": "", "README.md": "# Hello", "deploy_key": PRIVATE_KEY}
    write_tree(root, files | {"app/admin.conf": SETTINGS, "old.zip": zip_of({".env": "", "a.eml": mail_of(TOKEN)})})
    done = run_cli("check", root, "--deny", "hr", XDG_STATE_HOME=str(tmp_path / "states"))
    assert (done.returncode, leaked(done.stdout + done.stderr)) == (0, [])
    assert [line.partition(": masked")[0] for line in done.stdout.splitlines()[:-1]] == [
        *(".env: hidden", ".git/: hidden", "app/admin.conf:2", "app/admin.conf:4", "deploy_key:2", "hr/: hidden"),
        *("old.zip/.env: hidden", "old.zip/a.eml:6", "4 paths hidden. 4 values masked in 3 files."),
    ]
    assert "deploy_key:2: masked private key" in done.stdout and not (tmp_path / "states").exists()


def test_a_file_named_like_a_key_is_hidden_unless_its_content_shows_that_it_is_none(server, owner):
    keys = {"master.key": "0f" * 16, "raw.KEY.bak": bytes(range(32)), "both.pem": CERTIFICATE + PRIVATE_KEY}
    harmless = {"venv/cacert.pem": "# Roots\n" + CERTIFICATE * 300, "venv/talk.key": zip_of({"Index/a.iwa": "x"})}
    write_tree(server.root, harmless | {f"keys/{name}": data for name, data in keys.items()} | {"a.zip": zip_of(keys)})
    assert owner.call("list_files", path="keys").note == "[empty folder]"
    for name in keys:
        for path in (f"keys/{name}", f"a.zip/{name}"):
            assert "is denied" in owner.refusal("read_file", path=path, encoding="latin-1")
            assert owner.file("GET", path).status_code == 403
        assert "is denied" in owner.refusal("copy_file", source=f"keys/{name}", destination="copy.txt")
    assert "is denied" in owner.refusal("read_file", path="keys/absent.key")
    assert "cannot access" in owner.refusal("move_file", source="keys", destination="moved")
    assert owner.call("search_text", pattern="0f0f").text == ""
    owner.call("move_file", source="venv", destination="moved")
    assert owner.call("read_file", path="moved/cacert.pem").text.startswith("# Roots")
    assert owner.file("GET", "moved/talk.key").content == harmless["venv/talk.key"]
