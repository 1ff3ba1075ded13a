"""Run a kernel from every source if that is within a budget, and otherwise from a random sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.runtime.parallel import parallel_map

BUDGET = 10**10
"""The default number of steps, of one or two nanoseconds each, above which a measure is estimated."""

_LANE_COUNT = 64
"""Batches are multiples of this, since bit-parallel search runs that many sources in one word."""
_CHUNKS_PER_BATCH = 16
_MIN_PARALLEL_STEPS = 2e6
"""A cheaper batch runs as one chunk."""
_BATCH_GROWTH = 7
"""Each batch has this many times the sources of all earlier batches."""
_SAMPLE_BUDGET_DIVISOR = 4
"""If the exact value is over budget, the sample gets the budget divided by this."""


class Estimate(float):
    """A float that was estimated from a sample."""

    def __repr__(self) -> str:
        return f"Estimate({float(self)!r})"

    __str__ = float.__repr__


def propagate_estimate(value: float, *inputs: float) -> float:
    """Return `value`, as an `Estimate` if any of the `inputs` from which it was computed is one."""
    return Estimate(value) if any(isinstance(each, Estimate) for each in inputs) else value


@dataclass(frozen=True)
class SampledResult:
    """A kernel's result for each chunk of the visited ``sources``, out of ``population_size`` possible sources."""

    chunks: list[Any]
    sources: IntArray
    population_size: int

    @property
    def is_exact(self) -> bool:
        """Whether every source was visited."""
        return len(self.sources) == self.population_size

    def stack_rows(self) -> Array:
        """Concatenate chunks that have one row for each source, in ascending order of the sources."""
        return np.concatenate(self.chunks)[np.argsort(self.sources)]

    def mark_estimate(self, value: float) -> float:
        """Return `value`, as an `Estimate` unless every source was visited."""
        return float(value) if self.is_exact else Estimate(value)

    def extrapolate_total(self, sample_total: float) -> float:
        """Scale a count over the visited sources to all sources."""
        if self.is_exact:
            return round(sample_total)
        return Estimate(sample_total * self.population_size / len(self.sources))

    def compute_ratio(self, numerator: float, denominator: float) -> float:
        """Return the ratio of two sums over the visited sources, or 0 if `denominator` is 0."""
        return self.mark_estimate(numerator / denominator if denominator else 0.0)


def run_within_budget(
    kernel: Callable[..., tuple[Any, int]], n_sources: int, *shared: Any, budget: float = BUDGET
) -> SampledResult:
    """Run ``kernel(sources, *shared) -> (result, steps)`` on ``range(n_sources)``, or on a sample of it.

    Sources are visited in a fixed random order, in growing batches, whose steps predict the total cost. No clock is
    read, so the result is the same on every machine.
    """
    order = np.random.default_rng(0).permutation(n_sources)
    results: list[Any] = []
    n_visited = 0
    steps = 0
    batch_size = _LANE_COUNT
    while batch_size > 0 and (n_visited < n_sources or not results):
        batch = order[n_visited : n_visited + batch_size]
        chunk_size = _LANE_COUNT * max(1, len(batch) // (_LANE_COUNT * _CHUNKS_PER_BATCH))
        if steps * len(batch) < _MIN_PARALLEL_STEPS * n_visited:
            chunk_size = max(len(batch), 1)
        chunks = [batch[start : start + chunk_size] for start in range(0, max(len(batch), 1), chunk_size)]
        for result, chunk_steps in parallel_map(kernel, chunks, *shared):
            results.append(result)
            steps += chunk_steps
        n_visited += len(batch)
        batch_size = _BATCH_GROWTH * n_visited
        if steps * n_sources > budget * n_visited:
            sample_size = int(n_visited * budget / _SAMPLE_BUDGET_DIVISOR / steps)
            batch_size = min(batch_size, sample_size - n_visited) // _LANE_COUNT * _LANE_COUNT
    return SampledResult(results, order[:n_visited], n_sources)
