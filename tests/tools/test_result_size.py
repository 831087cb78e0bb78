"""`--result-size` bounds every tool's result, which some clients would otherwise cut without a word."""

import pytest

from tests.support.containers import zip_of
from tests.support.server import Server, write_tree

SIZE, NOTE = 5000, 1000
NAMES = [f"code/a_module_with_a_long_name_{number:03}.py" for number in range(300)]
FUNCTIONS = "".join(f"def function_{number}(argument):\n    return {number}\n" for number in range(600))
CALLS = [
    ("read_file", {"path": "long.py"}),
    ("read_file", {"path": "long.py", "tail": 1000}),
    ("read_multiple_files", {"paths": ["long.py", "table.csv"]}),
    ("list_files", {}),
    ("list_files", {"path": "code"}),
    ("list_files", {"glob": "*.py", "sort": "size"}),
    ("list_files", {"path": "all.zip/code"}),
    ("search_text", {"pattern": "return"}),
    ("search_text", {"pattern": "marker", "files_only": True}),
    ("search_text", {"pattern": r"def (\w+)", "regex": True, "count": True, "limit": 500}),
    ("find_passages", {"query": "function argument marker", "limit": 30}),
    ("get_outline", {"path": "long.py"}),
    ("get_outline", {"path": "code"}),
    ("query_table", {"path": "table.csv", "sql": "SELECT * FROM data"}),
    ("replace_text", {"pattern": "marker", "replacement": "sign", "path": "code"}),
    ("get_history", {"diff": True}),
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    base = tmp_path_factory.mktemp("sizes")
    modules = {name: f"def marker_{number}(argument):\n    pass\n" for number, name in enumerate(NAMES)}
    table = "id,name\n" + "".join(f"{number},customer {number}\n" for number in range(2000))
    write_tree(base / "data", modules | {"long.py": FUNCTIONS, "table.csv": table, "all.zip": zip_of(modules)})
    with Server(base / "data", base / "state", "--writable", "--result-size", str(SIZE)) as server:
        server.owner.call("write_file", path="new.py", content=FUNCTIONS)
        yield server


@pytest.mark.parametrize(("tool", "arguments"), CALLS)
def test_a_result_fits(small, tool, arguments):
    result = small.owner.call(tool, **arguments)
    assert 0 < len(result.text.encode()) <= SIZE
    assert len(result.everything.encode()) <= SIZE + NOTE
