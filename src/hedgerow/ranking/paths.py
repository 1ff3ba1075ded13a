"""Centralities by shortest s-walks, in which a step joins two nodes that share at least s edges.

Aksoy, Joslyn, Ortiz Marrero, Praggastis and Purvine (2020), *Hypernetwork science via high-order hypergraph walks*.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from hedgerow.core.algorithms.components import components
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike, SparseArray
from hedgerow.core.errors import LimitError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import logger
from hedgerow.core.transforms import dual, line_graph
from hedgerow.ranking.kernels.shortest_paths import accumulate_dependencies, sum_distances

MAX_EXACT_BETWEENNESS_STEPS = 1e9
MAX_EXACT_CLOSENESS_STEPS = 5e10
"""The limits on (nodes of the largest component) × (links) above which sources are sampled."""

_LANE_COUNT = 64
"""The number of sources in one bit-parallel search."""
_CHUNK_COUNT = 16
"""Fixed, so that the order of summation does not depend on the number of threads."""


@dataclass(frozen=True)
class _SourceSample:
    """The source nodes, their ``ranks`` within their components, and the factors that extrapolate sums over them."""

    nodes: IntArray
    ranks: IntArray
    reachable_counts: IntArray
    scales: FloatArray

    @classmethod
    def draw_sources(
        cls, labels: IntArray, max_sources: float, n_sources: int | None, random_state: RandomStateLike
    ) -> _SourceSample:
        source_count = max(_LANE_COUNT, int(max_sources)) if n_sources is None else n_sources
        check_range("n_sources", source_count, 2)
        sizes = np.bincount(labels)
        if sizes.max(initial=0) > source_count:
            logger.info(
                "The scores are estimates, from searches that start at %s random sources.",
                f"{source_count:,}",
            )
        order = np.lexsort((np.random.default_rng(random_state).random(len(labels)), labels))
        ranks = np.argsort(order) - build_indptr(sizes)[labels]
        reachable_counts = sizes[labels] - 1
        is_source = ranks < source_count
        scales = safe_divide(reachable_counts, np.minimum(reachable_counts + 1, source_count) - is_source)
        nodes = np.flatnonzero(is_source & (reachable_counts > 0))
        return cls(nodes, ranks[nodes], reachable_counts, scales)


def _build_s_graph(H: Hypergraph, s: int) -> SparseArray:
    try:
        return line_graph(dual(H), s=s)
    except LimitError as error:
        raise LimitError(
            "Too many pairs of nodes share an edge to build the graph of s-walks. Remove the largest edges or, to "
            "rank edges, the nodes of highest degree. At s = 1, s-closeness and s-harmonic have no such limit."
        ) from error


@declare_used_fields()
def s_betweenness(
    H: Hypergraph, *, s: int = 1, n_sources: int | None = None, random_state: RandomStateLike = 0
) -> FloatArray:
    """Compute the fraction of shortest s-walks through each node, averaged over all pairs of other nodes.

    Builds the graph of steps, in O(Σ size²), and searches it from each source.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored, and duplicate edges count. To score edges, pass ``dual(H)``.
    s : int, default=1
        A step joins two nodes that share at least `s` edges.
    n_sources : int, optional
        The most sources in each component, at least 2. With fewer than all, the scores are estimates and a
        notice is logged. Default: as many as a fixed budget allows.
    random_state : int or numpy.random.Generator, default=0
        Seed of the sample of sources.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores.

    Raises
    ------
    LimitError
        If the graph of steps is needed, and is too large.

    Examples
    --------
    >>> s_betweenness(Hypergraph.from_edges([["a", "b"], ["b", "c"]])).tolist()
    [0.0, 1.0, 0.0]
    """
    graph = _build_s_graph(H, s)
    n = H.n_nodes
    labels = connected_components(graph, connection="strong")[1]
    sources = _SourceSample.draw_sources(
        labels, MAX_EXACT_BETWEENNESS_STEPS / max(graph.nnz, 1), n_sources, random_state
    )
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)
    chunks = np.array_split(sources.nodes, _CHUNK_COUNT)
    totals = sum(
        parallel_map(accumulate_dependencies, chunks, *arrays, description="Following shortest paths")
    )
    return safe_divide(totals * sources.scales, (n - 1) * (n - 2))


def _sum_chunk_distances(chunk_index: int, sources: _SourceSample, *arrays: IntArray) -> FloatArray:
    sums = np.zeros((2, len(sources.reachable_counts)))
    batches = sources.ranks // _LANE_COUNT
    for batch in range(chunk_index, batches.max(initial=-1) + 1, _CHUNK_COUNT):
        is_in_batch = batches == batch
        sums += sum_distances(sources.nodes[is_in_batch], sources.ranks[is_in_batch] % _LANE_COUNT, *arrays)
    return sums


def _sum_all_distances(
    H: Hypergraph, s: int, n_sources: int | None, random_state: RandomStateLike
) -> tuple[IntArray, FloatArray]:
    """Return for each node how many others it reaches, and its sums of d and of 1/d over them."""
    if s == 1:
        labels = components(H)
        arrays = (*H.by_node, H.indptr, H.members)
    else:
        graph = _build_s_graph(H, s)
        identity = np.arange(H.n_nodes + 1)
        labels = connected_components(graph, connection="strong")[1]
        arrays = (
            identity,
            identity[:-1].astype(np.int32),
            graph.indptr.astype(np.int64),
            graph.indices.astype(np.int32),
        )
    n_links = len(arrays[1]) + len(arrays[3])
    sources = _SourceSample.draw_sources(
        labels, MAX_EXACT_CLOSENESS_STEPS / max(n_links, 1), n_sources, random_state
    )
    sums = sum(
        parallel_map(
            _sum_chunk_distances, range(_CHUNK_COUNT), sources, *arrays, description="Measuring distances"
        )
    )
    return sources.reachable_counts, sums * sources.scales


@declare_used_fields()
def s_closeness(
    H: Hypergraph, *, s: int = 1, n_sources: int | None = None, random_state: RandomStateLike = 0
) -> FloatArray:
    """Compute the reciprocal of each node's mean s-distance to the other nodes of its component.

    Small components score high; `s_harmonic` is comparable across components. At s = 1 no graph is built, and 64
    sources cost O(incidences) for each distance.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored, and duplicate edges count. To score edges, pass ``dual(H)``.
    s : int, default=1
        A step joins two nodes that share at least `s` edges.
    n_sources : int, optional
        The most sources in each component, at least 2. With fewer than all, the scores are estimates and a
        notice is logged. Default: as many as a fixed budget allows.
    random_state : int or numpy.random.Generator, default=0
        Seed of the sample of sources.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores. An isolated node has 0.

    Raises
    ------
    LimitError
        If the graph of steps is needed, and is too large.

    Examples
    --------
    >>> s_closeness(Hypergraph.from_edges([["a", "b"], ["b", "c"]])).round(2).tolist()
    [0.67, 1.0, 0.67]
    """
    reachable_counts, sums = _sum_all_distances(H, s, n_sources, random_state)
    return safe_divide(reachable_counts, sums[0])


@declare_used_fields()
def s_harmonic(
    H: Hypergraph, *, s: int = 1, n_sources: int | None = None, random_state: RandomStateLike = 0
) -> FloatArray:
    """Compute for each node the sum of 1/(s-distance) over the nodes that it reaches.

    Costs the same as `s_closeness`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored, and duplicate edges count. To score edges, pass ``dual(H)``.
    s : int, default=1
        A step joins two nodes that share at least `s` edges.
    n_sources : int, optional
        The most sources in each component, at least 2. With fewer than all, the scores are estimates and a
        notice is logged. Default: as many as a fixed budget allows.
    random_state : int or numpy.random.Generator, default=0
        Seed of the sample of sources.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores.

    Raises
    ------
    LimitError
        If the graph of steps is needed, and is too large.

    Examples
    --------
    >>> s_harmonic(Hypergraph.from_edges([["a", "b"], ["b", "c"]])).tolist()
    [1.5, 2.0, 1.5]
    """
    harmonic: FloatArray = _sum_all_distances(H, s, n_sources, random_state)[1][1]
    return harmonic
