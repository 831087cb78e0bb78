"""Which steps a token with --write-path may take. Undoing a step needs the same right as taking it."""

from collections.abc import Iterator, Sequence

from readroom.policy.rules import Policy
from readroom.storage.journal.paths import folder_of
from readroom.storage.journal.steps import Step
from readroom.storage.tree.walker import FOLDER


def forbidden_paths(policy: Policy, step: Step) -> Iterator[str]:
    if not policy.rules.write_scope:
        return
    for entry in step.for_each_entry():
        for path in entry.paths:
            if entry.kind == FOLDER and entry.moved_from is not None:
                is_allowed = policy.may_change_tree(path)
            else:
                is_allowed = policy.may_change(path, entry.kind == FOLDER)
            if not is_allowed:
                yield path


def first_forbidden(policy: Policy, steps: Sequence[Step]) -> str | None:
    """A folder may come and go with something inside it that the token may change."""
    if not policy.rules.write_scope:
        return None
    on_the_way: set[str] = set()
    for step in sorted(steps, key=lambda step: (step.is_plain_folder, -len(step.path))):
        if not (step.is_plain_folder and step.path in on_the_way):
            for path in forbidden_paths(policy, step):
                return path
        on_the_way.update(folder for path in step.paths for folder in _folders_above(path))
    return None


def _folders_above(path: str) -> Iterator[str]:
    while path := folder_of(path):
        yield path
