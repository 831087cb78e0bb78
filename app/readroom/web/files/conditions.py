"""Conditional and range requests, in the order of RFC 9110, section 13.2.2."""

import os
import re
from datetime import UTC
from email.utils import formatdate, parsedate_to_datetime

from starlette.datastructures import Headers

ANY = "*"


def entity_tags(header: str) -> list[str]:
    """Proxies that compress make a tag weak, and people leave out the quotes."""
    return [tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")]


def tags_in(headers: Headers, name: str) -> list[str] | None:
    return entity_tags(",".join(headers.getlist(name))) if name in headers else None


def _date(headers: Headers, name: str) -> float | None:
    """A header that is not a date is ignored."""
    try:
        moment = parsedate_to_datetime(headers.get(name, ""))
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _modified(status: os.stat_result) -> int:
    return min(max(status.st_mtime_ns // 10**9, 0), 2**33)


def last_modified(status: os.stat_result) -> str:
    return formatdate(_modified(status), usegmt=True)


def is_as_expected(headers: Headers, etag: str, status: os.stat_result) -> bool:
    """If-Match, or else If-Unmodified-Since."""
    if (tags := tags_in(headers, "if-match")) is not None:
        return etag in tags or ANY in tags
    date = _date(headers, "if-unmodified-since")
    return date is None or _modified(status) <= date


def is_ruled_out(headers: Headers, etag: str) -> bool:
    """If-None-Match."""
    tags = tags_in(headers, "if-none-match") or []
    return etag in tags or ANY in tags


def client_has(headers: Headers, etag: str, status: os.stat_result) -> bool:
    """If-None-Match, or else If-Modified-Since. A write within the second that a date names counts as later."""
    if "if-none-match" in headers:
        return is_ruled_out(headers, etag)
    date = _date(headers, "if-modified-since")
    return date is not None and status.st_mtime <= date


def may_resume(headers: Headers, etag: str, status: os.stat_result) -> bool:
    """Whether a part can be joined to what the client has. Two versions can share a date, so that proves nothing."""
    if "if-range" in headers:
        return headers["if-range"] == f'"{etag}"'
    date = None if "if-match" in headers else _date(headers, "if-unmodified-since")
    return date is None or status.st_ctime < date


def byte_range(header: str, size: int) -> range | None:
    """Empty if it cannot be satisfied. None for the whole file: a header that is not one valid range is ignored."""
    match = re.fullmatch(r"bytes=([0-9]{0,20})-([0-9]{0,20})", header.strip(), re.IGNORECASE)
    if not match or not any(match.groups()) or (all(match.groups()) and int(match[1]) > int(match[2])):
        return None
    if not match[1]:
        return range(max(size - int(match[2]), 0), size)
    return range(min(int(match[1]), size), min(int(match[2] or size) + 1, size))
