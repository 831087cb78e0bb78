"""Tables, paragraphs and reading order, on pages that are drawn in the ways that different programs draw them."""

import textwrap

import pytest

from readroom.formats.documents import markup, pdf
from tests.support.pdf_pages import drawn, glyphs, grid, lines, picture, put, rows

LEFT = "The supplier shall deliver the goods within thirty days of each order, and shall bear the cost of all transport"
RIGHT = "The buyer shall pay for whatever was delivered before the end of the month, and may return what is damaged"
STATEMENT = [["Date", "Entry", "Debit", "Credit"], ["1 Jan", "Rent", "500", ""], ["2 Jan", "Refund", "", "70"]]
STATEMENT += [["3 Jan", "Fee", "7", ""]]
XS = [60, 140, 360, 440]


def read(*pages, **options):
    document = pdf.convert(drawn(*pages, **options))
    assert not any("tables and paragraphs" in item for item in document.left_out)
    return document.text.removeprefix("[page 1]\n").strip("\n")


def wrapped(x, y, text, width=40, **style):
    return lines(x, y, textwrap.wrap(text, width), **style)


def by_column(xs, y, table, pitch=16):
    return "".join(lines(x, y, column, pitch) for x, column in zip(xs, zip(*table, strict=True), strict=True))


@pytest.mark.parametrize("draw", [rows, by_column])
@pytest.mark.parametrize(
    "rules",
    ["", grid([55, 135, 355, 435, 520], [712, 696, 680, 664, 648]), grid([55, 135, 355, 435, 520], [712, 696, 648])],
    ids=["no rules", "all rules", "no rules between entries"],
)
def test_a_table_keeps_its_empty_cells(draw, rules):
    assert read(draw(XS, 700, STATEMENT) + rules) == markup.table(STATEMENT)


@pytest.mark.parametrize("matrix", ["0 1 -1 0 792 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 700"])
def test_a_turned_table(matrix):
    form = rows(XS, 700, STATEMENT) + grid([55, 135, 355, 435, 520], [712, 696, 680, 664, 648])
    assert read(f"{matrix} cm /Form Do", form=form) == markup.table(STATEMENT)


def test_a_long_table_that_is_drawn_column_by_column():
    table = [["Name", "Debit", "Credit"], *([f"Shop {n}", *[str(n), ""][:: 1 if n % 3 else -1]] for n in range(30))]
    assert read(by_column([60, 200, 300], 700, table)) == markup.table(table)


def test_cells_that_wrap_stay_in_their_rows():
    table = [["Case", "Got", "Right"], ["Undo a delete of\na folder", "The attributes and\nACLs are gone", "Back"]]
    table += [["Resume", "Old and new bytes\nare joined with no\nwarning", "The whole file is\nsent"]]
    expected = markup.table([[cell.replace("\n", " ") for cell in row] for row in table])
    assert read(put(60, 722, "Faults", 14) + rows([60, 200, 340], 700, table)) == f"Faults\n\n{expected}"


def test_a_cell_that_wraps_in_a_table_drawn_line_by_line():
    table = [STATEMENT[0], ["1 Jan", "Paid to the landlord for", "500", ""], ["", "the month", "", ""], STATEMENT[2]]
    assert "| 1 Jan | Paid to the landlord for the month | 500 |  |\n| 2 Jan |" in read(rows(XS, 700, table, 14))


def test_figures_on_the_right_come_under_a_heading_on_the_left():
    drawing = rows([60, 200, 340], 700, [["Item", "Debit", "Credit"]])
    drawing += rows([60, 290, 430], 684, [["Rent", "500", ""], ["Refund", "", "70"]])
    assert read(drawing) == markup.table([["Item", "Debit", "Credit"], ["Rent", "500", ""], ["Refund", "", "70"]])


@pytest.mark.parametrize("count", [1, 2])
def test_the_next_page_keeps_a_column_that_it_does_not_use(count):
    rest = [["4 Jan", "Interest", "", "3"], ["5 Jan", "Sale", "", "90"]][:count]
    assert read(rows(XS, 100, STATEMENT), rows(XS, 740, rest)).endswith(f"[page 2]\n{markup.table(rest)}")


def test_merged_cells_a_turned_heading_and_a_picture_in_a_ruled_table():
    drawing = grid([55, 135, 235, 335], [740, 696, 660]) + "135 678 m 335 678 l S\n" + picture(260, 700, 30, 30)
    drawing += put(60, 700, "Team") + "BT /F 11 Tf 0 1 -1 0 160 700 Tm (Name) Tj ET\n" + put(60, 675, "North")
    drawing += rows([140, 240], 683, [["Al", "1"], ["Bo", "2"]], 18)
    assert read(drawing) == markup.table([["Team", "Name", "[picture]"], ["North", "Al", "1"], ["North", "Bo", "2"]])


def test_a_frame_is_not_a_table():
    assert read(grid([50, 300, 560], [720, 600]) + wrapped(60, 700, LEFT)) == LEFT


@pytest.mark.parametrize("order", ["left first", "right first", "line by line"])
def test_columns_come_in_reading_order(order):
    left, right = (textwrap.wrap(text + ".", 36) for text in (LEFT, RIGHT))
    drawings = {
        "left first": lines(60, 700, left) + lines(320, 700, right),
        "right first": lines(320, 700, right) + lines(60, 700, left),
        "line by line": rows([60, 320], 700, zip(left, right, strict=True), 14),
    }
    drawing = put(300, 40, "7") + drawings[order] + put(60, 740, "Terms", 16)
    assert read(drawing) == f"Terms\n\n{LEFT}.\n\n{RIGHT}.\n\n7"


def test_a_paragraph_goes_on_in_the_next_column():
    text = textwrap.wrap(f"{LEFT} while {RIGHT.lower()}.", 40)
    assert read(lines(60, 700, text[:3]) + lines(320, 700, text[3:])) == " ".join(text)


def test_lists_side_by_side_are_not_a_table():
    one, other = ["• Apples", "• Pears", "• Plums"], ["• Oak", "• Ash", "• Elm"]
    assert read(lines(60, 700, one) + lines(320, 700, other)) == "\n".join(one) + "\n\n" + "\n".join(other)


def test_a_picture_stands_in_its_place():
    drawing = put(60, 700, "Above") + put(60, 400, "Below") + picture(60, 550, 99, 50) + picture(60, 500, 99, 50)
    assert read(drawing + picture(300, 700, 9, 9)) == "Above\n\n[picture]\n\nBelow"
    assert pdf.convert(drawn(drawing)).left_out == ["1 picture"]


@pytest.mark.parametrize("pitch", [13, 26])
@pytest.mark.parametrize("font", ["F", "M"])
def test_a_paragraph_is_one_line(pitch, font):
    text = f"{LEFT} to Oslo, Bergen, Trondheim, Stavanger, Kristiansand and Drammen in May. {RIGHT}."
    assert read(wrapped(60, 700, text, 64, pitch=pitch, font=font)) == text


@pytest.mark.parametrize(
    "text",
    [
        ["Anna Lee", "The Old Mill, 12 Harbour Street", "Oslo", "anna@example.org"],
        [f"1. {LEFT[:80]}", f"2. {RIGHT[:80]}", f"• {LEFT[:80]}"],
        ["buy some more milk", "walk the old dog", "call the landlord"],
        [f"Supplier: {LEFT[:80]}", f"Buyer: {RIGHT[:80]}"],
        [f"2024-01-0{day} {LEFT[:80]}" for day in (1, 2, 3)],
        [f"{title} {'.' * 130} 4" for title in ("Terms", "Index")],
        ["total = first + second + third", "share = total / count"],
    ],
    ids=["address", "list", "plain list", "labels", "log", "contents", "code"],
)
def test_lines_that_did_not_wrap_stay_apart(text):
    assert read(lines(60, 700, text)) == "\n".join(map(str.strip, text))


def test_code_keeps_its_lines_and_spaces():
    code = ["if (ready) {", "    count = 1;     // one", "", "    total = 22;    // two", "}"]
    assert read(lines(60, 700, code, font="M")) == "\n".join(code)


def test_an_indent_starts_a_paragraph():
    drawing = lines(
        60, 700, [LEFT[:88], "and the buyer shall pay for whatever was delivered before the end of the month."]
    )
    assert read(drawing + put(80, 672, "Next comes this.")).endswith("month.\nNext comes this.")


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("docu-", "ment", "document"),
        ("Ef-", "fects", "Effects"),
        ("DIS-", "CLAIMED", "DISCLAIMED"),
        ("Verwal-", "tung", "Verwaltung"),
        ("cost-", "effective", "cost-effective"),
        ("self-", "evident", "self-evident"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("state-of-", "the-art", "state-of-the-art"),
        ("day-to-", "day", "day-to-day"),
        ("--check-", "out", "--check-out"),
        ("pages 10-", "12", "pages 10-12"),
        ("NATO-", "EU", "NATO-EU"),
        ("qz_a-", "bq", "qz_a-bq"),
        ("https://a.org/docu-", "ment", "https://a.org/docu-ment"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("re-sign or re-", "sign", "re-sign or re-sign"),
        ("tantivy or tan-", "tivy", "tantivy or tantivy"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(end, start, whole):
    assert read(lines(60, 700, [f"See the {end}", f"{start} here."])) == f"See the {whole} here."


def test_a_doubtful_hyphen_goes_by_the_rest_of_the_document():
    long_page, doubtful = wrapped(60, 700, f"{LEFT}. " * 20, 90), lines(60, 700, ["They will re-", "cover it."])
    assert "re-cover" in read(long_page, doubtful)
    assert "recover" in read(long_page, doubtful, lines(60, 700, ["The docu-", "ment."]))


def test_raised_and_lowered_text():
    drawing = "BT /F 12 Tf 60 700 Td (10) Tj /F 8 Tf 4 Ts (6) Tj /F 12 Tf 0 Ts ( of H) Tj /F 8 Tf -2 Ts (2) Tj "
    drawing += "/F 12 Tf 0 Ts (O at $400) Tj /F 8 Tf 4 Ts (Q) Tj ET"
    assert read(drawing) == "10⁶ of H₂O at $400^(Q)"


def test_struck_and_hidden_text_is_marked():
    drawing = put(60, 700, "Due in") + put(96, 700, "30") + put(112, 700, "90 days") + "96 703 m 108 703 l S\n"
    drawing += "112 698 m 150 698 l S\n" + put(700, 650, "cropped") + "3 Tr " + put(60, 600, "not shown")
    assert read(drawing) == "Due in ~~30~~ 90 days\n\n[hidden: cropped]\n\n[hidden: not shown]"


def test_a_dropped_capital_belongs_to_its_word():
    assert read(put(60, 672, "O", 48) + lines(99, 700, ["nce upon a time there", "was a king."])).startswith(
        "Once upon"
    )


def test_letters_that_are_spaced_out_make_a_word():
    drawing = "".join(put(60 + 11 * index, 700, letter) for index, letter in enumerate("BASE"))
    assert read(drawing + put(60, 600, LEFT[:40])).startswith("BASE\n")


def test_accents_that_are_drawn_apart():
    assert read("BT /F 11 Tf 60 700 Td [(caf) -110 (\\264) 445 (e l`a)] TJ ET") == "café l`a"


@pytest.mark.parametrize(
    ("meanings", "text"),
    [(["o", "ﬃ", "c", "e"], "office"), (["⼈", "⼝"], "人口"), (["a", "😀"], "a😀"), (["a", "b", "\x01"], "ab\ufffd")],
)
def test_glyphs_read_as_they_are_typed(meanings, text):
    assert read(glyphs(60, 700, range(1, len(meanings) + 1)), meanings=meanings) == text


def test_chinese_that_is_written_downwards():
    text = "春眠不觉晓处处闻啼鸟"
    drawing = "".join(glyphs(300 - 16 * (n // 5), 700 - 12 * (n % 5), [n + 1], 12) for n in range(10))
    assert read(drawing, meanings=text) == text


def test_an_emoji_in_hebrew():
    assert read(glyphs(60, 700, [3, 2, 1]), meanings=["א", "😀", "ב"]) == "א😀ב"


def test_a_table_from_right_to_left():
    drawing = glyphs(300, 700, [2, 1]) + glyphs(200, 700, [4, 3]) + glyphs(300, 684, [3, 1]) + put(200, 684, "15")
    assert read(drawing, meanings="אבגד") == markup.table([["אב", "גד"], ["אג", "15"]])


def test_a_page_of_scattered_labels_loses_none():
    labels = [f"P{number}" for number in range(240)]
    drawing = "".join(put(30 + n * 97 % 550, 770 - n * 3, label, 1 + n % 2) for n, label in enumerate(labels))
    assert set(labels) <= set(read(drawing).replace("<br>", " ").split())


def test_the_end_of_a_paragraph_and_a_numbered_heading_are_no_table():
    drawing = lines(60, 700, ["All was measured on one core of the same"])
    drawing += put(60, 686, "CPU") + put(88, 686, "@2.45 GHz.")
    text = read(drawing + put(60, 656, "5.1") + put(89, 656, "Choice of parameters"))
    assert "|" not in text and "5.1 Choice of parameters" in text
