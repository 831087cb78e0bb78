import pytest

from readroom.errors import Refusal
from readroom.formats.documents.word import convert
from readroom.formats.documents.word.writing import from_markdown
from tests.support.office_edits import by_libreoffice, by_pandoc, part, words_in
from tests.support.word_files import unzipped

REPORT = """\
# Report

Some **bold**, *slanted*, ~~struck~~ and `coded` words, and [a link](https://example.com/?a=1&b=2).

## Steps

1.  First
    - inner
2.  Second

> Quoted

    if a < b:
        pass
"""
# Markdown, and how the document is read.
CASES = [
    ("", ""),
    ("\ufeffa\r\nb", "a\nb\n"),
    ("3. c\n4. d\n\ntext\n\n1. again", "3. c\n4. d\n\ntext\n\n1. again\n"),
    ("1. a\n   1. b\n2. c\n   1. d", "1. a\n  1. b\n2. c\n  1. d\n"),
    ("- [x] done\n- [ ] open\n\n1. [ ] next", "- ☒ done\n- ☐ open\n1. ☐ next\n"),
    ("- ```\n  code\n  ```\n\n---\n\n> - quoted", "code\n\n- quoted\n"),
    ("| a | b |\n|--:|---|\n| x\\|y | 1<br>2 |\n| z |", "| a | b |\n| --- | --- |\n| x\\|y | 1<br>2 |\n| z |  |\n"),
    ("|a|b|\n|-|-|\n\n|c|d|\n|-|-|\n\nend", "| a | b |\n| --- | --- |\n\n| c | d |\n| --- | --- |\n\nend\n"),
    ("</w:t><script>&amp; {PAGE} =1+1", "</w:t><script>& {PAGE} =1+1\n"),
    ("[x](javascript:alert(1)) [y]()", "[x](javascript:alert(1)) y\n"),
    ("![Logo](https://example.com/l.png)", "[[picture: Logo]](https://example.com/l.png)\n"),
    ("![Dot](data:image/png;base64,AAAA)", "[picture: Dot]\n"),
]


@pytest.mark.parametrize(("markdown", "expected"), CASES)
def test_the_document_says_what_the_markdown_says(markdown, expected):
    assert convert(from_markdown(markdown)).text == expected


def test_pandoc_finds_the_same_structure():
    def lines(text):
        return [line.split() for line in text.split("\n") if line]

    assert lines(by_pandoc(from_markdown(REPORT), "--to=gfm")) == lines(REPORT)


def test_libreoffice_opens_them_all(tmp_path):
    files = [from_markdown(text) for text in (REPORT, *(markdown for markdown, _ in CASES))]
    report, *others = by_libreoffice(files, "docx", "fodt", tmp_path)
    assert ["".join(heading.itertext()) for heading in report.iter("{*}h")] == ["Report", "Steps"]
    assert report.find(".//{*}list//{*}list") is not None
    for data, root in zip(files[1:], others, strict=True):
        assert "".join("".join(part(data).itertext()).split()) in words_in(root.find("{*}body"))


def test_a_link_to_a_heading_leads_there():
    root = part(from_markdown("[see](#costs--risks)\n\n# Costs & risks"))
    assert root.find(".//{*}hyperlink").values()[0] in root.find(".//{*}bookmarkStart").values()


def test_a_picture_is_only_a_link():
    relationships = unzipped(from_markdown("![a](https://example.com/a.png)"))["word/_rels/document.xml.rels"]
    assert b'/hyperlink" Target="https://example.com/a.png"' in relationships
    assert b"/image" not in relationships


@pytest.mark.parametrize(
    ("markdown", "cause"),
    [
        ("a\0b", "U\\+0000"),
        ("a\ud800", "U\\+D800"),
        ("a&#12;b", "U\\+000C"),
        ("> " * 100 + "deep", "nested too deeply"),
        ("- " * 10 + "deep", "9 levels"),
        ("|a|b|\n|-|-|\n|1|2|3|", "line 3 has more cells"),
        ("|a" * 64 + "|\n" + "|-" * 64 + "|", "63 columns"),
    ],
    ids=range(7),
)
def test_what_would_be_lost_or_damage_the_file_is_refused(markdown, cause):
    with pytest.raises(Refusal, match=cause):
        from_markdown(markdown)
