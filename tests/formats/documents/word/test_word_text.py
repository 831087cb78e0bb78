"""What stands inside a Word paragraph: runs, fields, controls, equations and shapes."""

import pytest

from readroom.formats.documents.word import convert
from tests.support.word_files import (
    alternatives,
    control,
    docx,
    drawing,
    field,
    field_code,
    field_mark,
    old_text_box,
    paragraph,
    run,
    settings,
    shape,
    style,
    text_box,
    unzipped,
    zipped,
)

SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
PICTURE = "<pic:pic><pic:blipFill><a:blip/></pic:blipFill></pic:pic>"
MENU = '<w:ddList>{}<w:listEntry w:val="Basic"/><w:listEntry w:val="Gold"/></w:ddList>'


def line(*contents, **parts):
    return convert(docx(paragraph(*contents), **parts)).text.removesuffix("\n")


def symbol(font, code):
    return run(f'<w:sym w:font="{font}" w:char="{code}"/>')


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ([symbol("Symbol", "F06D"), symbol("Symbol", "002D"), symbol("Wingdings 2", "F052")], "μ−☑"),
        ([symbol("Arial", "20AC"), symbol("Marlett", "F061"), symbol("Symbol", "no")], "€��"),
        ([run("a\uf062", SYMBOL), run("a", '<w:rFonts w:ascii="Symbol" w:asciiTheme="minorHAnsi"/>')], "αβa"),
        ([run(alternatives('<w16se:symEx w16se:font="Emoji" w16se:char="1F60A"/>', "<w:t>x</w:t>", "w16se"))], "😊"),
        (["a", run("<w:noBreakHyphen/>"), "b", run("<w:softHyphen/>"), "c\u00add\u2011e"], "a-bcd-e"),
        (["a", run("<w:tab/>"), "b", run("<w:ptab/>"), "c", run("<w:br/>"), "d", run("<w:cr/>"), "e"], "a\tb\tc\nd\ne"),
        ([run("5 µg große", caps=True), run(" Small", smallCaps=True), run(" no", caps="0")], "5 µG GROßE Small no"),
        (["10", run("-", vertAlign="superscript"), run("6", vertAlign="superscript", b=True)], "10⁻⁶"),
        (["x", run("1,2 ", vertAlign="superscript"), "C", run("B", vertAlign="subscript")], "x^(1,2) C_(B)"),
        (["21", run("st", vertAlign="superscript")], "21st"),
        (["m", run("2", position=6), run("3", position="-3pt"), run("4", position=1)], "m²₃4"),
        ([run("old ", strike=True), run("price ", dstrike=True), "new"], "~~old price~~ new"),
        (["Say ", run("nothing", vanish=True), run("!", vanish="false")], "Say [hidden: nothing]!"),
        ([run(f"<w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase></w:ruby>")], "東(とう)"),
        (
            [f"<w:smartTag><w:dir><x:new>{run('kept')}</x:new></w:dir></w:smartTag>", run("<x:t>, too</x:t>")],
            "kept, too",
        ),
        ([alternatives(run("future"), run("fallback"), "x")], "fallback"),
        (["# not a heading, *nor* [a] <tag>"], "\\# not a heading, *nor* [a] <tag>"),
    ],
)
def test_runs(contents, expected):
    assert line(*contents) == expected


def test_formatting_comes_through_styles():
    styles = (
        style("Up", f"<w:rPr>{settings(vertAlign='superscript')}</w:rPr>", "character")
        + style("Mark", kind="character", basedOn="Up")
        + style("Loud", "<w:rPr><w:caps/></w:rPr>")
        + style("Louder", "<w:rPr><w:caps/></w:rPr>", "character")
        + style("Greek", f"<w:rPr>{SYMBOL}</w:rPr>", "character", basedOn="Greek")
    )
    body = paragraph("10", run("6", rStyle="Mark"), run("7", rStyle="Mark", vertAlign="baseline"))
    body += paragraph("on ", run("off ", rStyle="Louder"), run("m", rStyle="Greek"), pStyle="Loud")
    assert convert(docx(body, styles=styles)).text == "10⁶7\n\nON off μ\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (field("REF _Ref1 \\h", "clause 4"), "clause 4"),
        (f'<w:fldSimple w:instr="DATE">{run("1 May")}</w:fldSimple>', "1 May"),
        ('<w:fldSimple w:instr="AUTHOR"/>', "[field: AUTHOR]"),
        (run("<w:pgNum/>"), "[field: pgNum]"),
        (field('HYPERLINK \\o "Tip" "https://example.com/a" \\l "top"', "here"), "[here](https://example.com/a#top)"),
        (field('HYPERLINK \\l "_Toc1"', "Scope"), "Scope"),
        (f'<w:hyperlink r:id="site">{run("our ")}{run("site")}</w:hyperlink>', "[our site](https://example.com/)"),
        (f'<w:hyperlink r:id="site">{run("https://example.com")}</w:hyperlink>', "https://example.com"),
        (
            field_mark("begin") + field_code("IF") + field("MERGEFIELD a", "argument") + field("PAGE")
            + field_mark("separate") + run("result") + field_mark("end"),
            "result",
        ),
        (field('XE "entry"') + field("SEQ a \\h") + field("REF empty", "") + field_mark("end") + run("a"), "a"),
        (field('SYMBOL 109 \\f "Symbol"') + field("SYMBOL 0xA9"), "μ©"),
        (field("MACROBUTTON NoMacro [Your name]"), "[Your name]"),
        (field("AUTONUM") + field("AUTONUM \\* ROMAN"), "1.II."),
        (field(r"EQ \* jc2 \o\ad(\s\up 9(とう),東)"), "東(とう)"),
        (field("FORMCHECKBOX", form=f"<w:checkBox>{settings(default=1)}</w:checkBox>"), "☒"),
        (field("FORMCHECKBOX", form=f"<w:checkBox>{settings(default=1, checked=0)}</w:checkBox>"), "☐"),
        (field("FORMDROPDOWN", form=MENU.format(settings(result=1))) + field("FORMDROPDOWN", form=MENU), "GoldBasic"),
        (field("FORMTEXT", "typed", f"<w:textInput>{settings(default='unused')}</w:textInput>"), "typed"),
        (control(run("Gold"), "<w:dropDownList><w:listItem w:value='Basic'/></w:dropDownList>"), "Gold"),
        (control(run("Choose one"), "<w:showingPlcHdr/>"), "[placeholder: Choose one]"),
        (control(run("☒"), "<w14:checkbox><w14:checked w14:val='1'/></w14:checkbox>"), "☒"),
        (control("", "<w14:checkbox><w14:checked w14:val='0'/></w14:checkbox>"), "☐"),
    ],
)  # fmt: skip
def test_fields_and_controls(content, expected):
    assert line(content, links={"site": "https://example.com/"}) == expected


def test_equations_stand_in_their_sentence():
    equation = "<m:oMath><m:r><m:t>A=πr</m:t></m:r></m:oMath>"
    assert line("So ", equation, ".") == r"So $A=\pi r$."


def test_a_field_may_span_paragraphs_and_a_broken_one_hides_nothing():
    body = paragraph(field_mark("begin"), field_code("TOC"), field_mark("separate"), "Scope ", field("PAGEREF a", "2"))
    body += paragraph("Terms", field_mark("end")) + paragraph(field_mark("begin"), field_code("REF"), "kept")
    assert convert(docx(body + paragraph(field("REF b", "too")))).text == "Scope 2\n\nTerms\n\nkept\n\ntoo\n"


def test_text_boxes_come_once_from_the_top_down_and_do_not_break_their_sentence():
    group = run(drawing(f"<wpg:wgp>{shape('fourth', 9)}{shape('third', 1)}</wpg:wgp>", top=30))
    text = line("One ", group, text_box("second", 20), text_box("first", 10), "sentence.")
    assert text.split("\n\n") == ["One sentence.", "first", "second", "third", "fourth"]


def test_hidden_shapes_are_marked():
    text = line(run(drawing(shape("new"), 'hidden="1"')), run(old_text_box("old", "visibility:hidden")))
    assert text == "[hidden: new]\n\n[hidden: old]"


def test_what_has_no_text_is_marked_in_place_and_counted():
    contents = (
        drawing(PICTURE, 'descr="A red&#10;barn"'),
        '<w:pict><v:shape alt="Logo"><v:imagedata r:id="a"/></v:shape></w:pict>',
        '<w:object><v:shape><v:imagedata r:id="a"/></v:shape><o:OLEObject ProgID="Excel.Sheet.12"/></w:object>',
        "<w:contentPart/>",
    )
    document = convert(docx(paragraph(*map(run, contents), "<w:subDoc/>", symbol("Marlett", "F061"), field("DATE"))))
    assert document.text == (
        "[picture: A red barn][picture: Logo][embedded object: Excel.Sheet.12][ink drawing][linked document]�"
        "[field: DATE]\n"
    )
    assert ", ".join(document.left_out) == (
        "2 pictures, 1 embedded object, 1 ink drawing, 1 linked document, 1 uncalculated field, 1 unknown symbol"
    )


def test_shapes_without_text_are_counted():
    document = convert(docx(paragraph(run(drawing("<wps:wsp/>", 'descr="Arrow"')), run("<w:pict><v:line/></w:pict>"))))
    assert (document.text, document.left_out) == ("[drawn shape: Arrow]\n", ["2 drawn shapes"])


def test_a_bound_control_shows_its_data_and_not_what_it_last_held():
    def bound(path, kind="<w:text/>"):
        binding = f'''<w:dataBinding w:prefixMappings="xmlns:n='urn:n'" w:xpath="{path}" w:storeItemID="{{a}}"/>'''
        return paragraph(control(run("o") + run("ld"), binding + kind))

    def relationship(kind, target):
        return f'<Relationships><Relationship Id="a" Type="x/{kind}" Target="{target}"/></Relationships>'

    body = bound("/n:order[1]/n:price[1]") + bound("/n:order/n:price", "<w:date/>") + bound("//n:price") + bound("/z:a")
    parts = unzipped(docx(body)) | {
        "word/_rels/document.xml.rels": relationship("customXml", "/item.xml"),
        "item.xml": '<order xmlns="urn:n"><price>95</price></order>',
        "_rels/item.xml.rels": relationship("customXmlProps", "/about.xml"),
        "about.xml": '<a xmlns:d="http://schemas.openxmlformats.org/officeDocument/2006/customXml" d:itemID="{A}"/>',
    }
    assert convert(zipped(parts)).text.split() == ["95", "old", "old", "old"]


def test_charts_and_smartart_give_their_data():
    def points(tag, value):
        return f'<c:{tag}><c:strLit><c:pt idx="0"><c:v>{value}</c:v></c:pt></c:strLit></c:{tag}>'

    series = f"<c:ser>{points('cat', 'North')}{points('val', 41).replace('strLit', 'numLit')}</c:ser>"
    text = line(
        run(drawing('<c:chart r:id="chart"/>')),
        run(drawing('<dgm:relIds r:dm="diagramData"/>')),
        chart=f"<c:chart><c:plotArea><c:barChart>{series}</c:barChart></c:plotArea></c:chart>",
        diagramData='<dgm:ptLst><dgm:pt modelId="1"><dgm:t><a:p><a:r><a:t>Plan</a:t></a:r></a:p></dgm:t></dgm:pt>'
        "</dgm:ptLst>",
    )
    assert "| North | 41 |" in text
    assert text.endswith("- Plan")
