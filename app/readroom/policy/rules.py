"""What a caller may see. Every way in asks `Policy.step` about each component of a path."""

from dataclasses import dataclass
from functools import lru_cache

from readroom.errors import Denied, TooLarge
from readroom.names import composed, folded, joined, shown
from readroom.policy import globs
from readroom.policy.scopes import Scope
from readroom.policy.secret_names import NESTED, is_key_name, is_secret
from readroom.units import clipped, size_text

# A visibility is the set of reasons why a folder is only a passage to something visible below it.
VISIBLE = 0
_SECRET = 1
_DENIED = 2
_OUT_OF_SCOPE = 4

# Temporary files start with this mark and the files of a state folder end with it. So no
# workspace's state is served, even when it belongs to another server or arrives by a second mount.
OWN_MARK = ".readroom"
_OWN_ENDINGS = (OWN_MARK, OWN_MARK + "-wal", OWN_MARK + "-shm", OWN_MARK + "-journal")


@dataclass(frozen=True)
class Rules:
    deny: tuple[str, ...] = ()
    expose: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    max_file_size: int | None = None
    scope: tuple[str, ...] = ()
    state_path: str | None = None
    several_folders: bool = False
    withheld: tuple[str, ...] = ()  # A token's own --deny, which no --expose lifts.
    write_scope: tuple[str, ...] = ()


class Policy:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._extensions = tuple(folded(extension) for extension in rules.extensions)
        self._state_path = rules.state_path and folded(rules.state_path)
        self._by_path = bool(rules.deny or rules.expose or rules.state_path)
        if self._by_path:
            # What is below a denied folder inherits the denial, so `a/**` means `a`.
            self._denied = globs.matcher(map(globs.folder_of, self._parse(rules.deny)))
            exposed = self._parse(rules.expose)
            self._exposed = globs.matcher(exposed + [globs.folder_of(glob) for glob in exposed])
            named = [globs.folder_of(glob) for glob in exposed]
            self._named = globs.matcher(glob for glob in named if globs.is_literal(glob[-1]))
            self._toward_exposed = globs.matcher(g for g in globs.ancestors(exposed) if globs.is_literal(g[-1]))
        self._withheld = globs.matcher(map(globs.folder_of, self._parse(rules.withheld))) if rules.withheld else None
        self._scope = Scope(rules.scope) if rules.scope else None
        self._write_scope = Scope(rules.write_scope) if rules.write_scope else None
        # If there are any, all that is in scope lies at or below one of these paths.
        self.scope_starts = self._scope.starts if self._scope else []

    def __reduce__(self) -> tuple[object, tuple[Rules]]:
        return policy_for, (self.rules,)

    def _parse(self, texts: tuple[str, ...]) -> list[globs.Segments]:
        parsed = [glob for text in texts for glob in globs.parse_every_reading(folded(text))]
        # With several folders, a glob holds both from the top and inside each of them.
        return parsed + [("*", *glob) for glob in parsed] if self.rules.several_folders else parsed

    @property
    def top(self) -> int:
        return _OUT_OF_SCOPE if self.rules.scope else VISIBLE

    def step(self, above: int, folder: str, name: str, is_folder: bool) -> int | None:
        """The visibility of `name` in a folder whose visibility is `above`, or None if it is hidden."""
        key = folded(name)
        if OWN_MARK in key and (key.startswith(OWN_MARK) or key.endswith(_OWN_ENDINGS)):
            return None
        if self._extensions and not is_folder and not key.endswith(self._extensions):
            return None
        visibility = above & ~_OUT_OF_SCOPE
        if is_secret(name) or (key in NESTED and folded(folder).rpartition("/")[2] == NESTED[key]):
            visibility |= _SECRET
        if self._by_path:
            path = folded(joined(folder, name))
            if path == self._state_path:
                return None
            if self._denied(path):
                visibility |= _DENIED
            if visibility and self._exposed(path):
                # A wildcard lifts the defaults only, so that a broad --expose cannot cancel a --deny.
                visibility = VISIBLE if self._named(path) else visibility & ~_SECRET
            if visibility and not (is_folder and self._toward_exposed(path)):
                return None
        elif visibility:
            return None
        if self._withheld and self._withheld(folded(joined(folder, name))):
            return None
        if self._scope:
            path = composed(joined(folder, name))
            if not self._scope.has(path, is_folder):
                return visibility | _OUT_OF_SCOPE if is_folder and self._scope.is_toward(path) else None
        return visibility

    def visibility(self, path: str, is_folder: bool) -> int | None:
        """The visibility of a whole path, going by its names alone."""
        visibility: int | None = self.top
        folder = ""
        for name in path.split("/") if path else ():
            reached = joined(folder, name)
            if visibility is None:
                break
            visibility = self.step(visibility, folder, name, is_folder or reached != path)
            folder = reached
        return visibility

    def may_change(self, path: str, is_folder: bool) -> bool:
        """Whether the token's --write-path takes in a path. It must be visible too."""
        return self._write_scope is None or self._write_scope.has(composed(path), is_folder)

    def may_change_tree(self, path: str) -> bool:
        """As `may_change`, for a folder and whatever it may hold."""
        return self._write_scope is None or bool(self._write_scope.has_tree(composed(path)))

    def write_refusal(self, path: str) -> Denied:
        return Denied(
            f"Your token may not change {clipped(shown(path), 300)}: it writes only to "
            f"{', '.join(self.rules.write_scope)}. Nothing was changed."
        )

    def masks(self, path: str) -> bool:
        """Whether secrets are masked at a path. An --expose that matches a folder or a container lifts all in it."""
        if not self.rules.expose:
            return True
        names = folded(path).split("/")
        return not any(self._exposed("/".join(names[:depth])) for depth in range(1, len(names) + 1))

    def may_be_key(self, path: str) -> bool:
        return is_key_name(path.rpartition("/")[2]) and self.masks(path)

    def refusal(self, path: str) -> Denied:
        """The same words whether or not the path exists."""
        reasons = ["the server's policy hides secrets and denied paths"]
        if self.rules.extensions:
            reasons.append("only " + ", ".join(self.rules.extensions) + " files are served")
        if self.rules.scope:
            reasons.append("your token is limited to " + ", ".join(self.rules.scope))
        if self.rules.withheld:
            reasons.append("some paths are hidden from your token")
        return Denied(
            f"Access to {clipped(shown(path), 300)} is denied: {'; '.join(reasons)}. list_files shows what you can use."
        )

    def allows_size(self, size: int) -> bool:
        return self.rules.max_file_size is None or size <= self.rules.max_file_size

    def check_size(self, path: str, size: int) -> None:
        if not self.allows_size(size):
            limit = size_text(self.rules.max_file_size or 0)
            raise TooLarge(f"{shown(path)} is too large: {size_text(size)}, and this server's limit is {limit}.")


@lru_cache(maxsize=256)
def policy_for(rules: Rules) -> Policy:
    return Policy(rules)
