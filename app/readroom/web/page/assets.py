"""The web page's own files, which are public. They hold nothing about the workspace."""

import hashlib
from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from readroom.formats import media_types
from readroom.web.files.conditions import entity_tags

_FOLDER = Path(__file__).parent / "static"
SAFETY_HEADERS = {"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


async def _serve(name: str, content: bytes, request: Request) -> Response:
    etag = hashlib.sha256(content).hexdigest()[:16]
    headers = {**SAFETY_HEADERS, "Content-Security-Policy": _POLICY, "Cache-Control": "no-cache", "ETag": f'"{etag}"'}
    if etag in entity_tags(request.headers.get("if-none-match", "")):
        return Response(None, 304, headers)
    return Response(content, 200, headers, media_types.mime_type(name))


def routes() -> list[Route]:
    return [
        Route(
            "/" if file.name == "index.html" else f"/static/{file.name}",
            partial(_serve, file.name, file.read_bytes()),
            name=file.name,
        )
        for file in sorted(_FOLDER.iterdir())
    ]
