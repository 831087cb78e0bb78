"""Signing in and out, Connect, and what holds in every view."""

import re
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.secrets import SETTINGS
from tests.support.server import OWNER_TOKEN, environment, free_port, wait_for, write_tree


def test_signing_in_and_out(page, server):
    page.goto(server.url)
    field = page.get_by_label("Token")
    for typed, problem in (("not-the-token", "wrong, expired or revoked"), ("日本 語", "not a token")):
        expect(field).to_be_focused()
        field.fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(problem)

    field.fill(f" {OWNER_TOKEN} ")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("This folder is empty")).to_be_visible()
    page.reload()
    expect(page.get_by_role("banner")).to_contain_text("owner")

    page.get_by_role("button", name="Sign out").click()
    expect(field).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


@pytest.mark.parametrize("how", ["click", "reload"])
def test_a_revoked_token_returns_to_the_form(page, server, visit, how):
    person = server.person(f"leaves-by-{how}")
    visit(token=person.token)
    expect(page.get_by_text("This folder is empty")).to_be_visible()
    server.cli("token", "revoke", f"leaves-by-{how}")
    wait_for(lambda: person.http.get("/api/session").status_code == 401)
    page.reload() if how == "reload" else page.get_by_role("link", name="Activity").click()
    expect(page.get_by_role("alert")).to_have_text("Your token has expired or been revoked.")
    assert page.evaluate("sessionStorage.length") == 0


def test_under_a_prefix_every_request_stays_there_with_the_token_in_a_header(page, serve, root, visit):
    port = free_port()
    base = f"http://127.0.0.1:{port}/team"
    serve("--writable", "--public-url", base, port=port)
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    visit(url=base)
    page.locator("input[type=file]").last.set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": b"hello"}
    )
    page.get_by_role("link", name="a.txt").click()
    expect(page.locator(".line")).to_have_text("hello")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    assert started.value.path().read_bytes() == (root / "a.txt").read_bytes() == b"hello"
    page.get_by_role("link", name="Activity").click()
    page.get_by_role("main").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone", exact=True)).to_be_visible()

    assert [url for url in [*urls, started.value.url] if not url.startswith(base + "/") or OWNER_TOKEN in url] == []
    assert page.context.cookies() == []


def test_a_read_only_token_sees_no_control_that_it_cannot_use(page, server, visit):
    server.owner.call("write_file", path="docs/shared.md", content="for all\n")
    server.owner.call("write_file", path="private/plan.md", content="not for all\n")
    visit(token=server.person("frame-reader", "--path", "docs/**").token)
    expect(page.locator(".entries a")).to_have_text([re.compile("^docs")])
    expect(page.get_by_text("Your token is limited to docs/**")).to_be_visible()
    expect(page.get_by_role("banner")).to_contain_text("Read-only")
    expect(page.get_by_role("button")).to_have_text(["Sign out", "Search"])
    expect(page.locator("input[type=file]")).to_have_count(0)

    page.get_by_role("link", name="Activity").click()
    page.get_by_role("button", name="created docs/shared.md").first.click()
    expect(page.locator(".diff .added")).to_have_text("for all")
    expect(page.get_by_role("button", name=re.compile("^Undo"))).to_have_count(0)
    expect(page.get_by_role("main")).not_to_contain_text("private/plan.md")


def test_connect_shows_what_the_command_prints(page, server, visit):
    visit("connect")
    expect(page.get_by_text("OAuth, which is off")).to_be_visible()
    page.get_by_role("link", name="Codex").click()
    printed = server.cli("connect", "codex")
    expect(page.locator("pre")).to_have_text(printed)
    expect(page.get_by_role("link", name="Codex")).to_be_focused()
    page.get_by_role("button", name="Copy the configuration").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == printed


def test_a_lost_connection_can_be_retried(page, server, visit):
    write_tree(server.root, {"docs/guide.md": ""})
    visit()
    folder = page.get_by_role("link", name="docs")
    expect(folder).to_be_visible()
    page.context.set_offline(True)
    folder.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("link", name="guide.md")).to_be_visible()


def test_the_keyboard_alone_reaches_a_file(page, server, visit):
    write_tree(server.root, {"docs/guide.md": "a needle\n"})
    visit()
    expect(page.get_by_role("heading", name="Files")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("needle\n")
    match = page.get_by_role("region", name="Exact text").get_by_role("link", name="a needle")
    expect(match).to_be_visible()
    expect(page.get_by_role("searchbox")).to_be_focused()
    for _ in ("Search", "Match case", "Regular expression", "Include ignored files", "the file", "the match"):
        page.keyboard.press("Tab")
    expect(match).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="guide.md")).to_be_focused()


def test_no_view_is_wider_than_a_phone(page, server, visit):
    name = "n" * 200
    person = server.person("p" * 60, "--write")
    person.call("write_file", path=name, content="n" * 500)
    page.set_viewport_size({"width": 320, "height": 640})
    visit(token=person.token)
    views = {"files": ".entries a", f"file?path={name}": ".lines", "search?q=nn": "mark", "connect": "pre"}
    for place, content in (views | {"activity": ".toggle"}).items():
        page.goto(f"{server.url}/#{place}")
        expect(page.locator(content).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, place


def test_the_theme_follows_the_system(page, visit):
    visit()
    brightness = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        brightness[scheme] = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
    assert brightness["dark"] < 50 < 200 < brightness["light"]


def test_back_after_signing_out_shows_the_form(page, server, visit):
    write_tree(server.root, {"plan.txt": "private words"})
    visit("file?path=plan.txt")
    expect(page.get_by_text("private words")).to_be_visible()
    page.evaluate("void addEventListener('pageshow', (event) => (localStorage.restored = event.persisted))")
    page.goto(f"{server.url}/static/icon.svg")
    page.goto(f"{server.url}/#connect")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    with page.expect_event("load"):  # A page that is only restored does not load.
        page.evaluate("history.go(-2)")
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("localStorage.restored") == "true"
    assert "private words" not in page.content() and page.evaluate("location.hash") == ""


def test_whoever_signs_in_next_sees_nothing_of_a_revoked_tokens(page, server, visit):
    write_tree(server.root, {"hr/pay.ini": SETTINGS})
    first, second = server.person("first-in-tab"), server.person("second-in-tab", "--path", "docs/**")
    visit("files?path=hr", token=first.token)
    page.get_by_role("link", name="pay.ini").click()
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".notice")).to_be_visible()
    server.cli("token", "revoke", "first-in-tab")
    wait_for(lambda: first.http.get("/api/session").status_code == 401)
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.get_by_label("Token").fill(second.token)
    page.keyboard.press("Enter")
    for go in (lambda: None, page.go_back):
        go()
        expect(page.get_by_text("This folder is empty")).to_be_visible()
        expect(page.get_by_role("heading")).to_have_text("Files")
        expect(page.locator(".notice")).to_have_count(0)
        assert "hr" not in page.url + page.title()


def test_the_options_that_connect_gives_for_oauth_work_when_pasted(page, server, serve, visit):
    visit("connect")
    options, for_make = page.locator("main > p code").all_text_contents()
    assert shlex.split(for_make) == [f"ARGS={options}"]
    assert serve(*shlex.split(options)).owner.http.get("/api/session").json()["oauth"] is True


def test_behind_a_proxy_connect_gives_the_address_that_the_page_was_opened_at(page, server, visit):
    opened_at = f"http://localhost:{server.port}/team"

    def strip_the_prefix(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace(opened_at, server.url)))

    page.route(f"{opened_at}/**", strip_the_prefix)
    visit("connect", url=opened_at)
    expect(page.locator(".address code")).to_have_text(f"{opened_at}/mcp")
    expect(page.locator("pre")).to_contain_text(f"{opened_at}/mcp")
    page.unroute_all(behavior="ignoreErrors")


def test_the_command_that_the_form_points_to_works_when_pasted(page, serve, visit):
    started = serve(token=None)
    page.goto(started.url)
    expect(page.get_by_text("the server printed your token there, or the command that shows it")).to_be_visible()
    (command,) = [event["owner_token"].partition("run: ")[2] for event in started.events if "owner_token" in event]
    printed = subprocess.run(shlex.split(command), capture_output=True, text=True, check=True, env=environment())
    visit(token=printed.stdout.strip(), url=started.url)


def test_a_bad_request_to_authorize_is_refused_in_words(page, serve):
    port = free_port()
    url = serve("--oauth", "--public-url", f"http://127.0.0.1:{port}", port=port).url
    for query in ("", "client_id=unknown&response_type=code&code_challenge=x"):
        page.goto(f"{url}/authorize?{query}")
        expect(page.get_by_role("alert")).to_contain_text("does not know the client that sent you here")
