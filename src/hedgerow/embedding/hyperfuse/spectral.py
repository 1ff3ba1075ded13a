"""Stage A: the leading eigenvectors of the modularity matrix."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from hedgerow.core import operators
from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import (
    orthonormalize_columns,
)

_MAX_DENSE_NODES = 100
"""Below this size the extreme eigenvalues come from the dense matrix, since ARPACK needs k < n."""

_MAX_ITERATIONS = 200
_MAX_STALLED_ITERATIONS = 5
_TOLERANCE = 1e-5


def compute_spectral_coordinates(H: Hypergraph, width: int, rng: np.random.Generator) -> FloatArray:
    """Return orthonormal S that maximises tr(SᵀBS), B being the modularity matrix of Banerjee's adjacency."""
    adjacency = operators.banerjee(H).astype(np.float32)
    degrees = H.degrees.astype(np.float32)

    def apply_modularity(Z: FloatArray) -> Any:
        return adjacency @ Z - np.multiply.outer(degrees, degrees @ Z / degrees.sum())

    if H.n_nodes < _MAX_DENSE_NODES:
        eigenvalues = np.linalg.eigvalsh(apply_modularity(np.eye(H.n_nodes)))
    else:
        B = LinearOperator(adjacency.shape, apply_modularity, dtype=np.float64)
        eigenvalues = eigsh(B, 2, which="BE", tol=1e-3, v0=rng.standard_normal(H.n_nodes))[0]
    step_size = 1.8 / float(eigenvalues.max() - min(eigenvalues.min(), 0))
    S = orthonormalize_columns(rng.standard_normal((H.n_nodes, min(width, H.n_nodes)), dtype=np.float32))
    objective = 0.0
    stalled_count = 0
    for _ in range(_MAX_ITERATIONS):
        # Orthonormalising after every fifth step gives the same subspace as after each.
        for _ in range(5):
            S += step_size * apply_modularity(S)
        S = orthonormalize_columns(S)
        previous = objective
        objective = float((S * apply_modularity(S)).sum(dtype=np.float64))
        stalled_count = stalled_count + 1 if abs(objective - previous) <= _TOLERANCE * abs(previous) else 0
        if stalled_count == _MAX_STALLED_ITERATIONS:
            break
    return S
