"""Browsing folders, archives and mail, and downloading."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.containers import mail_of, zip_of
from tests.support.secrets import SETTINGS, leaked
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
    expect(page.get_by_text("16 B · 3 lines")).to_be_visible()
    page.go_back()
    expect(names(page)).to_have_text(["main.py"])
    page.get_by_role("heading").get_by_role("link", name="Files").click()
    page.get_by_role("link", name="a2.txt").click()
    expect(page.get_by_text("This file has no text in it")).to_be_visible()


def test_a_long_text_comes_in_pages_that_add_up(page, server, visit):
    lines = ["start", "é" * 60_000, *(f"line {number} {'.' * 90}" for number in range(300))]
    write_tree(server.root, {"long.txt": "\n".join(lines)})
    visit("file?path=long.txt")
    more, last = page.get_by_role("button", name="Show more"), page.get_by_text(lines[-1])
    expect(more).to_be_visible()
    while more.is_visible():
        more.click()
        expect(more.or_(last)).to_be_visible()
    assert page.locator(".line").all_text_contents() == lines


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
    shows(page.get_by_role("region", name="Exact text").locator("h3"), f"{folder}/{name}")
    shows(page.locator(".matches .line"), content)
    page.locator(".matches .line").click()
    shows(page.locator(".lines"), content)
    shows(page.get_by_role("heading"), f"Files/{folder}/{name}")
    page.get_by_role("link", name="History").click()
    page.locator(".toggle").first.click()
    shows(page.locator(".diff .added"), content)
    page.get_by_role("button", name="Undo").click()
    shows(page.locator(".toggle").first, re.compile(re.escape(f"deleted {folder}/{name}")))
    page.goto(f"{server.url}/#file?path={folder}")
    shows(page.get_by_role("alert"), re.compile(re.escape(folder)))


@pytest.mark.parametrize(
    ("place", "words"),
    [
        (
            "file?path=.env",
            "Your token's rights or the server's rules, such as those on secrets, keep you from “.env”.",
        ),
        ("files?path=gone", "The server cannot find “gone”. It may have been moved or deleted."),
        ("file?path=a.txt&line=70", "This file has no such line, page or encoding."),
        ("file?path=broken.docx", "The server cannot read “broken.docx” (damaged file)."),
    ],
)
def test_a_refusal_is_worded_for_a_person(page, server, visit, place, words):
    write_tree(server.root, {".env": "KEY=1", "a.txt": "one line", "broken.docx": "PK\3\4 and no more"})
    visit(place)
    expect(page.get_by_role("alert").locator("p")).to_have_text(words)


def test_a_folder_of_5000_is_counted_and_in_natural_order_with_folders_first(page, server, visit):
    write_tree(server.root, {f"file{number}": "" for number in range(1, 5000)} | {"zoo/a": ""})
    visit()
    expect(page.get_by_text("1 folder, 4,999 files")).to_be_visible()
    assert names(page).all_text_contents() == ["zoo", *(f"file{number}" for number in range(1, 500))]
    page.get_by_role("searchbox").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(names(page).first).to_have_text("file500")
    page.get_by_role("button", name="Last").first.click()
    expect(names(page).last).to_have_text("file4999")


def test_archives_and_mail_open_as_folders(page, server, visit):
    mail = mail_of("See the notes.", [("notes.txt", b"Attached words")])
    write_tree(server.root, {"box.zip": zip_of({"post/hello.eml": mail, "top.txt": b"x"})})
    visit("file?path=box.zip")
    expect(names(page)).to_have_text(["post", "top.txt"])
    page.get_by_role("link", name="post").click()
    expect(names(page)).to_have_text(["hello.eml"])
    expect(page.get_by_role("button", name="Upload")).to_have_count(0)
    page.get_by_role("link", name="hello.eml").click()
    expect(page.locator(".prose")).to_contain_text("See the notes.")
    page.get_by_role("region", name="Files inside").get_by_role("link", name="notes.txt").click()
    expect(page.locator(".line")).to_have_text("Attached words")


def test_a_file_and_a_folder_each_open_from_the_others_address(page, server, visit):
    write_tree(server.root, {"docs/a.txt": "words"})
    visit("file?path=docs")
    expect(names(page)).to_have_text(["a.txt"])
    page.goto(f"{server.url}/#files?path=docs/a.txt")
    expect(page.locator(".line")).to_have_text("words")


def test_a_file_with_a_secret_is_masked_and_not_downloaded(page, server, visit):
    write_tree(server.root, {"settings.ini": SETTINGS})
    visit("file?path=settings.ini")
    expect(page.get_by_role("list", name="About this preview")).to_contain_text("2 secret values")
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".notice")).to_contain_text("holds a secret, such as a password or a key")
    assert leaked(page.content()) == []
