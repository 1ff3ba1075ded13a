"""Statistically validated hyperedges (Musciotto, Battiston and Mantegna, 2021)."""

import math

import numpy as np
from scipy.special import betainc

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.operators import weights
from hedgerow.core.transforms import take_edges
from hedgerow.patterns.false_discovery import compute_q_values


@declare_used_fields("edge_weights")
def extract_backbone(H: Hypergraph, *, fdr: float = 0.01, max_size: int = 10) -> Hypergraph:
    """Keep the statistically validated edges: those that repeat more often than their members' activity explains.

    Each size is tested apart, by the binomial approximation of Musciotto, Battiston and Mantegna (2021). The
    Benjamini-Hochberg correction counts every set of that size over the nodes that have such an edge.

    Parameters
    ----------
    H : Hypergraph
        The data. Edge weights count as duplicates.
    fdr : float, default=0.01
        The false discovery rate within each size.
    max_size : int, default=10
        Larger edges are not tested and are dropped, as are edges of fewer than two members.

    Returns
    -------
    Hypergraph
        Every occurrence of the validated edges, with the edge attributes ``p_value`` and ``q_value``. All nodes
        are kept.

    Raises
    ------
    InputError
        If a parameter is out of range, or an edge weight is not an integer.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["gin", "tonic"]] * 10 + [[a, b] for a in "abcdef" for b in "uvwxyz"] * 2)
    >>> extract_backbone(H).edge_ids.tolist()
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    """
    check_range("fdr", fdr, 0, 1)
    check_range("max_size", max_size, 2)
    edge_weights = weights(H)
    if (edge_weights % 1).any():
        raise InputError(
            "The backbone counts edge weights as duplicates, so they must be integers. "
            "Round them, or read the data without them."
        )
    first_occurrences = find_first_occurrences(H)
    counts = np.bincount(first_occurrences, edge_weights, H.n_edges)
    p_values, q_values = np.ones((2, H.n_edges))
    for size in np.unique(H.sizes[(counts > 0) & (H.sizes > 1) & (H.sizes <= max_size)]).tolist():
        edges = np.flatnonzero((counts > 0) & (H.sizes == size))
        members = take_edges(H, edges).members
        degrees = np.bincount(members, np.repeat(counts[edges], size))
        total = int(counts[edges].sum())
        probabilities = (degrees[members] / total).reshape(-1, size).prod(axis=1)
        p_values[edges] = betainc(
            counts[edges], total - counts[edges] + 1, probabilities
        )  # The binomial tail.
        log_test_count = math.log(math.comb(int(np.count_nonzero(degrees)), size))
        # The floor keeps a p-value that underflows from passing any number of tests.
        log_p = np.log(np.maximum(p_values[edges], np.finfo(float).tiny))
        q_values[edges] = compute_q_values(np.exp(np.minimum(log_p + log_test_count, math.log(len(edges)))))
    attributes = {"p_value": p_values[first_occurrences], "q_value": q_values[first_occurrences]}
    return take_edges(H.replace(edge_attrs={**H.edge_attrs, **attributes}), attributes["q_value"] < fdr)
