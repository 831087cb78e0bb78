"""An upload of one file or several: streamed to temporary files, then made one change."""

import contextlib
import threading
from dataclasses import dataclass

from readroom import limits
from readroom.errors import Conflict, Refusal, TooLarge
from readroom.names import shown
from readroom.storage.journal.preparation import READ_ONLY
from readroom.storage.journal.staging import StagedFile, Staging
from readroom.storage.journal.steps import State
from readroom.storage.tree.walker import FILE, Place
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


@dataclass
class Uploaded:
    path: str
    staged: StagedFile
    version: str = ""
    created: bool = True


class Upload:
    """Each method blocks. The caller closes the upload, whatever happened."""

    def __init__(self, workspace: Workspace, version: str | None, *, if_taken: type[Refusal]) -> None:
        """Without a `version`, a file that exists is refused with `if_taken`."""
        require_writable(workspace)
        self.files: list[Uploaded] = []
        self._workspace = workspace
        self._version = version
        self._if_taken = if_taken
        self._staging = Staging(workspace.view.root, workspace.shared.upload_markers)
        self._total = 0
        self._busy = threading.Lock()  # A cancelled request closes the upload while its last write may still run.

    def check_total(self, total: int) -> None:
        if total > (limit := self._workspace.shared.settings.max_upload_size):
            raise TooLarge(f"The upload is larger than this server's limit of {size_text(limit)}.")

    def _check_target(self, place: Place) -> None:
        require_replaceable(place)
        if place.status and self._version is None:
            raise self._if_taken(
                f"{place.label} already exists. Nothing was uploaded. To replace it, PUT with its version in If-Match."
            )

    def begin(self, path: str, size: int | None) -> None:
        """Start the next file. What can be refused before its bytes arrive is refused now."""
        workspace = self._workspace
        if len(self.files) >= limits.UPLOAD_FILES:
            raise TooLarge(f"One upload can hold {limits.UPLOAD_FILES} files.")
        with self._busy, locate_target(workspace, path) as place:
            self.check_total(size or 0)
            workspace.view.policy.check_size(place.path, size or 0)
            self._check_target(place)
            if any(file.path == place.path for file in self.files):
                raise Conflict(f"The upload holds {shown(place.path)} twice.")
            if self._version is not None:
                check_version(workspace, place, observed(place)[0], self._version)
            if self.files:
                self.files[-1].staged.close(flush=True)
            self.files.append(Uploaded(place.path, self._new_file(place)))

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
            self.files[-1].staged.close(flush=True)
            return make_change(self._workspace, self._plan)

    def _plan(self, plan: Plan) -> str | None:
        for file in self.files:
            with locate_target(self._workspace, file.path) as place:
                self._check_target(place)
                check_bytes_keep_values(self._workspace, place, file.staged.size, file.staged.content)
                step = plan.step_for(place, self._version)
                step.uploaded, step.content = file.staged.path, file.staged.content
                file.version = plan.put(place, step, State(FILE, file.staged.size, file.staged.hash.hexdigest()))
                file.created = place.status is None
        return plan.commit("upload")

    def close(self) -> None:
        with self._busy, contextlib.closing(self._staging):
            for file in self.files:
                file.staged.close(flush=False)
            self._staging.remove()
