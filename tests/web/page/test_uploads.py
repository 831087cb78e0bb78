import itertools
import os

import pytest
from playwright.sync_api import expect

from tests.support.server import snapshot, wait_for, write_tree

LARGE = 5 * 1024 * 1024


@pytest.fixture
def pick(page, tmp_path):
    """Choose files, given by name and content, with the Upload button."""

    def choose(files):
        folder = write_tree(tmp_path / "picked", files)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload").click()
        chooser.value.set_files([folder / name for name in files])

    return choose


@pytest.fixture
def drop(page):
    def drag_in(*paths):
        expect(page.locator(".panel .state:not(.loading), .entries")).to_be_visible()
        devtools = page.context.new_cdp_session(page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver"):
            devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})
        expect(page.locator("body")).to_have_attribute("data-drop", "Drop to upload to the top folder")
        devtools.send("Input.dispatchDragEvent", {"type": "drop", "x": 300, "y": 300, "data": data})

    return drag_in


@pytest.fixture
def panel(page):
    return page.get_by_role("region", name="Uploads")


def test_picked_files_land_in_the_open_folder(page, server, visit, pick, panel):
    (server.root / "in box").mkdir()
    files = {"résumé 100%#?.txt": b"text", "empty": b"", "large.bin": os.urandom(LARGE)}
    visit("files?path=in+box")
    pick(files)
    expect(panel.get_by_role("status")).to_have_text("Uploaded 3 files")
    expect(page.locator(".entries bdi")).to_have_text(sorted(files))
    assert {path.name: path.read_bytes() for path in (server.root / "in box").iterdir()} == files
    panel.get_by_role("button", name="Dismiss").click()
    expect(panel).to_be_hidden()


def test_a_folder_dropped_again_asks_once_skips_what_is_the_same_and_is_undone_in_one_step(
    server, owner, visit, drop, panel, tmp_path
):
    source = write_tree(tmp_path / "dropped", {f"site/pages/{number}.html": "old" for number in range(60)})
    (source / "site/empty/too").mkdir(parents=True)
    visit()
    drop(source / "site")
    expect(panel.get_by_role("status")).to_have_text("Uploaded 60 files")
    assert (server.root / "site/empty/too").is_dir()
    before = snapshot(server.root)

    write_tree(source, {"site/pages/1.html": "new", "site/pages/2.html": "newer", "site/added.html": "added"})
    drop(source / "site")
    expect(panel.get_by_role("listitem")).to_have_count(2)
    panel.get_by_role("button", name="Replace all").dblclick()
    expect(panel).to_contain_text("Uploaded 3 of 61 filesAlready the same: 58 files.")
    assert (server.root / "site/pages/1.html").read_text() == "new"
    changes = owner.http.get("/api/history", params={"path": "site", "who": "owner"}).json()["changes"]
    assert [change["files"] for change in changes] == [3, 60]
    panel.get_by_role("button", name="Undo").click()
    expect(panel).to_be_hidden()
    assert snapshot(server.root) == before


def test_only_the_chosen_files_are_replaced_even_by_a_double_click(server, visit, pick, panel):
    write_tree(server.root, {"a.txt": "old", "b.txt": "old"})
    visit()
    pick({"a.txt": "new", "b.txt": "new"})
    panel.get_by_label("b.txt").uncheck()
    panel.get_by_role("button", name="Replace 1").dblclick(delay=100)
    expect(panel).to_contain_text("Uploaded 1 of 2 filesNot replaced: 1 file.")
    assert [(server.root / name).read_text() for name in ("a.txt", "b.txt")] == ["new", "old"]


def test_without_hashes_in_the_browser_the_server_skips_what_is_the_same(page, server, visit, pick, panel):
    write_tree(server.root, {"a.txt": "same"})
    page.add_init_script("delete Crypto.prototype.subtle")
    visit()
    pick({"a.txt": "same"})
    panel.get_by_role("button", name="Replace").click()
    expect(panel).to_have_text("Uploaded 0 of 1 fileAlready the same: 1 file.")


@pytest.mark.parametrize("size", [3, LARGE])
def test_replacing_takes_a_second_step_and_never_loses_a_later_edit(server, visit, pick, panel, size):
    target = write_tree(server.root, {"plan.md": "old"}) / "plan.md"
    visit()
    pick({"plan.md": b"n" * size})
    expect(panel).to_contain_text("1 file is already there")
    assert target.read_text() == "old"
    target.write_text("edited meanwhile")
    panel.get_by_role("button", name="Replace").click()
    expect(panel).to_contain_text("changed since you were asked")
    assert target.read_text() == "edited meanwhile"
    panel.get_by_role("button", name="Replace").click()
    expect(panel.get_by_role("status")).to_have_text("Uploaded 1 file")
    assert target.read_bytes() == b"n" * size


def test_one_refusal_does_not_stop_the_rest(server, visit, pick, panel):
    visit()
    pick({".env": b"K" * LARGE, "fine.txt": "x"})
    expect(panel).to_contain_text("Uploaded 1 of 2 files")
    expect(panel.get_by_role("listitem")).to_contain_text("You may not change “.env”")
    assert list(snapshot(server.root)) == ["fine.txt"]


def throttle(page, bytes_per_second):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": bytes_per_second}
    devtools.send("Network.emulateNetworkConditions", slow)


@pytest.mark.slow
def test_cancel_stops_1200_small_files(page, server, visit, pick, panel):
    visit()
    throttle(page, 100_000)
    pick({f"{number}.txt": "x" * 2000 for number in range(1200)})
    assert 0 < wait_for(lambda: panel.get_by_role("progressbar").evaluate("bar => bar.position")) < 1
    page.get_by_role("link", name="Connect").click()
    panel.get_by_role("button", name="Cancel").click()
    expect(panel.get_by_role("status")).to_have_text("Cancelled. Uploaded 0 of 1,200 files")
    wait_for(lambda: snapshot(server.root) == {})


def test_cancel_just_before_the_answer_tells_the_truth(page, server, owner, visit, pick, panel):
    held = []
    page.route("**/files/?tree=true", lambda route: held.append(route))
    visit()
    pick({"late.txt": "stored"})
    expect(panel.get_by_role("progressbar")).to_be_visible()
    owner.file("PUT", "late.txt", content=b"stored")  # As the held request would have, with its answer yet to come.
    panel.get_by_role("button", name="Cancel").click()
    expect(panel.get_by_role("status")).to_have_text("Uploaded 1 file")


@pytest.fixture
def small_parts(serve):
    """Two files of 600 KB go as two changes."""
    return serve("--writable", "--max-upload-size", "1MB")


def interrupt_second_part(page, interruption):
    parts = itertools.count(1)
    page.route("**/files/?tree=true", lambda route: interruption(route) if next(parts) == 2 else route.continue_())


def test_when_the_network_fails_it_says_what_was_stored_and_retries(page, small_parts, visit, pick, panel):
    visit(url=small_parts.url)
    interrupt_second_part(page, lambda route: route.abort())
    pick({"a.bin": bytes(600_000), "b.bin": bytes(600_000)})
    expect(panel).to_contain_text("Stopped. Uploaded 1 of 2 filesThe server could not be reached")
    panel.get_by_role("button", name="Retry").click()
    expect(panel).to_have_text("Uploaded 2 filesUndo")
    assert sorted(snapshot(small_parts.root)) == ["a.bin", "b.bin"]
    panel.get_by_role("button", name="Undo").click()
    expect(panel).to_be_hidden()
    assert snapshot(small_parts.root) == {}


def test_when_the_token_ends_it_says_what_was_stored_and_its_person_can_retry(page, small_parts, visit, pick, panel):
    person = small_parts.person("sam", "--write")

    def revoke(route):
        small_parts.cli("token", "revoke", "sam")
        wait_for(lambda: person.http.get("/api/session").status_code == 401)
        route.continue_()

    visit(token=person.token, url=small_parts.url)
    interrupt_second_part(page, revoke)
    pick({"a.bin": bytes(600_000), "b.bin": bytes(600_000)})
    expect(page.get_by_role("alert")).to_contain_text("Uploaded 1 of 2 files. Sign in again to send the rest.")
    page.get_by_label("Token").fill(small_parts.person("sam", "--write").token)
    page.keyboard.press("Enter")
    panel.get_by_role("button", name="Retry").click()
    expect(panel.get_by_role("status")).to_have_text("Uploaded 2 files")
