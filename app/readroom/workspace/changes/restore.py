"""Making a kept version of a file the current one."""

from readroom.storage.journal.steps import State
from readroom.storage.tree.walker import FILE
from readroom.workspace.changes import versions
from readroom.workspace.changes.outcomes import Restored
from readroom.workspace.changes.plan import Plan, locate_target, make_change, require_replaceable
from readroom.workspace.context import Workspace


def restore(workspace: Workspace, path: str, version: str) -> Restored:
    with locate_target(workspace, path) as target:
        require_replaceable(target)
    if current := versions.open_if_current(workspace, path, version):
        with current:
            return Restored(None, current.version(however_large=True), target.label, None)
    _, kept = versions.find(workspace, path, version)
    state = State(FILE, kept.body.size, kept.body.digest(), None, kept.state.mode, kept.state.uid, kept.state.gid)

    def planned(plan: Plan) -> Restored:
        with locate_target(workspace, path) as place:
            require_replaceable(place)
            step = plan.step_for(place, None)
            step.content = kept.body.chunks
            new_version = plan.put(place, step, state)
        replaced = step.before and step.before.digest
        return Restored(plan.commit("restore"), new_version, place.label, replaced and replaced[: len(new_version)])

    return make_change(workspace, planned)
