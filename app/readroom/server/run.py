"""Running the server: over HTTP with one worker or several, or over stdio."""

import contextlib
import errno
import gc
import resource
import shlex
import shutil
import signal
import socket
import sys
from dataclasses import replace
from functools import partial

import uvicorn

from readroom import __version__
from readroom.config import Settings, http_url
from readroom.errors import Refusal
from readroom.server import workers
from readroom.server.app import build_app
from readroom.server.connections import GuardedProtocol
from readroom.service import Service
from readroom.telemetry.logs import capture_library_logs, log
from readroom.tools.mcp_server import build_server

_SHUTDOWN_SECONDS = 8
_KEEP_ALIVE_SECONDS = 75  # Longer than proxies and clients keep an idle connection, so that they close it first.


def _tune_process() -> None:
    capture_library_logs()
    gc.enable()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # The loop gets its turn back quickly from a busy thread.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def _listen(settings: Settings) -> list[socket.socket]:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=workers.BACKLOG)
        return workers.listeners_for(listener, settings.workers)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refusal(f"Port {settings.port} is already in use. Choose another with --port.") from None
        raise Refusal(f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}.") from None


def _announce(settings: Settings, local_url: str, token: str) -> None:
    url, mode = settings.public_url or local_url, "writable" if settings.writable else "read-only"
    where = ["--state-dir", str(settings.state_path)]
    command = ["readroom"] if shutil.which("readroom") else [sys.executable, "-m", "readroom"]
    showing = shlex.join([*command, "token", "owner", *where])
    hint = "READROOM_TOKEN" if settings.owner_token == token else f"to show it, run: {showing}"
    if sys.stderr.isatty():
        print(
            f"readroom {__version__} is serving {', '.join(settings.folders)} ({mode})\n"
            f"  MCP    {url}/mcp\n  Page   {url}/\n"
            f"  Token  {'the one in READROOM_TOKEN' if settings.owner_token == token else token}",
            file=sys.stderr,
        )
    else:
        log(event="start", version=__version__, url=url + "/mcp", listening=local_url, mode=mode, owner_token=hint)


def _run(service: Service, listener: socket.socket) -> None:
    config = uvicorn.Config(
        build_app(service),
        loop="uvloop",
        http=GuardedProtocol,
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,  # It would hold the signatures of links.
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _run_worker(settings: Settings, listener: socket.socket) -> None:
    _tune_process()
    _run(Service(settings), listener)


def serve_http(settings: Settings) -> None:
    _tune_process()
    service = Service(settings)
    listeners = _listen(settings)
    local_url = http_url(settings.host, listeners[0].getsockname()[1])
    service.credentials.start_serving(settings.folders)
    service.credentials.record_rules(settings)
    owner_token = service.credentials.owner_token()
    service.record_address(local_url)
    _announce(settings, local_url, owner_token)
    if settings.workers == 1:
        _run(service, listeners[0])
    else:
        service.close()
        workers.supervise(partial(_run_worker, replace(settings, owner_token=owner_token)), listeners)


def serve_stdio(settings: Settings) -> None:
    import uvloop

    from readroom.server import stdio

    _tune_process()
    service = Service(settings)
    server = build_server(service)
    # An orderly exit would wait for ever on the thread that reads stdin. The journal makes an abrupt one safe.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)

    async def run() -> None:
        async with service.running():
            gc.freeze()
            await stdio.serve(server)

    uvloop.run(run())
