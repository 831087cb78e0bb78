import contextlib
import itertools
import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support.server import Server  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


# All their tests drive a browser or other programs, wait for clocks, or start servers again and again.
SLOW = (
    "access/test_owner.py",
    "deployment/",
    "formats/documents/test_ocr.py",
    "index/passages/test_with_the_indexer.py",
    "policy/test_options.py",
    "storage/journal/test_disks.py",
    "storage/journal/test_hosts.py",
    "storage/journal/test_retention.py",
    "test_fuzzing.py",
    "web/mcp/test_subscriptions.py",
    "web/page/",
    "workspace/read/test_faults.py",
    "workspace/search/test_against_ripgrep.py",
    "workspace/test_scans.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("READROOM_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipping is not allowed: {report.longrepr[2]}"
    return report


@pytest.fixture
def root(tmp_path):
    """An empty folder to serve."""
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def serve(root, tmp_path):
    """Start a server of its own on `root`, with the given options."""
    with contextlib.ExitStack() as servers:

        def start(*options, folders=root, state=tmp_path / "state", **more):
            return servers.enter_context(Server(folders, state, *options, **more))

        yield start


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    base = tmp_path_factory.mktemp("shared")
    (base / "data").mkdir()
    with Server(base / "data", base / "state", "--writable") as server:
        yield server


@pytest.fixture(scope="session")
def _spent_folders(tmp_path_factory):
    base = tmp_path_factory.mktemp("spent")
    return (base / str(number) for number in itertools.count())


@pytest.fixture
def server(shared_server, _spent_folders):
    """A writable server on an empty folder. It is shared, so its history and tokens are not empty."""
    shared_server.root.rename(next(_spent_folders))
    shared_server.root.mkdir()
    return shared_server


@pytest.fixture
def owner(server):
    return server.owner
