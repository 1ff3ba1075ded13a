"""Selection of edges, nodes and incidences by index. Their weights, times and attributes follow them."""

import numpy as np

from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices


def take_edges(H: Hypergraph, which: BoolArray | IntArray) -> Hypergraph:
    """Select edges by index. All nodes are kept.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    which : ndarray of int or bool
        Edge indices, in the order to keep, or a mask.

    Returns
    -------
    Hypergraph
    """
    edges = np.arange(H.n_edges)[which]
    incidences = gather_row_indices(H.indptr, edges)
    return H.replace(
        indptr=build_indptr(H.sizes[edges]),
        members=H.members[incidences],
        **H.columns_at("edge", edges),
        **H.columns_at("incidence", incidences),
    )


def take_nodes(H: Hypergraph, which: BoolArray | IntArray) -> Hypergraph:
    """Select nodes by index. Edges are restricted to them, and one that becomes empty is removed.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    which : ndarray of int or bool
        Node indices or a mask. The nodes keep their order.

    Returns
    -------
    Hypergraph
    """
    is_kept = np.zeros(H.n_nodes, dtype=bool)
    is_kept[which] = True
    incidences = np.flatnonzero(is_kept[H.members])
    sizes = np.bincount(H.owners[incidences], minlength=H.n_edges)
    edges = np.flatnonzero((sizes > 0) | (H.sizes == 0))
    return H.replace(
        indptr=build_indptr(sizes[edges]),
        members=(np.cumsum(is_kept) - 1)[H.members[incidences]],
        **H.columns_at("node", np.flatnonzero(is_kept)),
        **H.columns_at("edge", edges),
        **H.columns_at("incidence", incidences),
    )


def take_incidences(H: Hypergraph, is_kept: BoolArray) -> Hypergraph:
    """Return `H` with only the incidences in the mask `is_kept`. All nodes and edges are kept."""
    incidences = np.flatnonzero(is_kept)
    return H.replace(
        indptr=build_indptr(np.bincount(H.owners[incidences], minlength=H.n_edges)),
        members=H.members[incidences],
        **H.columns_at("incidence", incidences),
    )
