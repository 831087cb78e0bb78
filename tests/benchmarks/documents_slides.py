"""Presentations to time: 30 slides of bullets, tables and charts with speaker notes, times the scale."""

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.support.slides import TITLE_AND_BODY, TITLE_ONLY, add_chart, add_table, new_slide, saved, text_box


def _presentation(scale):
    deck = Presentation()
    for number in range(30 * scale):
        title = f"Results of region {number}"
        if number % 10 == 9:
            data = CategoryChartData()
            data.categories = [f"Month {month}" for month in range(12)]
            for year in range(3):
                data.add_series(f"Year {year}", [number + year * month for month in range(12)])
            slide = new_slide(deck, TITLE_ONLY, title)
            add_chart(slide, XL_CHART_TYPE.COLUMN_CLUSTERED, data)
        elif number % 5 == 2:
            slide = new_slide(deck, TITLE_ONLY, title)
            add_table(slide, [[f"{row * column + number} units" for column in range(5)] for row in range(8)])
        else:
            slide = new_slide(deck, TITLE_AND_BODY, title)
            slide.placeholders[1].text = "\n".join(f"Sales of product {item} rose by {number}%" for item in range(6))
        text_box(slide, "Source: the quarterly accounts", top=17.5)
        if number % 2:
            slide.notes_slide.notes_text_frame.text = f"Say why region {number} grew, and ask for questions."
    return saved(deck)


def builders():
    return {"pptx": _presentation}
