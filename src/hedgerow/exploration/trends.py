"""The nodes, patterns and communities whose frequency differs between the earlier and the later edges."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import stdtr
lazy import polars as pl

from hedgerow import communities, patterns
from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import Array, FloatArray, IntArray, RandomStateLike, SparseArray
from hedgerow.core.errors import InputError, check_choice, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.labels import Labels
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.temporal import iter_edge_intersections
from hedgerow.core.transforms import take_edges
from hedgerow.exploration.community_summary import assign_edges, encode_sorted_labels
from hedgerow.exploration.significance import adjust_p_values, compute_upper_tails
from hedgerow.exploration.timeline import Timeline, build_timeline, sort_timed_edges
lazy from hedgerow.patterns import PatternTable

_KEY_COLUMNS = {"node": "node", "pattern": "members", "community": "community"}
_MIN_COUNT = 5
"""An item in fewer edges is not tested: it could hardly be significant, and would raise the others' q-values."""
_MAX_BLOCKS_PER_HALF = 50
_MIN_BLOCK_SIZE = 10


@dataclass(frozen=True, eq=False)
class Trends(HTMLReprMixin):
    """The result of `find_trends`. The arrays have an entry for each item, by increasing q-value.

    Parameters
    ----------
    kind : {"node", "pattern", "community"}
        The kind of item.
    keys : ndarray
        The node ids, the patterns' members, or the community labels.
    indices : ndarray of int
        The index of each item among the nodes, the patterns, or the sorted labels.
    earlier, later : ndarray of int
        The number of edges with the item, before `split` and from `split` on.
    q_values : ndarray
        The false discovery rate at which the item is significant. It is 1 for an item in fewer than five edges.
    n_earlier, n_later : int
        The number of edges in each half.
    split : str
        The first time of the later half.
    fdr : float
        The q-value up to which an item has a direction.
    timeline : Timeline
        The periods of `count_by_period`.
    """

    kind: str
    keys: Array
    indices: IntArray
    earlier: IntArray
    later: IntArray
    q_values: FloatArray
    n_earlier: int
    n_later: int
    split: str
    fdr: float
    timeline: Timeline = field(repr=False)
    _occurrences: SparseArray = field(repr=False)

    @property
    def changes(self) -> FloatArray:
        """The item's fraction of the later edges, minus its fraction of the earlier ones."""
        return self.later / self.n_later - self.earlier / self.n_earlier

    @property
    def directions(self) -> Array:
        """``"arrives"``, ``"leaves"``, ``"rises"``, ``"fades"`` or, if it is not significant, ``"none"``."""
        conditions = [self.q_values > self.fdr, self.earlier == 0, self.later == 0, self.changes > 0]
        return np.select(conditions, ["none", "arrives", "leaves", "rises"], "fades")

    @property
    def n_significant(self) -> int:
        """The number of items with a direction. They come first."""
        return int(np.count_nonzero(self.q_values <= self.fdr))

    def count_by_period(self, row: int) -> IntArray:
        """Count the edges with one item in each period of ``timeline``.

        Parameters
        ----------
        row : int
            The item's row in this result.

        Returns
        -------
        ndarray of int
        """
        return self.timeline.count_edges(self._occurrences[[self.indices[row]]].indices)

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            ``node``, ``members`` or ``community``; ``change``, ``q_value``, ``direction``, ``earlier``, ``later``.
        """
        keys = list(map(str, self.keys.tolist())) if self.keys.dtype == object else self.keys
        columns = {
            _KEY_COLUMNS[self.kind]: pl.Series(keys, dtype=pl.String if isinstance(keys, list) else None),
            "change": self.changes,
            "q_value": self.q_values,
            "direction": pl.Series(self.directions.tolist(), dtype=pl.String),
            "earlier": self.earlier,
            "later": self.later,
        }
        return pl.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            ``kind``, ``split``, ``earlier_edges``, ``later_edges``, and ``trends``: the significant rows.
        """
        return {
            "kind": self.kind,
            "split": self.split,
            "earlier_edges": self.n_earlier,
            "later_edges": self.n_later,
            "trends": self.to_frame().head(self.n_significant).to_dicts(),
        }


def split_edges(H: Hypergraph) -> tuple[IntArray, int]:
    """Return the timed edges, oldest first, and the position nearest their middle at which the time changes."""
    order = sort_timed_edges(H)
    times = np.empty(0) if H.times is None else H.times[order]
    boundaries = np.flatnonzero(times[1:] != times[:-1]) + 1
    if not len(boundaries):
        raise InputError("All the groups have the same time, so there is no earlier and later to compare.")
    return order, int(boundaries[np.argmin(np.abs(2 * boundaries - len(order)))])


def find_trends(
    H: Hypergraph,
    *,
    kind: str = "node",
    labels: Labels | None = None,
    pattern_table: PatternTable | None = None,
    fdr: float = 0.05,
    random_state: RandomStateLike = 0,
) -> Trends:
    """Find the items that are in a different fraction of the later half of the edges than of the earlier half.

    An item's p-value is the larger of two: Fisher's exact test of the halves, and a t-test over up to 100
    consecutive blocks of edges. The second keeps one short burst from counting as a trend.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edges without a time are ignored.
    kind : {"node", "pattern", "community"}, default="node"
        The items. An edge counts for a community that has more than half of its members.
    labels : sequence or mapping, optional
        The communities. Default: those of `hedgerow.communities.BlockModel`.
    pattern_table : PatternTable, optional
        The patterns. Default: those of `hedgerow.patterns.find_patterns`.
    fdr : float, default=0.05
        The false discovery rate.
    random_state : int or numpy.random.Generator, default=0
        Seed of the default communities.

    Returns
    -------
    Trends

    Raises
    ------
    InputError
        If the edges do not have two distinct times, or a parameter is invalid.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["old", "a"]] * 30 + [["new", "a"]] * 30, times=range(60))
    >>> find_trends(H).to_frame().select("node", "direction").rows()
    [('old', 'leaves'), ('new', 'arrives'), ('a', 'none')]
    """
    check_choice("kind", kind, _KEY_COLUMNS)
    check_range("fdr", fdr, 0, 1)
    timeline = build_timeline(H)
    order, n_earlier = split_edges(H)
    with warn_ignored_fields(H, "find_trends"):
        if kind == "node":
            keys, occurrences = H.node_ids, H.incidence
        elif kind == "pattern":
            table = patterns.find_patterns(H) if pattern_table is None else pattern_table
            keys, occurrences = table.sets.member_lists(), _find_pattern_occurrences(H, table.sets)
        else:
            if labels is None:
                labels = communities.BlockModel(random_state=random_state).fit(H).labels_
            codes, keys = encode_sorted_labels(H, labels)
            edge_codes = assign_edges(H, codes)
            edges = np.flatnonzero(edge_codes >= 0)
            occurrences = _build_indicator(edge_codes[edges], edges, (len(keys), H.n_edges))
    n_later = len(order) - n_earlier
    earlier, earlier_blocks = _count_in_blocks(occurrences, order[:n_earlier])
    later, later_blocks = _count_in_blocks(occurrences, order[n_earlier:])
    changes = later / n_later - earlier / n_earlier
    tested = np.flatnonzero(earlier + later >= _MIN_COUNT)
    is_rising = changes[tested] > 0
    p_values = 2 * compute_upper_tails(
        np.where(is_rising, later[tested], earlier[tested]),
        (earlier + later)[tested],
        np.where(is_rising, n_later, n_earlier),
        len(order),
    )
    block_p_values = _test_blocks(changes, earlier_blocks, later_blocks)
    q_values = np.ones(len(changes))
    q_values[tested] = adjust_p_values(np.maximum(p_values, block_p_values[tested]))
    rows = np.lexsort((-np.abs(changes), q_values))
    split = timeline.format_time(order[n_earlier])
    counts = earlier[rows], later[rows], q_values[rows], n_earlier, n_later
    return Trends(kind, keys[rows], rows, *counts, split, fdr, timeline, occurrences)


def _build_indicator(rows: IntArray, columns: IntArray, shape: tuple[int, int]) -> SparseArray:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _find_pattern_occurrences(H: Hypergraph, sets: Hypergraph) -> SparseArray:
    """Return the patterns-by-edges indicator of containment."""
    originals, inverse = np.unique(find_first_occurrences(H), return_inverse=True)
    blocks = [np.empty((2, 0), dtype=np.int64)]
    for rows, edges, overlaps in iter_edge_intersections(sets, take_edges(H, originals)):
        is_contained = overlaps == sets.sizes[rows]
        blocks.append(np.stack([rows[is_contained], edges[is_contained]]))
    rows, edges = np.hstack(blocks)
    copies = _build_indicator(inverse, np.arange(H.n_edges), (len(originals), H.n_edges))
    return _build_indicator(rows, edges, (sets.n_edges, len(originals))) @ copies


def _count_in_blocks(
    occurrences: SparseArray, edges: IntArray
) -> tuple[IntArray, tuple[FloatArray, int, int]]:
    """Return each item's count in `edges`, and its sum of squares between blocks, with the block and edge counts."""
    n_blocks = int(np.clip(len(edges) // _MIN_BLOCK_SIZE, 1, _MAX_BLOCKS_PER_HALF))
    blocks = np.arange(len(edges)) * n_blocks // len(edges)
    block_counts = occurrences @ _build_indicator(edges, blocks, (occurrences.shape[1], n_blocks))
    counts = block_counts.sum(axis=1)
    squares = block_counts.power(2) @ (1 / np.bincount(blocks)) - counts**2 / len(edges)
    return counts.astype(np.int64), (np.maximum(squares, 0), n_blocks, len(edges))


def _test_blocks(
    changes: FloatArray, earlier: tuple[FloatArray, int, int], later: tuple[FloatArray, int, int]
) -> FloatArray:
    """Return the two-sided p-values of the t-test whose observations are the blocks, or 0 with too few blocks."""
    degrees_of_freedom = earlier[1] + later[1] - 2
    if degrees_of_freedom < 4:
        return np.zeros(len(changes))
    variances = (earlier[0] + later[0]) / degrees_of_freedom * (1 / earlier[2] + 1 / later[2])
    return np.asarray(2 * stdtr(degrees_of_freedom, -np.abs(changes) / np.sqrt(variances + 1e-300)))
