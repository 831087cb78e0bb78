"""Whether source code still parses. This runs in a child process."""

import ast
import json
import re
import tomllib
import warnings

from readroom.formats.code.languages import GRAMMARS_BY_ENDING
from readroom.formats.code.syntax import first_error_line
from readroom.names import suffix

_DATA_ENDINGS = (".json", ".toml")


def can_be_parsed(name: str) -> bool:
    return suffix(name) in GRAMMARS_BY_ENDING or suffix(name) in _DATA_ENDINGS


def _error_line(name: str, text: str) -> int | None:
    ending = suffix(name)
    try:
        if ending == ".json":
            json.loads(text)
        elif ending == ".toml":
            tomllib.loads(text)
        elif GRAMMARS_BY_ENDING[ending].package == "python":  # The grammar lets wrong indentation pass.
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        else:
            return first_error_line(GRAMMARS_BY_ENDING[ending], text.encode())
    except (SyntaxError, json.JSONDecodeError) as error:
        return error.lineno or 1
    except (ValueError, RecursionError) as error:
        named = re.search(r"at line (\d+)", str(error))
        return int(named[1]) if named else text.count("\n") + 1
    return None


def newly_broken_at(name: str, before: str, after: str) -> int | None:
    """The line of the first syntax error, if the text had none before."""
    line = _error_line(name, after) if can_be_parsed(name) else None
    return line if line and not _error_line(name, before) else None
