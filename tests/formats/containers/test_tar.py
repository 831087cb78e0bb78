import gzip
import io
import os
import random
import subprocess
import tarfile

import pytest

from readroom.errors import TooLarge, Unreadable
from readroom.formats.containers import tar
from tests.support.containers import (
    COMPRESSORS,
    MODIFIED,
    contents,
    mutations,
    read_until_refused,
    refused_share,
    tar_of,
)
from tests.support.programs import program

NOISE = random.Random(1).randbytes(600_000)
FILES = {"a.txt": b"one", f"{'long/' * 30}résumé.bin": NOISE, "empty": b""}


def packed(folder, *options):
    return subprocess.run([program("tar"), "-c", *options, "."], cwd=folder, check=True, capture_output=True).stdout


def listed(data):
    return {member.path: member for member in tar.members(io.BytesIO(data))}


def until_refused(data, cause):
    members = []
    with pytest.raises(Unreadable, match=cause):
        for member in tar.members(io.BytesIO(data)):
            members.append(member)
    return members


@pytest.mark.parametrize("options", ["-Hgnu", "-Hpax", "-Hustar", "-z", "-j", "-J", "--zstd", "-Vlabel", "-G"])
def test_reads_what_tar_writes(tmp_path, options):
    for path, data in FILES.items():
        (tmp_path / path).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / path).write_bytes(data)
    os.utime(tmp_path / "a.txt", (MODIFIED, MODIFIED))
    data = packed(tmp_path, options)
    assert contents(tar, data) == FILES
    members = listed(data)
    assert members["long"].is_folder
    assert (members["a.txt"].size, members["a.txt"].modified) == (3, MODIFIED)


@pytest.mark.parametrize("options", ["-Hgnu", *(f"-Hpax --sparse-version={v}" for v in ("0.0", "0.1", "1.0"))])
def test_a_sparse_file_has_its_holes(tmp_path, options):
    with open(tmp_path / "disk", "wb") as file:
        for start in range(300_000, 3_000_000, 300_000):
            file.seek(start)
            file.write(b"data")
        file.truncate(4_000_000)
    data = packed(tmp_path, "-S", "--hole-detection=raw", *options.split())
    assert len(data) < 100_000
    assert contents(tar, data) == {"disk": (tmp_path / "disk").read_bytes()}


def test_hard_links_have_their_targets_bytes_without_unpacking_again(tmp_path):
    class Counting(io.BytesIO):
        given = 0

        def read(self, size):
            self.given += len(data := super().read(size))
            return data

    for number in range(20):
        (tmp_path / f"a{number}").write_bytes(random.Random(number).randbytes(100_000))
        os.link(tmp_path / f"a{number}", tmp_path / f"b{19 - number}")
    file = Counting(packed(tmp_path, "-z", "--sort=name"))
    found = {member.path: member.open().read() for member in tar.members(file)}
    assert found == {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert file.given < 2.5 * len(file.getvalue())


@pytest.mark.parametrize(
    ("kind", "cause"), [(tarfile.SYMTYPE, "symbolic"), (tarfile.LNKTYPE, "hard link"), (tarfile.FIFOTYPE, "pipe")]
)
def test_what_has_no_bytes_is_listed_and_refused(kind, cause):
    entry = tarfile.TarInfo("odd")
    entry.type, entry.linkname = kind, "elsewhere"
    with pytest.raises(Unreadable, match=cause):
        listed(entry.tobuf() + bytes(1024))["odd"].open()


def test_of_two_namesakes_the_one_that_tar_leaves_keeps_the_name(tmp_path):
    data = tar_of([("a", "old"), ("./a", "new")])
    subprocess.run([program("tar"), "-x"], input=data, cwd=tmp_path, check=True)
    assert contents(tar, data) == {"a": (tmp_path / "a").read_bytes(), "(2)/a": b"old"}


def test_names_in_a_code_page():
    files = {"项目资料/年度报告.txt": b"1", "项目资料/会议记录.txt": b"2"}
    assert contents(tar, tar_of(files, format=tarfile.GNU_FORMAT, encoding="gbk")) == files


def test_an_empty_archive_joined_archives_and_a_stale_buffer():
    assert contents(tar, tar_of({})) == {}
    assert contents(tar, tar_of({"a": "1"}) + tar_of({"b": "2"})) == {"a": b"1", "b": b"2"}
    assert contents(tar, tar_of({"a": "1"})[:2048] + b"stale" * 300) == {"a": b"1"}


@pytest.mark.parametrize("compression", [None, "gz", "xz", "zst"])
def test_a_cut_archive_gives_what_is_there_and_then_refuses(compression):
    first, second = until_refused(tar_of(FILES, compression)[:400_000], "cut short")
    assert first.open().read() == b"one"
    data, refusal = read_until_refused(second.open())
    assert NOISE.startswith(data) and len(data) > 350_000 and "cut short" in refusal


@pytest.mark.parametrize("size", [512, 515, 1024, 1100])
def test_a_cut_between_or_inside_headers_is_noticed(size):
    assert [member.path for member in until_refused(tar_of({"a": "one", "b": "two"})[:size], "cut short")] == ["a"]


def test_a_damaged_header_is_not_taken_for_the_end():
    data = tar_of({"a": "one", "second": "two"}).replace(b"second", b"sec0nd")
    assert [member.path for member in until_refused(data, "damaged")] == ["a"]


def test_a_wrong_checksum_of_the_compression_is_noticed():
    data = tar_of(FILES, "gz")
    assert len(until_refused(data[:-8] + bytes(4) + data[-4:], "damaged")) == 3


@pytest.mark.parametrize("data", [b"", b"words", b"words" * 200, gzip.compress(b"words" * 200)])
def test_other_bytes_are_refused(data):
    assert until_refused(data, "not really in tar") == []


def test_a_bomb_is_stopped_before_it_is_unpacked():
    header = tarfile.TarInfo("zeros")
    header.size = 2**40
    file = io.BytesIO(gzip.compress(header.tobuf() + bytes(2**20)))
    with pytest.raises(TooLarge, match="1,000 times its size"):
        next(tar.members(file))


def test_damage_raises_nothing_but_a_refusal():
    data = tar_of({"é/": "", "é/a.txt": "words", "b" * 200: "1"})[:7168]
    assert 0 < refused_share(tar, mutations(data, 400)) < 1
    for compress in COMPRESSORS.values():
        assert refused_share(tar, mutations(compress(data), 40)) > 0
