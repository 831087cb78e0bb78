"""A real PostgreSQL server of the tests' own, on loopback."""

import glob
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import program
from tests.support.server import free_port

PASSWORD = "password-for-tests"


class Postgres:
    def __init__(self):
        # Debian keeps the server's programs off the PATH.
        self.programs = Path(program("pg_ctl", *glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"))).resolve().parent
        self.port = free_port()
        self._names = (f"readroom{number}" for number in itertools.count())
        # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="readroom-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "-U", "readroom", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N"
        )
        self.start()

    def _run(self, name, *arguments):
        command = [self.programs / name, "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k '' -F")

    def stop(self):
        """As in a crash: the next start replays the log."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def url(self, database):
        return f"postgresql://readroom:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = next(self._names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)
