"""The two regex engines: RE2, and Hyperscan, which is many times faster at ruling data out."""

import platform
from functools import cache, cached_property
from typing import Any

import re2

from readroom import limits
from readroom.errors import Refusal
from readroom.units import clipped

_SCANNED_BEFORE_COMPILING = 512 * limits.KB


def compiled(pattern: str, ignore_case: bool, *, across_lines: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_nl = not across_lines
    options.case_sensitive = not ignore_case
    options.max_mem = 64 * limits.MB
    try:
        return re2.compile(b"(?m)" + pattern.encode(), options)
    except re2.error as error:
        cause = clipped(error.args[0].decode(errors="replace").replace("(?m)", ""), 200)
        raise Refusal(
            f"The regex is not valid: {cause}. The syntax is RE2's, which has no look-around or back-references. "
            "For plain text, leave regex off."
        ) from None


@cache
def can_run_hyperscan() -> bool:
    """Its wheels for x86 die on a CPU without SSE4.2. StringZilla asks the CPU, and names that level "westmere"."""
    import stringzilla

    return platform.machine().lower() not in ("x86_64", "amd64") or "westmere" in stringzilla.__capabilities__


class Prefilter:
    """Passes all that its pattern may match. Hyperscan takes milliseconds to compile, so RE2 does the first of it."""

    def __init__(self, source: str, ignore_case: bool, *, utf8: bool = False, with_hyperscan: bool = True) -> None:
        self._source = source
        self._ignore_case = ignore_case
        self._utf8 = utf8
        self._with_hyperscan = with_hyperscan
        self._scanned = 0
        self._matched = False

    @cached_property
    def _regex(self) -> Any:
        return compiled(self._source, self._ignore_case, across_lines=True)

    @cached_property
    def _database(self) -> Any:
        if not (self._with_hyperscan and can_run_hyperscan()):
            return None
        import hyperscan

        flags = hyperscan.HS_FLAG_SINGLEMATCH | hyperscan.HS_FLAG_MULTILINE
        if self._utf8:
            flags |= hyperscan.HS_FLAG_UTF8
        if self._ignore_case:
            flags |= hyperscan.HS_FLAG_CASELESS
        database = hyperscan.Database()
        try:
            database.compile([self._source.encode()], flags=[flags])
        except hyperscan.error:
            return None
        return database

    def _on_match(self, *_: object) -> None:
        self._matched = True

    def passes(self, data: bytes) -> bool:
        self._scanned += len(data)
        if self._scanned < _SCANNED_BEFORE_COMPILING or self._database is None:
            return self._regex.search(data) is not None
        self._matched = False
        self._database.scan(data, self._on_match)
        return self._matched
