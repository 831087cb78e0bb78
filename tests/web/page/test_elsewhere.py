"""The main flows in Firefox, and in both browsers behind nginx with two replicas."""

import contextlib
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.documents import pdf
from tests.support.nginx import Nginx
from tests.support.programs import program
from tests.support.server import OWNER_TOKEN, free_port, wait_for, write_tree

pytestmark = pytest.mark.slow

PAST_THE_PROXYS_LIMIT = bytes(10 * 1024 * 1024)
FILES = {"notes.md": "# Plan\n\n" + "Filler.\n\n" * 200 + "A golden clause.\n", "paper.pdf": pdf([["One"], ["Two"]])}


@pytest.fixture
def site(root, serve, tmp_path):
    port = free_port()
    url = f"https://127.0.0.1:{port}/team"
    replicas = [serve("--writable", "--public-url", url) for _ in range(2)]
    write_tree(root, FILES)
    with Nginx(tmp_path / "nginx", port, [replica.port for replica in replicas]):
        yield url


def test_chromium_behind_nginx(page, visit, site, root, tmp_path):
    visit("search?q=golden", url=site)
    page.locator(".matches .line").click()
    expect(page.locator(".prose mark")).to_be_in_viewport()
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    assert started.value.path().read_text() == FILES["notes.md"]
    page.get_by_role("navigation", name="Views").get_by_role("link", name="Files").click()
    folder = write_tree(tmp_path / "batch", {"large.bin": PAST_THE_PROXYS_LIMIT, "deep/a.txt": "a"})
    page.locator("input[webkitdirectory]").set_input_files(folder)
    expect(page.get_by_text("Uploaded 2 files")).to_be_visible()
    assert (root / "batch/large.bin").read_bytes() == PAST_THE_PROXYS_LIMIT
    page.get_by_role("link", name="Activity").click()
    page.get_by_role("button", name="Undo: created batch").click()
    wait_for(lambda: not (root / "batch").exists())
    page.get_by_role("link", name="Connect").click()
    expect(page.locator(".address code")).to_have_text(f"{site}/mcp")


class Firefox:
    def __init__(self, downloads):
        options = webdriver.FirefoxOptions()
        options.binary_location, options.accept_insecure_certs = program("firefox-esr", "firefox"), True
        options.add_argument("-headless")
        options.set_preference("network.dns.disabled", True)  # So it reaches nothing but the address that it is given.
        options.set_preference("network.proxy.type", 0)
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))

    def until(self, condition):
        return WebDriverWait(self.driver, 30, 0.1, [StaleElementReferenceException]).until(lambda _: condition())

    def find(self, selector, text=""):
        def matching():
            return [found for found in self.driver.find_elements(By.CSS_SELECTOR, selector) if text in found.text]

        return self.until(matching)[0]

    def is_in_view(self, element):
        script = "const {top, bottom} = arguments[0].getBoundingClientRect(); return top > 0 && bottom < innerHeight"
        return self.driver.execute_script(script, element)

    def close(self):
        self.driver.quit()


def test_firefox_behind_nginx(site, root, tmp_path):
    with contextlib.closing(Firefox(tmp_path / "downloads")) as firefox:
        find, driver = firefox.find, firefox.driver
        driver.get(f"{site}/")
        find("#token").send_keys(OWNER_TOKEN, Keys.ENTER)
        find(".entries a", "paper.pdf").click()
        find("button", "Next").click()
        find("img[alt='Page 2']")

        find("nav a", "Files").click()
        find(".entries")
        find("#q").send_keys("golden clause", Keys.ENTER)
        find(".matches .line").click()
        firefox.until(lambda: firefox.is_in_view(find(".prose mark", "golden clause")))
        driver.refresh()
        firefox.until(lambda: firefox.is_in_view(find(".prose mark")))
        find("button", "Download").click()
        saved = tmp_path / "downloads/notes.md"
        wait_for(lambda: saved.exists() and saved.read_text() == FILES["notes.md"])

        find("nav a", "Files").click()
        picked = write_tree(tmp_path / "picked", {"notes.md": "# Replaced\n"})
        find("input[type=file]:not([webkitdirectory])").send_keys(str(picked / "notes.md"))
        find(".uploads button", "Replace").click()
        find(".uploads", "Uploaded 1 file")
        find("nav a", "Activity").click()
        find(".toggle", "changed notes.md").click()
        find(".diff .added", "# Replaced")
        find(".change > input:enabled").click()
        find("button", "Undo 1 selected").click()
        find("dialog button", "Undo 1 change").click()
        find(".badge", "Undone")
        assert (root / "notes.md").read_text() == FILES["notes.md"]

        find("button", "Sign out").click()
        find("#token")
        driver.back()
        find("#token")
        firefox.until(lambda: urlsplit(driver.current_url).fragment == "")
