"""Starting on a database, and what each kind does with its state."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from readroom.storage.state.folder import StateFolder
from tests.support.postgres import PASSWORD
from tests.support.server import free_port, run_cli


@pytest.fixture
def failed_start(root, tmp_path):
    def start(*options):
        done = run_cli("serve", root, "--state-dir", tmp_path / "state", "--port", 0, *options)
        assert done.returncode == 1 and len(done.stderr.splitlines()) == 1, done.stderr
        assert PASSWORD not in done.stderr
        return done.stderr

    return start


def test_a_database_that_cannot_be_used_is_one_line_that_says_why(failed_start, postgres):
    url = postgres.url("absent")
    assert '"absent" does not exist' in failed_start("--database-url", url)
    assert "password authentication failed" in failed_start("--database-url", url.replace(PASSWORD, PASSWORD + "x"))
    assert "Connection refused" in failed_start("--database-url", url.replace(str(postgres.port), str(free_port())))
    assert "is not a URL like" in failed_start("--database-url", url.replace(str(postgres.port), "port"))


def test_a_damaged_sqlite_file_is_one_line_that_says_why(failed_start, tmp_path):
    state = StateFolder(tmp_path / "state")
    state.create()
    state.database.write_text("not a database, " * 100)
    assert "file is not a database" in failed_start()


def test_state_from_a_newer_release_is_refused(failed_start, serve, tmp_path):
    serve().stop()
    with closing(sqlite3.connect(StateFolder(tmp_path / "state").database)) as database, database:
        database.execute("UPDATE facts SET value = '999' WHERE name = 'format_version'")
    assert "format version 999" in failed_start()


def test_options_in_the_url_are_kept(serve, postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE SCHEMA team")
        serve(READROOM_DATABASE_URL=url + "?options=-csearch_path%3Dteam").person("reader")
        assert database.execute("SELECT name FROM team.tokens").fetchall() == [("reader",)]
