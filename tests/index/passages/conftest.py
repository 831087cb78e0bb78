import re

import pytest


@pytest.fixture
def paths():
    """The paths that a result names, in order."""
    return lambda result: re.findall(r"^(\S.*):\d+-\d+$", result.text, re.M)
