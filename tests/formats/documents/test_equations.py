"""Equations as LaTeX."""

import pytest
from lxml import etree

from readroom.formats.documents.equations import mathml, omml
from tests.support.word_files import NAMESPACES, run, tracked


def text(content, properties=""):
    return f"<m:r><m:rPr>{properties}</m:rPr><m:t>{content}</m:t></m:r>"


def structure(name, settings=None, **parts):
    properties = "".join(f'<m:{key} m:val="{value}"/>' for key, value in (settings or {}).items())
    content = (f"<m:{key}>{part if part.startswith('<') else text(part)}</m:{key}>" for key, part in parts.items())
    return f"<m:{name}><m:{name}Pr>{properties}</m:{name}Pr>{''.join(content)}</m:{name}>"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (structure("f", num="a", den="b") + structure("f", {"type": "lin"}, num="c", den="d"), r"\frac{a}{b}{c}/{d}"),
        (structure("d", e=structure("f", {"type": "noBar"}, num="n", den="k")), r"({n \atop k})"),
        (structure("d", {"begChr": "{", "endChr": ""}, e="x"), r"\{x"),
        (structure("sSubSup", e="ab", sub="1", sup="2"), "{ab}_{1}^{2}"),
        (structure("sPre", sub="6", sup="14", e="C"), "{}_{6}^{14}C"),
        (structure("rad", deg="3", e="x") + structure("rad", {"degHide": 1}, deg="2", e="y"), r"\sqrt[3]{x}\sqrt{y}"),
        (structure("nary", {"chr": "∑"}, sub="i", sup="n", e="x"), r"\sum_{i}^{n} x"),
        (structure("nary", e="x"), r"\int x"),
        (structure("func", fName=structure("limLow", e="lim", lim="n→∞"), e="x"), r"\lim_{n\rightarrow\infty} x"),
        (structure("limUpp", e="=", lim="def"), r"\overset{def}{=}"),
        (structure("acc", e="x") + structure("bar", {"pos": "top"}, e="y"), r"\hat{x}\overline{y}"),
        (structure("groupChr", e="x") + structure("box", e="y"), r"\underbrace{x}y"),
        (structure("borderBox", e="x") + structure("borderBox", {"strikeH": 1}, e="y"), r"\boxed{x}\cancel{y}"),
        (structure("phant", {"show": 0}, e="x"), r"\phantom{x}"),
        (structure("m", mr=f"<m:e>{text('a')}</m:e><m:e>{text('b')}</m:e>"), r"\begin{matrix}a & b\end{matrix}"),
        (structure("eqArr", e="a&amp;=b"), r"\begin{matrix}a=b\end{matrix}"),
        (text("5%", "<m:nor/>") + text("R", '<m:scr m:val="double-struck"/>'), r"\text{5\%}\mathbb{R}"),
        (text("sin") + text("x") + run('<w:sym w:font="Symbol" w:char="F070"/>'), r"\sin x\pi"),
        (tracked("del", text("2")), "{--2--}{>>Pat<<}"),
    ],
)
def test_office_math(content, expected):
    display = etree.fromstring(f"<m:oMathPara {NAMESPACES}><m:oMath>{content}</m:oMath></m:oMathPara>")
    assert omml.equation_text(display[0]) == f"${expected}$"
    assert omml.equation_text(display) == f"$${expected}$$"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<mfrac><mn>1</mn><msqrt><mi>x</mi></msqrt></mfrac><annotation>no</annotation>", r"\frac{1}{\sqrt{x}}"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot><mspace/><msup><mi>y</mi><mn>2</mn></msup>", r"\sqrt[3]{x} y^{2}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover>", r"\sum_{i}^{n}"),
        ("<mover><mi>x</mi><mo>^</mo></mover><mtext>if</mtext>", r"\hat{x}\text{if}"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "{}^{14}C"),
        ("<mfenced><mi>a</mi><mi>b</mi></mfenced>", "(a,b)"),
        ("<mtable><mtr><mtd><mn>1</mn></mtd></mtr><mtr><mtd/></mtr></mtable>", r"\begin{matrix}1 \\ \end{matrix}"),
    ],
)
def test_mathml(content, expected):
    assert mathml.to_latex(etree.fromstring(f"<math>{content}</math>")) == expected
