"""Getting a grey picture ready for Tesseract: dark on white, level, and without the rules of its tables."""

import re
from collections.abc import Iterable
from itertools import pairwise
from operator import sub

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps, ImageStat

from readroom.formats.documents.layout.boxes import Box

# In pixels.
_PREVIEW = 1000
_SAMPLE = (1400, 420)
_THICKEST_RULE = 8

_MANY_EDGES = 12_000

_LEAST_LINED = 0.8  # Lines of text measure about 1.4, and photographs 0.2 to 0.7.
_STEEPEST = 12  # In degrees.
_INK = 150  # Darker than this.


def dark_on_white(image: Image.Image) -> Image.Image:
    """Take away the ground, which may be dark, tinted or unevenly lit."""
    small = image.reduce(max(1, min(max(image.size) // 100, min(image.size))))
    stat = ImageStat.Stat(image)
    if stat.median[0] < stat.mean[0] and stat.median[0] < 128:
        image, small = ImageOps.invert(image), ImageOps.invert(small)
    ground = small.filter(ImageFilter.MaxFilter(5)).resize(image.size, Image.Resampling.BILINEAR)
    ink = ImageChops.subtract(ground, image)
    darkest = max(ImageStat.Stat(ink).extrema[0][1], 64)  # Stretching further would turn grain into ink.
    return ink.point(lambda value: max(0, 255 - value * 255 // darkest))


def has_ink(image: Image.Image, pixels: float = 30) -> bool:
    return sum(image.histogram()[:_INK]) > pixels


def _ink_preview(image: Image.Image) -> Image.Image:
    return ImageOps.invert(image.reduce(max(1, min(max(image.size) // _PREVIEW, min(image.size)))))


def _banding(ink: Image.Image) -> int:
    """How sharply the ink changes from one row of pixels to the next. It peaks when lines of text are level."""
    rows = ink.resize((1, ink.height), Image.Resampling.BOX).tobytes()
    return sum((below - above) ** 2 for above, below in pairwise(rows)) * ink.width


def slant(image: Image.Image) -> float:
    """The turn, in degrees anticlockwise, that makes the lines level. They may then still be upside down."""
    ink = _ink_preview(image)
    coarse = ink.reduce(2) if min(ink.size) > 400 else ink
    angles = [quarter + angle for quarter in (0, 90) for angle in sorted(range(-_STEEPEST, _STEEPEST + 1), key=abs)]
    best: float = max(angles, key=lambda angle: _banding(coarse.rotate(angle, expand=True)))
    finer = [best + step / 10 for step in sorted(range(-6, 7), key=abs)]
    bandings = {angle: _banding(ink.rotate(angle, expand=True)) for angle in finer}
    best = max(bandings, key=bandings.__getitem__)
    square = 90 * round(best / 90)
    # A word or two has a best angle by chance, which is then little better than none.
    return best if bandings[best] > 1.25 * _banding(ink.rotate(square, expand=True)) else square


def turned(image: Image.Image, angle: float) -> Image.Image:
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def trimmed(image: Image.Image) -> Image.Image:
    """With an even margin, since Tesseract misreads what touches the edge."""
    box = image.point(lambda value: 255 if value < _INK + 50 else 0).getbbox()
    return ImageOps.expand(image.crop(box), 16, 255)


def sample(image: Image.Image) -> Image.Image:
    """The part that looks most like lines of text, or the whole of a small picture."""
    width, height = min(_SAMPLE[0], image.width), min(_SAMPLE[1], image.height)
    if image.width * image.height < 2 * _SAMPLE[0] * _SAMPLE[1]:
        return image
    boxes = [
        (left, top, left + width, top + height)
        for left in range(0, image.width - width + 1, width // 3)
        for top in range(0, image.height - height + 1, height // 2 + 1)
    ]
    edges = _edges(image)
    return image.crop(max(boxes, key=lambda box: _banding(edges.crop(box).reduce(4))))


def _edges(image: Image.Image) -> Image.Image:
    """The sides of upright strokes, of which letters have many and rules across have none."""
    return ImageChops.difference(image, ImageChops.offset(image, 2, 0)).point(lambda value: 255 if value > 60 else 0)


def is_texture(image: Image.Image) -> bool:
    """Whether it is full of strokes that do not gather in lines. Tesseract spends seconds on foliage or gravel."""
    edges = _edges(image)
    area, edge_count = image.width * image.height, edges.histogram()[255]
    if edge_count > _MANY_EDGES / 4 and sum(image.histogram()[40:230]) > 0.4 * area:  # Print has few middle tones.
        return True
    if edge_count < max(_MANY_EDGES, 0.04 * area) or image.height < _SAMPLE[1] / 2:  # One line has no gaps to show.
        return False
    cells = edges.reduce((min(400, edges.width), 4))
    shades = cells.tobytes()
    changes = (sum(map(abs, map(sub, shades, shades[step * cells.width :]))) for step in (2, 4, 8, 16))
    return max(changes) < _LEAST_LINED * sum(shades)


def without(image: Image.Image, boxes: Iterable[Box], margin: float) -> Image.Image:
    image = image.copy()
    pen = ImageDraw.Draw(image)
    for box in boxes:
        pen.rectangle((box.left - margin, box.top - margin, box.right + margin, box.bottom + margin), fill=255)
    return image


def rules(image: Image.Image, shortest: int) -> list[Box]:
    """The thin straight lines, which Tesseract would read as letters."""
    down = _thin_runs(image.transpose(Image.Transpose.TRANSPOSE), shortest)
    return _thin_runs(image, shortest) + [Box(run.top, run.left, run.bottom, run.right) for run in down]


def _thin_runs(image: Image.Image, shortest: int) -> list[Box]:
    padded = ImageOps.expand(image, (0, _THICKEST_RULE, 1, _THICKEST_RULE), 255)
    pixels, reach = padded.point(lambda value: 0 if value < _INK + 50 else 1).tobytes(), _THICKEST_RULE * padded.width
    runs = []
    for run in re.finditer(rb"\x00" * shortest + rb"+", pixels):
        start, end = run.span()
        if all(pixels.count(0, start + step, end + step) < 0.6 * (end - start) for step in (-reach, reach)):
            y, x = divmod(start, padded.width)
            runs.append(Box(x, y - _THICKEST_RULE, x + end - start - 1, y - _THICKEST_RULE))
    return runs
