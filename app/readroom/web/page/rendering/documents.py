"""A converter's text as a tree.

It goes line by line, so any stretch of a document can be shown. A Markdown parser would also take the stars out of
2*3*4 and renumber clauses, because converters leave a document's own characters as they are.
"""

import re
from itertools import groupby

from readroom.web.page.rendering.nodes import Node, element

_HEADING = re.compile(r"(#{1,6}) (.*)")
_ITEM = re.compile(r"( *)- (.*)")
_RULE = re.compile(r"\|(?: ?--- ?\|)+")
_ESCAPE = re.compile(r"^( *)\\(?=#|```|~~~|<!--|[=-]+ *$)")
_BRACKETED = r"(?:[^\[\]]|\[[^\[\]]*+\])*+"
_MARKS = re.compile(
    r"\{\+\+(?P<ins>.{1,5000}?)\+\+\}|\{--(?P<del>.{1,5000}?)--\}|\{==(?P<commented>.{1,5000}?)==\}"
    r"|\{>>(?P<remark>.{1,5000}?)<<\}|~~(?P<s>.{1,5000}?)~~"
    rf"|\[(?P<label>{_BRACKETED})\]\((?P<address>(?:https?://|mailto:)(?:[^\s()]|\([^\s()]*+\))++)\)"
    rf"|\[(?P<aside>(?:hidden|placeholder|picture|page [0-9]+|[Hh]eader|[Ff]ooter)(?:: {_BRACKETED})?)\]"
)
_DEEPEST_MARK = 6


def _inline(text: str, depth: int = 0) -> list[Node]:
    nodes: list[Node] = []
    position = 0
    for mark in _MARKS.finditer(text) if depth < _DEEPEST_MARK else ():
        kind = mark.lastgroup or ""
        if kind == "address":
            node = element("a", *_inline(mark["label"], depth + 1), to=mark["address"])
        elif kind in ("ins", "del", "s"):
            node = element(kind, *_inline(mark[kind], depth + 1))
        elif kind == "aside":
            label, colon, rest = mark[kind].partition(": ")
            node = element("span", label + colon, *_inline(rest, depth + 1), kind=kind)
        else:
            node = element("span", *_inline(mark[kind], depth + 1), kind=kind)
        nodes += (text[position : mark.start()], node)
        position = mark.end()
    return [node for node in (*nodes, text[position:]) if node]


def _block(line: int, text: str) -> Node:
    if heading := _HEADING.fullmatch(text):
        return element(f"h{len(heading[1])}", *_inline(heading[2]), line=line)
    if item := _ITEM.fullmatch(text):
        return element("p", item[1] * 2 + "• ", *_inline(item[2]), line=line, kind="item")
    return element("p", *_inline(_ESCAPE.sub(r"\1", text)), line=line)


def _row(line: int, text: str, first_tag: str, tag: str) -> Node:
    texts = [cell.strip().replace("\\|", "|").replace("<br>", "\n") for cell in re.split(r"(?<!\\)\|", text)[1:-1]]
    cells = [element(tag if index else first_tag, *_inline(cell)) for index, cell in enumerate(texts)]
    return element("tr", *cells, line=line)


def _table(rows: list[tuple[int, str]], *, is_sheet: bool) -> Node:
    head = []
    if len(rows) > 1 and _RULE.fullmatch(rows[1][1]):
        head, rows = [element("thead", _row(*rows[0], "th", "th"))], rows[2:]
    body = [_row(*row, "th" if is_sheet else "td", "td") for row in rows if not _RULE.fullmatch(row[1])]
    return element("table", *head, element("tbody", *body), kind="sheet" if is_sheet else "plain")


def _is_row(text: str) -> bool:
    return len(text) > 2 and text[0] == text[-1] == "|" and text[-2] != "\\"


def tree(lines: list[str], first_line: int, is_sheet: bool) -> list[Node]:
    nodes: list[Node] = []
    for is_table, run in groupby(enumerate(lines, first_line), lambda line: _is_row(line[1])):
        if is_table:
            nodes.append(_table(list(run), is_sheet=is_sheet))
        else:
            nodes += [_block(*line) if line[1].strip() else element("hr", kind="space") for line in run]
    return nodes
