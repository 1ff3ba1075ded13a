"""Core numbers and hyper-coreness."""

import numpy as np

from hedgerow.core.algorithms import core_decomposition
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.transforms import drop_repeats, filter_edges


@declare_used_fields()
def core_numbers(H: Hypergraph) -> IntArray:
    """Compute for each node the largest k for which it is in the k-core.

    In the k-core every node has degree k or more, and an edge is removed with any of its members. Duplicate edges
    count. Costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The core numbers.
    """
    return core_decomposition.core_numbers(H)


@declare_used_fields()
def hypercore_numbers(H: Hypergraph, *, s: int = 2) -> IntArray:
    """Compute for each node the largest k for which it is in the (k, s) hyper-core.

    In that core every node is in k or more distinct edges of at least s members. Edges shrink as their members
    are removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    s : int, default=2
        The minimum edge size.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The hyper-core numbers.

    Raises
    ------
    InputError
        If `s` is less than 1.
    """
    return core_decomposition.hypercore_numbers(H, s=s)


@declare_used_fields()
def hypercoreness(H: Hypergraph, *, weighting: str = "equal") -> FloatArray:
    """Compute the hyper-coreness R_i = Σ_{s≥2} g(s) C_s(i)/max C_s, where C_s is `hypercore_numbers`.

    Costs one core decomposition for each s at which C_s changes.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    weighting : {"equal", "frequency"}, default="equal"
        g(s) is 1, or the fraction of the distinct edges that have size s.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The hyper-coreness of each node.

    Raises
    ------
    InputError
        If `weighting` is unknown.

    References
    ----------
    Mancastroppa, Iacopini, Petri and Barrat (2023), *Hyper-cores promote localization and efficient seeding in
    higher-order processes*.

    Examples
    --------
    >>> hypercoreness(Hypergraph.from_edges([[1, 2, 3], [3, 4]])).tolist()
    [2.0, 2.0, 2.0, 1.0]
    """
    check_choice("weighting", weighting, ("equal", "frequency"))
    H = drop_repeats(filter_edges(H, min_size=2))
    if not H.n_edges:
        return np.zeros(H.n_nodes)
    size_counts = np.bincount(H.sizes)
    cumulative_weights = (
        np.arange(len(size_counts) + 1) if weighting == "equal" else build_indptr(size_counts) / H.n_edges
    )

    def sum_size_range(
        H: Hypergraph, low: int, high: int, low_numbers: IntArray, high_numbers: IntArray
    ) -> FloatArray:
        # C_s never rises with s, so it is constant between two sizes at which it is the same.
        if high == low + 1 or np.array_equal(low_numbers, high_numbers):
            return safe_divide(
                low_numbers * (cumulative_weights[high] - cumulative_weights[low]), low_numbers.max()
            )
        middle = (low + high) // 2
        large_edges = filter_edges(H, min_size=middle)
        middle_numbers = hypercore_numbers(large_edges, s=middle)
        return sum_size_range(H, low, middle, low_numbers, middle_numbers) + sum_size_range(
            large_edges, middle, high, middle_numbers, high_numbers
        )

    return sum_size_range(H, 2, len(size_counts), hypercore_numbers(H), np.zeros(H.n_nodes, dtype=np.int64))
