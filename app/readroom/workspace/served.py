"""From the settings to the rules that hold for every caller."""

from readroom.config import Settings
from readroom.policy.rules import Rules, policy_for
from readroom.storage.tree import denials
from readroom.storage.tree.root import Root
from readroom.storage.tree.walker import View


def owners_view(settings: Settings) -> View:
    root = Root(settings.folders)
    rules = Rules(
        tuple(dict.fromkeys(reading for glob in settings.deny for reading in denials.readings(root, glob))),
        settings.expose,
        settings.extensions,
        settings.max_file_size,
        state_path=root.path_of(str(settings.state_path)),
        several_folders=root.several,
    )
    return View(root, policy_for(rules))
