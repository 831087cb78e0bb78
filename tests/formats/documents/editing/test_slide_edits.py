import io

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_CONNECTOR

from readroom.errors import Refusal
from readroom.formats.documents.slides import convert
from tests.support.office_edits import bold_text, by_libreoffice, changed_parts, edited, part, words_in
from tests.support.slides import (
    TITLE_AND_BODY,
    add_chart,
    add_table,
    add_xml,
    new_slide,
    one_slide,
    paragraph,
    run,
    saved,
    shape_xml,
    text_box,
    with_parts_changed,
)


@pytest.fixture(scope="module")
def deck():
    deck, slide = one_slide(TITLE_AND_BODY, "Results")
    slide.placeholders[1].text = "Sales rose\nCosts fell"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    slide = new_slide(deck)
    add_xml(slide, shape_xml(paragraph(run("Up ") + run("ten points", 'b="1"') + "<a:br/>" + run("this year"))))
    add_table(slide, [["Region", "Sum"], ["North", "12"], ["South", ""]])
    date = '<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="datetime1"><a:t>Monday</a:t></a:fld>'
    add_xml(slide, shape_xml(paragraph(date), top=12, identifier=91))
    add_xml(slide.slide_layout, shape_xml(paragraph("Confidential"), top=18))
    slide = new_slide(deck)
    boxes = text_box(slide, "Draft"), text_box(slide, "Review", left=12)
    connector = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 1, 1)
    connector.begin_connect(boxes[0], 3)
    connector.end_connect(boxes[1], 1)
    figures = CategoryChartData()
    figures.categories = ["Apples"]
    figures.add_series("Sold", [3])
    add_chart(slide, XL_CHART_TYPE.PIE, figures)
    return saved(deck)


# old_text, new_text, and a word that only the result has.
CASES = [
    ("### Results", "### Findings", "Findings"),
    ("- Sales rose\n- Costs fell", "- Sales soared\n- Costs fell", "soared"),
    ("- Costs fell", "- Costs fell\n- Staff stayed", "Staff"),
    ("- Sales rose", "- Hiring began\n- Sales rose", "Hiring"),
    ("- Costs fell", "- Costs fell\nUnbulleted", "Unbulleted"),
    ("- Sales rose\n- Costs fell", "- Costs sank", "sank"),
    ("- Costs fell", "- Costs fell\n  - Mostly rent", "Mostly"),
    ("Up ten", "Firstly\nSecondly\nUp ten", "Secondly"),
    ("Speak slowly", "Speak up\nSmile", "Smile"),
    ("Up ten points\nthis year", "Down six points\nthis month", "month"),
    ("points\nthis", "points\nagain\nthis", "again"),
    ("points\nthis year", "percent", "percent"),
    ("| South |  |", "| South | 777 |\n| West | 9 |", "777"),
    ("| North | 12 |\n| South |", "| Southern |", "Southern"),
]


@pytest.mark.parametrize(("old", "new", "_"), CASES)
def test_the_deck_then_reads_as_the_edit_says_and_one_part_has_changed(deck, old, new, _):
    result = edited(deck, old, new)
    assert convert(result).text == convert(deck).text.replace(old, new)
    assert len(changed_parts(deck, result)) == 1


def test_libreoffice_shows_every_edit(deck, tmp_path):
    before, *after = by_libreoffice([deck, *(edited(deck, *case[:2]) for case in CASES)], "pptx", "fodp", tmp_path)
    for (_, _, word), root in zip(CASES, after, strict=True):
        assert words_in(root).count(word) > words_in(before).count(word)


def test_formats_are_kept(deck):
    assert bold_text(part(edited(deck, "Up ten points", "Down six points"), "ppt/slides/slide2.xml")) == "six points"


def test_an_emptied_shape_keeps_a_paragraph(deck):
    result = Presentation(io.BytesIO(edited(deck, "- Sales rose\n- Costs fell\n\n", "")))
    assert [each.text for each in result.slides[0].placeholders[1].text_frame.paragraphs] == [""]


@pytest.mark.parametrize("every", [False, True])
def test_a_connector_follows_its_shape(deck, every):
    old, new = ("Draft", "Sketch") if every else ("\nDraft\n", "\nSketch\n")
    assert "[connector: Sketch — Review]" in convert(edited(deck, old, new, every=every)).text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Confidential", "Public", "layout or master"),
        ("Speak slowly", "Speak slowly\n# Heading", "no format to give"),
        ("Apples", "Pears", "in a chart"),
        ("Monday", "Friday", "result of a field"),
        ("## Slide 2", "## Slide 9", "mark that reading adds"),
        ("| Region | Sum |\n| --- | --- |\n| North | 12 |\n| South |  |", "", "keep one row"),
    ],
)
def test_what_cannot_be_done_safely_is_refused(deck, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        edited(deck, old, new, every=True)


def test_tracking_and_protected_decks_are_refused(deck):
    with pytest.raises(Refusal, match="no tracked changes"):
        edited(deck, "Results", "x", track="Kim")
    end = b"</p:presentation>"
    protected = with_parts_changed(deck, lambda _, content: content.replace(end, b"<p:modifyVerifier/>" + end))
    with pytest.raises(Refusal, match="protected"):
        edited(protected, "Results", "x")
