import datetime

import pytest
from pptx.chart.data import BubbleChartData, CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from readroom.formats.documents.slides import convert
from tests.support.slides import add_chart, add_frame, add_part, one_slide, paragraph, saved, shape_xml


def lines(deck):
    return [line for line in convert(saved(deck)).text.split("\n")[1:] if line and not line.startswith("| ---")]


def drawn(kind, data):
    deck, slide = one_slide()
    add_chart(slide, XL_CHART_TYPE[kind], data)
    return lines(deck)


def from_xml(xml):
    deck, slide = one_slide()
    add_frame(slide, f'<c:chart r:id="{add_part(slide.part, "chart", "chart", xml)}"/>')
    return lines(deck)


def by_category(categories, values, number_format="General"):
    data = CategoryChartData(number_format)
    data.categories = categories
    data.add_series("Sales", values)
    return data


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("AREA", "area"),
        ("BAR_STACKED_100", "100% stacked bar"),
        ("COLUMN_STACKED", "stacked column"),
        ("DOUGHNUT", "doughnut"),
        ("LINE", "line"),
        ("PIE", "pie"),
        ("RADAR", "radar"),
    ],
)
def test_kinds_and_a_gap_in_the_data(kind, name):
    expected = [f"[{name} chart]", "| Category | Sales |", "| a | 1.5 |", "| b |  |", "| 007 | -3 |"]
    assert drawn(kind, by_category(["a", "b", "007"], [1.5, None, -3])) == expected


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1234, "0%", "12.34%"),
        (-250.75, "0;0", "-250.75"),
        (1200, '"$"#,##0', "$1,200"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_dates_and_values_lose_nothing_to_their_formats(value, number_format, text):
    data = by_category([datetime.date(2024, 2, 29)], [value], number_format)
    assert drawn("LINE", data)[-1] == f"| 2024-02-29 | {text} |"


def test_titles_and_categories_of_several_levels():
    data = CategoryChartData()
    for year, quarters in (("2024", ["Q3", "Q4"]), ("2025", ["Q1"])):
        category = data.add_category(year)
        for quarter in quarters:
            category.add_sub_category(quarter)
    data.add_series("Sales", [1, 2, 3])
    deck, slide = one_slide()
    chart = add_chart(slide, XL_CHART_TYPE.COLUMN_CLUSTERED, data)
    chart.chart_title.text_frame.text = "Growth"
    chart.value_axis.axis_title.text_frame.text = "Tonnes"
    chart.series[0].points[1].data_label.text_frame.text = "Record"
    shapes = f'<c:userShapes>{shape_xml(paragraph("Unaudited"))}<c:chart r:id="rId1"/></c:userShapes>'
    add_part(chart.part, "shapes", "chartUserShapes", shapes)
    assert lines(deck) == [
        "[column chart: Growth]",
        "Value axis: Tonnes",
        "| Category | Category | Sales | Sales label |",
        "| 2024 | Q3 | 1 |  |",
        "| 2024 | Q4 | 2 | Record |",
        "| 2025 | Q1 | 3 |  |",
        "Unaudited",
    ]


def test_scatter_series_keep_their_own_x_values():
    data = XyChartData()
    data.add_series("A").add_data_point(1, 2)
    data.add_series("B").add_data_point(3, 4)
    deck, slide = one_slide()
    add_chart(slide, XL_CHART_TYPE.XY_SCATTER, data).category_axis.axis_title.text_frame.text = "Age"
    assert lines(deck) == ["[scatter chart]", "X axis: Age", "| X | A |", "| 1 | 2 |", "| X | B |", "| 3 | 4 |"]


def test_bubbles_have_sizes():
    data = BubbleChartData()
    data.add_series("A").add_data_point(1, 2, 30)
    assert drawn("BUBBLE", data) == ["[bubble chart]", "| X | A | A size |", "| 1 | 2 | 30 |"]


def points(*values):
    return "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in enumerate(values))


def series(name, value, more=""):
    categories = f"<c:cat><c:numLit><c:formatCode>d-mmm</c:formatCode>{points(1)}</c:numLit></c:cat>"
    values = f"<c:val><c:numLit>{points(value)}</c:numLit></c:val>"
    return f"<c:ser><c:tx><c:v>{name}</c:v></c:tx>{more}{categories}{values}</c:ser>"


def chart_space(plots):
    return f"<c:chartSpace><c:date1904/><c:chart><c:plotArea>{plots}</c:plotArea></c:chart></c:chartSpace>"


def test_a_stock_chart_combined_with_columns():
    extras = (
        f'<c:trendline><c:trendlineType val="exp"/></c:trendline><c:errBars><c:plus><c:numLit>{points(2)}</c:numLit>'
        f"</c:plus></c:errBars><c:extLst><c15:dlblRangeCache>{points('Peak')}</c15:dlblRangeCache></c:extLst>"
    )
    plots = f"<c:bar3DChart>{series('Volume', 900)}</c:bar3DChart>"
    plots += f"<c:stockChart>{series('High', 12, extras)}{series('Low', '#N/A')}</c:stockChart>"
    assert from_xml(chart_space(plots)) == [
        "[column and stock chart]",
        "Trend line of High: exponential",
        "| Category | Volume (column) | High (stock) | High (stock) label | High (stock) error plus | Low (stock) |",
        "| 1904-01-02 | 900 | 12 | Peak | 2 | #N/A |",
    ]


def test_a_chart_without_a_copy_of_its_data_names_the_cells():
    plot = "<c:pieChart><c:ser><c:val><c:numRef><c:f>Sheet1!B2:B9</c:f></c:numRef></c:val></c:ser></c:pieChart>"
    remark = "The values of Series 1 are in Sheet1!B2:B9, and the chart holds no copy of them."
    assert from_xml(chart_space(plot)) == ["[pie chart]", remark]


def newer_chart(kind, levels, settings=""):
    def level(values):
        return "<cx:lvl>" + "".join(f'<cx:pt idx="{n}">{value}</cx:pt>' for n, value in enumerate(values)) + "</cx:lvl>"

    return from_xml(
        f'<cx:chartSpace><cx:chartData><cx:data id="0"><cx:strDim type="cat">{"".join(map(level, levels))}</cx:strDim>'
        f'<cx:numDim type="val">{level([-5, 7])}</cx:numDim></cx:data></cx:chartData><cx:chart><cx:title><cx:tx>'
        "<cx:txData><cx:v>Cash</cx:v></cx:txData></cx:tx></cx:title><cx:plotArea><cx:plotAreaRegion>"
        f'<cx:series layoutId="{kind}"><cx:dataId val="0"/><cx:layoutPr>{settings}</cx:layoutPr></cx:series>'
        "</cx:plotAreaRegion></cx:plotArea></cx:chart></cx:chartSpace>"
    )


def test_a_waterfall_marks_its_totals():
    found = newer_chart("waterfall", [["Rent", "End"]], '<cx:subtotals><cx:idx val="1"/></cx:subtotals>')
    assert found[0] == "[waterfall chart: Cash]"
    assert found[1:] == ["| Category | Series 1 | Series 1 is a total |", "| Rent | -5 |  |", "| End | 7 | yes |"]


def test_a_treemap_goes_from_branch_to_leaf():
    found = newer_chart("treemap", [["Oslo", "Bergen"], ["Norway", "Norway"]])
    assert found[2:] == ["| Norway | Oslo | -5 |", "| Norway | Bergen | 7 |"]
