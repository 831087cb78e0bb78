"""The state database, SQLite or PostgreSQL, and the lock that every change takes."""

import contextlib
import fcntl
import os
import secrets
import threading
from collections.abc import Iterator
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, insert, inspect, make_url, select
from sqlalchemy.exc import SQLAlchemyError

from readroom.errors import Refusal, Unavailable
from readroom.storage.state import migrations, schema
from readroom.storage.state.folder import StateFolder, using_state

_ADVISORY_KEY = int.from_bytes(b"readroom")
# A host that vanishes closes no connection. Left to the system's defaults, each end would wait two hours for the
# other, and a lost replica would keep the lock for that long.
_CLIENT_TIMEOUTS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}
_SERVER_TIMEOUTS = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4; "
    "SET tcp_user_timeout = 30000"
)


def _tune_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA fullfsync=ON")  # It matters on macOS alone.


def _tune_postgres(connection: Any, _record: object) -> None:
    connection.execute(_SERVER_TIMEOUTS)
    connection.commit()


def _postgres_engine(text: str) -> Engine:
    try:
        url = make_url(text)
        url = url.set(query={**_CLIENT_TIMEOUTS, **url.query})
        engine = create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise Refusal("--database-url needs the postgres extra: pip install '.[postgres]'.") from None
    except (ValueError, SQLAlchemyError):
        raise Refusal("--database-url is not a URL like postgresql://user:password@host/database.") from None
    event.listen(engine, "connect", _tune_postgres)
    return engine


def _sqlite_engine(state: StateFolder) -> Engine:
    if not state.database.exists():
        with using_state("create the database"):
            state.database.touch(mode=0o600)
    engine = create_engine(URL.create("sqlite", database=str(state.database)), connect_args={"timeout": 30})
    event.listen(engine, "connect", _tune_sqlite)
    return engine


def _is_behind(facts: dict[str, str]) -> bool:
    return int(facts.get("format_version", 0)) < schema.FORMAT_VERSION


def _create(connection: Connection) -> None:
    schema.metadata.create_all(connection)
    facts = {"format_version": str(schema.FORMAT_VERSION), "signing_key": secrets.token_hex(32)}
    connection.execute(insert(schema.facts), [{"name": name, "value": value} for name, value in facts.items()])


class Database:
    def __init__(self, state: StateFolder, url: str | None) -> None:
        self._state = state
        self._shared = url is not None
        self._engine = _postgres_engine(url) if url else _sqlite_engine(state)
        self._thread_lock = threading.Lock()
        try:
            facts = self._facts()
            if _is_behind(facts):
                facts = self._bring_up_to_date()
        except Unavailable as error:
            # Only the operator sees a start fail, and needs the reason that callers are not told.
            reason = " ".join(str(getattr(error.__cause__, "orig", "")).partition("\n")[0].split())
            raise Unavailable(f"{error} {reason}" if url else str(error)) from None
        if int(facts["format_version"]) > schema.FORMAT_VERSION:
            self.close()
            raise Refusal(
                f"The state has format version {facts['format_version']}, and this readroom reads up to "
                f"{schema.FORMAT_VERSION}. Upgrade readroom."
            )
        self.signing_key = bytes.fromhex(facts["signing_key"])

    def _facts(self) -> dict[str, str]:
        with self.transaction() as connection:
            if not inspect(connection).has_table("facts"):
                return {}
            return {row.name: row.value for row in connection.execute(select(schema.facts))}

    def _bring_up_to_date(self) -> dict[str, str]:
        """In one transaction, so that a kill leaves the state as it was."""
        with self.exclusive() as connection:
            facts = self._facts()  # Another process may have had the lock first.
            if _is_behind(facts):
                if not self._shared:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                    connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver starts none for a change of tables.
                if facts:
                    migrations.migrate(connection, int(facts["format_version"]))
                else:
                    _create(connection)
                connection.commit()
        return self._facts()

    @contextlib.contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            # SQLite's messages name the cause and nothing else. PostgreSQL's name hosts and users.
            cause = "PostgreSQL refused or did not answer" if self._shared else getattr(error, "orig", "busy")
            raise Unavailable(f"The server's state database cannot be used just now: {cause}.") from error

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._connection() as connection, connection.begin():
            yield connection

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """Shut out every other thread, worker and replica. The lock ends with its holder, however that ends.

        The holder writes through this connection, so a replica that has lost the lock cannot record a change.
        """
        with (
            self._thread_lock,
            self._connection() as connection,
            self._advisory_lock(connection) if self._shared else self._file_lock(),
        ):
            yield connection

    @contextlib.contextmanager
    def _file_lock(self) -> Iterator[None]:
        with using_state("take the lock"):
            descriptor = os.open(self._state.lock, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            # Closing is not enough while a child that is just starting still holds a copy of the descriptor.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)

    @contextlib.contextmanager
    def _advisory_lock(self, connection: Connection) -> Iterator[None]:
        connection.execute(select(func.pg_advisory_lock(_ADVISORY_KEY)))
        connection.commit()
        try:
            yield
        finally:
            with contextlib.suppress(SQLAlchemyError):  # A broken connection has let go already.
                connection.rollback()
                connection.execute(select(func.pg_advisory_unlock(_ADVISORY_KEY)))
                connection.commit()

    def check(self) -> None:
        if not self._state.exists() or not self._facts():
            raise Unavailable("The server's state cannot be reached.")

    def close(self) -> None:
        self._engine.dispose()
