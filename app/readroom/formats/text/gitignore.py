"""The rules of one .gitignore file, matched in linear time.

As in git, a rule speaks only of the path that it matches. What is in an ignored folder is left out by the walk.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import re2

from readroom.formats.text.regex_forms import escaped

_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])\*\*+/)|(?P<rest>(?<![^/])\*\*+\Z)|(?P<star>\*+)|(?P<one>\?)"
    r"|\[(?P<negation>[!^]?+)(?P<members>\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+)\]|\\.|."
)
_WILDCARDS = {"folders": "(?:.*/)?", "rest": ".+", "star": "[^/]*", "one": "[^/]"}
_TRAILING_SPACES = re.compile(r"(\\.)| ++\Z")
_SPECIAL = re.compile(r"[*?[\\]")
_RULES_IN_SET = 500  # RE2 refuses a set that would need too much memory.


def _piece(token: re.Match[str]) -> str:
    if token["members"] is None:
        return _WILDCARDS.get(token.lastgroup or "") or escaped(token[0][-1])
    members = re.sub(r"\\(.)|^[]-]|-$", lambda member: escaped(member[0][-1]), token["members"])
    return f"[^/{members}]" if token["negation"] else f"[{members}]"


def _regex(glob: str) -> str:
    start = "" if "/" in glob else _WILDCARDS["folders"]
    return "(?s)" + start + _TOKEN.sub(_piece, glob.removeprefix("/"))


class _Rule(NamedTuple):
    number: int
    ignores: bool  # Or else it takes back.


_Pattern = tuple[str, _Rule]
_NO_RULE = _Rule(-1, ignores=False)


def _sets(patterns: list[_Pattern]) -> Iterator[tuple[Any, list[_Rule]]]:
    """Raises re2.error only if one rule is too large by itself."""
    options = re2.Options()
    options.log_errors = False
    compiled, rules = re2.Set.FullMatchSet(options), []
    for regex, rule in patterns:
        with contextlib.suppress(re2.error):  # Git too passes over a line that it cannot parse.
            compiled.Add(regex)
            rules.append(rule)
    try:
        compiled.Compile()
    except re2.error:
        if len(patterns) == 1:
            raise
        yield from _sets(patterns[: len(patterns) // 2])
        yield from _sets(patterns[len(patterns) // 2 :])
    else:
        yield compiled, rules


class _Matcher:
    """Long files are mostly plain names and paths, which are looked up rather than matched."""

    def __init__(self, globs: list[tuple[str, _Rule]]) -> None:
        self._names: dict[str, _Rule] = {}
        self._paths: dict[str, _Rule] = {}
        patterns: list[_Pattern] = []
        for glob, rule in globs:
            if _SPECIAL.search(glob):
                patterns.append((_regex(glob), rule))
            elif "/" in glob:
                self._paths[glob.removeprefix("/")] = rule
            else:
                self._names[glob] = rule
        starts = range(0, len(patterns), _RULES_IN_SET)
        self._sets = [one for start in starts for one in _sets(patterns[start : start + _RULES_IN_SET])]

    def last_match(self, path: str) -> _Rule:
        last = max(self._paths.get(path, _NO_RULE), self._names.get(path.rpartition("/")[2], _NO_RULE))
        for patterns, rules in reversed(self._sets):
            if matching := patterns.Match(path.encode(errors="replace")):
                return max(last, rules[max(matching)])
        return last


class IgnoreRules:
    def __init__(self, text: str) -> None:
        for_files, for_folders = [], []
        for number, line in enumerate(text.split("\n" if "\n" in text else "\r")):
            line = line.removesuffix("\r").partition("\0")[0]
            if line.endswith(" "):
                line = _TRAILING_SPACES.sub(r"\1", line)
            glob = line.removeprefix("!").removesuffix("/")
            if glob and not line.startswith("#"):
                rule = glob, _Rule(number, not line.startswith("!"))
                for_folders.append(rule)
                if not line.endswith("/"):
                    for_files.append(rule)
        self._files, self._folders = _Matcher(for_files), _Matcher(for_folders)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last rule that matches ignores the path. None if no rule matches."""
        rule = (self._folders if is_folder else self._files).last_match(path)
        return None if rule is _NO_RULE else rule.ignores
