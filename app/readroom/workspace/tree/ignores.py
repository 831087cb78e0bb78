"""What a walk passes over unless asked: gitignored paths, and folders of dependencies and build output."""

import os
from functools import lru_cache
from typing import NamedTuple

import re2

from readroom import limits
from readroom.formats.text.blocks import Binary, Text
from readroom.formats.text.gitignore import IgnoreRules
from readroom.storage.tree.root import FILE_FLAGS
from readroom.storage.tree.walker import Folder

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
    rules: IgnoreRules


Ignores = tuple[IgnoreFile, ...]  # The nearest first.


def _has(folder: Folder, name: str) -> bool:
    return folder.descriptor is not None and os.access(name, os.F_OK, dir_fd=folder.descriptor)


def is_generated(parent: Folder, name: str, folder: Folder, ignores: Ignores) -> bool:
    if name in _GENERATED or any(_has(folder, marker) for marker in _MARKERS):
        return True
    return name in _OUTPUT and not ignores and any(_has(parent, project) for project in _PROJECT_FILES)


@lru_cache(maxsize=256)
def _rules(data: bytes) -> IgnoreRules:
    return IgnoreRules(Text.of(data).whole().decode(errors="replace"))


def with_own_ignores(folder: Folder, inherited: Ignores) -> Ignores:
    if not _has(folder, ".gitignore"):
        return inherited
    try:
        descriptor = os.open(".gitignore", FILE_FLAGS, dir_fd=folder.descriptor)
        try:
            rules = _rules(os.pread(descriptor, limits.IGNORE_FILE_BYTES, 0))
        finally:
            os.close(descriptor)
    except (OSError, Binary, re2.error):
        return inherited
    return (IgnoreFile(len(folder.path) + bool(folder.path), rules), *inherited)


def is_ignored(ignores: Ignores, path: str, is_folder: bool) -> bool:
    for prefix_length, rules in ignores:
        verdict = rules.verdict(path[prefix_length:], is_folder)
        if verdict is not None:
            return verdict
    return False
