"""Several serving processes on one port.

uvicorn's own workers share one socket, and then the first to wake takes nearly every long-lived connection.
"""

import contextlib
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from readroom.errors import Refusal
from readroom.telemetry.logs import log

Serve = Callable[[socket.socket], None]

BACKLOG = 2048
_RESTART_SECONDS = 1


def listeners_for(listener: socket.socket, count: int) -> list[socket.socket]:
    """On Linux, a socket for each worker, between which the kernel spreads connections.

    `listener` was bound alone, which shows that no other server has the port.
    """
    if count == 1 or sys.platform != "linux":
        return [listener] * count
    address, family = listener.getsockname(), listener.family
    listener.close()
    return [socket.create_server(address, family=family, backlog=BACKLOG, reuse_port=True) for _ in range(count)]


def _stop_with_supervisor() -> None:
    """A worker that outlived a killed supervisor would keep the port, and nothing would stop it."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _work(serve: Serve, listener: socket.socket) -> None:
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    try:
        with contextlib.suppress(KeyboardInterrupt):
            serve(listener)
    except Refusal as refusal:
        log(event="warning", message=str(refusal))


def supervise(serve: Serve, listeners: list[socket.socket]) -> None:
    """Keep a worker on each listener until interrupted. While one restarts, its connections wait in the backlog."""
    workers: dict[int, BaseProcess] = {}
    # Workers would otherwise import from the working folder, which callers may be able to write to.
    os.environ["PYTHONSAFEPATH"] = "1"
    with tempfile.TemporaryDirectory(prefix="readroom-metrics-") as metrics_folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_folder
        try:
            while True:
                for slot, listener in enumerate(listeners):
                    if slot not in workers or not workers[slot].is_alive():
                        worker = multiprocessing.get_context("spawn").Process(target=_work, args=(serve, listener))
                        worker.start()
                        workers[slot] = worker
                wait([worker.sentinel for worker in workers.values()])
                time.sleep(_RESTART_SECONDS)
                log(event="warning", message="A worker ended. Starting another.")
        finally:
            for listener in listeners:
                listener.close()
            for running in workers.values():
                running.terminate()
            for running in workers.values():
                running.join()
