"""Runs a real coding agent, a server and a stand-in model, and prints the tool result that reached the model.

    python -m tests.support.agents CLIENT FOLDER ARGUMENTS

It is a program so that all three can share a network namespace that has only loopback. FOLDER/data is served.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

from tests.support.node import PACKAGES, find_node, package_command
from tests.support.server import Server, write_tree
from tests.support.stand_in_model import StandInModel

_PROMPT = "Read the file."
_KEY = "made-up-key"


def _claude_code(home, printed, model_url):
    write_tree(home, {"project/.mcp.json": printed})
    approvals = ["--settings", '{"enabledMcpjsonServers":["readroom"]}', "--allowedTools", "mcp__readroom"]
    return [PACKAGES / ".bin/claude", "--print", _PROMPT, *approvals], {
        "ANTHROPIC_BASE_URL": model_url,
        "ANTHROPIC_API_KEY": _KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        "ENABLE_TOOL_SEARCH": "false",  # The stand-in calls only a tool that it is shown.
    }


def _codex(home, printed, model_url):
    own = f"""
model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false

[model_providers.stand-in]
name = "stand-in"
base_url = "{model_url}/v1"
env_key = "STAND_IN_KEY"
"""
    write_tree(home, {".codex/config.toml": f"{own}\n{printed}\n"})
    return [*package_command("codex"), "exec", "--skip-git-repo-check", _PROMPT], {"STAND_IN_KEY": _KEY}


def _gemini(home, printed, model_url):
    own = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    trusted = {str(home / "project"): "TRUST_FOLDER"}
    settings = {"settings.json": own | json.loads(printed), "trustedFolders.json": trusted}
    write_tree(home / ".gemini", {name: json.dumps(value) for name, value in settings.items()})
    options = ["--model", "stand-in", "--allowed-tools", "mcp_readroom_read_file", "--prompt", _PROMPT]
    return [*package_command("gemini"), *options], {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": _KEY}


AGENTS = {"claude-code": _claude_code, "codex": _codex, "gemini": _gemini}


def _raise_loopback():
    """It is down in a new namespace."""
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as handle:
        (flags,) = struct.unpack_from("16xH", fcntl.ioctl(handle, get_flags, struct.pack("16s24x", b"lo")))
        if not flags & up:
            fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", flags | up))


def main(client, folder, arguments):
    if sys.platform == "linux":
        _raise_loopback()
    home = folder / "home"
    (home / "project").mkdir(parents=True)
    with Server(folder / "data", folder / "state") as server, StandInModel(arguments) as model:
        command, variables = AGENTS[client](home, server.cli("connect", client), model.url)
        # Nothing is inherited, so no real key, proxy or setting can reach the agent.
        variables |= {"HOME": str(home), "PATH": f"{Path(find_node()).parent}:/usr/bin:/bin"}
        variables["READROOM_TOKEN"] = server.cli("token", "add", "agent")
        streams = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr}
        subprocess.run(command, cwd=home / "project", env=variables, timeout=240, check=True, **streams)
        model.shutdown()
        print(json.dumps(model.result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3]))
