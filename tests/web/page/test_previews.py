"""Each kind of file as a person sees it."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import slides, word_files, workbooks
from tests.support.documents import pdf
from tests.support.secrets import TOKEN, leaked
from tests.support.server import write_tree
from tests.support.word_files import cell, docx, paragraph, row, table

GUIDE = """---
title: Guide
---
# Set **up**

See [the notes](../notes/a%20b.txt), [a site](https://example.com/), [a trap](javascript:alert(1)) and
![a chart](https://example.com/chart.png).[^1]

<script>alert(2)</script> <img src=x onerror=alert(3)>

3. third

| Name | Size |
|---|--:|
| `a` | 1 |

```python
def main(): pass
```

[^1]: Ibid.
"""


def rows_of(page):
    return page.locator(".prose tr").evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


def test_markdown_is_laid_out_and_never_runs_or_fetches(page, server, visit):
    write_tree(server.root, {"docs/guide.md": GUIDE, "notes/a b.txt": "the linked words"})
    visit("file?path=docs/guide.md")
    prose = page.locator(".prose")
    expect(prose.locator("h1 strong")).to_have_text("up")
    expect(prose.locator("ol")).to_have_attribute("start", "3")
    expect(prose.locator("pre [data-kind=name]")).to_have_text("main")
    for written in ("title: Guide", "<script>alert(2)</script>", "[^1]: Ibid."):
        expect(prose).to_contain_text(written)
    expect(prose.locator("a[href]")).to_have_text(["the notes", "a site", "[picture: a chart]"])
    expect(prose.locator("script, img")).to_have_count(0)
    assert rows_of(page) == [["Name", "Size"], ["a", "1"]]
    page.get_by_role("link", name="Source").click()
    expect(page.locator(".line")).to_have_text(GUIDE.splitlines())
    page.go_back()
    page.get_by_role("link", name="the notes").click()
    expect(page.locator(".line")).to_have_text("the linked words")


def test_a_document_keeps_its_characters_and_shows_its_marks(page, server, visit):
    body = (
        paragraph("2*3*4 is __not__ <b>bold</b>")
        + paragraph("# no heading")
        + paragraph("Pay in ", word_files.tracked("ins", "60"), " days", word_files.run(" quietly", "<w:vanish/>"))
        + table(row(cell("Item"), cell("Cost")), row(cell("a|b"), cell("5")))
    )
    write_tree(server.root, {"deal.docx": docx(body)})
    visit("file?path=deal.docx")
    expect(page.locator(".prose p").first).to_have_text("2*3*4 is __not__ <b>bold</b>")
    expect(page.locator(".prose p").nth(1)).to_have_text("# no heading")
    expect(page.locator(".prose ins")).to_have_text("60")
    expect(page.locator("[data-kind=aside]")).to_have_text("hidden: quietly")
    assert rows_of(page) == [["Item", "Cost"], ["a|b", "5"]]


def show_everything(page):
    more = page.get_by_role("button", name="Show more")
    expect(more).to_be_visible()
    while more.is_visible():
        more.click()
        expect(page.locator(".loading")).to_have_count(0)


def test_a_workbook_has_a_table_for_each_sheet(page, server, visit):
    def fill(book):
        book.add_worksheet("Summary").write_row(0, 0, ["Total", 7])
        orders = book.add_worksheet("Orders")
        for number in range(600):
            orders.write_row(number, 0, [f"order {number}", "x" * 100])

    write_tree(server.root, {"book.xlsx": workbooks.written(fill)})
    visit("file?path=book.xlsx")
    expect(page.get_by_role("cell", name="Total")).to_be_visible()
    assert rows_of(page) == [["", "A", "B"], ["1", "Total", "7"]]
    page.get_by_role("link", name="Orders").click()
    show_everything(page)
    assert rows_of(page) == [["", "A", "B"], *([str(n + 1), f"order {n}", "x" * 100] for n in range(600))]
    page.goto(f"{server.url}/#file?path=book.xlsx&line=590&mark=order")
    expect(page.locator(".wanted mark")).to_be_in_viewport()
    line_590 = server.owner.call("read_file", path="book.xlsx", offset=590, limit=1).text.splitlines()[-1]
    expect(page.locator(".wanted td").first).to_have_text(line_590.split(" | ")[1])


def test_a_long_csv_is_one_table_though_its_fields_hold_line_ends(page, server, visit):
    records = [[f"r{number}", f"one;\n{'two ' * 20}\nthree"] for number in range(900)]
    write_tree(server.root, {"list.csv": "".join(f'{name};"{text}"\r\n' for name, text in records)})
    visit("file?path=list.csv")
    show_everything(page)
    assert [cells[1:] for cells in rows_of(page)] == records


def test_slides_go_by_number(page, server, visit):
    deck, slide = slides.one_slide()
    slides.text_box(slide, "Opening words")
    for words in ("Middle words", "Closing words"):
        slides.text_box(slides.new_slide(deck), words)
    write_tree(server.root, {"talk.pptx": slides.saved(deck)})
    visit("file?path=talk.pptx")
    expect(page.locator(".prose")).to_have_text("Slide 1Opening words")
    page.get_by_label("Slide number").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".prose")).to_have_text("Slide 3Closing words")


def test_a_pdf_keeps_its_page_between_pages_and_text(page, server, visit):
    write_tree(server.root, {"report.pdf": pdf([["Opening words"], ["Middle"], ["Closing words"]])})
    visit("file?path=report.pdf")
    expect(page.get_by_role("button", name="Previous")).to_be_disabled()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_alt_text("Page 2")).not_to_have_js_property("naturalWidth", 0)
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("Page 3")).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_role("link", name="Text").click()
    expect(page.locator(".prose")).to_contain_text("Closing words")
    page.get_by_role("link", name="Pages").click()
    expect(page.get_by_alt_text("Page 3")).to_be_visible()
    page.reload()
    expect(page.get_by_alt_text("Page 3")).to_be_visible()


def test_a_pdf_with_a_secret_on_any_page_is_text_alone(page, server, visit):
    write_tree(server.root, {"keys.pdf": pdf([["Harmless"], [f"token {TOKEN}"]])})
    visit("file?path=keys.pdf")
    expect(page.get_by_role("list", name="About this preview")).to_contain_text("This PDF holds a secret")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".prose")).to_contain_text("token [secret]")
    expect(page.get_by_role("link", name="Pages")).to_have_count(0)
    assert leaked(page.content()) == []


def test_a_tall_clear_picture_has_a_light_ground_and_its_full_size_on_request(page, server, visit):
    Image.new("LA", (1280, 9000)).save(server.root / "tall.png")
    page.emulate_media(color_scheme="dark")
    visit("file?path=tall.png")
    expect(page.get_by_text("1280 × 9000 pixels")).to_be_visible()
    expect(page.get_by_alt_text("tall.png")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_role("link", name="Full size").click()
    expect(page.get_by_alt_text("tall.png")).to_have_js_property("clientHeight", 9000)


def test_another_encoding_can_be_chosen(page, server, visit):
    words = "Привет, это письмо о том, как мы работаем вместе."
    write_tree(server.root, {"letter.txt": words.encode("cp1251")})
    visit("file?path=letter.txt")
    expect(page.get_by_role("list", name="About this preview")).to_contain_text("is a guess")
    page.get_by_label("Encoding").select_option("cp1252")
    expect(page.locator(".line")).to_have_text(words.encode("cp1251").decode("cp1252"))


@pytest.mark.slow
def test_a_50_mb_log_has_its_end_any_line_earlier_lines_and_a_search(page, server, visit):
    write_tree(server.root, {"big.log": "".join(f"entry {n:06} {'.' * 87}\n" for n in range(1, 500_001))})
    visit("file?path=big.log")
    page.get_by_role("button", name="End").click()
    expect(page.get_by_text("entry 500000")).to_be_in_viewport()
    page.get_by_label("Go to line").fill("250000")
    page.keyboard.press("Enter")
    expect(page.locator(".wanted")).to_have_text(re.compile("^entry 250000"))
    expect(page.locator(".wanted")).to_be_in_viewport()
    page.get_by_role("button", name="Earlier lines").click()
    expect(page.get_by_text("entry 249700")).to_be_attached()
    numbers = [int(text.split()[1]) for text in page.locator(".line").all_text_contents()]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    page.get_by_role("searchbox", name="Search in this file").fill("entry 400123")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="entry 400123").click()
    expect(page.locator(".wanted mark")).to_be_in_viewport()
    (server.root / "big.log").unlink()
