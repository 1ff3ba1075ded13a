"""A block eigensolver for symmetric operators, which also finds repeated eigenvalues."""

from collections.abc import Callable

import numpy as np

from hedgerow.core.array_types import FloatArray

_CHEBYSHEV_DEGREE = 8
_MIN_DAMPED_FRACTION = 0.1
"""The damped interval covers at least this fraction of the spectrum, which bounds the filter's growth."""


def compute_leading_eigenpairs(
    multiply: Callable[[FloatArray], FloatArray],
    initial_vectors: FloatArray,
    lower_bound: float,
    *,
    max_iter: int,
    tol: float = 0.0,
    n_required: int = 1,
) -> tuple[FloatArray, FloatArray]:
    """Compute the largest eigenpairs by Chebyshev-filtered subspace iteration.

    Parameters
    ----------
    multiply : callable
        The product of the symmetric operator with a matrix.
    initial_vectors : ndarray of shape (n, k)
        The initial subspace.
    lower_bound : float
        A lower bound on the spectrum.
    max_iter : int
        The maximum number of filter applications.
    tol : float, default=0.0
        Iteration stops once the first `n_required` residual norms are smaller.
    n_required : int, default=1
        The number of eigenpairs that must converge.

    Returns
    -------
    values : ndarray of shape (k,)
        The Ritz values, in descending order.
    vectors : ndarray of shape (n, k)
        The Ritz vectors.

    References
    ----------
    Zhou, Saad, Tiago and Chelikowsky (2006), *Self-consistent-field calculations using Chebyshev-filtered
    subspace iteration*.

    Examples
    --------
    >>> start = np.vander(np.linspace(1, 2, 9), 3)
    >>> values, _ = compute_leading_eigenpairs(np.diag(np.arange(9.0)).dot, start, -1, max_iter=9)
    >>> values[:2].round(3).tolist()
    [8.0, 7.0]
    """
    block = initial_vectors
    for iteration in range(max_iter + 1):
        basis = np.linalg.qr(block)[0]
        image = multiply(basis)
        ascending_values, rotation = np.linalg.eigh(basis.T @ image)
        values: FloatArray = ascending_values[::-1]
        rotation = rotation[:, ::-1].copy()
        vectors: FloatArray = basis @ rotation
        image = image @ rotation
        residuals = (image - vectors * values)[:, :n_required]
        if iteration == max_iter or np.linalg.norm(residuals, axis=0).max() < tol:
            break
        radius = max(values[-1] - lower_bound, _MIN_DAMPED_FRACTION * (values[0] - lower_bound), 2e-12) / 2
        center = lower_bound + radius
        previous = vectors
        block = (image - center * vectors) / radius
        for _ in range(_CHEBYSHEV_DEGREE - 1):
            previous, block = block, (multiply(block) - center * block) * (2 / radius) - previous
    return values, vectors
