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


def _codex(url: str) -> str:
    """Codex's own limit can be 12 KB, and cuts off the note. Its one setting for all tools cannot be appended."""
    lines = ["[mcp_servers.readroom]", f"url = {json.dumps(url)}", f'bearer_token_env_var = "{VARIABLE}"']
    return "\n".join(lines + [f"tools.{tool}.output_token_limit = {_CODEX_TOKENS}" for tool in _LONG_RESULTS])


def snippets(base_url: str) -> dict[str, Snippet]:
    """No snippet holds a token: each reads it from the environment or asks for it."""
    url = base_url + "/mcp"

    def headers(reference: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {reference}"}

    from_environment = "${" + VARIABLE + "}"
    call = {"name": "list_files", "arguments": {}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}, separators=(",", ":"))
    bridge = ["-y", "mcp-remote", url, "--header", "Authorization:${READROOM_AUTHORIZATION}"]
    if url.startswith("http:"):
        bridge.append("--allow-http")
    return {
        "claude-code": Snippet(
            "Claude Code",
            f"Save as .mcp.json in your project, and set {VARIABLE} in your shell.",
            _json({"mcpServers": {"readroom": {"type": "http", "url": url, "headers": headers(from_environment)}}}),
        ),
        "cursor": Snippet(
            "Cursor",
            f"Add to ~/.cursor/mcp.json, and set {VARIABLE} where Cursor starts.",
            _json({"mcpServers": {"readroom": {"url": url, "headers": headers("${env:" + VARIABLE + "}")}}}),
        ),
        "vscode": Snippet(
            "VS Code",
            "Save as .vscode/mcp.json. VS Code asks for the token once.",
            _json(
                {
                    "inputs": [
                        {
                            "type": "promptString",
                            "id": "readroom-token",
                            "description": "readroom token",
                            "password": True,
                        }
                    ],
                    "servers": {
                        "readroom": {"type": "http", "url": url, "headers": headers("${input:readroom-token}")}
                    },
                }
            ),
        ),
        "codex": Snippet(
            "Codex",
            f"Add to ~/.codex/config.toml, and set {VARIABLE} in your shell.",
            _codex(url),
        ),
        "gemini": Snippet(
            "Gemini CLI",
            f"Add to ~/.gemini/settings.json, and set {VARIABLE} in your shell.",
            _json({"mcpServers": {"readroom": {"httpUrl": url, "headers": headers(from_environment)}}}),
        ),
        "mcp-remote": Snippet(
            "Claude Desktop and other stdio clients",
            "Add to the client's MCP settings, with your token in place of YOUR_TOKEN.",
            _json(
                {
                    "mcpServers": {
                        "readroom": {
                            "command": "npx",
                            "args": bridge,
                            "env": {"READROOM_AUTHORIZATION": "Bearer YOUR_TOKEN"},
                        }
                    }
                }
            ),
        ),
        "curl": Snippet(
            "curl",
            f"Set {VARIABLE} in your shell, then run:",
            f'curl {shlex.quote(url)} -H "Authorization: Bearer ${VARIABLE}" \\\n'
            f"  -H 'Content-Type: application/json' \\\n  -d '{request}'",
        ),
    }
