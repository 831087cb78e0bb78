"""Documents to text. This runs in a child process, under a time and memory cap."""

import hashlib
import json
import re

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents import notebooks, office_gaps, pdf
from readroom.formats.documents.document import Summary
from readroom.formats.kinds import Kind
from readroom.units import size_text

# Emphasis and escapes would keep a search from finding the words as a reader sees them. Code stays as it is, and so
# do the escapes that keep text from passing for a heading, a fence or a table's column.
_MARKUP = re.compile(
    r"^(?P<fence>`{3,})(?s:.*?)^(?P=fence)|(?P<ticks>`++).*?(?P=ticks)|^\\[#`~=-]|\\\||&amp;"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<stars>\*{1,3}+)(?P<emphasised>(?!\s)(?:\\.|[^*\\\n])++)(?<!\s)(?P=stars)",
    re.MULTILINE,
)


def read_all(descriptor: int) -> bytes:
    with open(descriptor, "rb", closefd=False) as file:
        file.seek(0)
        return file.read(limits.DOCUMENT_BYTES + 1)


def convert(source: int, target: int, kind: Kind) -> str:
    """Write a summary line and the text to `target`. Return the digest of the bytes that were converted."""
    data = read_all(source)
    summary = Summary()
    try:
        if kind is Kind.PDF:
            text = pdf.to_text(data, summary)
        else:
            text = notebooks.to_text(data) if kind is Kind.NOTEBOOK else _office_to_text(data, kind)
        if len(text) > limits.CONVERTED_BYTES:
            raise TooLarge(f"it holds more than {size_text(limits.CONVERTED_BYTES)} of text")
    except (Unreadable, TooLarge) as refusal:
        # Kept like a success, so that each search does not try the same bad file again.
        text, summary = "", Summary(failure=str(refusal))
    with open(target, "wb", closefd=False) as file:
        file.write(json.dumps(vars(summary)).encode() + b"\n")
        file.write(text.replace("\0", "").encode(errors="replace"))
    return hashlib.sha256(data).hexdigest()


def _office_to_text(data: bytes, kind: Kind) -> str:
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
