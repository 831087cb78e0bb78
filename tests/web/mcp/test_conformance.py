"""The official conformance suite's scenarios that apply to any server.

The rest call tools, prompts and resources of the suite's own example server, or need sessions, logging or
subscriptions. Some `tools-call-*` scenarios pass without the tool that they name, so none of those is counted.
"""

import json
import subprocess

import pytest

from tests.support import node
from tests.support.server import OWNER_TOKEN, environment

SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "completion-complete",
    "dns-rebinding-protection",
]


@pytest.fixture
def url(server):
    command = [node.require_node(22), node.FOLDER / "add_token.js", str(server.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(READROOM_TOKEN=OWNER_TOKEN)) as proxy:
        try:
            yield f"http://127.0.0.1:{int(proxy.stdout.readline())}/mcp"
        finally:
            proxy.terminate()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(url, greeting, scenario, tmp_path):
    command = [*node.package_command("conformance"), "server", "--url", url, "--scenario", scenario, "-o", "results"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    statuses = {check["status"] for check in json.loads(next(tmp_path.rglob("checks.json")).read_text())}
    assert statuses - {"INFO"} == {"SUCCESS"}, done.stdout
