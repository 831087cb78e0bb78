"""What a --deny may have meant. One that silently hides nothing is a leak, so every reading of it is denied."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from readroom.storage.tree.root import Root


def _host_paths(root: Root, start: str) -> list[str]:
    """Where `start` is in the workspace, or else on the host."""
    relative = os.path.normpath(start).lstrip("/")
    top, _, below = relative.partition("/")
    inside = [os.path.join(host, relative) for host in root.hosts.values()]
    inside += [os.path.join(root.hosts[top], below)] if top in root.hosts else []
    on_host = os.path.expanduser(start)
    if found := list(filter(os.path.lexists, inside)):
        return found
    return [on_host] if os.path.isabs(on_host) or os.path.lexists(on_host) else []


def readings(root: Root, glob: str) -> Iterator[str]:
    """As typed, with brackets as part of a name, as a path on the host, and as where its links lead."""
    yield glob
    yield re.sub(r"(?<!\\)\[", r"\\[", glob)
    start = "/".join(takewhile(lambda name: not re.search("[*?{]", name), glob.split("/")))
    rest = glob[len(start) :]
    for meant in _host_paths(root, start) if start.strip("/") else ():
        for resolve in (os.path.abspath, os.path.realpath):
            path = root.path_of(resolve(meant))
            if path or (path is not None and rest):
                yield "/" + re.sub(r"[*?\[{}\\]", r"\\\g<0>", path) + rest
