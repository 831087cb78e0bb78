"""Browsing, searching and previewing."""

import re

from PIL import Image
from playwright.sync_api import expect

from tests.support.documents import pdf
from tests.support.server import write_tree


def names(page):
    return page.locator(".entries bdi")


def test_browsing(page, server, visit):
    files = {"a10.txt": "", "a2.txt": "", ".env": "KEY=1", "src/main.py": "first\r\n\r\nthird\r\n"}
    write_tree(server.root, files)
    visit()
    expect(names(page)).to_have_text(["src", "a2.txt", "a10.txt"])
    page.get_by_role("link", name="src").click()
    page.get_by_role("link", name="main.py").click()
    expect(page.locator(".line")).to_have_text(["first", "", "third"])
    expect(page.locator(".bar")).to_have_text("UTF-8 · 16 B · 3 lines")
    page.go_back()
    expect(names(page)).to_have_text(["main.py"])
    page.get_by_role("heading").get_by_role("link", name="Files").click()
    page.get_by_role("link", name="a2.txt").click()
    expect(page.get_by_text("This file has no text in it")).to_be_visible()


def test_a_refusal_is_worded_for_a_person(page, server, visit):
    write_tree(server.root, {".env": "KEY=1"})
    visit("file?path=.env")
    expect(page.get_by_role("alert")).to_contain_text("Access to .env is denied")
    expect(page.get_by_role("main")).not_to_contain_text("list_files")
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".notice")).to_contain_text("denied")


def test_a_large_folder_comes_in_pages(page, server, visit):
    expected = [f"{number:03}.txt" for number in range(520)]
    write_tree(server.root, dict.fromkeys(expected, ""))
    visit()
    page.get_by_role("button", name="Show more").click()
    expect(names(page)).to_have_text(expected)


def test_a_long_text_comes_in_pages_that_add_up(page, server, visit):
    lines = ["start", "é" * 20_000, *(f"line {number} {'.' * 90}" for number in range(300))]
    write_tree(server.root, {"long.txt": "\n".join(lines)})
    visit("file?path=long.txt")
    more, last = page.get_by_role("button", name="Show more"), page.get_by_text(lines[-1])
    expect(more).to_be_visible()
    while more.is_visible():
        more.click()
        expect(more.or_(last)).to_be_visible()
    assert page.locator(".line").all_text_contents() == lines


def test_searching(page, server, visit):
    log = "".join(f"line {number}\n" for number in range(1, 50)) + "a Needle (1)\n"
    write_tree(server.root, {"logs/run.log": log, "needle.md": "needle\n", ".gitignore": "out\n", "out/x": "needle"})
    visit()
    page.get_by_role("searchbox").fill("needle")
    page.keyboard.press("Enter")
    expect(names(page)).to_have_text(["needle.md"])
    expect(page.locator("mark")).to_have_text(["Needle", "needle"])
    expect(page.locator(".note")).to_contain_text("“Include ignored files” adds")
    page.get_by_label("Include ignored files").check()
    expect(page.locator(".matches h3")).to_have_text(["logs/run.log", "needle.md", "out/x"])
    page.get_by_label("Match case").check()
    expect(page.locator(".matches h3")).to_have_text(["needle.md", "out/x"])

    page.get_by_role("searchbox").fill("Needle (")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No name matches.")).to_be_visible()
    page.get_by_label("Regular expression").check()
    expect(page.get_by_role("alert")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="a Needle (1)").click()
    expect(page.locator(".wanted")).to_have_attribute("data-number", "50")
    page.get_by_role("link", name="From the start").click()
    expect(page.locator(".line")).to_have_count(50)


def test_names_are_searched_literally_unless_there_is_a_star(page, server, visit):
    write_tree(server.root, dict.fromkeys(["app/[id].js", "app/{a,b}?.js", "app/id.py"], ""))
    visit()
    for typed, found in {"[id]": "[id].js", "*.py": "id.py", "{a,b}?": "{a,b}?.js", "pp/id": "id.py"}.items():
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        expect(names(page)).to_have_text([f"app/{found}"])
    expect(page.get_by_text("No file contains that.")).to_be_visible()


def test_a_picture(page, server, visit):
    Image.new("RGB", (40, 30), "teal").save(server.root / "logo.png")
    visit("file?path=logo.png")
    expect(page.get_by_alt_text("logo.png")).to_have_js_property("naturalWidth", 40)
    expect(page.get_by_text("40 × 30 pixels")).to_be_visible()


def test_a_pdf_as_pages_and_as_text(page, server, visit):
    write_tree(server.root, {"report.pdf": pdf([["Opening words"], ["Middle"], ["Closing words"]])})
    visit("file?path=report.pdf")
    expect(page.get_by_role("button", name="Previous")).to_be_disabled()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_alt_text("Page 2")).not_to_have_js_property("naturalWidth", 0)
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("Page 3")).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_role("link", name="Text").click()
    expect(page.locator(".lines")).to_contain_text(re.compile("Opening words.*Closing words"))


def test_a_binary_file_is_downloaded(page, server, visit):
    content = bytes(range(256)) * 5000
    write_tree(server.root, {"50% off #1?.bin": content})
    visit()
    names(page).click()
    expect(page.get_by_text("No preview")).to_be_visible()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    assert started.value.suggested_filename.startswith("50% off #1")
    assert started.value.path().read_bytes() == content


def test_markup_stays_text(page, server, visit):
    folder, name = "<img src=x onerror=alert(1)>", "\"'><svg onload=alert(2)>&amp;#%41.svg"
    content = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(3)"><script>alert(4)</script></svg>'
    server.owner.call("write_file", path=f"{folder}/{name}", content=content)

    def shows(locator, text):
        expect(locator).to_have_text(text)
        expect(page.locator("body").locator("script, main img, svg:not(.icon), [onload], [onerror]")).to_have_count(0)

    visit()
    shows(names(page), folder)
    names(page).click()
    shows(names(page), name)
    page.get_by_role("searchbox").fill("<svg")
    page.keyboard.press("Enter")
    shows(page.locator(".matches h3"), f"{folder}/{name}")
    shows(page.locator(".matches a"), content)
    page.locator(".matches a").click()
    shows(page.locator(".lines"), content)
    shows(page.get_by_role("heading"), f"Files/{folder}/{name}")
    page.get_by_role("link", name="History").click()
    page.locator(".toggle").click()
    shows(page.locator(".diff .added"), content)
    page.get_by_role("button", name="Undo").click()
    shows(page.locator(".notice"), re.compile(re.escape(f"deleted {folder}/{name}")))
    page.goto(f"{server.url}/#file?path={folder}")
    shows(page.get_by_role("alert"), re.compile(re.escape(folder)))
