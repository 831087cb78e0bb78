"""The definitions in source code, from its syntax tree."""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from readroom.formats.code.definition import SIGNATURE_CHARACTERS, Definition
from readroom.formats.code.languages import Grammar
from readroom.units import clipped

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query

# Parents that belong to a definition: its decorators, `export`, `const` or `template<>`.
_WRAPPERS = (
    "decorated_definition",
    "export_statement",
    "lexical_declaration",
    "template_declaration",
    "type_declaration",
)
_LEVELS_RETRIED = 3
# Not the lines that make up a block comment, which must not lose its end.
_CODE_LINE = re.compile(rb"^([ \t]*+)(?!/\*|\*[ /\r\n])\S.*", re.MULTILINE)
# With such a macro, `class API Widget {` would be parsed as a function.
_EXPORT_MACRO = re.compile(rb"\b((?:class|struct) +)([A-Z][A-Z0-9_]+)(?= +(?!final\b)\w+\s*(?:final\s*)?[:{])")


@cache
def _parser(grammar: Grammar) -> tuple["Parser", "Query"]:
    from tree_sitter import Language, Parser, Query

    language = Language(getattr(importlib.import_module(f"tree_sitter_{grammar.package}"), grammar.function)())
    return Parser(language), Query(language, grammar.query)


def first_error_line(grammar: Grammar, source: bytes) -> int | None:
    node = _parser(grammar)[0].parse(source).root_node
    if not node.has_error:
        return None
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    return node.start_point[0] + 1


class _Match(NamedTuple):
    node: "Node"
    is_leaf: bool
    names: "list[Node] | None"


def _matches(grammar: Grammar, source: bytes) -> list[_Match]:
    """If the grammar stumbles, what it lost is looked for again with the deeper lines, and so the statements, gone."""
    parser, query = _parser(grammar)
    root = parser.parse(source).root_node
    found = _query(query, root)
    if grammar.empty_statement is None or not root.has_error:
        return found
    by_start = {match.node.start_byte: match for match in found}
    for width in sorted({len(line[1]) for line in _CODE_LINE.finditer(source)})[:_LEVELS_RETRIED]:
        shallow = _without_deeper_lines(source, width, grammar.empty_statement)
        for match in _query(query, parser.parse(shallow).root_node):
            known = by_start.get(match.node.start_byte)
            if not match.node.has_error and (known is None or known.node.has_error):
                by_start[match.node.start_byte] = match
    return list(by_start.values())


def _query(query: "Query", root: "Node") -> list[_Match]:
    from tree_sitter import QueryCursor

    return [
        _Match(captures[role][0], role == "leaf", captures.get("name"))
        for _, captures in QueryCursor(query).matches(root)
        for role in ("leaf", "scope")
        if role in captures
    ]


def _without_deeper_lines(source: bytes, width: int, filler: bytes) -> bytes:
    """Every byte that stays keeps its position."""
    return _CODE_LINE.sub(lambda line: filler.ljust(len(line[0])) if len(line[1]) > width else line[0], source)


def definitions(grammar: Grammar, source: bytes) -> Iterator[Definition]:
    if grammar.package == "cpp":
        source = _EXPORT_MACRO.sub(lambda found: found[1] + b" " * len(found[2]), source)
    found = sorted(_matches(grammar, source), key=lambda match: (match.node.start_byte, -match.node.end_byte))
    enclosing: list[tuple[int, bool]] = []
    for node, is_leaf, names in found:
        while enclosing and enclosing[-1][0] <= node.start_byte:
            enclosing.pop()
        if enclosing and enclosing[-1][1]:
            continue
        whole, signature_start = node, node.start_byte
        while (parent := whole.parent) and parent.type in _WRAPPERS and not _has_twin(whole):
            whole = parent
            if parent.type != "decorated_definition":
                signature_start = parent.start_byte
        while (above := whole.prev_named_sibling) and above.type in ("decorator", "attribute_item"):
            whole = above
        last_row, last_column = node.end_point
        name = _words(source, names[0].start_byte, names[0].end_byte) if names else _full_name(node, source)
        signature = _signature(node, source, signature_start, _body_start(node, source, grammar))
        is_named_last = node.type == "type_definition" and name not in signature.split()
        if is_named_last and b"{" in source[node.start_byte : node.end_byte]:
            signature += f" {{…}} {name}"
        yield Definition(len(enclosing), whole.start_point[0] + 1, last_row + bool(last_column), name, signature)
        enclosing.append((node.end_byte, is_leaf))


def _has_twin(node: "Node") -> bool:
    return any(other and other.type == node.type for other in (node.prev_named_sibling, node.next_named_sibling))


def _words(source: bytes, start: int, end: int) -> str:
    text = " ".join(source[start : min(end, start + 10 * SIGNATURE_CHARACTERS)].decode(errors="replace").split())
    return clipped(text.replace("( ", "(").replace(", )", ")").replace(" )", ")"), SIGNATURE_CHARACTERS)


def _signature(node: "Node", source: bytes, start: int, end: int) -> str:
    """Annotations on the lines above are left out if they would crowd out the name."""
    name = node.child_by_field_name("name")
    if name and name.start_byte - start > SIGNATURE_CHARACTERS // 2:
        start = max(start, source.rfind(b"\n", start, name.start_byte))
    return _words(source, start, end).rstrip(" {:;=(")


def _body_start(node: "Node", source: bytes, grammar: Grammar) -> int:
    value = node.child_by_field_name("value") or node.child_by_field_name("right") or node
    body = value.child_by_field_name("body")
    if not body and grammar.bodies:
        body = next((part for part in node.children if part.type in grammar.bodies), None)
        if not body:
            return node.end_byte
    if body:
        while (previous := body.prev_sibling) and previous.type == "comment":
            body = previous
        return body.start_byte
    brace = source.find(b"{", node.start_byte, node.end_byte)
    return node.end_byte if brace < 0 else brace


def _full_name(node: "Node", source: bytes) -> str:
    """A Go method is named with its receiver's type, as a member is with its class."""
    receiver = node.child_by_field_name("receiver")
    parts = [_name(part) for part in (*(receiver.named_children if receiver else ()), node)]
    names = (_words(source, part.start_byte, part.end_byte).lstrip("*") for part in parts if part)
    names = (name.partition("[")[0] if receiver else name for name in names)
    return ".".join(names) or "default"


def _name(node: "Node") -> "Node | None":
    if node.type == "qualified_identifier":
        return node
    if node.type == "parameter_declaration":
        return node.child_by_field_name("type")
    for field in ("name", "declarator", "left", "property", "key", "type"):
        if child := node.child_by_field_name(field):
            if child.type == "reference_declarator":
                child = child.named_children[-1]
            return _name(child) or child if field in ("declarator", "type") else child
    return None
