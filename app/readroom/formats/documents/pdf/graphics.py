"""What a page has besides text: rules, pictures and other drawings."""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any

from pypdfium2 import PdfMatrix, raw

from readroom.formats.documents.layout.boxes import Box, bounds
from readroom.formats.documents.pdf.pdfium import unchecked, upright

_page_object = unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
_form_object = unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
_object_type = unchecked(raw.FPDFPageObj_GetType)

_THICKEST_RULE = 3.5  # In points.
_SMALLEST_DOT, _LARGEST_DOT = 2, 7
_MOST_SEGMENTS = 20_000  # A map has millions, and no table needs them.
_MOST_PICTURES = 500


class Graphics:
    def __init__(self, page: Any, turns: int) -> None:
        self.rules: list[Box] = []
        self.pictures: list[Box] = []
        self.dots: list[Box] = []  # Browsers draw the bullets of a list.
        self.curves = 0  # Segments of shapes that are not rules or rectangles: letters drawn as outlines, perhaps.
        self.has_ink = False
        self._turns, self._segments = turns, 0
        self._read(_page_object, ctypes.byref(page.raw.contents), raw.FPDFPage_CountObjects(page), PdfMatrix())

    def _read(self, child: Callable[[Any, int], int], parent: Any, count: int, matrix: PdfMatrix) -> None:
        for index in range(count):
            address = ctypes.c_void_p(child(parent, index))
            kind = _object_type(address)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                continue
            item = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                self._read(_form_object, address, raw.FPDFFormObj_CountObjects(item), _matrix_of(item, matrix))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self._add_picture(self._bounds(item, matrix))
            elif kind == raw.FPDF_PAGEOBJ_PATH and self._segments < _MOST_SEGMENTS:
                self._add_path(item, matrix)

    def _bounds(self, item: Any, matrix: PdfMatrix) -> Box:
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(item, *edges)
        return upright(self._turns, *matrix.on_rect(*(edge.value for edge in edges)))

    def _add_picture(self, box: Box) -> None:
        """Scanners and printer drivers cut one picture into strips."""
        self.has_ink = True
        last = self.pictures[-1] if self.pictures else None
        if last and (
            min(last.overlap_across(box), last.overlap_down(box)) > -0.5 or len(self.pictures) > _MOST_PICTURES
        ):
            box = Box(*bounds([self.pictures.pop(), box]))
        self.pictures.append(box)

    def _add_path(self, item: Any, matrix: PdfMatrix) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(item, filled, stroked)
        self.has_ink = self.has_ink or bool(stroked) or not _is_white(item)
        count = raw.FPDFPath_CountSegments(item)
        self._segments += count
        box = self._bounds(item, matrix)
        if _SMALLEST_DOT < box.width < _LARGEST_DOT and abs(box.width - box.height) < 0.3:
            self.dots.append(box)
        if count <= 5 and (self._add_rule(box) or not stroked):
            return
        matrix = _matrix_of(item, matrix)
        x, y = ctypes.c_float(), ctypes.c_float()
        figures: list[list[Box]] = []
        for index in range(min(count, _MOST_SEGMENTS)):
            segment = raw.FPDFPath_GetPathSegment(item, index)
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind == raw.FPDF_SEGMENT_BEZIERTO:
                self.curves += count
                return
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if kind == raw.FPDF_SEGMENT_MOVETO or not figures:
                figures.append([])
            point = matrix.on_point(x.value, y.value)
            figures[-1].append(upright(self._turns, *point, *point))
        for points in figures:
            for part in itertools.pairwise(points) if stroked else [points]:
                self._add_rule(Box(*bounds(part)))

    def _add_rule(self, box: Box) -> bool:
        if box.height < _THICKEST_RULE < box.width:
            self.rules.append(Box(box.left, box.y, box.right, box.y))
        elif box.width < _THICKEST_RULE < box.height:
            self.rules.append(Box(box.x, box.top, box.x, box.bottom))
        else:
            return False
        return True


def _matrix_of(item: Any, outer: PdfMatrix) -> PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix).multiply(outer)


def _is_white(item: Any) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha)
    return min(red.value, green.value, blue.value) == 255
