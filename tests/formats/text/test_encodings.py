import codecs
import time

import pytest

from tests.support.server import write_tree

CHINESE = "# 配置文件\n服务器的名称是测试环境，请不要修改这个文件。\n端口=8000\n"
JAPANESE = "# 設定ファイル\nこれはテスト用のサーバーです。変更しないでください。\nポート=8000\n"
WESTERN = "Le café crème est servi à côté de la fenêtre.\nIl coûte 3,50 € – déjà réglé.\n“Gâteau” préparé la veille.\n"
RUSSIAN = "Это файл настроек сервера.\nНе изменяйте его без необходимости, пожалуйста.\n"
LITHUANIAN = "Lietuvių kalba yra viena iš baltų kalbų, kuria šneka žmonės.\n"

CODE = "result = compute(first, second)\n" * 300

SAVED = {
    "gbk comment": (CODE + "# 初始化数据库连接\n", (CODE + "# 初始化数据库连接\n").encode("gbk")),
    "shift_jis comment": (
        CODE + "# データベースに接続する\n",
        (CODE + "# データベースに接続する\n").encode("shift_jis"),
    ),
    "utf-8": (CHINESE, CHINESE.encode()),
    "utf-8 with BOM": (WESTERN, WESTERN.encode("utf-8-sig")),
    "utf-16-le with BOM": (JAPANESE, codecs.BOM_UTF16_LE + JAPANESE.encode("utf-16-le")),
    "utf-16-be with BOM": (JAPANESE, codecs.BOM_UTF16_BE + JAPANESE.encode("utf-16-be")),
    "utf-16-le": (WESTERN, WESTERN.encode("utf-16-le")),
    "utf-32": (WESTERN, WESTERN.encode("utf-32")),
    "one wide letter": ("a", b"\xff\xfea\x00"),
    "gbk": (CHINESE, CHINESE.encode("gbk")),
    "shift_jis": (JAPANESE, JAPANESE.encode("shift_jis")),
    "cp1252": (WESTERN, WESTERN.encode("cp1252")),
    "cp1257": (LITHUANIAN, LITHUANIAN.encode("cp1257")),
    "cp1251": (RUSSIAN, RUSSIAN.encode("cp1251")),
    "crlf": (WESTERN.replace("\n", "\r\n"), WESTERN.replace("\n", "\r\n").encode("cp1252")),
    "colour codes": ("\x1b[31mERROR\x1b[0m down\n" * 50, b"\x1b[31mERROR\x1b[0m down\n" * 50),
    "html that names another": ('<meta charset="gbk">é\n', '<meta charset="gbk">é\n'.encode()),
}


@pytest.mark.parametrize(("text", "data"), SAVED.values(), ids=SAVED)
def test_text_reads_and_searches_the_same_however_it_was_saved(server, owner, text, data):
    write_tree(server.root, {"a.txt": data})
    assert owner.call("read_file", path="a.txt").text == text
    last = text.splitlines()[-1]
    found = owner.call("search_text", pattern=last).text
    assert found.endswith(f"a.txt:{len(text.splitlines())}:{last}")


def test_the_note_names_another_encoding_and_the_caller_can_override_it(server, owner):
    write_tree(server.root, {"a.txt": CHINESE.encode("gbk"), "b.txt": "hé".encode("utf-16")})
    assert "encoding=gb" in owner.call("read_file", path="a.txt").note
    assert owner.call("read_file", path="a.txt", encoding="latin-1").text == CHINESE.encode("gbk").decode("latin-1")
    assert "not valid utf-8: try another encoding" in owner.call("read_file", path="a.txt", encoding="utf-8").note
    assert owner.call("read_file", path="b.txt", encoding="UTF-16").text == "hé"


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-8"])
def test_the_first_accent_may_come_late(server, owner, encoding):
    text = WESTERN if encoding == "cp1252" else CHINESE
    write_tree(server.root, {"a.log": b"plain line\n" * 200_000 + text.encode(encoding)})
    assert owner.call("read_file", path="a.log", tail=3).text == text
    assert owner.call("read_file", path="a.log", offset=200_001).text == text


@pytest.mark.parametrize(
    "data", [b"\x7fELF\x02\x01\x01" + bytes(200) + bytes(range(256)), bytes(5000), b"PK\x03\x04\0\0"]
)
def test_a_binary_file_gets_a_pointer_to_the_right_tool(server, owner, data):
    write_tree(server.root, {"a.dat": data})
    assert "is a binary file, not text. Use read_binary_file" in owner.refusal("read_file", path="a.dat")
    assert owner.call("read_file", path="a.dat", encoding="latin-1").text == data.decode("latin-1")
    assert owner.call("search_text", pattern="ELF").note == "[no matches; skipped 1 binary file (a.dat)]"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_stray_nul_does_not_make_text_binary(server, owner, codec):
    text = "name,city\nJosé Müller\0,Zürich\nAnn Lee,Köln\n" + WESTERN * 3
    write_tree(server.root, {"export.csv": text.encode(codec)})
    assert owner.call("read_file", path="export.csv").text == text
    assert owner.call("search_text", pattern="Köln").text == "export.csv:3:Ann Lee,Köln"
    owner.call("edit_file", path="export.csv", edits=[{"old_text": "Köln", "new_text": "Liège"}])
    assert (server.root / "export.csv").read_bytes() == text.replace("Köln", "Liège").encode(codec)


@pytest.mark.parametrize("length", [16_383, 65_530, 65_535, 100_000, 131_071])
@pytest.mark.parametrize("codec", ["utf-8", "gbk"])
@pytest.mark.parametrize("gap", ["\n", ""])
def test_the_first_character_beyond_ascii_may_come_anywhere(server, owner, length, codec, gap):
    text = ("plain text\n" * 20_000)[:length] + f"这是一段中文文本，用来检查编码是否正确。{gap}" * (3 if gap else 3000)
    write_tree(server.root, {"a.txt": text.encode(codec)})
    assert "".join(page.text for page in owner.pages("read_file", path="a.txt")) == text
    owner.call("write_file", path="a.txt", content="结束", append=True)
    owner.call("edit_file", path="a.txt", edits=[{"old_text": "结束", "new_text": "完成"}])
    assert (server.root / "a.txt").read_bytes() == (text + "完成").encode(codec)


def test_a_damaged_byte_does_not_garble_the_rest(server, owner):
    write_tree(server.root, {"a.log": "José à Zürich, déjà\ncut: é".encode()[:-1] + b"\nlast\n"})
    result = owner.call("read_file", path="a.log")
    assert result.text == "José à Zürich, déjà\ncut: \ufffd\nlast\n"
    assert "not valid utf-8" in result.note


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("naïve résumé\n", "cp1252"),
        ("£5;½ cup;3 µm;20 °C\r\n", "cp1252"),
        ("echo Opération réussie à côté du système.\r\n", "cp850"),
    ],
)
def test_a_few_legacy_letters_are_called_a_guess_that_reads_and_edits_can_override(server, owner, text, codec):
    write_tree(server.root, {"a.txt": text.encode(codec)})
    assert "is a guess: if letters look wrong, pass encoding" in owner.call("read_file", path="a.txt").note
    assert "(a guess)" in owner.call("get_file_info", path="a.txt").text
    told = owner.call("read_file", path="a.txt", encoding=codec)
    assert (told.text, "guess" in told.note) == (text, False)
    owner.call("edit_file", path="a.txt", edits=[{"old_text": text[:8], "new_text": "déjà"}], encoding=codec)
    assert (server.root / "a.txt").read_bytes() == ("déjà" + text[8:]).encode(codec)


@pytest.mark.parametrize("first", [{"tail": 1}, {"offset": 20_001, "limit": 1}])
def test_a_log_in_two_encodings_reads_the_same_whatever_was_read_before(server, owner, first):
    filler = b"plain line\n" * 20_000
    write_tree(server.root, {"a.log": filler + "café\n".encode() + filler + WESTERN.encode("cp1252")})
    time.sleep(0.3)  # Until its facts may be cached.
    owner.call("read_file", path="a.log", **first)
    assert owner.call("read_file", path="a.log", offset=20_001, limit=1).text == "café\n"
    last = owner.call("read_file", path="a.log", tail=1)
    assert last.text.startswith("\ufffdG\ufffdteau") and "try another encoding" in last.note
