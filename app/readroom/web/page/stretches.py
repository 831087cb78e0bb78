"""Which stretch of a file's text a preview shows: its start, its end, what is around a line, or what precedes one."""

from readroom.limits import KB
from readroom.workspace.context import Workspace
from readroom.workspace.read import reader
from readroom.workspace.read.reader import Reading
from readroom.workspace.read.selection import Selection

STRETCH_BYTES = 48 * KB
_EARLIER_LINES = 400
_LINES_OF_CONTEXT = 10
_OVERLAP = 1000  # Characters, so that a phrase is whole in one stretch or the next.


class Stretches:
    """Of the part of a file that `selection` names."""

    def __init__(self, workspace: Workspace, path: str, selection: Selection) -> None:
        self._workspace = workspace
        self._path = path
        self._selection = selection._replace(max_bytes=STRETCH_BYTES)

    def _read(self, selection: Selection) -> Reading:
        return reader.read(self._workspace, self._path, selection)

    def at(self, line: int | None, column: int | None = None, limit: int | None = None) -> Reading:
        return self._read(self._selection._replace(offset=line, column=column, limit=limit))

    def whole(self, most_bytes: int) -> Reading | None:
        found = self._read(self._selection._replace(max_bytes=most_bytes))
        return None if found.page.following else found

    def before(self, line: int) -> Reading:
        """As many of the lines before this one as fit, and at least the start of one."""
        count = min(_EARLIER_LINES, max(line - 1, 1))
        while True:
            found = self.at(max(line - count, 1), limit=count)
            following, first = found.page.following, found.page.first_line or 1
            if first > line - count > 0 and first < line:  # The part starts later than that.
                count = line - first
            elif count == 1 or following is None or following[0] >= line:
                return found
            else:
                count //= 2

    def end(self) -> Reading:
        last = self._read(self._selection._replace(tail=1, limit=1))  # With a limit, the lines are numbered.
        return self.before(last.page.last_line + 1) if last.page.text else last

    def around(self, line: int, phrase: str) -> tuple[Reading, int]:
        """With the column at which it starts."""
        starts = [1] if line < _EARLIER_LINES else []
        for start in [*starts, max(line - _LINES_OF_CONTEXT, 1)]:
            found = self.at(start)
            following = found.page.following
            if following[0] > line if following else found.page.last_line >= line:
                return found, 1
        column = self._column_of(line, phrase)
        return self.at(line, column), column

    def _column_of(self, line: int, phrase: str) -> int:
        """Where to start so that a phrase in a very long line is shown."""
        column = 1
        while True:
            page = self.at(line, column, limit=1).page
            if phrase in page.text:
                return column
            if page.following is None or page.following[0] > line:
                return 1
            column = page.following[1] - _OVERLAP
