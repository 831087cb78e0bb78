"""`--path` and `--expose` with names as people really have them."""

import itertools

import pytest

from readroom.access.callers import Caller
from readroom.access.tokens import Tokens
from readroom.storage.state.database import Database
from readroom.storage.state.folder import StateFolder
from tests.support.server import run_cli, write_tree

FILES = [
    *["Q1, Q2/plan", "hr/Q1/pay", "Q2/other", "a,b/in", "a/out", "docs/guide", "src/main.c", "{x,y}/in", "x/out"],
    *["[2024] Reports/in", "2 Reports/out", "app/[lang]/(shop)/page.js", "app/l/(shop)/out.js", "!Old/in"],
]
NAMES = (f"typed{number}" for number in itertools.count())


def seen(client):
    return client.call("search_text", pattern="word", files_only=True).text.splitlines()


def add(server, path, *more, **variables):
    write_tree(server.root, dict.fromkeys(FILES, "word"))
    done = run_cli("token", "add", next(NAMES), "--state-dir", server.state, "--path", path, *more, **variables)
    assert done.returncode == 0, done.stderr
    return seen(server.client(done.stdout.strip())), done.stderr


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Q1, Q2/**", ["Q1, Q2/plan"]),
        ("a,b/**", ["a,b/in"]),
        ("docs/**,src/*.[ch]", ["docs/guide", "src/main.c"]),
        ("docs/**, Q1, Q2/", ["Q1, Q2/plan", "docs/guide"]),
        ("[2024] Reports/**", ["[2024] Reports/in"]),
        ("/[2024] Reports", ["[2024] Reports/in"]),
        ("app/[lang]/(shop)/*.[jt]s", ["app/[lang]/(shop)/page.js"]),
        ("{x,y}/**", ["{x,y}/in"]),
        ("/!Old/**", ["!Old/in"]),
    ],
)
def test_a_path_grants_what_it_names_and_no_more(server, path, expected):
    assert add(server, path) == (expected, "")


@pytest.mark.parametrize(("path", "expected"), [("docs", "docs/guide"), ("Q1, Q2/", "Q1, Q2/plan")])
def test_a_path_on_the_host(server, path, expected):
    files, said = add(server, f"{server.root}/{path}")
    assert (files, "taken as a path on the host" in said) == ([expected], True)


def test_a_path_from_the_top_wins_over_one_on_the_host(server):
    assert add(server, "/docs/**", READROOM_WORKSPACE_ID="/docs") == (["docs/guide"], "")


def test_a_path_on_the_host_of_a_container(server):
    assert add(server, "/srv/team/docs/**", "--root", server.root, READROOM_WORKSPACE_ID="/srv/team")[0] == [
        "docs/guide"
    ]


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("Docs/**", "there is docs."),
        ("/srv/elsewhere/docs/**", "from the top of the served folder"),
        ("Q1, Q3/**", "give each by itself"),
        ("[2031] Plans/**", r"written \["),
    ],
)
def test_a_path_that_matches_nothing_is_named(server, path, advice):
    files, said = add(server, path)
    assert (files, f"{path} matches nothing" in said, advice in said) == ([], True, True)


def test_a_path_that_cannot_be_checked_is_named(tmp_path):
    done = run_cli("token", "add", "early", "--state-dir", tmp_path / "state", "--path", "[2024] Reports/**")
    assert "cannot be seen from here" in done.stderr


def test_a_stored_scope_has_one_reading(server):
    """So the tokens of earlier releases grant what they did."""
    write_tree(server.root, dict.fromkeys(FILES, "word"))
    database = Database(StateFolder(server.state), None)
    token = Tokens(database).add(Caller("", next(NAMES), False, ("[2024] Reports/**",)), None)
    database.close()
    assert seen(server.client(token)) == ["2 Reports/out"]


def test_expose_and_deny(root, serve):
    exposed = ["Q1, Q2/a.pem", "app/[id]/a.pem", "b.pem", "c.pem", "hr/[id]/open"]
    write_tree(root, dict.fromkeys([*exposed, "Q2/a.pem", "hr/[id]/x/shut", "x/Smith, Jo/a", "{a,b}/a"], "word"))
    options = [
        *("--expose", "Q1, Q2/a.pem", "--expose", root / "app/[id]/*.pem", "--expose", "b.pem, c.pem"),
        *("--deny", "hr", "--expose", "hr/[id]/open", "--deny", "*/Smith, Jo/**", "--deny", "{a,b}/**"),
    ]
    assert seen(serve(*options).owner) == exposed
