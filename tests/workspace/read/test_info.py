import hashlib
import os

from tests.support.server import write_tree


def info(owner, path):
    return dict(line.split(": ", 1) for line in owner.call("get_file_info", path=path).text.splitlines())


def test_a_text_file(server, owner):
    data = "é\r\nb\r\nc".encode("utf-8-sig")
    write_tree(server.root, {"docs/a.md": data})
    (server.root / "docs/a.md").chmod(0o640)
    os.utime(server.root / "docs/a.md", (0, 86_400))
    facts = info(owner, "docs/a.md")
    del facts["accessed"]
    assert facts == {
        "path": "docs/a.md",
        "type": "file",
        "size": "11 bytes",
        "modified": "1970-01-02T00:00:00Z",
        "mode": "0640",
        "mime_type": "text/markdown",
        "encoding": "utf-8 with BOM",
        "line_ends": "CRLF",
        "lines": "3",
        "version": hashlib.sha256(data).hexdigest()[:16],
    }


def test_a_binary_file_and_a_folder(server, owner):
    write_tree(server.root, {"d/blob": bytes(9), "d/.env": "", "d/e/f": ""})
    assert info(owner, "d/blob").items() >= {"format": "binary", "mime_type": "application/octet-stream"}.items()
    assert info(owner, "d").items() >= {"type": "folder", "entries": "2"}.items()
    assert info(owner, "/")["path"] == "."
