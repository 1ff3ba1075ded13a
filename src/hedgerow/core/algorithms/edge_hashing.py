"""Detection of duplicate edges by hashing, in O(incidences)."""

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, IntArray
from hedgerow.core.hypergraph import Hypergraph


def make_node_codes(n_nodes: int) -> Array:
    """Return a fixed pseudo-random 64-bit code for each node index."""
    return np.random.default_rng(0x4ED6E).integers(2**64, size=n_nodes, dtype=np.uint64)


def hash_edges(H: Hypergraph, codes: Array | None = None) -> Array:
    """Return for each edge the sum, modulo 2⁶⁴, of its members' codes.

    Two given edges that differ have the same hash with probability 2⁻⁶⁴.
    """
    return _sum_rows_modulo((make_node_codes(H.n_nodes) if codes is None else codes)[H.members], H.indptr)


def find_first_occurrences(H: Hypergraph, *, directed: bool = False) -> IntArray:
    """Return for each edge the index of the first edge with the same members and, if `directed`, directions.

    Examples
    --------
    >>> find_first_occurrences(Hypergraph.from_edges([[1, 2], [3], [2, 1]])).tolist()
    [0, 1, 0]
    """
    if directed and H.directions is not None:
        hashes = _sum_rows_modulo(
            make_node_codes(4 * H.n_nodes).reshape(-1, 4)[H.members, H.directions], H.indptr
        )
    else:
        hashes = hash_edges(H)
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return first[inverse]


def find_duplicate_edges(H: Hypergraph) -> BoolArray:
    """Mark the duplicate edges: those with the same members and directions as an earlier edge.

    Parameters
    ----------
    H
        Edges of every size count, empty ones included. Weights, times and attributes are not compared.

    Returns
    -------
    Bools
        A mask over the edges, false for the first of each set of equal edges.

    Examples
    --------
    >>> find_duplicate_edges(Hypergraph.from_edges([[1], [1], [], [], [1, 2]])).tolist()
    [False, True, False, True, False]
    """
    is_duplicate: BoolArray = find_first_occurrences(H, directed=True) != np.arange(H.n_edges)
    return is_duplicate


def _sum_rows_modulo(values: Array, indptr: IntArray) -> Array:
    cumulative = np.zeros(len(values) + 1, dtype=np.uint64)
    np.cumsum(values, out=cumulative[1:])
    return np.diff(cumulative[indptr])
