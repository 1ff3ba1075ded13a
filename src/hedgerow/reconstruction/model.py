"""The model of Young, Petri and Peixoto: the length of a hypergraph as the description of a graph."""

import math

import numpy as np
from scipy.special import gammaln

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.transforms import take_edges
from hedgerow.reconstruction.inputs import as_pairs
from hedgerow.reconstruction.pairs import Pairs


def compute_size_costs(pairs: Pairs, max_size: int) -> FloatArray:
    """Return b_k = log₂(C(N, k) (1 + 1/μ)) for k = 0 .. `max_size`: the bits of the first edge of each size."""
    sizes = np.arange(1, max_size + 1)
    log_binomials = np.concatenate([[0], np.cumsum(np.log2((pairs.n_nodes + 1 - sizes) / sizes))])
    return np.asarray(log_binomials + math.log2(1 + (max_size - 1) / pairs.n_pairs))


def compute_cover_bits(pairs: Pairs, size_counts: IntArray, max_size: int) -> float:
    """Return the description length of a cover with ``size_counts[k]`` distinct edges of each size k."""
    if pairs.n_pairs == 0:
        return 0.0
    counts = size_counts[2 : max_size + 1]
    size_costs = compute_size_costs(pairs, max_size)[2 : len(counts) + 2]
    edge_bits = counts @ size_costs - gammaln(counts + 1).sum() / math.log(2)
    return float(edge_bits + (max_size - 1) * math.log2(1 + pairs.n_pairs / (max_size - 1)))


def compute_density_bits(pairs: Pairs) -> float:
    """Return the bits that the cover by pairs wastes by allowing duplicates, which a random graph can also save."""
    possible_pair_count = pairs.n_nodes * (pairs.n_nodes - 1) // 2
    return float(-np.log1p(-np.arange(pairs.n_pairs) / max(possible_pair_count, 1)).sum() / math.log(2))


def description_length(H: Hypergraph) -> float:
    """Compute the length of a hypergraph as the description of its own projection: −log₂ of its prior probability.

    For a graph of N nodes, E pairs and cliques of up to L nodes, with μ = E / (L − 1),

        Σ_{k=2..L} [ E_k log₂(C(N, k) (1 + 1/μ)) − log₂ E_k! + log₂ Z_k + log₂(1 + μ) ],

    where E_k edges have size k and Z_k is the product of the factorials of their multiplicities. Costs O(Σ size²)
    and a bounded search for L.

    Parameters
    ----------
    H : Hypergraph
        Isolated nodes count. Weights, and edges of fewer than two nodes, are ignored.

    Returns
    -------
    float
        The length in bits.

    References
    ----------
    Young, Petri and Peixoto (2021), *Hypergraph reconstruction from network data*.

    Examples
    --------
    >>> round(description_length(Hypergraph.from_edges([[0, 1, 2]])), 4)
    3.3808
    """
    H = take_edges(H, H.sizes > 1).replace(edge_weights=None)
    pairs = as_pairs(H)
    multiplicity_bits = gammaln(np.bincount(find_first_occurrences(H)) + 1).sum() / math.log(2)
    return compute_cover_bits(pairs, np.bincount(H.sizes), pairs.census.get_max_size(H)) + float(
        multiplicity_bits
    )
