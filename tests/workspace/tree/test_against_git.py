"""Whatever the .gitignore files say, a listing shows the files that git does."""

import random
import subprocess

from tests.support.programs import program
from tests.support.server import write_tree

FILES = [folder + name for folder in ("", "d/", "d/s/", "e/d/") for name in ("a.txt", "w.py", "keep.txt", "#x", "a b ")]
KNOWN = [
    "*\n!*/\n!*.py",
    "d/**\n!d/keep.txt",
    "d/**\n!d/**/\n!d/**/*.py",
    "d/**/",
    "/*\n!/d\n/d/*\n!/d/s",
    "*.txt\r\n[",
    "e",
]
NAMES = [
    *["*", "**", "**", "d", "d", "s", "e", "*.py", "*.txt", "keep.txt", "?", "?.*"],
    *["[a-d]*", "[!a-d]*", "[]w]*", "[^-a]*", "[[:punct:]]x", "#x", r"\#x", r"a b\ ", "a.txt  "],
]


def rules(choose):
    def rule():
        glob = "/".join(choose.choices(NAMES, k=choose.choice([1, 1, 2, 3])))
        return choose.choice(["", "", "/", "!", "!/"]) + glob + choose.choice(["", "", "/"])

    return "\n".join(rule() for _ in range(choose.randint(1, 5)))


def test_same_files(server, owner, tmp_path):
    choose = random.Random(1)
    ignores = [(text, "!d/") for text in KNOWN] + [(rules(choose), rules(choose)) for _ in range(250)]
    for number, (outer, inner) in enumerate(ignores):
        write_tree(server.root / str(number), dict.fromkeys(FILES, "") | {".gitignore": outer, "e/.gitignore": inner})
    git = [program("git"), "--git-dir", tmp_path / "git", "--work-tree", server.root]
    subprocess.run([*git, "init", "--quiet"], check=True)
    listed = subprocess.check_output([*git, "ls-files", "-oz", "--exclude-per-directory=.gitignore"], text=True)
    rows = [line.split("\t")[0] for page in owner.pages("list_files", glob="*") for line in page.text.split("\n")]
    differing = {row for row in rows if not row.endswith("/")} ^ set(listed.split("\0")[:-1])
    assert [(path, ignores[int(path.split("/")[0])]) for path in sorted(differing)[:3]] == []
