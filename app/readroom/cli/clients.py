"""Ready configuration for each client. `readroom connect` and the web page both show these."""

import json
import shlex
from typing import NamedTuple

VARIABLE = "READROOM_TOKEN"


class Snippet(NamedTuple):
    title: str
    where: str
    text: str


def _json(value: object) -> str:
    return json.dumps(value, indent=2)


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
            f'[mcp_servers.readroom]\nurl = {json.dumps(url)}\nbearer_token_env_var = "{VARIABLE}"',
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
