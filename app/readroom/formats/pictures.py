"""Pictures at a size that a model takes. This runs in a child process."""

import io
from typing import TYPE_CHECKING, NamedTuple

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.conversion import read_all
from readroom.formats.documents import pdf
from readroom.formats.media_types import MODEL_PICTURE_TYPES, picture_type

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_ORIENTATION_TAG = 0x0112


class Picture(NamedTuple):
    data: bytes
    mime_type: str
    size: tuple[int, int]
    original_size: tuple[int, int]


def fitted(source: int) -> Picture:
    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = None  # The check below has a clearer message.
    data = read_all(source)
    mime_type = picture_type(data) or ""
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        size = image.size
        if size[0] * size[1] > limits.PICTURE_PIXELS:
            raise TooLarge(f"it has {size[0]}x{size[1]} pixels, and the limit is {limits.PICTURE_PIXELS:,}")
        image.draft(None, (limits.PICTURE_EDGE, limits.PICTURE_EDGE))
        image.load()
        fits = max(size) <= limits.PICTURE_EDGE and len(data) <= limits.SSE_BINARY_BYTES
        if fits and mime_type in MODEL_PICTURE_TYPES and image.getexif().get(_ORIENTATION_TAG, 1) == 1:
            return Picture(data, mime_type, size, size)
        return _encoded(ImageOps.exif_transpose(image), size, photograph=mime_type == "image/jpeg")
    except (OSError, ValueError, SyntaxError):
        raise Unreadable("the picture is damaged") from None


def pdf_page(source: int, number: int) -> Picture:
    image = pdf.render(read_all(source), number)
    return _encoded(image, image.size, photograph=False)


def _encoded(image: "Image", original_size: tuple[int, int], *, photograph: bool) -> Picture:
    from PIL import Image

    if image.mode.startswith("I;16"):  # Converting would clip these to white.
        image = image.convert("I").point(lambda value: value / 256)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((limits.PICTURE_EDGE, limits.PICTURE_EDGE))
    output = io.BytesIO()
    if not photograph:
        image.save(output, "PNG", compress_level=3)
        if output.tell() <= limits.SSE_BINARY_BYTES:
            return Picture(output.getvalue(), "image/png", image.size, original_size)
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    for quality in (85, 60, 30, 10):
        output = io.BytesIO()
        image.save(output, "JPEG", quality=quality)
        if output.tell() <= limits.SSE_BINARY_BYTES:
            break
    return Picture(output.getvalue(), "image/jpeg", image.size, original_size)
