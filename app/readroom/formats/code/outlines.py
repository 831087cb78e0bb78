"""Definitions in source code and headings in Markdown, with their line ranges."""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from readroom.names import suffix
from readroom.units import clipped

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query


class Definition(NamedTuple):
    depth: int
    first_line: int
    last_line: int
    name: str
    signature: str


# @scope is a definition whose members are listed. What is inside a @leaf is not.
_FUNCTION_VALUE = "[(arrow_function) (function_expression) (generator_function)]"
_JAVASCRIPT = f"""
    [(function_declaration) (generator_function_declaration) (method_definition)] @leaf
    (variable_declarator value: {_FUNCTION_VALUE}) @leaf
    (pair value: {_FUNCTION_VALUE}) @leaf
    (program (lexical_declaration (variable_declarator value: (call_expression (arguments {_FUNCTION_VALUE}))) @leaf))
    (assignment_expression right: {_FUNCTION_VALUE}) @leaf
    (export_statement value: {_FUNCTION_VALUE} @leaf)
    (export_statement (lexical_declaration (variable_declarator value: (call_expression)) @leaf))
    [(class_declaration) (class)] @scope
"""
_TYPESCRIPT = f"""{_JAVASCRIPT}
    [(function_signature) (method_signature) (abstract_method_signature)] @leaf
    [(type_alias_declaration) (enum_declaration)] @leaf
    (public_field_definition value: {_FUNCTION_VALUE}) @leaf
    [(abstract_class_declaration) (interface_declaration) (internal_module) (module)] @scope
"""
_C = """
    [(function_definition) (type_definition) (preproc_function_def) (enum_specifier body: (_))] @leaf
    (declaration declarator: [(function_declarator) (pointer_declarator (function_declarator))]) @leaf
    [(struct_specifier body: (_)) (union_specifier body: (_))] @scope
"""
_CPP = f"""{_C}
    (field_declaration declarator: [(function_declarator) (_ (function_declarator))]) @leaf
    (alias_declaration) @leaf
    [(class_specifier body: (_)) (namespace_definition)] @scope
"""
_GRAMMARS = {
    ".py .pyi .pyw": ("python", "language", "(function_definition) @leaf (class_definition) @scope"),
    ".js .jsx .mjs .cjs": (
        "javascript",
        "language",
        f"{_JAVASCRIPT} (field_definition value: {_FUNCTION_VALUE}) @leaf",
    ),
    ".ts .mts .cts": ("typescript", "language_typescript", _TYPESCRIPT),
    ".tsx": ("typescript", "language_tsx", _TYPESCRIPT),
    ".go": (
        "go",
        "language",
        "[(function_declaration) (method_declaration) (method_elem) (type_alias)] @leaf (type_spec) @scope",
    ),
    ".rs": (
        "rust",
        "language",
        """[(function_item) (function_signature_item) (struct_item) (enum_item) (union_item) (type_item)
            (macro_definition)] @leaf [(impl_item) (trait_item) (mod_item)] @scope""",
    ),
    ".java": (
        "java",
        "language",
        """[(method_declaration) (constructor_declaration)] @leaf [(class_declaration) (interface_declaration)
            (enum_declaration) (record_declaration) (annotation_type_declaration)] @scope""",
    ),
    ".c": ("c", "language", _C),
    ".h .cc .cpp .cxx .c++ .hh .hpp .hxx": ("cpp", "language", _CPP),
}
_BY_ENDING = {ending: grammar for endings, grammar in _GRAMMARS.items() for ending in endings.split()}
_MARKDOWN = (".md", ".markdown", ".mdx")
LANGUAGES = "Python, JavaScript, TypeScript, Go, Rust, Java, C, C++, Markdown and documents"

# Parents that belong to a definition: its decorators, `export`, `const` or `template<>`.
_WRAPPERS = (
    "decorated_definition",
    "export_statement",
    "lexical_declaration",
    "template_declaration",
    "type_declaration",
)
_SIGNATURE_CHARACTERS = 200
# With such a macro, `class API Widget {` would be parsed as a function.
_EXPORT_MACRO = re.compile(rb"\b((?:class|struct) +)([A-Z][A-Z0-9_]+)(?= +(?!final\b)\w+\s*(?:final\s*)?[:{])")


def has_outline(name: str) -> bool:
    return suffix(name) in _BY_ENDING or suffix(name) in _MARKDOWN


def outline(name: str, source: bytes) -> list[Definition]:
    """`source` is UTF-8 with LF or CRLF line ends. A name with no grammar is read as Markdown."""
    grammar = _BY_ENDING.get(suffix(name))
    if grammar and grammar[0] == "cpp":
        source = _EXPORT_MACRO.sub(lambda found: found[1] + b" " * len(found[2]), source)
    return list(_definitions(source, *_parser(*grammar))) if grammar else _headings(source.decode(errors="replace"))


@cache
def _parser(package: str, function: str, query: str) -> tuple["Parser", "Query"]:
    from tree_sitter import Language, Parser, Query

    language = Language(getattr(importlib.import_module(f"tree_sitter_{package}"), function)())
    return Parser(language), Query(language, query)


def _definitions(source: bytes, parser: "Parser", query: "Query") -> Iterator[Definition]:
    from tree_sitter import QueryCursor

    captures = QueryCursor(query).captures(parser.parse(source).root_node)
    found = [(node, role == "leaf") for role, nodes in captures.items() for node in nodes]
    enclosing: list[tuple[int, bool]] = []
    for node, is_leaf in sorted(found, key=lambda item: (item[0].start_byte, -item[0].end_byte)):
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
        signature = _words(source, signature_start, _body_start(node, source)).rstrip(" {:;=(")
        name = _full_name(node, source)
        if node.type == "type_definition" and name not in signature.split():  # The name comes after the body.
            signature += f" {{…}} {name}" * (b"{" in source[node.start_byte : node.end_byte])
        yield Definition(len(enclosing), whole.start_point[0] + 1, last_row + bool(last_column), name, signature)
        enclosing.append((node.end_byte, is_leaf))


def _has_twin(node: "Node") -> bool:
    return any(other and other.type == node.type for other in (node.prev_named_sibling, node.next_named_sibling))


def _words(source: bytes, start: int, end: int) -> str:
    text = " ".join(source[start : min(end, start + 10 * _SIGNATURE_CHARACTERS)].decode(errors="replace").split())
    return clipped(text.replace("( ", "(").replace(", )", ")").replace(" )", ")"), _SIGNATURE_CHARACTERS)


def _body_start(node: "Node", source: bytes) -> int:
    value = node.child_by_field_name("value") or node.child_by_field_name("right") or node
    if body := value.child_by_field_name("body"):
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


_FENCE = re.compile(r" {0,3}(?:[-*+] |[0-9][.)] )?(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})")


def _headings(text: str) -> list[Definition]:
    lines = [line.rstrip() for line in text.removesuffix("\n").split("\n")]
    body = lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0
    found: list[tuple[int, int, str]] = []
    fence = paragraph = ""
    for number, line in enumerate(lines[body:], body + 1):
        above, paragraph = paragraph, ""
        if marker := _FENCE.match(line):
            fence = (
                marker[1] if not fence else "" if marker[1].startswith(fence) and marker.end() == len(line) else fence
            )
        elif fence:
            continue
        elif heading := _HEADING.fullmatch(line):
            title = heading[2].rstrip("#").rstrip() if heading[2].rstrip("#").endswith(" ") else heading[2]
            found.append((len(heading[1]), number, title))
        elif above and _UNDERLINE.fullmatch(line):
            found.append((1 if "=" in line else 2, number - 1, above))
        elif line[:1] not in "-*>|<[ \t":
            paragraph = line
    return nested_headings(
        [(level, line, title, "#" * level + " " + title) for level, line, title in found], len(lines)
    )


def nested_headings(headings: list[tuple[int, int, str, str]], last_line: int) -> list[Definition]:
    """From (level, line, name, signature). A section ends where the next of its level or a higher one starts."""
    definitions: list[Definition] = []
    unclosed: list[tuple[int, int]] = []
    for level, line, name, signature in headings:
        while unclosed and unclosed[-1][0] >= level:
            index = unclosed.pop()[1]
            definitions[index] = definitions[index]._replace(last_line=max(line - 1, definitions[index].first_line))
        texts = (clipped(" ".join(text.split()), _SIGNATURE_CHARACTERS) for text in (name, signature))
        definitions.append(Definition(len(unclosed), line, last_line, *texts))
        unclosed.append((level, len(definitions) - 1))
    return definitions
