"""The scores of classifiers that scikit-learn lacks."""

import numpy as np


def bootstrap_accuracy_interval(is_correct, n_resamples=1000):
    """Return the bounds of the 95% percentile bootstrap interval of an accuracy."""
    correct_counts = np.random.default_rng(0).binomial(len(is_correct), np.mean(is_correct), n_resamples)
    return np.quantile(correct_counts / len(is_correct), [0.025, 0.975])


def compute_calibration_error(confidence, is_correct, n_bins=10):
    """Return the expected calibration error: the mean gap between confidence and accuracy, in equal-width bins."""
    bins = np.minimum((confidence * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, confidence - is_correct)).sum() / len(confidence))
