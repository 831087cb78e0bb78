"""From the settings to the rules that hold for every caller, and from those to one caller's."""

from dataclasses import replace

from readroom.access.callers import Caller
from readroom.config import Settings
from readroom.policy.rules import Rules, policy_for
from readroom.storage.tree import denials
from readroom.storage.tree.root import Root
from readroom.storage.tree.walker import View


def _every_reading(root: Root, denied: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(reading for glob in denied for reading in denials.readings(root, glob)))


def owners_view(settings: Settings) -> View:
    root = Root(settings.folders)
    rules = Rules(
        _every_reading(root, settings.deny),
        settings.expose,
        settings.extensions,
        settings.max_file_size,
        state_path=root.path_of(str(settings.state_path)),
        several_folders=root.several,
    )
    return View(root, policy_for(rules))


def callers_view(whole: View, caller: Caller) -> View:
    withheld = _every_reading(whole.root, caller.denied)
    rules = replace(whole.policy.rules, scope=caller.paths, withheld=withheld, write_scope=caller.write_paths)
    return View(whole.root, policy_for(rules))
