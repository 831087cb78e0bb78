"""One read at a time over stdio and SSE, through the official Python client, whose own time is counted too."""

import statistics
import time

import anyio
from mcp import ClientSession, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client

from tests.benchmarks import inputs, servers
from tests.benchmarks.tools import compare, scaling_heading
from tests.support.server import OWNER_TOKEN, READROOM, write_tree

CALLS = 300


async def latencies(transport, tool, files):
    medians = []
    async with transport as streams, ClientSession(*streams) as session:
        await session.initialize()
        for path, text in files.items():
            times = []
            for _ in range(CALLS):
                started = time.perf_counter()
                answer = await session.call_tool(tool, {"path": path})
                times.append(time.perf_counter() - started)
                assert answer.content[0].text == text
            medians.append(statistics.median(times))
    return medians


def run(folder):
    files = {f"{size}.py": inputs.texts(size, 1)[0] for size in (3000, 30_000)}
    root = write_tree(folder / "transports", files)
    by_host_path = {str(root / path): text for path, text in files.items()}

    def measure(name, ours, theirs):
        times = (
            anyio.run(latencies, ours, "read_file", files),
            anyio.run(latencies, theirs, "read_text_file", by_host_path),
        )
        compare(f"Read 3 KB over {name}", *zip(*times, strict=True))

    scaling_heading()
    with root.with_suffix(".log").open("a") as log:
        commands = (
            [*READROOM, "stdio", str(root), "--state-dir", str(folder / "stdio")],
            servers.filesystem_server(root),
        )
        measure("stdio", *(stdio_client(StdioServerParameters(command=c[0], args=c[1:]), log) for c in commands))
    with servers.readroom(root) as ours, servers.baseline(root) as theirs:
        headers = {"Authorization": f"Bearer {OWNER_TOKEN}"}
        measure("SSE", *(sse_client(f"http://127.0.0.1:{server.port}/sse", headers) for server in (ours, theirs)))
