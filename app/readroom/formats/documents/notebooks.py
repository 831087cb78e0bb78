"""Jupyter notebooks as cells and text output, without the embedded pictures."""

import json
import re
from collections.abc import Iterator
from typing import Any

from readroom.errors import Unreadable
from readroom.formats.documents.document import Document
from readroom.formats.text.blocks import Text

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_EMBEDDED = re.compile(r"(data:[\w/+.-]{1,60});base64,[\w+/=]{100,}")
_OUTPUT_CHARACTERS = 10_000


def convert(data: bytes) -> Document:
    try:
        notebook = json.loads(Text.of(data).whole())
        language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        parts = (part for number, cell in enumerate(cells, 1) for part in _cell(number, cell, language))
        return Document("\n".join(parts))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, Unreadable):
        raise Unreadable("it is not valid notebook JSON") from None


def _text(source: str | list[str]) -> str:
    return _EMBEDDED.sub(r"\1;…", "".join(source)).rstrip("\n")


def _fenced(text: str, label: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{label}\n{text}\n{fence}\n"


def _cell(number: int, cell: dict[str, Any], language: str) -> Iterator[str]:
    source = _text(cell.get("source") or cell.get("input") or "")
    body = _fenced(source, language) if cell["cell_type"] == "code" else source + "\n"
    yield f"[cell {number}: {cell['cell_type']}]\n{body}"
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        text = output.get("text") or data.get("text/markdown") or data.get("text/plain") or ""
        if "ename" in output:
            text = "\n".join(output.get("traceback", ())) or f"{output['ename']}: {output.get('evalue')}"
        text = _COLOUR.sub("", _text(text))
        if (extra := len(text) - _OUTPUT_CHARACTERS) > 0:
            half = _OUTPUT_CHARACTERS // 2
            text = f"{text[:half]}\n[{extra} characters left out; raw=true has them]\n{text[-half:]}"
        if text:
            yield _fenced(text, "output")
        if left_out := [kind for kind in data if kind.startswith("image/") or not text]:
            yield f"[{left_out[0]} output not shown]\n"
