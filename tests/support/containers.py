"""Builders of archives, compressed files and mail. Files are given as a dict, or as pairs if a name repeats."""

import bz2
import gzip
import io
import lzma
import random
import sys
import tarfile
import warnings
import zipfile
from email.message import EmailMessage

import pytest

from readroom.errors import Unreadable

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}
MODIFIED = 1_700_000_000


def _pairs(files):
    for name, content in files.items() if isinstance(files, dict) else files:
        yield name, content.encode() if isinstance(content, str) else content


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for name, content in _pairs(files):
            archive.writestr(zipfile.ZipInfo(name, (2024, 5, 6, 7, 8, 10)), content, method)
    return buffer.getvalue()


def tar_of(files, compression=None, **options):
    """A name that ends in a slash is a folder."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", **options) as archive:
        for name, content in _pairs(files):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), MODIFIED
            entry.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            archive.addfile(entry, io.BytesIO(content))
    return COMPRESSORS[compression](buffer.getvalue()) if compression else buffer.getvalue()


def mail_of(body="Hello.", attachments=(), subject="Budget", html=None):
    """A message whose body is in base64, so that only decoding finds its words."""
    message = EmailMessage()
    message["From"] = "Pat Doe <pat@example.com>"
    message["To"] = "sam@example.com"
    message["Date"] = "Tue, 14 Nov 2023 22:13:20 +0000"
    message["Subject"] = subject
    message.set_content(body, cte="base64")
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in _pairs(attachments):
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def mbox_of(*messages):
    separator = b"From pat@example.com Tue Nov 14 22:13:20 2023\n"
    return b"".join(separator + message.replace(b"\nFrom ", b"\n>From ") + b"\n" for message in messages)


def contents(module, data):
    """The bytes of each file that a container module finds."""
    return {member.path: member.open().read() for member in module.members(io.BytesIO(data)) if not member.is_folder}


def read_until_refused(file):
    """What a stream gives before it raises, and the refusal's words."""
    data = b""
    with pytest.raises(Unreadable) as refusal:
        while chunk := file.read(50_000):
            data += chunk
    return data, str(refusal.value)


def mutations(data, count):
    """Copies with a few bytes changed, some of them also cut short."""
    chance = random.Random(1)
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(chance.randint(1, 4)):
            copy[chance.randrange(len(copy))] = chance.choice([0, 255, chance.randrange(256), chance.choice(data)])
        yield bytes(copy[: chance.randrange(len(copy))] if chance.random() < 0.2 else copy)


def refused_share(module, inputs):
    """Reads all of each input, which may raise nothing but Unreadable."""
    outcomes = []
    for data in inputs:
        try:
            contents(module, data)
            outcomes.append(False)
        except Unreadable as refusal:
            assert str(refusal).startswith("it ")
            outcomes.append(True)
    return sum(outcomes) / len(outcomes)
