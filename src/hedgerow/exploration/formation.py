"""How edges relate to earlier edges, by direct count."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import find_duplicate_edges
from hedgerow.core.array_types import BoolArray, IntArray, RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.temporal import estimate_intersection_cost, find_first_edges, iter_edge_intersections
from hedgerow.core.transforms import take_edges
from hedgerow.exploration.timeline import Timeline, build_timeline, sort_timed_edges
from hedgerow.measures import Estimate

_MIN_SAMPLE_SIZE = 200


@dataclass(frozen=True, eq=False)
class EdgeFormation(HTMLReprMixin):
    """The result of `count_edge_formation`. Each fraction is of the edges that have a time.

    Parameters
    ----------
    is_repeat : ndarray of bool of shape (n_edges,)
        Whether each edge equals an earlier one.
    has_new_node : ndarray of bool of shape (n_edges,)
        Whether each edge is the first of some node.
    join_fraction : float
        The fraction of edges whose known nodes were never all in one earlier edge: whichever earlier edge is
        taken as the original, a known node joins from outside it. An `Estimate` if it comes from a sample.
    timeline : Timeline
        The periods of `to_frame`.
    """

    is_repeat: BoolArray
    has_new_node: BoolArray
    join_fraction: float
    timeline: Timeline = field(repr=False)

    @property
    def repeat_fraction(self) -> float:
        """The fraction of the edges that equal an earlier one."""
        return float(self.is_repeat.sum() / self.timeline.counts.sum())

    @property
    def new_node_fraction(self) -> float:
        """The fraction of the edges that are the first of some node."""
        return float(self.has_new_node.sum() / self.timeline.counts.sum())

    def to_frame(self) -> pl.DataFrame:
        """Return the frame of ``timeline``, with the counts ``repeats`` and ``with_new_nodes``."""
        return self.timeline.to_frame().with_columns(
            repeats=self.timeline.count_edges(self.is_repeat),
            with_new_nodes=self.timeline.count_edges(self.has_new_node),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the three fractions, and ``periods``: the rows of `to_frame`."""
        return {
            "repeat_fraction": self.repeat_fraction,
            "new_node_fraction": self.new_node_fraction,
            "join_fraction": float(self.join_fraction),
            "periods": self.to_frame().to_dicts(),
        }


@declare_used_fields("directions")
def count_edge_formation(
    H: Hypergraph, *, budget: float = 3e6, random_state: RandomStateLike = 0
) -> EdgeFormation:
    """Count the edges that repeat an earlier one, that bring a new node, and that join known nodes anew.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edges without a time are ignored, and edges with equal times keep their order.
    budget : float, default=3e6
        The number of edge intersections beyond which ``join_fraction`` is estimated from a sample.
    random_state : int or numpy.random.Generator, default=0
        Seed of that sample.

    Returns
    -------
    EdgeFormation

    Raises
    ------
    InputError
        If no edge has a time.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2], [3, 4], [1, 2], [1, 3]], times=range(4))
    >>> formation = count_edge_formation(H)
    >>> formation.repeat_fraction, formation.new_node_fraction, formation.join_fraction
    (0.25, 0.5, 0.25)
    """
    timeline = build_timeline(H)
    order = sort_timed_edges(H)
    is_repeat = np.zeros(H.n_edges, dtype=bool)
    has_new_node = np.zeros(H.n_edges, dtype=bool)
    timed = take_edges(H, order)
    is_repeat[order] = find_duplicate_edges(timed)
    distinct = take_edges(timed, ~is_repeat[order])
    new_counts = np.bincount(find_first_edges(distinct), minlength=distinct.n_edges + 1)[:-1]
    has_new_node[order[~is_repeat[order]]] = new_counts > 0
    known_counts = distinct.sizes - new_counts
    candidates = np.random.default_rng(random_state).permutation(np.flatnonzero(known_counts > 1))
    costs = estimate_intersection_cost(distinct, distinct)[candidates]
    sample = candidates[: max(int(budget * len(costs) / max(costs.sum(), 1)), _MIN_SAMPLE_SIZE)]
    n_joins = np.count_nonzero(_find_max_earlier_overlaps(distinct, sample) < known_counts[sample])
    fraction = float(n_joins * len(candidates) / max(len(sample), 1) / len(order))
    is_exact = len(sample) == len(candidates)
    return EdgeFormation(is_repeat, has_new_node, fraction if is_exact else Estimate(fraction), timeline)


def _find_max_earlier_overlaps(H: Hypergraph, edges: IntArray) -> IntArray:
    """Return for each of `edges` its largest intersection with an edge of lower index."""
    max_overlaps = np.zeros(len(edges), dtype=np.int64)
    for rows, others, overlaps in iter_edge_intersections(take_edges(H, edges), H):
        np.maximum.at(max_overlaps, rows, overlaps * (others < edges[rows]))
    return max_overlaps
