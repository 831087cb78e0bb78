"""What a walk passes over unless asked: gitignored paths, and folders of dependencies and build output."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import re2

from readroom import limits
from readroom.formats.text import Binary, Text
from readroom.storage.root import FILE_FLAGS
from readroom.storage.view import Folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_GENERATED = {
    "node_modules", "bower_components", "__pycache__", ".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache",
    ".ruff_cache", ".hypothesis", ".ipynb_checkpoints", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo",
    ".parcel-cache", ".cache", ".dart_tool",
}  # fmt: skip
# Files that mark a virtual environment or a cache, whatever its name.
_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
# These names also hold people's own work, so they count only beside a project file, where git has no say.
_OUTPUT = ("build", "dist", "target", "venv")
_PROJECT_FILES = (
    "package.json",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "CMakeLists.txt",
)


class IgnoreFile(NamedTuple):
    prefix_length: int
    spec: "GitIgnoreSpec"


Ignores = tuple[IgnoreFile, ...]  # The nearest first.


def _has(folder: Folder, name: str) -> bool:
    return folder.descriptor is not None and os.access(name, os.F_OK, dir_fd=folder.descriptor)


def is_generated(parent: Folder, name: str, folder: Folder, ignores: Ignores) -> bool:
    if name in _GENERATED or any(_has(folder, marker) for marker in _MARKERS):
        return True
    return name in _OUTPUT and not ignores and any(_has(parent, project) for project in _PROJECT_FILES)


@lru_cache(maxsize=256)
def _spec(data: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in Text.of(data).whole().decode(errors="replace").splitlines():
        try:
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
        except (ValueError, re.error):
            continue  # As git does with a line that it cannot parse.
    return GitIgnoreSpec(patterns, backend="re2")


def with_own_ignores(folder: Folder, inherited: Ignores) -> Ignores:
    if not _has(folder, ".gitignore"):
        return inherited
    try:
        descriptor = os.open(".gitignore", FILE_FLAGS, dir_fd=folder.descriptor)
        try:
            spec = _spec(os.pread(descriptor, limits.IGNORE_FILE_BYTES, 0))
        finally:
            os.close(descriptor)
    except (OSError, Binary, re2.error):
        return inherited
    return (IgnoreFile(len(folder.path) + bool(folder.path), spec), *inherited)


def is_ignored(ignores: Ignores, path: str, is_folder: bool) -> bool:
    if not path.isascii():
        path = path.encode(errors="replace").decode()
    for prefix_length, spec in ignores:
        verdict = spec.check_file(path[prefix_length:] + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
