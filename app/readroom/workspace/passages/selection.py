"""The files and members that a ranked search is over: those in the caller's view, below its path, that fit its glob."""

from dataclasses import replace
from functools import cache

from readroom.formats.registry import decompressed_name
from readroom.index.passages.sources import Source
from readroom.policy.rules import VISIBLE, Policy, policy_for
from readroom.workspace.search.query import FileFilter


class Selection:
    def __init__(self, policy: Policy, start: str, glob: str | None) -> None:
        """`start` is a folder, a file, or a path into a container."""
        self.start = start
        self.key = (policy.rules, start, glob)
        self._policy = policy
        self._member_policy = policy_for(replace(policy.rules, scope=()))
        self._files = FileFilter(glob, start) if glob else None
        self._visibility_of_folder = cache(lambda folder: policy.visibility(folder, True))

    @property
    def has_glob(self) -> bool:
        return self._files is not None

    def may_hold(self, file: str) -> bool:
        """Whether the text of this file, or of a member of it, may be selected."""
        folder, _, name = file.rpartition("/")
        is_wanted = self._fits_glob(file) or self._may_select_members(name)
        return is_wanted and self._meets_start(file) and self._shows(folder, name)

    def may_hold_member(self, member: Source) -> bool:
        name = member.path.rpartition("/")[2]
        return self._meets_start(member.path) and (self._member_fits_glob(member) or self._may_select_members(name))

    def holds(self, source: Source) -> bool:
        if not _is_within(source.path, self.start) or self._hides_what_is_inside(source.path):
            return False
        folder, _, name = source.file.rpartition("/")
        if source.path == source.file:
            return self._fits_glob(source.file) and self._shows(folder, name)
        return (
            self._member_fits_glob(source)
            and self._shows(folder, name)
            and self._member_policy.visibility(source.path, False) == VISIBLE
        )

    def _hides_what_is_inside(self, path: str) -> bool:
        inner = decompressed_name(path)
        return inner != path and self._member_policy.visibility(inner, False) != VISIBLE

    def _meets_start(self, path: str) -> bool:
        return _is_within(path, self.start) or _is_within(self.start, path)

    def _shows(self, folder: str, name: str) -> bool:
        above = self._visibility_of_folder(folder)
        return above is not None and self._policy.step(above, folder, name, False) == VISIBLE

    def _fits_glob(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return self._files is None or self._files.selects(folder, name)

    def _may_select_members(self, name: str) -> bool:
        return self._files is not None and self._files.may_select_members(name)

    def _member_fits_glob(self, source: Source) -> bool:
        if self._files is None:
            return True
        if self._files.takes_all_of_a_container:
            return self._fits_glob(source.file) or self._fits_glob(source.path)
        return self._fits_glob(source.file) and self._fits_glob(source.path)


def _is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
