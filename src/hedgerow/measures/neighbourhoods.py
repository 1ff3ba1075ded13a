"""Measures of each node's neighbours, the nodes that share an edge with it."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.measures.estimates import BUDGET, SampledResult, run_within_budget
from hedgerow.measures.kernels.neighbourhoods import NEIGHBOURS, REPEATED, SUMS, scan_neighbourhoods


def sample_neighbourhoods(
    H: Hypergraph, *, values: Array | None = None, wedges: int = 0, budget: float = BUDGET
) -> SampledResult:
    """Run `scan_neighbourhoods` within `budget`. All nodes cost O(Σ size²)."""
    columns = np.empty((H.n_nodes, 0)) if values is None else np.array(values, dtype=np.float64, order="C")
    return run_within_budget(
        scan_neighbourhoods, H.n_nodes, H.indptr, H.members, *H.by_node, columns, wedges, budget=budget
    )


def sum_over_neighbours(H: Hypergraph, values: Array) -> FloatArray:
    """Return for each node the sums, over its neighbours, of the columns of ``values``."""
    return _scan_all_nodes(H, values)[:, SUMS:]


@declare_used_fields()
def neighbour_counts(H: Hypergraph) -> IntArray:
    """Count for each node the other nodes that share an edge with it.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The degrees in the clique projection.

    Raises
    ------
    LimitError
        If the squares of the edge sizes sum to more than 1e11.

    Examples
    --------
    >>> neighbour_counts(Hypergraph.from_edges([["a", "b", "c"], ["a", "b"], ["c", "d"]])).tolist()
    [2, 2, 3, 1]
    """
    return _scan_all_nodes(H, None)[:, NEIGHBOURS].astype(np.int64)


def _scan_all_nodes(H: Hypergraph, values: Array | None) -> FloatArray:
    n_pairs = float(np.square(H.sizes, dtype=np.float64).sum())
    check_limit("pairs of members", n_pairs, 10 * BUDGET, "Leave out the largest groups first.")
    return sample_neighbourhoods(H, values=values, budget=np.inf).stack_rows()


@declare_used_fields()
def clique_edges(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Count the pairs of nodes that share an edge.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The number of links in the clique projection. An `Estimate` if it was sampled.
    """
    result = sample_neighbourhoods(H, budget=budget)
    return result.extrapolate_total(result.stack_rows()[:, NEIGHBOURS].sum() / 2)


@declare_used_fields()
def repeated_pairs(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Compute the fraction of co-occurring pairs of nodes that share more than one edge.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The fraction, or 0 if there are no such pairs. An `Estimate` if it was sampled.

    Examples
    --------
    >>> repeated_pairs(Hypergraph.from_edges([["a", "b", "c"], ["a", "b"], ["c", "d"]]))
    0.25
    """
    result = sample_neighbourhoods(H, budget=budget)
    totals = result.stack_rows().sum(axis=0)
    return result.compute_ratio(totals[REPEATED], totals[NEIGHBOURS])


@declare_used_fields()
def egonet_overlapness(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Compute the mean over the nodes of (total size of its edges) / (number of nodes in them).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The mean. An `Estimate` if it was sampled.

    References
    ----------
    Lee, Choe and Shin (2021), *How do hyperedges overlap in real-world hypergraphs?*
    """
    result = sample_neighbourhoods(H, budget=budget)
    totals = np.bincount(H.members, H.sizes[H.owners], H.n_nodes)[np.sort(result.sources)]
    return result.compute_ratio(
        float(safe_divide(totals, result.stack_rows()[:, NEIGHBOURS] + 1).sum()), len(totals)
    )
