from playwright.sync_api import expect

from tests.support.server import write_tree


def edit(client, path, old, new):
    return client.call("edit_file", path=path, edits=[{"old_text": old, "new_text": new}]).change


def test_an_agents_edit_is_seen_and_undone(page, server, visit):
    original = "SELECT 1;\n-- keep small\nLIMIT 10;\n"
    write_tree(server.root, {"query.sql": original})
    visit("activity?path=query.sql")
    expect(page.get_by_text("No changes yet")).to_be_visible()

    agent = server.person("review-agent", "--write")
    change = edit(agent, "query.sql", "-- keep small\nLIMIT 10", "-- keep large\nLIMIT 500")
    page.get_by_role("button", name="Refresh").click()
    row = page.get_by_role("listitem").last
    row.get_by_role("button", name=f"review-agent changed query.sql just now · edit · {change}").click()
    expect(row.locator("h3")).to_have_text(["changed query.sql"])
    expect(row.locator(".removed")).to_have_text(["-- keep small", "LIMIT 10;"])
    expect(row.locator("ins")).to_have_text(["large", "500"])
    assert [line.get_attribute("data-number") for line in row.locator(".line").all()] == ["1", "2", "3", "2", "3"]

    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Undone")
    assert (server.root / "query.sql").read_text() == original
    expect(page.get_by_role("listitem").first).to_contain_text(f"undo of {change}")


def test_an_undo_that_would_discard_a_later_change_is_refused(page, server, owner, visit):
    write_tree(server.root, {"twice.txt": "one"})
    edit(owner, "twice.txt", "one", "two")
    edit(owner, "twice.txt", "two", "three")
    visit("activity?path=twice.txt")
    page.get_by_role("button", name="Undo").nth(1).click()
    expect(page.get_by_role("alert")).to_contain_text("would discard a later change")
    assert (server.root / "twice.txt").read_text() == "three"


def test_a_long_history_and_a_long_diff_come_in_pages(page, owner, visit):
    for number in range(51):
        owner.call("write_file", path=f"paged/{number}.txt", content="x")
    lines = [f"line {number} {'.' * 90}" for number in range(400)]
    owner.call("write_file", path="paged/long.txt", content="\n".join(lines))
    visit("activity?path=paged")
    page.get_by_role("button", name="Show older").click()
    expect(page.get_by_role("listitem")).to_have_count(52)
    page.locator(".toggle").first.click()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".added")).to_have_text(lines)
