"""What every change has in common: the lock, the policy, the version check, and handing steps to the journal."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from typing import TypeVar

from readroom import limits
from readroom.errors import Conflict, Denied, Refusal, Stale, TooLarge
from readroom.names import joined, shown
from readroom.policy.rules import VISIBLE
from readroom.processes.queues import check_wanted
from readroom.storage.journal.journal import ENTRY_WEIGHT, Attempt
from readroom.storage.journal.steps import LENGTH, Signature, State, Step, in_place_of, observe, same
from readroom.storage.tree.walker import FILE, FOLDER, Place
from readroom.units import clipped
from readroom.workspace.changes import rights
from readroom.workspace.changes.history import blame
from readroom.workspace.context import Workspace
from readroom.workspace.files import VERSION_DIGITS, stamp

T = TypeVar("T")
ANY_VERSION = "*"
_FILE_ENDING = re.compile(r"\.\d?[^\W\d]\w{0,9}$")


def require_writable(workspace: Workspace) -> None:
    if not workspace.shared.settings.writable:
        raise Denied("This server is read-only. Its owner can start it with --writable.")
    if not workspace.writable:
        raise Denied("Your token is read-only. Ask the server's owner for one made with --write.")


def locate_target(
    workspace: Workspace,
    path: str,
    kind: str = FILE,
    *,
    follow: bool = True,
    example_name: str = "notes.md",
    to_change: bool = True,
) -> Place:
    """A place where the caller may put a file or folder, whether or not something is there now.

    The source of a copy is not `to_change`.
    """
    require_writable(workspace)
    view = workspace.view
    place = view.locate(path, follow=follow)
    try:
        if not place.path or place.parent.descriptor is None:
            raise Refusal(f"{place.label} is at the top of the workspace, which cannot itself be changed.")
        for checked in {place.path, "/".join(view.root.split(path))}:
            if view.policy.visibility(checked, kind == FOLDER) != VISIBLE:
                raise view.policy.refusal(place.label)
        if to_change and not view.policy.may_change(place.path, kind == FOLDER):
            raise view.policy.write_refusal(place.path)
        if path.endswith("/") and kind != FOLDER and place.status is None:
            raise Refusal(
                f"{place.label}/ names a folder. Give the file's name too, like {place.label}/{example_name}, "
                "or use create_directory."
            )
        new_names = place.path[len(place.parent.path) :].strip("/").split("/")
        if place.status is None:
            _require_no_probe(workspace, place, new_names if kind == FOLDER else new_names[:-1])
        if len(new_names) > 1 and view.status(place.parent, new_names[0]):
            if view.policy.step(place.parent.visibility, place.parent.path, new_names[0], False) is None:
                raise view.policy.refusal(place.label)
            raise Conflict(f"{shown(joined(place.parent.path, new_names[0]))} is a file, so nothing can be put in it.")
        if place.status is None and any(shown(name) != name or len(os.fsencode(name)) > 255 for name in new_names):
            raise Refusal("A new name cannot hold control characters or be longer than 255 bytes.")
    except BaseException:
        place.parent.close()
        raise
    return place


def _require_no_probe(workspace: Workspace, place: Place, new_folders: list[str]) -> None:
    """A new folder cannot be named like a file that would be hidden, or success would show that there is none."""
    policy, path = workspace.view.policy, place.parent.path
    for name in new_folders:
        path = joined(path, name)
        if _FILE_ENDING.search(name) and policy.visibility(path, False) is None:
            raise policy.refusal(place.label)


def require_replaceable(place: Place) -> None:
    if place.status is None:
        return
    if place.kind != FILE:
        raise Conflict(f"{place.label} is a {place.kind}, not a file.")
    # A rename would succeed whatever the file's own mode says.
    if not place.status.st_mode & 0o222 or not os.access(place.name, os.W_OK, dir_fd=place.parent.descriptor):
        raise Denied(f"{place.label} is read-only on the host.")


def observed(place: Place) -> tuple[State, Signature] | tuple[None, None]:
    return observe(place.parent.descriptor, place.name) if place.status else (None, None)


def check_version(workspace: Workspace, place: Place, now: State | None, version: str | None) -> None:
    """`version` may be several, with commas between, as If-Match allows."""
    if version is None:
        return
    if now and now.digest and place.status:
        good = {ANY_VERSION, now.digest[:VERSION_DIGITS], now.digest, stamp(place.status)}
        if any(one.strip('" ').lower() in good for one in version.split(",")):
            return
    cause = blame(workspace, place.path, now)
    if now is None:
        raise Stale(f"{place.label} does not exist: if it did, it was removed {cause}. Leave out version to create it.")
    raise Stale(
        f"{place.label} is not at version {clipped(shown(version), 70)}: it was last changed {cause}. "
        "Nothing was changed. Read it again, then redo your change."
    )


class Plan:
    """The steps of one change."""

    def __init__(self, workspace: Workspace, attempt: Attempt) -> None:
        self.attempt = attempt
        self.steps: list[Step] = []
        self.cleanup = contextlib.ExitStack()
        self._workspace = workspace
        self._new_folders: set[str] = set()
        self._entries = 0

    def count_entry(self, *, limited: bool = True) -> None:
        check_wanted()
        self.attempt.weigh(ENTRY_WEIGHT)
        self._entries += 1
        if limited and self._entries > limits.CHANGE_ENTRIES:
            raise TooLarge(f"One change can cover {limits.CHANGE_ENTRIES:,} files and folders. Do it in parts.")

    def observe(self, place: Place) -> tuple[State, Signature] | tuple[None, None]:
        self.attempt.weigh(place.status.st_size if place.status else 0)
        return observed(place)

    def add(self, step: Step) -> None:
        policy = self._workspace.view.policy
        if not step.is_plain_folder:  # Such a folder is judged at the end, by what comes or goes with it.
            for path in rights.forbidden_paths(policy, step):
                raise policy.write_refusal(path)
        if not step.manifest and step.moved_from is None:  # The entries of a tree were counted as they were met.
            self.count_entry()
        if step.after and step.kind in (FILE, LENGTH):
            policy.check_size(step.path, step.after.size)
        if step.after and step.kind == FOLDER:
            self._new_folders.add(step.path)
        self.steps.append(step)

    def add_parents(self, place: Place) -> None:
        folder = place.parent.path
        for name in place.path[len(folder) :].strip("/").split("/")[:-1]:
            folder = joined(folder, name)
            if folder not in self._new_folders:
                self.add(Step(folder, None, State(FOLDER)))

    def step_for(self, place: Place, version: str | None) -> Step:
        """A step from what is at `place` now, after checking the caller's version of it."""
        before, seen = self.observe(place)
        check_version(self._workspace, place, before, version)
        return Step(place.path, before, None, seen=seen)

    def put(self, place: Place, step: Step, after: State) -> str:
        """Finish a step from `step_for` as a write, and return the new version."""
        before = step.before
        step.after = in_place_of(before, after) if before else after
        if not same(before, after):
            self.add_parents(place)
            self.add(step)
        return (after.digest or "")[:VERSION_DIGITS]

    def put_bytes(self, place: Place, step: Step, data: bytes) -> str:
        step.content = lambda: [data]
        return self.put(place, step, State(FILE, len(data), hashlib.sha256(data).hexdigest()))

    def commit(self, action: str) -> str | None:
        if not self.steps:
            return None
        policy = self._workspace.view.policy
        if path := rights.first_forbidden(policy, self.steps):
            raise policy.write_refusal(path)
        return self.attempt.commit(self._workspace.caller.name, action, self.steps)


def make_change(workspace: Workspace, change: Callable[[Plan], T], *, dry_run: bool = False) -> T:
    """`change` fills a plan and commits it. It may be called again with a new plan, so it keeps nothing in between."""
    require_writable(workspace)

    def planned(attempt: Attempt) -> T:
        plan = Plan(workspace, attempt)
        with plan.cleanup:
            return change(plan)

    journal = workspace.shared.journal
    return planned(journal.dry_run()) if dry_run else journal.run(planned)
