"""The fitted rates of an affinity, and their isotonic binning.

The rate ω of a class of profiles is the ratio of its observed weight to the weight expected if members were drawn
independently, in proportion to their degrees.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.numerics.arrays import safe_divide

PSEUDOCOUNT = 0.5
"""The weight assumed for a class without edges, so that its log-rate is finite."""

_MIN_EXPECTED_WEIGHT = 1e-200


@dataclass(frozen=True, eq=False)
class Rates:
    """An affinity fitted to a labeling, with one row for each class of each edge size.

    ``keys`` identify the classes within a size, ``observed`` is their edge weight and ``probabilities`` their q.
    ``class_indices`` maps each cell (k, j), or each profile, to its row.
    """

    sizes: IntArray
    keys: FloatArray
    observed: FloatArray
    probabilities: FloatArray
    class_indices: IntArray
    weight_by_size: FloatArray

    @cached_property
    def expected(self) -> FloatArray:
        """The expected weight of each class at ω = 1."""
        expected: FloatArray = self.weight_by_size[self.sizes] * self.probabilities
        return expected

    @cached_property
    def ratios(self) -> FloatArray:
        """The maximum-likelihood ω of each class."""
        return safe_divide(self.observed, np.maximum(self.expected, _MIN_EXPECTED_WEIGHT))

    @cached_property
    def smoothed_ratios(self) -> FloatArray:
        """`ratios`, with a positive value for a class without edges."""
        return np.where(self.observed > 0, self.ratios, PSEUDOCOUNT / (self.expected + PSEUDOCOUNT))

    @cached_property
    def gains(self) -> FloatArray:
        """For each size, the log-likelihood ratio against ω = 1."""
        return self.sum_by_size(self.observed * np.log(np.where(self.observed > 0, self.ratios, 1)))

    @cached_property
    def parameter_costs(self) -> FloatArray:
        """For each size, the code length of one free rate in nats: 1 + ½ ln(1 + m_k)."""
        return 1 + np.log1p(self.weight_by_size) / 2

    @cached_property
    def savings(self) -> FloatArray:
        """For each size, its gain minus the cost of its free rates, clipped at 0."""
        is_populated = (self.observed > 0) | (self.expected > PSEUDOCOUNT)
        n_free_rates = np.maximum(self.sum_by_size(is_populated.astype(np.float64)) - 1, 1)
        savings: FloatArray = np.maximum(self.gains - n_free_rates * self.parameter_costs, 0)
        return savings

    @property
    def has_signal(self) -> BoolArray:
        """For each class, whether its size has a positive saving."""
        return self.savings[self.sizes] > 0

    @property
    def max_bias(self) -> float:
        """For rates fitted to a shuffle: an upper bound on the spurious saving of the same labels on the data.

        The probabilities q draw members with replacement, but no edge contains a node twice, so small clusters
        appear to save nats on any data. The margin covers the sampling error of a gain, whose variance is twice
        its value, and 25% for other ways of drawing without replacement, which differ where degrees saturate.
        """
        return float(1.25 * self.savings.sum() + 4 * np.sqrt(self.gains[self.savings > 0].sum()))

    def sum_by_size(self, values: FloatArray) -> FloatArray:
        """Sum one value for each class over the classes of each size."""
        return np.bincount(self.sizes, values, len(self.weight_by_size)).astype(np.float64)


class _Bin(NamedTuple):
    start: int
    observed: float
    expected: float

    @property
    def gain(self) -> float:
        if not self.observed:
            return 0.0
        return float(self.observed * np.log(self.observed / max(self.expected, _MIN_EXPECTED_WEIGHT)))


def pool_monotone_classes(rates: Rates) -> Rates:
    """Merge adjacent classes of each size until ω is monotone, and each step gains more than a rate costs."""
    is_bin_start: BoolArray = np.diff(rates.sizes, prepend=-1) > 0
    for size in np.flatnonzero(rates.sum_by_size(rates.observed)).tolist():
        rows = np.flatnonzero((rates.sizes == size) & (rates.probabilities > 0))
        bins = list(
            map(
                _Bin, rows.tolist(), rates.observed[rows].tolist(), rates.expected[rows].tolist(), strict=True
            )
        )
        _, starts = max(_fit_isotonic_bins(bins, sign, rates.parameter_costs[size]) for sign in (1, -1))
        is_bin_start[starts[1:]] = True
    first_rows = np.flatnonzero(is_bin_start)
    return replace(
        rates,
        sizes=rates.sizes[first_rows],
        keys=rates.keys[first_rows],
        observed=np.add.reduceat(rates.observed, first_rows),
        probabilities=np.add.reduceat(rates.probabilities, first_rows),
        class_indices=(np.cumsum(is_bin_start) - 1)[rates.class_indices],
    )


def _fit_isotonic_bins(bins: list[_Bin], sign: int, bin_cost: float) -> tuple[float, list[int]]:
    """Return the net gain and the first row of each bin, for ω increasing (`sign` = 1) or decreasing (-1)."""
    bins = _pool_adjacent_violators(bins, sign, -np.inf)
    bins = _pool_adjacent_violators(bins, sign, bin_cost)
    return sum(each.gain - bin_cost for each in bins), [each.start for each in bins]


def _pool_adjacent_violators(bins: list[_Bin], sign: int, min_gain: float) -> list[_Bin]:
    stack: list[_Bin] = []
    for current in bins:
        while stack:
            previous = stack[-1]
            pooled = _Bin(
                previous.start, current.observed + previous.observed, current.expected + previous.expected
            )
            is_ordered = (
                sign * (current.observed * previous.expected - previous.observed * current.expected) > 0
            )
            if is_ordered and current.gain + previous.gain - pooled.gain > min_gain:
                break
            current = pooled
            stack.pop()
        stack.append(current)
    return stack
