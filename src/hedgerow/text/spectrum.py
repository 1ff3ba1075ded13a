"""The spectral embedding of a corpus's word hypergraph."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.numerics.linalg import compute_randomized_svd, normalize_rows
from hedgerow.text.weighting import count_document_frequencies, scale_columns

_RANK = 100
"""Number of eigenvectors, not counting the trivial one."""


class SpectralProjection(NamedTuple):
    """A map from word weights to the leading eigenvectors of the weighted, regularised Zhou operator.

    The field names are array names in saved models.
    """

    shared: IntArray
    """The indices of the words that occur in at least two documents."""
    axes: FloatArray
    """The projection matrix, with a row for each of those words."""

    @classmethod
    def fit(cls, word_weights: SparseArray, rng: np.random.Generator) -> Self:
        """Factorise Z = (Dv + τ)^−½ U (De + τ)^−½, where each τ is a quarter of the mean degree."""
        shared = np.flatnonzero(count_document_frequencies(word_weights) > 1)
        if not len(shared):
            return cls(shared, np.zeros((0, 1), dtype=np.float32))
        weights = word_weights[:, shared]
        degrees = weights.sum(axis=1)
        sizes = weights.sum(axis=0)
        row_scales = (degrees + degrees.mean() / 4) ** -0.5
        column_scales = (sizes + sizes.mean() / 4) ** -0.5
        Z = sparse.diags_array(row_scales) @ scale_columns(weights, column_scales)
        U, singular_values, Vt = compute_randomized_svd(Z, _RANK + 1, max_iter=4, random_state=rng)
        # The trivial direction only measures document length. In a disconnected corpus it is no single
        # eigenvector, so it is projected out.
        projector = np.eye(len(singular_values), dtype=np.float32)
        if len(singular_values) > 1:
            trivial = normalize_rows(((degrees * row_scales) @ U)[None])
            projector = projector - trivial.T @ trivial
        axes = (column_scales[:, None] * Vt.T / singular_values) @ (projector * singular_values**2)
        return cls(shared, np.ascontiguousarray(axes))

    def transform(self, word_weights: SparseArray) -> FloatArray:
        """Return a unit vector for each document, or zeros if it has no shared word."""
        return np.asarray(normalize_rows(word_weights[:, self.shared] @ self.axes))
