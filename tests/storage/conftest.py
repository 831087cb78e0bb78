import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.postgres import Postgres
from tests.support.programs import program


class Mounts:
    """A private mount namespace, which ends with the test."""

    def __init__(self, holder):
        self._pid = holder.pid
        self.wrapper = [program("nsenter"), "--mount", "--target", str(holder.pid)]

    def mount(self, *arguments):
        subprocess.run([*self.wrapper, "mount", *map(str, arguments)], check=True)

    def disk(self, folder, size):
        """Mount a new disk on `folder`, and return the path by which the test reaches it."""
        folder.mkdir(exist_ok=True)
        self.mount("-t", "tmpfs", "-o", f"size={size},mode=755", "tmpfs", folder)
        return self.inside(folder)

    def inside(self, path):
        return Path(f"/proc/{self._pid}/root{path}")


@pytest.fixture
def mounts():
    command = [program("unshare"), "--mount", "sh", "-c", "echo ready; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no mount namespace")
        yield Mounts(holder)


@pytest.fixture(scope="session")
def _other_disk():
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as folder:
        yield Path(folder)


@pytest.fixture
def states(tmp_path, _other_disk):
    """A state folder on the workspace's disk, and one on another."""
    return tmp_path / "state", Path(tempfile.mkdtemp(dir=_other_disk)) / "state"


@pytest.fixture(params=[0, 1], ids=["one disk", "two disks"])
def state(request, states):
    return states[request.param]


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server
