"""Triangles of the clique projection, and the clustering coefficients that come from them."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.limits import check_limit, estimate_pair_count
from hedgerow.core.numerics.arrays import build_indptr, reduce_rows, safe_divide
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import clique_projection
from hedgerow.measures.estimates import BUDGET, Estimate, run_within_budget
from hedgerow.measures.kernels.neighbourhoods import CLOSED, NEIGHBOURS
from hedgerow.measures.kernels.triangles import count_dense_triangles, count_sparse_triangles, count_triples
from hedgerow.measures.neighbourhoods import sample_neighbourhoods

_CORE_SIZES = (0, 256, 1024, 2048, 4096, 8192, 16384)
"""The candidate sizes of the dense core. The bit sets of the largest take 32 MB."""
_WORDS_PER_STEP = 4
"""Intersecting this many words of two bit sets costs one step."""
_STEPS_PER_PAIR = 100
"""The cost of building the projection."""
_SAMPLED_WEDGES_PER_NODE = 32


@dataclass(frozen=True)
class _OrientedProjection:
    """The projection with each link directed to its endpoint of higher degree, so a triangle is visited once.

    ``order`` lists the nodes by decreasing degree. Large edges make the first ``core_size`` of them a dense subgraph,
    whose triangles are faster to count on bit sets.
    """

    indptr: IntArray
    heads: IntArray
    wedges: FloatArray
    order: IntArray
    core_size: int
    steps: float

    @classmethod
    def build_from(cls, H: Hypergraph) -> _OrientedProjection:
        graph = clique_projection(H, weighting="binary")
        counts = np.diff(graph.indptr)
        order = np.argsort(-counts, kind="stable")
        rank = np.empty(H.n_nodes, dtype=np.int32)
        rank[order] = np.arange(H.n_nodes)
        is_forward = np.repeat(rank, counts) > rank[graph.indices]
        indptr = build_indptr(is_forward)[graph.indptr]
        heads = graph.indices[is_forward].astype(np.int32)
        out_degrees = np.diff(indptr)
        cores = np.minimum(_CORE_SIZES, H.n_nodes)
        list_steps = build_indptr(reduce_rows(out_degrees[heads], indptr)[order])
        steps = (
            list_steps[-1]
            - list_steps[cores]
            + build_indptr(out_degrees[order])[cores] * (cores / 64 / _WORDS_PER_STEP + 8)
        )
        return cls(indptr, heads, counts * (counts - 1.0) / 2, order, int(cores[steps.argmin()]), steps.min())

    def count_triangles(self) -> IntArray:
        hint = "Leave out the largest groups first, or use closure(H), which estimates the mean."
        check_limit("steps to count every triangle", self.steps, 10 * BUDGET, hint)
        core_nodes, other_nodes = np.split(self.order, [self.core_size])
        counts: IntArray = count_sparse_triangles(np.sort(other_nodes), self.indptr, self.heads)
        counts[core_nodes] += count_dense_triangles(core_nodes, self.indptr, self.heads)
        return counts


@declare_used_fields()
def triangles(H: Hypergraph) -> IntArray:
    """Count for each node the triangles of the clique projection that contain it.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The counts.

    Raises
    ------
    LimitError
        If the projection is too large.
    """
    return _OrientedProjection.build_from(H).count_triangles()


@declare_used_fields()
def clustering(H: Hypergraph) -> FloatArray:
    """Compute the local clustering coefficients of the clique projection, which this builds.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The fraction of the pairs of a node's neighbours that are adjacent, or 0 with fewer than two neighbours.

    Raises
    ------
    LimitError
        If the projection is too large.

    Examples
    --------
    >>> clustering(Hypergraph.from_edges([["a", "b", "c"], ["c", "d"]])).round(2).tolist()
    [1.0, 1.0, 0.33, 0.0]
    """
    graph = _OrientedProjection.build_from(H)
    return safe_divide(graph.count_triangles(), graph.wedges)


@dataclass(frozen=True)
class Closure(HTMLReprMixin):
    """The result of `closure`.

    Parameters
    ----------
    clustering : float
        The mean of `clustering`.
    triangles : float
        The number of triangles.
    transitivity : float
        The fraction of the paths of length 2 that are closed.
    """

    clustering: float
    triangles: float
    transitivity: float

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            The fields by name.
        """
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            One row, with the values of `to_dict`.
        """
        return pl.DataFrame([self.to_dict()])


@declare_used_fields()
def closure(H: Hypergraph, *, budget: float = BUDGET) -> Closure:
    """Summarize the triangles of the clique projection.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    Closure
        Exact values, or estimates from sampled wedges.
    """
    if estimate_pair_count(H.sizes, H.n_nodes) * _STEPS_PER_PAIR <= budget:
        graph = _OrientedProjection.build_from(H)
        if graph.steps <= budget:
            counts = graph.count_triangles()
            mean = float(safe_divide(counts, graph.wedges).sum() / max(H.n_nodes, 1))
            return Closure(mean, int(counts.sum()) // 3, float(safe_divide(counts.sum(), graph.wedges.sum())))
    result = sample_neighbourhoods(H, wedges=_SAMPLED_WEDGES_PER_NODE, budget=budget)
    rows = result.stack_rows()
    wedges = rows[:, NEIGHBOURS] * (rows[:, NEIGHBOURS] - 1) / 2
    closed = np.sum(rows[:, CLOSED] * wedges)
    estimates = (
        rows[:, CLOSED].mean(),
        result.extrapolate_total(closed / 3),
        result.compute_ratio(closed, wedges.sum()),
    )
    return Closure(*map(Estimate, estimates))


@declare_used_fields()
def closed_triangles(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Count the distinct triples of nodes that lie within some edge.

    Costs O(Σ size²), and more for pairs that occur in several edges.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The count. An `Estimate` if it was sampled.

    Examples
    --------
    >>> closed_triangles(Hypergraph.from_edges([[1, 2, 3, 4], [2, 3, 4], [4, 5]]))
    4
    """
    result = run_within_budget(count_triples, H.n_nodes, H.indptr, H.members, *H.by_node, budget=budget)
    return result.extrapolate_total(sum(result.chunks))
