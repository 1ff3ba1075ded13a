"""Consecutive periods of time with readable labels, and the period of each edge."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import Array, BoolArray, IntArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.html_repr import HTMLReprMixin

_YEAR_RANGE = (1400, 2200)
"""Integer times within this range are years."""
_RATA_DIE_EPOCH = np.datetime64("0000-12-31", "ms")
_RATA_DIE_RANGE = (59_926_694_400_000, 66_238_128_000_000)
"""The years 1900 to 2100, in milliseconds since `_RATA_DIE_EPOCH`."""
_CALENDAR_STEPS = (
    ("s", "second", (1, 5, 15, 30)),
    ("m", "minute", (1, 5, 15, 30)),
    ("h", "hour", (1, 3, 6, 12)),
    ("D", "day", (1, 2, 7, 14)),
    ("M", "month", (1, 3, 6)),
    ("Y", "year", tuple(factor * 10**power for power in range(12) for factor in (1, 2, 5))),
)
_MIN_COMPLETE_FRACTION = 0.9
"""A first or last period is partial if the data covers less than this fraction of it."""
_MIN_LAST_PERIOD_RATIO = 0.25


@dataclass(frozen=True, eq=False)
class Timeline(HTMLReprMixin):
    """The result of `build_timeline`.

    Parameters
    ----------
    labels : list of str
        The start of each period: a date or, for a clock that is not a date, the time since the first edge.
    periods : ndarray of int of shape (n_edges,)
        The period of each edge, or -1 if it has no time.
    is_partial : ndarray of bool
        For each period, whether the data starts or ends well inside it. The last period also counts as partial
        if it has less than a quarter of the edges of the one before.
    step : str
        The length of a period, such as ``"3 months"``.
    clock : {"dates", "years", "rata_die", "elapsed"}
        How the times were interpreted. ``"rata_die"`` is milliseconds since the start of the calendar.
    times : ndarray of shape (n_edges,)
        The interpreted times: ``datetime64``, or numbers that start at 0.
    """

    labels: list[str]
    periods: IntArray
    is_partial: BoolArray
    step: str
    clock: str
    times: Array

    @property
    def counts(self) -> IntArray:
        """The number of edges in each period."""
        return self.count_edges(np.arange(len(self.periods)))

    def count_edges(self, edges: IntArray | BoolArray) -> IntArray:
        """Count some edges in each period.

        Parameters
        ----------
        edges : ndarray of int or bool
            Edge indices, or a mask.

        Returns
        -------
        ndarray of int
        """
        return np.bincount(self.periods[edges] + 1, minlength=len(self.labels) + 1)[1:]

    def format_time(self, edge: int) -> str:
        """Format the time of an edge.

        Parameters
        ----------
        edge : int
            The index of an edge that has a time.

        Returns
        -------
        str
        """
        time = self.times[edge]
        if self.clock == "elapsed":
            return _format_elapsed(time)
        if self.clock == "years":
            return _format_date(time, "Y")
        return _format_date(time, "D" if self.step.endswith(("month", "year", "months", "years")) else "m")

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each period: ``period``, ``edges`` and ``is_partial``."""
        return pl.DataFrame({"period": self.labels, "edges": self.counts, "is_partial": self.is_partial})

    def to_dict(self) -> dict[str, Any]:
        """Return ``step``, ``clock``, and the columns of `to_frame` as lists."""
        return {"step": self.step, "clock": self.clock, **self.to_frame().to_dict(as_series=False)}


def sort_timed_edges(H: Hypergraph) -> IntArray:
    """Return the indices of the edges that have a time, oldest first. The sort is stable."""
    if H.times is None:
        return np.empty(0, dtype=np.int64)
    edges = np.flatnonzero(np.isfinite(H.times))
    return edges[np.argsort(H.times[edges], kind="stable")]


def build_timeline(H: Hypergraph, *, max_periods: int = 48) -> Timeline:
    """Divide the times into calendar periods or, if they are not dates, into round intervals of elapsed time.

    Integers from 1400 to 2200 are years. Numbers that fall in 1900 to 2100 as milliseconds since the year 1 are dates.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    max_periods : int, default=48
        The maximum number of periods, at least 2.

    Returns
    -------
    Timeline

    Raises
    ------
    InputError
        If no edge has a time, or `max_periods` is less than 2.

    Examples
    --------
    >>> timeline = build_timeline(Hypergraph.from_edges([[1], [2], [3]], times=[2019, 2021, 2021]))
    >>> timeline.labels, timeline.counts.tolist()
    (['2019', '2020', '2021'], [1, 0, 2])
    """
    check_range("max_periods", max_periods, 2)
    if H.times is None or not (is_timed := np.isfinite(H.times)).any():
        raise InputError(t"The data has no times. Name their column with {Argument('time')}.")
    clock, values = _interpret_times(H.times[is_timed])
    divide = _divide_numbers if clock == "elapsed" else _divide_dates
    labels, indices, is_partial, step = divide(values, max_periods)
    counts = np.bincount(indices)
    # Data by year does not say how much of the last year it covers.
    if len(counts) > 1 and counts[-1] < _MIN_LAST_PERIOD_RATIO * counts[-2]:
        is_partial[-1] = True
    periods = np.full(H.n_edges, -1)
    periods[is_timed] = indices
    times = np.full(H.n_edges, np.nan if clock == "elapsed" else "NaT", dtype=values.dtype)
    times[is_timed] = values
    return Timeline(labels, periods, is_partial, step, clock, times)


def _interpret_times(times: Array) -> tuple[str, Array]:
    if times.dtype.kind == "M":
        return "dates", times.astype("datetime64[s]")
    first = times.min()
    last = times.max()
    if _YEAR_RANGE[0] <= first <= last <= _YEAR_RANGE[1] and not (times % 1).any():
        return "years", (times.astype(np.int64) - 1970).astype("datetime64[Y]").astype("datetime64[s]")
    if _RATA_DIE_RANGE[0] <= first <= last <= _RATA_DIE_RANGE[1]:
        dates = _RATA_DIE_EPOCH + times.astype(np.int64).astype("timedelta64[ms]")
        return "rata_die", dates.astype("datetime64[s]")
    if times.dtype.kind == "i":
        return "elapsed", (times.astype(np.uint64) - first.astype(np.uint64)).astype(np.float64)
    # Halving keeps the difference of any two floats finite.
    return "elapsed", 2 * np.minimum(times / 2 - first / 2, np.finfo(np.float64).max / 2)


def _divide_dates(dates: Array, max_periods: int) -> tuple[list[str], IntArray, BoolArray, str]:
    limits = np.array([dates.min(), dates.max()])
    # Testing the limits first spares most conversions of the whole array.
    resolution = next(
        unit
        for unit in "YMDhms"
        if all((part.astype(f"datetime64[{unit}]") == part).all() for part in (limits, dates))
    )
    unit, noun, width = next(
        (unit, noun, width)
        for unit, noun, widths in _CALENDAR_STEPS["smhDMY".index(resolution) :]
        for width in widths
        if np.ptp(_to_ticks(limits, unit) // width) < max_periods
    )
    indices = _to_ticks(dates, unit) // width
    bounds = (np.arange(indices.min(), indices.max() + 2) * width).astype(f"datetime64[{unit}]")
    if unit == "Y":
        # Periods of several years start at multiples of `width` in the calendar, not since 1970.
        indices = (_to_ticks(dates, unit) + 1970) // width
        bounds = (np.arange(indices.min(), indices.max() + 2) * width - 1970).astype("datetime64[Y]")
    first, last = _to_ticks(limits, resolution)
    is_partial = _mark_partial_periods(_to_ticks(bounds, resolution), first, last + 1)
    labels = [_format_date(start, "m" if unit == "h" else unit) for start in bounds[:-1]]
    return labels, indices - indices.min(), is_partial, noun if width == 1 else f"{width} {noun}s"


def _to_ticks(dates: Array, unit: str) -> IntArray:
    return dates.astype(f"datetime64[{unit}]").astype(np.int64)


def _divide_numbers(elapsed: Array, max_periods: int) -> tuple[list[str], IntArray, BoolArray, str]:
    span = float(elapsed.max())
    resolution = 0.0 if (elapsed % 1).any() else 1.0
    min_width = max(span / max_periods, np.finfo(np.float64).tiny)
    powers = count(0 if resolution else int(np.floor(np.log10(min_width))))
    width = next(
        width for power in powers for factor in (1, 2, 5) if (width := factor * 10.0**power) > min_width
    )
    # Rounding keeps a time such as 0.3 out of the period that ends there.
    indices = np.floor(np.round(elapsed / width, 9)).astype(np.int64)
    n_periods = int(indices.max()) + 1
    is_partial = _mark_partial_periods(np.arange(n_periods + 1), 0, (span + resolution) / width)
    labels = [_format_elapsed(index * width) for index in range(n_periods)]
    return labels, indices, is_partial, "step" if width == 1 else f"{width:,.12g} steps"


def _mark_partial_periods(bounds: Array, start: float, stop: float) -> BoolArray:
    coverage = np.diff(np.clip(bounds, start, stop)) / np.diff(bounds)
    return coverage < _MIN_COMPLETE_FRACTION


def _format_date(date: np.datetime64, unit: str) -> str:
    return str(date.astype(f"datetime64[{unit}]")).replace("T", " ")


def _format_elapsed(time: float) -> str:
    return f"+{time:,.12g}"
