"""Node sets that occur together more often than their parts and the edge sizes explain."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.messages import Argument, Message
from hedgerow.core.numerics.arrays import build_indptr, reduce_rows
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.transforms import bare, take_edges
from hedgerow.patterns.false_discovery import compute_q_values
from hedgerow.patterns.kernels.ranked_edges import select_frequent_nodes
from hedgerow.patterns.kernels.redundancy import find_explaining_supersets
from hedgerow.patterns.search import PatternSearch, ScoredSets
from hedgerow.patterns.strata import count_distinct_edges, stratify_edges
from hedgerow.patterns.tables import SUMMARY_ROWS, format_members

_LOWEST_MIN_COUNT = 3
_DEFAULT_STEPS = 400_000_000
_DEFAULT_STEPS_PER_INCIDENCE = 300


@dataclass(frozen=True, eq=False)
class PatternTable(HTMLReprMixin):
    """The result of `find_patterns`, by ascending q-value.

    Parameters
    ----------
    sets : Hypergraph
        One edge for each pattern, on the data's nodes.
    counts : ndarray of int
        The number of edges that hold each pattern.
    expected : ndarray of float
        The count that its best split into two independent parts gives.
    q_values : ndarray of float
        The false discovery rate of the list down to that pattern.
    min_count : int
        The lowest count that was tested.
    is_complete : bool
        False if the search reached `max_steps`, so that weaker patterns may be missing.
    """

    sets: Hypergraph
    counts: IntArray
    expected: FloatArray
    q_values: FloatArray
    min_count: int
    is_complete: bool

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def lift(self) -> FloatArray:
        """Each pattern's count over its expected count."""
        return self.counts / self.expected

    def head(self, count: int) -> PatternTable:
        """Select the strongest patterns.

        Parameters
        ----------
        count : int
            Their maximum number.

        Returns
        -------
        PatternTable
        """
        rows = np.arange(len(self))[:count]
        return replace(
            self,
            sets=take_edges(self.sets, rows),
            counts=self.counts[rows],
            expected=self.expected[rows],
            q_values=self.q_values[rows],
        )

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each pattern.

        Returns
        -------
        polars.DataFrame
            The columns ``members`` (joined by ``;``), ``size``, ``count``, ``expected``, ``lift`` and ``q_value``.
        """
        return pl.DataFrame(
            {
                "members": format_members("members", self.sets),
                "size": self.sets.sizes,
                "count": self.counts,
                "expected": self.expected,
                "lift": self.lift,
                "q_value": self.q_values,
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow patterns`` prints as JSON.

        Returns
        -------
        dict
            The number of patterns, `min_count`, `is_complete` and the first 20 rows.
        """
        return {
            "patterns": len(self),
            "min_count": self.min_count,
            "is_complete": self.is_complete,
            "best": self.head(SUMMARY_ROWS).to_frame().to_dicts(),
        }


@declare_used_fields()
def find_patterns(
    H: Hypergraph,
    *,
    min_count: int | None = None,
    max_length: int | None = None,
    fdr: float = 0.05,
    max_steps: int | None = None,
) -> PatternTable:
    """Find the node sets that occur together more often than their parts and the edge sizes explain.

    A set is compared with its best split into two independent parts, within edges of similar size. So a trio is
    listed only if no pair plus a frequent node explains it. A set whose count a listed superset explains is left
    out, so an edge that repeats whole is one pattern. The correction for multiple tests counts all sets of the
    frequent nodes, not only those that occur. The result is deterministic.

    Parameters
    ----------
    H : Hypergraph
        The data. Duplicate edges count; weights do not. For the edges that overlap most, pass its dual.
    min_count : int, optional
        The fewest edges that must hold a pattern. Default: 3, or more if the pairs alone would exceed `max_steps`.
    max_length : int, optional
        The most members of a pattern. Default: no limit.
    fdr : float, default=0.05
        The false discovery rate: the highest q-value that is listed.
    max_steps : int, optional
        The bound on time and memory. The search extends the strongest sets first. Default: 400 million, or 300 for
        each incidence if that is more.

    Returns
    -------
    PatternTable

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["gin", "tonic"]] * 10 + [[a, b] for a in "abcde" for b in "vwxyz"])
    >>> find_patterns(H).to_frame().select("members", "count").rows()
    [('gin;tonic', 10)]
    """
    check_range("fdr", fdr, 1e-300, 1)
    if max_steps is None:
        max_steps = max(_DEFAULT_STEPS, _DEFAULT_STEPS_PER_INCIDENCE * H.n_incidences)
    check_range("max_steps", max_steps, 1, 1e11)
    if max_length is not None:
        check_range("max_length", max_length, 2)
    edges, multiplicities = count_distinct_edges(H)
    if min_count is None:
        min_count = _choose_min_count(edges, H.degrees, max_steps)
    check_range("min_count", min_count, 1)
    nodes = select_frequent_nodes(H.degrees, min_count)
    if len(nodes) < 2:
        no_rows = np.arange(0)
        return PatternTable(take_edges(bare(H), no_rows), no_rows, np.zeros(0), np.zeros(0), min_count, True)
    with track_stage("Finding patterns"):
        data = stratify_edges(edges, multiplicities, nodes)
        search = PatternSearch(data, min_count, min(max_length or len(nodes), len(nodes)), int(max_steps))
        tested = search.run()
        set_hashes = hash_edges(tested.sets, make_node_codes(H.n_nodes)[nodes])
        patterns = _select_discoveries(
            tested, _look_up_multiplicities(set_hashes, edges, multiplicities), fdr
        )
    if search.truncated_size is not None:
        logger.info(
            Message(
                t"The search reached {Argument('max_steps', max_steps)}, so weaker patterns of "
                t"{search.truncated_size} or more members may be missing. Raise it, or {Argument('min_count')}."
            )
        )
    sets = Hypergraph.from_positions(patterns.sets.indptr, nodes[patterns.sets.members], H.node_ids)
    q_values = compute_q_values(np.exp(patterns.log_p))
    return PatternTable(
        sets, patterns.counts, patterns.expected, q_values, min_count, search.truncated_size is None
    )


def _choose_min_count(edges: Hypergraph, degrees: IntArray, max_steps: int) -> int:
    """Return the lowest threshold at which counting the pairs takes at most a quarter of `max_steps`."""
    member_degrees = degrees[edges.members]

    def is_affordable(min_count: int) -> bool:
        sizes = reduce_rows((member_degrees >= min_count).astype(float), edges.indptr)
        return bool(sizes @ sizes <= max_steps / 4)

    if is_affordable(_LOWEST_MIN_COUNT):
        return _LOWEST_MIN_COUNT
    # The highest threshold keeps two nodes. If their pairs are still too many, the search stops early and says so.
    highest = int(np.sort(degrees)[-2:][0])
    return _LOWEST_MIN_COUNT + bisect_left(range(_LOWEST_MIN_COUNT, highest), True, key=is_affordable)


def _look_up_multiplicities(hashes: Array, edges: Hypergraph, multiplicities: IntArray) -> IntArray:
    """Return how often the edge with each of `hashes` occurs, which may be 0."""
    edge_hashes = hash_edges(edges)
    order = np.argsort(edge_hashes)
    nearest = order.take(np.searchsorted(edge_hashes[order], hashes), mode="clip")
    return np.where(edge_hashes[nearest] == hashes, multiplicities[nearest], 0)


def _select_discoveries(tested: ScoredSets, exact_counts: IntArray, fdr: float) -> ScoredSets:
    """Apply the Benjamini-Hochberg rule to sorted sets, counting as discoveries only those that would be listed.

    Otherwise the 19,900 pairs inside one repeated edge of 200 would admit hundreds of false patterns.
    """
    log_thresholds = math.log(fdr) + np.log(np.arange(1, len(tested.counts) + 1))
    passing_count = int(np.flatnonzero(tested.log_p <= log_thresholds).max(initial=-1)) + 1
    tested = tested.take(np.arange(passing_count))
    sets = tested.sets
    entries = np.flatnonzero(sets.sizes[sets.owners] > 2)
    node_indptr = build_indptr(np.bincount(sets.members[entries], minlength=sets.n_nodes))
    node_sets = sets.owners[entries[np.argsort(sets.members[entries], kind="stable")]]
    supersets = find_explaining_supersets(
        sets.indptr, sets.members, tested.counts, exact_counts, tested.expected, node_indptr, node_sets
    )
    rows = np.arange(passing_count)
    # A set is listed by the cutoffs from its own row up to, but not including, its removal row.
    removal_rows = np.where(supersets < 0, passing_count, np.maximum(supersets, rows))
    listed_counts = rows + 1 - np.cumsum(np.bincount(removal_rows, minlength=passing_count))[:passing_count]
    is_valid_cutoff = tested.log_p <= log_thresholds[np.maximum(listed_counts, 1) - 1]
    cutoff = np.flatnonzero(is_valid_cutoff).max(initial=-1)
    return tested.take(np.flatnonzero((rows <= cutoff) & (removal_rows > cutoff)))
