import base64

import pytest

from tests.support.documents import pdf
from tests.support.server import write_tree


def read(owner, uri):
    return owner.rpc("resources/read", uri=uri)


def complete(owner, typed, name="path"):
    reference = {"type": "ref/resource", "uri": "file:///{+path}"}
    return owner.rpc("completion/complete", ref=reference, argument={"name": name, "value": typed})["result"][
        "completion"
    ]


def test_the_list_comes_in_pages_and_each_uri_reads(server, owner):
    files = {f"d{number % 3}/é #{number}?.md": str(number) for number in range(450)}
    write_tree(server.root, files)
    pages = [owner.rpc("resources/list")["result"]]
    while "nextCursor" in pages[-1]:
        pages.append(owner.rpc("resources/list", cursor=pages[-1]["nextCursor"])["result"])
    listed = [resource for page in pages for resource in page["resources"]]
    assert (len(pages), [resource["name"] for resource in listed]) == (3, sorted(files))
    assert read(owner, listed[0]["uri"])["result"]["contents"] == [
        {"uri": listed[0]["uri"], "mimeType": "text/markdown", "text": files[listed[0]["name"]]}
    ]
    templates = owner.rpc("resources/templates/list")["result"]["resourceTemplates"]
    assert [template["uriTemplate"] for template in templates] == ["file:///{+path}"]


def test_resources_keep_the_tools_limits(server, owner):
    write_tree(
        server.root, {"long.txt": "line\n" * 9000, "a.bin": bytes(9), "big.bin": bytes(2**21), "a.pdf": pdf([["hi"]])}
    )
    (page,) = read(owner, "file:///long.txt")["result"]["contents"]
    text, note = page["text"].rsplit("\n", 1)
    assert text == "line\n" * 6400
    assert note.startswith("[not the whole file; lines 1-6400 of 9000") and 'next={"offset":6401' in note
    assert base64.b64decode(read(owner, "file:///a.bin")["result"]["contents"][0]["blob"]) == bytes(9)
    assert "too large for a resource" in read(owner, "file:///big.bin")["error"]["message"]
    assert read(owner, "file:///a.pdf")["result"]["contents"][0]["text"] == "[page 1]\nhi\n\n"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", '{"token": "ghp_' + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3xRu" + '"}', "1 secret value masked"),
        ("a.txt", "Grüße aus Köln\n".encode("cp1252"), "is a guess"),
    ],
)
def test_a_resource_says_where_it_is_not_what_the_file_says(server, owner, name, content, said):
    write_tree(server.root, {name: content})
    (item,) = read(owner, f"file:///{name}")["result"]["contents"]
    result = owner.call("read_file", path=name)
    assert item["text"] == f"{result.text.rstrip()}\n\n{result.note}"
    assert said in result.note and item["mimeType"] == "text/plain"


def test_a_missing_resource(owner):
    assert read(owner, "file:///missing")["error"]["code"] == -32002
    assert "file:/// followed by" in read(owner, "https://example.com/a")["error"]["message"]


def test_completion(server, owner):
    write_tree(server.root, {"docs/Guide.md": "", "docs/game/a": ""} | {f"many/{n}": "" for n in range(150)})
    assert complete(owner, "do")["values"] == ["docs/"]
    assert complete(owner, "docs/g")["values"] == ["docs/Guide.md", "docs/game/"]
    assert complete(owner, "missing/g")["values"] == complete(owner, "do", name="other")["values"] == []
    many = complete(owner, "many/")
    assert (len(many["values"]), many["total"], many["hasMore"]) == (100, 150, True)
