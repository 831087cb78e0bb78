"""apply_patch, with git as the judge of what a diff means."""

import random
import shutil
import subprocess

import pytest

from tests.support.programs import program
from tests.support.secrets import PASSWORD, SETTINGS, leaked
from tests.support.server import snapshot, write_tree

NAMES = ["a.txt", "src/b.txt", "src/deep/c.md", "with space.txt", "é 日本.txt", 'quo"te.txt', "b/a.txt"]
LINES = [
    "",
    "same",
    "same",
    "-- dashes",
    "++ pluses",
    "-- ",
    "@@ -1 +1 @@",
    "\\ slash",
    "  indented",
    "é日本",
    "x" * 300,
]
CODE = "def first():\n    return 1\n\n\ndef second():\n    return 1\n"


def files_of(root):
    return {path: data for path, (_, data) in snapshot(root).items() if data is not None and ".git" not in path}


def random_text(chance, lines=None):
    lines = (
        [f"{chance.random()}" if chance.random() < 0.5 else chance.choice(LINES) for _ in range(25)]
        if lines is None
        else lines
    )
    return "\n".join(lines) + chance.choice(["\n", "\n", ""])


def changed(chance, text):
    lines = text.replace("\r", "").splitlines()
    for _ in range(chance.randint(0, 3)):
        at = chance.randint(0, len(lines))
        lines[at : at + chance.randint(0, 2)] = chance.choices(LINES, k=chance.randint(0, 3))
    return random_text(chance, lines).replace("\n", "\r\n" if "\r" in text else "\n")


@pytest.mark.parametrize("seed", range(40))
def test_a_diff_from_git_gives_gits_result(server, owner, tmp_path, seed):
    chance, repository = random.Random(seed), tmp_path / "repository"
    names = chance.sample(NAMES, len(NAMES))
    before = {name: random_text(chance).replace("\n", chance.choice(["\n", "\n", "\r\n"])) for name in names[:4]}
    after = {name: changed(chance, before[name]) for name in names[:2]}
    after |= {names[4]: changed(chance, before[names[2]]), names[5]: chance.choice(["", random_text(chance)])}

    def git(*arguments):
        command = [
            program("git"),
            "-c",
            "core.autocrlf=false",
            "--git-dir",
            tmp_path / "git",
            "--work-tree",
            repository,
        ]
        return subprocess.run([*command, *arguments], check=True, capture_output=True).stdout.decode()

    write_tree(repository, before)
    git("init"), git("add", "-A")
    tree = git("write-tree").strip()
    shutil.rmtree(repository)
    write_tree(repository, after)
    git("add", "-A")
    patch = git("diff", "--cached", "-M", f"-U{chance.choice([0, 1, 3])}", tree)
    start = snapshot(write_tree(server.root, before))
    change = owner.call("apply_patch", patch=patch).change
    assert files_of(server.root) == files_of(repository)
    owner.call("undo_change", change=change)
    assert snapshot(server.root) == start


def codex(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def test_the_codex_form(server, owner):
    write_tree(server.root, {"a.py": CODE, "old.txt": "gone\n", "m.txt": "one\ntwo\none"})
    patch = codex(
        *("*** Update File: a.py", "@@ def second():", "-    return 1", "+    return 2"),
        *("*** Add File: new/n.txt", "+hello", "*** Delete File: old.txt"),
        *("*** Update File: m.txt", "*** Move to: moved.txt", "@@", "-one", "+three", "*** End of File"),
    )
    before = snapshot(server.root)
    assert "-    return 1\n+    return 2" in owner.call("apply_patch", patch=patch, dry_run=True).text
    assert snapshot(server.root) == before
    result = owner.call("apply_patch", patch=patch)
    assert result.text.splitlines()[1:] == [
        "changed a.py",
        "created new/n.txt",
        "deleted old.txt",
        "moved m.txt to moved.txt",
    ]
    expected = {"a.py": CODE[:-2].encode() + b"2\n", "new/n.txt": b"hello\n", "moved.txt": b"one\ntwo\nthree"}
    assert files_of(server.root) == expected


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends_are_kept(server, owner, codec, line_end):
    text = "这是第一行，用来检查编码。\n这是第二行，请不要修改这个文件。\n"
    write_tree(server.root, {"a.txt": text.replace("\n", line_end).encode(codec)})
    owner.call("apply_patch", patch=f"--- a.txt\n+++ a.txt\n@@ -1 +1,2 @@\n {text.split()[0]}\n+新的一行\n")
    assert (server.root / "a.txt").read_bytes() == text.replace("\n", "\n新的一行\n", 1).replace("\n", line_end).encode(
        codec
    )


@pytest.mark.parametrize("heading", ["@@ -40,9 +40,1 @@ def second():", "@@ -1 +1 @@", "@@ ... @@"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_diff_as_a_model_writes_it(server, owner, heading, line_end):
    write_tree(server.root, {"a.py": CODE})
    hunk = f"{heading}\n\n def second():\n-    return 1\n+    return 2\n"
    owner.call("apply_patch", patch=f"```diff\n--- a/a.py\n+++ b/a.py\n{hunk}```\n".replace("\n", line_end))
    assert (server.root / "a.py").read_text() == CODE[:-2] + "2\n"


def test_modes(server, owner):
    write_tree(server.root, {"a.sh": "a\n"})
    patch = (
        "diff --git a/a.sh b/a.sh\nold mode 100644\nnew mode 100755\ndiff --git a/b.sh b/b.sh\nnew file mode 100755\n"
    )
    assert "mode left as it is: a.sh" in owner.call("apply_patch", patch=patch).note
    assert (server.root / "b.sh").stat().st_mode & 0o777 == 0o755


GOOD = "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+new\n"


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ("hello", "changes no file"),
        ("@@ -1 +1 @@\n-a\n+b\n", "Line 1 of the patch"),
        (GOOD + "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-def firts():\n+x\n", "Copy it exactly:\ndef first():"),
        (GOOD + "--- a/a.py\n+++ b/a.py\n@@ -90,0 +91 @@\n+x\n", "the file has 6"),
        (GOOD + "--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-def first():\n", "does not delete"),
        (GOOD + GOOD, "one file twice"),
        (GOOD.replace("new.txt", "a.py"), "already exists"),
        (GOOD.replace("new.txt", "../out.txt"), "outside the workspace"),
        (GOOD.replace("new.txt", ".env"), "denied"),
        (GOOD.replace("new.txt", "new.docx"), "would corrupt it"),
        (GOOD + "diff --git a/p b/p\nBinary files a/p and b/p differ\n", "binary file"),
        (GOOD + "diff --git a/l b/l\nnew file mode 120000\n", "a link or a submodule"),
        (codex("*** Update File: a.py", "-    return 1", "+    return 2"), "at line 2 and at line 6"),
        (codex("*** Update File: a.py", "@@ def third():", "+    pass"), "after its @@ is not in the file"),
        (codex("*** Update File: a.py", "return 1"), "Line 3 of the patch"),
        (codex("*** Delete File: missing.py"), "was not found"),
        (codex("*** Delete File: folder"), "it is a folder"),
        (codex("*** Add File: n.txt", "+a")[:-14], "may be cut short"),
        (codex(*(f"*** Add File: {number}" for number in range(1001))), "1,000 files"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_patch_that_fails_anywhere_changes_nothing(server, owner, patch, words):
    before = snapshot(write_tree(server.root, {"a.py": CODE, "folder/b.txt": ""}))
    assert words in owner.refusal("apply_patch", patch=patch)
    assert snapshot(server.root) == before


def test_masked_values_are_kept_and_never_shown(server, owner):
    write_tree(server.root, {"a.conf": SETTINGS})
    lines = ["-DB_PASSWORD=[secret]", "+export DB_PASSWORD=[secret]", " DB_PORT=5432", " GITHUB_TOKEN=[secret]"]
    patch = codex("*** Update File: a.conf", *lines)
    said = [owner.call("apply_patch", patch=patch, dry_run=dry_run).everything for dry_run in (True, False)]
    said.append(owner.refusal("apply_patch", patch=codex("*** Update File: a.conf", f"-export DB_PASSWORD={PASSWORD}")))
    assert (server.root / "a.conf").read_text() == SETTINGS.replace("DB_PASS", "export DB_PASS")
    assert leaked("".join(said)) == []


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "line"),
    [
        ("a.py", CODE, "second():\n    ", "second():\n", 6),
        ("a.go", "package a\n\nfunc f() {\n\tg(1)\n}\n", "g(1)", "g(1 2)", 4),
        ("a.json", '{\n"a": 1\n}\n', "1", "1 2", 2),
        ("a.toml", "a = 1\nb = 2\n", "2", "", 2),
    ],
)
def test_an_edit_that_breaks_code_says_so_once(server, owner, name, text, old, new, line):
    write_tree(server.root, {name: text})
    broken = owner.call("edit_file", path=name, edits=[{"old_text": old, "new_text": new}])
    assert f"no longer parses: {name} at line {line}" in broken.note
    assert "parses" not in owner.call("replace_text", pattern="^", replacement=" ", regex=True).note
