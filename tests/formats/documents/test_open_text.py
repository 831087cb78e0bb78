"""OpenDocument text. What LibreOffice saves from Word's features is in test_word_processors.py."""

import pytest

from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.open_text import convert
from tests.support.open_text_files import content, odt, p, tag


def lines(*body, **more):
    return [line for line in convert(odt("".join(body), **more)).text.split("\n") if line]


def text_style(name, **properties):
    return tag("style_style", tag("style_text_properties", **properties), style_name=name, style_family="text")


def number_level(level, number_format, kind="text_list_level_style_number", **more):
    return tag(kind, text_level=level, style_num_format=number_format, **more)


def items(*contents, **attributes):
    entries = (each if each.startswith("<text:list-") else tag("text_list_item", each) for each in contents)
    return tag("text_list", *entries, **attributes)


def frame(*contents):
    return tag("draw_frame", *contents)


def annotation(author, text, **attributes):
    return tag("office_annotation", tag("dc_creator", author), tag("dc_date", "2024"), p(text), **attributes)


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (" a \n b<text:s text:c='2'/>c<text:tab/>d<text:line-break/>e\u00adf", "a b  c\td\nef"),
        ("H<text:span text:style-name='down'>2</text:span>O<text:span text:style-name='up'>+</text:span>", "H₂O⁺"),
        (tag("text_span", "two words", text_style_name="title"), "Two Words"),
        (tag("text_span", "LOUD", text_style_name="small"), "loud"),
        (tag("text_a", "a", xlink_href="#top") + tag("text_a", "b", xlink_href="http://x/"), "a[b](http://x/)"),
        (tag("text_ruby", tag("text_ruby_base", "東"), tag("text_ruby_text", "とう")), "東(とう)"),
        (tag("text_date", "1 May") + tag("text_variable_set", "7", text_display="none"), "1 May"),
        (tag("text_hidden_text", text_is_hidden="true", text_string_value="a"), "[hidden: a]"),
        (tag("text_hidden_paragraph", text_is_hidden="true") + "a", "[hidden: a]"),
        (tag("text_placeholder", "Name"), "[placeholder: Name]"),
        ("a" + tag("draw_g", tag("draw_rect", p("box"))) + frame() + "b", "ab\n\nbox"),
        (frame(tag("draw_image"), tag("draw_image"), tag("svg_desc", "Barn")), "[picture: Barn]"),
        (tag("draw_line", p()) + tag("draw_path", tag("svg_title", "Arrow")), "[drawn shape: Arrow]"),
        (frame(tag("draw_object_ole"), tag("draw_image")), "[embedded object]"),
        (frame(tag("draw_object", "<math><msqrt><mi>x</mi></msqrt></math>")), r"$\sqrt{x}$"),
    ],
)
def test_paragraphs(contents, expected):
    styles = text_style("up", style_text_position="33% 58%") + text_style("down", style_text_position="sub")
    styles += text_style("title", fo_text_transform="capitalize") + text_style("small", fo_text_transform="lowercase")
    assert convert(odt(p(contents), styles)).text == expected + "\n"


def test_lists_continue_restart_and_nest():
    levels = number_level(1, "I", style_num_suffix=".") + number_level(2, "a", text_display_levels=2)
    assert lines(
        items(
            tag("text_list_header", p("Intro")), p("a") + p("more") + items(p("b")), text_style_name="L", xml_id="one"
        ),
        items(p("c"), text_style_name="L", text_continue_list="one"),
        items(p("d"), text_style_name="L", text_continue_numbering="true"),
        items(p("e"), tag("text_list_item", p("f"), text_start_value=9), text_style_name="L"),
        tag("text_numbered_paragraph", p("g"), text_style_name="L", text_list_id="one"),
        items(tag("text_soft_page_break") + p("h")),
        styles=tag("text_list_style", levels, style_name="L"),
    ) == ["  Intro", "I. a", "  more", "  I.a b", "II. c", "III. d", "I. e", "IX. f", "IV. g", "- h"]


def test_headings_take_their_numbers_from_the_outline():
    outline = tag("text_outline_style", number_level(1, "1", "text_outline_level_style", style_num_prefix="Part "))
    headings = (tag("text_h", tag("text_number", "stale"), "x", text_outline_level=level) for level in (1, 2, 1))
    assert lines(*headings, styles=outline) == ["# Part 1 x", "## x", "# Part 2 x"]


def test_indexes_show_their_entries_and_hidden_sections_are_marked():
    index = tag("text_table_of_content_source", p("template")) + tag("text_index_body", p("Scope"))
    hidden = tag("text_section", p("a"), text_display="none")
    assert lines(tag("text_table_of_content", index), hidden) == ["Scope", "[hidden: a]"]


def test_repeated_cells_are_written_out_within_a_limit():
    def table(repeats):
        cell = tag("table_table_cell", p("a"), table_number_columns_repeated=repeats)
        row = tag("table_table_row", cell, table_number_rows_repeated=repeats)
        return tag("table_table", tag("table_table_header_rows", row))

    assert lines(frame(table(2))) == ["| a | a |", "| --- | --- |", "| a | a |"]
    with pytest.raises(TooLarge, match="table of more than"):
        lines(table(100_000))


def test_changes_may_span_paragraphs():
    def region(name, kind, *removed):
        record = tag(kind, tag("office_change_info", tag("dc_creator", "Pat")), *removed)
        return tag("text_changed_region", record, text_id=name)

    def between(name, text):
        return tag("text_change_start", text_change_id=name) + text + tag("text_change_end", text_change_id=name)

    regions = region("d", "text_deletion", p("b "), p("c")) + region("i", "text_insertion")
    body = tag("text_tracked_changes", regions, region("f", "text_format_change"))
    body += p("a", tag("text_change", text_change_id="d"), between("i", "d</text:p><text:p>e"), between("f", "f"))
    document = convert(odt(body))
    assert document.text == "a{--b ¶c--}{++d¶++}{>>Pat<<}\n\n{++e++}{>>Pat<<}f\n"
    assert document.left_out == ["1 tracked formatting change"]


def test_a_comment_and_its_reply_stand_at_the_end_of_their_range():
    thread = annotation("Pat", "High.", office_name="a") + annotation("Al", "Yes.", loext_parent_name="a")
    assert lines(
        p(thread, "Rent", tag("office_annotation_end", office_name="a"), " is", annotation("Cy", "Here."))
    ) == ["Rent{>>Pat: High.<<}{>>Al (reply): Yes.<<} is{>>Cy: Here.<<}"]


def test_form_controls_show_their_state():
    options = tag("form_option", form_label="Basic") + tag(
        "form_option", form_label="Gold", form_current_selected="true"
    )
    controls = (
        tag("form_checkbox", form_id=0, form_label="Yes", form_current_state="checked"),
        tag("form_radio", form_id=1, form_label="No"),
        tag("form_listbox", options, form_id=2),
        tag("form_text", form_id=3, form_current_value="typed"),
        tag("form_password", form_id=4, form_value="sesame"),
    )
    shown = " ".join(tag("draw_control", draw_control=name) for name in range(5))
    assert lines(tag("office_forms", *controls), p(shown)) == ["☒ Yes ☐ No Gold typed"]


def test_a_chart_gives_its_data():
    row = tag("table_table_row", tag("table_table_cell", p("North")), tag("table_table_cell", p("41")))
    chart = tag("chart_chart", tag("chart_title", p("Sales")), tag("table_table", row), chart_class="chart:circle")
    parts = {"Object 1/content.xml": content(tag("office_chart", chart))}
    found = lines(p(frame(tag("draw_object", xlink_href="./Object 1"))), parts=parts)
    assert found[:2] == ["[pie chart: Sales]", "| North | 41 |"]


def test_only_the_page_styles_in_use_give_their_headers():
    def page(name, margin, **more):
        return tag("style_master_page", tag(margin, p(name)), style_name=name, **more)

    pages = page("Standard", "style_header") + page("Cover", "style_header_first", style_next_style_name="Rest")
    styles = tag("style_style", style_name="Start", style_family="paragraph", style_master_page_name="Cover")
    found = lines(p("a", text_style_name="Start"), styles=styles, pages=pages + page("Rest", "style_footer"))
    assert found == ["[first-page header: Cover]", "a", "[footer: Rest]"]


def test_an_encrypted_file_says_so():
    with pytest.raises(Unreadable, match="encrypted"):
        convert(odt("", parts={"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}))
