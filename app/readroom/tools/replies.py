"""A tool's result: content blocks, then a note in square brackets when there is something to say."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from readroom.names import shown
from readroom.units import clipped, counted
from readroom.workspace.tree.walk import GENERATED, IGNORED

Block = dict[str, Any]
_NAMED_PATHS = 2


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def media_block(kind: str, data: bytes, mime_type: str) -> Block:
    return {"type": kind, "data": base64.b64encode(data).decode(), "mimeType": mime_type}


def resource_uri(path: str) -> str:
    return "file:///" + quote(shown(path))


def arguments_text(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}={json.dumps(arguments, separators=(',', ':'))}"


def note_text(notes: list[str], following: dict[str, Any] | None = None) -> str:
    if following:
        notes = [*notes, arguments_text("next", following)]
    return f"[{'; '.join(notes)}]" if notes else ""


@dataclass(slots=True)
class Reply:
    blocks: list[Block]
    notes: list[str] = field(default_factory=list)
    following: dict[str, Any] | None = None  # The arguments to add to the same call to go on.

    @classmethod
    def of(cls, text: str, notes: Iterable[str] = (), following: dict[str, Any] | None = None) -> "Reply":
        return cls([text_block(text)] if text else [], list(notes), following)

    def content(self) -> list[Block]:
        note = note_text(self.notes, self.following)
        return [*self.blocks, text_block(note)] if note else self.blocks


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    """The first lines that fit the budget when joined."""
    kept = []
    for line in lines:
        if (budget := budget - len(line.encode()) - 1) < 0:
            break
        kept.append(line)
    return kept


def listed(items: Sequence[str], most: int, characters: int = 80) -> str:
    """The first few, each of bounded length."""
    return ", ".join(clipped(item, characters) for item in items[:most]) + (", …" if len(items) > most else "")


def skipped_notes(skipped: Iterable[tuple[str, str]]) -> list[str]:
    """Counts by reason, with names where the reason is a surprise."""
    by_reason = defaultdict(list)
    for reason, path in skipped:
        by_reason[reason].append(path)
    parts = []
    for reason, paths in sorted(by_reason.items()):
        names = listed([shown(path) for path in paths[: _NAMED_PATHS + 1]], _NAMED_PATHS, 60)
        expected = reason in (IGNORED, GENERATED) or len(paths) > 10
        parts.append(counted(len(paths), reason) + ("" if expected else f" ({names})"))
    hint = " (include_ignored adds the ignored ones)" if IGNORED in by_reason or GENERATED in by_reason else ""
    return ["skipped " + ", ".join(parts) + hint] if parts else []
