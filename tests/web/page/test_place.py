"""Back and reload return to the same place."""

import pytest
from playwright.sync_api import expect

from tests.support.server import wait_for, write_tree


def assert_kept_through_back_and_reload(page, landmark, leave):
    landmark.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    assert top > 1000
    leave()
    expect(landmark).to_have_count(0)
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(landmark).to_be_in_viewport()
        wait_for(lambda: page.evaluate("scrollY") == pytest.approx(top, abs=2))


def test_in_a_long_list(page, server, visit):
    write_tree(server.root, {f"file{number}": "" for number in range(1, 900)})
    visit()
    page.get_by_role("button", name="Next").first.click()
    link = page.locator(".entries").get_by_role("link", name="file800")
    assert_kept_through_back_and_reload(page, link, link.click)
    expect(link).to_be_focused()


def test_in_results_whose_last_section_is_slow(page, server, visit):
    write_tree(server.root, {f"{number:02}.txt": f"needle {number}." for number in range(45)})
    page.route("**/api/topics?*", lambda route: None)
    visit("search?q=needle")
    page.get_by_role("button", name="More files").click()
    link = page.get_by_role("region", name="Exact text").get_by_role("link", name="needle 35.")
    link.click()
    expect(link).to_have_count(0)
    page.go_back()
    expect(link).to_be_in_viewport()


def test_in_long_results(page, server, visit):
    write_tree(server.root, {f"{number:02}.txt": f"needle {number}." for number in range(45)})
    visit("search?q=needle")
    page.get_by_role("button", name="More files").click()
    link = page.get_by_role("region", name="Exact text").get_by_role("link", name="needle 35.")
    assert_kept_through_back_and_reload(page, link, link.click)


def test_in_a_long_file(page, server, visit):
    write_tree(server.root, {"long.txt": "".join(f"line {number} {'.' * 90}\n" for number in range(2000))})
    visit("file?path=long.txt")
    page.get_by_role("button", name="Show more").click()

    def leave():
        wait_for(lambda: page.evaluate("history.state.top === scrollY"))
        page.goto(f"{server.url}/#connect")

    assert_kept_through_back_and_reload(page, page.get_by_text("line 800 "), leave)
