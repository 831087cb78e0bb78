"""Paths into archives, compressed files and mail."""

import gzip
import io
import unicodedata
import zipfile

import pytest

from readroom import limits
from tests.support.containers import COMPRESSORS, mail_of, mbox_of, tar_of, zip_of
from tests.support.documents import pdf
from tests.support.server import snapshot, write_tree

FILES = {"docs/a.md": b"# Title\n\ntext\n", "docs/deep/b.py": b"def f():\n    pass\n", "c.pdf": pdf([["inside"]])}
ARCHIVES = {"a.zip": zip_of(FILES), "A.TAR": tar_of(FILES), "a.tar.gz": gzip.compress(tar_of(FILES))}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_a_folder_to_every_reader(server, owner, name):
    before = snapshot(write_tree(server.root, {f"old/{name}": ARCHIVES[name]}))
    top = f"old/{name}"
    assert owner.call("read_file", path=f"{top}/docs/a.md").everything == "# Title\n\ntext\n"
    assert "inside" in owner.call("read_file", path=f"{top}/c.pdf", pages="1").text
    assert owner.call("read_file", path=f"{top}/docs/deep/b.py", symbol="f").text == "def f():\n    pass\n"
    assert owner.call("get_outline", path=f"{top}/docs").text.splitlines() == [
        *(f"{top}/docs/a.md", "  1-3 # Title", f"{top}/docs/deep/b.py", "  1-2 def f()")
    ]
    assert "type: folder\nentries: 2\n" in owner.call("get_file_info", path=f"{top}/docs").text
    assert "size: 14 bytes" in owner.call("get_file_info", path=f"{top}/docs/a.md").text
    assert "entries: 2\n" in owner.call("get_file_info", path=top).text
    assert owner.file("GET", f"{top}/c.pdf").content == FILES["c.pdf"]
    assert "list_files shows its files" in owner.refusal("read_file", path=top)
    assert "is a folder" in owner.refusal("read_file", path=f"{top}/docs")
    assert f"Did you mean {top}/docs/a.md" in owner.refusal("read_file", path=f"{top}/docs/aa.md")
    assert "holds no files" in owner.refusal("read_file", path=f"{top}/docs/a.md/x")
    assert "is a file" in owner.refusal("write_file", path=f"{top}/new.txt", content="x")
    assert snapshot(server.root) == before


@pytest.mark.parametrize(
    "arguments",
    [{}, {"depth": 1}, {"depth": 2}, {"glob": "*.py"}, {"glob": "docs/*"}, {"sort": "size"}, {"folder": "/docs"}],
    ids=str,
)
def test_an_archive_lists_as_the_same_files_do_unpacked(server, owner, arguments):
    write_tree(server.root, {"a.zip": zip_of(FILES), **{f"b.dir/{path}": data for path, data in FILES.items()}})
    folder = arguments.pop("folder", "")
    packed, unpacked = (owner.call("list_files", path=top + folder, **arguments) for top in ("a.zip", "b.dir"))
    assert packed.text and packed.everything == unpacked.everything.replace("b.dir", "a.zip")


def test_a_large_archive_is_folded_and_can_be_paged(server, owner):
    names = [f"top/part{number % 3}/file-{number:05}.txt" for number in range(3000)]
    whole = tar_of(dict.fromkeys(names, b"x"))
    write_tree(server.root, {"a.tar": whole, "cut.tar": whole[:5000], "a.txt": ""})
    overview = owner.call("list_files", path="a.tar")
    assert overview.text.splitlines() == ["a.tar/top/", *(f"a.tar/top/part{n}/\t1000 files" for n in range(3))]
    assert "3 folders folded" in overview.note
    pages = owner.pages("list_files", path="a.tar", glob="*.txt")
    assert [line.split()[0][6:] for page in pages for line in page.text.splitlines()] == sorted(names)
    assert "left out: the rest, because it is cut short" in owner.call("list_files", path="cut.tar").note
    assert "is not a folder" in owner.refusal("list_files", path="a.txt")


def test_a_folder_may_be_named_like_an_archive(server, owner):
    write_tree(server.root, {"a.zip/b.zip": zip_of({"c.txt": b"c"})})
    assert owner.call("read_file", path="a.zip/b.zip/c.txt").text == "c"


def test_a_member_is_found_in_either_unicode_form(server, owner):
    write_tree(server.root, {"a.zip": zip_of({unicodedata.normalize("NFD", "été/résumé.txt"): b"found"})})
    assert owner.call("read_file", path="a.zip/été/résumé.txt").text == "found"


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_a_compressed_file_reads_as_what_is_inside(server, owner, ending):
    compress = COMPRESSORS[ending]
    text = "".join(f"line {number} é\n" for number in range(40_000))
    write_tree(
        server.root, {f"app.log.2.{ending}": compress(text.encode()), f"a.pdf.{ending}": compress(FILES["c.pdf"])}
    )
    pages = owner.pages("read_file", path=f"app.log.2.{ending}", max_bytes=150_000)
    assert "".join(page.text for page in pages) == text and "decompressed" in pages[0].note
    assert owner.call("read_file", path=f"app.log.2.{ending}", tail=1, encoding="latin-1").text == "line 39999 Ã©\n"
    assert "inside" in owner.call("read_file", path=f"a.pdf.{ending}").text
    assert owner.file("GET", f"a.pdf.{ending}").content == (server.root / f"a.pdf.{ending}").read_bytes()


def test_a_log_that_is_cut_short_gives_what_it_has_and_says_so(server, owner):
    whole = gzip.compress("".join(f"line {number}\n" for number in range(50_000)).encode())
    write_tree(server.root, {"a.log.gz": whole[: len(whole) // 2], "b.log.gz": whole[:11]})
    first = owner.call("read_file", path="a.log.gz")
    assert first.text.startswith("line 0\n") and "left out: the rest, because it is cut short" in first.note
    assert "b.log.gz cannot be read: it is cut short" in owner.refusal("read_file", path="b.log.gz")


def test_mail_names_its_attachments_by_path_even_inside_a_zip(server, owner):
    mail = mail_of("We chose plan B.", {"terms.pdf": pdf([["net 30"]])})
    write_tree(server.root, {"a.zip": zip_of({"m.eml": mail}), "all.mbox": mbox_of(mail_of("First."), mail)})
    read = owner.call("read_file", path="a.zip/m.eml")
    assert "We chose plan B." in read.text and "Attachment: a.zip/m.eml/terms.pdf (" in read.text
    assert owner.call("read_file", path="a.zip/m.eml", raw=True).text == mail.decode()
    for path in ("a.zip/m.eml/terms.pdf", "all.mbox/2.eml/terms.pdf"):
        assert "net 30" in owner.call("read_file", path=path).text
    second = owner.call("read_file", path="all.mbox", pages="2")
    assert "plan B" in second.text and "First." not in second.text and "messages 2-2 of 2" in second.note


def test_html_is_source_unless_it_is_asked_for_rendered(server, owner):
    page = "<style>p{}</style><h1>Title</h1><script>f()</script><p>Some <b>words</b></p>"
    write_tree(server.root, {"a.html": page})
    assert owner.call("read_file", path="a.html").text == page
    assert owner.call("read_file", path="a.html", rendered=True).text.split() == ["#", "Title", "Some", "words"]
    assert "words" in owner.call("read_file", path="a.html", rendered=True, symbol="Title").text


def test_the_policy_holds_for_members(serve, root):
    members = {
        ".env": b"A=hidden",
        ".ssh/config": b"hidden",
        "pay.csv": b"hidden",
        "big.txt": b"x" * 9000,
        "a.md": b"a",
    }
    write_tree(root, {"a.zip": zip_of(members), "id_rsa.gz": gzip.compress(b"hidden"), "b.csv.gz": gzip.compress(b"x")})
    write_tree(root, {"big.gz": gzip.compress(b"x" * 9000), "m.eml": mail_of("Hi", {"pay.csv": b"hidden"})})
    server = serve("--deny", "*.csv", "--max-file-size", "8KB")
    owner = server.owner
    for path in ("a.zip/.env", "a.zip/.ssh/config", "a.zip/pay.csv", "a.zip/no.csv", "id_rsa.gz", "b.csv.gz"):
        assert "is denied" in owner.refusal("read_file", path=path)
    for path in ("a.zip/big.txt", "big.gz"):
        assert "too large" in owner.refusal("read_file", path=path)
    assert "pay.csv" not in owner.refusal("read_file", path="a.zip/pay.cs")
    assert owner.call("list_files", path="a.zip").text == "a.zip/a.md\t1 B\na.zip/big.txt\t8.8 KB"
    assert "pay.csv" not in owner.call("read_file", path="m.eml").everything
    for path in ("a.zip", "b.csv.gz", "m.eml"):
        assert "--expose" in owner.refusal("read_binary_file", path=path)
        assert owner.attempt("read_file", path=path, encoding="latin-1").is_error
    assert server.person("zips", "--path", "*.zip").call("read_file", path="a.zip/a.md").text == "a"
    assert "denied" in server.person("notes", "--path", "*.md").refusal("read_file", path="a.zip/a.md")


def test_containers_past_a_limit_are_refused(server, owner):
    nested = b"core"
    for _ in range(limits.CONTAINER_DEPTH + 1):
        nested = zip_of({"n.zip": nested})
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("zeros", "w") as member:
        for _ in range(limits.ANY_RATIO_BYTES // limits.MB + 1):
            member.write(bytes(limits.MB))
    crowd = zip_of(dict.fromkeys(map(str, range(limits.CONTAINER_MEMBERS + 1)), b""), zipfile.ZIP_STORED)
    write_tree(server.root, {"n.zip": nested, "bomb.zip": bomb.getvalue(), "crowd.zip": crowd})
    assert "inside 5 containers" in owner.refusal("read_file", path="n.zip" + "/n.zip" * 6)
    assert "1,000 times its size" in owner.refusal("read_file", path="bomb.zip/zeros")
    assert "over 100,000 members" in owner.refusal("read_file", path="crowd.zip/1")


def test_a_hit_in_a_compressed_container_can_be_read(server, owner):
    zipped = zip_of({"docs/a.md": b"# zebrafish\n", "docs/.env": b"zebrafish\n"})
    mailbox = b"From a@example.org Mon Jan  4 10:00:00 2027\nSubject: Fish\n\nzebrafish\n"
    write_tree(server.root, {"x.zip.gz": gzip.compress(zipped), "x.mbox.gz": gzip.compress(mailbox)})
    paths = owner.call("search_text", pattern="zebrafish", files_only=True).text.split()
    assert paths == ["x.mbox.gz/1.eml", "x.zip.gz/docs/a.md"]
    for path in paths:
        assert "zebrafish" in owner.call("read_file", path=path).text
        assert path in owner.call("list_files", path=path.partition("/")[0]).text
    assert "# zebrafish" in owner.call("get_outline", path="x.zip.gz/docs").text
    assert "zebrafish" not in owner.refusal("read_file", path="x.zip.gz/docs/.env")
