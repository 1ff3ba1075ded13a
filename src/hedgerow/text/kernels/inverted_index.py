"""Top-k retrieval from an inverted index."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached


@njit_cached()
def search_top_k(
    indptr: IntArray,
    words: IntArray,
    values: FloatArray,
    posting_indptr: IntArray,
    posting_documents: IntArray,
    posting_weights: FloatArray,
    n_documents: int,
    top_documents: IntArray,
    top_scores: FloatArray,
) -> None:
    """Fill the zeroed `top_documents` and `top_scores` with the best dot products of each CSR query row.

    The postings of word w are ``posting_indptr[w]:posting_indptr[w + 1]``. All values must be positive.
    """
    k = top_documents.shape[1]
    totals = np.zeros(n_documents, np.float32)
    for row in range(len(top_documents)):
        for entry in range(indptr[row], indptr[row + 1]):
            value = values[entry]
            for posting in range(posting_indptr[words[entry]], posting_indptr[words[entry] + 1]):
                totals[posting_documents[posting]] += value * posting_weights[posting]
        threshold = top_scores[row, k - 1]
        for entry in range(indptr[row], indptr[row + 1]):
            for posting in range(posting_indptr[words[entry]], posting_indptr[words[entry] + 1]):
                total = totals[posting_documents[posting]]
                totals[posting_documents[posting]] = 0
                if total > threshold:
                    rank = k - 1
                    while rank and top_scores[row, rank - 1] < total:
                        top_documents[row, rank] = top_documents[row, rank - 1]
                        top_scores[row, rank] = top_scores[row, rank - 1]
                        rank -= 1
                    top_documents[row, rank] = posting_documents[posting]
                    top_scores[row, rank] = total
                    threshold = top_scores[row, k - 1]
