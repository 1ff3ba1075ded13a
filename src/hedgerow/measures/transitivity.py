"""Measures of hyperwedges: pairs of edges a, b that intersect, where neither contains the other.

The wings of a hyperwedge are L = a∖b and R = b∖a.
"""

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import LimitError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.measures.estimates import BUDGET, SampledResult, run_within_budget
from hedgerow.measures.kernels.hyperwedges import scan_hyperwedges


def _sum_hyperwedges(
    H: Hypergraph, budget: float, *, by_node: bool = False
) -> tuple[FloatArray, SampledResult]:
    """Run `scan_hyperwedges` within `budget`, and return the sum of its results too."""
    result = run_within_budget(
        scan_hyperwedges, H.n_edges, H.indptr, H.members, *H.by_node, by_node, budget=budget
    )
    return np.sum(result.chunks, axis=0), result


@declare_used_fields()
def hypertrans(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Compute the mean transitivity of the hyperwedges.

    A hyperwedge is a pair of intersecting edges a and b with nonempty wings L = a∖b and R = b∖a. An edge with x
    members in L, y in R and z elsewhere scores xy / ((|L| + z)(|R| + z)). The transitivity is the mean, over the
    pairs in L × R, of the highest score of an edge that contains the pair.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The mean, or 0 if there are no hyperwedges. An `Estimate` if it was sampled.

    References
    ----------
    Kim, Bu, Choe, Yoo and Shin (2023), *How transitive are real-world group interactions?*

    Examples
    --------
    >>> hypertrans(Hypergraph.from_edges([[1, 2], [2, 3], [1, 3]]))
    1.0
    """
    totals, result = _sum_hyperwedges(H, budget)
    return result.compute_ratio(totals[1], totals[0])


@declare_used_fields()
def hyper_clustering(H: Hypergraph) -> FloatArray:
    """Compute for each node the mean closure of the pairs of its edges.

    The closure of a pair is the fraction of the nodes of its wings (see `hypertrans`) that have a neighbour in
    the other wing.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The coefficients. A node in fewer than two edges has 0.

    Raises
    ------
    LimitError
        If too many edges overlap.
    """
    totals, result = _sum_hyperwedges(H, 5 * BUDGET, by_node=True)
    if not result.is_exact:
        raise LimitError(
            "Too many edges overlap to find each node's hyper-clustering. Use hypertrans instead."
        )
    return safe_divide(totals[2:], H.degrees * (H.degrees - 1.0) / 2)
