"""What is asked of a search, and where one goes on."""

from typing import NamedTuple, Self

from readroom.formats import registry
from readroom.formats.text.patterns import Pattern, Reach, cached_pattern
from readroom.formats.text.scanning import Resume
from readroom.policy.globs import PathFilter
from readroom.workspace.cursor import Cursor
from readroom.workspace.fingerprint import Fingerprint

_FIXED_NUMBERS = 8

Order = tuple[list[str], tuple[int, ...], float]


class SearchQuery(NamedTuple):
    pattern: str
    path: str = "."
    glob: str | None = None
    regex: bool = False
    ignore_case: bool = False
    context: int = 0
    files_only: bool = False
    include_ignored: bool = False
    cursor: str | None = None
    counts: bool = False
    limit: int | None = None
    last: int | None = None
    multiline: bool = False

    def compiled(self, *, literal_reach: Reach | None = None) -> Pattern:
        reach = Reach.LINES if self.multiline else Reach.LINE
        if literal_reach and not self.regex and "\n" not in self.pattern:
            reach = literal_reach
        return cached_pattern(self.pattern, self.regex, self.ignore_case, reach)


class Terms(NamedTuple):
    seconds: float
    budget: int
    documents: bool  # If not, only files whose text can be edited are searched.


class Position(NamedTuple):
    """A place in a search. Members come in their stored order, so they go by number. Hidden ones have none."""

    file: str
    members: tuple[int, ...] = ()
    at: Resume = Resume()
    fingerprint: Fingerprint = Fingerprint(0)
    unread_pages: int = 0  # The lines of a scan move as OCR reads it.
    shown_line: int = 0  # The last that the page before showed, as a hit or as context.

    @property
    def order(self) -> Order:
        return self.file.split("/"), self.members, self.at.line

    @property
    def is_inside_file(self) -> bool:
        return bool(self.members or self.at.line)

    def cursor(self) -> Cursor:
        return Cursor((*self.at, *self.fingerprint, self.unread_pages, self.shown_line, *self.members), self.file)

    @classmethod
    def parse(cls, text: str) -> Self:
        cursor = Cursor.parse(text, max(text.count(":"), _FIXED_NUMBERS))
        numbers = tuple(map(abs, cursor.numbers))
        return cls(
            cursor.path, numbers[_FIXED_NUMBERS:], Resume(*numbers[:3]), Fingerprint(*numbers[3:6]), *numbers[6:8]
        )


class FileFilter:
    """The `glob` of a search. A compressed file goes by the name of what is in it too."""

    def __init__(self, glob: str, start: str) -> None:
        self._matches = PathFilter(glob, start)
        self._excludes = glob.startswith("!")

    def selects(self, folder: str, name: str) -> bool:
        selected = self._matches(folder, name)
        if selected != self._excludes:
            return selected
        inner_name = registry.decompressed_name(name)
        return selected if inner_name == name else self._matches(folder, inner_name)

    def may_select_members(self, name: str) -> bool:
        """Of a file that is not selected itself."""
        if self._excludes:
            return False
        named = registry.by_name(name)
        if named is registry.COMPRESSED:
            named = registry.by_name(registry.decompressed_name(name))
        return named is not None and named.has_members

    @property
    def takes_all_of_a_container(self) -> bool:
        """Whether to select a container is to select each of its members."""
        return not self._excludes
