"""The tools that read one file."""

import base64
from typing import Annotated, Any, Literal

from pydantic import Field

from readroom import limits
from readroom.errors import Refusal
from readroom.formats import media_types
from readroom.formats.pictures import Picture
from readroom.formats.text.styles import LINE_END_NAMES
from readroom.names import shown
from readroom.processes.queues import Queue
from readroom.tools.definition import Arguments, Call, CursorText, PathText, Positive, tool
from readroom.tools.read_notes import mask_notes, reading_notes
from readroom.tools.replies import Block, Reply, arguments_text, listed, media_block, resource_uri
from readroom.units import size_text, time_text
from readroom.workspace.cursor import Cursor
from readroom.workspace.read import follow, info, raw, reader
from readroom.workspace.read.info import Info
from readroom.workspace.read.reader import Reading
from readroom.workspace.read.selection import Selection

MaxBytes = Annotated[int | None, Field(ge=16, description=f"Result size, up to {limits.MAX_RESULT_BYTES}")]


class ReadFile(Arguments):
    path: PathText
    offset: Positive | None = Field(None, description="First line, from 1")
    limit: Positive | None = Field(None, description="Most lines")
    tail: Positive | None = Field(None, description="Read the last N lines")
    after: str | None = Field(None, description="From a tail's `follow`: read what was added since")
    column: Positive | None = Field(None, description="First character of the first line, from 1")
    symbol: str | None = Field(None, description="Read one definition or section, like Parser.feed or a heading")
    pages: str | None = Field(None, description='PDF pages or slides, like "3-5"', coerce_numbers_to_str=True)
    sheet: str | None = Field(None, description="One sheet, by name", coerce_numbers_to_str=True)
    cells: str | None = Field(None, description="Like B2:D40")
    formulas: bool = Field(False, description="Show cells' formulas too")
    line_numbers: bool = Field(False, description="Number each line")
    encoding: str | None = Field(None, description="Override the detected one, like gbk")
    raw: bool = Field(False, description="A notebook or mail as stored")
    rendered: bool = Field(False, description="HTML as Markdown")
    version: str | None = Field(None, description="A kept one, from get_history", coerce_numbers_to_str=True)
    max_bytes: MaxBytes = None
    seen: CursorText = None


def _picture_reply(picture: Picture, notes: list[str]) -> Reply:
    if sorted(picture.size) != sorted(picture.original_size):
        notes = [*notes, "scaled from {}x{} to {}x{}".format(*picture.original_size, *picture.size)]
    return Reply([media_block("image", picture.data, picture.mime_type)], notes)


def following_arguments(found: Reading, *, had_column: bool) -> dict[str, Any] | None:
    if not (found.page.following and found.fingerprint):
        return None
    line, column = found.page.following
    pages = found.document.following_pages if found.document else None
    following: dict[str, Any] = {"pages": pages} if pages else {"offset": line}
    # The arguments are added to this call's, so a column that it has must be put back to 1.
    if column > 1 or had_column:
        following["column"] = column
    return following | {"seen": str(Cursor(found.fingerprint, ""))}


def _added_reply(added: follow.Added) -> Reply:
    notes = [] if added.text or added.has_more else ["nothing new"]
    if added.rotated_to:
        notes.append("the log was rotated: this goes on from " + listed(list(map(shown, added.rotated_to)), 5))
    elif added.is_replaced:
        notes.append("the log was rotated or rewritten, and no older copy is here: this is from its start")
    notes += [*mask_notes(added.masks), arguments_text("follow", {"after": added.mark})]
    return Reply.of(added.text, notes, {"after": added.mark} if added.has_more else None)


@tool(
    ReadFile,
    Queue.BRIEF_READ,
    "Read a file of any size or encoding. PDF, Office, OpenDocument, EPUB, RTF, notebooks, mail, scans and .gz come as "
    "text, pictures as images. A path can go into an archive or mail: a.zip/b.docx. Long files come in pages.",
)
def read_file(call: Call, given: ReadFile) -> Reply:
    arguments: dict[str, Any] = vars(given) | {"max_bytes": call.budget(given.max_bytes)}
    path, after = arguments.pop("path"), arguments.pop("after")
    selection = Selection(**arguments)
    if after:
        return _added_reply(reader.read_added(call.workspace, path, selection, after))
    found = reader.read(call.workspace, path, selection)
    document = found.document
    if found.picture and document and document.count == 1 and not document.recognized_pages:
        return _picture_reply(found.picture, [])
    notes = reading_notes(found)
    if found.follow_mark:
        notes.append(arguments_text("follow", {"after": found.follow_mark}))
    reply = Reply.of(found.page.text, notes, following_arguments(found, had_column=bool(given.column)))
    if found.picture:
        with_picture = _picture_reply(found.picture, notes)
        return Reply(with_picture.blocks + reply.blocks, with_picture.notes, reply.following)
    return reply


class ReadBinaryFile(Arguments):
    path: PathText
    page: Positive | None = Field(None, description="Show this PDF page as a picture")


@tool(
    ReadBinaryFile,
    Queue.BRIEF_READ,
    "Get a file's exact bytes as an image, audio or a base64 blob (over 1 MB, a link), or see a PDF page as a picture. "
    "For text and documents use read_file.",
)
def read_binary_file(call: Call, given: ReadBinaryFile) -> Reply:
    if given.page:
        return _picture_reply(raw.render_page(call.workspace, given.path, given.page), [f"page {given.page}"])
    found = raw.read_bytes(call.workspace, given.path, call.binary_bytes)
    notes = [f"version={found.version}"] if found.version else []
    uri, mime_type = resource_uri(found.path), found.mime_type
    block: Block
    if found.data is None:
        name = shown(found.path)
        uri = call.sign_link("GET", name) if call.sign_link else uri
        block = {"type": "resource_link", "uri": uri, "name": name, "mimeType": mime_type, "size": found.size}
        advice = "download it from the link within 10 minutes" if call.sign_link else "open it on this machine"
        notes.insert(0, f"{size_text(found.size)} is too large to send here: {advice}, or try read_file")
    elif mime_type in media_types.MODEL_PICTURE_TYPES or mime_type.startswith("audio/"):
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
    Queue.BRIEF_READ,
    "Get the type, size, times, mode, MIME type, encoding, line ends, lines or pages, and version of a file or folder.",
)
def get_file_info(call: Call, given: GetFileInfo) -> Reply:
    facts = _facts(info.describe(call.workspace, given.path, thorough=given.hash))
    return Reply.of("\n".join(f"{name}: {value}" for name, value in facts.items() if value is not None))


def _facts(found: Info) -> dict[str, object]:
    """None for what does not apply."""
    facts: dict[str, object] = {"path": shown(found.path) or ".", "type": "folder" if found.is_folder else "file"}
    facts["entries"] = found.entries
    facts["size"] = None if found.is_folder else f"{found.size} bytes"
    facts["modified"] = time_text(found.modified)
    if found.accessed is not None and found.mode is not None:
        facts |= {"accessed": time_text(found.accessed), "mode": f"{found.mode:04o}"}
    if found.is_folder:
        return facts
    facts |= {"mime_type": found.mime_type, "format": found.format, "problem": found.problem}
    if found.pixels:
        facts["pixels"] = "{}x{}".format(*found.pixels)
    if found.style:
        guess = " (a guess)" if found.style.encoding.is_guess else ""
        facts |= {"encoding": found.style.encoding.label + guess, "line_ends": LINE_END_NAMES[found.style.line_end]}
    if found.place_kind:
        facts[f"{found.place_kind}s"] = listed(found.sheets, 100) or found.place_count
    facts |= {"unread_scanned_pages": found.scanned_pages or None, "lines": found.lines}
    if found.holds_secrets:
        return facts | {"secrets": "masked", "version": found.version}
    return facts | {"version": found.version or "not computed for a file this large; pass hash=true"}


class GetLink(Arguments):
    path: PathText
    direction: Literal["download", "upload"] = Field("download", description="What the link is for")


@tool(
    GetLink,
    Queue.READ,
    "Get a signed URL to download or upload one file with curl, so that its bytes do not pass through you. "
    "It needs no token and works for 10 minutes.",
    needs_http=True,
    lets_writers_write=True,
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
