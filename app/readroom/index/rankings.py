"""All files, newest or largest first. A ranking is made when it is first asked for, and then kept current."""

from bisect import bisect_left, insort

from readroom.index.entries import File, Stamp

_FIELDS = {"size": 1, "modified": 2}
_MOST_UPDATES = 2000  # Between two uses. After more it is quicker to sort again.


class Rankings:
    def __init__(self, files: dict[int, File]) -> None:
        self._files = files
        self._ranked: dict[int, list[tuple[int, str, File]]] = {}
        self._updates = 0

    def by(self, sort: str) -> list[tuple[int, str, File]]:
        field, self._updates = _FIELDS[sort], 0
        if field not in self._ranked:
            self._ranked[field] = sorted((-file.stamp[field], file.path, file) for file in self._files.values())
        return self._ranked[field]

    def update(self, file: File, before: Stamp | None) -> None:
        self._updates += 1
        if self._updates > _MOST_UPDATES:
            self._ranked.clear()
        for field, ranked in self._ranked.items():
            if before:
                del ranked[bisect_left(ranked, (-before[field], file.path))]
            if file.key:
                insort(ranked, (-file.stamp[field], file.path, file))
