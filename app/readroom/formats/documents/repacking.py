"""An Office file with some of its parts changed. The others are copied as they are stored, still compressed."""

import copy
import io
import struct
import zipfile
from collections.abc import Mapping

from readroom.errors import Refusal
from readroom.formats.documents.document import damaged
from readroom.formats.documents.package import ZIP_ERRORS, ZIP_SIGNATURE, part_key

_LOCAL_HEADER = struct.Struct("<4s22xHH")  # The signature, and the lengths of the name and the extra field.
_SIZES_FOLLOW_DATA = 0x08


def repacked(data: bytes, parts: Mapping[str, bytes | None]) -> bytes:
    """The same zip with these parts replaced, added at the end, or (for None) removed."""
    pending = {part_key(name): (name, content) for name, content in parts.items()}
    output = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(output, "w") as target:
            _check([part_key(info.filename) for info in source.infolist()])
            target.comment = source.comment
            for info in source.infolist():
                if change := pending.pop(part_key(info.filename), None):
                    _write(target, zipfile.ZipInfo(info.filename, info.date_time), change[1])
                else:
                    _copy(data, info, target, output)
            for name, content in pending.values():
                _write(target, zipfile.ZipInfo(name), content)
    except ZIP_ERRORS:
        raise damaged("Office") from None
    return output.getvalue()


def _check(names: list[str]) -> None:
    if any(name.startswith("_xmlsignatures/") and name.endswith(".xml") for name in names):
        raise Refusal(
            "the document is digitally signed, and any change would break the signature. "
            "Remove the signature in Office first, or write a new file"
        )
    if len(set(names)) < len(names):
        raise Refusal("the document holds two parts of the same name. Open it in Office and save it again first")


def _write(target: zipfile.ZipFile, info: zipfile.ZipInfo, content: bytes | None) -> None:
    if content is not None:
        target.writestr(info, content, zipfile.ZIP_DEFLATED)


def _copy(data: bytes, info: zipfile.ZipInfo, target: zipfile.ZipFile, output: io.BytesIO) -> None:
    """zipfile cannot copy a member without expanding it, so the member is written here and zipfile lists it."""
    signature, name_length, extra_length = _LOCAL_HEADER.unpack_from(data, info.header_offset)
    start = info.header_offset + _LOCAL_HEADER.size + name_length + extra_length
    # Members that overlap could make the copy many times larger than the file.
    if signature != ZIP_SIGNATURE or max(start, output.tell() - len(data)) + info.compress_size > len(data):
        raise zipfile.BadZipFile
    member = copy.copy(info)
    member.header_offset, member.extra = output.tell(), b""
    member.flag_bits &= ~_SIZES_FOLLOW_DATA
    output.write(member.FileHeader())
    output.write(memoryview(data)[start : start + info.compress_size])
    target.filelist.append(member)
    target.start_dir = output.tell()
