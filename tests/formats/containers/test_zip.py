import io
import os
import random
import struct
import subprocess
import time
import zipfile
import zlib

import pytest

from readroom.errors import Unreadable
from readroom.formats.containers import zip as zips
from tests.support.containers import MODIFIED, contents, mutations, read_until_refused, refused_share, zip_of
from tests.support.programs import program

# The repeat is too far back for plain Deflate.
FILES = {"docs/résumé 报告.txt": b"words " * 100_000, "far.bin": random.Random(1).randbytes(40_000) * 3, "empty": b""}


def listed(data):
    return {member.path: member for member in zips.members(io.BytesIO(data))}


def packed(folder, name, *options):
    for path, data in FILES.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(data)
        os.utime(folder / path, (MODIFIED, MODIFIED))
    command = [program(name), *options, "out.zip", *sorted(os.listdir(folder))]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    return (folder / "out.zip").read_bytes()


def with_names(*names, system=0, extra=b""):
    """A zip whose names are these bytes, without the flag for UTF-8."""
    buffer = io.BytesIO()
    stand_ins = [chr(ord("Q") + number) * len(name) for number, name in enumerate(names)]
    with zipfile.ZipFile(buffer, "w") as archive:
        for stand_in in stand_ins:
            entry = zipfile.ZipInfo(stand_in)
            entry.create_system, entry.extra = system, extra
            archive.writestr(entry, b"1")
    data = buffer.getvalue()
    for stand_in, name in zip(stand_ins, names, strict=True):
        data = data.replace(stand_in.encode(), name)
    return data


def patched(data, offset, value):
    """With other bytes in the first entry of the directory."""
    start = data.index(b"PK\1\2") + offset
    return data[:start] + value + data[start + len(value) :]


@pytest.mark.parametrize("options", ["-r", "-r0", "-r -fz", "-r -fd", "-r -Z bzip2"])
def test_reads_what_zip_writes(tmp_path, options):
    data = packed(tmp_path, "zip", *options.split())
    assert contents(zips, data) == FILES
    members = listed(data)
    assert members["docs"].is_folder
    assert (members["far.bin"].size, members["far.bin"].modified) == (120_000, MODIFIED)


@pytest.mark.parametrize("method", ["Deflate64", "LZMA", "LZMA:eos=off", "XZ"])
def test_reads_the_methods_of_7zip(tmp_path, method):
    data = packed(tmp_path, "7z", "a", f"-mm={method}")
    assert contents(zips, data) == FILES
    start = zipfile.ZipFile(io.BytesIO(data)).getinfo("far.bin").header_offset + 37
    with pytest.raises(Unreadable, match="damaged"):
        contents(zips, data[:start] + b"\xff" * 100 + data[start + 100 :])


def test_a_program_before_the_archive_does_no_harm():
    assert contents(zips, b"MZ" * 500 + zip_of(FILES)) == FILES


def test_an_archive_in_an_archive_can_be_read_in_place():
    inner = listed(zip_of({"inner.zip": zip_of(FILES)}))["inner.zip"].open()
    assert {member.path: member.open().read() for member in zips.members(inner)} == FILES


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Größe/报告.txt"]),
        ("cp437", ["Müller.txt"]),
        ("cp437", ["café.txt"]),
        ("cp437", ["Größe.txt", "Übersicht März.xlsx", "año.doc"]),
        ("cp850", ["Relatório de produção.pdf", "Øresund.txt"]),
        ("gbk", ["报告.txt"]),
        ("gbk", ["中文.txt"]),
        ("gbk", ["项目资料/年度报告.docx", "项目资料/会议记录.txt"]),
        ("cp932", ["テスト.txt"]),
        ("cp932", ["日本語.txt"]),
        ("cp932", ["資料/予定表.xlsx", "資料/ソフトの説明.txt"]),
        ("cp949", ["회의록 최종.hwp", "보고서.txt"]),
        ("big5", ["會議記錄.txt", "年度報告.doc"]),
    ],
)
def test_names_in_a_code_page(encoding, names):
    assert list(contents(zips, with_names(*(name.encode(encoding) for name in names)))) == names


def test_names_from_unix_in_latin_1():
    assert list(listed(with_names("résumé général.txt".encode("latin-1"), system=3))) == ["résumé général.txt"]


def test_the_unicode_path_field_counts_unless_the_entry_was_renamed():
    field = struct.pack("<HHBI", 0x7075, 11, 1, zlib.crc32(b"??.txt")) + "表.md".encode()
    assert list(listed(with_names(b"??.txt", extra=field))) == ["表.md"]
    assert list(listed(with_names(b"new.txt", extra=field))) == ["new.txt"]


def test_resource_forks_are_not_members():
    data = zip_of({"a/b.txt": "1", "__MACOSX/": "", "__MACOSX/a/": "", "__MACOSX/a/._b.txt": "2", "__MACOSX/c": "3"})
    assert list(listed(data)) == ["a/b.txt", "__MACOSX/c"]


def test_of_two_namesakes_the_one_that_unzip_leaves_keeps_the_name(tmp_path):
    data = zip_of([("a/b.txt", "old"), ("a/b.txt", "new")])
    (tmp_path / "in.zip").write_bytes(data)
    subprocess.run([program("unzip"), "-qo", "in.zip"], cwd=tmp_path, check=True)
    assert contents(zips, data) == {"a/b.txt": (tmp_path / "a/b.txt").read_bytes(), "a/(2)/b.txt": b"old"}


def test_backslashes_part_folders():
    members = listed(zip_of({"a\\": "", "a\\b.txt": "1"}))
    assert [(path, member.is_folder) for path, member in members.items()] == [("a", True), ("a/b.txt", False)]


def test_a_time_without_a_zone_is_local_and_may_be_missing():
    data = zip_of({"a": "1"})
    assert time.localtime(listed(data)["a"].modified)[:6] == (2024, 5, 6, 7, 8, 10)
    assert listed(patched(data, 12, bytes(4)))["a"].modified is None


@pytest.mark.parametrize(
    ("command", "cause"),
    [("zip -r -P word", "encrypted"), ("7z a -pword -mem=AES256", "encrypted"), ("7z a -mm=PPMd", r"method \(ppmd")],
)
def test_what_cannot_be_read_is_listed_and_refused_with_its_cause(tmp_path, command, cause):
    with pytest.raises(Unreadable, match=cause):
        listed(packed(tmp_path, *command.split()))["far.bin"].open()


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "link").symlink_to("far.bin")
    with pytest.raises(Unreadable, match="symbolic link"):
        listed(packed(tmp_path, "zip", "-ry"))["link"].open()


def test_a_member_never_gives_more_than_its_stated_size():
    data = patched(zip_of({"a": bytes(5_000_000)}), 24, struct.pack("<I", 600_000))
    given, refusal = read_until_refused(listed(data)["a"].open())
    assert len(given) <= 600_000 and "damaged" in refusal


def test_a_wrong_checksum_is_refused_by_the_first_read_of_a_small_member():
    with pytest.raises(Unreadable, match="damaged"):
        listed(zip_of({"a": "pay 100"}, zipfile.ZIP_STORED).replace(b"100", b"900"))["a"].open().read(100)


def test_a_cut_archive_is_refused():
    with pytest.raises(Unreadable, match="cut short"):
        listed(zip_of(FILES)[:-30])


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_damage_raises_nothing_but_a_refusal(method):
    data = zip_of({"é/": "", "é/a.txt": "words " * 20, "b": "1"}, method)
    assert 0 < refused_share(zips, mutations(data, 300)) < 1
