"""Changes of Word's runs, paragraphs and rows, made outright or as tracked changes."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from lxml import etree

from readroom.formats.documents.editing.changes import Cut, Format, Splice, Unsafe, Words
from readroom.formats.documents.editing.draft import Draft
from readroom.formats.documents.editing.writer import Writer, copied, detach, ensured, made, name_like, run_around
from readroom.formats.documents.package import Element, child, children, local_name

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_CHARACTERS = {"\t": "tab", "\n": "br"}
# What belongs to one paragraph, run or row, and not to another in the same format.
_NOT_INHERITED = [
    "{*}" + name
    for name in (
        "sectPr", "pageBreakBefore", "tblHeader", "ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel",
        "rPrChange", "pPrChange", "trPrChange", "tcPrChange", "tblPrExChange", "numberingChange",
    )
]  # fmt: skip
_RANGE_MARKS = ("{*}bookmarkStart", "{*}bookmarkEnd", "{*}permStart", "{*}permEnd")
_BEFORE_NUMBERING = ("{*}pStyle", "{*}keepNext", "{*}keepLines", "{*}framePr", "{*}widowControl")
_BLOCKS = ("{*}p", "{*}tbl", "{*}sdt")


def _inherited(owner: Element | None, *names: str) -> Iterator[Element]:
    for name in names:
        if (properties := child(owner, name)) is not None:
            properties = copied(properties)
            etree.strip_elements(properties, *_NOT_INHERITED)
            yield properties


def _settings(paragraph: Element) -> list[Element]:
    return [copied(setting) for own in children(paragraph, "pPr") for setting in own if local_name(setting) != "rPr"]


def _has_paragraph_beside(paragraph: Element) -> bool:
    """A cell, a note and the body must each end with a paragraph, and two tables with none between become one."""
    nearest = (next(paragraph.itersiblings(*_BLOCKS, preceding=back), None) for back in (True, False))
    return any(block is not None and local_name(block) == "p" for block in nearest)


def _can_go(element: Element) -> bool:
    if local_name(element) == "tr":
        return True
    return _has_paragraph_beside(element) and child(element, "pPr", "sectPr") is None


class WordWriter(Writer):
    def set_text(self, element: Element, text: str) -> None:
        element.text = text
        if text != " ".join(text.split()):
            element.set(_SPACE, "preserve")

    def runs(self, paragraph: Element, words: Words) -> list[Element]:
        run = made(paragraph, "r")
        is_empty = words.like is None and next(paragraph.iter("{*}t"), None) is None
        run.extend(_inherited(child(paragraph, "pPr") if is_empty else words.like, "rPr"))
        for text in filter(None, re.split("([\t\n])", words.text)):
            run.append(made(run, _CHARACTERS.get(text, "t")))
            if text not in _CHARACTERS:
                self.set_text(run[-1], text)
        return [run]

    def splice(self, splice: Splice, cuts: list[Cut], runs: list[Element]) -> None:
        for cut in cuts:
            for control in cut.element.iterancestors("{*}sdt"):
                if (prompt := child(control, "sdtPr", "showingPlcHdr")) is not None:
                    self.end_prompt(prompt, [*control.iter("{*}r"), *runs])
        super().splice(splice, cuts, runs)

    def end_prompt(self, prompt: Element, runs: list[Element]) -> None:
        """A control that has been filled in no longer shows its prompt, or looks like one."""
        detach(prompt)
        for run in runs:
            etree.strip_elements(run, "{*}rStyle")

    def empty_paragraph(self, beside: Element, wanted: Format) -> Element:
        paragraph = made(beside, "p")
        paragraph.extend(_inherited(wanted.like, "pPr"))
        if wanted.style:
            ensured(ensured(paragraph, "pPr", 0), "pStyle", 0).set(name_like(beside, "val"), wanted.style)
        if wanted.level is not None:
            properties = ensured(paragraph, "pPr", 0)
            etree.strip_elements(properties, "{*}ind")
            numbering = ensured(properties, "numPr", len(list(properties.iterchildren(*_BEFORE_NUMBERING))))
            ensured(numbering, "ilvl", 0).set(name_like(beside, "val"), str(wanted.level))
        return paragraph

    def empty_row(self, like: Element) -> tuple[Element, list[Element]]:
        row, paragraphs = made(like, "tr"), []
        row.extend(_inherited(like, "tblPrEx", "trPr"))
        for model in like.iter("{*}tc"):
            if next(model.iterancestors("{*}tr")) is like:
                paragraphs.append(self.empty_paragraph(like, Format(next(model.iter("{*}p"), None))))
                row.append(made(like, "tc"))
                row[-1].extend([*_inherited(model, "tcPr"), paragraphs[-1]])
        return row, paragraphs

    def remove(self, element: Element) -> None:
        if not _can_go(element):
            for content in list(element):
                if local_name(content) not in ("pPr", "bookmarkStart", "bookmarkEnd", "permStart", "permEnd"):
                    detach(content)
            return
        table = element.getparent() if local_name(element) == "tr" else None
        if table is not None and local_name(table) == "tbl" and len(list(table.iterchildren("{*}tr", "{*}sdt"))) == 1:
            element = table
        for mark in list(element.iter(*_RANGE_MARKS)):  # Their other ends, and references to them, may be elsewhere.
            element.addprevious(mark)
        detach(element)


class TrackingWriter(WordWriter):
    def __init__(self, draft: Draft, author: str, identifiers: Iterator[int]) -> None:
        super().__init__(draft)
        self._author, self._identifiers = author, identifiers
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._marks: set[str] = set()
        self._earlier_formats: dict[Element, list[Element]] = {}

    def _mark(self, like: Element, name: str) -> Element:
        mark, identifier = made(like, name), str(next(self._identifiers))
        self._marks.add(identifier)
        for key, value in (("id", identifier), ("author", self._author), ("date", self._date)):
            mark.set(name_like(like, key), value)
        return mark

    def repeated(self, box: Element) -> None:
        for mark in box.iter("{*}ins", "{*}del", "{*}pPrChange"):
            if mark.get(name_like(mark, "id")) in self._marks:
                mark.set(name_like(mark, "id"), str(next(self._identifiers)))

    def runs(self, paragraph: Element, words: Words) -> list[Element]:
        mark = self._mark(paragraph, "ins")
        mark.extend(super().runs(paragraph, words))
        return [mark]

    def end_prompt(self, prompt: Element, runs: list[Element]) -> None:
        raise Unsafe("filling in a control's placeholder cannot be tracked. Fill it in Word")

    def in_place(self, splice: Splice, home: Cut, models: list[Element]) -> None:
        return None

    def home(self, preferred: Cut, cuts: list[Cut]) -> Cut:
        """People expect the new words after all the old ones."""
        parent = run_around(preferred.element).getparent()
        return [cut for cut in cuts if run_around(cut.element).getparent() is parent][-1]

    def delete(self, cut: Cut) -> None:
        self._cut_out(cut, [])

    def discard(self, run: Element) -> None:
        mark = self._mark(run, "del")
        run.addprevious(mark)
        mark.append(run)
        for name, deleted in (("t", "delText"), ("instrText", "delInstrText")):
            for text in children(run, name):
                text.tag = name_like(text, deleted)

    def added(self, element: Element) -> None:
        previous, following = element.getprevious(), next(element.itersiblings(*_BLOCKS), None)
        is_last = local_name(element) == "p" and (following is None or local_name(following) == "tbl")
        if is_last and previous is not None and local_name(previous) == "p" and self._has_plain_end(previous):
            self._take_over_end(element, previous)
        else:
            self._mark_ends(element, "ins")

    def _has_plain_end(self, paragraph: Element) -> bool:
        found = (mark for own in children(paragraph, "pPr") for mark in own.iter(*_NOT_INHERITED))
        return paragraph in self._earlier_formats or next(found, None) is None

    def _take_over_end(self, paragraph: Element, previous: Element) -> None:
        """Word cannot take away the last paragraph's end. So, as when one types, it is the end before that is new."""
        if previous in self._earlier_formats:
            etree.strip_elements(previous, "{*}pPrChange")
        self._earlier_formats[paragraph] = earlier = self._earlier_formats.get(previous, _settings(previous))
        self._mark_ends(previous, "ins")
        if list(map(etree.tostring, earlier)) != list(map(etree.tostring, _settings(paragraph))):
            change = self._mark(paragraph, "pPrChange")
            ensured(change, "pPr", 0).extend(map(copied, earlier))
            ensured(paragraph, "pPr", 0).append(change)

    def remove(self, element: Element) -> None:
        for run in list(element.iter("{*}r")):
            self.discard(run)
        if _can_go(element):
            self._mark_ends(element, "del")

    def _mark_ends(self, element: Element, name: str) -> None:
        for row in element.iter("{*}tr"):
            index = 0 if child(row, "tblPrEx") is None else 1
            ensured(row, "trPr", index).append(self._mark(row, name))
        for paragraph in element.iter("{*}p"):
            properties = ensured(paragraph, "pPr", 0)
            end = ensured(properties, "rPr", len(properties))
            end.insert(len(children(end, "ins")), self._mark(paragraph, name))
