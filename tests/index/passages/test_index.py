"""The job itself, on an index in states that a running server passes through too quickly to be tested."""

import random
import shutil

import pytest

from readroom import limits
from readroom.index.passages import cutting
from readroom.index.passages.writer import PassageWriter
from readroom.policy.rules import Rules, policy_for
from readroom.storage.tree.root import Root
from readroom.storage.tree.walker import View
from readroom.workspace.content import Contents
from readroom.workspace.conversions import Converter
from readroom.workspace.passages import job
from readroom.workspace.passages.query import IndexState, PassageQuery
from tests.support.server import write_tree

WORDS = [first + second for first in ("ba", "co", "du", "fi", "go", "hu") for second in "bcfgklmnprtvxz"]
QUERIES = ["bab", "cob duf", "huz gox fik", "bab bac cob duf fig gok hul huz"]


def prose(chance, words):
    return " ".join(chance.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=words))


def many_files(seed, *folders):
    chance = random.Random(seed)
    paths = [f"{folder}/{number}{chance.choice(['.md', '.py'])}" for folder in folders for number in range(120)]
    return {path: prose(chance, chance.choice([8, 40, 700])) for path in paths}


class Indexed:
    def __init__(self, root):
        self.root, self.folder = root, root.with_name("index")
        self._converter = Converter(root.with_name("conversions"))

    def _contents(self, rules):
        return Contents(View(Root([str(self.root)]), policy_for(rules)), self._converter, None)

    def add(self, files):
        write_tree(self.root, files)
        contents, writer = self._contents(Rules()), PassageWriter(self.folder)
        for path in files:
            with contents.open(path) as file, contents.read(file) as content:
                writer.replace(path, [(path, content)])
        writer.commit()
        writer.close()

    def ask(self, words, unknown=(), rules=None, seconds=30, *, uses_index=True, **arguments):
        state = IndexState(self.folder, list(unknown), is_callers_own=rules is None) if uses_index else None
        return job.rank(self._contents(rules or Rules()), PassageQuery(words, **arguments), state, seconds)


@pytest.fixture
def index(root):
    return Indexed(root)


def lines(ranking):
    return [(passage.path, passage.first_line, passage.excerpt) for passage in ranking.passages]


@pytest.mark.parametrize("arguments", [{}, {"path": "a/b"}, {"glob": "*.md"}, {"glob": "1*", "limit": 30}])
def test_the_index_changes_no_answer(index, arguments):
    index.add(many_files(1, "a", "a/b"))
    newer = dict(list(many_files(2, "a/b").items())[:30])
    write_tree(index.root, newer)
    for query in QUERIES:
        ranking = index.ask(query, newer, **arguments)
        assert len(ranking.passages) >= 10
        assert ranking.passages == index.ask(query, uses_index=False, **arguments).passages


@pytest.mark.parametrize("rules", [Rules(scope=("open",)), Rules(withheld=("closed", "*.txt"))])
def test_hidden_files_bear_on_no_answer(index, rules):
    index.add(many_files(1, "open"))
    before = [index.ask(query, rules=rules) for query in [*QUERIES, "bab merger"]]
    index.add({f"closed/{number}.md": "merger bab cob huz " * number for number in range(1, 300)})
    unknown = [f"closed/new{number}.md" for number in range(2000)]
    assert [index.ask(query, unknown, rules) for query in [*QUERIES, "bab merger"]] == before
    assert before[-1].absent_words == ["merger"]
    assert not index.ask("merger", rules=rules).passages
    assert index.ask("merger").passages


def test_a_change_that_nothing_reported_is_never_shown_stale(index):
    index.add({"moved.md": "pelican", "gone.md": "pelican", "other.md": "pelican", "linked.md": "pelican"})
    write_tree(index.root, {"moved.md": "\n\npelican", "other.md": "penguin", ".env": "pelican"})
    (index.root / "gone.md").unlink()
    (index.root / "linked.md").unlink()
    (index.root / "linked.md").symlink_to(".env")
    ranking = index.ask("pelican")
    assert (lines(ranking), ranking.skipped) == ([("moved.md", 3, "pelican")], [])


def test_a_backlog_is_counted_within_the_callers_view(index):
    index.add({"open/a.md": "tern", "closed/a.md": "tern"})
    unknown = {f"{folder}/{number}.md": "tern" for folder in ("open", "closed") for number in range(job.FEW_FILES + 1)}
    write_tree(index.root, unknown)
    ranking = index.ask("tern", unknown, Rules(scope=("open",)), seconds=0)
    assert ranking.reach == (2, job.FEW_FILES + 2, "open/1.md")


def test_a_walk_says_where_its_time_ran_out(index):
    write_tree(index.root, dict.fromkeys(["a.md", "b.md", "c.md"], "tern"))
    ranking = index.ask("tern", seconds=0, uses_index=False)
    assert (lines(ranking), ranking.reach.stopped_at) == ([("a.md", 1, "tern")], "b.md")


@pytest.mark.parametrize("ending", ["json", "term", "idx", "store", "fast", "all"])
def test_a_damaged_index_is_done_without(index, ending):
    index.add(many_files(1, "a"))
    for path in index.folder.glob(f"*.{ending}"):
        path.write_bytes(path.read_bytes()[:50])
    if ending == "all":
        shutil.rmtree(index.folder)
    assert index.ask("cob duf") == index.ask("cob duf", uses_index=False)


def test_the_end_of_a_very_long_text_is_said_to_be_left_out(index):
    index.add({"open/long.log": b"start\n" + b"." * limits.RANKED_BYTES + b"\nend", "other/a.md": "start"})
    assert index.ask("start").skipped == [(cutting.LONG_TEXT, "open/long.log")]
    assert index.ask("start", rules=Rules(scope=("other",))).skipped == []
