"""Distances between two distributions, signatures or portraits."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.measures import Estimate, Portrait, Signature


def wasserstein(first: IntArray, second: IntArray) -> float:
    """Return the Wasserstein-1 distance between two samples of non-negative integers.

    Parameters
    ----------
    first, second : ndarray of int
        The samples.

    Returns
    -------
    float

    Examples
    --------
    >>> wasserstein(np.array([1, 1]), np.array([1, 4]))
    1.5
    """
    # Counting is linear in the samples, and spares the report the import of scipy.stats.
    support_size = max(first.max(), second.max()) + 1
    cdfs = [np.bincount(sample, minlength=support_size).cumsum() / len(sample) for sample in (first, second)]
    return float(np.abs(cdfs[0] - cdfs[1]).sum())


def signature_distance(first: Signature, second: Signature) -> float:
    """Return the Canberra distance Σ |x − y| / (|x| + |y|) of two signatures: Hyper NetSimile.

    Parameters
    ----------
    first, second : Signature
        Results of `hedgerow.measures.signature`.

    Returns
    -------
    float
        An `Estimate` if either signature is one.
    """
    scale = np.abs(first.values) + np.abs(second.values)
    # Rounding in a moment that should be 0 would otherwise add a whole 1.
    distance = float(safe_divide(np.abs(first.values - second.values), scale * (scale > 1e-9)).sum())
    return distance if first.exact and second.exact else Estimate(distance)


def hpd(first: Portrait, second: Portrait) -> float:
    """Return the hyperedge portrait divergence: the Jensen-Shannon divergence, in bits, of two portraits.

    It jumps when the largest size or distance differs. If a portrait is from a sample, the counts k are binned
    as ⌊4·log2(1 + k)⌋, since single values are too rare to be sampled, and the result is an `Estimate`.

    Parameters
    ----------
    first, second : Portrait
        Results of `hedgerow.measures.portrait`.

    Returns
    -------
    float
        From 0, for equal portraits, to 1.
    """
    is_exact = first.exact and second.exact
    cells = np.concatenate([first.cells, second.cells])
    if not is_exact:
        cells[:, 3] = 4 * np.log2(1 + cells[:, 3])
    columns = [np.unique(column, return_inverse=True) for column in cells.T]
    keys = np.ravel_multi_index([codes for _, codes in columns], [len(values) for values, _ in columns])
    distinct, cell = np.unique(keys, return_inverse=True)
    p = np.bincount(cell[: len(first.cells)], first.counts, len(distinct)) / first.total
    q = np.bincount(cell[len(first.cells) :], second.counts, len(distinct)) / second.total
    overlap = _compute_overlap_terms(p, q).sum()

    # The cells with k = 0 are alike for all target sizes that neither side has: size 0 stands for them.
    max_size = min(first.max_size, second.max_size)
    max_distance = min(first.max_distance, second.max_distance)
    sizes = np.intersect1d(np.flatnonzero(first.sources), np.flatnonzero(second.sources))
    targets = np.append(0, columns[1][0][columns[1][0] <= max_size])
    p, q = (side.empty_cells(sizes, targets, max_distance) / side.total for side in (first, second))
    by_target = _compute_overlap_terms(p, q).sum(axis=(0, 2))
    overlap += by_target[0] * (max_size - len(targets)) + by_target[1:].sum()
    divergence = max(round(float(1 + overlap / 2), 14), 0.0)
    return divergence if is_exact else Estimate(divergence)


def _compute_overlap_terms(p: FloatArray, q: FloatArray) -> FloatArray:
    """Return p·log2(p/(p+q)) + q·log2(q/(p+q)), which is 0 unless both are positive."""
    bits: FloatArray = sum(side * np.log2(safe_divide(side, p + q) + (side == 0)) for side in (p, q))  # type: ignore[assignment]
    return bits


def compute_nmi(first: IntArray, second: IntArray) -> float:
    """Return 2·I(X; Y) / (H(X) + H(Y)) of two labellings; 1 if both entropies are 0, and 0 if they are empty."""

    # sklearn.metrics has the same, but importing it costs `compare` most of a second.
    def compute_entropy(labels: IntArray) -> float:
        probabilities = np.unique(labels, return_counts=True)[1] / len(labels)
        return float(-np.sum(probabilities * np.log(probabilities)))

    if not len(first):
        return 0.0
    entropy_sum = compute_entropy(first) + compute_entropy(second)
    return (
        2 - 2 * compute_entropy(first.astype(np.int64) * (second.max() + 1) + second) / entropy_sum
        if entropy_sum
        else 1.0
    )
