"""An upload of one file or several: streamed to temporary files, then made one change."""

import contextlib
import threading
from dataclasses import dataclass

from readroom import limits
from readroom.errors import Conflict, Refusal, TooLarge
from readroom.names import shown
from readroom.storage.journal.preparation import READ_ONLY
from readroom.storage.journal.staging import StagedFile, Staging
from readroom.storage.journal.steps import State, Step
from readroom.storage.tree.walker import FILE, FOLDER, Place
from readroom.units import size_text
from readroom.workspace.changes.plan import (
    Plan,
    check_version,
    locate_target,
    make_change,
    observed,
    require_replaceable,
    require_writable,
)
from readroom.workspace.changes.writes import check_bytes_keep_values
from readroom.workspace.context import Workspace
from readroom.workspace.files import stamp


@dataclass
class Uploaded:
    path: str
    staged: StagedFile
    replaces: str | None  # The version that must be there.
    version: str = ""
    created: bool = True
    changed: bool = True


def _lacks_folder(place: Place) -> bool:
    if place.status and place.kind != FOLDER:
        raise Conflict(f"{place.label} already exists, and is not a folder.")
    return place.status is None


def folder_exists(workspace: Workspace, path: str) -> bool:
    """Refuses what an upload would."""
    with locate_target(workspace, path, FOLDER) as place:
        return not _lacks_folder(place)


def version_in_the_way(workspace: Workspace, path: str, size: int) -> str | None:
    """Of the file that an upload would replace, if there is one. Refuses what the upload would."""
    _check_total(workspace, size)
    with locate_target(workspace, path) as place:
        workspace.view.policy.check_size(place.path, size)
        require_replaceable(place)
    if place.status is None:
        return None
    with workspace.open(path) as file:
        return file.version() or stamp(file.status)


def _check_total(workspace: Workspace, total: int) -> None:
    if total > (limit := workspace.shared.settings.max_upload_size):
        raise TooLarge(f"The upload is larger than this server's limit of {size_text(limit)}.")


class Upload:
    """Each method blocks. The caller closes the upload, whatever happened."""

    def __init__(self, workspace: Workspace, *, if_taken: type[Refusal]) -> None:
        """A file that exists is refused with `if_taken`, unless its version is given."""
        require_writable(workspace)
        self.files: list[Uploaded] = []
        self._workspace = workspace
        self.folders: list[str] = []
        self._if_taken = if_taken
        self._staging = Staging(workspace.view.root, workspace.shared.upload_markers)
        self._total = 0
        self._busy = threading.Lock()  # A cancelled request closes the upload while its last write may still run.

    def check_total(self, total: int) -> None:
        _check_total(self._workspace, total)

    def _check_target(self, place: Place, version: str | None) -> None:
        require_replaceable(place)
        if place.status and version is None:
            raise self._if_taken(
                f"{place.label} already exists. Nothing was uploaded. To replace it, PUT with its version in If-Match."
            )

    def _check_count(self) -> None:
        if len(self.files) + len(self.folders) >= limits.UPLOAD_FILES:
            raise TooLarge(f"One upload can hold {limits.UPLOAD_FILES} files.")

    def add_folder(self, path: str) -> None:
        """For an empty one. The folders that files are in need no mention."""
        self._check_count()
        self.folders.append(path)

    def begin(self, path: str, size: int | None, version: str | None = None) -> None:
        """Start the next file. What can be refused before its bytes arrive is refused now."""
        workspace = self._workspace
        self._check_count()
        with self._busy, locate_target(workspace, path) as place:
            self.check_total(size or 0)
            workspace.view.policy.check_size(place.path, size or 0)
            self._check_target(place, version)
            if any(file.path == place.path for file in self.files):
                raise Conflict(f"The upload holds {shown(place.path)} twice.")
            if version is not None:
                check_version(workspace, place, observed(place)[0], version)
            if self.files:
                self.files[-1].staged.close(flush=True)
            self.files.append(Uploaded(place.path, self._new_file(place), version))

    def _new_file(self, place: Place) -> StagedFile:
        try:
            # The file that it replaces may be private, and passes on its mode only at the end.
            return self._staging.new_file(place.parent.path, private=bool(place.status))
        except OSError as error:
            if place.status is None or error.errno not in READ_ONLY:
                raise
        return self._staging.new_scratch_file()  # The folder is read-only, so the file will be overwritten.

    def write(self, data: bytes) -> None:
        file = self.files[-1]
        self._total += len(data)
        self.check_total(self._total)
        self._workspace.view.policy.check_size(file.path, file.staged.size + len(data))
        with self._busy:
            file.staged.write(data)

    def commit(self) -> str | None:
        with self._busy:
            if self.files:
                self.files[-1].staged.close(flush=True)
            return make_change(self._workspace, self._plan)

    def _plan(self, plan: Plan) -> str | None:
        for file in self.files:
            with locate_target(self._workspace, file.path) as place:
                self._check_target(place, file.replaces)
                check_bytes_keep_values(self._workspace, place, file.staged.size, file.staged.content)
                step = plan.step_for(place, file.replaces)
                step.uploaded, step.content = file.staged.path, file.staged.content
                file.version = plan.put(place, step, State(FILE, file.staged.size, file.staged.hash.hexdigest()))
                file.created = place.status is None
                file.changed = bool(plan.steps) and plan.steps[-1] is step
        for path in self.folders:
            with locate_target(self._workspace, path, FOLDER) as place:
                if _lacks_folder(place) and not any(step.path == place.path for step in plan.steps):
                    plan.add_parents(place)
                    plan.add(Step(place.path, None, State(FOLDER)))
        return plan.commit("upload")

    def close(self) -> None:
        with self._busy, contextlib.closing(self._staging):
            for file in self.files:
                file.staged.close(flush=False)
            self._staging.remove()
