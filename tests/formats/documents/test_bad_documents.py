"""Files that are not what their names say."""

import io
import zipfile

import pytest

from readroom import limits
from tests.support.server import write_tree


@pytest.mark.parametrize("name", ["a.docx", "a.odt", "a.xlsx", "a.pptx", "a.pdf", "a.epub"])
def test_a_corrupt_document_is_refused_and_search_goes_on(server, owner, name):
    write_tree(server.root, {name: b"PK\x03\x04" + bytes(range(256)), "z.txt": "needle"})
    assert f"{name} cannot be read: it is damaged" in owner.refusal("read_file", path=name)
    result = owner.call("search_text", pattern="needle")
    assert (result.text, result.note) == ("z.txt:1:needle", f"[skipped 1 damaged file ({name})]")


def test_text_exported_under_a_spreadsheets_name_is_read_as_text(server, owner):
    write_tree(server.root, {"export.xls": "a\tb\n1\t2\n"})
    assert owner.call("read_file", path="export.xls").text == "a\tb\n1\t2\n"


def test_an_explosive_document_is_refused_and_the_server_carries_on(server, owner):
    output = io.BytesIO()
    with (
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("word/document.xml", "w") as part,
    ):
        for _ in range(limits.DOCUMENT_PART_BYTES // limits.MB + 1):
            part.write(b" " * limits.MB)
    write_tree(server.root, {"bomb.docx": output.getvalue(), "a.txt": "fine"})
    assert "expands to more than" in owner.refusal("read_file", path="bomb.docx")
    assert owner.call("read_file", path="a.txt").text == "fine"
