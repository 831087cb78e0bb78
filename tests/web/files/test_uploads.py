import hashlib
import os
import random
import re
import shutil
import socket
import stat
import subprocess
import urllib.error
import urllib.request

import pytest

from readroom import limits
from readroom.limits import GB, MB
from tests.support.programs import program
from tests.support.server import snapshot, wait_for, write_tree

DATA = random.Random(1).randbytes(3 * MB + 17)
FORM = {"Content-Type": "multipart/form-data; boundary=b"}


def part(name, data=b"x"):
    return b'--b\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\n%s\r\n' % (name.encode(), data)


def begin_upload(server, request, *headers, token=None):
    """Send the first 2 MB of 4, and return the connection once some of that is on the disk."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    lines = [f"{request} HTTP/1.1", "Host: x", f"Authorization: Bearer {token or server.owner.token}", *headers]
    head = "\r\n".join([*lines, f"Content-Length: {4 * MB}", "", ""]).encode()
    connection.sendall(head + (part("one.txt") + part("two.txt", DATA))[: 2 * MB])
    wait_for(lambda: any(file.stat().st_size for file in server.root.glob(".readroom*")))
    return connection


def status_after_finishing(connection):
    with connection, connection.makefile("rb") as reply:
        connection.sendall(bytes(2 * MB))
        return int(reply.readline().split()[1])


def test_put_creates_a_file_and_its_folders_as_one_change(server, owner):
    response = owner.file("PUT", "new/é 1%.bin", content=DATA)
    version = hashlib.sha256(DATA).hexdigest()[:16]
    change = response.json()["change"]
    assert (response.status_code, response.headers["ETag"]) == (201, f'"{version}"')
    assert response.json() == {"path": "new/é 1%.bin", "size": len(DATA), "version": version, "change": change}
    assert (server.root / "new/é 1%.bin").read_bytes() == DATA
    assert len(snapshot(server.root)) == 2
    owner.call("undo_change", change=change)
    assert snapshot(server.root) == {}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 428),
        ({"If-Match": '"0123456789abcdef"'}, 412),
        ({"If-Match": ""}, 412),
        ({"If-None-Match": "*"}, 412),
        ({"If-None-Match": "*", "If-Match": "*"}, 412),
        ({"If-None-Match": "*", "If-Match": "{}"}, 412),
        ({"If-None-Match": "{}", "If-Match": "*"}, 412),
        ({"If-None-Match": "{}"}, 412),
        ({"If-None-Match": '"0123456789abcdef"'}, 428),
        ({"If-None-Match": '"0123456789abcdef"', "If-Match": "*"}, 200),
        ({"If-Unmodified-Since": "Sun, 09 Sep 2001 01:46:40 GMT"}, 412),
        ({"If-Unmodified-Since": "Sun, 09 Sep 2001 01:46:40 GMT", "If-Match": "{}"}, 200),
        ({"If-Match": "{}", "Content-Range": "bytes 0-2/9"}, 400),
        ({"If-Match": "{}"}, 200),
        ({"If-Match": '"0123456789abcdef", W/{}'}, 200),
        ({"If-Match": "*"}, 200),
    ],
    ids=str,
)
def test_put_replaces_only_the_version_that_it_names(server, owner, headers, status):
    write_tree(server.root, {"a.txt": "old"})
    etag = owner.file("GET", "a.txt").headers["ETag"]
    response = owner.file("PUT", "a.txt", content=b"new", headers={k: v.format(etag) for k, v in headers.items()})
    assert response.status_code == status
    assert (server.root / "a.txt").read_text() == ("new" if status == 200 else "old")
    assert os.listdir(server.root) == ["a.txt"]


def test_put_takes_the_etag_of_a_file_too_large_to_hash(server, owner):
    write_tree(server.root, {"big.bin": bytes(limits.HASHED_BYTES + 1)})
    etag = owner.file("HEAD", "big.bin").headers["ETag"]
    assert owner.file("PUT", "big.bin", content=b"", headers={"If-Match": etag}).status_code == 200
    assert (server.root / "big.bin").read_bytes() == b""


def test_a_change_during_an_upload_wins_and_a_private_file_stays_private(server, owner):
    version = owner.call("write_file", path="a.txt", content="old").version
    (server.root / "a.txt").chmod(0o600)
    connection = begin_upload(server, "PUT /files/a.txt", f"If-Match: {version}")
    assert [stat.S_IMODE(file.stat().st_mode) for file in server.root.iterdir()] == [0o600, 0o600]
    assert ".readroom" not in owner.call("list_files").everything
    owner.call("write_file", path="a.txt", content="meanwhile", version=version)
    assert status_after_finishing(connection) == 412
    assert os.listdir(server.root) == ["a.txt"] and (server.root / "a.txt").read_text() == "meanwhile"


@pytest.mark.parametrize("request_line", ["PUT /files/new/a.bin", "POST /files/new/"])
def test_an_upload_that_is_cut_off_leaves_nothing(server, request_line):
    media_type = FORM["Content-Type"] if request_line.startswith("POST") else "application/octet-stream"
    begin_upload(server, request_line, "Content-Type: " + media_type).close()
    wait_for(lambda: not os.listdir(server.state / "uploads.readroom"))
    assert snapshot(server.root) == {}


@pytest.mark.slow
def test_an_upload_whose_server_dies_is_cleared_at_the_next_start(serve, root):
    server = serve("--writable")
    with begin_upload(server, "POST /files/", "Content-Type: " + FORM["Content-Type"]):
        serve("--writable").stop()
        assert len(os.listdir(root)) == 2, "a second server must leave a live upload alone"
        server.kill()
    (server.state / "uploads.readroom/cut-off-before-it-was-written").touch()
    server.start()
    assert os.listdir(root) == os.listdir(server.state / "uploads.readroom") == []


def test_revoking_a_token_ends_its_upload(server):
    writer = server.person("uploader", "--write")
    connection = begin_upload(server, "PUT /files/a.bin", token=writer.token)
    server.cli("token", "revoke", "uploader")
    wait_for(lambda: writer.file("GET", "a.bin").status_code == 401)
    assert status_after_finishing(connection) == 403
    assert snapshot(server.root) == {}


def test_a_form_uploads_several_files_as_one_change(server, owner):
    files = {"a.bin": DATA, 'résumé "1".txt': b"\r\n--\r\n", "empty": b""}
    response = owner.file("POST", "in/", files=[("file", item) for item in files.items()], data={"note": "ignored"})
    assert response.status_code == 201
    assert [file["path"] for file in response.json()["files"]] == [f"in/{name}" for name in files]
    assert {file.name: file.read_bytes() for file in (server.root / "in").iterdir()} == files
    owner.call("undo_change", change=response.json()["change"])
    assert snapshot(server.root) == {}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        pytest.param(part("new") + part("taken") + b"--b--", 409, id="existing file"),
        pytest.param(part("new") + part("new") + b"--b--", 409, id="one name twice"),
        pytest.param(part("new") + part(".env") + b"--b--", 403, id="denied name"),
        pytest.param(part("../new") + b"--b--", 400, id="path in the name"),
        pytest.param(part("new"), 400, id="no end"),
        pytest.param(part("") + b"--b--", 400, id="no file"),
        pytest.param(b"not a form", 400, id="malformed"),
        pytest.param(part("", bytes(3 * MB)) + b"--b--", 413, id="huge field"),
        pytest.param(b"".join(part(str(n)) for n in range(limits.UPLOAD_FILES + 1)) + b"--b--", 413, id="many files"),
    ],
)
def test_a_bad_form_uploads_nothing(server, owner, body, status):
    before = snapshot(write_tree(server.root, {"taken": "old"}))
    assert owner.file("POST", "", content=body, headers=FORM).status_code == status
    assert snapshot(server.root) == before


def test_a_body_of_the_wrong_sort_is_refused(server, owner):
    assert "use PUT" in owner.file("POST", "in/", content=b"raw").json()["error"]
    assert "full path" in owner.file("PUT", "in/", content=b"raw").json()["error"]
    assert snapshot(server.root) == {}


def test_the_upload_limit_holds_with_or_without_a_length(serve, root):
    owner = serve("--writable", "--max-upload-size", "1KB").owner
    assert owner.file("PUT", "a", content=bytes(1025)).status_code == 413
    assert owner.file("PUT", "a", content=iter([bytes(1025)])).status_code == 413
    assert owner.file("POST", "", files=[("file", (name, bytes(600))) for name in "ab"]).status_code == 413
    assert snapshot(root) == {}
    assert owner.file("PUT", "a", content=bytes(1024)).status_code == 201


def test_nothing_changes_without_both_a_writable_server_and_a_token_that_may_write(serve, root, server):
    for client, words in ((serve().owner, "--writable"), (server.person("upload-reader"), "token is read-only")):
        for response in (client.file("PUT", "a", content=b"x"), client.file("POST", "", files={"file": ("a", b"x")})):
            assert response.status_code == 403 and words in response.json()["error"]
    assert snapshot(root) == snapshot(server.root) == {}


def test_an_upload_link_works_with_curl_for_its_path_and_method_alone(server, owner, tmp_path):
    def curl(*arguments):
        command = [program("curl"), "-s", "--noproxy", "*", "-o", os.devnull, "-w", "%{http_code}", *arguments]
        return int(subprocess.run(command, capture_output=True, cwd=tmp_path).stdout)

    write_tree(tmp_path, {"first": DATA, "second": "second"})
    link = owner.call("get_link", path="in/a b.bin", direction="upload").text
    assert curl("-T", "first", link.replace("a%20b", "other")) == curl(link) == 401
    assert curl("-T", "first", link) == 201
    assert curl("-T", "second", link) == 428
    assert (server.root / "in/a b.bin").read_bytes() == DATA
    again = owner.call("get_link", path="in/a b.bin", direction="upload")
    assert curl("-T", "second", again.text, "-H", re.search("-H '(.*?)'", again.note)[1]) == 200
    assert (server.root / "in/a b.bin").read_text() == "second"
    assert link.rpartition("=")[2] not in server.log


@pytest.mark.slow
def test_a_gigabyte_goes_up_and_comes_down_in_flat_memory(serve, root):
    server = serve("--writable")
    sent, received = hashlib.sha256(), hashlib.sha256()

    def content():
        for number in range(GB // MB):
            sent.update(piece := DATA[number : number + MB])
            yield piece

    try:
        version = server.owner.file("PUT", "big.bin", content=content()).json()["version"]
        with server.owner.http.stream("GET", "/files/big.bin") as response:
            for piece in response.iter_bytes():
                received.update(piece)
        assert (root / "big.bin").stat().st_size == GB
    finally:
        shutil.rmtree(root)
    assert received.hexdigest() == sent.hexdigest() and sent.hexdigest().startswith(version)
    assert server.peak_memory() < 150 * MB


def form_with(*headers):
    parts = "".join(f'--b\r\nContent-Disposition: form-data; name="file"; {header}\r\n\r\nx\r\n' for header in headers)
    return {"content": parts + "--b--\r\n", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}


def test_a_body_that_is_not_the_files_own_bytes_is_refused(server, owner):
    assert owner.file("PUT", "a.txt", files={"file": ("a.txt", b"x")}).status_code == 415
    assert owner.file("PUT", "a.txt", content=b"x", headers={"Content-Encoding": "gzip"}).status_code == 415
    assert owner.file("POST", "", **form_with('filename="a"\r\nContent-Transfer-Encoding: base64')).status_code == 415
    assert owner.http.put("/files/d%E9j%E0.txt", content=b"x").status_code == 400
    with server.connect() as connection:
        connection.sendall(f"PUT /files/a.txt HTTP/1.0\r\nAuthorization: Bearer {owner.token}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == b"411"
    assert snapshot(server.root) == {}


def test_names_in_the_extended_form(server, owner):
    owner.file(
        "POST", "", **form_with("filename*=UTF-8''%C3%BC.txt", "filename=\"=?x?=\"; filename*=utf-8''%C3%A9.txt")
    )
    assert sorted(snapshot(server.root)) == ["é.txt", "ü.txt"]


def test_a_client_that_sends_all_before_it_listens_hears_a_refusal(server, owner):
    write_tree(server.root, {"a.bin": "old"})
    headers = {"Authorization": f"Bearer {owner.token}"}
    request = urllib.request.Request(f"{server.url}/files/a.bin", bytes(30 * MB), headers, method="PUT")
    with pytest.raises(urllib.error.HTTPError, match="428") as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    refusal.value.close()


def test_conditions_on_a_file_that_does_not_exist(owner):
    assert owner.file("PUT", "a", content=b"", headers={"If-None-Match": "*", "If-Match": "*"}).status_code == 412
    assert owner.file("PUT", "a", content=b"", headers={"If-None-Match": "*"}).status_code == 201
