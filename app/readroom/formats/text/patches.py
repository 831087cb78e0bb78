"""Reading a patch: a unified diff as git or diff writes it, or the form that starts with "*** Begin Patch"."""

import codecs
import os
import re
from dataclasses import dataclass, field

from readroom.errors import Refusal
from readroom.units import clipped

_HUNK = re.compile(r"@@ -(\d{1,12})(?:,(\d{1,12}))? \+\d{1,12}(?:,(\d{1,12}))? @@")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_CODEX_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File: *(.+?)\s*")
_GIT_FIELD = re.compile(r"(rename from|rename to|copy from|copy to|new file mode|deleted file mode|new mode) (.+)")
_NO_FILE = "/dev/null"
_FILE_MODES = ("100644", "100755", "100664")


@dataclass
class Hunk:
    lines: list[tuple[str, str]] = field(default_factory=list)  # A sign of " -+", and a line with its end, if any.
    start: int | None = None  # Where the patch expects the old lines, from 0.
    anchors: list[str] = field(default_factory=list)  # Lines that come before it, such as its function's first.
    at_end: bool = False

    def side(self, sign: str) -> list[str]:
        return [line for own, line in self.lines if own in (" ", sign)]


@dataclass
class FilePatch:
    old_path: str | None  # None for a file that is created.
    new_path: str | None  # None for one that is deleted.
    hunks: list[Hunk] = field(default_factory=list)
    is_copy: bool = False
    mode: str | None = None  # As git writes it.
    is_blind: bool = False  # A deletion that does not quote what it deletes.


def parse(patch: str) -> list[FilePatch]:
    lines = patch.removeprefix("\ufeff").split("\n")
    if all(line.endswith("\r") for line in lines[:-1]):  # The patch itself has CRLF line ends.
        lines = [line.removesuffix("\r") for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    begin = next((index for index, line in enumerate(lines[:5]) if line.rstrip() == "*** Begin Patch"), None)
    files = _Unified(lines).files() if begin is None else _codex_files(lines, begin + 1)
    if not files:
        raise Refusal("The patch changes no file. Give a unified diff with --- and +++ lines, or *** Begin Patch.")
    return files


def _malformed(index: int, line: str, expected: str) -> Refusal:
    return Refusal(f"Line {index + 1} of the patch is not {expected}: {clipped(line, 100)!r}. Nothing was changed.")


def _codex_files(lines: list[str], first: int) -> list[FilePatch]:
    files: list[FilePatch] = []
    for index, line in enumerate(lines[first:], first):
        if line.rstrip() == "*** End Patch":
            return files
        if named := _CODEX_FILE.fullmatch(line):
            action, path = named.groups()
            old_path, new_path = None if action == "Add" else path, None if action == "Delete" else path
            files.append(FilePatch(old_path, new_path, is_blind=action == "Delete"))
        elif not files or files[-1].is_blind:
            if line.strip():
                raise _malformed(index, line, "a line that names a file")
        elif line.startswith("*** Move to:") and files[-1].old_path:
            files[-1].new_path = line.partition(":")[2].strip()
        elif not _add_codex_line(files[-1], line):
            raise _malformed(index, line, "one that starts with +, -, a space or @@")
    raise Refusal("The patch has no *** End Patch, so it may be cut short. Nothing was changed.")


def _add_codex_line(file: FilePatch, line: str) -> bool:
    if not file.hunks or (line.startswith("@@") and file.hunks[-1].lines):
        file.hunks.append(Hunk())
    hunk = file.hunks[-1]
    if file.old_path is None and line[:1] not in ("+", ""):
        return False
    if line.startswith("@@"):
        hunk.anchors += [] if _HUNK.match(line) else filter(None, [line[2:].strip()])
    elif line.rstrip() == "*** End of File":
        hunk.at_end = True
    elif line[:1] in ("", " ", "-", "+"):
        hunk.lines.append((line[:1] or " ", line[1:] + "\n"))
    else:
        return False
    return True


def _unquoted(name: str) -> str:
    if not re.fullmatch(_QUOTED, name):
        return name
    try:
        return os.fsdecode(codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape").encode("latin-1"))
    except (UnicodeError, DeprecationWarning):
        raise Refusal(f"The patch has a name that is not quoted as git does it: {clipped(name, 100)}.") from None


def _without_prefixes(old: str, new: str) -> tuple[str | None, str | None]:
    old, new = _unquoted(old), _unquoted(new)
    is_prefixed = (old == _NO_FILE or old.startswith("a/")) and (new == _NO_FILE or new.startswith("b/"))
    old_path, new_path = (None if name == _NO_FILE else name[2:] if is_prefixed else name for name in (old, new))
    return old_path, new_path


def _git_paths(names: str) -> tuple[str | None, str | None]:
    """The two names are the same but for their prefixes, or later lines give them again."""
    middle = len(names) // 2
    return _without_prefixes(names[:middle], names[middle + 1 :]) if names[middle : middle + 1] == " " else ("", "")


class _Unified:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._index = 0

    def _line(self, ahead: int = 0) -> str | None:
        return self._lines[self._index + ahead] if self._index + ahead < len(self._lines) else None

    def _at_names(self) -> bool:
        return all((self._line(ahead) or "").startswith(start) for ahead, start in enumerate(("--- ", "+++ ", "@@")))

    def files(self) -> list[FilePatch]:
        """What stands between the files, such as a commit's message, is passed over."""
        files = []
        while (line := self._line()) is not None:
            if line.startswith("diff --git "):
                files.append(self._git_file(line))
            elif self._at_names():
                file = FilePatch(*self._names())
                file.old_path = file.old_path and (file.new_path or file.old_path)  # As in a.py.orig and a.py.
                files.append(self._with_hunks(file))
            elif line.startswith(("@@ ", "Binary files ")) or (files and line[:1] in ("+", "-") and line != "-- "):
                raise _malformed(self._index, line, "part of a hunk under the --- and +++ lines of a text file")
            else:
                self._index += 1
        return files

    def _names(self) -> tuple[str | None, str | None]:
        old, new = (line[4:].partition("\t")[0].removesuffix("\r") for line in self._lines[self._index :][:2])
        self._index += 2
        if old == new == _NO_FILE:
            raise _malformed(self._index - 1, new, "the name of a file")
        return _without_prefixes(old, new)

    def _git_file(self, heading: str) -> FilePatch:
        file = FilePatch(*_git_paths(heading.removeprefix("diff --git ")))
        self._index += 1
        while (line := self._line()) is not None and not line.startswith(("diff --git ", "@@")):
            if self._at_names():
                file.old_path, file.new_path = self._names()
                break
            if line.startswith(("Binary files ", "GIT binary patch")):
                raise Refusal(f"The patch changes a binary file ({clipped(heading, 200)}). Upload that one instead.")
            if found := _GIT_FIELD.fullmatch(line):
                _set_field(file, found[1], found[2])
            self._index += 1
        if file.old_path == "" or file.new_path == "" or not (file.old_path or file.new_path):
            raise _malformed(self._index - 1, heading, "one that names two files")
        return self._with_hunks(file)

    def _with_hunks(self, file: FilePatch) -> FilePatch:
        while (line := self._line()) is not None and line.startswith("@@"):
            self._index += 1
            file.hunks.append(self._hunk(_HUNK.match(line)))
        return file

    def _hunk(self, numbers: re.Match[str] | None) -> Hunk:
        """Models miscount a hunk's lines, so the counts only settle what a line's first character leaves open."""
        hunk, old_left, new_left = Hunk(), 0, 0
        if numbers:
            old_left, new_left = int(numbers[2] or 1), int(numbers[3] or 1)
            hunk.start = int(numbers[1]) - 1 if old_left else int(numbers[1])
        while (line := self._line()) is not None and line[:1] in ("", " ", "-", "+", "\\"):
            is_due = old_left > 0 or new_left > 0
            if self._at_names() and (old_left, new_left) != (1, 1):
                break
            if numbers and not is_due and (line == "-- " or (not line and self._ends_after_blanks())):
                break
            self._index += 1
            if line.startswith("\\"):
                hunk.lines[-1:] = [(sign, text[:-1]) for sign, text in hunk.lines[-1:]]
            else:
                hunk.lines.append((line[:1] or " ", line[1:] + "\n"))
                old_left, new_left = old_left - (line[:1] != "+"), new_left - (line[:1] != "-")
        return hunk

    def _ends_after_blanks(self) -> bool:
        ahead = 0
        while self._line(ahead) == "":
            ahead += 1
        following = self._line(ahead) or ""
        return following[:1] not in (" ", "-", "+") or following.startswith("--- ")


def _set_field(file: FilePatch, name: str, value: str) -> None:
    if name.endswith(" mode"):
        if value not in _FILE_MODES:
            raise Refusal("The patch has a link or a submodule, which cannot be applied here. Nothing was changed.")
        file.mode = value
        if name == "new file mode":
            file.old_path = None
        elif name == "deleted file mode":
            file.new_path = None
    elif name.endswith(" from"):
        file.old_path, file.is_copy = _unquoted(value), name == "copy from"
    else:
        file.new_path = _unquoted(value)
