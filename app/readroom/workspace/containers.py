"""Paths into archives and mail. A member is unpacked in the state folder, and is then a file like any other."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from readroom import limits
from readroom.errors import NotFound, Refusal, TooLarge
from readroom.formats import conversion, registry
from readroom.formats.containers.member import Member
from readroom.formats.conversion import Entry
from readroom.formats.registry import COMPRESSED, Format
from readroom.names import joined, shown, spelling
from readroom.policy.rules import VISIBLE, Policy, Rules, policy_for
from readroom.units import clipped
from readroom.workspace.conversions import Conversion, Converter, naming, read_and_close
from readroom.workspace.files import OpenFile


class Inner(NamedTuple):
    """A file that a walk of a container has reached."""

    path: str
    is_hidden: bool
    open: Callable[[], OpenFile]  # To be called before the walk moves on.


def may_hold_members(name: str) -> bool:
    named = registry.by_name(name)
    if named is COMPRESSED:
        return may_hold_members(registry.decompressed_name(name))
    return named is not None and named.has_members


def holds_members(file: OpenFile) -> bool:
    return file.format is not None and file.format.has_members


def can_be_entered(file: OpenFile) -> bool:
    """Whether it holds members, as it is or once decompressed."""
    return holds_members(file) or (file.format is COMPRESSED and may_hold_members(file.name))


def _label(path: str) -> str:
    return clipped(shown(path), 300)


def _is_visible(policy: Policy, container: str, entry: Entry | Member) -> bool:
    paths = (joined(container, path) for path in (entry.path, entry.displaced_from) if path)
    return all(policy.visibility(path, entry.is_folder) == VISIBLE for path in paths)


class _MemberPaths(NamedTuple):
    """A `PathOf` that can be sent to a converter, and be part of the key of its text."""

    rules: Rules
    container: str

    def __call__(self, member: Member) -> str | None:
        is_visible = _is_visible(policy_for(self.rules), self.container, member)
        return shown(joined(self.container, member.path)) if is_visible else None


class Containers:
    def __init__(self, policy: Policy, converter: Converter) -> None:
        self._whole_policy = policy
        self._converter = converter

    @cached_property
    def _policy(self) -> Policy:
        """A token whose paths take in a container has all that is in it, but for what is denied."""
        return policy_for(replace(self._whole_policy.rules, scope=(), write_scope=()))

    def paths_in(self, container: OpenFile) -> _MemberPaths:
        return _MemberPaths(self._policy.rules, container.path)

    def _shows(self, container: OpenFile, entry: Entry | Member) -> bool:
        return _is_visible(self._policy, container.path, entry)

    def _format_of(self, container: OpenFile) -> Format:
        if container.format is None or not container.format.has_members:
            raise Refusal(f"{container.label} is not a folder. Use read_file or get_file_info for a file.")
        _check_depth(container)
        return container.format

    @contextlib.contextmanager
    def _entered(self, container: OpenFile) -> Iterator[tuple[OpenFile, list[str]]]:
        """The container without any compression around it, and what could not be decompressed."""
        left_out: list[str] = []
        with contextlib.ExitStack() as opened:
            while container.format is COMPRESSED and can_be_entered(container):
                container, missing = self.decompress(container)
                opened.enter_context(container)
                left_out += missing
            yield container, left_out

    def entries(self, container: OpenFile) -> tuple[list[Entry], list[str]]:
        """The members that the caller may see, and what could not be listed."""
        with self._entered(container) as (source, left_out):
            found = self._format_of(source)
            converted = self._converter.run(source, Conversion(conversion.list_members, (found.module,), found.version))
        entries = map(Entry._make, json.loads(read_and_close(converted)))
        return [entry for entry in entries if self._shows(container, entry)], converted.summary.left_out + left_out

    def descend(self, container: OpenFile, path: str) -> tuple[OpenFile | None, str]:
        """The member on the way to `path` and the rest of that path, or None and the stored name of a folder."""
        whole_path = joined(container.path, path)
        if self._policy.visibility(whole_path, True) is None:
            raise self._whole_policy.refusal(whole_path)
        entries, _ = self.entries(container)
        names = path.split("/")
        for compared in (str, spelling):
            wanted = compared(path) + "/"
            for entry in entries:
                own = compared(entry.path) + "/"
                if wanted.startswith(own) and not entry.is_folder:
                    return self._extract(container, entry), "/".join(names[own.count("/") :])
                if own.startswith(wanted):
                    return None, "/".join(entry.path.split("/")[: len(names)])
        if self._policy.visibility(whole_path, False) is None:
            raise self._whole_policy.refusal(whole_path)
        raise _missing(container, path, entries)

    def _extract(self, container: OpenFile, entry: Entry) -> OpenFile:
        path = joined(container.path, entry.path)
        self._policy.check_size(path, entry.size)
        with self._entered(container) as (source, _):
            found = self._format_of(source)
            wanted = Conversion(conversion.extract, (found.module, entry.path), found.version)
            descriptor = self._converter.run(source, wanted, _label(path)).descriptor
            return source.inner(descriptor, path, _label(path), self._converter.facts, entry.modified)

    def decompress(self, file: OpenFile) -> tuple[OpenFile, list[str]]:
        """What is inside a compressed file, under the same path, and what could not be read of it."""
        _check_depth(file)
        name = registry.decompressed_name(file.name)
        if self._policy.visibility(name, False) != VISIBLE:
            raise self._whole_policy.refusal(file.path)
        wanted = Conversion(conversion.decompress, (COMPRESSED.module,), COMPRESSED.version)
        descriptor, summary = self._converter.run(file, wanted)
        inner = file.inner(descriptor, file.path, file.label, self._converter.facts, name=name)
        with contextlib.ExitStack() as on_failure:
            on_failure.enter_context(inner)
            self._policy.check_size(file.path, inner.size)
            on_failure.pop_all()
        return inner, summary.left_out

    def walk(self, container: OpenFile) -> Iterator[Inner]:
        """Each file of a container in one pass, in the stored order. For child processes, since it parses here."""
        with self._entered(container) as (source, _):
            module = self._format_of(source).module
            with naming(source.label):
                for member in conversion.members(source.descriptor, module):
                    if not member.is_folder:
                        path, is_hidden = joined(source.path, member.path), not self._shows(source, member)
                        yield Inner(path, is_hidden, partial(self._unpack, source, member, path))

    def _unpack(self, container: OpenFile, member: Member, path: str) -> OpenFile:
        self._policy.check_size(path, member.size)
        descriptor = self._converter.store.scratch()
        try:
            with naming(_label(path)):
                conversion.copy_member(member, descriptor)
        except BaseException:
            os.close(descriptor)
            raise
        return container.inner(descriptor, path, _label(path), None, member.modified)


def _check_depth(file: OpenFile) -> None:
    if file.depth >= limits.CONTAINER_DEPTH:
        raise TooLarge(f"{file.label} cannot be read: it lies inside {limits.CONTAINER_DEPTH} containers already.")


def _missing(container: OpenFile, path: str, entries: list[Entry]) -> NotFound:
    from rapidfuzz import fuzz, process

    paths = [entry.path for entry in entries]
    near = process.extract(path, paths, scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=62)
    advice = f"list_files on {container.label} shows what it holds."
    if near:
        advice = "Did you mean " + " or ".join(_label(joined(container.path, match[0])) for match in near) + "?"
    return NotFound(f"{_label(joined(container.path, path))} was not found. {advice}")
