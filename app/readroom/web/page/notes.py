"""What a person is told about a preview."""

from readroom.formats.text.masking import MASK_TEXT
from readroom.units import counted
from readroom.workspace.read.reader import Reading

NO_DOWNLOAD = (
    "This file holds a secret, such as a password or a key, so it cannot be downloaded. "
    "Its preview hides the secret. The server's owner can allow the file with --expose."
)
NO_PAGES = "This PDF holds a secret, so its pages are shown as text alone, and it cannot be downloaded."
NOT_RENDERED = "This file is too long to be laid out, so it is shown as it is written."


def notes_on(found: Reading) -> list[str]:
    notes, document = [], found.document
    if found.masks:
        notes.append(
            f"Hidden here as {MASK_TEXT}: {counted(found.masks, 'secret value')}. The file itself is unchanged, "
            "and cannot be downloaded."
        )
    if found.has_changed:
        notes.append("The file changed while you were reading, so lines may be missing or repeated. Reload the page.")
    if found.encoding.is_guess:
        notes.append(f"The encoding, {found.encoding.codec}, is a guess. If letters look wrong, choose another.")
    elif not document and "\ufffd" in found.page.text:
        notes.append(f"\ufffd may stand for bytes that are not valid {found.encoding.codec}. Try another encoding.")
    if document and document.recognized_pages:
        notes.append("This text was read from a picture by OCR, which can misread.")
    if document and document.scanned_pages:
        remedy = "They are being read." if document.can_recognize else "The server has no OCR to read them."
        notes.append(f"Without text so far: {counted(len(document.scanned_pages), 'scanned page')}. {remedy}")
    if found.left_out:
        notes.append(f"Not shown: {'; '.join(found.left_out)}.")
    return notes
