"""Editing Word and PowerPoint files in tests, and reading the results with other programs."""

import subprocess

from lxml import etree

from readroom.formats.documents.slides import editing as slides
from readroom.formats.documents.word import editing as word
from readroom.formats.text.edits import Edit
from readroom.formats.text.rewriting import Edits
from tests.support.programs import program
from tests.support.word_files import unzipped


def edited(data, old, new, *, every=False, track=None, masks=True):
    editing = slides if "ppt/presentation.xml" in unzipped(data) else word
    return editing.change(data, Edits([Edit(old, new, every)]), track=track, masks=masks)[0]


def part(data, name="word/document.xml"):
    return etree.fromstring(unzipped(data)[name])


def changed_parts(old, new):
    before, after = unzipped(old), unzipped(new)
    assert list(before) == list(after)
    return [name for name in before if before[name] != after[name]]


def bold_text(root):
    def is_bold(run):
        return run.find("{*}rPr/{*}b") is not None or run.find("{*}rPr[@b='1']") is not None

    return "".join(text.text for run in root.iter("{*}r") if is_bold(run) for text in run.iterchildren("{*}t"))


def by_pandoc(data, *options):
    command = [program("pandoc"), "--from=docx", "--wrap=none", *options]
    return subprocess.run(command, input=data, check=True, capture_output=True, timeout=120).stdout.decode()


def by_libreoffice(files, ending, target, folder):
    """The XML of each file, converted to a flat OpenDocument format in one run."""
    paths = [folder / f"{number}.{ending}" for number in range(len(files))]
    for path, data in zip(paths, files, strict=True):
        path.write_bytes(data)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", target, "--outdir", folder]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=300)
    return [etree.parse(path.with_suffix(f".{target}")).getroot() for path in paths]


def words_in(root):
    """All text, without white space, which OpenDocument stores in several ways."""
    return "".join("".join(root.itertext()).split())
