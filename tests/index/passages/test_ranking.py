import json
import random

import pytest

from tests.support.server import write_tree

PADDING = "Several other matters were then talked over at some length by all present. " * 3


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("how do we cancel a subscription", "Cancelling subscriptions is free.", "How do we do it? We do, as a rule."),
        ("heat shield", f"heat shield {PADDING}", f"heat {PADDING} shield"),
        ("refunds", f"# Refunds\n\nAsk us. {PADDING}", f"# Ask us\n\nRefunds. {PADDING}"),
        ("user name", "x = getUserName()", "x = user.age()"),
        ("getUserName", "get_user_name = 1", "get the user a name"),
        ("如何申请报销", "员工申请报销时需要发票。", "请销售部申报。"),
        ("休暇の申請", "有給休暇の申請は前日まで。", "申し込みの暇はない。"),
        ("휴가 신청", "휴가를 신청하려면 양식을 쓰세요.", "가구 청소"),
    ],
)
def test_the_better_passage_comes_first(server, owner, paths, query, better, worse):
    for names in (("p.md", "q.md"), ("q.md", "p.md")):
        write_tree(server.root, dict(zip(names, (better, worse), strict=True)))
        assert paths(owner.call("find_passages", query=query))[0] == names[0]


def test_a_path_counts(server, owner, paths):
    write_tree(server.root, {f"{folder}/notes.txt": "the rates" for folder in ("ant", "billing", "cat")})
    assert paths(owner.call("find_passages", query="billing rates"))[0] == "billing/notes.txt"


def test_neither_one_file_nor_copies_crowd_out_the_rest(server, owner, paths):
    chance = random.Random(1)

    def prose(words):
        return " ".join("".join(chance.choices("bcdfgklmnp", k=6)) for _ in range(words))

    copied = f"turbine turbine turbine {prose(30)}"
    write_tree(server.root, {f"copy{number}.txt": f"{copied} {number}" for number in range(70)})
    write_tree(server.root, {"big.md": "".join(f"# Part\n\nturbine turbine {prose(30)}\n\n" for _ in range(600))})
    write_tree(server.root, {f"other{number}.txt": f"turbine {prose(40)}" for number in range(4)})
    found = paths(owner.call("find_passages", query="turbine"))
    assert sum(path.startswith("other") for path in found) == 4
    assert sum(path.startswith("copy") for path in found) <= 2
    assert paths(owner.call("find_passages", query="turbine", path="big.md")) == ["big.md"] * 10


def test_a_long_question_favours_what_the_best_passages_are_about(server, owner, paths):
    files = {f"filler{number}.txt": f"memo {number}" for number in range(150)}
    for number, letter in enumerate("abcdefghij"):
        files[f"best{number}.txt"] = f"wing flutter speed aileron damping {letter}x {letter}y {letter}z"
    files |= {
        "filler.txt": "tunnel model scale",
        "lunch.txt": "wing chicken sauce",
        "plane.txt": "wing aileron damping",
    }
    write_tree(server.root, files)
    found = paths(owner.call("find_passages", query="wing flutter speed tunnel model scale", limit=20))
    assert found.index("plane.txt") < found.index("lunch.txt")


def test_ten_results_fit_in_four_kilobytes_and_name_their_lines(server, owner):
    for number in range(12):
        lines = [f"第{number}{line}行 {PADDING}" for line in range(40)]
        lines[number + 20] += "the quarterly forecast"
        write_tree(server.root, {f"reports/2027/department-{number}.txt": "\n".join(lines)})
    result = owner.call("find_passages", query="quarterly forecasts")
    assert len(result.everything.encode()) <= 4000
    lines = result.text.split("\n")
    assert len(lines) == 20
    for head, excerpt in zip(lines[::2], lines[1::2], strict=True):
        path, _, span = head.partition(":")
        first, last = map(int, span.split("-"))
        assert "quarterly forecast" in excerpt
        assert "quarterly forecast" in owner.call("read_file", path=path, offset=first, limit=last - first + 1).text


def test_the_tool_is_listed_briefly(owner):
    (listing,) = (tool for tool in owner.rpc("tools/list")["result"]["tools"] if tool["name"] == "find_passages")
    assert len(json.dumps(listing, separators=(",", ":"))) < 700
