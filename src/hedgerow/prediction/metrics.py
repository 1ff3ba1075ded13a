"""Ranking metrics that average over the orders of tied scores.

These are not scikit-learn's, which reject the score −inf of an impossible edge and have no precision at k.
"""

import numpy as np

from hedgerow.core.array_types import BoolArray, FloatArray


def _count_by_score(scores: FloatArray, is_positive: BoolArray) -> tuple[FloatArray, FloatArray]:
    """Return the numbers of positives and of negatives at each distinct score, the highest first."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    return np.bincount(ranks, is_positive).astype(float), np.bincount(ranks, ~is_positive).astype(float)


def compute_auc(scores: FloatArray, is_positive: BoolArray) -> float:
    """Return the probability that a positive outscores a negative, where a tie counts a half.

    Examples
    --------
    >>> compute_auc(np.array([3, 2, 2, 1]), np.array([True, True, False, False]))
    0.875
    """
    positives, negatives = _count_by_score(scores, is_positive)
    return float(negatives @ (np.cumsum(positives) - positives / 2) / (positives.sum() * negatives.sum()))


def compute_average_precision(scores: FloatArray, is_positive: BoolArray) -> float:
    """Return the mean over the positives of the precision at their score."""
    positives, negatives = _count_by_score(scores, is_positive)
    return float(positives @ (np.cumsum(positives) / np.cumsum(positives + negatives)) / positives.sum())


def compute_precision_at_k(scores: FloatArray, is_positive: BoolArray, k: int) -> float:
    """Return the fraction of positives among the best `k`.

    Examples
    --------
    >>> compute_precision_at_k(np.array([3, 2, 2, 1]), np.array([True, True, False, False]), 2)
    0.75
    """
    positives, negatives = _count_by_score(scores, is_positive)
    lengths = np.append(0, np.cumsum(positives + negatives))
    return float(np.interp(k, lengths, np.append(0, np.cumsum(positives)))) / k
