"""The tools that read one file."""

import base64
from typing import Annotated, Any, Literal

from pydantic import Field

from readroom import limits
from readroom.errors import Refusal
from readroom.formats import kinds
from readroom.formats.kinds import Kind
from readroom.formats.pictures import Picture
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, PathText, Positive, tool
from readroom.tools.replies import Block, Reply, media_block, resource_uri
from readroom.units import counted, size_text
from readroom.workspace.read import info, raw, reader
from readroom.workspace.read.reader import Reading, Selection

MaxBytes = Annotated[int, Field(ge=16, description=f"Result size, up to {limits.MAX_RESULT_BYTES}")]


class ReadFile(Arguments):
    path: PathText
    offset: Positive | None = Field(None, description="First line, from 1")
    limit: Positive | None = Field(None, description="Most lines")
    tail: Positive | None = Field(None, description="Read the last N lines")
    column: Positive | None = Field(None, description="First character of the first line, from 1")
    symbol: str | None = Field(None, description="Read one definition or section, like Parser.feed or a heading")
    pages: str | None = Field(None, description='PDF pages, like "3-5"', coerce_numbers_to_str=True)
    line_numbers: bool = Field(False, description="Number each line")
    encoding: str | None = Field(None, description="Override the detected one, like gbk")
    raw: bool = Field(False, description="Do not convert: a notebook's JSON")
    max_bytes: MaxBytes = limits.RESULT_BYTES


def reading_notes(found: Reading) -> list[str]:
    page, total = found.page, found.total_lines
    notes = []
    if not page.text:
        notes.append("no text" if found.converted_from else "empty file")
    elif page.first_line is None:
        notes.append(f"last {counted(page.last_line, 'line')} of {size_text(found.size)}")
    elif page.following or page.first_line > 1 or page.last_line != total:
        notes.append(f"lines {page.first_line}-{page.last_line} of {total or size_text(found.size)}")
        if page.following and page.following[1] > 1:
            notes.append("the last line goes on")
    if found.pdf_pages:
        notes.append("text of PDF pages {}-{} of {}".format(*found.pdf_pages))
    elif found.converted_from:
        notes.append(
            f"converted from {found.converted_from}"
            + "; raw=true gives the JSON" * (found.converted_from is Kind.NOTEBOOK)
        )
    if blank := found.blank_pages:
        pages = ", ".join(map(str, blank[:10])) + ", …" * (len(blank) > 10)
        notes.append(f"no text on page {pages}, probably scanned: read_binary_file with page shows a picture")
    if found.namesakes:
        notes.append("also defined: " + ", ".join(found.namesakes))
    if found.encoding.codec != "utf-8":
        notes.append(f"encoding={found.encoding.codec}")
    if not found.converted_from and "\ufffd" in page.text:
        notes.append(f"\ufffd may stand for bytes that are not valid {found.encoding.codec}: try another encoding")
    if found.version:
        notes.append(f"version={found.version}")
    return notes


def _picture_reply(picture: Picture, notes: list[str]) -> Reply:
    if sorted(picture.size) != sorted(picture.original_size):
        notes = [*notes, "scaled from {}x{} to {}x{}".format(*picture.original_size, *picture.size)]
    return Reply([media_block("image", picture.data, picture.mime_type)], notes)


@tool(
    ReadFile,
    Queue.READ,
    "Read a file of any size or encoding. PDF, Word, Excel, PowerPoint, OpenDocument, EPUB, RTF and notebooks come as "
    "text, pictures as images. Long files come in pages. To find something, use search_text or get_outline first.",
)
def read_file(call: Call, given: ReadFile) -> Reply:
    arguments: dict[str, Any] = vars(given) | {"max_bytes": min(given.max_bytes, limits.MAX_RESULT_BYTES)}
    found = reader.read(call.workspace, arguments.pop("path"), Selection(**arguments))
    if isinstance(found, Picture):
        return _picture_reply(found, [])
    following: dict[str, Any] | None = None
    if found.page.following:
        line, column = found.page.following
        # The arguments are added to this call's, so a column that it has must be put back to 1.
        following = {"offset": line, "column": column} if column > 1 or given.column else {"offset": line}
    return Reply.of(found.page.text, reading_notes(found), following)


class ReadBinaryFile(Arguments):
    path: PathText
    page: Positive | None = Field(None, description="Show this PDF page as a picture")


@tool(
    ReadBinaryFile,
    Queue.READ,
    "Get a file's exact bytes as an image, audio or a base64 blob (over 1 MB, a link), or see a PDF page as a picture. "
    "For text and documents use read_file.",
)
def read_binary_file(call: Call, given: ReadBinaryFile) -> Reply:
    if given.page:
        return _picture_reply(reader.render_page(call.workspace, given.path, given.page), [f"page {given.page}"])
    found = reader.read_bytes(call.workspace, given.path, call.binary_bytes)
    notes = [f"version={found.version}"] if found.version else []
    uri, mime_type = resource_uri(found.path), found.mime_type
    block: Block
    if found.data is None:
        name = shown(found.path)
        uri = call.sign_link("GET", name) if call.sign_link else uri
        block = {"type": "resource_link", "uri": uri, "name": name, "mimeType": mime_type, "size": found.size}
        advice = "download it from the link within 10 minutes" if call.sign_link else "open it on this machine"
        notes.insert(0, f"{size_text(found.size)} is too large to send here: {advice}, or try read_file")
    elif mime_type in kinds.MODEL_PICTURE_TYPES or mime_type.startswith("audio/"):
        block = media_block(mime_type.partition("/")[0], found.data, mime_type)
    else:
        resource = {"uri": uri, "mimeType": mime_type, "blob": base64.b64encode(found.data).decode()}
        block = {"type": "resource", "resource": resource}
    return Reply([block], notes)


class GetFileInfo(Arguments):
    path: PathText
    hash: bool = Field(False, description="Work out version and lines even for a file over 32 MB")


@tool(
    GetFileInfo,
    Queue.READ,
    "Get the type, size, times, mode, MIME type, encoding, line ends, lines or pages, and version of a file or folder.",
)
def get_file_info(call: Call, given: GetFileInfo) -> Reply:
    facts = info.describe(call.workspace, given.path, thorough=given.hash)
    return Reply.of("\n".join(f"{name}: {value}" for name, value in facts.items()))


class GetLink(Arguments):
    path: PathText
    direction: Literal["download", "upload"] = Field("download", description="What the link is for")


@tool(
    GetLink,
    Queue.READ,
    "Get a signed URL to download or upload one file with curl, so that its bytes do not pass through you. "
    "It needs no token and works for 10 minutes.",
    needs_http=True,
)
def get_link(call: Call, given: GetLink) -> Reply:
    if call.sign_link is None:
        raise Refusal("Links need the HTTP server. Over stdio the files are on this machine already.")
    upload = given.direction == "upload"
    path, etag = raw.linkable(call.workspace, given.path, upload=upload)
    usage = "curl -f -o FILE 'URL'"
    if upload:
        usage = "curl -f -T FILE 'URL'" + (
            f" -H 'If-Match: \"{etag}\"' (it replaces the file that is there)" if etag else ""
        )
    return Reply.of(call.sign_link("PUT" if upload else "GET", path), [f"good for 10 minutes; use: {usage}"])
