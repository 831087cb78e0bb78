"""What editing needs to know of a format. Word and PowerPoint build text alike, from paragraphs, runs and rows."""

from abc import ABC, abstractmethod

from readroom.formats.documents.editing.changes import Change
from readroom.formats.documents.editing.layout import Layout
from readroom.formats.documents.package import Element


class Dialect(ABC):
    format_name: str

    @abstractmethod
    def read(self, data: bytes) -> Layout: ...

    @abstractmethod
    def check(self, change: Change) -> None:
        """Raise Unsafe if the format forbids it."""

    @abstractmethod
    def rows(self, table: Element) -> list[Element]: ...

    @abstractmethod
    def columns(self, row: Element) -> list[Element | None]:
        """The cell that each column shows. One that a merge covers shows none."""

    @abstractmethod
    def takes_neighbours(self, element: Element) -> bool:
        """Whether a paragraph may be put beside this paragraph or table."""

    @abstractmethod
    def is_aside(self, paragraph: Element) -> bool:
        """Whether it stands outside the flow of the text, so that a line after it more likely belongs to the next."""

    @abstractmethod
    def style_for(self, opening: str) -> str:
        """The style that the file has for a heading or list item that starts like this, if it has one."""

    @abstractmethod
    def may_model(self, paragraph: Element, beside: Element) -> bool:
        """Whether a paragraph's format suits a new one beside this element."""
