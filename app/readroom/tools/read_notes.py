"""What a model is told about a page that it has read."""

from collections.abc import Sequence

from readroom.formats.documents.document import PAGE, SHEET
from readroom.formats.registry import NOTEBOOK, PICTURE
from readroom.formats.text.encodings import Encoding
from readroom.formats.text.masking import MASK_TEXT
from readroom.tools.replies import listed
from readroom.units import clipped, counted, size_text
from readroom.workspace.read.reader import DocumentFacts, Reading

INSTALL_OCR = "the server needs Tesseract for OCR (apt-get install tesseract-ocr)"


def reading_notes(found: Reading) -> list[str]:
    notes = _position_notes(found)
    if found.has_changed:
        notes.insert(0, "the file changed since the page before, so lines may be missed or repeated: read it again")
    if found.is_decompressed:
        notes.append("decompressed")
    if found.document:
        notes += _document_notes(found.document)
    if found.left_out:
        notes.append("left out: " + listed(found.left_out, 12, 160))
    if found.namesakes:
        notes.append("also defined: " + listed(found.namesakes, 12))
    notes += mask_notes(found.masks) + encoding_notes(found.encoding)
    if not found.document and "\ufffd" in found.page.text:
        notes.append(f"\ufffd may stand for bytes that are not valid {found.encoding.codec}: try another encoding")
    if found.version:
        notes.append(f"version={found.version}")
    return notes


def mask_notes(count: int) -> list[str]:
    return [f"{counted(count, 'secret value')} masked as {MASK_TEXT}"] if count else []


def encoding_notes(encoding: Encoding) -> list[str]:
    if encoding.is_guess:
        return [f"encoding={encoding.codec} is a guess: if letters look wrong, pass encoding"]
    return [] if encoding.codec == "utf-8" else [f"encoding={encoding.codec}"]


def _position_notes(found: Reading) -> list[str]:
    page, total = found.page, found.total_lines
    if not page.text:
        if found.document and found.document.sheets:
            return ["these cells are empty"]
        if found.document:
            return ["no text" if found.left_out else "no text: the document is empty"]
        return ["empty file"]
    if page.first_line is None:
        return [f"last {counted(page.last_line, 'line')} of {size_text(found.size)}"]
    if not page.following and page.first_line == 1 and page.last_line == total:
        return []
    notes = [f"lines {page.first_line}-{page.last_line} of {total or size_text(found.size)}"]
    if page.following and page.following[1] > 1:
        notes.append("the last line goes on")
    return notes


def page_numbers(numbers: Sequence[int]) -> str:
    """Like "pages 1-3, 7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    texts = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    return ("page " if len(numbers) == 1 else "pages ") + listed(texts, 10)


def _document_notes(document: DocumentFacts) -> list[str]:
    name, shown_places = document.format.name, document.shown
    if document.kind is None or document.kind == SHEET or not shown_places:
        notes = [f"converted from {name}" + ("; raw=true gives the JSON" if document.format is NOTEBOOK else "")]
    elif document.format is PICTURE and document.count == 1:
        notes = []
    else:
        subject = f"text of {name} pages" if document.kind == PAGE else f"converted from {name}; {document.kind}s"
        notes = [f"{subject} {shown_places[0]}-{shown_places[-1]} of {document.count}"]
    if len(document.sheets) > len(shown_places):
        notes.append("sheets: " + listed(document.sheets, 30))
    if document.column_titles:
        titles = [f"{letter}={clipped(title, 30)}" for letter, title in document.column_titles]
        notes.append("columns: " + listed(titles, 40))
    return notes + _scan_notes(document)


def _scan_notes(document: DocumentFacts) -> list[str]:
    notes = []
    if document.recognized_pages:
        notes.append(f"{page_numbers(document.recognized_pages)} read by OCR, which can misread")
    if unread := document.scanned_pages:
        subject = f"{counted(len(unread), 'scanned page')} ({page_numbers(unread)})"
        if document.can_recognize:
            notes.append(f"{subject} not read yet: OCR goes on in the background, and pages asks for some now")
        else:
            notes.append(f"no text on {subject}: {INSTALL_OCR}, and read_binary_file with page shows a picture")
    return notes
