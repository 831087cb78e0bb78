"""What a search matched in each line. This runs in a child process, as compiled patterns do."""

from readroom.workspace.search.query import SearchQuery

_PHRASE_CHARACTERS = 200


def phrases(query: SearchQuery, lines: list[str]) -> list[str]:
    """The page marks these, since a browser's regular expressions are not the server's, and can hang."""
    pattern, found = query.compiled(), []
    for line in lines:
        data = line.encode(errors="replace")
        matched = (data[spans[0][0] : spans[0][1]].decode(errors="ignore") for spans in pattern.matches(data))
        found.append(next(filter(None, matched), "" if query.regex else query.pattern)[:_PHRASE_CHARACTERS])
    return found
