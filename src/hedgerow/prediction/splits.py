"""Splitting a history into an earlier and a later part: by time if there are times, else at random."""

import math

import numpy as np

from hedgerow.core.array_types import BoolArray, RandomStateLike
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.core.temporal import has_timeline, rank_timestamps, sort_by_time
from hedgerow.core.transforms import filter_nodes, take_edges

HISTORY_FRACTION = 0.8
"""The fraction of the edges that is history, so the horizon of a prediction is a quarter of the history's length."""

N_FOLDS = 5
"""Folds of a history without times. One of them is the complement of `HISTORY_FRACTION`."""

_CUT_RATIO = 0.87
"""Each further training split cuts at this fraction of the previous cut."""


def split(
    H: Hypergraph, *, history: float = HISTORY_FRACTION, random_state: RandomStateLike = None
) -> tuple[Hypergraph, Hypergraph]:
    """Split the edges of two or more members into the earlier and the later ones. No time lies on both sides.

    Parameters
    ----------
    H : Hypergraph
        The edges. Without times the split is random.
    history : float, default=0.8
        The fraction of the edges on the earlier side.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    earlier : Hypergraph
        It has only the nodes that occur in it.
    later : Hypergraph
        It has all the nodes of `H`.

    Raises
    ------
    InputError
        If `history` is not strictly between 0 and 1, or if there are fewer than two edges to split.

    Examples
    --------
    >>> H = Hypergraph.from_edges(["a b".split(), "b c".split(), "c d".split()], times=[3, 1, 2])
    >>> [part.to_edges() for part in split(H)]
    [[['b', 'c'], ['c', 'd']], [['a', 'b']]]
    """
    H = sort_by_time(H, 2)
    if not 0 < history < 1:
        raise InputError(t"{Argument('history')} must be strictly between 0 and 1; got {history!r}.")
    if H.n_edges <= 1:
        raise InputError("A back-test needs at least two groups of two or more members. Give more data.")
    if has_timeline(H):
        is_history = np.arange(H.n_edges) < _find_time_boundary(H, history)
    else:
        history_count = np.clip(round(history * H.n_edges), 1, H.n_edges - 1)
        is_history = np.random.default_rng(random_state).permutation(H.n_edges) < history_count
    return filter_nodes(take_edges(H, is_history), min_degree=1), take_edges(H, ~is_history)


def make_training_splits(
    H: Hypergraph, max_count: int, rng: np.random.Generator, *, fold_count: int = N_FOLDS
) -> list[tuple[BoolArray, BoolArray]]:
    """Return masks of (history, future) on the time-ordered `H`: rolling origins, or else repeated random folds."""
    if not has_timeline(H):
        fold_labels = [
            rng.permutation(H.n_edges) % fold_count for _ in range(math.ceil(max_count / fold_count))
        ]
        folds = [labels == fold for labels in fold_labels for fold in range(fold_count)][:max_count]
        return [(~is_future, is_future) for is_future in folds if 0 < is_future.sum() < H.n_edges]
    indices = np.arange(H.n_edges)
    time_ranks = rank_timestamps(H)
    cuts = dict.fromkeys(
        _find_time_boundary(H, HISTORY_FRACTION * _CUT_RATIO**step) for step in range(max_count)
    )
    splits = []
    for start in cuts:
        stop = _find_time_boundary(H, start / H.n_edges / HISTORY_FRACTION + 0.01)
        # With coarse times `stop` can equal `start`, so the future always includes one whole timestamp.
        splits.append((indices < start, (indices >= start) & ((indices < stop) | (time_ranks == start))))
    return splits


def _find_time_boundary(H: Hypergraph, fraction: float) -> int:
    """Return the edge index at which the time changes that is nearest to `fraction` of the time-ordered `H`."""
    boundaries = np.unique(rank_timestamps(H))[1:]
    if fraction >= 1:
        boundaries = np.append(boundaries, H.n_edges)
    return int(boundaries[np.abs(boundaries - fraction * H.n_edges).argmin()])
