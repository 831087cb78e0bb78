"""Where shapes stand. Y grows downwards, and the unit is the file's own."""

import math
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def center(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def touches(self, other: "Box") -> bool:
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )


class Transform(NamedTuple):
    """An affine map, with SVG's six numbers."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f

    def then(self, outer: "Transform") -> "Transform":
        linear = outer._replace(e=0, f=0)
        return Transform(*linear.point(self.a, self.b), *linear.point(self.c, self.d), *outer.point(self.e, self.f))

    def bounds(self, box: Box) -> Box:
        if self == IDENTITY:
            return box
        corners = [self.point(x, y) for x in (box.left, box.right) for y in (box.top, box.bottom)]
        xs, ys = zip(*corners, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))


IDENTITY = Transform()


def fitted(inner: Box, outer: Box) -> Transform:
    """From a group's own coordinates to those of the place where it stands."""
    across = outer.width / inner.width if inner.width else 1
    down = outer.height / inner.height if inner.height else 1
    return Transform(across, 0, 0, down, outer.left - inner.left * across, outer.top - inner.top * down)


def rotation(radians: float) -> Transform:
    """Clockwise, about the origin."""
    return Transform(math.cos(radians), math.sin(radians), -math.sin(radians), math.cos(radians))


def turned(box: Box, degrees: float, flip_across: bool = False, flip_down: bool = False) -> Transform:
    """A flip and then a clockwise turn, both about a box's center."""
    if not (degrees or flip_across or flip_down):
        return IDENTITY
    x, y = box.center
    flip = Transform(a=-1 if flip_across else 1, d=-1 if flip_down else 1)
    return Transform(e=-x, f=-y).then(flip).then(rotation(math.radians(degrees))).then(Transform(e=x, f=y))
