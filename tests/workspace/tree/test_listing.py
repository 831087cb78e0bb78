import os
import re

import pytest

from readroom.limits import IGNORE_FILE_BYTES
from tests.support.programs import program
from tests.support.server import write_tree

PROJECT = {
    ".git/HEAD": "ref",
    ".gitignore": "*.log\n/generated/\n!keep.log\n",
    "README.md": "# Project\n",
    "debug.log": "",
    "keep.log": "",
    "generated/out.py": "",
    "node_modules/left-pad/index.js": "",
    "tools/env/pyvenv.cfg": "",
    "tools/env/lib/site.py": "",
    "src/.gitignore": "local_*\n!important.log\n",
    "src/app.py": "x" * 2048,
    "src/deep/er/model.py": "",
    "src/important.log": "",
    "src/local_settings.py": "",
    "src/view.TS": "",
}


def paths(*results):
    return [line.split("\t")[0] for result in results for line in result.text.splitlines()]


@pytest.fixture
def project(server):
    write_tree(server.root, PROJECT)


def test_a_git_checkout_shows_no_git_and_nothing_ignored(project, owner):
    result = owner.call("list_files")
    assert result.text.splitlines() == [
        ".gitignore\t28 B",
        "README.md\t10 B",
        "keep.log\t0 B",
        "node_modules/\tnot entered",
        "src/",
        "src/.gitignore\t23 B",
        "src/app.py\t2 KB",
        "src/deep/",
        "src/deep/er/",
        "src/deep/er/model.py\t0 B",
        "src/important.log\t0 B",
        "src/view.TS\t0 B",
        "tools/",
        "tools/env/\tnot entered",
    ]
    assert result.note == "[skipped 3 gitignored paths (include_ignored adds the ignored ones)]"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"glob": "*.py"}, "src/app.py src/deep/er/model.py"),
        ({"glob": "*.{py,ts}", "depth": 2}, "src/app.py src/view.TS"),
        ({"glob": "src/*.py"}, "src/app.py"),
        ({"glob": "deep/**/*.py", "path": "src"}, "src/deep/er/model.py"),
        ({"glob": "src/deep/**/*.py", "path": "src"}, "src/deep/er/model.py"),
        ({"glob": "er"}, "src/deep/er/"),
        ({"glob": "!*.{log,py,ts}", "path": "src", "depth": 1}, "src/.gitignore src/deep/"),
        ({"glob": "*.js", "path": "node_modules"}, "node_modules/left-pad/index.js"),
        ({"path": "generated"}, "generated/out.py"),
        (
            {"glob": "*.py", "include_ignored": True},
            "generated/out.py src/app.py src/deep/er/model.py src/local_settings.py tools/env/lib/site.py",
        ),
        ({"depth": 1}, ".gitignore README.md keep.log node_modules/ src/ tools/"),
        ({"sort": "size", "glob": "*.{py,md}"}, "src/app.py README.md src/deep/er/model.py"),
        ({"sort": "size", "depth": 1}, ".gitignore README.md keep.log node_modules/ src/ tools/"),
    ],
)
def test_arguments(project, owner, arguments, expected):
    assert paths(owner.call("list_files", **arguments)) == expected.split()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_gitignore_saved_on_windows(server, owner, encoding):
    write_tree(server.root, {".gitignore": "é.txt\r\n[\r\n!\r\nb.txt\r\n".encode(encoding), "é.txt": "", "b.txt": ""})
    assert paths(owner.call("list_files")) == [".gitignore"]


@pytest.mark.parametrize("make", [os.mkdir, lambda path: path.write_bytes(bytes(50))])
def test_a_gitignore_that_is_not_text_ignores_nothing(server, owner, make):
    make(write_tree(server.root, {"a.txt": ""}) / ".gitignore")
    assert "a.txt" in paths(owner.call("list_files"))


def test_a_build_folder_is_folded_only_beside_a_project_file(server, owner):
    write_tree(server.root, {"app/package.json": "", "app/build/a.js": "", "house/build/plan.txt": ""})
    assert paths(owner.call("list_files", glob="**/build/*")) == ["house/build/plan.txt"]


def test_newest_first(server, owner):
    write_tree(server.root, {"old": "", "a/new": ""})
    os.utime(server.root / "old", (0, 0))
    assert owner.call("list_files", sort="modified").text.splitlines()[1] == "old\t0 B\t1970-01-01T00:00:00Z"


def test_a_large_project_fits_one_result_with_counts(server, owner):
    files = {f"package{p}/module{m}/file{f}.py": "" for p in range(8) for m in range(12) for f in range(30)}
    write_tree(server.root, files | {"README.md": ""})
    (server.root / "empty").mkdir()
    result = owner.call("list_files")
    assert len(result.text) <= 12_000
    assert result.next is None
    assert {"README.md\t0 B", "empty/\tempty", "package7/module9/\t30 files"} <= set(result.text.splitlines())
    assert "folders folded" in result.note


@pytest.mark.parametrize("arguments", [{}, {"glob": "*.txt"}, {"sort": "size"}, {"sort": "modified"}, {"depth": 3}])
def test_pages_hold_each_file_once(server, owner, arguments):
    files = {f"{'ab'[n % 2] + '/' if arguments else ''}file number {n} é:%41.txt": "x" * (n % 7) for n in range(2500)}
    write_tree(server.root, files)
    pages = owner.pages("list_files", **arguments)
    assert len(pages) > 2
    assert all(len(page.text.encode()) <= 32_000 for page in pages)
    assert sorted(path for path in paths(*pages) if not path.endswith("/")) == sorted(files)


def test_links_show_where_they_lead_and_are_not_walked(server, owner):
    write_tree(server.root, {"real/a.txt": "abc"})
    for name, target in {"folder": "real", "file": "real/a.txt", "loop": ".", "broken": "gone"}.items():
        (server.root / name).symlink_to(target)
    assert owner.call("list_files").text.splitlines() == [
        "file\t3 B\tlink to real/a.txt",
        "folder/\tlink to real",
        "loop/\tlink to .",
        "real/",
        "real/a.txt\t3 B",
    ]
    assert paths(owner.call("list_files", path="folder")) == ["real/a.txt"]


def test_a_name_cannot_forge_a_line(server, owner):
    write_tree(server.root, {"a\n[next=1]\tb": ""})
    assert owner.call("list_files").text == "a\\n[next=1]\\tb\t0 B"


def test_nothing_found_is_said(project, owner, server):
    (server.root / "empty").mkdir()
    assert owner.call("list_files", path="empty").note == "[empty folder]"
    assert owner.call("list_files", glob="*.rs").note.startswith("[no files match; skipped")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "README.md"}, "is not a folder"),
        ({"glob": "../*"}, "cannot hold '..'"),
        ({"sort": "colour"}, "'name', 'modified' or 'size'"),
        ({"cursor": "1:2:x"}, "does not belong to this call"),
        ({"cursor": "tools/x", "path": "src"}, "belongs to another path"),
    ],
)
def test_bad_arguments(project, owner, arguments, message):
    assert message in owner.refusal("list_files", **arguments)


def test_a_tree_past_the_depth_limit_is_named_as_skipped(server, owner):
    write_tree(server.root, {"d/" * 140 + "a.txt": "needle"})
    assert "skipped 1 unreadable path" in owner.call("search_text", pattern="needle").note


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("app/[lang]/(shop)/**", "app/[lang]/(shop)/[...slug].ts"),
        ("app/[lang]/*/[...slug].[jt]s", "app/[lang]/(shop)/[...slug].ts"),
        ("[[...all]].js", "[[...all]].js"),
        ("[user-id]/*", "[user-id]/a"),
        ("{a,b}/*", "{a,b}/c"),
        ("{{name}}/*", "{{name}}/c"),
        ("Smith, *", "Smith, John.txt"),
        ("\uff3b2024\uff3d*", "\uff3b2024\uff3dplan"),
        ("a\\b", "a\\b"),
        ("/!Old/*", "!Old/a"),
    ],
)
def test_special_characters_in_a_glob_may_be_parts_of_names(server, owner, glob, expected):
    write_tree(server.root, {expected: "word", "other": "word"})
    assert paths(owner.call("list_files", glob=glob)) == [expected]
    assert owner.call("search_text", pattern="word", glob=glob, files_only=True).text == expected
    assert owner.call("search_text", pattern="word", glob="!" + glob, files_only=True).text == "other"


def test_what_the_servers_user_cannot_read_is_skipped_and_counted(root, serve):
    write_tree(root, {"shut/a.txt": "word", "open/b.txt": "word", "open/.gitignore": "b.txt"})
    (root / "shut").chmod(0o644)
    (root / "open/.gitignore").chmod(0)
    wrapper = [program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    owner = serve(wrapper=wrapper).owner
    results = [owner.call("list_files", **given) for given in ({}, {"glob": "*.txt"}, {"sort": "size"}, {"depth": 2})]
    for result in (*results, owner.call("search_text", pattern="word")):
        assert "open/b.txt" in result.text
        assert re.search(r"unreadable paths? \([^)]*shut\)", result.note)
        assert "1 unreadable .gitignore file (open/.gitignore)" in result.note
    assert "shut: the server's user lacks permission" in owner.refusal("list_files", path="shut")
    (root / "shut").chmod(0o755)


@pytest.mark.parametrize(
    "filler",
    [
        "".join(f"generated/some/long/path/to/a/module/file-{number}.out\n" for number in range(3000)),
        "".join(f"generated/some/long/path/to/a/module/file-{number}.out\n" for number in range(40_000)),
        "".join(f"**/module-{number}/{'long-' * 40}*.[ox]\n" for number in range(1200)),
        "appended by PowerShell\r\n".encode("utf-16-le").decode() + "\n",
    ],
    ids=["3,000 paths", "2 MB", "wildcards", "NULs"],
)
def test_no_rule_of_a_gitignore_is_dropped(server, owner, filler):
    files = dict.fromkeys(["vendor/a.py", "a.log", "keep.log", "z.tmp", "src/a.py"], "old")
    write_tree(server.root, files | {".gitignore": f"vendor/\n*.log\n{filler}!keep.*\nz.tmp\n"})
    owner.call("replace_text", pattern="old", replacement="new")
    assert [path for path in files if (server.root / path).read_text() == "new"] == ["keep.log", "src/a.py"]


def test_a_folder_whose_gitignore_is_too_large_is_not_walked_without_it(server, owner):
    write_tree(server.root, {"a/.gitignore": "#" * IGNORE_FILE_BYTES + "\nb.txt", "a/b.txt": "word"})
    assert "oversized .gitignore's folder (a)" in owner.call("search_text", pattern="word").note
    assert "too large to follow" in owner.refusal("list_files", path="a")
    assert "a/b.txt" in paths(owner.call("list_files", include_ignored=True))


@pytest.mark.parametrize("glob", ["*.py, *.md", "a.py,*.md", "src/**, !tests", "!docs, *.md", "docs, **/a"])
def test_a_list_of_globs_is_refused(owner, glob):
    assert "Give one glob" in owner.refusal("list_files", glob=glob)
