"""Test a corpus for topics against its shuffles."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from hedgerow.communities import exceeds_null, shuffle_members
from hedgerow.core.array_types import FloatArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph

NO_TOPICS_MESSAGE = (
    "No topic structure was found: the documents are no more clustered than a shuffle of them."
)

_MAX_DOCUMENTS = 3000
"""The test runs on a sample of this size, so its cost does not grow with the corpus."""


def detect_topics(word_weights: SparseArray, vectors: FloatArray | None, rng: np.random.Generator) -> bool:
    """Return whether the leading singular values of a sample of the documents exceed those of its shuffles.

    The shuffle of ``word_weights`` preserves each document's word count and each word's document count. If ``vectors``
    are given, they are tested instead, and each of their columns is permuted.
    """
    rows = rng.permutation(word_weights.shape[0])[:_MAX_DOCUMENTS]
    if vectors is not None:
        centered = vectors[rows] - vectors[rows].mean(axis=0)
        return exceeds_null(
            _sum_squared_singular_values(centered),
            lambda: _sum_squared_singular_values(rng.permuted(centered, axis=0)),
        )
    sample = word_weights[rows]
    vocabulary, members = np.unique(sample.indices, return_inverse=True)
    H = Hypergraph.from_positions(sample.indptr, members, np.arange(len(vocabulary)))
    return exceeds_null(_measure_association(H), lambda: _measure_association(shuffle_members(H, rng)))


def _measure_association(H: Hypergraph) -> float:
    """Normalise by degree plus mean degree, so that a small component does not dominate the spectrum."""
    scales = (H.sizes + H.sizes.mean())[H.owners] * (H.degrees + H.degrees.mean())[H.members]
    return _sum_squared_singular_values(sparse.csr_array((scales**-0.5, (H.owners, H.members))))


def _sum_squared_singular_values(matrix: FloatArray | SparseArray) -> float:
    rank = int(np.clip(min(matrix.shape) // 2, 1, 4))
    singular_values = randomized_svd(matrix, rank, n_iter=6, random_state=0)[1]
    return float(singular_values @ singular_values)
