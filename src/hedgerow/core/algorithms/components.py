"""Connected components, computed on the bipartite graph of nodes and edges."""

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize


def components(H: Hypergraph) -> IntArray:
    """Label each node with its connected component.

    Weights and directions are ignored. Costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. An isolated node is a component of its own.

    Returns
    -------
    ndarray of shape (n_nodes,)
        Component labels by decreasing size: 0 is the largest, and ties are in node order.

    Examples
    --------
    >>> components(Hypergraph.from_edges([["a"], ["b", "c"], ["c", "d"]])).tolist()
    [1, 0, 0, 0]
    """

    # In the graph of nodes and edges, only the edges' rows need entries: direction is ignored.
    size = H.n_nodes + H.n_edges
    indptr = np.concatenate([np.zeros(H.n_nodes, dtype=np.int32), H.indptr.astype(np.int32)])
    graph = sparse.csr_array((np.ones(H.n_incidences), H.members, indptr), shape=(size, size))
    return relabel_by_size(connected_components(graph, directed=False)[1][: H.n_nodes])


def relabel_by_size(labels: IntArray) -> IntArray:
    """Renumber labels so that 0 is the most frequent, with ties in order of first appearance.

    Examples
    --------
    >>> relabel_by_size(np.array([7, 3, 3, 5])).tolist()
    [1, 0, 0, 2]
    """
    codes, _ = factorize(labels.astype(np.int64))
    order = np.argsort(-np.bincount(codes), kind="stable")
    ranks: IntArray = np.argsort(order)[codes]
    return ranks
