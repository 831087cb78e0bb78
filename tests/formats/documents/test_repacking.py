import io
import zipfile

import pytest

from readroom.errors import Refusal
from readroom.formats.documents.repacking import repacked


class Unseekable(io.BytesIO):
    """Makes zipfile put each member's sizes after its data, as LibreOffice does."""

    def seek(self, *arguments):
        raise OSError


def zipped(parts, output=io.BytesIO):
    buffer = output()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("output", [io.BytesIO, Unseekable])
def test_other_parts_keep_their_names_order_and_compressed_bytes(output):
    kept = " ".join(map(str, range(5000))).encode()
    data = zipped({"b.xml": kept, "Word/A.xml": b"old", "gone.xml": b"x", "é.png": b"\x89"}, output)
    result = zipfile.ZipFile(io.BytesIO(repacked(data, {"word/a.xml": b"new", "gone.xml": None, "Added.xml": b"+"})))
    assert [(name, result.read(name)) for name in result.namelist()] == [
        ("b.xml", kept),
        ("Word/A.xml", b"new"),
        ("é.png", b"\x89"),
        ("Added.xml", b"+"),
    ]
    assert result.getinfo("b.xml").compress_size == zipfile.ZipFile(io.BytesIO(data)).getinfo("b.xml").compress_size


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a.xml": b"", "_xmlsignatures/sig1.xml": b""}), "digitally signed"),
        (zipped({"a.xml": b"", "A.xml": b""}), "same name"),
        (b"XXXX" + zipped({"b.xml": b"kept"})[4:], "damaged"),
        (b"not a zip", "damaged"),
    ],
    ids=["signed", "twice", "header", "other"],
)
def test_a_package_that_cannot_be_copied_faithfully_is_refused(data, cause):
    with pytest.raises(Refusal, match=cause):
        repacked(data, {"a.xml": b"new"})
