"""Safe and distinct paths for members, whatever their container calls them."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from readroom.formats.containers.member import Member
from readroom.formats.text.encodings import decode
from readroom.names import joined

_DRIVE = re.compile(r"\A(//[?.]/)?[A-Za-z]:/")


def distinct(members: list[Member], *, last_wins: bool) -> Iterator[Member | None]:
    """Each member at its final path, or None for a folder that is the top or came before.

    A folder keeps a contested path, or else the last or first file does. Another file moves from `a/b.txt` to
    `a/(2)/b.txt`, so that rules about its name, its ending and the folders above it still match.
    """
    paths = [_relative(member.path) or ("" if member.is_folder else "unnamed") for member in members]
    ordered = sorted(path + "/" if member.is_folder else path for path, member in zip(paths, members, strict=True))
    keepers: dict[str, int] = {}
    for index, path in enumerate(paths):
        if not members[index].is_folder and (last_wins or path not in keepers):
            keepers[path] = index

    def is_folder(path: str) -> bool:
        index = bisect_left(ordered, path + "/")
        return index < len(ordered) and ordered[index].startswith(path + "/")

    folders = {""}
    numbers: dict[str, int] = {}
    for index, (path, member) in enumerate(zip(paths, members, strict=True)):
        if member.is_folder:
            yield None if path in folders else member._replace(path=path)
            folders.add(path)
        elif keepers[path] == index and not is_folder(path):
            yield member._replace(path=path)
        else:
            parent, _, name = path.rpartition("/")
            while True:
                numbers[path] = numbers.get(path, 1) + 1
                aside = joined(parent, f"({numbers[path]})")
                if aside not in keepers and not is_folder(aside):
                    break
            yield member._replace(path=f"{aside}/{name}", displaced_from=path)


def _relative(path: str) -> str:
    path = _DRIVE.sub("", path.partition("\0")[0].replace("\\", "/"))
    return "/".join(name for name in path.split("/") if name not in ("", ".", ".."))


def guessed_names(names: list[bytes]) -> list[str]:
    """Names in one unknown code page. They are decoded together, as one alone is too short to tell."""
    lines = decode(b"\n".join(re.sub(rb"[\x00-\x1f]", b" ", name) for name in names)).split("\n")
    return lines if len(lines) == len(names) else [name.decode(errors="replace") for name in names]
