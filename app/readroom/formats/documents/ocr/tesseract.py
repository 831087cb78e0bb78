"""Running the Tesseract program, through pipes alone."""

import functools
import os
import subprocess

from readroom import limits
from readroom.errors import Unavailable

# Its ways to segment a page: find the columns, read each line across the whole width, or look for words anywhere.
COLUMNS, LINES, SCATTERED = "3", "6", "11"
_NOT_LANGUAGES = {"osd", "equ", "snum"}


def _run(*arguments: str, picture: bytes = b"") -> bytes:
    # Its threads make it slower on a busy machine, and pages are read in parallel anyway.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    command = ["tesseract", *arguments]
    timeout = limits.CONVERSION_SECONDS
    return subprocess.run(
        command, input=picture, env=environment, capture_output=True, check=True, timeout=timeout
    ).stdout


@functools.cache
def languages() -> tuple[str, ...]:
    """English first, since the first language is tried first for each word."""
    names = set(_run("--list-langs").decode(errors="replace").splitlines()[1:]) - _NOT_LANGUAGES
    return tuple(sorted(names, key=lambda name: (name != "eng", name)))


@functools.cache
def engine() -> str | None:
    """Tesseract's version and languages, or None when it cannot be used."""
    try:
        version, names = _run("--version").decode(errors="replace").partition("\n")[0], languages()
    except (OSError, subprocess.SubprocessError):
        return None
    return f"{version} {'+'.join(names)}" if names else None


def hocr(picture: bytes, names: tuple[str, ...], segmentation: str) -> bytes:
    options = ["-l", "+".join(names), "--psm", segmentation, "--dpi", "300", "-c", "tessedit_create_hocr=1"]
    try:
        return _run("stdin", "stdout", *options, picture=picture)
    except (OSError, subprocess.SubprocessError):
        raise Unavailable("Tesseract failed. Check that it runs, and that its language files are whole") from None
