"""Markdown as a tree. HTML in it stays text, and a picture becomes a link, so nothing is fetched."""

import re
from typing import TYPE_CHECKING

from readroom.web.page.rendering.code import highlighted
from readroom.web.page.rendering.nodes import Node, element, lines_of

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_FRONT_MATTER = re.compile(r"---\r?\n.*?\n---(?=\r?\n)", re.DOTALL)


def tree(text: str) -> list[Node]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    opening: list[Node] = []
    if front := _FRONT_MATTER.match(text):
        opening = [_code(front[0], "yaml", 1)]
        text = "\n" * front[0].count("\n") + text[front.end() :]
    # A footnote of one word would pass for the address of a link, and not be shown.
    text = re.sub(r"(?m)^\[(?=\^[^\]\n]+\]: *\S+\s*$)", r"\\[", text)
    return opening + _children(SyntaxTreeNode(MarkdownIt("js-default").parse(text)))


def _children(parent: "SyntaxTreeNode") -> list[Node]:
    return [node for child in parent.children for node in _nodes(child)]


def _code(text: str, language: str, line: int) -> Node:
    lines = highlighted(lines_of(text), language=language or "text")
    return element("pre", *(piece for pieces in lines for piece in [*pieces, "\n"]), line=line)


def _nodes(node: "SyntaxTreeNode") -> list[Node]:
    line = node.map[0] + 1 if node.map else None
    if node.type == "inline" or node.hidden:
        return _children(node)
    match node.type:
        case "text":
            return [node.content]
        case "softbreak":
            return ["\n"]
        case "code_inline":
            return [element("code", node.content)]
        case "fence" | "code_block":
            return [_code(node.content, node.info.strip().partition(" ")[0], line or 1)]
        case "image":
            return [element("a", f"[picture: {node.content}]" if node.content else "[picture]", to=node.attrs["src"])]
    attributes = {
        "line": line,
        "to": node.attrs.get("href"),
        "start": node.attrs.get("start"),
        "kind": str(node.attrs.get("style", "")).removeprefix("text-align:") or None,
    }
    return [
        element(node.tag, *_children(node), **{name: value for name, value in attributes.items() if value is not None})
    ]
