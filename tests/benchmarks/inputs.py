"""What the servers are given: real source files from the installed packages, and seeded logs."""

import functools
import itertools
import os
import random
import sysconfig
from pathlib import Path

from readroom.policy.secret_values import find_secrets
from tests.support.documents import pdf
from tests.support.node import PACKAGES


@functools.cache
def sources():
    """The UTF-8 source files of Python's library and of the Python and Node.js packages, with their sizes."""
    found = []
    for top in (Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("purelib")), PACKAGES):
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if name != "site-packages" and not name.startswith("."))
            for path in (Path(folder, name) for name in sorted(names) if name.endswith((".py", ".js", ".ts", ".md"))):
                data = path.read_bytes()
                if b"\0" not in data and data.decode(errors="ignore").encode() == data and data[:1] != b"\xef":
                    found.append((path, path.relative_to(top), len(data)))
    return found


def texts(size, count):
    """Different stretches of source, each of `size` bytes or just under."""
    stretches = (
        path.read_bytes()[start : start + size].decode(errors="ignore")
        for path, _, length in sources()
        if path.suffix == ".py"
        for start in range(0, length - size, size)
    )
    # One with a secret would be masked, and could not be compared with the baseline's reply.
    plain = (text for text in stretches if not find_secrets(text.encode()))
    return list(itertools.islice(itertools.cycle(plain), count))


def source_tree(root, files, size):
    """Copies of real files in their real folders, chosen to add up to about `size` bytes."""
    total = count = 0
    offered = ((copy, *source) for copy in itertools.count() for source in sources())
    while count < files:
        copy, path, relative, length = next(offered)
        owed = size * (count + 1) // files - total
        # Small files are passed over while the tree is too light, and large ones while it is too heavy.
        if (owed > size // 100 and length < size // files) or length > owed + size // 100:
            continue
        target = root / f"copy{copy}" / str(relative).replace("node_modules", "modules")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(path.read_bytes())
        total, count = total + length, count + 1
    return total


def log_line(number):
    return (
        f"2027-01-01T00:00:00Z {number:09} INFO request served path=/api/items/{number % 977} {'.' * (number % 59)}\n"
    )


def write_log(path, lines, repeats=1):
    data = "".join(map(log_line, range(1, lines + 1))).encode()
    with path.open("wb") as log:
        for _ in range(repeats):
            log.write(data)


def book(pages):
    return pdf([["word " * 20] * 60] * pages)


def noise(size):
    return random.Random(size).randbytes(size)
