"""m-patterns: how the members of an edge were linked before it occurred.

Juul, Benson and Kleinberg, "Hypergraph patterns and collaboration structure".

A pattern is held as a family of subsets of the m members: bit s is set if an earlier edge contained subset s.
"""

from dataclasses import dataclass
from functools import cache
from itertools import permutations
from math import comb
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.temporal import (
    estimate_intersection_cost,
    iter_edge_intersections,
    rank_timestamps,
    sort_by_time,
)
from hedgerow.core.transforms import bare, take_edges

_MIN_SAMPLE_EDGES = 200
"""At least this many edges are examined, whatever the budget."""


@dataclass(frozen=True)
class Patterns(HTMLReprMixin):
    """The fraction of the edges of one size that arose from each pattern.

    Parameters
    ----------
    size : int
        The size of the edges.
    n_groups : int
        How many were examined.
    names : list of str
        Each pattern's maximal subsets that had co-occurred: in ``"ab ac"``, a with b and with c, but never with both.
    observed, shuffled, random : ndarray of shape (n_patterns,)
        The fractions in the data; with its edges in random order; and in a hypergraph that contains each m-subset
        independently, with as many nodes and as many earlier edges of that size.
    """

    size: int
    n_groups: int
    names: list[str]
    observed: FloatArray
    shuffled: FloatArray
    random: FloatArray

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each pattern.

        Returns
        -------
        polars.DataFrame
            The columns ``pattern``, ``observed``, ``shuffled`` and ``random``.
        """
        return pl.DataFrame(
            {
                "pattern": self.names,
                "observed": self.observed,
                "shuffled": self.shuffled,
                "random": self.random,
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the result as built-in values.

        Returns
        -------
        dict
            ``size``, ``n_groups``, and the rows of `to_frame` as ``patterns``.
        """
        return {"size": self.size, "n_groups": self.n_groups, "patterns": self.to_frame().to_dicts()}


def _compute_closures(m: int) -> IntArray:
    """Return for each subset the family of its own subsets."""
    subsets = np.arange(1 << m)
    return np.asarray(((subsets[:, None] & subsets) == subsets) @ (1 << subsets))


@cache
def _enumerate_families(m: int) -> tuple[IntArray, IntArray, IntArray]:
    """Return every labelled family, sorted; the pattern of each; and one family for each pattern."""
    closures = _compute_closures(m)
    subsets = np.arange(1 << m)
    families = np.array([np.bitwise_or.reduce(closures[1 << np.arange(m)])])
    for subset in subsets[np.bitwise_count(subsets) > 1]:
        proper_subsets = closures[subset] ^ (1 << subset)
        families = np.append(families, families[families & proper_subsets == proper_subsets] | (1 << subset))
    families.sort()
    bits = (subsets[:, None] >> np.arange(m)) & 1
    permuted = bits @ (1 << np.array(list(permutations(range(m))))).T
    canonical_forms = (((families[:, None] >> subsets) & 1) @ (1 << permuted)).min(axis=1)
    representatives, patterns = np.unique(canonical_forms, return_inverse=True)
    return families, patterns, representatives


def _find_maximal_subsets(family: int, m: int) -> list[int]:
    subsets = [subset for subset in range(1 << m) if family >> subset & 1 and subset.bit_count() > 1]
    return [
        subset
        for subset in subsets
        if not any(subset != other and subset & other == subset for other in subsets)
    ]


def list_pattern_names(m: int) -> list[str]:
    """Return the patterns of m nodes.

    Examples
    --------
    >>> list_pattern_names(3)
    ['none', 'ab', 'ab ac', 'ab ac bc', 'abc']
    """
    check_range("size", m, 2, 5)

    def format_subset(subset: int) -> str:
        return "".join(letter for bit, letter in enumerate("abcde") if subset >> bit & 1)

    families = _enumerate_families(m)[2].tolist()
    return [" ".join(map(format_subset, _find_maximal_subsets(family, m))) or "none" for family in families]


def compute_null_probabilities(m: int, n_nodes: int, p: float) -> FloatArray:
    """Return each pattern's probability if each m-subset of `n_nodes` is independently an edge with probability p."""
    _, patterns, representatives = _enumerate_families(m)
    with np.errstate(divide="ignore"):
        log_absent = [
            np.log1p(-p) * n if (n := float(comb(n_nodes - m, m - i))) else 0.0 for i in range(m + 1)
        ]
    probabilities = np.bincount(patterns).astype(float)
    for pattern, family in enumerate(representatives.tolist()):
        probabilities[pattern] *= np.prod(
            [-np.expm1(log_absent[subset.bit_count()]) for subset in _find_maximal_subsets(family, m)]
        )
        probabilities[pattern] *= np.exp(
            sum(log_absent[subset.bit_count()] for subset in range(1 << m) if not family >> subset & 1)
        )
    return probabilities


def m_patterns(
    H: Hypergraph,
    size: int = 3,
    *,
    repeats: bool = True,
    budget: float = 2e7,
    random_state: RandomStateLike = None,
) -> Patterns:
    """Count the patterns from which the edges of one size arose, beside two null models.

    Parameters
    ----------
    H : Hypergraph
        The edges, in order of time or else as listed. An edge with the same time is not earlier.
    size : int, default=3
        The size of the edges, from 2 to 5.
    repeats : bool, default=True
        Whether every occurrence of an edge counts, or only its first.
    budget : float, default=2e7
        An edge costs the sum of its members' degrees. Above this total, a random sample is examined.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    Patterns

    Raises
    ------
    InputError
        If `size` is out of range, or if no edge has that size.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["b", "c"], ["a", "b", "c"], ["a", "b", "c"]])
    >>> m_patterns(H).observed.tolist()
    [0.0, 0.0, 0.5, 0.0, 0.5]
    """
    names = list_pattern_names(size)
    rng = np.random.default_rng(random_state)
    H = sort_by_time(H, 2)
    if not (H.sizes == size).any():
        raise InputError(f"The data has no group of {size} members. Choose another size.")
    first_edges, unique_indices = np.unique(find_first_occurrences(H), return_inverse=True)
    unique_edges = take_edges(bare(H), first_edges)
    time_ranks = rank_timestamps(H)
    sample = rng.permutation(
        np.flatnonzero(H.sizes == size) if repeats else first_edges[unique_edges.sizes == size]
    )
    costs = estimate_intersection_cost(unique_edges, unique_edges)[unique_indices[sample]]
    sample = sample[: max(np.searchsorted(np.cumsum(costs), budget), _MIN_SAMPLE_EDGES)]
    targets = take_edges(unique_edges, unique_indices[sample])
    shuffled = rng.permutation(time_ranks)
    shuffled_first_times = np.full(unique_edges.n_edges, H.n_edges)
    np.minimum.at(shuffled_first_times, unique_indices, shuffled)
    timelines = [
        (time_ranks[first_edges], time_ranks[sample]),
        (shuffled_first_times, shuffled[sample] if repeats else shuffled_first_times[unique_indices[sample]]),
    ]
    families, patterns, _ = _enumerate_families(size)
    closures = _compute_closures(size)
    observed_families = np.full((2, len(sample)), families[0])
    for target_indices, edge_indices, subsets in iter_edge_intersections(
        targets, unique_edges, np.tile(1 << np.arange(size), len(sample))
    ):
        has_pair = subsets & (subsets - 1) > 0
        target_indices = target_indices[has_pair]
        edge_indices = edge_indices[has_pair]
        subsets = subsets[has_pair]
        for row, (first_times, target_times) in zip(observed_families, timelines, strict=True):
            np.bitwise_or.at(
                row,
                target_indices,
                closures[np.where(first_times[edge_indices] < target_times[target_indices], subsets, 0)],
            )
    observed, shuffled_counts = (
        np.bincount(patterns[np.searchsorted(families, row)], minlength=len(names))
        for row in observed_families
    )
    n_nodes = int(np.count_nonzero(H.degrees))
    earlier_counts = np.searchsorted(time_ranks[first_edges[unique_edges.sizes == size]], time_ranks[sample])
    densities = np.quantile(earlier_counts, np.arange(0.05, 1, 0.1)) / float(comb(n_nodes, size))
    random = np.mean([compute_null_probabilities(size, n_nodes, p) for p in densities], axis=0)
    return Patterns(size, len(sample), names, observed / len(sample), shuffled_counts / len(sample), random)
