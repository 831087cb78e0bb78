"""People, their clients and the record of reads, in a browser."""

import json

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.oauth import OAuthClient
from tests.support.server import OWNER_TOKEN, free_port, wait_for, write_tree

FILES = {"docs/guide.md": "# Guide\n", "hr/pay.md": "# Pay\n", "reports/q1.md": "# Q1\n"}


def opens(server, token):
    return server.client(token).http.get("/api/session").status_code == 200


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def oauth_server(serve):
    port = free_port()
    return serve("--oauth", "--public-url", f"http://127.0.0.1:{port}", port=port)


def let_in(server, token, name):
    with httpx2.Client(trust_env=False) as http:
        return OAuthClient(server.url, http, client_name=name).sign_in(token)["access_token"]


def test_adding_a_person_shows_their_reach_then_a_configuration_that_works(page, visit, server):
    write_tree(server.root, FILES)
    visit("people")
    page.get_by_role("link", name="Add a person or agent").click()
    page.get_by_label("Name", exact=True).fill("host")
    page.get_by_label("Except").fill("hr/**\nlegal/**")
    page.get_by_label("Can change files").check()
    page.get_by_label("Only in").fill("reports/**")
    reach = page.get_by_role("region", name="What it matches")
    expect(reach.locator("section")).to_have_text(
        ["Can change 1 filereports/1 file", "Can only read 1 filedocs/1 file", "Cannot see 1 filehr/1 file"]
    )
    expect(reach).to_contain_text("legal/** matches nothing now")
    press(page, "Make the token")
    expect(page.get_by_role("alert")).to_contain_text("is not 'owner' or 'host'")
    page.get_by_label("Name", exact=True).fill("page-made")
    press(page, "Make the token")

    page.get_by_label("Client", exact=True).select_option("Cursor")
    press(page, "Copy the configuration")
    expect(page.get_by_text("Copied.")).to_be_visible()
    pasted = json.loads(page.evaluate("navigator.clipboard.readText()"))["mcpServers"]["readroom"]
    assert pasted["url"] == server.url + "/mcp"
    agent = server.client(pasted["headers"]["Authorization"].removeprefix("Bearer "))
    agent.call("write_file", path="reports/q2.md", content="x")
    assert "may not change" in agent.refusal("write_file", path="docs/new.md", content="x")
    assert "denied" in agent.refusal("read_file", path="hr/pay.md")

    page.get_by_role("link", name="Done").click()
    row = page.get_by_role("listitem").filter(has_text="page-made")
    expect(row).to_contain_text("Reads everything except hr/**, legal/**. Writes reports/**")
    expect(row).to_contain_text("last used just now")
    page.go_back()
    expect(page.get_by_role("button", name="Make the token")).to_be_visible()
    assert agent.token not in page.content()


def test_a_token_is_revoked_only_after_a_second_choice(page, visit, server):
    token = server.cli("token", "add", "page-leaver")
    visit("people")
    page.get_by_role("button", name="Revoke page-leaver").dblclick()
    expect(page.get_by_role("button", name="Revoke page-leaver")).to_be_focused()
    assert opens(server, token)
    press(page, "Revoke page-leaver")
    press(page, "Yes, revoke")
    expect(page.get_by_text("The token of page-leaver has ended.")).to_be_visible()
    wait_for(lambda: not opens(server, token))


def test_a_person_ends_a_client_and_the_owner_replaces_their_token(page, visit, oauth_server):
    server = oauth_server
    token = server.cli("token", "add", "ann")
    ended, kept = (let_in(server, token, name) for name in ("<b>Chat</b>", "Editor"))
    visit("", token, server.url)
    expect(page.get_by_role("link", name="People")).to_have_count(0)
    expect(page.get_by_role("link", name="Reads")).to_have_count(0)
    page.get_by_role("link", name="Clients").click()
    press(page, "Disconnect <b>Chat</b>")
    press(page, "Yes, disconnect")
    expect(page.locator(".holder strong")).to_have_text(["Editor"])
    wait_for(lambda: not opens(server, ended))
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in to readroom")).to_be_visible()

    visit("people", url=server.url)
    expect(page.get_by_role("list", name="Clients of ann")).to_contain_text("Editor")
    press(page, "Replace your token")
    press(page, "Yes, replace")
    new = page.locator(".address code").inner_text()
    wait_for(lambda: not opens(server, OWNER_TOKEN))
    assert opens(server, new) and opens(server, kept)
    press(page, "Done")
    expect(page.get_by_role("button", name="Revoke ann")).to_be_visible()


def test_reads_by_file_and_by_person(page, visit, server):
    write_tree(server.root, {"page-reads/<i>.md": "# a\n", "page-reads/b.md": "# b\n"})
    reader = server.person("page-reader")
    reader.call("read_multiple_files", paths=["page-reads/<i>.md", "page-reads/b.md"])
    visit("file?path=page-reads/b.md")
    expect(page.get_by_role("main")).to_contain_text("b")
    page.get_by_role("link", name="Readers").click()
    expect(page.get_by_role("row").filter(has_text="page-reader")).to_contain_text("Read in a batch")
    expect(page.get_by_role("row").filter(has_text="owner").first).to_contain_text("This page")
    page.get_by_label("File or folder").fill("page-reads")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="By file").click()
    expect(page.get_by_role("row").filter(has_text="b.md")).to_contain_text("2 people")
    page.get_by_role("link", name="By person").click()
    page.get_by_role("link", name="page-reader").click()
    expect(page.get_by_role("link", name="page-reads/<i>.md")).to_be_visible()
    page.get_by_label("Person").fill("nobody")
    press(page, "Filter")
    expect(page.get_by_text("Reads are kept for 90 days.")).to_be_visible()
    expect(page.get_by_text("No reads")).to_be_visible()
