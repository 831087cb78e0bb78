from readroom.formats.documents.workbook import convert
from tests.support.workbooks import written


def test_prompts_and_conditional_units_are_said_to_be_left_out():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write("A1", 5)
        sheet.data_validation("A1", {"validate": "any", "input_message": "In tonnes"})
        for code in ('0" kg"', "0.00"):
            style = book.add_format({"num_format": code})
            sheet.conditional_format("A1", {"type": "cell", "criteria": ">", "value": 1, "format": style})

    assert convert(written(fill)).left_out == ["1 conditional number format", "1 input prompt"]
