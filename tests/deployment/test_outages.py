"""A replica or the database dies while changes are being made."""

import contextlib
import itertools
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.postgres import PASSWORD
from tests.support.server import OWNER_TOKEN, Result, wait_for, write_tree

FILES = ("pair/a.txt", "pair/b.txt")


class Writers:
    """Four clients, each of whose changes adds one numbered line to both of two files."""

    def __init__(self, site):
        self.acknowledged, self.errors = {}, []
        self._site, self._numbers, self._stop = site, itertools.count(), threading.Event()
        write_tree(site.root, dict.fromkeys(FILES, "END\n"))

    def _write(self):
        http = self._site.client(OWNER_TOKEN).http
        while not self._stop.is_set():
            line = f"line {next(self._numbers)}"
            call = {
                "name": "replace_text",
                "arguments": {"path": "pair", "pattern": "END", "replacement": line + "\nEND"},
            }
            response = None
            with contextlib.suppress(httpx2.RemoteProtocolError):  # The replica died halfway through its answer.
                response = http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
            if response is None or response.status_code == 502:
                self.errors.append("no answer")
                continue
            result = Result(response.json()["result"]["content"], response.json()["result"]["isError"])
            if result.is_error:
                self.errors.append(result.everything)
            else:
                self.acknowledged[line] = result.change

    @contextlib.contextmanager
    def running(self):
        with ThreadPoolExecutor(4) as pool:
            writers = [pool.submit(self._write) for _ in range(4)]
            try:
                yield self
            finally:
                self._stop.set()
                for writer in writers:
                    writer.result()

    def wait_for_more(self, count):
        target = len(self.acknowledged) + count
        wait_for(lambda: len(self.acknowledged) >= target, 90)

    def check_nothing_was_lost(self):
        first, second = ((self._site.root / name).read_text().splitlines()[:-1] for name in FILES)
        assert first == second
        assert len(set(first)) == len(first) and set(self.acknowledged) <= set(first)
        history = "".join(page.text for page in self._site.owner.pages("get_history"))
        recorded = re.findall(r"\b[0-9a-f]{12}\b", history)
        assert len(recorded) == len(first) and set(self.acknowledged.values()) <= set(recorded)
        wait_for(lambda: sorted(path.name for path in (self._site.root / "pair").iterdir()) == ["a.txt", "b.txt"])


@pytest.mark.slow
def test_killing_a_replica_loses_no_acknowledged_change(own_site):
    with Writers(own_site).running() as writers:
        writers.wait_for_more(30)
        own_site.replicas[0].kill()
        writers.wait_for_more(30)
    writers.check_nothing_was_lost()
    # Only calls that were on their way to it fail.
    assert set(writers.errors) <= {"no answer"} and len(writers.errors) < 10


@pytest.mark.slow
def test_a_database_crash_is_a_clear_error_and_loses_no_acknowledged_change(own_site, postgres):
    site = own_site
    person = site.client(site.replicas[0].cli("token", "add", "reader"))
    with Writers(site).running() as writers:
        writers.wait_for_more(20)
        postgres.stop()
        try:
            assert "state database" in site.owner.refusal("write_file", path="new.txt", content="x")
            assert site.anyone.get("/healthz").status_code == 503
            turned_away = person.file("GET", FILES[0])
            assert turned_away.status_code == 503 and "state database" in turned_away.text
            assert "END" in site.owner.call("read_file", path=FILES[0]).text
        finally:
            postgres.start()
        writers.wait_for_more(20)
    writers.check_nothing_was_lost()
    assert writers.errors and all("PostgreSQL refused or did not answer" in error for error in writers.errors)
    assert not (site.root / "new.txt").exists()
    for replica in site.replicas:
        assert replica.owner.http.get("/healthz").status_code == 200
        assert replica.client(person.token).file("GET", FILES[0]).status_code == 200
        assert PASSWORD not in replica.log
