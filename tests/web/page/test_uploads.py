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
def panel(page):
    return page.get_by_role("region", name="Uploads")


def test_picked_files_land_in_the_open_folder(page, server, visit, pick, panel):
    (server.root / "in box").mkdir()
    files = {"résumé 100%#?.txt": b"text", "empty": b"", "large.bin": os.urandom(LARGE)}
    visit("files?path=in+box")
    pick(files)
    expect(panel).to_have_text("Uploaded 3 files")
    expect(page.locator(".entries bdi")).to_have_text(sorted(files))
    assert {path.name: path.read_bytes() for path in (server.root / "in box").iterdir()} == files
    panel.get_by_role("button", name="Dismiss").click()
    expect(panel).to_be_hidden()


def test_a_dropped_folder_keeps_its_shape(page, server, visit, panel, tmp_path):
    files = {"note.txt": "n", "site/css/deep.css": "d"} | {f"site/{number}.html": "h" for number in range(3)}
    source = write_tree(tmp_path / "dropped", files)
    visit()
    expect(page.get_by_text("This folder is empty")).to_be_visible()
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(source / "note.txt"), str(source / "site")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})
    expect(page.locator("body")).to_have_attribute("data-drop", "Drop to upload to the top folder")
    devtools.send("Input.dispatchDragEvent", {"type": "drop", "x": 300, "y": 300, "data": data})
    expect(panel).to_have_text("Uploaded 5 files")
    expect(page.locator("body[data-drop]")).to_have_count(0)
    assert {name: (server.root / name).read_text() for name in files} == files


@pytest.mark.parametrize("size", [3, LARGE])
def test_replacing_takes_a_second_step_and_never_loses_a_later_edit(server, visit, pick, panel, size):
    target = write_tree(server.root, {"plan.md": "old"}) / "plan.md"
    visit()
    pick({"plan.md": b"n" * size})
    expect(panel).to_contain_text("It already exists.")
    assert target.read_text() == "old"
    target.write_text("edited meanwhile")
    panel.get_by_role("button", name="Replace").click()
    expect(panel).to_contain_text("It has changed again")
    assert target.read_text() == "edited meanwhile"
    panel.get_by_role("button", name="Replace").click()
    expect(panel).to_have_text("Uploaded 1 file")
    assert target.read_bytes() == b"n" * size


def test_one_refusal_does_not_stop_the_rest(server, visit, pick, panel):
    visit()
    pick({".env": b"K" * LARGE, "fine.txt": "x"})
    expect(panel).to_contain_text("Uploaded 1 of 2 files")
    expect(panel.get_by_role("listitem")).to_contain_text("Access to .env is denied")
    assert list(snapshot(server.root)) == ["fine.txt"]


def test_a_slow_upload_shows_progress_and_can_be_cancelled(page, server, visit, pick, panel):
    visit()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    devtools.send("Network.emulateNetworkConditions", slow)
    pick({"large.bin": bytes(LARGE), "next.txt": "x"})
    assert 0 < wait_for(lambda: panel.get_by_role("progressbar").evaluate("bar => bar.position")) < 1
    page.get_by_role("link", name="Connect").click()
    panel.get_by_role("button", name="Cancel").click()
    expect(panel).to_have_text("Cancelled. Uploaded 0 of 2 files")
    wait_for(lambda: snapshot(server.root) == {})
