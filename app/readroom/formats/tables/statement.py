"""What a query may be: one SELECT over the given tables, judged from DuckDB's own parse of it."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from readroom.errors import Refusal
from readroom.units import clipped

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_QUERIES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
# These read settings or the catalog, or plan SQL of their own.
_INTROSPECTIVE = re.compile(
    r"(?:duckdb|pragma|pg)_.*|json_(?:de)?serialize_.*|current_setting|getvariable|getenv|get_block_size|format_type"
    r"|write_log|sleep_ms|version"
)
# Outside its own scope, a WITH name like these would mean a system view or a file.
_RESERVED = re.compile(r"(?:duckdb|pragma|pg|sqlite)_.*|.*[./\\:].*", re.DOTALL)
_ONE_SELECT = "sql must be one SELECT. Nothing can be changed, set or attached, and a PIVOT needs its IN list."


class Uses(NamedTuple):
    """In lower case."""

    tables: set[str]
    own_tables: set[str]  # Those that it defines, with WITH.
    columns: set[str]
    has_star: bool


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending += item.values()
        elif isinstance(item, list):
            pending += item


def _unavailable(name: str) -> Refusal:
    return Refusal(f"{clipped(name, 60)} is not available. A query sees only the tables of path and other_paths.")


def check(connection: "DuckDBPyConnection", sql: str) -> Uses:
    ((serialized,),) = connection.execute("SELECT json_serialize_sql(?::VARCHAR)", [sql]).fetchall()
    try:
        tree = json.loads(serialized)
    except RecursionError:
        raise Refusal("The SQL is nested too deeply.") from None
    if tree["error"] and tree["error_type"] == "parser":
        raise Refusal(f"The SQL is not valid: {clipped(tree['error_message'], 300)}.")
    if tree["error"] or len(tree["statements"]) != 1:
        raise Refusal(_ONE_SELECT)
    tables, own_tables, columns, has_star = set[str](), set[str](), set[str](), False
    for node in _nodes(tree):
        kind = node.get("type") if isinstance(node.get("type"), str) else ""
        if kind and kind.endswith("_NODE") and kind not in _QUERIES:
            raise Refusal(_ONE_SELECT)
        if _INTROSPECTIVE.fullmatch(function := node.get("function_name", "").lower()):
            raise _unavailable(function)
        if kind == "TABLE_FUNCTION":
            if (function := node["function"].get("function_name", "").lower()) not in _TABLE_FUNCTIONS:
                raise _unavailable(function)
        elif kind == "SHOW_REF" and not node.get("query"):
            raise Refusal("SHOW is not available. Leave out sql to see the tables.")
        elif kind == "BASE_TABLE":
            *qualifiers, name = node["qualified_name"]["path"]
            if [qualifier.lower() for qualifier in qualifiers if qualifier] not in ([], ["main"]):
                raise _unavailable(".".join([*qualifiers, name]))
            tables.add(name.lower())
        has_star |= kind == "STAR" or node.get("ref_type") == "NATURAL"
        columns.update(name.lower() for name in [*node.get("column_names", ()), *node.get("using_columns", ())])
        own_tables.update(entry["key"].lower() for entry in node.get("cte_map", {}).get("map", ()))
    for name in filter(_RESERVED.fullmatch, own_tables):
        raise Refusal(f"{clipped(name, 60)} cannot be a name in WITH. Choose a plain one.")
    return Uses(tables, own_tables, columns, has_star or bool(columns & tables))
