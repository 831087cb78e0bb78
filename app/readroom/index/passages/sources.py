"""The texts that passages come from, and the groups by which a query names many of them at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

from readroom.names import suffix

Kind = tuple[str, str]  # A folder and an ending. Texts of one kind are in the same groups.
_MOST_TAKEN_IN = 1000


def term_of(path: str) -> str:
    """A name need not be UTF-8, but a term must."""
    return path.encode(errors="surrogateescape").decode("latin-1")


class Source(NamedTuple):
    """A text, and the file of the workspace that it is in. They differ for a member of a container."""

    file: str
    path: str

    @property
    def term(self) -> str:
        return term_of(f"{self.file}\0{self.path[len(self.file) :]}")

    @classmethod
    def parse(cls, term: str) -> Self:
        file, _, member = term.encode("latin-1").decode(errors="surrogateescape").partition("\0")
        return cls(file, file + member)

    @property
    def kind(self) -> Kind:
        folder, _, name = self.path.rpartition("/")
        return folder, suffix(name)


def folder_group(folder: str, ending: str = "*") -> str:
    """All texts below a folder, or those of them with one ending."""
    return term_of(f"{folder}\0\0{ending}")


def groups_of(kind: Kind) -> list[str]:
    """The widest first."""
    folder, ending = kind
    names = folder.split("/") if folder else []
    folders = ("/".join(names[:depth]) for depth in range(len(names) + 1))
    return [group for above in folders for group in (folder_group(above), folder_group(above, ending))]


class Cover:
    """Few groups that hold just the wanted sources. A source is also a group of its own."""

    def __init__(self) -> None:
        self.groups: set[str] = set()
        self._judged: frozenset[str] = frozenset()

    def update(self, terms: frozenset[str], is_wanted: Callable[[Source], bool]) -> None:
        """`terms` are those of all the sources that there are now. As a rule, only the new ones need judging."""
        if terms is self._judged:
            return
        if not (self._judged and self._take_in(terms - self._judged, is_wanted)):
            self.groups = _covering_groups(map(Source.parse, terms), is_wanted)
        self._judged = terms

    def _take_in(self, terms: frozenset[str], is_wanted: Callable[[Source], bool]) -> bool:
        if len(terms) > _MOST_TAKEN_IN:
            return False
        for source in map(Source.parse, terms):
            is_covered = not self.groups.isdisjoint(groups_of(source.kind))
            if is_wanted(source):
                self.groups.update(() if is_covered else [source.term])
            elif is_covered:
                return False
        return True


def _covering_groups(sources: Iterable[Source], is_wanted: Callable[[Source], bool]) -> set[str]:
    wanted: dict[Kind, list[Source]] = defaultdict(list)
    unwanted: set[Kind] = set()
    for source in sources:
        if is_wanted(source):
            wanted[source.kind].append(source)
        else:
            unwanted.add(source.kind)
    too_wide = {group for kind in unwanted for group in groups_of(kind)}
    groups: set[str] = set()
    for kind, of_kind in wanted.items():
        widest = next((group for group in groups_of(kind) if group not in too_wide), None)
        groups.update([widest] if widest else (source.term for source in of_kind))
    return groups
