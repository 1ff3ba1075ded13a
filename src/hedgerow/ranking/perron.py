"""Clique eigenvector centrality, and the Perron vectors of many components at once."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from hedgerow.core.array_types import FloatArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.operators import weights
from hedgerow.core.runtime.progress import logger
from hedgerow.ranking.components import convert_if_tall, split_components
from hedgerow.ranking.methods import USED_FIELDS

_FALLBACK_TOLERANCE = 1e-3
"""ARPACK returns nothing if it does not converge, so it is run again with this tolerance."""


@declare_used_fields(*USED_FIELDS["eigenvector"])
def eigenvector(H: Hypergraph, *, max_iter: int = 300, tol: float = 1e-7) -> FloatArray:
    """Compute the Perron vector of the clique projection B W Bᵀ − D, without building it.

    Each component is solved separately, and its scores sum to its fraction of the weighted incidences. A Lanczos
    iteration costs O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Edge weights are used.
    max_iter : int, default=300
        The maximum number of iterations. A warning is logged if it is reached.
    tol : float, default=1e-7
        The convergence tolerance.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The scores, which sum to 1. A node without neighbours has 0.

    References
    ----------
    Benson (2019), *Three hypergraph eigenvector centralities*.

    Examples
    --------
    >>> eigenvector(Hypergraph.from_edges([["a", "b"], ["b", "c"]])).round(3).tolist()
    [0.293, 0.414, 0.293]
    """
    components = split_components(H)
    H = components.H
    scores = np.zeros(H.n_nodes)
    if not H.n_edges:
        return scores
    root_weights = np.sqrt(weights(H) / weights(H).max())
    factor = sparse.csr_array(
        (root_weights[H.owners], components.sorted_indices[H.members], H.indptr), (H.n_edges, H.n_nodes)
    )
    if components.edge_labels.any():
        factor = factor[np.argsort(components.edge_labels, kind="stable")]
    edge_offsets = build_indptr(np.bincount(components.edge_labels))
    for batch in components.iter_batches():
        is_connected = batch.size == H.n_nodes
        block = (
            factor
            if is_connected
            else factor[edge_offsets[batch.start] : edge_offsets[batch.stop], batch.nodes]
        )
        diagonal = np.bincount(block.indices, block.data**2, block.shape[1]).astype(np.float64)
        if batch.is_dense:
            scores[batch.nodes] = compute_block_perron_vectors(
                block.T @ block - sparse.diags_array(diagonal), batch.size
            )
        else:
            adjacency = _build_adjacency_operator(convert_if_tall(block), diagonal)
            scores[batch.nodes], has_converged = compute_perron_vector(adjacency, diagonal, max_iter, tol)
            if not has_converged:
                logger.warning("Eigenvector centrality did not converge in max_iter=%d iterations.", max_iter)
    return components.combine_scores(scores[components.sorted_indices])


def _build_adjacency_operator(factor: SparseArray, diagonal: FloatArray) -> Any:
    n = len(diagonal)
    transpose = factor.T
    return LinearOperator((n, n), lambda x: transpose @ (factor @ x) - diagonal * x, dtype=np.float64)


def compute_perron_vector(
    matrix: Any, start: FloatArray, max_iter: int, tol: float
) -> tuple[FloatArray, bool]:
    """Return the Perron vector of one component's symmetric matrix or operator, and whether it met ``tol``."""
    for tolerance in (tol, _FALLBACK_TOLERANCE):
        with suppress(ArpackNoConvergence):
            vector = eigsh(matrix, 1, which="LA", v0=start, ncv=12, maxiter=max_iter, tol=tolerance)[1]
            return np.abs(vector[:, 0]), tolerance == tol
    return start, False


def compute_block_perron_vectors(matrix: SparseArray, size: int) -> FloatArray:
    """Return the Perron vectors of a block-diagonal matrix whose blocks have one `size`, concatenated."""
    entries = matrix.tocoo()
    blocks = np.zeros((matrix.shape[0] // size, size, size))
    blocks[entries.row // size, entries.row % size, entries.col % size] = entries.data
    vectors: FloatArray = np.abs(np.linalg.eigh(blocks)[1][:, :, -1].ravel())
    return vectors
