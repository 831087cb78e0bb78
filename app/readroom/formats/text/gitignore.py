"""The rules of one .gitignore file, matched in linear time.

As in git, a rule speaks only of the path that it matches. What is in an ignored folder is left out by the walk.
"""

import contextlib
import re
from typing import Any

import re2

from readroom.formats.text.regex_forms import escaped

_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])\*\*+/)|(?P<rest>(?<![^/])\*\*+\Z)|(?P<star>\*+)|(?P<one>\?)"
    r"|\[(?P<negation>[!^]?+)(?P<members>\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+)\]|\\.|."
)
_WILDCARDS = {"folders": "(?:.*/)?", "rest": ".+", "star": "[^/]*", "one": "[^/]"}
_TRAILING_SPACES = re.compile(r"(\\.)| ++\Z")


def _piece(token: re.Match[str]) -> str:
    if token["members"] is None:
        return _WILDCARDS.get(token.lastgroup or "") or escaped(token[0][-1])
    members = re.sub(r"\\(.)|^[]-]|-$", lambda member: escaped(member[0][-1]), token["members"])
    return f"[^/{members}]" if token["negation"] else f"[{members}]"


def _regex(glob: str) -> str:
    start = "" if "/" in glob else _WILDCARDS["folders"]
    return "(?s)" + start + _TOKEN.sub(_piece, glob.removeprefix("/"))


class IgnoreRules:
    def __init__(self, text: str) -> None:
        options = re2.Options()
        options.log_errors = False
        # By whether the path is a folder: the patterns, and whether each ignores or takes back.
        self._rules: list[tuple[Any, list[bool]]] = [(re2.Set.FullMatchSet(options), []) for _ in (False, True)]
        for line in text.splitlines():
            line = _TRAILING_SPACES.sub(r"\1", line)
            glob = line.removeprefix("!").removesuffix("/")
            if glob and not line.startswith("#"):
                for patterns, verdicts in self._rules[line.endswith("/") :]:
                    with contextlib.suppress(re2.error):  # Git too passes over a line that it cannot parse.
                        patterns.Add(_regex(glob))
                        verdicts.append(not line.startswith("!"))
        for patterns, _ in self._rules:
            patterns.Compile()

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last rule that matches ignores the path. None if no rule matches."""
        patterns, verdicts = self._rules[is_folder]
        matching = patterns.Match(path.encode(errors="replace"))
        return verdicts[max(matching)] if matching else None
