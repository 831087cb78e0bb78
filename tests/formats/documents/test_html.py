import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readroom.formats.documents.html import convert, to_markdown
from tests.support.programs import program

MARKDOWN = """# Plan

One paragraph, with [a link](https://example.com/a_b) and 2 * 3 in it.

## Steps

3. Ask
   - Pat
   - Sam
4. Decide

> Quoted
>
> > twice

```python
if a < b:

    print("x")
```

| Item | Price |
| --- | --- |
| Tea \\| milk | 2 |"""


def test_what_pandoc_makes_of_markdown_comes_back_the_same():
    command = [program("pandoc"), "-f", "gfm", "--no-highlight", "--columns=30"]
    html = subprocess.run(command, input=MARKDOWN, text=True, capture_output=True, check=True).stdout
    assert to_markdown(html) == MARKDOWN.replace("```python", "```")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("", ""),
        ("just words", "just words"),
        ("<p>We <b>ch</b>ose\n <i>plan</i>&nbsp;<code>B_1</code> &amp; co&shy;op", "We chose plan B_1 & coop"),
        ("<div>a</div><div><br></div><div>b<br>c<br><br>d</div><hr>e", "a\n\nb\nc\n\nd\n\ne"),
        ("a<script>if (a < b) x('<p>')</script><style>p {}</style><!-- no --><template><p>no</template>b", "ab"),
        ("10<sup>3</sup> H<sub>2</sub>O <s>30</s> <q>so</q>", "10³ H₂O ~~30~~ “so”"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"),
        ('<math alttext="x^2"><mi>x</mi></math>', "x^2"),
        (
            '<a href="#top">Top</a> <a href="http://a/">http://a/</a> <a href="javascript:x()">Go</a>',
            "Top http://a/ Go",
        ),
        ('<a href="u"><h2>Title</h2><p>Text</p></a>', "## [Title](u)\n\n[Text](u)"),
        ('<img alt="A chart" src="data:AAAA"><img alt=""><img width=1 height=1><img>', "[picture: A chart][picture]"),
        ('<div style="DISPLAY: none">Preview&zwnj;</div><p hidden>&zwnj;&nbsp;&zwnj;</p>', "[hidden: Preview\u200c]"),
        ("<p>می\u200cخواهم", "می\u200cخواهم"),
        ("<ol><li>a<li value=7><p>b<p>c<li>d</li><ul><li>e</ul></ol>", "1. a\n7. b\n\n   c\n8. d\n  - e"),
        ("<dl><dt>Term<dd>Meaning</dl>", "Term\nMeaning"),
        ('<pre><code class="language-md">```<br> <b>x</b></code></pre>', "````md\n```\n x\n````"),
        ("<input type=checkbox checked>a<input value=b><input type=hidden value=c><button>d</button>", "[x] a b d"),
        ("<title>Plan</title><p>Text", "Title: Plan\n\nText"),
        ("<title>Plan</title><h1>Plan</h1>", "# Plan"),
        ("<html><body>a</body></html><p>A list's footer", "a\n\nA list's footer"),
        ('<?xml version="1.0" encoding="latin-1"?><meta charset="gbk"><p>é<o:p></o:p>', "é"),
    ],
)
def test_elements(html, markdown):
    assert to_markdown(html) == markdown


def test_spans_keep_each_value_under_its_heading():
    html = """<table><caption>Sales</caption><tr><th rowspan=2>Region<th colspan=2>2024<th>Note<tr><th>Q1<th>Q2<th>
        <tr><td rowspan=0>North<td>1<td>2<td><p>a<p>b<tr><td><td>4</table>"""
    assert to_markdown(html) == (
        "Sales\n\n| Region | 2024 |  | Note |\n| --- | --- | --- | --- |\n| Region | Q1 | Q2 |  |\n"
        "| North | 1 | 2 | a<br>b |\n| North |  | 4 |  |"
    )


def test_tables_that_lay_out_a_mail_give_their_text_and_keep_the_data_inside():
    html = """<table><tr><td>&nbsp;<td><table><tr><td><h1>Receipt</h1><tr><td><p>Thanks.</table><td>
        <tr><td><td><table><tr><td>Tea<td><td>2<tr><td>Milk<td><td>1</table>
        <table role=presentation><tr><th>Total<th>3<tr><td>Paid<td>yes</table><td>Footer</table>"""
    assert to_markdown(html) == (
        "# Receipt\n\nThanks.\n\n| Tea | 2 |\n| --- | --- |\n| Milk | 1 |\n\nTotal | 3\n\nPaid | yes\n\nFooter"
    )


def test_columns_made_of_th_are_no_table():
    html = "<table><tr><th><table><tr><td>Left</table><th><table><tr><td><p>Right<p>side</table></table>"
    assert to_markdown(html) == "Left\n\nRight\n\nside"


@pytest.mark.parametrize(
    "html",
    [
        "<table>" + "<tr><th colspan=1000 rowspan=0>x" * 2000,
        "<table><tr>" + "<th>x" * 1000 + "<tr><td>x" * 1000,
        *(f"{tag}x " * 2000 for tag in ("<div>", "<font>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<sup>")),
        "<table><tr><th>|<th>x" * 2000,
    ],
    ids=lambda html: html[:24],
)
def test_extreme_nesting_and_spans_lose_nothing_and_stay_small(html):
    markdown = to_markdown(html + " the end")
    assert markdown.count("x") + markdown.count("ˣ") == 2000 and len(markdown) < 1_000_000
    assert "the end" in markdown or "ᵗʰᵉ ᵉⁿᵈ" in markdown


@pytest.mark.parametrize(
    ("head", "encoding", "words"),
    [
        ("", "utf-8-sig", "Grüße"),
        ("<meta charset=utf-8>", "utf-16", "Grüße"),
        ("<meta charset=utf-16>", "utf-8", "Greetings!"),
        ("<meta charset=iso-8859-1>", "utf-8", "Grüße"),
        ("<meta charset=iso-8859-1>", "cp1252", "5 €"),
        ('<META http-equiv=Content-Type content="text/html; charset=windows-1251">', "cp1251", "Да"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "cp932", "表"),
        ("", "gbk", "我们决定采用第二个方案，预算已经批准。"),
    ],
)
def test_encodings(head, encoding, words):
    assert convert(f"{head}<p>{words}</p>\r\n".encode(encoding)).text == words + "\n"


def test_what_is_not_text_is_counted():
    assert convert(b"<img src=a><img src=b><iframe src=c></iframe>").left_out == ["2 pictures", "1 embedded page"]


_TAGS = ["p", "div", "table", "tr", "td", "th", "ul", "ol", "li", "pre", "a href=u", "h1", "blockquote", "s", "br"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*_TAGS, *(f"/{tag}" for tag in _TAGS), "b hidden", "/body", "/html"]), max_size=30))
def test_no_word_is_lost_in_tag_soup(tags):
    markdown = to_markdown("".join(f"<{tag}>w{number}w" for number, tag in enumerate(tags)))
    assert [markdown.count(f"w{number}w") for number in range(len(tags))] == [1] * len(tags)
