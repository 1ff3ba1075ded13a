"""Measures of the intersections of edges."""

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_duplicate_edges
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.transforms import filter_edges
from hedgerow.measures.estimates import BUDGET, SampledResult, run_within_budget
from hedgerow.measures.kernels.overlap import INTERSECTING, NESTED, WEDGES, scan_intersections


def sample_intersections(H: Hypergraph, other: Hypergraph, *, budget: float = BUDGET) -> SampledResult:
    """Run `scan_intersections` for the edges of `H` against those of `other`, which has the same nodes."""
    return run_within_budget(
        scan_intersections, H.n_edges, H.indptr, H.members, *other.by_node, other.sizes, budget=budget
    )


@declare_used_fields()
def overlapness(H: Hypergraph) -> float:
    """Compute the total size of the edges divided by the number of nodes.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    float
        The mean degree.
    """
    return H.n_incidences / max(H.n_nodes, 1)


@declare_used_fields()
def line_edges(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Count the pairs of edges that share a node.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The number of links in the line graph. An `Estimate` if it was sampled.

    Examples
    --------
    >>> line_edges(Hypergraph.from_edges([[1, 2], [2, 3], [3, 4]]))
    2
    """
    result = sample_intersections(H, H, budget=budget)
    return result.extrapolate_total(np.maximum(result.stack_rows()[:, INTERSECTING] - 1, 0).sum() / 2)


@declare_used_fields()
def hyperwedges(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Count the pairs of edges that share a node, where neither contains the other.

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
    >>> hyperwedges(Hypergraph.from_edges([[1, 2], [2, 3], [1, 2, 4]]))
    2
    """
    result = sample_intersections(H, H, budget=budget)
    return result.extrapolate_total(result.stack_rows()[:, WEDGES].sum() / 2)


@declare_used_fields()
def nestedness(H: Hypergraph, *, budget: float = BUDGET) -> float:
    """Compute the fraction of the edges of two or more members that a larger edge contains.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=1e10
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    float
        The fraction. An `Estimate` if it was sampled.

    Examples
    --------
    >>> nestedness(Hypergraph.from_edges([[1, 2], [1, 2, 3]]))
    0.5
    """
    H = filter_edges(H, min_size=2)
    result = sample_intersections(H, H, budget=budget)
    return result.compute_ratio(result.stack_rows()[:, NESTED].sum(), len(result.sources))


@declare_used_fields("directions")
def repeated_edges(H: Hypergraph) -> float:
    """Compute the fraction of the edges that duplicate an earlier edge.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    float
        The fraction that `hedgerow.transforms.drop_repeats` removes.
    """
    is_duplicate = find_duplicate_edges(H)
    return float(is_duplicate.sum() / max(len(is_duplicate), 1))
