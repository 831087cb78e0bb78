"""A chart as text: its kind, its titles, and its data as a table. Office keeps a copy of the data in the chart."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from readroom.formats.documents import markup
from readroom.formats.documents.chart_values import value_writer
from readroom.formats.documents.package import (
    Element,
    Package,
    attribute,
    child,
    children,
    integer,
    is_true,
    local_name,
)
from readroom.formats.documents.text_bodies import TextReader

Points = dict[int, str]  # By their index. A point with no value is missing.

_KINDS = {
    "ofPie": "pie",
    "clusteredColumn": "histogram",
    "paretoLine": "Pareto",
    "boxWhisker": "box and whisker",
    "regionMap": "map",
}
_GROUPINGS = {"stacked": "stacked ", "percentStacked": "100% stacked "}
_TRENDS = {"exp": "exponential", "log": "logarithmic", "movingAvg": "moving average", "poly": "polynomial"}
_AXES = {"catAx": "Category axis", "dateAx": "Category axis", "valAx": "Value axis", "serAx": "Series axis"}


class _Column(NamedTuple):
    heading: str
    points: Points


class _Series(NamedTuple):
    kind: str
    name: str
    keys: list[_Column]  # Categories, outermost first, or X values.
    values: list[_Column]  # Each is headed by what it adds to the series' name.


def chart_text(package: Package, part_name: str, left_out: Counter[str] | None = None) -> str:
    return _Chart(package, part_name, Counter() if left_out is None else left_out).text()


def _chart_block(title: str, remarks: list[str], all_series: list[_Series]) -> str:
    """Series that have the same categories share a table."""
    kinds = list(dict.fromkeys(series.kind for series in all_series))
    label = f"{' and '.join(kinds)} chart".strip()
    tables: dict[object, list[_Column]] = {}
    for series in all_series:
        name = f"{series.name} ({series.kind})" if len(kinds) > 1 else series.name
        shared_by = tuple(tuple(key.points.items()) for key in series.keys)
        columns = tables.setdefault(shared_by, list(series.keys))
        columns += [_Column(f"{name} {column.heading}".strip(), column.points) for column in series.values]
    heading = f"[{label}: {title}]" if title else f"[{label}]"
    return "\n\n".join(filter(None, ["\n".join([heading, *remarks]), *map(_table, tables.values())]))


def _table(columns: list[_Column]) -> str:
    indexes = sorted({index for column in columns for index in column.points})
    rows = [[column.points.get(index, "") for column in columns] for index in indexes]
    return markup.table([[column.heading for column in columns], *rows]) if rows else ""


class _Chart:
    def __init__(self, package: Package, part_name: str, left_out: Counter[str]) -> None:
        self._root = package.xml(part_name)
        self._reader = TextReader(package, part_name, left_out)
        setting = child(self._root, "date1904")
        self._from_1904 = setting is not None and is_true(setting, "val", default=True)
        self._plot_area = child(self._root, "chart", "plotArea")
        self._remarks: list[str] = []

    def text(self) -> str:
        all_series: list[_Series] = []
        for item in () if self._plot_area is None else self._plot_area:
            name = local_name(item)
            if name.endswith("Chart"):
                for element in children(item, "ser"):
                    all_series.append(self._series(element, _kind(item), len(all_series) + 1))
            elif name == "plotAreaRegion":
                all_series += self._newer_series(item)
            elif title := self._label(child(item, "title")):
                self._remarks.append(f"{self._axis_name(item)}: {title}")
        return _chart_block(self._label(child(self._root, "chart", "title")), self._remarks, all_series)

    def _axis_name(self, axis: Element) -> str:
        if any(child(self._plot_area, kind) is not None for kind in ("scatterChart", "bubbleChart")):
            return "X axis" if attribute(child(axis, "axPos"), "val") in ("b", "t") else "Y axis"
        return _AXES.get(local_name(axis), "Value axis" if child(axis, "catScaling") is None else "Category axis")

    def _label(self, owner: Element | None) -> str:
        """The text of a title, or of a series' name: typed in, or taken from cells."""
        source = child(owner, "tx")
        if source is None:
            return ""
        typed = self._reader.text(child(source, "rich"))
        return markup.one_line(typed or " ".join(value.text or "" for value in source.iter("{*}v")))

    def _series(self, element: Element, kind: str, position: int) -> _Series:
        name = self._label(element) or _reference(child(element, "tx")) or f"Series {position}"
        if child(element, "yVal") is None:
            keys = [_Column("Category", level) for level in self._levels(element, "cat", name)]
            values = [_Column("", level) for level in self._levels(element, "val", name)]
        else:
            keys = [_Column("X", level) for level in self._levels(element, "xVal", name)]
            values = [_Column("", level) for level in self._levels(element, "yVal", name)]
            values += [_Column("size", level) for level in self._levels(element, "bubbleSize", name)]
        indexes = sorted({index for column in keys + values for index in column.points})
        for outer in keys[:-1]:
            _fill_down(outer.points, indexes)
        if labels := self._point_labels(element):
            values.append(_Column("label", labels))
        for trend in children(element, "trendline"):
            shape = attribute(child(trend, "trendlineType"), "val", "linear")
            texts = (_TRENDS.get(shape, shape), trend.findtext("{*}name"), self._label(child(trend, "trendlineLbl")))
            self._remarks.append(f"Trend line of {name}: {', '.join(filter(None, texts))}")
        for bars in children(element, "errBars"):
            for side in ("plus", "minus"):
                values += [_Column(f"error {side}", level) for level in self._levels(bars, side, name)]
        return _Series(kind, name, keys, values)

    def _levels(self, series: Element, role: str, name: str) -> list[Points]:
        source = child(series, role)
        if source is None:
            return []
        levels = list(source.iter("{*}lvl"))[::-1] or list(
            source.iter("{*}numCache", "{*}strCache", "{*}numLit", "{*}strLit")
        )
        if not levels and (cells := _reference(source)):
            noun = "categories" if role == "cat" else "values"
            self._remarks.append(f"The {noun} of {name} are in {cells}, and the chart holds no copy of them.")
        return [self._points(level, self._format(level, series, role)) for level in levels]

    def _format(self, level: Element, series: Element, role: str) -> str | None:
        """The cells' number format or, if they have none, that of the labels or the axis. Text has none at all."""
        if not local_name(level).startswith("num"):
            return None
        formats = [level.findtext("{*}formatCode") or ""]
        if role == "cat":
            formats.append(attribute(child(self._plot_area, "dateAx", "numFmt"), "formatCode"))
        elif role == "val":
            labels = child(series, "dLbls")
            if is_true(child(labels, "showVal"), "val") and not is_true(child(labels, "showPercent"), "val"):
                formats.append(attribute(child(labels, "numFmt"), "formatCode"))
        return next((code for code in formats if code.lower() not in ("", "general")), "")

    def _points(self, level: Element, format_code: str | None) -> Points:
        points = {}
        for point in level.iterchildren("{*}pt"):
            text = (point[0].text if len(point) else point.text) or ""
            if format_code is not None:
                text = value_writer(point.get("formatCode", format_code), self._from_1904)(text)
            points[integer(point, "idx")] = text
        return points

    def _point_labels(self, series: Element) -> Points:
        """Labels that are taken from cells or typed over. The rest only repeat the data."""
        labels: Points = {}
        for cache in series.iter("{*}dlblRangeCache"):
            labels |= self._points(cache, None)
        for label in children(child(series, "dLbls"), "dLbl"):
            has_typed_text = any(run.findtext("{*}t", "").strip(" ,;\n") for run in label.iter("{*}r"))
            if has_typed_text or child(label, "tx", "strRef") is not None:
                index = integer(child(label, "idx"), "val")
                labels[index] = self._label(label).replace("[CELLRANGE]", labels.get(index, ""))
        return labels

    def _newer_series(self, region: Element) -> Iterator[_Series]:
        """Waterfalls, treemaps and the other kinds that came with Office 2016 keep their data apart."""
        data = {item.get("id"): item for item in children(child(self._root, "chartData"), "data")}
        for position, element in enumerate(children(region, "series"), 1):
            if is_true(element, "hidden"):
                continue
            name = self._label(element) or f"Series {position}"
            keys, values = [], []
            for dimension in data.get(attribute(child(element, "dataId"), "val"), ()):
                is_number = local_name(dimension) == "numDim"
                levels = children(dimension, "lvl")[::-1]
                if not levels and (cells := _reference(dimension)):
                    self._remarks.append(f"Data of {name} is in {cells}, and the chart holds no copy of it.")
                for level in levels:
                    points = self._points(level, level.get("formatCode", "") if is_number else None)
                    if dimension.get("type") == "cat":
                        keys.append(_Column("Category", points))
                    elif dimension.get("type") != "entityId":
                        values.append(_Column("", points))
            if totals := children(child(element, "layoutPr", "subtotals"), "idx"):
                values.append(_Column("is a total", {integer(total, "val"): "yes" for total in totals}))
            kind = element.get("layoutId", "")
            yield _Series(_KINDS.get(kind, kind), name, keys, values)


def _kind(plot: Element) -> str:
    kind = re.sub("(3D)?Chart$", "", local_name(plot))
    if kind == "bar" and attribute(child(plot, "barDir"), "val", "col") == "col":
        kind = "column"
    return _GROUPINGS.get(attribute(child(plot, "grouping"), "val"), "") + _KINDS.get(kind, kind)


def _reference(source: Element | None) -> str:
    return "" if source is None else source.findtext(".//{*}f", "")


def _fill_down(points: Points, indexes: list[int]) -> None:
    """An outer category is stored with the first of its points only."""
    current = ""
    for index in indexes:
        current = points.setdefault(index, current)
