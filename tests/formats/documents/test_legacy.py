"""The blocks of anydoc's model, which an EPUB can hold all of."""

from readroom.formats.documents.legacy import convert
from tests.support.word_files import zipped


def epub(body):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml" '
            'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def test_a_book_reads_without_emphasis_or_escapes():
    math = '<math xmlns="http://www.w3.org/1998/Math/MathML" {}><mi>x</mi></math>'
    document = convert(
        epub(
            '<h2>One</h2><blockquote><p><b>R&amp;D</b> [a_b] 5*3<br/><img alt="Barn" src="a.png"/></p></blockquote>'
            '<ol type="a" start="2"><li>b<ul><li>inner</li></ul></li><li><h3>Head</h3></li></ol><pre>```\n# code</pre>'
            f"<p>So {math.format('')}</p>" + math.format('display="block"')
        )
    )
    assert document.text.split("\n\n") == [
        "## One",
        "R&D [a_b] 5*3\n[picture: Barn]",
        "b. b\n  - inner",
        "### c. Head",
        "````\n```\n# code\n````",
        "So $x$",
        "$$x$$\n",
    ]
    assert document.left_out == ["1 picture"]


def test_only_what_a_file_holds_is_said_to_be_lost():
    fonts = rb"{\rtf1{\fonttbl{\f1\fcharset2 Symbol;}{\f14\fcharset0 Arial;}}"
    assert convert(fonts + rb"{\listtext\f1 \'b7}\f14 plain\par}").left_out == []
    assert "symbol fonts" in convert(fonts + rb"50 {\f1 m}g\par}").left_out[-1]
    assert "raising" in convert(epub("<p>10<sup>6</sup></p>")).left_out[0]
