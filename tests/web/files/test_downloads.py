import hashlib
import os
import random

import httpx2
import pytest

from tests.support.server import write_tree

DATA = random.Random(3).randbytes(3_000_000)
ETAG = f'"{hashlib.sha256(DATA).hexdigest()[:16]}"'
EARLIER, THEN, LATER = (f"Sun, 09 Sep 2001 01:46:{second} GMT" for second in (39, 40, 41))


@pytest.fixture
def get(server, owner):
    write_tree(server.root, {"a.bin": DATA})
    return lambda method="GET", **headers: owner.file(
        method, "a.bin", headers={k.replace("_", "-"): v for k, v in headers.items()}
    )


def test_a_whole_file(get):
    for method, body in (("GET", DATA), ("HEAD", b"")):
        response = get(method)
        assert (response.status_code, response.content == body) == (200, True)
        assert (response.headers["etag"], response.headers["content-length"]) == (ETAG, "3000000")


@pytest.mark.parametrize(
    ("header", "status", "part"),
    [
        ("bytes=0-0", 206, slice(0, 1)),
        ("bytes=5-2500000", 206, slice(5, 2_500_001)),
        ("bytes=2999990-", 206, slice(2_999_990, None)),
        ("bytes=-7", 206, slice(-7, None)),
        ("bytes=-9999999", 206, slice(None)),
        ("bytes=3000000-", 416, slice(0)),
        ("bytes=9-1", 200, slice(None)),
        ("bytes=0-1,5-6", 200, slice(None)),
        ("lines=1-2", 200, slice(None)),
    ],
)
def test_ranges(get, header, status, part):
    response = get(Range=header)
    assert (response.status_code, response.content == DATA[part]) == (status, True)
    if status == 206:
        start, stop, _ = part.indices(len(DATA))
        assert response.headers["content-range"] == f"bytes {start}-{stop - 1}/3000000"


def test_conditions(get):
    assert get(If_None_Match=f'"other", W/{ETAG}').status_code == 304
    assert get(If_None_Match='"other"').status_code == 200
    assert get(Range="bytes=0-1", If_Range=ETAG).status_code == 206
    assert get(Range="bytes=0-1", If_Range='"other"').status_code == 200


def test_a_page_is_only_ever_an_attachment_and_its_name_stays_text(server, owner):
    name = 'é"\r\nSet-Cookie: a=b;.html'
    write_tree(server.root, {name: "<script>alert(1)</script>"})
    headers = owner.file("GET", name.replace("\r\n", "\\r\\n")).headers
    assert headers["content-disposition"].startswith('attachment; filename="___r_nSet-Cookie_ a_b_.html"; filename*=')
    assert (headers["x-content-type-options"], "set-cookie" in headers) == ("nosniff", False)
    assert "sandbox" in headers["content-security-policy"]


def test_a_file_too_large_to_hash_still_has_an_etag_that_follows_it(server, owner):
    with (server.root / "big").open("wb") as file:
        file.truncate(40 * 2**20)
        first = owner.file("HEAD", "big").headers["etag"]
        assert owner.file("HEAD", "big").headers["etag"] == first
        file.truncate(41 * 2**20)
    assert owner.file("HEAD", "big").headers["etag"] != first


def test_failures_are_json_with_a_fitting_status(server, owner):
    assert (owner.file("GET", "missing").status_code, owner.file("GET", "").status_code) == (404, 400)
    assert "missing was not found" in owner.file("GET", "missing").json()["error"]


def test_a_resume_of_another_version_is_refused(server, owner):
    write_tree(server.root, {"a.txt": "first"})
    resume = {"Range": "bytes=2-", "If-Match": owner.file("GET", "a.txt").headers["etag"]}
    assert owner.file("GET", "a.txt", headers=resume).content == b"rst"
    write_tree(server.root, {"a.txt": "other"})
    assert owner.file("GET", "a.txt", headers=resume).status_code == 412


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"If_Unmodified_Since": EARLIER}, 412),
        ({"If_Unmodified_Since": EARLIER, "Range": "bytes=2-"}, 412),
        ({"If_Unmodified_Since": EARLIER, "If_None_Match": ETAG}, 412),
        ({"If_Unmodified_Since": EARLIER, "If_Match": ETAG}, 200),
        ({"If_Unmodified_Since": THEN}, 200),
        ({"If_Unmodified_Since": "yesterday"}, 200),
        ({"If_Match": '"other"', "If_None_Match": ETAG}, 412),
        ({"If_Modified_Since": LATER}, 304),
        ({"If_Modified_Since": EARLIER}, 200),
        ({"If_Modified_Since": LATER, "If_None_Match": '"other"'}, 200),
        ({"If_None_Match": ETAG, "Range": "bytes=2-"}, 304),
    ],
)
def test_the_order_of_conditions(server, get, headers, status):
    os.utime(server.root / "a.bin", (10**9, 10**9))
    assert [get(method, **headers).status_code for method in ("GET", "HEAD")] == [status, status]


@pytest.mark.parametrize("condition", ["If-Range", "If-Unmodified-Since"])
def test_a_resume_by_date_never_joins_two_versions(server, owner, condition):
    for text, moment in (("first", 10**9 + 0.1), ("other", 10**9 + 0.9)):
        os.utime(write_tree(server.root, {"a.txt": text}) / "a.txt", (moment, moment))
        assert owner.file("HEAD", "a.txt").headers["last-modified"] == THEN
    response = owner.file("GET", "a.txt", headers={"Range": "bytes=2-", condition: THEN})
    assert (response.status_code, response.text) == (200, "other")


SIZE = 48 * 2**20  # More than the sockets' buffers hold.


def download_during(server, change):
    path = write_tree(server.root, {"big": bytes(SIZE)}) / "big"
    with server.owner.http.stream("GET", "/files/big") as response:
        chunks = response.iter_bytes()
        first = next(chunks)
        change(path)
        return first + b"".join(chunks)


def writing_at(*offsets):
    def change(path):
        with path.open("r+b") as file:
            for offset in offsets:
                os.pwrite(file.fileno(), b"new", offset)

    return change


@pytest.mark.parametrize("offsets", [(0, SIZE // 2), (0, SIZE), (SIZE - 1,)], ids=["same size", "start", "end"])
def test_a_download_fails_if_the_file_is_rewritten_meanwhile(server, offsets):
    with pytest.raises(httpx2.RemoteProtocolError):
        download_during(server, writing_at(*offsets))


@pytest.mark.parametrize("change", [writing_at(SIZE), os.unlink], ids=["appended to", "removed"])
def test_a_download_goes_on_if_its_bytes_stay(server, change):
    assert download_during(server, change).count(0) == SIZE
