import pytest

from tests.support.server import write_tree


@pytest.fixture
def greeting(server):
    """The text of notes/hello.txt on the shared server."""
    text = "Grüße, 世界\r\nsecond line\n"
    write_tree(server.root, {"notes/hello.txt": text})
    return text
