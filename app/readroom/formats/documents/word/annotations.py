"""Word's comments, footnotes and endnotes. Each is read when its anchor is reached."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from readroom.formats.documents import blocks, markup
from readroom.formats.documents.numerals import numeral
from readroom.formats.documents.package import Element, local_name
from readroom.formats.documents.word.elements import OFF, W, first, number, value
from readroom.formats.documents.word.story import Story

if TYPE_CHECKING:
    from readroom.formats.documents.word.reader import Reader

_PARAGRAPH_ID = "{http://schemas.microsoft.com/office/word/2010/wordml}paraId"
_W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"
_USUAL_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Comments:
    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._part_name, root = reader.part("comments")
        self._comments = {item.get(W + "id", ""): item for item in (() if root is None else root)}
        owners = {
            paragraph.get(_PARAGRAPH_ID, ""): identifier
            for identifier, comment in self._comments.items()
            for paragraph in comment.iter(W + "p")
        }
        owners.pop("", None)
        self._parents: dict[str, str] = {}
        self._replies: defaultdict[str, list[str]] = defaultdict(list)
        self._resolved: set[str] = set()
        _, extensions = reader.part("commentsExtended")
        for extension in () if extensions is None else extensions:
            identifier = owners.get(extension.get(_W15 + "paraId", ""), "")
            if parent := owners.get(extension.get(_W15 + "paraIdParent", "")):
                self._parents[identifier] = parent = self._parents.get(parent, parent)
                self._replies[parent].append(identifier)
            if extension.get(_W15 + "done", "0") not in OFF:
                self._resolved.add(identifier)

    def thread(self, identifier: str) -> str:
        """A comment with its replies, the first time that any of them is asked for."""
        identifier = self._parents.get(identifier, identifier)
        return "".join(map(self._comment, [identifier, *self._replies.pop(identifier, [])]))

    def unplaced(self) -> list[str]:
        return [self.thread(identifier) for identifier in list(self._comments)]

    def _comment(self, identifier: str) -> str:
        comment = self._comments.pop(identifier, None)
        if comment is None:
            return ""
        author = markup.commenter(
            comment.get(W + "author", ""),
            is_reply=identifier in self._parents,
            is_resolved=identifier in self._resolved,
        )
        story = Story(self._reader, self._part_name, is_editable=False)
        return markup.comment(author, blocks.plain_text(story.blocks(comment)))


class Notes:
    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        self._unread: dict[tuple[str, str], tuple[str, Element]] = {}
        self._marks: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()
        self._section: Element | None = None
        self.written = blocks.Notes()
        for kind in _USUAL_FORMATS:
            part_name, root = reader.part(kind + "s")
            for note in () if root is None else root:
                self._unread[kind, note.get(W + "id", "")] = (part_name, note)

    def enter(self, section: Element | None) -> None:
        self._section = section
        for kind in _USUAL_FORMATS:
            if value(self._settings(kind, "numRestart"), "numRestart") == "eachSect":
                self._counts[kind] = 0

    def mark(self, reference: Element, label: str = "") -> str:
        kind = local_name(reference).removesuffix("Reference")
        key = (kind, reference.get(W + "id", ""))
        if key in self._unread:
            part_name, note = self._unread.pop(key)
            label = label or self._next_label(kind)
            self._marks[key] = self.written.add(label, Story(self._reader, part_name).blocks(note))
        return self._marks.get(key, label)

    def _settings(self, kind: str, name: str) -> Element | None:
        """The section's settings for a kind of note if they have this one, or else the document's."""
        own = first(self._section, kind + "Pr")
        return first(self._reader.settings, kind + "Pr") if first(own, name) is None else own

    def _next_label(self, kind: str) -> str:
        count = number(self._settings(kind, "numStart"), "numStart", 1) + self._counts[kind]
        self._counts[kind] += 1
        format_name = value(self._settings(kind, "numFmt"), "numFmt", _USUAL_FORMATS[kind])
        return numeral(count, format_name, self._reader.left_out)
