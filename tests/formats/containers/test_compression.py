import gzip
import io
import random
import struct
import subprocess
import tracemalloc
import zlib

import pytest

from readroom.errors import Unreadable
from readroom.formats.containers.compression import decompressed
from tests.support.containers import COMPRESSORS, mutations, read_until_refused
from tests.support.programs import program

_chance = random.Random(1)
LOG = b"".join(b"%d request %x\n" % (number, _chance.getrandbits(40)) for number in range(30_000))


def opened(data):
    return decompressed(io.BytesIO(data))


@pytest.mark.parametrize("command", ["gzip", "bzip2 -1", "xz -1", "zstd", "zstd --long=28", "pzstd"])
def test_reads_what_the_tools_write_also_joined_and_padded(command):
    name, *options = command.split()
    packed = subprocess.run([program(name), "-c", *options], input=LOG, capture_output=True, check=True).stdout
    assert opened(packed).read() == LOG
    assert opened(packed + bytes(8) + packed + bytes(10_000)).read() == LOG + LOG


@pytest.mark.parametrize("compress", COMPRESSORS.values())
def test_an_empty_stream_is_empty(compress):
    assert opened(compress(b"")).read() == b""
    assert opened(compress(b"") + compress(b"a")).read() == b"a"


@pytest.mark.parametrize("name", ["gzip", "xz", "zstd"])
def test_a_cut_stream_gives_as_much_as_the_tool_and_then_refuses(name):
    packed = subprocess.run([program(name), "-1c"], input=LOG, capture_output=True, check=True).stdout
    cut = packed[: len(packed) * 2 // 3]
    by_tool = subprocess.run([program(name), "-dc"], input=cut, capture_output=True).stdout
    data, refusal = read_until_refused(opened(cut))
    assert LOG.startswith(data) and len(data) >= len(by_tool) - 20 > 0
    assert "cut short" in refusal
    with pytest.raises(Unreadable):
        opened(cut).read()


@pytest.mark.parametrize("text", [b"one line\n", LOG], ids=["short", "long"])
def test_a_wrong_checksum_is_refused_after_all_the_text(text):
    packed = bytearray(gzip.compress(text))
    packed[-6] ^= 1
    assert read_until_refused(opened(packed)) == (text, "it is damaged, or is not really in gzip format")


def test_damage_in_the_middle_keeps_what_came_before():
    packer = zlib.compressobj(wbits=31)
    packed = packer.compress(LOG) + packer.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 100
    assert read_until_refused(opened(packed))[0] == LOG


@pytest.mark.parametrize("compress", COMPRESSORS.values())
def test_text_appended_to_a_stream_is_not_passed_over(compress):
    data, refusal = read_until_refused(opened(compress(b"a\n") + b"a line that was never compressed\n"))
    assert data == b"a\n" and "damaged" in refusal


def test_a_gzip_header_may_have_every_field():
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", 5) + bytes(5) + b"app.log.1\0comment\0"
    packed = header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gzip.compress(b"text")[10:]
    assert opened(packed).read() == gzip.decompress(packed) == b"text"
    assert read_until_refused(opened(packed[:-8] + bytes(8)))[0] == b"text"


def test_other_bytes_are_refused():
    with pytest.raises(Unreadable, match="not really in gzip, bzip2"):
        opened(b"BZh1 is how this note starts")


def test_it_is_a_file_with_lines_and_positions():
    file = opened(gzip.compress(LOG))
    assert file.readable() and file.seekable()
    assert list(file) == LOG.splitlines(keepends=True)
    assert file.seek(-10, io.SEEK_END) == len(LOG) - 10 and file.read(99) == LOG[-10:]
    file.seek(5)
    buffer = bytearray(400_000)
    assert file.readinto(buffer) == len(buffer) and buffer == LOG[5:400_005]
    assert file.tell() == 400_005


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_memory_does_not_grow_with_the_text(kind):
    file = opened(COMPRESSORS[kind](bytes(10_000_000)) * 5)
    tracemalloc.start()
    size = sum(map(len, iter(lambda: file.read(100_000), b"")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 50_000_000 and peak < 25_000_000


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz"])
def test_damaged_input_is_refused_or_right(kind):
    for data in mutations(COMPRESSORS[kind](LOG[:500]), 150):
        try:
            assert opened(data).read() == LOG[:500]
        except Unreadable as refusal:
            assert str(refusal).startswith("it ")
