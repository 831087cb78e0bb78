"""One page of a PDF or one frame of a picture, in shades of grey."""

import contextlib
import io
import struct
import warnings
from collections.abc import Iterator
from typing import cast

from PIL import Image, ImageOps, ImageStat

from readroom import limits
from readroom.errors import TooLarge, Unreadable
from readroom.formats.documents import pdf
from readroom.formats.documents.document import page_range

MOST_PIXELS = 18_000_000  # An A3 page at 300 dpi. Larger pictures are scaled down.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, OverflowError, struct.error)


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    Image.MAX_IMAGE_PIXELS = None  # `_size` has a clearer message.
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            yield image
    except _DAMAGE:
        raise Unreadable("the picture is damaged") from None


def _frame_count(image: Image.Image) -> int:
    """The further frames of a JPEG file are previews and depth maps."""
    return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def _size(image: Image.Image) -> tuple[int, int]:
    if image.width * image.height > limits.PICTURE_PIXELS:
        raise TooLarge(f"it has {image.width}x{image.height} pixels, and the limit is {limits.PICTURE_PIXELS:,}")
    return image.size


def sizes(data: bytes) -> list[tuple[int, int]]:
    with _opened(data) as image:
        if image.format != "TIFF":  # The frames of an animation have one size, and seeking would decode them all.
            return [_size(image)] * _frame_count(image)
        found = []
        for index in range(_frame_count(image)):
            image.seek(index)
            found.append(_size(image))
        return found


def grey(data: bytes, number: int) -> Image.Image:
    if b"%PDF-" in data[:1024]:
        return pdf.render_scan(data, number, MOST_PIXELS)
    with _opened(data) as image:
        _size(image)
        image.seek(page_range(str(number), _frame_count(image))[0] - 1)
        width, height = _size(image)
        across, down = map(float, image.info.get("dpi", (1, 1)))
        if across > 0 and 1.5 < across / max(down, 1) < 2.5:  # A fax has half as many dots down as across.
            height = round(height * across / down)
        scale = min(1.0, (MOST_PIXELS / (width * height)) ** 0.5)
        size = (max(1, round(width * scale)), max(1, round(height * scale)))
        frame = _flattened(image).resize(size)
        frame.info["exif"] = image.getexif().tobytes()
        return ImageOps.exif_transpose(frame)


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Converting would clip these to white.
        image = image.convert("F")
        brightest = max(cast(float, image.getextrema()[1]), 1)
        return image.point(lambda value: value * (255 / brightest)).convert("L")
    if not image.has_transparency_data:
        return image.convert("L")
    shades, opacity = image.convert("RGBA").convert("LA").split()
    # Light lettering on a transparent ground was made for a dark one.
    is_light = opacity.getbbox() and ImageStat.Stat(shades, opacity).mean[0] > 160
    return Image.composite(shades, Image.new("L", image.size, 0 if is_light else 255), opacity)
