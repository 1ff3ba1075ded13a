"""Components, the distributions of sizes and degrees, and degree assortativity."""

import numpy as np

from hedgerow.core.algorithms import components as component_search
from hedgerow.core.array_types import IntArray
from hedgerow.core.errors import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import safe_divide


@declare_used_fields()
def components(H: Hypergraph) -> IntArray:
    """Label the connected components.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The component of each node. Component 0 is the largest.
    """
    return component_search.components(H)


@declare_used_fields()
def size_distribution(H: Hypergraph) -> IntArray:
    """Count the edges of each size.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of int
        The number of edges of size 0, 1, 2, and so on.

    Examples
    --------
    >>> size_distribution(Hypergraph.from_edges([[1, 2], [2, 3], [1, 2, 3]])).tolist()
    [0, 0, 2, 1]
    """
    return np.bincount(H.sizes)


@declare_used_fields()
def degree_distribution(H: Hypergraph) -> IntArray:
    """Count the nodes of each degree.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of int
        The number of nodes of degree 0, 1, 2, and so on.
    """
    return np.bincount(H.degrees)


@declare_used_fields()
def assortativity(H: Hypergraph, *, weighting: str = "edges") -> float:
    """Compute the Pearson correlation of the degrees of two members of an edge, in O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    weighting : {"edges", "pairs"}, default="edges"
        Whether each edge of two or more members has the same weight, or each pair of members.

    Returns
    -------
    float
        The correlation, or 0 if it is undefined.

    Raises
    ------
    InputError
        If `weighting` is unknown.

    Examples
    --------
    >>> assortativity(Hypergraph.from_edges([["hub", 1], ["hub", 2], ["hub", 3]]))
    -1.0
    """
    check_choice("weighting", weighting, ("edges", "pairs"))
    other_counts = np.maximum(H.sizes - 1, 0)
    pair_weights = safe_divide(1.0, H.sizes * other_counts) if weighting == "edges" else np.ones(H.n_edges)
    incidence_weights = (pair_weights * other_counts)[H.owners]
    degrees = H.degrees[H.members].astype(np.float64)
    if not incidence_weights.any() or np.ptp(degrees[incidence_weights > 0]) == 0:
        return 0.0
    degrees -= np.average(degrees, weights=incidence_weights)
    sums, squares = (np.bincount(H.owners, values, H.n_edges) for values in (degrees, degrees**2))
    return float(np.sum(pair_weights * (sums**2 - squares)) / np.sum(incidence_weights * degrees**2))
