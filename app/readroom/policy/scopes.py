"""The paths that a token's --path or --write-path globs take in."""

from itertools import takewhile

from readroom.names import composed
from readroom.policy import globs

_MOST_STARTS = 20


class Scope:
    """It is asked about composed paths. Letter case counts."""

    def __init__(self, texts: tuple[str, ...]) -> None:
        # One reading only: it was chosen when the token was made, and another would grant more.
        parsed = [glob for text in texts for glob in globs.parse(composed(text))]
        trees = [(*glob, "**") for glob in parsed if globs.is_plain(glob[-1])]
        self._has_file = globs.matcher(parsed + trees)
        self._has_folder = globs.matcher(map(globs.folder_of, parsed))
        self.is_toward = globs.matcher(globs.ancestors(parsed))
        trees += [glob for glob in parsed if glob[-1] == "**"]
        self.has_tree = globs.matcher(trees + [globs.folder_of(glob) for glob in trees])
        starts = {"/".join(takewhile(_has_one_spelling, glob)) for glob in parsed}
        self.starts = sorted(starts) if all(starts) and len(starts) <= _MOST_STARTS else []

    def has(self, path: str, is_folder: bool) -> bool:
        return bool(self._has_file(path) or (is_folder and self._has_folder(path)))


def _has_one_spelling(segment: str) -> bool:
    return globs.is_plain(segment) and segment.isascii() and "\\" not in segment
