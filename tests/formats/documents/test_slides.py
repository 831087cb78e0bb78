import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.util import Cm

from readroom.errors import Unreadable
from readroom.formats.documents.slides import convert
from tests.support.server import write_tree
from tests.support.slides import (
    COMPARISON,
    TITLE_AND_BODY,
    TITLE_ONLY,
    add_frame,
    add_part,
    add_picture,
    add_table,
    add_xml,
    element,
    new_slide,
    one_slide,
    paragraph,
    run,
    saved,
    shape_xml,
    text_box,
    with_parts_changed,
)


def blocks(deck):
    return convert(saved(deck)).text.strip().split("\n\n")[1:]


def prices():
    deck = Presentation()
    text_box(new_slide(deck), "Price: 95")
    text_box(new_slide(deck), "Welcome")
    new_slide(deck)
    text_box(new_slide(deck), "Old price: 80")
    deck.slides[3]._element.set("show", "0")
    order = deck.slides._sldIdLst
    order.append(order[0])
    return saved(deck)


PRICES = "## Slide 1\n\nWelcome\n\n## Slide 2\n\n## Slide 3 (hidden)\n\nOld price: 80\n\n## Slide 4\n\nPrice: 95\n"


@pytest.mark.parametrize("ending", ["pptx", "pptm", "ppsx"])
def test_slides_are_numbered_in_the_order_shown_and_hidden_ones_say_so(server, owner, ending):
    write_tree(server.root, {f"a.{ending}": prices()})
    assert owner.call("read_file", path=f"a.{ending}").text == PRICES


def test_a_place_is_at_each_slides_heading():
    assert convert(prices()).places == [(1, "slide", "1"), (5, "slide", "2"), (7, "slide", "3"), (11, "slide", "4")]


def test_the_strict_form_reads_the_same():
    def strict(_, content):
        for area in (b"presentationml", b"drawingml", b"officeDocument"):
            content = content.replace(b"schemas.openxmlformats.org/%s/2006/" % area, b"purl.oclc.org/ooxml/%s/" % area)
        return content

    assert convert(with_parts_changed(prices(), strict)).text == PRICES


def test_shapes_come_as_they_stand_and_not_as_they_were_added(server, owner):
    deck, slide = one_slide()
    for text, top in (("Approved", 2), ("Rejected", 10), ("Project Birch", 12), ("Project Alder", 5)):
        text_box(slide, text, top=top)
    write_tree(server.root, {"a.pptx": saved(deck)})
    text = owner.call("read_file", path="a.pptx").text
    assert text == "## Slide 1\n\nApproved\n\nProject Alder\n\nRejected\n\nProject Birch\n"


def test_a_presentation_with_no_slides_is_empty_and_not_damaged(server, owner):
    write_tree(server.root, {"a.pptx": saved(Presentation())})
    assert convert(saved(Presentation())).text == ""
    assert not owner.call("read_file", path="a.pptx").is_error


def test_placeholders_take_their_places_and_bullets_from_the_layout():
    deck, slide = one_slide(COMPARISON, "Two\vways")
    for index, text in ((4, "Slow"), (3, "Against"), (2, "Cheap\nSafe"), (1, "For")):
        slide.placeholders[index].text = text
        slide.shapes._spTree.append(slide.placeholders[index]._element)
    assert blocks(deck) == ["### Two ways", "For", "- Cheap\n- Safe", "Against", "- Slow"]


def test_a_group_moves_scales_and_turns_its_shapes():
    deck, slide = one_slide()
    text_box(slide, "middle", top=9)
    group = slide.shapes.add_group_shape()
    text_box(group, "last", top=100)
    text_box(group, "first", top=102)
    group.top, group.height, group.rotation = Cm(2), Cm(15), 180
    assert blocks(deck) == ["first", "middle", "last"]


def test_a_slide_shows_the_text_of_its_layout_and_master_but_not_their_prompts():
    deck, slide = one_slide(TITLE_AND_BODY, "Plan")
    deck.part._element.set("firstSlideNum", "7")
    number = '<a:fld type="slidenum"><a:t>‹#›</a:t></a:fld>'
    add_xml(deck.slide_master, shape_xml(paragraph(run("Confidential, page ") + number), top=18))
    add_xml(deck.slide_master, shape_xml(paragraph("Designer's note"), top=40))
    add_xml(slide.slide_layout, shape_xml(paragraph("Draft")))
    new_slide(deck, TITLE_ONLY)
    new_slide(deck, TITLE_AND_BODY)._element.set("showMasterSp", "0")
    expected = ["### Plan", "Draft", "Confidential, page 7", "## Slide 2", "Confidential, page 8", "## Slide 3"]
    assert blocks(deck) == expected
    slide.slide_layout._element.set("showMasterSp", "0")
    assert blocks(deck)[:3] == ["### Plan", "Draft", "## Slide 2"]


def numbered(scheme, start=1):
    return f'<a:buAutoNum type="{scheme}" startAt="{start}"/>'


def test_lists_are_numbered_as_shown():
    deck, slide = one_slide()
    outer, inner = numbered("arabicPeriod", 3), numbered("alphaLcParenR")
    items = [
        ("a", outer, 0),
        ("b", inner, 1),
        ("c", inner, 1),
        ("", outer, 0),
        (run("d") + "<a:br/>" + run("more"), outer, 0),
        ("e", inner, 1),
        ("f", "<a:buNone/>", 0),
        ("g", outer, 0),
        ("h", numbered("romanUcParenBoth", 4), 0),
        ("i", numbered("circleNumDbPlain"), 0),
        ("j", '<a:buFont typeface="Wingdings"/><a:buChar char="ü"/>', 0),
    ]
    add_xml(slide, shape_xml("".join(paragraph(*item) for item in items)))
    assert blocks(deck) == ["3. a\n  a) b\n  b) c\n4. d\n   more\n  a) e\nf\n3. g\n(IV) h\n① i\n- ✓ j"]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (run("10") + run("6", 'baseline="30000"') + run(" H") + run("2", 'baseline="-25%"') + run("O"), "10⁶ H₂O"),
        (run("8", 'strike="sngStrike"') + run("0", 'strike="dblStrike"') + run(" 95", 'baseline="0"'), "~~80~~ 95"),
        (run("50 ") + run("m", inner='<a:latin typeface="Symbol"/>') + run("g"), "50 μg"),
        (run("a \uf0b3 b", inner='<a:sym typeface="Symbol"/>'), "a ≥ b"),
        ('<a:fld type="datetime1"><a:t>1/2/2025</a:t></a:fld>', "1/2/2025"),
        ("<a:unknown>" + run("kept") + "</a:unknown>", "kept"),
        (run("## Slide 9"), "\\## Slide 9"),
        (
            "<mc:AlternateContent><mc:Choice><a14:m><m:oMath><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r>"
            f"<m:t>b</m:t></m:r></m:den></m:f></m:oMath></a14:m></mc:Choice><mc:Fallback>{run('x')}</mc:Fallback>"
            "</mc:AlternateContent>",
            "$\\frac{a}{b}$",
        ),
    ],
)
def test_runs(content, text):
    deck, slide = one_slide()
    add_xml(slide, shape_xml(paragraph(content)))
    assert blocks(deck) == [text]


def test_links_on_text_and_on_shapes():
    deck, slide = one_slide()
    text_box(slide, "Terms").text_frame.paragraphs[0].runs[0].hyperlink.address = "https://example.com/terms"
    text_box(slide, "Buy", top=3).click_action.hyperlink.address = "https://example.com/buy"
    assert blocks(deck) == ["[Terms](https://example.com/terms)", "[Buy](https://example.com/buy)"]


def test_what_the_audience_does_not_see_is_marked_and_comes_last():
    deck, slide = one_slide()
    text_box(slide, "Cost: 40")._element[0][0].set("hidden", "1")
    text_box(slide, "Spare", left=-20)
    group = slide.shapes.add_group_shape()
    text_box(group, "One\nTwo")
    group._element[0][0].set("hidden", "true")
    text_box(slide, "Price: 95", top=9)
    assert blocks(deck) == ["Price: 95", "[hidden: Cost: 40]", "[off the slide: Spare]", "[hidden:\nOne\nTwo\n]"]


def test_a_table_with_merged_cells():
    deck, slide = one_slide()
    table = add_table(slide, [["Team", "Name", ""], ["North", "Al", "a|b"], ["", "Bo", "one\ntwo"], ["", "Cy", ""]])
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(1, 0).merge(table.cell(2, 0))
    assert blocks(deck)[0].split("\n") == [
        "| Team | Name |  |",
        "| --- | --- | --- |",
        "| North | Al | a\\|b |",
        "| North | Bo | one<br>two |",
        "|  | Cy |  |",
    ]


def test_smartart_keeps_its_hierarchy_and_order():
    deck, slide = one_slide()
    names = {"b": "Sales", "a": "Finance", "boss": "Chief", "gap": "", "c": "Clerk", "loop": "Stray"}
    points = "".join(
        f'<dgm:pt modelId="{key}"><dgm:t>{paragraph(text)}</dgm:t></dgm:pt>' for key, text in names.items()
    )
    links = [("root", "boss", 0), ("boss", "b", 1), ("boss", "a", 0), ("boss", "gap", 2), ("gap", "c", 0)]
    lines = "".join(f'<dgm:cxn srcId="{a}" destId="{b}" srcOrd="{n}"/>' for a, b, n in [*links, ("loop", "loop", 0)])
    model = f'<dgm:ptLst><dgm:pt modelId="root" type="doc"/>{points}</dgm:ptLst><dgm:cxnLst>{lines}</dgm:cxnLst>'
    part = add_part(slide.part, "diagram", "diagramData", f"<dgm:dataModel>{model}</dgm:dataModel>")
    add_frame(slide, f'<dgm:relIds r:dm="{part}"/>')
    assert blocks(deck) == ["[diagram]\n- Chief\n  - Finance\n  - Sales\n  - [empty]\n    - Clerk\n- Stray"]


@pytest.mark.parametrize(
    ("ends", "line"),
    [("", "Order — Ship"), ("tail", "Order → Ship"), ("head", "Ship → Order"), ("head tail", "Order ↔ Ship")],
)
def test_the_lines_of_a_flow_chart(ends, line):
    deck, slide = one_slide()
    connector = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 1, 1)
    connector.begin_connect(text_box(slide, "Order"), 2)
    connector.end_connect(text_box(slide, "Ship", top=5), 0)
    heads = "".join(f'<a:{end}End type="triangle"/>' for end in ends.split())
    connector._element.spPr.append(element(f"<a:ln>{heads}</a:ln>"))
    slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 1, 1)
    assert blocks(deck) == ["Order", "Ship", f"[connector: {line}]"]


def test_what_has_no_text_is_marked_and_counted():
    deck, slide = one_slide()
    add_picture(slide, "Our\nshop")
    add_picture(slide, "", top=3)._element[0][2].append(element("<a:videoFile/>"))
    add_frame(slide, '<mc:AlternateContent><mc:Choice><p:oleObj name="Worksheet"/></mc:Choice></mc:AlternateContent>')
    add_frame(slide, '<c:chart r:id="gone"/>')
    add_xml(slide, "<mc:AlternateContent><mc:Choice><p:contentPart/></mc:Choice></mc:AlternateContent>")
    slide._element[0].insert(0, element("<p:bg><p:bgPr><a:blipFill/></p:bgPr></p:bg>"))
    assert blocks(deck) == [
        "[picture: Our shop]",
        "[video]",
        "[embedded object: Worksheet]",
        "[chart]",
        "[ink drawing]",
        "[picture: the slide's background]",
    ]
    assert convert(saved(deck)).left_out == ["2 pictures", "1 video", "1 embedded object", "1 chart", "1 ink drawing"]


def test_sections_notes_and_older_comments():
    deck, slide = one_slide(TITLE_ONLY, "Costs")
    slide.notes_slide.notes_text_frame.text = "Pause here."
    section = f'<p14:section name="Money"><p14:sldIdLst><p14:sldId id="{slide.slide_id}"/></p14:sldIdLst></p14:section>'
    deck.part._element.append(
        element(f"<p:extLst><p:ext><p14:sectionLst>{section}</p14:sectionLst></p:ext></p:extLst>")
    )
    authors = '<p:cmAuthorLst><p:cmAuthor id="0" name="Pat"/><p:cmAuthor id="1" name="Sam"/></p:cmAuthorLst>'
    add_part(deck.part, "commentAuthors", "commentAuthors", authors)
    comments = (
        '<p:cm authorId="0" idx="1"><p:text>Too high.</p:text></p:cm>'
        '<p:cm authorId="0" idx="2"><p:text>Typo.</p:text></p:cm>'
        '<p:cm authorId="1" idx="1"><p:text>Agreed.</p:text>'
        '<p:extLst><p15:parentCm authorId="0" idx="1"/></p:extLst></p:cm>'
    )
    add_part(slide.part, "comment", "comments", f"<p:cmLst>{comments}</p:cmLst>")
    assert blocks(deck) == [
        "[section: Money]",
        "### Costs",
        "Speaker notes:\nPause here.",
        "{>>Pat: Too high.<<}{>>Sam (reply): Agreed.<<}",
        "{>>Pat: Typo.<<}",
    ]


def test_a_threaded_comment_stands_at_its_shape():
    deck, slide = one_slide()
    price = text_box(slide, "Price: 95")
    text_box(slide, "Thanks", top=5)
    add_part(deck.part, "authors", "authors", '<p188:authorLst><p188:author id="{A}" name="Pat"/></p188:authorLst>')
    body = "<p188:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></p188:txBody>".format
    comments = (
        f'<p188:cm authorId="{{A}}">{body("Nice.")}</p188:cm><p188:cm authorId="{{A}}">{body("Long.")}</p188:cm>'
        f'<p188:cm authorId="{{A}}" status="resolved"><ac:deMkLst><ac:spMk id="{price.shape_id}"/></ac:deMkLst>'
        f'<p188:replyLst><p188:reply authorId="{{A}}">{body("Fixed.")}</p188:reply></p188:replyLst>'
        f"{body('Low?')}</p188:cm>"
    )
    add_part(slide.part, "comment", "comments", f"<p188:cmLst>{comments}</p188:cmLst>")
    thread = "{>>Pat (resolved): Low?<<}{>>Pat (reply): Fixed.<<}"
    assert blocks(deck) == ["Price: 95", thread, "Thanks", "{>>Pat: Nice.<<}", "{>>Pat: Long.<<}"]


def test_a_damaged_slide_keeps_its_number_and_the_others_are_read():
    document = convert(with_parts_changed(prices(), lambda _, xml: xml[:-9] if b"Welcome" in xml else xml))
    assert document.text == PRICES.replace("Welcome", "[damaged slide]")
    assert document.left_out == ["1 damaged slide"]
    with pytest.raises(Unreadable, match="damaged"):
        convert(with_parts_changed(prices(), lambda name, xml: None if "slides/" in name else xml))
