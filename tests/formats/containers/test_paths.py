from hypothesis import given, settings
from hypothesis import strategies as st

from readroom.formats.containers.member import Member
from readroom.formats.containers.paths import distinct
from readroom.policy.secret_names import is_secret


def placed(*names, last_wins=True):
    members = [Member(name, size, None, None, name.endswith("/")) for size, name in enumerate(names)]
    return list(filter(None, distinct(members, last_wins=last_wins)))


def paths(*names, **options):
    return [member.path for member in placed(*names, **options)]


def test_names_stay_inside():
    names = ("/etc/a", "../../b", "C:\\Users\\c", "./d//e", "f.pem\0.txt", "..", "./", "g:h")
    assert paths(*names) == ["etc/a", "b", "Users/c", "d/e", "f.pem", "unnamed", "g:h"]


def test_a_displaced_file_keeps_its_name_and_says_where_it_was():
    first, second = placed("app/.env", "app/.env")
    assert (first.path, first.displaced_from) == ("app/(2)/.env", "app/.env")
    assert (second.path, second.displaced_from) == ("app/.env", None)
    assert is_secret(first.path.rpartition("/")[2])
    assert paths("a", "a", "a", last_wins=False) == ["a", "(2)/a", "(3)/a"]


def test_a_folder_keeps_its_path_and_numbers_avoid_real_names():
    assert paths("a", "a/b", "(2)", "(3)/x", "a/", "a/") == ["(4)/a", "a/b", "(2)", "(3)/x", "a"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.lists(st.sampled_from(["a", "a.b", "(2)", "/", "/", "\\", "..", "C:", "\0"])).map("".join)))
def test_every_file_has_a_safe_path_of_its_own(names):
    members = placed(*names)
    files = [member.path for member in members if not member.is_folder]
    assert len(files) == sum(not name.endswith("/") for name in names)
    assert len({member.path for member in members}) == len(members)
    for member in members:
        assert not {"", ".", ".."} & set(member.path.split("/")) and "\0" not in member.path
        assert not any(member.path.startswith(file + "/") for file in files)
