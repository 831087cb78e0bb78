"""Documents to text. This runs in a child process, under a time and memory cap."""

import hashlib
import json

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats import notebooks, office_extras, pdf
from readroom.formats.converted import Summary
from readroom.formats.kinds import Kind
from readroom.units import size_text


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

    try:
        # Any other setting of `ocr` would send the file to a hosted service.
        text = anydoc.to_markdown_bytes(data, ocr="reject")
    except anydoc.EncryptedError:
        raise Unreadable("it is encrypted. Ask for a copy without a password") from None
    except anydoc.ResourceLimitError:
        raise TooLarge("it expands to far more than its size") from None
    except anydoc.ConvertError:
        raise Unreadable(f"it is damaged, or is not really in {kind} format") from None
    return text + office_extras.extras(data, kind)
