"""A new, empty DuckDB for one job. Only a child process calls this."""

from typing import TYPE_CHECKING

from readroom import limits
from readroom.limits import MB
from readroom.processes.pool import usable_cores

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect() -> "DuckDBPyConnection":
    import duckdb

    settings: dict[str, str | bool | int | float | list[str]] = {
        "threads": usable_cores(),
        "memory_limit": f"{limits.QUERY_MEMORY // MB}MiB",
        "temp_directory": "",
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "allow_community_extensions": False,
        "allow_persistent_secrets": False,
        "python_enable_replacements": False,
        "enable_external_file_cache": False,
    }
    connection = duckdb.connect(":memory:", config=settings)
    connection.execute("SET TimeZone = 'UTC'")
    return connection


def path_of(descriptor: int) -> str:
    """As SQL."""
    return f"'/dev/fd/{descriptor}'"
