"""Sizes, durations, times and counts, as people type and read them."""

import re
from datetime import UTC, datetime

from readroom.errors import Refusal
from readroom.limits import GB, KB, MB

_BYTES = {"": 1, "k": KB, "m": MB, "g": GB, "t": 1024 * GB}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_NUMBER = r"([0-9]{1,12}(?:\.[0-9]{1,6})?) ?"


def parse_size(text: str) -> int:
    match = re.fullmatch(_NUMBER + r"(?:([kmgt])i?)?b?", text.strip().lower())
    if not match:
        raise Refusal(f"{text[:40]!r} is not a size. Write it like 500KB, 10MB or 2GB.")
    return int(float(match[1]) * _BYTES[match[2] or ""])


def parse_duration(text: str) -> float:
    match = re.fullmatch(_NUMBER + "([smhdwy])", text.strip().lower())
    if not match or not 0 < (seconds := float(match[1]) * _SECONDS[match[2]]) <= 1000 * _SECONDS["y"]:
        raise Refusal(f"{text[:40]!r} is not a duration. Write it like 90s, 15m, 12h or 30d.")
    return seconds


def size_text(size: int) -> str:
    for unit, name in ((GB, "GB"), (MB, "MB"), (KB, "KB")):
        if size >= unit:
            return f"{size / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{size} B"


def time_text(seconds: float) -> str:
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError):  # Archives sometimes unpack with a year past 9999.
        return "unknown"


def counted(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number} {noun}{'es' if noun.endswith('ch') else 's'}"


def clipped(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters] + "…"
