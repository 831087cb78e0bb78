"""Lines of source, in pieces that are coloured by their kind."""

from itertools import groupby

from readroom.web.page.rendering.nodes import Node, element

_KINDS = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Name.Tag": "keyword",
    "Token.Generic.Heading": "keyword",
    "Token.Generic.Subheading": "keyword",
    "Token.Literal.String": "string",
    "Token.Generic.Inserted": "string",
    "Token.Literal.Number": "number",
    "Token.Generic.Deleted": "number",
    "Token.Name.Function": "name",
    "Token.Name.Class": "name",
    "Token.Name.Decorator": "name",
    "Token.Name.Attribute": "name",
}


def _kind_of(token: str) -> str | None:
    return next((kind for prefix, kind in _KINDS.items() if token.startswith(prefix)), None)


def highlighted(lines: list[str], *, file_name: str = "", language: str = "") -> list[list[Node]]:
    from pygments import lexers
    from pygments.util import ClassNotFound

    plain: list[list[Node]] = [[line] for line in lines]
    try:
        lexer = lexers.get_lexer_by_name(language) if language else lexers.get_lexer_for_filename(file_name)
    except ClassNotFound:
        return plain
    text = "".join(line + "\n" for line in lines)
    tokens = [(str(kind), piece) for _, kind, piece in lexer.get_tokens_unprocessed(text)]
    if "".join(piece for _, piece in tokens) != text:  # A few lexers drop or add characters.
        return plain
    coloured: list[list[Node]] = [[]]
    for kind, run in groupby(tokens, lambda token: _kind_of(token[0])):
        for index, piece in enumerate("".join(piece for _, piece in run).split("\n")):
            if index:
                coloured.append([])
            if piece:
                coloured[-1].append(element("span", piece, kind=kind) if kind else piece)
    return coloured[:-1]
