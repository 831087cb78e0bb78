"""The reference part of docs/tools.md, from the tools' own schemas. `make docs` rewrites it."""

from pathlib import Path

from readroom.tools.catalog import TOOLS

PAGE = Path(__file__).parents[2] / "docs/tools.md"
MARK = "<!-- `make docs` writes the rest of this page. -->\n"


def _rows(schema, prefix=""):
    for name, argument in schema["properties"].items():
        kind = ", ".join(f"`{value}`" for value in argument.get("enum", ())) or argument["type"]
        default = f"`{argument['default']}`" if "default" in argument else ""
        default = "required" if name in schema.get("required", ()) else default
        meaning = argument["description"].replace("*", r"\*").replace(r"\1", r"\\1")
        yield f"| `{prefix}{name}` | {kind} | {default} | {meaning} |"
        if "properties" in argument.get("items", ()):
            yield from _rows(argument["items"], f"{name}[].")


def _section(tool):
    needs = " Needs write access." * tool.writes + " Not over stdio." * tool.needs_http
    table = [
        "| Argument | Type | Default | Meaning |",
        "|---|---|---|---|",
        *_rows(tool.listing(for_writer=True)["inputSchema"]),
    ]
    return f"\n### {tool.name}\n\n{tool.description}{needs}\n\n" + "\n".join(table) + "\n"


def current_page():
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(map(_section, TOOLS.values()))


if __name__ == "__main__":
    PAGE.write_text(current_page())
