"""The formats that anydoc reads."""

import re

from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents import office_gaps
from readroom.formats.documents.document import Document
from readroom.formats.kinds import Kind

# Emphasis and escapes would keep a search from finding the words as a reader sees them. Code stays as it is, and so
# do the escapes that keep text from passing for a heading, a fence or a table's column.
_MARKUP = re.compile(
    r"^(?P<fence>`{3,})(?s:.*?)^(?P=fence)|(?P<ticks>`++).*?(?P=ticks)|^\\[#`~=-]|\\\||&amp;"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<stars>\*{1,3}+)(?P<emphasised>(?!\s)(?:\\.|[^*\\\n])++)(?<!\s)(?P=stars)",
    re.MULTILINE,
)


def convert(data: bytes) -> Document:
    return Document(to_text(data, Kind.RTF))


def to_text(data: bytes, kind: Kind) -> str:
    import anydoc

    data, addition = office_gaps.prepared(data, kind)
    try:
        # Any other setting of `ocr` would send the file to a hosted service.
        text = anydoc.to_markdown_bytes(data, ocr="reject")
    except anydoc.EncryptedError:
        raise Unreadable("it is encrypted. Ask for a copy without a password") from None
    except anydoc.ResourceLimitError:
        raise TooLarge("it expands to far more than its size") from None
    except anydoc.ConvertError:
        raise Unreadable(f"it is damaged, or is not really in {kind} format") from None
    return _MARKUP.sub(_as_seen, text) + addition


def _as_seen(markup: re.Match[str]) -> str:
    if markup["emphasised"]:
        return _MARKUP.sub(_as_seen, "." + markup["emphasised"])[1:]  # The dot keeps it from starting a line.
    return markup["escaped"] or ("&" if markup[0] == "&amp;" else markup[0])
