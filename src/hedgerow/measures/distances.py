"""Distances between nodes in the clique projection, which is never built."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from hedgerow.core.algorithms.breadth_first_search import COUNT, DISTANCE, SOURCE, count_by_distance
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.transforms import largest_component
from hedgerow.measures.estimates import BUDGET, Estimate, SampledResult, run_within_budget

_DIAMETER_BATCH_SIZE = 256
"""The number of sources between two checks of the diameter's upper bound."""


def _search_from_nodes(sources: IntArray, H: Hypergraph, max_distance: int) -> tuple[IntArray, int]:
    classes = np.zeros(H.n_nodes, dtype=np.int64)
    records, steps = count_by_distance(sources, *H.by_node, H.indptr, H.members, classes, max_distance)
    return records, steps


def _count_distances(sources: IntArray, H: Hypergraph) -> tuple[FloatArray, int]:
    records, steps = _search_from_nodes(sources, H, H.n_nodes)
    return np.bincount(records[:, DISTANCE], records[:, COUNT]).astype(np.float64), steps


def _count_pairs_by_distance(H: Hypergraph, budget: float) -> tuple[FloatArray, SampledResult]:
    result = run_within_budget(_count_distances, H.n_nodes, H, budget=budget)
    totals = np.zeros(max(map(len, result.chunks)))
    for chunk in result.chunks:
        totals[: len(chunk)] += chunk
    return totals[1:] / 2 * (H.n_nodes / max(len(result.sources), 1)), result


@declare_used_fields()
def distance_histogram(H: Hypergraph, *, budget: float = BUDGET) -> FloatArray:
    """Count the pairs of nodes at each distance in the clique projection.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    ndarray of float
        The number of pairs at distance 1, 2, and so on, extrapolated if it was sampled.

    Examples
    --------
    >>> distance_histogram(Hypergraph.from_edges([[1, 2, 3], [3, 4], [5]])).tolist()
    [4.0, 2.0]
    """
    return _count_pairs_by_distance(H, budget)[0]


@declare_used_fields()
def effective_diameter(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Compute the interpolated distance within which 90% of the connected pairs of nodes lie.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The distance, or 0 if no two nodes are connected. An `Estimate` if it was sampled.
    """
    pairs, result = _count_pairs_by_distance(H, budget)
    if not len(pairs):
        return result.mark_estimate(0)
    return result.mark_estimate(np.interp(0.9 * pairs.sum(), pairs.cumsum(), np.arange(1, len(pairs) + 1)))


def _count_second_neighbours(sources: IntArray, H: Hypergraph) -> tuple[IntArray, int]:
    records, steps = _search_from_nodes(sources, H, 2)
    records = records[records[:, DISTANCE] == 2]
    counts = np.zeros(H.n_nodes, dtype=np.int64)
    counts[records[:, SOURCE]] = records[:, COUNT]
    return counts[sources], steps


def count_second_neighbours(H: Hypergraph, *, budget: float = BUDGET) -> SampledResult:
    """Count the nodes at distance exactly 2 from each node, or from a sample of the nodes."""
    return run_within_budget(_count_second_neighbours, H.n_nodes, H, budget=budget)


@declare_used_fields()
def diameter(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Compute the largest distance in the largest component.

    Two nodes within distance d of the node of highest degree are within 2d of each other. So the search starts
    from the farthest nodes, and stops once the rest cannot exceed the largest distance found.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps after which the search stops.

    Returns
    -------
    int or Estimate
        The diameter, or a lower bound if the search was stopped.

    Examples
    --------
    >>> diameter(Hypergraph.from_edges([[1, 2, 3], [3, 4], [4, 5], [6, 7]]))
    3
    """
    H = largest_component(H)
    if H.n_nodes < 2:
        return 0
    bipartite = sparse.block_array([[None, H.incidence], [H.incidence.T, None]], format="csr")
    depths = dijkstra(bipartite, indices=int(H.degrees.argmax()), unweighted=True)[: H.n_nodes] // 2
    order = np.argsort(-depths, kind="stable")
    lower_bound = 0
    steps = 0
    for start in range(0, H.n_nodes, _DIAMETER_BATCH_SIZE):
        if lower_bound >= 2 * depths[order[start]]:
            break
        if steps > budget:
            return Estimate(lower_bound)
        records, batch_steps = _search_from_nodes(order[start : start + _DIAMETER_BATCH_SIZE], H, H.n_nodes)
        lower_bound = max(lower_bound, int(records[:, DISTANCE].max()))
        steps = steps + batch_steps
    return lower_bound
