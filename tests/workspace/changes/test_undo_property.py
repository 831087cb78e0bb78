import shutil

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.support.server import snapshot, write_tree

FIRST_TREE = {"a.txt": "one\r\ntwo\r\n", "d/b.txt": "one é\n".encode("utf-16"), "d/e/c.bin": bytes(range(256))}
paths = st.sampled_from([*FIRST_TREE, "d", "d/e", "d/link", "n", "n/a.txt", "n/b.txt", "n/e/é f"])
texts = st.sampled_from(["", "one", "two\n", "o", "é\r\none"])


def test_random_changes_undone_in_reverse_give_back_every_earlier_tree(server, owner):
    tools = set()

    class Changes(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            shutil.rmtree(server.root)
            write_tree(server.root, FIRST_TREE)
            (server.root / "a.txt").chmod(0o750)
            (server.root / "d/link").symlink_to("b.txt")
            self.made = []

        def change(self, tool, **arguments):
            before = snapshot(server.root)
            result = owner.attempt(tool, **arguments)
            if "change=" in result.note:
                self.made.append((result.change, before))
                tools.add(tool)
            else:
                assert snapshot(server.root) == before

        @rule(path=paths, content=texts, append=st.booleans())
        def write(self, path, content, append):
            version = "*" if (server.root / path).exists() else None
            self.change("write_file", path=path, content=content, append=append, version=version)

        @rule(path=paths, new=texts)
        def edit(self, path, new):
            self.change("edit_file", path=path, edits=[{"old_text": "o", "new_text": new, "replace_all": True}])

        @rule(new=texts)
        def replace(self, new):
            self.change("replace_text", pattern="one", replacement=new)

        @rule(tool=st.sampled_from(["move_file", "copy_file"]), source=paths, destination=paths)
        def transfer(self, tool, source, destination):
            self.change(tool, source=source, destination=destination)

        @rule(path=paths)
        def delete(self, path):
            self.change("delete_file", path=path, recursive=True)

        @rule(path=paths)
        def create_directory(self, path):
            self.change("create_directory", path=path)

        @precondition(lambda self: self.made)
        @rule(which=st.integers(0, 20))
        def undo_any(self, which):
            self.change("undo_change", change=self.made[which % len(self.made)][0])

        def teardown(self):
            for change, before in reversed(self.made):
                owner.call("undo_change", change=change)
                assert snapshot(server.root) == before

    run_state_machine_as_test(Changes, settings=settings(max_examples=30, stateful_step_count=20))
    assert len(tools) == 8
