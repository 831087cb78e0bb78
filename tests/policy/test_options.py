import pytest

from tests.support.server import run_cli, write_tree


def visible(client):
    lines = client.call("list_files", glob="*", include_ignored=True).text.splitlines()
    return {path for line in lines if not (path := line.split("\t")[0]).endswith("/")}


def check(client, files, expected):
    """Listing, search and reading all agree."""
    assert visible(client) == set(expected)
    assert set(client.call("search_text", pattern="text", files_only=True).text.splitlines()) == set(expected)
    assert {path for path in files if not client.attempt("read_file", path=path).is_error} == set(expected)


def test_default_denies(server, owner):
    secret = (
        ".env .env.local prod.env .env~ .Env.Staging .envrc id_ed25519 deploy_rsa tls.key store.p12 vault.kdbx .netrc "
        ".npmrc .pypirc .pgpass .git-credentials .gnupg/a .kube/config main.tfstate prod.tfvars .config/gh/hosts.yml "
        "tls.key.bak .bash_history"
    )
    harmless = ".env.example .env.sample .env.template id_rsa.pub environment.md keys.md .gitignore .github/ci.yml"
    files = [*secret.split(), *harmless.split()]
    write_tree(server.root, dict.fromkeys(files, "text"))
    check(owner, files, harmless.split())


FILES = ["a.md", "b.PY", "c.txt", ".env", "hr/pay.md", "hr/rules.md", "certs/ca.pem", ".git/HEAD", ".git/config"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--deny hr --deny *.TXT", "a.md b.PY"),
        ("--deny *.{md,txt},b.py", ""),
        ("--deny hr/** --expose hr/rules.md", "a.md b.PY c.txt hr/rules.md"),
        ("--deny hr/** --deny c.txt --expose **", "a.md b.PY .env certs/ca.pem .git/HEAD .git/config"),
        ("--expose certs/*.pem --expose .git/HEAD --deny *.md", "b.PY c.txt certs/ca.pem .git/HEAD"),
        ("--extensions .md,py", "a.md b.PY hr/pay.md hr/rules.md"),
    ],
)
def test_policy_options(root, serve, options, expected):
    write_tree(root, dict.fromkeys(FILES, "text"))
    check(serve(*options.split()).owner, FILES, expected.split())


def test_a_link_cannot_lend_a_file_an_allowed_extension(root, serve):
    write_tree(root, {"a.txt": "text", "b.md": "text"})
    (root / "a.md").symlink_to("a.txt")
    (root / "b.txt").symlink_to("b.md")
    owner = serve("--extensions", ".md").owner
    check(owner, ["a.md", "a.txt", "b.md", "b.txt"], ["b.md"])
    assert "only .md files are served" in owner.refusal("read_file", path="a.md")


def test_max_file_size_holds_on_every_way_in_and_for_a_file_that_was_cached(root, serve):
    write_tree(root, {"a.md": "# text".ljust(1024)})
    owner = serve("--max-file-size", "1KB").owner
    assert len(owner.call("read_file", path="a.md").text) == 1024
    write_tree(root, {"a.md": "# text".ljust(1025)})
    for tool in ("read_file", "read_binary_file", "get_outline", "get_link", "get_file_info"):
        assert "this server's limit is 1 KB" in owner.refusal(tool, path="a.md")
    assert owner.file("GET", "a.md").status_code == 413
    assert owner.call("search_text", pattern="text").note == "[no matches; skipped 1 oversized file (a.md)]"
    assert owner.call("get_outline").text == "a.md"


def test_a_cached_file_is_refused_under_a_denied_name(server, owner):
    write_tree(server.root, {"a.txt": "text"})
    owner.call("read_file", path="a.txt")
    (server.root / "a.txt").rename(server.root / ".env")
    assert "denied" in owner.refusal("read_file", path=".env")


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        (["hr/**"], "hr/pay.md hr/rules.md"),
        (["hr/rules.md", "/c.txt"], "hr/rules.md c.txt"),
        (["*.md"], "a.md hr/pay.md hr/rules.md"),
        (["certs", ".git/**"], ""),
    ],
)
def test_a_token_limited_to_paths(root, serve, globs, expected):
    write_tree(root, dict.fromkeys(FILES, "text"))
    limited = serve().person("limited", *(part for glob in globs for part in ("--path", glob)))
    check(limited, FILES, expected.split())


def test_several_folders(tmp_path, serve):
    files = ["code/a.py", "code/build/x.py", "code/.env", "notes/b.md", "notes/drafts/c.md", "other/d.md"]
    write_tree(tmp_path, dict.fromkeys(files, "text") | {"code/.gitignore": "build/"})
    (tmp_path / "code/shared.md").symlink_to("../notes/b.md")
    owner = serve("--deny", "/drafts", folders=[tmp_path / "code", tmp_path / "notes"]).owner
    listed = [line.split("\t")[0] for line in owner.call("list_files").text.splitlines()]
    assert listed == ["code/", "code/.gitignore", "code/a.py", "code/shared.md", "notes/", "notes/b.md"]
    assert owner.call("search_text", pattern="text", files_only=True).text == "code/a.py\nnotes/b.md"
    for path in ("code/shared.md", str(tmp_path / "notes/b.md")):
        assert owner.call("read_file", path=path).text == "text"
    for path in ("other/d.md", "code/../../other/d.md", str(tmp_path / "other/d.md"), "notes/drafts/c.md", "code/.env"):
        owner.refusal("read_file", path=path)
    assert "entries: 2" in owner.call("get_file_info", path=".").text


@pytest.mark.parametrize("several", [False, True])
def test_a_deny_hides_what_its_owner_meant(root, serve, several, tmp_path):
    hidden = ["pay/a", "hr/a.txt", "tab/a", "app/[id]/a", "Smith, John/a", "one/a", "two/a", "releases/v2/conf/a"]
    write_tree(root, dict.fromkeys([*hidden, "hr/open.md", "releases/v2/open"], "word"))
    (root / "current").symlink_to("releases/v2")
    (tmp_path / "other").mkdir()
    denies = [root / "pay", f"{root}/hr/*.txt", "data/tab", "app/[id]", "Smith, John", "one\ntwo\n", "current/conf/**"]
    server = serve(
        *(part for deny in denies for part in ("--deny", deny)),
        folders=[root, tmp_path / "other"] if several else root,
        wrapper=["sh", "-c", 'cd "$0" && exec "$@"', tmp_path],
    )
    found = server.owner.call("search_text", pattern="word", files_only=True).text
    assert found.replace("data/", "").split("\n") == ["hr/open.md", "releases/v2/open"]


def test_a_scope_is_no_wider_than_it_looks(root, serve):
    write_tree(root, dict.fromkeys(["docs/a.md", "hr/docs/pay.md", "hr/secret.py"], "word"))
    server = serve("--writable")
    assert server.person("a", "--path", "docs/").call("search_text", pattern="word").text == "docs/a.md:1:word"
    add = ["token", "add", "b", "--state-dir", server.state, "--path"]
    assert "a leading ! works only" in run_cli(*add, "**,!hr/**").stderr
    assert "matches at any depth" in run_cli(*add, "docs").stderr
    writer = server.person("c", "--write", "--path", "**/*.md")
    assert "is denied" in writer.refusal("write_file", path="hr/secret.py/a.md", content="")


@pytest.mark.parametrize(("folder", "name"), [(".aws", ".aws"), (".gnupg/keys", ".gnupg"), (".config/gh", "gh")])
def test_a_folder_of_credentials_is_not_served(tmp_path, folder, name):
    write_tree(tmp_path, {f"{folder}/a": "", "workspace/a": ""})
    (tmp_path / "link").symlink_to(folder)
    serve = ["serve", "--state-dir", tmp_path / "state", "--port", 0]
    in_container = run_cli(*serve, tmp_path / "workspace", READROOM_WORKSPACE_ID=str(tmp_path / folder))
    for done in (run_cli(*serve, tmp_path / "link"), in_container):
        assert (done.returncode, f"add --expose {name}." in done.stderr) == (1, True)


def test_the_served_folders_own_name_counts(tmp_path, serve):
    write_tree(
        tmp_path, dict.fromkeys([".config/gh/hosts.yml", ".config/vim/rc", ".ssh/config", ".ssh/id_rsa"], "text")
    )
    check(serve(folders=tmp_path / ".config").owner, ["gh/hosts.yml", "vim/rc"], ["vim/rc"])
    exposed = serve("--expose", ".ssh", folders=tmp_path / ".ssh", state=tmp_path / "another")
    check(exposed.owner, ["config", "id_rsa"], ["config"])
