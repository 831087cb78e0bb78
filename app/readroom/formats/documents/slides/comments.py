"""PowerPoint's comments, in the form that it wrote until 2020 and in the threaded one."""

from collections import Counter
from collections.abc import Iterator

from readroom.formats.documents import markup
from readroom.formats.documents.package import Element, Package, attribute, child, children
from readroom.formats.documents.slides.deck import Comment
from readroom.formats.documents.text_bodies import TextReader


class Comments:
    def __init__(self, package: Package, presentation: str, left_out: Counter[str]) -> None:
        self._package, self._left_out = package, left_out
        lists = package.related(presentation, "commentAuthors") + package.related(presentation, "authors")
        self._authors = {author.get("id"): author.get("name", "") for name in lists for author in package.xml(name)}

    def of_slide(self, slide: str) -> Iterator[Comment]:
        for name in self._package.related(slide, "comments"):
            reader = TextReader(self._package, name, self._left_out)
            threads: dict[object, Comment] = {}
            for position, element in enumerate(children(self._package.xml(name), "cm")):
                parent = element.find(".//{*}parentCm")
                if parent is not None and (thread := threads.get(_key(parent))):
                    thread.text += self._text(element, reader, is_reply=True)
                    continue
                replies = (
                    self._text(reply, reader, is_reply=True) for reply in children(child(element, "replyLst"), "reply")
                )
                anchors = element.iter("{*}spMk", "{*}picMk", "{*}graphicFrameMk")
                thread = Comment(self._text(element, reader) + "".join(replies), attribute(next(anchors, None), "id"))
                threads[position if _key(element) in threads else _key(element)] = thread
            yield from threads.values()

    def _text(self, element: Element, reader: TextReader, is_reply: bool = False) -> str:
        author = self._authors.get(element.get("authorId"), "")
        text = element.findtext("{*}text") or reader.text(child(element, "txBody"))
        is_resolved = element.get("status") in ("resolved", "closed")
        return markup.comment(markup.commenter(author, is_reply=is_reply, is_resolved=is_resolved), text)


def _key(element: Element) -> tuple[str | None, str | None]:
    return element.get("authorId"), element.get("idx")
