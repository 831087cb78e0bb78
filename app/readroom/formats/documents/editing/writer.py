"""Making changes in a part's XML. Names are taken from the elements at hand, so a strict file stays strict."""

from abc import ABC, abstractmethod
from copy import deepcopy

from lxml import etree

from readroom.formats.documents.editing.changes import Change, Cut, Format, NewParagraph, NewRow, Removal, Splice, Words
from readroom.formats.documents.editing.draft import Draft
from readroom.formats.documents.package import Element, child, local_name


def name_like(element: Element, name: str) -> str:
    return f"{{{etree.QName(element).namespace}}}{name}"


def made(like: Element, name: str) -> Element:
    """A new element in the namespace of another."""
    return like.makeelement(name_like(like, name), nsmap={like.prefix: etree.QName(like).namespace or ""})


def ensured(owner: Element, name: str, index: int) -> Element:
    """The child of this name, which is put at an index if it is not there yet."""
    found = child(owner, name)
    if found is None:
        owner.insert(index, found := made(owner, name))
    return found


def copied(element: Element) -> Element:
    copy = deepcopy(element)
    copy.tail = None
    return copy


def detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def run_around(element: Element) -> Element:
    """In PowerPoint a line break stands beside runs, and is like one."""
    parent = element.getparent()
    return parent if parent is not None and local_name(parent) == "r" else element


class Writer(ABC):
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._last_added: dict[Element, Element] = {}

    @abstractmethod
    def runs(self, paragraph: Element, words: Words) -> list[Element]: ...

    @abstractmethod
    def empty_paragraph(self, beside: Element, wanted: Format) -> Element: ...

    @abstractmethod
    def empty_row(self, like: Element) -> tuple[Element, list[Element]]:
        """The row, and the paragraph of each cell that a column shows."""

    @abstractmethod
    def remove(self, element: Element) -> None:
        """A paragraph or a row."""

    def set_text(self, element: Element, text: str) -> None:
        element.text = text

    def write(self, changes: list[Change]) -> None:
        """Additions come first, while their models are there. Splices go backwards, so that offsets hold."""
        for change in changes:
            if isinstance(change, NewParagraph):
                like = None if change.format.like is None else self._draft.own(change.format.like)
                paragraph = self.empty_paragraph(self._draft.own(change.beside), change.format._replace(like=like))
                self._fill(paragraph, self._all_runs(paragraph, change.words))
                self._place(paragraph, change)
            elif isinstance(change, NewRow):
                row, paragraphs = self.empty_row(self._draft.own(change.like))
                for paragraph, words in zip(paragraphs, change.cells, strict=True):
                    self._fill(paragraph, self._all_runs(paragraph, words))
                self._place(row, change)
        splices = [change for change in changes if isinstance(change, Splice)]
        runs = [self._all_runs(self._draft.own(splice.paragraph), splice.words) for splice in splices]
        for splice, new in zip(reversed(splices), reversed(runs), strict=True):
            self.splice(splice, [cut._replace(element=self._draft.own(cut.element)) for cut in splice.cuts], new)
        for change in changes:
            if isinstance(change, Removal):
                self.remove(self._draft.own(change.element))

    def _all_runs(self, paragraph: Element, words: list[Words]) -> list[Element]:
        own = (Words(text, None if like is None else self._draft.own(like)) for text, like in words)
        return [run for some in own for run in self.runs(paragraph, some)]

    def _place(self, element: Element, change: NewParagraph | NewRow) -> None:
        beside = self._draft.own(change.beside)
        if change.before:
            beside.addprevious(element)
        else:
            self._last_added.get(beside, beside).addnext(element)
            self._last_added[beside] = element
        self.added(element)

    def added(self, element: Element) -> None:  # noqa: B027
        """A paragraph or row has been put in its place."""

    def repeated(self, box: Element) -> None:  # noqa: B027
        """A text box's second copy has been given the content of the first."""

    def _fill(self, paragraph: Element, runs: list[Element], *, at_start: bool = False) -> None:
        properties, ending = child(paragraph, "pPr"), child(paragraph, "endParaRPr")
        if at_start:
            index = 0 if properties is None else paragraph.index(properties) + 1
        else:
            index = len(paragraph) if ending is None else paragraph.index(ending)
        paragraph[index:index] = runs

    def splice(self, splice: Splice, cuts: list[Cut], runs: list[Element]) -> None:
        if not cuts:
            self._fill(self._draft.own(splice.paragraph), runs, at_start=splice.at_start)
            return
        # New words go where their model stands, so that they stay in its link or its comment's range.
        models = [self._draft.own(like) for _, like in splice.words[:1] if like is not None]
        home = next((cut for cut in cuts if run_around(cut.element) in models), cuts[0])
        text = self.in_place(splice, home, models)
        home = self.home(home, cuts)
        for cut in reversed(cuts):
            if cut is home and text is not None:
                self._rewrite(cut, text)
            elif cut is home and runs:
                self._cut_out(cut, runs)
            elif cut.start < cut.end:
                self.delete(cut)

    def home(self, preferred: Cut, cuts: list[Cut]) -> Cut:
        return preferred

    def in_place(self, splice: Splice, home: Cut, models: list[Element]) -> str | None:
        """The new text, if it can simply be written into the element that is there."""
        if len(splice.words) != 1 or run_around(home.element) not in models or local_name(home.element) != "t":
            return None
        text = splice.words[0].text
        return None if "\n" in text or "\t" in text else text

    def delete(self, cut: Cut) -> None:
        if local_name(cut.element) == "t":
            self._rewrite(cut, "")
        else:
            self._cut_out(cut, [])

    def _rewrite(self, cut: Cut, text: str) -> None:
        old = cut.element.text or ""
        if new := old[: cut.start] + text + old[cut.end :]:
            self.set_text(cut.element, new)
        else:
            self._cut_out(cut, [])

    def _cut_out(self, cut: Cut, runs: list[Element]) -> None:
        if cut.start == cut.end == 0:
            following = self._split_before(cut.element, 0)
            for run in runs:
                following.addprevious(run)
            return
        self._split_after(cut.element, cut.end)
        own = self._split_before(cut.element, cut.start) if cut.start < cut.end else run_around(cut.element)
        for run in reversed(runs):
            own.addnext(run)
        if cut.start < cut.end:
            self.discard(own)

    def discard(self, run: Element) -> None:
        parent = run.getparent()
        detach(run)
        if parent is not None and local_name(parent) == "hyperlink" and not len(parent):
            detach(parent)

    def _split_after(self, element: Element, offset: int) -> None:
        if local_name(element) == "t" and offset < len(element.text or ""):
            self._split_before(element, offset)
        elif run_around(element) is not element and (following := element.getnext()) is not None:
            self._split_before(following, 0)

    def _split_before(self, element: Element, offset: int) -> Element:
        """The run that starts here. What comes before stays in the elements that held it."""
        run = run_around(element)
        if offset:
            text, rest = element.text or "", copied(element)
            self.set_text(element, text[:offset])
            self.set_text(rest, text[offset:])
            element.addnext(rest)
            element = rest
        previous = element.getprevious()
        if run is element or previous is None or local_name(previous) == "rPr":
            return run
        second = made(run, "r")
        second.attrib.update(run.attrib)
        if (properties := child(run, "rPr")) is not None:
            second.append(copied(properties))
        second.extend([element, *element.itersiblings()])
        run.addnext(second)
        return second
