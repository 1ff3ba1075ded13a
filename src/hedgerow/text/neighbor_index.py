"""Approximate nearest documents by an inverted index, and smoothing of vectors over them."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.numerics.linalg import make_row_stochastic, normalize_rows
from hedgerow.core.numerics.neighbors import build_neighbor_graph
from hedgerow.core.operators import Operator, propagate
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.text.weighting import compute_idf, scale_columns, select_row_top_k
lazy from hedgerow.text.kernels.inverted_index import search_top_k

_NEIGHBOR_COUNT = 10

_MAX_QUERY_WORDS = 40
"""A query is truncated to its words of highest tf-idf."""

_MAX_POSTINGS = 400
"""A word's posting list is truncated to its highest weights, so a query costs the same in a corpus of any size."""

_BLOCK_ROWS = 4096
"""Queries in one parallel task."""


class NeighborIndex(NamedTuple):
    """An inverted index of the fitted documents. The field names are array names in saved models."""

    idf: FloatArray
    starts: IntArray
    """The indptr of the posting lists."""
    holders: IntArray
    """The document of each posting."""
    weights: FloatArray
    """The normalised tf-idf of each posting."""
    vectors: FloatArray
    """The smoothed vector of each fitted document."""

    @classmethod
    def fit_transform(cls, word_weights: SparseArray, vectors: FloatArray) -> tuple[Self, FloatArray]:
        """Smooth `vectors` on the k-nearest-neighbour hypergraph. Return the index and its `transform` of them."""
        idf = compute_idf(word_weights).astype(np.float32)
        postings = select_row_top_k(normalize_rows(scale_columns(word_weights, idf)).T.tocsr(), _MAX_POSTINGS)
        index = cls(
            idf, postings.indptr.astype(np.int64), postings.indices.astype(np.int32), postings.data, vectors
        )
        neighbors = index._find_neighbors(word_weights)
        incidence = neighbors + sparse.eye_array(len(vectors), dtype=np.float32)
        transition = Operator(make_row_stochastic(incidence.T.tocsr()), make_row_stochastic(incidence))
        index = index._replace(vectors=propagate(transition, vectors, restart=0.3, max_iter=4))
        return index, index._average_neighbors(neighbors, vectors)

    def transform(self, word_weights: SparseArray, vectors: FloatArray) -> FloatArray:
        """Return each document's vector, averaged with the smoothed vectors of its nearest fitted documents."""
        return self._average_neighbors(self._find_neighbors(word_weights), vectors)

    def _average_neighbors(self, neighbors: SparseArray, vectors: FloatArray) -> FloatArray:
        return np.asarray(
            normalize_rows(0.15 * vectors + 0.85 * (make_row_stochastic(neighbors) @ self.vectors))
        )

    def _find_neighbors(self, word_weights: SparseArray) -> SparseArray:
        """Return documents by fitted documents: the cosines of the nearest, divided by the largest in each row."""
        starts = range(0, word_weights.shape[0], _BLOCK_ROWS)
        blocks = [word_weights[start : start + _BLOCK_ROWS] for start in starts]
        postings = (self.starts, self.holders, self.weights)
        results = parallel_map(
            _search_block, blocks, self.idf, postings, len(self.vectors), description="Finding neighbours"
        )
        indices, cosines = map(np.vstack, zip(*results, strict=True))
        weights = safe_divide(cosines, cosines.max(axis=1, keepdims=True)).astype(np.float32)
        return build_neighbor_graph(indices, weights, len(self.vectors))


def _search_block(
    word_weights: SparseArray,
    idf: FloatArray,
    postings: tuple[IntArray, IntArray, FloatArray],
    n_documents: int,
) -> tuple[IntArray, FloatArray]:
    queries = select_row_top_k(normalize_rows(scale_columns(word_weights, idf)), _MAX_QUERY_WORDS)
    shape = (queries.shape[0], _NEIGHBOR_COUNT + 1)
    indices = np.zeros(shape, np.int32)
    cosines = np.zeros(shape, np.float32)
    query_arrays = (queries.indptr.astype(np.int64), queries.indices.astype(np.int32), queries.data)
    search_top_k(*query_arrays, *postings, n_documents, indices, cosines)
    # A fitted document finds itself, or a duplicate, at its query's squared norm. Drop that match, or else the last.
    is_surplus = np.isclose(cosines, queries.multiply(queries).sum(axis=1)[:, None], rtol=1e-4)
    is_surplus[:, -1] = True
    cosines[np.arange(len(cosines)), is_surplus.argmax(axis=1)] = 0
    return indices, cosines
