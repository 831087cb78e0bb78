"""The tables of the state database. Changing one means a new FORMAT_VERSION and a tested migration."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

FORMAT_VERSION = 2

metadata = MetaData()

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("may_write", Boolean, nullable=False),
    Column("paths", JSON, nullable=False),
    Column("created", Double, nullable=False),
    Column("expires", Double),
    Column("denied", JSON),
    Column("write_paths", JSON),
)

last_uses = Table(
    "last_uses",
    metadata,
    Column("id", Text, primary_key=True),  # Of a token or a grant.
    Column("time", Double, nullable=False),
)

reads = Table(
    "reads",
    metadata,
    Column("id", Text, primary_key=True),  # It starts with the hour, so it serves as the index by time.
    Column("who", Text, nullable=False),
    Column("client", Text, nullable=False),
    Column("tool", Text, nullable=False),
    Column("path", LargeBinary, nullable=False),
    Column("first", Double, nullable=False),
    Column("last", Double, nullable=False),
    Column("times", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

ended_tokens = Table(
    "ended_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("name", Text),
    Column("ended", Double),
)

changes = Table(
    "changes",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    # Random, because a counter would tell a limited token how much goes on elsewhere.
    Column("id", Text, nullable=False, unique=True),
    Column("time", Double, nullable=False),
    Column("who", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("kept_since", Double),  # On the clock of retention.py, which sets it.
)

undos = Table(
    "undos",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("undone", Text, primary_key=True, index=True),  # The ID of a change that it undid, all of it.
)

steps = Table(
    "steps",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("path", LargeBinary, nullable=False, index=True),  # Bytes, because not every file name is UTF-8.
    Column("moved_from", LargeBinary, index=True),
    Column("before", JSON(none_as_null=True)),
    Column("after", JSON(none_as_null=True)),
    Column("before_digest", Text, index=True),
    Column("after_digest", Text, index=True),
    Column("in_place", Boolean, nullable=False),
    Column("manifest", LargeBinary),
    Column("kept", Text),  # An entry of the folder of deleted things.
    Column("kept_below", LargeBinary),  # A path within that entry.
    Column("staged", LargeBinary),
    Column("parked", LargeBinary),
)
# Partial, so that the steps which keep nothing cost no page of it.
Index("ix_steps_kept", steps.c.kept, sqlite_where=steps.c.kept.is_not(None))

oauth_clients = Table(
    "oauth_clients",
    metadata,
    Column("id", Text, primary_key=True),
    Column("registration", JSON, nullable=False),
    Column("created", Double, nullable=False),
)

oauth_grants = Table(
    "oauth_grants",
    metadata,
    Column("id", Text, primary_key=True),
    Column("client_id", Text, nullable=False, index=True),
    Column("token_id", Text, nullable=False, index=True),
    Column("may_write", Boolean, nullable=False),
    Column("request", JSON, nullable=False),
    Column("expires", Double, nullable=False),
    Column("created", Double),
)

oauth_secrets = Table(
    "oauth_secrets",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("grant_id", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("used", Boolean, nullable=False),
    Column("expires", Double, nullable=False, index=True),
)

consent_answers = Table(
    "consent_answers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("answer", JSON),
    Column("expires", Double, index=True),
)
