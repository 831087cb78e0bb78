"""What one replica does, the other knows."""

import os
from concurrent.futures import ThreadPoolExecutor

from tests.support.server import OWNER_TOKEN, wait_for, write_tree


def test_a_token_works_and_is_revoked_on_both(site):
    write_tree(site.root, {"docs/a.txt": "shared\n", "private.txt": "not shared\n"})
    token = site.replicas[0].cli("token", "add", "reader", "--path", "docs/**", "--expires", "1h")
    clients = [replica.client(token) for replica in site.replicas]
    for client in clients:
        assert client.call("read_file", path="docs/a.txt").text == "shared\n"
        assert "not shared" not in client.refusal("read_file", path="private.txt")
    assert "docs/**" in site.replicas[1].cli("token", "list")
    site.replicas[1].cli("token", "revoke", "reader")
    wait_for(lambda: all(client.file("GET", "docs/a.txt").status_code == 401 for client in clients), 3)


def test_cursors_go_on_from_either(site):
    names = [f"many/{'long-name-' * 10}{number:04}.txt" for number in range(900)]
    write_tree(site.root, dict.fromkeys(names, "needle\n"))
    for tool, arguments in [("list_files", {"depth": 1}), ("search_text", {"pattern": "needle"})]:
        pages = site.owner.pages(tool, path="many", **arguments)
        lines = [line for page in pages for line in page.text.splitlines()]
        assert len(pages) > 2
        assert [line.partition(".txt")[0] + ".txt" for line in lines] == names


def test_one_undoes_what_the_other_changed(site):
    files = {"undone/a.txt": "one\n", "undone/deep/ü.bin": os.urandom(5000), os.fsdecode(b"undone/\xff.txt"): "one\n"}
    write_tree(site.root, files)
    before = {name: (site.root / name).read_bytes() for name in files}
    first, second = (replica.owner for replica in site.replicas)
    changes = [
        first.call("replace_text", path="undone", pattern="one", replacement="two").change,
        second.call("write_file", path="undone/a.txt", content="more\n", append=True).change,
        first.call("move_file", source="undone/deep", destination="undone/moved").change,
        second.call("delete_file", path="undone", recursive=True).change,
    ]
    for client in (first, second):
        history = client.call("get_history", path="undone", since="1h").text
        assert sorted(changes, key=history.index) == changes[::-1]
        assert "+two" in client.call("get_history", change=changes[0]).text
    for client, change in zip((first, second, first, second), reversed(changes), strict=True):
        client.call("undo_change", change=change)
    assert {name: (site.root / name).read_bytes() for name in files} == before


def test_400_concurrent_edits_all_land(site):
    write_tree(site.root, {"edited.txt": "".join(f"old {number}.\n" for number in range(400))})

    def edit(first):
        client = site.client(OWNER_TOKEN)
        for number in range(first, 400, 8):
            client.call(
                "edit_file", path="edited.txt", edits=[{"old_text": f"old {number}.", "new_text": f"new {number}."}]
            )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(edit, range(8)))
    assert (site.root / "edited.txt").read_text() == "".join(f"new {number}.\n" for number in range(400))
    for replica in site.replicas:
        assert sum(event.get("path") == "edited.txt" for event in replica.events) > 100


def test_of_writers_with_the_same_version_exactly_one_wins(site):
    version = site.owner.call("write_file", path="contested.txt", content="start").version
    clients = [site.client(OWNER_TOKEN) for _ in range(8)]

    def write(number):
        return clients[number].attempt("write_file", path="contested.txt", content=str(number), version=version)

    with ThreadPoolExecutor(8) as pool:
        winners = [str(number) for number, result in enumerate(pool.map(write, range(8))) if not result.is_error]
    assert winners == [(site.root / "contested.txt").read_text()]
