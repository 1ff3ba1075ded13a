"""Laplacians of the nodes, for one edge size or several."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import weights
from hedgerow.core.transforms import clique_projection, take_edges


def _build_projection_laplacian(H: Hypergraph, pair_weights: FloatArray) -> SparseArray:
    adjacency = clique_projection(take_edges(H.replace(edge_weights=pair_weights), pair_weights > 0))
    return sparse.csr_array(sparse.diags_array(adjacency.sum(axis=1)) - adjacency)


@declare_used_fields("edge_weights")
def build_order_laplacian(H: Hypergraph, *, size: int = 2) -> SparseArray:
    """Build the Laplacian (size − 1)·K − A of the edges of one size, with degrees K and co-occurrence counts A.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    size : int, default=2
        The edge size, which is the *order* of the literature plus 1.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_nodes, n_nodes)

    Raises
    ------
    LimitError
        If the matrix could have more than 400 million entries.

    Examples
    --------
    >>> build_order_laplacian(Hypergraph.from_edges([[1, 2, 3], [1, 2]]), size=3).toarray()[0].tolist()
    [2.0, -1.0, -1.0]
    """
    check_range("size", size, 2)
    return _build_projection_laplacian(H, np.where(H.sizes == size, weights(H), 0))


@declare_used_fields("edge_weights")
def build_multiorder_laplacian(H: Hypergraph, *, couplings: Mapping[int, float] | None = None) -> SparseArray:
    """Build the sum over the sizes of γ / ⟨K⟩ times `build_order_laplacian`, where ⟨K⟩ is that size's mean degree.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    couplings : mapping of int to float, optional
        The non-negative coupling γ of each size to include. Default: 1 for every size.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_nodes, n_nodes)

    Raises
    ------
    LimitError
        If the matrix could have more than 400 million entries.

    References
    ----------
    Lucas, Cencetti and Battiston (2020), *Multiorder Laplacian for synchronization in higher-order networks*.
    """
    edge_weights = weights(H)
    mean_degrees = safe_divide(np.bincount(H.sizes, edge_weights * H.sizes), H.n_nodes)
    by_size = np.ones(len(mean_degrees))
    if couplings is not None:
        check_range("couplings", min(couplings.values(), default=0), 0)
        by_size[:] = [couplings.get(size, 0) for size in range(len(by_size))]
    return _build_projection_laplacian(H, edge_weights * safe_divide(by_size, mean_degrees)[H.sizes])
