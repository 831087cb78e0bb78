"""No answer of a search depends on a masked value."""

import gzip

import pytest

from readroom.formats.text import masking
from readroom.formats.text.chunks import Chunks
from readroom.formats.text.patterns import Pattern
from readroom.formats.text.scanning import Hit, Resume, Scanner
from tests.support.containers import mail_of, zip_of
from tests.support.server import write_tree

VALUE, OTHER = "Zq8vN3kLw7Xp2Rt9", "Hb4mC6yJd1Fs5Gu0"
FILLER = "a line of no interest\n" * 30_000


def tree(value):
    setting = f"DB_PASSWORD={value}\n"
    return {
        "app.conf": f"host=db\n{setting}port=1\n",
        "large.log": FILLER + setting + FILLER,
        "wide.conf": setting.encode("utf-16"),
        "old.log.gz": gzip.compress(setting.encode()),
        "all.zip": zip_of({"a.eml": mail_of(attachments={"b.conf": setting})}),
    }


@pytest.mark.parametrize("more", [{}, {"files_only": True}, {"count": True}, {"last": 1}, {"multiline": True}])
def test_a_right_guess_is_answered_like_a_wrong_one(server, owner, more):
    write_tree(server.root, tree(VALUE))
    templates = ["({})", r"PASSWORD=(\[secret\]|{})", r"(\[secret\])|{}", r"(=\W)|{}", "(ecre)|{}", r"(\]$)|{}"]
    for template in templates:
        right, wrong = (
            owner.call("search_text", pattern=template.format(guess[:8]), regex=True, **more).everything
            for guess in (VALUE, OTHER)
        )
        assert right == wrong
        assert VALUE[:4] not in right
        assert all(name in right for name in tree("")) == (template != "({})"), template


def test_masks_are_found_and_counted(server, owner):
    write_tree(server.root, tree(VALUE))
    result = owner.call("search_text", pattern="[secret]")
    assert result.text.splitlines() == [
        f"{place}:DB_PASSWORD=[secret]"
        for place in ("all.zip/a.eml/b.conf:1", "app.conf:2", "large.log:30001", "old.log.gz:1", "wide.conf:1")
    ]
    assert result.note == "[5 secret values masked as [secret]]"
    beside = owner.call("search_text", pattern="port=", context=1)
    assert (
        beside.everything == "app.conf-2-DB_PASSWORD=[secret]\napp.conf:3:port=1\n[1 secret value masked as [secret]]"
    )


def test_an_exposed_file_is_searched_as_it_is(root, serve):
    write_tree(root, tree(VALUE))
    result = serve("--expose", "app.conf").owner.call("search_text", pattern=VALUE)
    assert result.everything == f"app.conf:2:DB_PASSWORD={VALUE}"


def test_a_made_up_cursor_gives_nothing_away(server, owner):
    write_tree(server.root, {"a.conf": f'password="{VALUE}"\n' + "hay\n" * 9})
    numbers = owner.call("search_text", pattern="hay", limit=1).next["cursor"].split(":")
    for offset in range(30):
        for cursor in (":".join(["1", str(offset), *numbers[2:]]), f"1:{offset}:1:0:{offset}:0:0:0:a.conf"):
            right, wrong = (
                owner.call("search_text", pattern=f'^"|{guess[-3:]}', regex=True, cursor=cursor, context=1).everything
                for guess in (VALUE, OTHER)
            )
            assert right == wrong
            assert "a.conf:" not in right


def test_only_the_chunks_that_may_match_are_looked_through_for_secrets(monkeypatch):
    sizes, find_secrets = [], masking.find_secrets
    monkeypatch.setattr(masking, "find_secrets", lambda data, *more: sizes.append(len(data)) or find_secrets(data))
    text = masking.MaskedText.of((FILLER * 5 + "needle\n" + FILLER * 5).encode())
    items = Scanner(Chunks(text), Pattern("needle", False, False)).forwards(Resume())
    assert [item.at.line for item in items if isinstance(item, Hit)] == [150_001]
    assert 0 < sum(sizes) < text.size / 20
