"""The linear operators on a hypergraph's nodes. None forms a node-by-node matrix.

Each has the shape ``left @ right + diag(diagonal)``: from nodes to edges, and back. With B the incidence
matrix, W the edge weights, D the weighted degrees and S the sizes, one product costs O(incidences) a column.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from hedgerow.core.array_types import Array, FloatArray, SparseArray
from hedgerow.core.errors import InputError
from hedgerow.core.fields import Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import MAX_PAIRS, check_limit, estimate_pair_count
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.parallel import open_row_pool
lazy from hedgerow.core.numerics.sparse_matmul import multiply_rows

MAX_WEIGHT = 1e100
"""The largest weight that a method accepts, so that sums and squares of weights stay finite."""

_LARGE_PRODUCT = 10**8
"""Number of multiplications from which the kernel saves more time than importing Numba costs."""


def product(A: Any, X: Array) -> Any:
    """Return ``A @ X`` for a matrix or an operator. A large product of a CSR array uses every core.

    Parameters
    ----------
    A : matrix or linear operator
        The left factor.
    X : ndarray
        The right factor.

    Returns
    -------
    ndarray
    """
    is_csr = sparse.issparse(A) and A.format == "csr" and A.dtype == X.dtype and X.dtype.kind == "f"
    if not is_csr or X.ndim != 2 or X.shape[1] < 16 or A.nnz * X.shape[1] < _LARGE_PRODUCT:
        return A @ X

    out = np.zeros((A.shape[0], X.shape[1]), dtype=X.dtype)
    with open_row_pool() as map_rows:
        map_rows(multiply_rows, len(out), A.indptr, A.indices, A.data, np.ascontiguousarray(X), out)
    return out


class Operator(LinearOperator):  # type: ignore[misc]
    """``left @ right + diag(diagonal)`` as a SciPy linear operator: apply it with ``@``, transpose with ``.T``.

    Parameters
    ----------
    left, right : sparse array
        The factors.
    diagonal : ndarray, optional
        The diagonal term.
    """

    def __init__(self, left: SparseArray, right: SparseArray, diagonal: FloatArray | None = None) -> None:
        super().__init__(left.dtype, (left.shape[0], right.shape[1]))
        self.left = left
        self.right = right
        self.diagonal = diagonal if diagonal is not None and diagonal.any() else None

    def _matmat(self, X: Array) -> Array:
        result: Array = product(self.left, product(self.right, X))
        if self.diagonal is not None:
            result += (self.diagonal if X.ndim == 1 else self.diagonal[:, None]) * X
        return result

    _matvec = _matmat

    def _adjoint(self) -> Operator:
        return Operator(self.right.T, self.left.T, self.diagonal)

    _transpose = _adjoint

    def to_sparse(self) -> SparseArray:
        """Multiply the factors into an explicit matrix, which costs O(Σ size²).

        Returns
        -------
        scipy.sparse.csr_array

        Raises
        ------
        LimitError
            If the matrix could have more than 400 million entries.
        """
        pair_count = estimate_pair_count(np.diff(sparse.csc_array(self.left).indptr), self.shape[0])
        check_limit("entries in the matrix", pair_count, MAX_PAIRS, "Apply the operator with @ instead.")
        matrix = sparse.csr_array(self.left @ self.right)
        if self.diagonal is not None:
            matrix = sparse.csr_array(matrix + sparse.diags_array(self.diagonal))
        matrix.eliminate_zeros()
        return matrix

    def astype(self, dtype: Any) -> Operator:
        """Return the same operator in another precision.

        Parameters
        ----------
        dtype : numpy.dtype
            The type of the entries.

        Returns
        -------
        Operator
        """
        diagonal = None if self.diagonal is None else self.diagonal.astype(dtype)
        return Operator(self.left.astype(dtype), self.right.astype(dtype), diagonal)


def weights(H: Hypergraph, level: Level = "edge") -> FloatArray:
    """Return validated weights, with 1 for each that is missing.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    level : {"edge", "node", "incidence"}, default="edge"
        Whose weights to return.

    Returns
    -------
    ndarray of float

    Raises
    ------
    InputError
        If a weight is negative or infinite.
    """
    stored_weights = getattr(H, f"{level}_weights")
    if stored_weights is None:
        return np.ones(getattr(H, f"n_{level}s"))
    values: FloatArray = np.where(np.isnan(stored_weights), 1.0, stored_weights)
    if len(invalid := np.flatnonzero((values < 0) | (values > MAX_WEIGHT))):
        owner = H.node_ids if level == "node" else H.edge_ids
        index = H.owners[invalid[0]] if level == "incidence" else invalid[0]
        description = "A member of edge" if level == "incidence" else level.capitalize()
        raise InputError(
            f"{description} {owner.item(index)!r} has the weight {values[invalid[0]]:g}, and this method needs "
            f"finite weights of 0 or more, up to {MAX_WEIGHT:g}. Rescale or correct them, "
            "or read the data without them."
        )
    return values


def strengths(H: Hypergraph) -> FloatArray:
    """Return each node's weighted degree: the total weight of its edges.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    ndarray of shape (n_nodes,)

    Raises
    ------
    InputError
        If a weight is negative or infinite.
    """
    return np.bincount(H.members, weights(H)[H.owners], H.n_nodes).astype(np.float64)


def clique(H: Hypergraph, edge_weights: FloatArray | None = None) -> Operator:
    """Return the adjacency of the clique projection, B W Bᵀ less its diagonal. Uses edge weights.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    edge_weights : ndarray of shape (n_edges,), optional
        Weights to use instead of those of `H`.

    Returns
    -------
    Operator of shape (n_nodes, n_nodes)

    Raises
    ------
    InputError
        If a weight is negative or infinite.
    """
    left = H.matrix((weights(H) if edge_weights is None else edge_weights)[H.owners])
    return Operator(left, H.incidence.T, -left.sum(axis=1))


def banerjee(H: Hypergraph) -> Operator:
    """Return Banerjee's adjacency, in which an edge gives each of its pairs w/(|e| − 1). Uses edge weights.

    Its row sums are the weighted degrees, less the edges of one member.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Operator of shape (n_nodes, n_nodes)

    Raises
    ------
    InputError
        If a weight is negative or infinite.
    """
    return clique(H, safe_divide(weights(H), np.maximum(H.sizes - 1, 0)))


def zhou_factor(H: Hypergraph) -> SparseArray:
    """Return R = D^(−1/2) B (W/S)^(1/2), nodes by edges, so that Zhou's operator is R Rᵀ. Uses edge weights.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    scipy.sparse.csr_array of shape (n_nodes, n_edges)

    Raises
    ------
    InputError
        If a weight is negative or infinite.
    """
    nodes = np.sqrt(safe_divide(1.0, strengths(H)))
    edges = np.sqrt(safe_divide(weights(H), H.sizes))
    return H.matrix(nodes[H.members] * edges[H.owners])


def zhou(H: Hypergraph) -> Operator:
    """Return Zhou's symmetric operator D^(−1/2) B W S⁻¹ Bᵀ D^(−1/2). An isolated node has a row of zeros.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.

    Returns
    -------
    Operator of shape (n_nodes, n_nodes)

    Raises
    ------
    InputError
        If a weight is negative or infinite.
    """
    factor = zhou_factor(H)
    return Operator(factor, factor.T)


def walk(H: Hypergraph, *, stay: bool = True) -> Operator:
    """Return the transition matrix P of the walk with edge-dependent vertex weights (Chitra and Raphael).

    From a node, take one of its edges by edge weight, then one of that edge's members by incidence weight.
    Without weights, ``P @ X`` is the mean over a node's edges of the mean over their members.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    stay : bool, default=True
        Whether a node without an outgoing step has a self-loop, or else a row of zeros.

    Returns
    -------
    Operator of shape (n_nodes, n_nodes)

    Raises
    ------
    InputError
        If a weight is negative or infinite.

    Examples
    --------
    >>> P = walk(Hypergraph.from_edges([["a", "b"], ["b", "c"]]))
    >>> (P @ np.eye(3))[1].tolist()
    [0.25, 0.5, 0.25]
    """
    gamma = weights(H, "incidence")
    totals = np.bincount(H.owners, gamma, H.n_edges)[H.owners]
    out = weights(H)[H.owners] * (totals > 0)
    strength = np.bincount(H.members, out, H.n_nodes)
    left = H.matrix(safe_divide(out, strength[H.members]))
    right = H.matrix(safe_divide(gamma, totals))
    return Operator(left, sparse.csr_array(right.T), (strength == 0) * 1.0 if stay else None)


def propagate(operator: Any, start: Array, *, restart: float, max_iter: int, tol: float = 0.0) -> Array:
    """Iterate Y ← restart · start + (1 − restart) · operator @ Y, from Y = start.

    Parameters
    ----------
    operator : matrix or linear operator
        Applied at each step.
    start : ndarray
        The initial value, and the restart value.
    restart : float
        The restart probability.
    max_iter : int
        Maximum number of steps.
    tol : float, default=0
        Stop once the L1 norm of a step's change is less than this.

    Returns
    -------
    ndarray
        The last Y.
    """
    current = start
    source = restart * start
    for _ in range(max_iter):
        previous = current
        current = product(operator, current)
        current *= 1 - restart
        current += source
        if tol and np.abs(current - previous).sum() < tol:
            break
    return current
