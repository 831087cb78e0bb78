import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.nginx import Nginx
from tests.support.postgres import Postgres
from tests.support.server import OWNER_TOKEN, Client, Server, free_port


class Site:
    """Two replicas behind nginx, at `url`."""

    def __init__(self, folder, database_url, cleanup):
        self._cleanup = cleanup
        self.root = folder / "data"
        self.root.mkdir(exist_ok=True)
        port = free_port()
        self.origin = f"https://127.0.0.1:{port}"
        self.url = self.origin + "/team"
        options = ["--writable", "--oauth", "--public-url", self.url]

        def start(_):
            replica = Server(self.root, folder / "state", *options, READROOM_DATABASE_URL=database_url)
            return cleanup.enter_context(replica)

        # Together, so that they race to make the tables.
        with ThreadPoolExecutor() as pool:
            self.replicas = list(pool.map(start, range(2)))
        self.nginx = cleanup.enter_context(Nginx(folder / "nginx", port, [replica.port for replica in self.replicas]))
        self.owner, self.anyone = self.client(OWNER_TOKEN), self.client(None).http

    def client(self, token):
        client = Client(self.url, token, verify=self.nginx.tls)
        self._cleanup.callback(client.http.close)
        return client


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    with contextlib.ExitStack() as cleanup:
        yield Site(tmp_path_factory.mktemp("site"), postgres.new_database(), cleanup)


@pytest.fixture
def own_site(postgres, tmp_path):
    """For a test that breaks it."""
    with contextlib.ExitStack() as cleanup:
        yield Site(tmp_path, postgres.new_database(), cleanup)
