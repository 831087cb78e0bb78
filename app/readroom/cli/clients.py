"""Ready configuration for each client. `readroom connect` and the web page both show these."""

import json
import shlex
from typing import NamedTuple

VARIABLE = "READROOM_TOKEN"
_CODEX_TOKENS = 50_000  # It counts four bytes as a token, so this holds the largest result.
_LONG_RESULTS = (
    "read_file",
    "read_multiple_files",
    "list_files",
    "search_text",
    "find_passages",
    "query_table",
    "get_outline",
    "get_history",
    "edit_file",
    "edit_sheet",
    "replace_text",
    "apply_patch",
    "undo_change",
)


class Snippet(NamedTuple):
    title: str
    where: str
    text: str


def _json(value: object) -> str:
    return json.dumps(value, indent=2)


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def _claude_code(url: str, token: str | None) -> Snippet:
    if token:  # Not in .mcp.json, which is meant to be committed.
        command = ["claude", "mcp", "add", "--scope", "user", "--transport", "http", "readroom", url]
        return Snippet("Claude Code", "Run:", shlex.join([*command, "--header", f"Authorization: Bearer {token}"]))
    server = {"type": "http", "url": url, "headers": _bearer("${" + VARIABLE + "}")}
    where = f"Save as .mcp.json in your project, and set {VARIABLE} in your shell."
    return Snippet("Claude Code", where, _json({"mcpServers": {"readroom": server}}))


def _add_to(file: str, token: str | None, place: str = "in your shell") -> str:
    return f"Add to {file}." if token else f"Add to {file}, and set {VARIABLE} {place}."


def _cursor(url: str, token: str | None) -> Snippet:
    server = {"url": url, "headers": _bearer(token or "${env:" + VARIABLE + "}")}
    where = _add_to("~/.cursor/mcp.json", token, "where Cursor starts")
    return Snippet("Cursor", where, _json({"mcpServers": {"readroom": server}}))


def _vscode(url: str, token: str | None) -> Snippet:
    servers = {"readroom": {"type": "http", "url": url, "headers": _bearer(token or "${input:readroom-token}")}}
    if token:
        return Snippet("VS Code", "Run “MCP: Open User Configuration”, and add this.", _json({"servers": servers}))
    prompt = {"type": "promptString", "id": "readroom-token", "description": "readroom token", "password": True}
    where = "Save as .vscode/mcp.json. VS Code asks for the token once."
    return Snippet("VS Code", where, _json({"inputs": [prompt], "servers": servers}))


def _codex(url: str, token: str | None) -> Snippet:
    """Codex's own limit can be 12 KB, and cuts off the note. Its one setting for all tools cannot be appended."""
    secret = f'http_headers.Authorization = "Bearer {token}"' if token else f'bearer_token_env_var = "{VARIABLE}"'
    lines = ["[mcp_servers.readroom]", f"url = {json.dumps(url)}", secret]
    lines += [f"tools.{tool}.output_token_limit = {_CODEX_TOKENS}" for tool in _LONG_RESULTS]
    return Snippet("Codex", _add_to("~/.codex/config.toml", token), "\n".join(lines))


def _gemini(url: str, token: str | None) -> Snippet:
    server = {"httpUrl": url, "headers": _bearer(token or "${" + VARIABLE + "}")}
    return Snippet("Gemini CLI", _add_to("~/.gemini/settings.json", token), _json({"mcpServers": {"readroom": server}}))


def _mcp_remote(url: str, token: str | None) -> Snippet:
    bridge = ["-y", "mcp-remote", url, "--header", "Authorization:${READROOM_AUTHORIZATION}"]
    if url.startswith("http:"):
        bridge.append("--allow-http")
    server = {"command": "npx", "args": bridge, "env": {"READROOM_AUTHORIZATION": f"Bearer {token or 'YOUR_TOKEN'}"}}
    where = "Add to the client's MCP settings" + ("." if token else ", with your token in place of YOUR_TOKEN.")
    return Snippet("Claude Desktop and other stdio clients", where, _json({"mcpServers": {"readroom": server}}))


def _curl(url: str, token: str | None) -> Snippet:
    call = {"name": "list_files", "arguments": {}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}, separators=(",", ":"))
    return Snippet(
        "curl",
        "Run:" if token else f"Set {VARIABLE} in your shell, then run:",
        f'curl {shlex.quote(url)} -H "Authorization: Bearer {token or "$" + VARIABLE}" \\\n'
        f"  -H 'Content-Type: application/json' \\\n  -d '{request}'",
    )


_CLIENTS = {
    "claude-code": _claude_code,
    "cursor": _cursor,
    "vscode": _vscode,
    "codex": _codex,
    "gemini": _gemini,
    "mcp-remote": _mcp_remote,
    "curl": _curl,
}


def snippets(base_url: str, token: str | None = None) -> dict[str, Snippet]:
    """Without a token, each reads it from the environment or asks for it. With one, none is for a shared file."""
    return {name: snippet(base_url + "/mcp", token) for name, snippet in _CLIENTS.items()}
