"""compose.yaml and mcp.json keep up with the server. `.ci/container` runs the container itself."""

import json
import re
from itertools import product
from pathlib import Path

from readroom.cli.options import OPTIONS, variable
from readroom.config import FALSE_WORDS, TRUE_WORDS
from tests.support.server import run_cli

TOP = Path(__file__).parents[2]


def test_compose_passes_on_every_setting_that_the_container_does_not_fix():
    passed = set(re.findall(r"^ +(READROOM_\w+):", (TOP / "compose.yaml").read_text(), re.MULTILINE))
    assert passed == {variable(name) for name in [*OPTIONS, "token"]} - {"READROOM_HOST", "READROOM_STATE_DIR"}


def test_mcp_json_is_what_connect_prints_for_the_default_address():
    printed = run_cli("connect", "claude-code", "--port", 8000).stdout
    assert json.loads((TOP / "mcp.json").read_text()) == json.loads(printed)


def test_compose_has_the_right_mount_for_every_spelling_of_writable():
    expected = {
        "".join(letters): mode
        for words, mode in ((TRUE_WORDS, "rw"), (FALSE_WORDS, "ro"))
        for word in words
        for letters in product(*((letter, letter.upper()) for letter in word))
    }
    assert dict(re.findall(r'"(\w+)": \*(r[ow])', (TOP / ".compose-mounts.yaml").read_text())) == expected
