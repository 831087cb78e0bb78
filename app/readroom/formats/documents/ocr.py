"""The text of scans and pictures, read by the Tesseract program. `read_page` runs in a child process."""

import functools
import io
import os
import re
import subprocess
from typing import TYPE_CHECKING

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents.document import PAGE, Document, Place, page_range

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_SMALLEST = (8, 40)


def _run(*arguments: str, picture: bytes = b"") -> str:
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        ["tesseract", *arguments],
        input=picture,
        env=environment,
        capture_output=True,
        check=True,
        timeout=limits.CONVERSION_SECONDS,
    )
    return done.stdout.decode(errors="replace")


@functools.cache
def _languages() -> str:
    names = set(_run("--list-langs").splitlines()[1:]) - {"osd", "equ"}
    return "+".join(sorted(names, key=lambda name: (name != "eng", name)))


@functools.cache
def engine() -> str | None:
    """Tesseract's version and languages, or None when it cannot be used."""
    try:
        version, languages = _run("--version").partition("\n")[0], _languages()
    except (OSError, subprocess.SubprocessError):
        return None
    return f"{version} {languages}" if languages else None


def _open(data: bytes) -> "Image":
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    if image.width * image.height > limits.PICTURE_PIXELS:
        raise TooLarge(f"it has {image.width}x{image.height} pixels, and the limit is {limits.PICTURE_PIXELS:,}")
    return image


def convert(data: bytes) -> Document:
    try:
        image = _open(data)
        count = getattr(image, "n_frames", 1)
    except (OSError, ValueError, SyntaxError):
        raise Unreadable("the picture is damaged") from None
    numbers = range(1, count + 1)
    document = Document("".join(f"[page {number}]\n\n" for number in numbers))
    document.places = [Place(2 * number - 1, PAGE, str(number)) for number in numbers]
    if min(image.size) >= _SMALLEST[0] and max(image.size) >= _SMALLEST[1]:
        document.scanned_pages = list(numbers)
    return document


def read_page(data: bytes, number: int) -> str:
    """The text of a page of a PDF or a frame of a picture, or "" when it holds none."""
    from PIL import ImageOps

    from readroom.formats.documents import pdf

    if b"%PDF-" in data[:1024]:
        image = pdf.render(data, number)
    else:
        try:
            image = _open(data)
            image.seek(page_range(str(number), getattr(image, "n_frames", 1))[0] - 1)
            image = ImageOps.exif_transpose(image)
        except (OSError, ValueError, SyntaxError):
            raise Unreadable("the picture is damaged") from None
    best = (0.0, "")
    for angle in (0, 90, 180, 270):
        picture = io.BytesIO()
        image.convert("L").rotate(angle, expand=True).save(picture, "PPM")
        output = _run("-", "-", "-l", _languages(), "--psm", "6", "tsv", picture=picture.getvalue())
        rows = [row.split("\t") for row in output.splitlines()[1:]]
        confidences = [float(row[10]) for row in rows if row[11].strip()]
        text = "".join("\n" if row[0] == "4" else row[11] + " " for row in rows)
        best = max(best, (sum(confidences) / max(len(confidences), 1), text))
        if best[0] > 80 or not confidences:
            break
    text = re.sub("(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])", "", best[1]) if best[0] > 60 else ""
    return "\n".join(line.strip() for line in text.strip().splitlines())
