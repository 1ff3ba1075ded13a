"""Fixed points of maps on positive scores, computed on their logarithms to avoid underflow."""

from collections.abc import Callable

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.runtime.progress import logger

LOG_EPSILON = 1e-290
"""Added to the argument of a logarithm, so that the result is finite."""

_MAX_STALLED_ITERATIONS = 10
"""After this many iterations without a lower error, acceleration is suspended for as many again."""
_MAX_ERROR_GROWTH = 100
"""Acceleration is also suspended if the error exceeds its minimum by this factor."""
_MAX_LOG_EXTRAPOLATION = 5


def compute_segment_max(values: FloatArray, labels: IntArray) -> FloatArray:
    """Return, for each value, the maximum of the values with the same label."""
    if not labels.any():
        return np.full(len(values), values.max(initial=-np.inf))
    maxima = np.full(labels.max() + 1, -np.inf)
    np.maximum.at(maxima, labels, values)
    return maxima[labels]


def compute_segment_log_softmax(log_scores: FloatArray, labels: IntArray) -> FloatArray:
    """Shift `log_scores` so that the scores of each label sum to 1.

    Examples
    --------
    >>> np.exp(compute_segment_log_softmax(np.array([900.0, 900.0, -5.0]), np.array([0, 0, 1]))).round(3).tolist()
    [0.5, 0.5, 1.0]
    """
    shifted = log_scores - compute_segment_max(log_scores, labels)
    log_sums: FloatArray = np.log(np.bincount(labels, np.exp(shifted))[labels])
    return shifted - log_sums


def solve_fixed_point(
    update: Callable[[FloatArray], FloatArray],
    labels: IntArray,
    method_name: str,
    *,
    max_iter: int,
    tol: float,
    history_size: int = 8,
) -> FloatArray:
    """Iterate a map on log-scores from uniform scores, with Anderson acceleration (Anderson, 1965).

    Parameters
    ----------
    update : callable
        The map.
    labels : ndarray of shape (n,)
        The scores of each label are normalized to sum to 1.
    method_name : str
        The subject of the warning that is logged if `max_iter` is reached.
    max_iter : int
        The maximum number of iterations.
    tol : float
        The tolerance on the change of each score, relative to the larger of that score and 1/n.
    history_size : int, default=8
        The number of previous iterates to extrapolate from. 0 disables acceleration.

    Returns
    -------
    ndarray of shape (n,)
        The log-scores with the lowest error.
    """
    n = len(labels)
    log_scores = compute_segment_log_softmax(np.zeros(n), labels)
    best_log_scores = log_scores
    images = np.zeros((history_size + 1, n))
    residuals = np.zeros((history_size + 1, n))
    min_error = np.inf
    n_stalled = 0
    n_stored = 0  # Negative while acceleration is suspended.
    for _ in range(max_iter):
        image = compute_segment_log_softmax(update(log_scores), labels)
        residual = image - log_scores
        weights = np.minimum(1, n * np.exp(np.maximum(image, log_scores)))
        error = np.abs(residual * weights).max(initial=0)
        if error < tol:
            return image
        n_stalled += 1
        if error < min_error:
            best_log_scores = image
            min_error = error
            n_stalled = 0
        is_diverging = n_stalled > _MAX_STALLED_ITERATIONS or error > _MAX_ERROR_GROWTH * min_error
        if history_size and n_stored > 0 and is_diverging:
            log_scores = best_log_scores
            min_error = np.inf
            n_stalled = 0
            n_stored = -_MAX_STALLED_ITERATIONS
            continue
        log_scores = image
        row = max(n_stored, 0) % (history_size + 1)
        images[row] = image
        residuals[row] = residual
        n_stored += 1
        if history_size and n_stored > 1:
            differences = (residuals[:n_stored] - residual) * weights
            gram = differences @ differences.T
            coefficients = np.linalg.lstsq(gram, differences @ (residual * weights), rcond=1e-12)[0]
            step = np.clip(
                coefficients @ (images[:n_stored] - image), -_MAX_LOG_EXTRAPOLATION, _MAX_LOG_EXTRAPOLATION
            )
            log_scores = compute_segment_log_softmax(image - step, labels)
    logger.warning("%s did not converge in max_iter=%d iterations.", method_name, max_iter)
    return best_log_scores
