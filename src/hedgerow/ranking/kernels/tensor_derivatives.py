"""Derivatives of f_e(x) = [t^r] Π_{j∈e} (exp(x_j t) − 1), the form of an edge padded to r members.

With exp(u) − 1 = u·g(u), the product of the x_j comes out as a sum of logarithms, and what is left is the
coefficient of t^(r − |e|) in a product of series. Their terms are all positive, and scaled by the edge's largest x.
"""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation


@njit_cached(fastmath=True)
def _multiply_series(left: Array, right: Array, out: Array, n_terms: int) -> None:
    """Write the first terms of a product of two series. ``out`` may be ``left``."""
    for power in range(n_terms - 1, -1, -1):
        total = 0.0
        for i in range(power + 1):
            total += left[i] * right[power - i]
        out[power] = total


@njit_no_allocation
def _compute_log_coefficient(left: Array, right: Array, power: int) -> float:
    total = 1e-300
    for i in range(power + 1):
        total += left[i] * right[power - i]
    return float(np.log(total))


@njit_cached()
def compute_log_derivatives(
    indptr: Array, members: Array, padding: Array, log_scores: Array, second_order: bool, out: Array
) -> None:
    """Write ln ∂f_e/∂x_i for each incidence or, if ``second_order``, ln ∂²f_e/∂x_i∂x_j for each i ≤ j of each edge."""
    max_size = 0
    max_terms = 0
    for edge in range(len(padding)):
        max_size = max(max_size, indptr[edge + 1] - indptr[edge])
        max_terms = max(max_terms, padding[edge] + 1)
    exp_series = np.zeros((max_size, max_terms))
    g_series = np.zeros((max_size, max_terms))
    suffix_products = np.zeros((max_size, max_terms))
    prefix_product = np.zeros(max_terms)
    partial_product = np.zeros(max_terms)
    out_index = 0
    reciprocals = np.zeros(max_terms)
    for power in range(max_terms):
        reciprocals[power] = 1 / (power + 1)
    for edge in range(len(padding)):
        start = indptr[edge]
        size = indptr[edge + 1] - indptr[edge]
        degree = padding[edge]
        max_log_score = -np.inf
        log_scale = 0.0
        for i in range(size):
            max_log_score = max(max_log_score, log_scores[members[start + i]])
            log_scale = log_scale + log_scores[members[start + i]]
        log_scale += degree * max_log_score
        for power in range(degree + 1):
            prefix_product[power] = partial_product[power] = power == 0
        # suffix_products[i] is exp(x_i t) times the g of later members; prefix_product is the g of earlier ones.
        for i in range(size - 1, -1, -1):
            x = np.exp(log_scores[members[start + i]] - max_log_score)
            term = 1.0
            for power in range(degree + 1):
                exp_series[i, power] = term
                g_series[i, power] = term * reciprocals[power]
                term *= x * reciprocals[power]
            _multiply_series(partial_product, exp_series[i], suffix_products[i], degree + 1)
            if i:
                _multiply_series(partial_product, g_series[i], partial_product, degree + 1)
        for i in range(size):
            log_cofactor = log_scale - log_scores[members[start + i]]
            if second_order:
                out[out_index] = (
                    log_cofactor
                    - max_log_score
                    + _compute_log_coefficient(prefix_product, suffix_products[i], degree - 1)
                    if degree
                    else -np.inf
                )
                _multiply_series(prefix_product, exp_series[i], partial_product, degree + 1)
                for j in range(i + 1, size):
                    out_index += 1
                    out[out_index] = (
                        log_cofactor
                        - log_scores[members[start + j]]
                        + _compute_log_coefficient(partial_product, suffix_products[j], degree)
                    )
                    if j + 1 < size:
                        _multiply_series(partial_product, g_series[j], partial_product, degree + 1)
            else:
                out[out_index] = log_cofactor + _compute_log_coefficient(
                    prefix_product, suffix_products[i], degree
                )
            out_index += 1
            if i + 1 < size:
                _multiply_series(prefix_product, g_series[i], prefix_product, degree + 1)
