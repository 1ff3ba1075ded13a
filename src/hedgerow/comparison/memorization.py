"""Memorization: how many edges of a sample are real ones."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.comparison.alignment import align, match_nodes_by_id, to_common_nodes
from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import Array, IntArray, RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import drop_repeats, filter_edges, take_edges
from hedgerow.measures import JACCARD, sample_intersections

_NEAR_COPY_JACCARD = 0.75


def hash_distinct_edges(H: Hypergraph, min_size: int) -> Array:
    """Return the hashes of the distinct edges that have at least this many members."""
    return np.unique(hash_edges(H)[H.sizes >= min_size])


def _compute_copy_fraction(real: Hypergraph, other: Hypergraph, min_size: int) -> float | None:
    hashes = hash_distinct_edges(other, min_size)
    return float(np.isin(hashes, hash_distinct_edges(real, min_size)).mean()) if len(hashes) else None


def copy_share(
    real: Hypergraph, other: Hypergraph, *, min_size: int = 3, aligned: bool = False
) -> float | None:
    """Compute the fraction of the distinct edges of `other` that are real ones.

    Parameters
    ----------
    real, other : Hypergraph
        The real data and the sample.
    min_size : int, default=3
        Smaller edges are not counted. Pairs coincide by chance, and larger edges rarely do.
    aligned : bool, default=False
        Match the nodes by `align` instead of by id.

    Returns
    -------
    float or None
        None if `other` has no edge of at least `min_size` members.

    Raises
    ------
    LimitError
        If `aligned` is set and the hypergraphs are too large to align.

    Examples
    --------
    >>> copy_share(Hypergraph.from_edges([[1, 2, 3]]), Hypergraph.from_edges([[3, 2, 1], [2, 3, 4]]))
    0.5
    """
    matches = (align if aligned else match_nodes_by_id)(real, other)
    return _compute_copy_fraction(*to_common_nodes(real, other, matches), min_size)


@dataclass(frozen=True)
class Copying(HTMLReprMixin):
    """The copy share and its baselines. A fraction of no edges is None.

    Parameters
    ----------
    copy_share : float or None
        The fraction of the distinct edges of size 3 or more that are real ones.
    copy_share_by_chance : float or None
        The same for a shuffle of the real data.
    copy_share_over_time : float or None
        The same for the later half of the real data against the earlier half, if it has times.
    copy_share_with_pairs, copy_share_with_pairs_by_chance : float or None
        With edges of size 2 too.
    near_copy_share : float or None
        The fraction of the edges of size 3 or more whose Jaccard index with a real one is at least 0.75.
    aligned : bool
        Whether nodes were matched by structure instead of by id. The fractions are then lower bounds.
    """

    copy_share: float | None
    copy_share_by_chance: float | None
    copy_share_over_time: float | None
    copy_share_with_pairs: float | None
    copy_share_with_pairs_by_chance: float | None
    near_copy_share: float | None
    aligned: bool

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as a dict."""
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Return the fields as a frame of one row."""
        return pl.DataFrame([self.to_dict()])


def copying(
    real: Hypergraph,
    other: Hypergraph,
    *,
    alignment: IntArray | None = None,
    random_state: RandomStateLike = 0,
) -> Copying:
    """Measure how much of `other` is copied from `real`, beside a null model and the data's own repetition over time.

    Parameters
    ----------
    real, other : Hypergraph
        The real data and the sample.
    alignment : ndarray of int, optional
        A result of `align`. By default nodes are matched by id.
    random_state : int or numpy.random.Generator, default=0
        Seed of the shuffle.

    Returns
    -------
    Copying
    """
    aligned = alignment is not None
    shuffled = shuffle(real, random_state=random_state)
    null_pair = to_common_nodes(real, shuffled, align(real, shuffled)) if aligned else (real, shuffled)
    source, sample = to_common_nodes(
        real, other, match_nodes_by_id(real, other) if alignment is None else alignment
    )
    best_overlaps = sample_intersections(
        drop_repeats(filter_edges(sample, min_size=3)), drop_repeats(source), budget=2e9
    )
    near_fraction = (
        best_overlaps.compute_ratio(
            int(np.sum(best_overlaps.stack_rows()[:, JACCARD] >= _NEAR_COPY_JACCARD)),
            len(best_overlaps.sources),
        )
        if best_overlaps.population_size
        else None
    )
    over_time = None
    if real.times is not None:
        earlier, later = (
            take_edges(real, half) for half in np.array_split(real.times.argsort(kind="stable"), 2)
        )
        over_time = _compute_copy_fraction(earlier, later, 3)
    with_pairs = _compute_copy_fraction(source, sample, 2), _compute_copy_fraction(*null_pair, 2)
    return Copying(
        _compute_copy_fraction(source, sample, 3),
        _compute_copy_fraction(*null_pair, 3),
        over_time,
        *with_pairs,
        near_fraction,
        aligned,
    )
