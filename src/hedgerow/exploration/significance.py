"""Vectorized significance tests of counts."""

import numpy as np
from scipy.special import gammaln

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.numerics.arrays import build_indptr


def compute_upper_tails(observed: IntArray, successes: IntArray, draws: IntArray, total: int) -> FloatArray:
    """Return the hypergeometric P(X ≥ `observed`), with `successes` and `draws` among `total` items.

    The cost is the sum of the tails' lengths. SciPy's takes a time that grows with `total` for each value.
    """
    lengths = np.minimum(successes, draws) - observed + 1
    rows = np.repeat(np.arange(len(observed)), lengths)
    hits = np.arange(len(rows)) - build_indptr(lengths)[rows] + observed[rows]
    log_factorials = gammaln(np.arange(total + 1) + 1)

    def compute_log_binomial(n: IntArray | int, k: IntArray) -> FloatArray:
        return np.asarray(log_factorials[n] - log_factorials[k] - log_factorials[n - k])

    log_masses = (
        compute_log_binomial(successes[rows], hits)
        + compute_log_binomial(total - successes[rows], draws[rows] - hits)
        - compute_log_binomial(total, draws)[rows]
    )
    return np.minimum(np.bincount(rows, np.exp(log_masses), len(observed)), 1.0)


def adjust_p_values(p_values: FloatArray, n_tests: int | None = None) -> FloatArray:
    """Return Benjamini-Hochberg q-values. A larger `n_tests` stands for omitted tests whose p-value is 1."""
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * (n_tests or len(order)) / np.arange(1, len(order) + 1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return q_values
