"""Bar and line charts, as marks and ticks whose coordinates are percentages of the plot area."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.core.array_types import BoolArray, FloatArray
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.plotting.palette import GREY, get_color
from hedgerow.report.blocks import Axis, Chart, Mark

_AXIS_CHARACTERS = 38
"""The number of characters that fit along an x axis on a phone."""
_MAX_TICKS = 5
_MAX_DESCRIBED_MARKS = 60
_MAX_POINTS_WITH_TOOLTIPS = 60
_BAR_FILL = 0.82


@dataclass(frozen=True)
class _Scale:
    """A map from values to percentages, with round ticks."""

    ticks: FloatArray
    is_log: bool

    def transform(self, values: ArrayLike) -> FloatArray:
        convert = np.log10 if self.is_log else np.asarray
        low, high = convert(self.ticks[[0, -1]])
        return np.asarray(100 * (convert(values) - low) / (high - low)).round(2)

    def build_axis(self, title: str, format_tick: Callable[[float], str] = format_number) -> Axis:
        labels = map(format_tick, self.ticks.tolist())
        return Axis(title, list(zip(self.transform(self.ticks).tolist(), labels, strict=True)))


def _fit_scale(values: ArrayLike, *, is_log: bool = False) -> _Scale:
    """Return a scale that covers `values`: from 0, or between powers of ten."""
    array = np.asarray(values, dtype=np.float64)
    high = float(array.max(initial=0)) or 1.0
    if is_log:
        first = np.floor(np.log10(array.min()))
        span = max(np.ceil(np.log10(high)) - first, 1)
        stride = np.ceil(span / _MAX_TICKS)
        return _Scale(10 ** (first + stride * np.arange(np.ceil(span / stride) + 1)), True)
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(high / _MAX_TICKS))
    step = steps[np.argmax(steps * _MAX_TICKS >= high)]
    if high > 1 and not (array % 1).any():
        step = max(step, 1)
    return _Scale(step * np.arange(np.ceil(round(high / step, 9)) + 1), False)


def _format_percent_tick(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"


def _describe_marks(caption: str, marks: Sequence[Mark]) -> str:
    return " ".join([caption, "; ".join(mark.title for mark in marks[:_MAX_DESCRIBED_MARKS])])


def build_bar_chart(
    categories: Sequence[str],
    series: Mapping[str, ArrayLike],
    x_title: str,
    y_title: str,
    caption: str,
    *,
    is_fraction: bool = False,
    is_partial: BoolArray | None = None,
) -> Chart:
    """Return bars for one series, or for a series and its grey baseline. NaN has no bar; `is_partial` is pale."""
    heights = np.array(list(series.values()), dtype=np.float64)
    scale = _fit_scale(heights[np.isfinite(heights)])
    format_value = format_percent if is_fraction else format_number
    slot = 100 / len(categories)
    width = _BAR_FILL * slot / len(series)
    colours = [get_color(0), GREY][: len(series)]
    marks = []
    for column, row in np.argwhere(np.isfinite(heights.T)).tolist():
        left = slot * (column + (1 - _BAR_FILL) / 2) + row * width
        path = f"M{left:.2f} 100v-{scale.transform(heights[row, column])}h{width:.2f}V100z"
        label = ", ".join(filter(None, [categories[column], list(series)[row]]))
        kind = "partial" if is_partial is not None and is_partial[column] else "column"
        marks.append(Mark(kind, path, colours[row], f"{label}: {format_value(heights[row, column])}"))
    longest_word = max(len(word) for category in categories for word in re.split("[ –]", category))
    stride = -(-len(categories) * (longest_word + 1) // _AXIS_CHARACTERS)
    columns = range((stride - 1) // 2, len(categories), stride)
    ticks = [(round(slot * (column + 0.5), 2), categories[column]) for column in columns]
    x_axis = Axis(x_title, ticks, round(slot * stride, 2))
    y_axis = scale.build_axis(y_title, _format_percent_tick if is_fraction else format_number)
    legend = list(zip(series, colours, strict=True)) if len(series) > 1 else []
    return Chart(caption, _describe_marks(caption, marks), x_axis, y_axis, marks, legend)


def build_line_chart(
    curves: Mapping[str, tuple[ArrayLike, ArrayLike]],
    x_title: str,
    y_title: str,
    caption: str,
    *,
    is_log_x: bool = False,
) -> Chart:
    """Return curves of positive (x, y) on a logarithmic y axis. The last is the reference, and is dotted."""
    x_scale = _fit_scale(np.concatenate([np.asarray(x) for x, _ in curves.values()]), is_log=is_log_x)
    y_scale = _fit_scale(np.concatenate([np.asarray(y) for _, y in curves.values()]), is_log=True)
    colours = [*map(get_color, range(len(curves) - 1)), "var(--ink)"]
    marks = []
    for index, (name, (x, y)) in enumerate(curves.items()):
        points = [
            f"{a:g} {100 - b:g}" for a, b in zip(x_scale.transform(x), y_scale.transform(y), strict=True)
        ]
        kind = "dashed" if index == len(curves) - 1 else "line"
        marks.append(Mark(kind, "M" + "L".join(points), colours[index], name))
        if len(points) <= _MAX_POINTS_WITH_TOOLTIPS:
            marks += [
                Mark(
                    "point", f"M{point}h0", colours[index], f"{name}, {format_number(a)}: {format_number(b)}"
                )
                for point, a, b in zip(points, np.asarray(x), np.asarray(y), strict=True)
            ]
    axes = x_scale.build_axis(x_title), y_scale.build_axis(y_title)
    return Chart(
        caption, _describe_marks(caption, marks), *axes, marks, list(zip(curves, colours, strict=True))
    )


def build_histogram(values: ArrayLike, x_title: str, y_title: str, caption: str) -> Chart:
    """Return a histogram of integers, with bins of equal width or, for a long tail, of doubling width."""
    counts = np.asarray(values)
    max_value = int(counts.max(initial=0))
    min_value = int(counts.min(initial=max_value))
    if max_value <= max(16, 8 * min_value):
        starts = np.arange(min_value, max_value + 1, max((max_value - min_value) // 10, 1))
    else:
        starts = np.array([0, 1, 2, *(2**j + 1 for j in range(1, (max_value - 1).bit_length()))])
        starts = starts[np.searchsorted(starts, counts.min(), side="right") - 1 :]
    stops = np.append(starts[1:] - 1, max_value)
    labels = [f"{a:,}" if a == b else f"{a:,}–{b:,}" for a, b in zip(starts, stops, strict=True)]
    heights = np.bincount(np.searchsorted(starts, counts, side="right") - 1, minlength=len(starts))
    return build_bar_chart(labels, {"": heights}, x_title, y_title, caption)
