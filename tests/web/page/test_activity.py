import re

import pytest
from playwright.sync_api import expect

from tests.support.server import snapshot, write_tree


def edit(client, path, old, new):
    return client.call("edit_file", path=path, edits=[{"old_text": old, "new_text": new}]).change


@pytest.fixture
def rows(page):
    return page.locator(".changes > li")


def test_an_agents_edit_appears_by_itself_and_a_double_click_undoes_it_once(page, server, visit, rows):
    original = "SELECT 1;\n-- keep small\nLIMIT 10;\n"
    write_tree(server.root, {"query.sql": original})
    agent = server.person("review-agent", "--write")
    visit("activity?who=review-agent")
    expect(page.get_by_text("No changes")).to_be_visible()
    edit(agent, "query.sql", "-- keep small\nLIMIT 10", "-- keep large\nLIMIT 500")
    page.get_by_role("button", name="review-agent changed query.sql just now · edit").click()
    expect(rows.locator(".removed")).to_have_text(["-- keep small", "LIMIT 10;"])
    expect(rows.locator("ins")).to_have_text(["large", "500"])
    assert [line.get_attribute("data-number") for line in rows.locator(".line").all()] == ["1", "2", "3", "2", "3"]
    rows.get_by_role("link", name="query.sql").click()
    page.get_by_role("link", name="History").click()

    rows.first.get_by_role("button", name="Undo").hover()
    page.mouse.down()
    page.mouse.up()
    expect(rows.first).to_contain_text("· undo")
    page.mouse.down(click_count=2)  # The second half of a slow double click, on the undo's own Undo.
    page.mouse.up(click_count=2)
    page.reload()
    expect(rows.filter(has_text="Undone")).to_have_count(1)
    assert (server.root / "query.sql").read_text() == original


def test_an_undo_that_would_discard_later_work_names_it_in_words_and_links(page, server, owner, visit, rows):
    write_tree(server.root, {"twice.txt": "one"})
    edit(owner, "twice.txt", "one", "two")
    edit(server.person("later-agent", "--write"), "twice.txt", "two", "three")
    visit("activity?path=twice.txt&who=owner")
    rows.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("alert").locator("li")).to_have_text(
        "twice.txt was changed later by later-agent, just now."
    )
    page.get_by_role("alert").get_by_role("link").click()
    expect(rows.first).to_contain_text("later-agent")
    assert (server.root / "twice.txt").read_text() == "three"


def test_an_undo_far_down_keeps_the_place_and_the_older_pages(page, owner, visit, rows):
    for number in range(51):
        owner.call("write_file", path=f"paged/{number}.txt", content="x")
    lines = [f"line {number} {'.' * 90}" for number in range(400)]
    owner.call("write_file", path="paged/long.txt", content="\n".join(lines))
    visit("activity?path=paged&who=owner")
    page.get_by_role("button", name="Show older").click()
    row = rows.filter(has_text="created paged/1.txt")
    row.scroll_into_view_if_needed()
    top = row.bounding_box()["y"]
    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Undone")
    expect(rows).to_have_count(53)
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.get_by_role("button", name="owner created paged/long.txt").click()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".added")).to_have_text(lines)
    page.reload()
    expect(page.locator(".added")).to_have_count(400)
    expect(rows).to_have_count(53)


def test_in_one_files_history_a_wider_change_says_so_and_the_file_is_undone_alone(page, server, owner, visit, rows):
    write_tree(server.root, {f"five/{number}.txt": "old" for number in range(5)})
    owner.call("replace_text", pattern="old", replacement="new", path="five")
    visit("activity?path=five/2.txt&who=owner")
    expect(rows.first).to_contain_text("5 files in all")
    expect(rows.get_by_role("button", name="Undo all 5 files")).to_be_visible()
    rows.get_by_role("button", name="Undo only here").click()
    expect(page.locator(".notice")).to_have_text("Undone, in 1 file.")
    assert [(server.root / f"five/{n}.txt").read_text() for n in range(5)] == ["new", "new", "old", "new", "new"]


def test_a_delete_of_40_files_lists_them_before_its_diffs(page, server, owner, visit, rows):
    names = [f"forty/{number:02}.txt" for number in range(40)]
    write_tree(server.root, dict.fromkeys(names, "a line of some length\n" * 700))
    owner.call("delete_file", path="forty", recursive=True)
    visit("activity?path=forty&who=owner")
    rows.locator(".toggle").click()
    links = page.get_by_role("list", name="Files").get_by_role("link")
    expect(links).to_have_count(40)
    assert sorted(links.all_text_contents()) == names
    page.get_by_role("link", name=names[7]).click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Current")).to_be_visible()
    assert [path.name for path in (server.root / "forty").iterdir()] == ["07.txt"]


def test_all_of_one_agents_changes_are_previewed_and_undone_at_once(page, server, owner, visit, rows):
    write_tree(server.root, {"count.txt": "0\n", "shared.txt": "first\n"})
    agent = server.person("runaway", "--write")
    for number in range(30):
        edit(agent, "count.txt", f"{number}\n", f"{number + 1}\n")
    edit(agent, "shared.txt", "first", "second")
    edit(owner, "shared.txt", "second", "third")
    visit("activity")
    page.get_by_label("Person").fill("runaway")
    page.get_by_label("From").fill("2001-01-01T00:00")
    page.get_by_role("button", name="Filter").click()
    expect(rows).to_have_count(31)
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Undo all by runaway").click()
    expect(dialog.locator(".line")).to_have_text(["30", "0"])
    expect(dialog).to_contain_text("shared.txt was changed later by owner")

    edit(agent, "count.txt", "30", "31")
    dialog.get_by_role("button", name="Undo 30 changes").click()
    expect(dialog.get_by_role("alert")).to_contain_text("changed more since this preview")
    dialog.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Undo all by runaway").click()
    dialog.get_by_role("button", name="Undo 31 changes").click()
    expect(rows.filter(has_text="Undone")).to_have_count(31)
    assert [(server.root / name).read_text() for name in ("count.txt", "shared.txt")] == ["0\n", "third\n"]

    page.get_by_label("To", exact=True).fill("2002-01-01T00:00")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("No changes")).to_be_visible()


def test_selected_changes_are_undone_together(page, server, owner, visit):
    for name in "abc":
        owner.call("write_file", path=f"picked-{name}", content="x")
    visit("activity")
    for name in "ac":
        page.get_by_label(f"Select: created picked-{name}").check()
    page.get_by_role("button", name="Undo 2 selected").click()
    page.get_by_role("dialog").get_by_role("button", name="Undo 2 changes").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert list(snapshot(server.root)) == ["picked-b"]


def test_a_version_is_viewed_and_restored(page, server, owner, visit):
    write_tree(server.root, {"drafted.md": "# One\n"})
    edit(owner, "drafted.md", "One", "Two")
    edit(owner, "drafted.md", "Two", "Three")
    visit("file?path=drafted.md")
    page.get_by_role("link", name="Versions").click()
    titles = ["^As owner left it.*Current", "^As owner left it.*Restore", "^Before owner changed it"]
    expect(page.locator(".versions li")).to_have_text([re.compile(title) for title in titles])
    page.get_by_role("link", name="View").last.click()
    expect(page.locator(".prose h1")).to_have_text("One")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("button", name="Download")).to_be_visible()
    assert (server.root / "drafted.md").read_text() == "# One\n"
