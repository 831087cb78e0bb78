import pytest
from playwright.sync_api import expect

from tests.support.documents import pdf
from tests.support.server import write_tree
from tests.support.word_files import docx, paragraph

PHONE = {"width": 375, "height": 667}


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")


def found_in(page, section, what):
    return page.get_by_role("region", name=section).locator(what)


def test_names_and_text_and_the_switches(page, server, visit):
    files = {"logs/run.log": "a Needle (1)\n", "needle.md": "needle\n", ".gitignore": "out\n", "out/x": "needle"}
    write_tree(server.root, files)
    visit()
    search(page, "needle")
    titles, marks = found_in(page, "Exact text", "h3"), found_in(page, "Exact text", "mark")
    expect(found_in(page, "Names", "bdi")).to_have_text(["needle.md"])
    expect(marks).to_have_text(["Needle", "needle"])
    expect(found_in(page, "Exact text", ".note")).to_contain_text("“Include ignored files” adds")
    page.get_by_label("Include ignored files").check()
    expect(titles).to_have_text(["logs/run.log", "needle.md", "out/x"])
    page.get_by_label("Match case").check()
    expect(titles).to_have_text(["needle.md", "out/x"])
    search(page, "Needle (")
    expect(page.get_by_text("No name matches.")).to_be_visible()
    page.get_by_label("Regular expression").check()
    expect(page.get_by_role("alert")).to_contain_text("not a regular expression")
    search(page, r"N\w+ \(\d")
    expect(marks).to_have_text(["Needle (1"])


def test_what_is_typed_is_taken_literally_unless_it_is_a_glob_that_finds_something(page, server, visit):
    names = ["app/[id].js", "app/{a,b}?.js", "app/a*b"]
    write_tree(server.root, dict.fromkeys(names, "") | {"app/id.py": "def f(*args, **kwargs): pass"})
    visit()
    typed_and_found = {
        "[id]": "[id].js",
        "*.py": "id.py",
        "{a,b}?": "{a,b}?.js",
        "pp/id": "id.py",
        "[id].js ": "[id].js",
    }
    for typed, found in typed_and_found.items():
        search(page, typed)
        expect(found_in(page, "Names", "bdi")).to_have_text([f"app/{found}"])
    search(page, "def f(*args, **kwargs)")
    expect(found_in(page, "Exact text", "mark")).to_have_text("def f(*args, **kwargs)")
    expect(page.get_by_text("No name matches.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_hits_fold_by_file(page, server, visit):
    write_tree(server.root, {"a.log": "timeout again\n" * 5000, "z.txt": "one timeout"})
    visit("search?q=timeout")
    expect(found_in(page, "Exact text", "h3")).to_have_text(["a.log5,000 lines", "z.txt"])
    expect(found_in(page, "Exact text", ".line")).to_have_count(4)
    page.get_by_role("button", name="More in this file").click()
    expect(found_in(page, "Exact text", ".line")).to_have_count(104)


def test_the_same_box_finds_a_topic(page, server, visit):
    write_tree(server.root, {"leave.md": "# Leave\n\nStaff may carry five days of holiday over.\n", "x.md": "Other."})
    visit()
    search(page, "carrying holidays over")
    expect(page.get_by_text("No file contains that.")).to_be_visible()
    found_in(page, "On this topic", ".passage").click()
    expect(page.locator(".prose")).to_contain_text("five days")


FILLER = "Words that say nothing much, at some length. "
HAYSTACKS = {
    "deal.docx": lambda: docx(paragraph(FILLER * 20) * 90 + paragraph(FILLER * 60 + "the Golden clause")),
    "wide.log": lambda: ("x" * 5000 + "\n") * 40 + "x" * 4000 + " the Golden clause\n" + "end\n" * 90,
    "one-line.txt": lambda: "x " * 200_000 + "the Golden clause" + " x" * 50_000,
    "notes.md": lambda: f"{FILLER * 20}\n\n" * 90 + "- the Golden clause\n",
    "rows.csv": lambda: "a,b\n" * 900 + "the Golden clause,b\n",
    "paper.pdf": lambda: pdf([[FILLER]] * 3 + [[FILLER] * 50 + ["the Golden clause"]]),
}


@pytest.mark.parametrize("name", HAYSTACKS)
def test_a_hit_opens_in_view_and_marked_on_a_phone(page, server, visit, name):
    write_tree(server.root, {name: HAYSTACKS[name]()})
    page.set_viewport_size(PHONE)
    visit("search?q=golden+clause")
    found_in(page, "Exact text", ".line").click()
    expect(page.locator(".preview mark")).to_have_text("Golden clause")
    expect(page.locator(".preview mark")).to_be_in_viewport()
