"""The least that a server on the SDK can do: one tool that reads a file, with no checks, token or log."""

import contextlib
import gc
import sys
from pathlib import Path

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.routing import Route


async def call_tool(_context, params):
    text = Path(sys.argv[1], params.arguments["path"]).read_bytes().decode()  # noqa: ASYNC240
    return {"content": [{"type": "text", "text": text}], "resultType": "complete"}


server = Server("bare", on_call_tool=call_tool, get_tool_input_schema=lambda _name: None)
server.middleware.clear()
manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)


@contextlib.asynccontextmanager
async def lifespan(_app):
    async with manager.run():
        gc.freeze()
        yield


app = Starlette(routes=[Route("/mcp", manager.asgi_app)], lifespan=lifespan)
uvicorn.run(app, port=int(sys.argv[2]), log_level="error", access_log=False, ws="none")
