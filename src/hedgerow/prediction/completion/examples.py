"""Training examples: held-out edges with one member hidden."""

from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.operators import weights
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import take_edges
from hedgerow.prediction.completion.index import SCORED_CANDIDATES, CompletionIndex, Queries
from hedgerow.prediction.splits import make_training_splits

_FOLD_COUNT = 10
_MAX_INDEXED_INCIDENCES = 5_000_000
"""Each split indexes the history again, so a large history uses only some of its folds."""

_MAX_QUERIES = 24_000
_MIN_QUERIES = 2_000
_MAX_VISITED_INCIDENCES = 300_000_000
"""The work budget of all queries. It does not reduce them below `_MIN_QUERIES`."""

_BACKTEST_FRACTION = 0.2


class Examples(NamedTuple):
    """Queries with their candidates' features."""

    features: FloatArray
    is_valid: BoolArray
    targets: IntArray
    """The index of the hidden node among the candidates, or -1."""
    simple_reciprocal_ranks: FloatArray

    def take(self, rows: slice) -> Examples:
        """Select a range of the queries."""
        return Examples._make(column[rows] for column in self)

    @staticmethod
    def concatenate(parts: list[Examples]) -> Examples:
        """Join the queries of `parts`."""
        return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def build_examples(
    history: Hypergraph, timed: bool, rng: np.random.Generator
) -> tuple[list[Examples], list[Examples]]:
    """Return the non-empty batches of the back-test and of training. No edge gives a query to both."""
    max_count = int(np.clip(_MAX_INDEXED_INCIDENCES // history.n_incidences, 2, _FOLD_COUNT))
    splits = make_training_splits(history, max_count, rng, fold_count=_FOLD_COUNT)
    backtest_count = 1 if timed else max(round(_BACKTEST_FRACTION * len(splits)), 1)
    if timed:
        splits[1:] = [(is_past, is_future & ~splits[0][1]) for is_past, is_future in splits[1:]]
    training_count = max(len(splits) - backtest_count, 1)
    shares = [_BACKTEST_FRACTION / backtest_count] * backtest_count
    shares += [(1 - _BACKTEST_FRACTION) / training_count] * training_count
    jobs = zip(splits, shares, rng.spawn(len(splits)), strict=False)
    batches = parallel_map(_build_batch, jobs, history, timed, description="Rehearsing on the history")
    return list(filter(None, batches[:backtest_count])), list(filter(None, batches[backtest_count:]))


def _build_batch(
    job: tuple[tuple[BoolArray, BoolArray], float, np.random.Generator], history: Hypergraph, timed: bool
) -> Examples | None:
    (is_past, is_future), share, rng = job
    index = CompletionIndex(take_edges(history, is_past), timed=timed)
    queries = _sample_queries(take_edges(history, is_future), index, round(share * _MAX_QUERIES), rng)
    affordable_count = np.searchsorted(
        np.cumsum(index.estimate_costs(queries)), share * _MAX_VISITED_INCIDENCES
    )
    queries = queries.take(
        np.arange(len(queries.sizes))[: max(affordable_count, round(share * _MIN_QUERIES))]
    )
    if not len(queries.sizes):
        return None
    candidates, features = index.find_candidates(queries, SCORED_CANDIDATES)
    is_hidden = candidates.nodes == queries.hidden_nodes[:, None]
    targets = np.where(is_hidden.any(axis=1), is_hidden.argmax(axis=1), -1)
    return Examples(features, candidates.nodes >= 0, targets, candidates.reciprocal_ranks)


def _sample_queries(
    future: Hypergraph, index: CompletionIndex, max_count: int, rng: np.random.Generator
) -> Queries:
    """Hide a random member of random edges. Drop a query whose hidden node, or every given node, is unknown."""
    count = min(max_count, future.n_incidences)
    # Systematic sampling gives each edge its share of the queries, and hides its members in turn.
    cumulative_weights = np.cumsum(weights(future))
    points = (np.arange(count) + rng.random()) / max(count, 1) * cumulative_weights[-1:].sum()
    edge_indices = np.searchsorted(cumulative_weights, points)
    turns = np.arange(count) + rng.integers(future.sizes)[edge_indices]
    order = rng.permutation(count)
    edges = take_edges(future, edge_indices[order])
    hidden_incidences = np.add(edges.indptr[:-1], turns[order] % edges.sizes, dtype=np.int64)
    hidden_nodes = edges.members[hidden_incidences]
    is_known = index.arrays.degrees > 0
    is_given = is_known[edges.members]
    is_given[hidden_incidences] = False
    given = Hypergraph(
        build_indptr(is_given.view(np.uint8))[edges.indptr],
        edges.members[is_given],
        edges.node_ids,
        np.arange(count),
    )
    return Queries(given, edges.sizes - 1, hidden_nodes).take(
        np.flatnonzero(is_known[hidden_nodes] & (given.sizes > 0))
    )
