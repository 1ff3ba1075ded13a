"""Benjamini-Hochberg q-values, for a family that includes tests that were not run."""

import numpy as np

from hedgerow.core.array_types import FloatArray


def compute_q_values(weighted_p_values: FloatArray) -> FloatArray:
    """Return the q-values of p-values that are already multiplied by the number of tests in their family."""
    order = np.argsort(weighted_p_values, kind="stable")
    ratios = weighted_p_values[order] / np.arange(1, len(order) + 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(ratios[::-1])[::-1]
    return np.minimum(q_values, 1)
