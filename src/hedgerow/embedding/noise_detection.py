"""Permutation tests of whether features hold anything that an embedding could use."""

from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray
from hedgerow.core.numerics.linalg import compute_principal_components, normalize_rows
from hedgerow.core.operators import Operator

_PERMUTATION_COUNT = 8
_MIN_Z_SCORE = 4
_CLEAR_EXCESS_COSINE = 0.04
"""An excess over one permutation that needs no test."""
_TESTED_COMPONENTS = 8
_MIN_VARIANCE_RATIO = 1.15


def is_noise(X: Any, components: FloatArray, P: Operator) -> bool:
    """Return whether `X` is unrelated to the walk `P`, and has the spectrum of independent random cells.

    `components` are the principal components of `X`. Features that fail only the first test are kept: without labels,
    nothing says whether they or the edges are the uninformative part.
    """
    rng = np.random.default_rng(0)
    return not _is_smooth(normalize_rows(components), P, rng) and not _has_leading_components(X, rng)


def _is_smooth(Z: FloatArray, P: Operator, rng: np.random.Generator) -> bool:
    """Return whether the unit rows `Z` are more similar along the walk than after permutations of the nodes."""

    def compute_mean_cosine(rows: FloatArray) -> float:
        return float(np.einsum("ij,ij->", rows, P @ rows, dtype=float)) / len(rows)

    observed = compute_mean_cosine(Z)
    permuted = [compute_mean_cosine(rng.permutation(Z))]
    if observed - permuted[0] > _CLEAR_EXCESS_COSINE:
        return True
    permuted += [compute_mean_cosine(rng.permutation(Z)) for _ in range(_PERMUTATION_COUNT - 1)]
    return bool(observed - np.mean(permuted) > _MIN_Z_SCORE * np.std(permuted, ddof=1))


def _has_leading_components(X: Any, rng: np.random.Generator) -> bool:
    """Return whether the leading components have more variance than after a permutation of all cells."""
    if sparse.issparse(X):
        cells = rng.choice(X.shape[0] * X.shape[1], X.nnz, replace=False)
        permuted = sparse.csr_array((X.data, np.divmod(cells, X.shape[1])), X.shape)
    else:
        permuted = rng.permuted(X)
    observed, expected = (
        np.linalg.norm(compute_principal_components(each, _TESTED_COMPONENTS, random_state=rng)) ** 2
        for each in (X, permuted)
    )
    return bool(observed > _MIN_VARIANCE_RATIO * expected)
