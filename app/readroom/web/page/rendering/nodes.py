"""A node is a string, or an element as a list: its tag, its attributes, and then its children."""

import re
from typing import Any

Node = str | list[Any]


def element(tag: str, *children: Node, **attributes: object) -> list[Any]:
    return [tag, attributes, *children]


def lines_of(text: str) -> list[str]:
    lines = re.split(r"\r?\n", text) if "\n" in text else text.split("\r")
    return lines if lines[-1] else lines[:-1]
