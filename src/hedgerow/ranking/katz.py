"""Katz centrality."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg, eigsh

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.operators import clique, weights
from hedgerow.ranking.methods import USED_FIELDS


@declare_used_fields(*USED_FIELDS["katz"])
def compute_katz_centrality(H: Hypergraph, *, damping: float = 0.85, tol: float = 1e-10) -> FloatArray:
    """Compute Katz centrality Σₖ αᵏ⁻¹ Aᵏ 1 on the weighted clique projection A, which is never built.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    damping : float, default=0.85
        The attenuation α times the spectral radius of A, from 0 (degree) to 0.9999 (nearly eigenvector centrality).
    tol : float, default=1e-10
        The relative tolerance of the conjugate gradient solver.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1; all 0 if no two nodes share an edge.

    Raises
    ------
    InputError
        If `damping` is out of range.

    References
    ----------
    Katz (1953), *A new status index derived from sociometric analysis*.

    Examples
    --------
    >>> compute_katz_centrality(Hypergraph.from_edges([[1, 2], [2, 3]]), damping=0).tolist()
    [0.25, 0.5, 0.25]
    """
    check_range("damping", damping, 0, 0.9999)
    edge_weights = np.where(H.sizes > 1, weights(H), 0)
    if not edge_weights.any():
        return np.zeros(H.n_nodes)
    adjacency = clique(H, edge_weights / edge_weights.max())
    degrees = adjacency @ np.ones(H.n_nodes)
    spectral_radius = eigsh(adjacency, k=1, which="LA", v0=1 + degrees, tol=tol, return_eigenvectors=False)[0]
    attenuation = damping / spectral_radius
    system = LinearOperator(adjacency.shape, lambda x: x - attenuation * (adjacency @ x), dtype=np.float64)
    scores: FloatArray = np.maximum(cg(system, degrees, rtol=tol)[0], 0)
    return scores / float(scores.sum())
