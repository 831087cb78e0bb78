"""Programs that some tests need. Without one those tests skip, unless READROOM_TEST_NO_SKIPS is set."""

import shutil

import pytest


def program(*names):
    """The path of the first of these that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"needs {names[0]}")
