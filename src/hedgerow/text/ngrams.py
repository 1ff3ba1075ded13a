"""The edges of the default text methods: unigrams, weighted by count and position, and bigrams."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.numerics.linalg import normalize_rows
from hedgerow.text.tokenization import Tokens
from hedgerow.text.weighting import (
    build_count_matrix,
    compute_idf,
    count_document_frequencies,
    replace_data,
    scale_columns,
)

_POSITION_DECAY_TOKENS = 15
"""The position bonus falls by a factor e over this many tokens, about a headline."""

_MAX_POSITION = 600
"""Positions are clipped here, so that the bonus does not underflow float32."""


def compute_word_weights(tokens: Tokens) -> SparseArray:
    """Return documents by words: 1 + ln(count) + 2 min(1, Σ exp(−position/15)), which favours first lines."""
    positions = (np.arange(len(tokens.codes)) - tokens.indptr[tokens.owners]).astype(np.float32)
    bonuses = np.exp(np.minimum(positions, _MAX_POSITION) / -_POSITION_DECAY_TOKENS)
    # One pass sums the counts as the real part and the bonuses as the imaginary part.
    sums = tokens.counts(1 + 1j * bonuses)
    weights = 1 + np.log(sums.data.real) + 2 * np.minimum(1, sums.data.imag)
    return replace_data(sums, weights.astype(np.float32))


class NgramVocabulary(NamedTuple):
    """Every word, then each bigram of at least two documents. The field names are array names in saved models."""

    pairs: IntArray
    """The sorted keys of the bigrams."""
    factors: FloatArray
    """The column scale of each word, and then of each bigram."""

    @classmethod
    def fit_transform(cls, tokens: Tokens, word_weights: SparseArray) -> tuple[Self, SparseArray]:
        """Return the vocabulary of `tokens`, and their documents-by-edges matrix."""
        keys, codes = np.unique(np.append(-1, _compute_bigram_keys(tokens)), return_inverse=True)
        bigram_counts = build_count_matrix(tokens.indptr, codes[1:] - 1, len(keys) - 1)
        is_shared = count_document_frequencies(bigram_counts) > 1
        bigram_counts = bigram_counts[:, is_shared]
        word_factors = np.sqrt(compute_idf(word_weights, len(tokens)))
        bigram_factors = np.sqrt(compute_idf(bigram_counts, len(tokens))) / 2
        vocabulary = cls(
            keys[1:][is_shared], np.concatenate([word_factors, bigram_factors]).astype(np.float32)
        )
        return vocabulary, vocabulary._stack_features(word_weights, bigram_counts)

    def transform(self, tokens: Tokens, word_weights: SparseArray) -> SparseArray:
        """Return documents by edges, with each row at unit norm."""
        keys = _compute_bigram_keys(tokens)
        codes = np.searchsorted(self.pairs, keys)
        codes[np.append(self.pairs, -2)[codes] != keys] = -1
        return self._stack_features(word_weights, build_count_matrix(tokens.indptr, codes, len(self.pairs)))

    def format_edge(self, edge: int, words: list[str]) -> str:
        """Return the word of an edge, or its two words."""
        if edge < len(words):
            return words[edge]
        first, second = divmod(int(self.pairs[edge - len(words)]), len(words))
        return f"{words[first]} {words[second]}"

    def _stack_features(self, word_weights: SparseArray, bigram_counts: SparseArray) -> SparseArray:
        bigram_weights = replace_data(bigram_counts, 1 + np.log(bigram_counts.data))
        stacked = sparse.hstack([word_weights, bigram_weights], format="csr")
        return normalize_rows(scale_columns(stacked, self.factors))


def _compute_bigram_keys(tokens: Tokens) -> IntArray:
    """Return the key of each token and the next: -1 at the end of a document, or if either word is unknown."""
    first = tokens.codes[:-1].astype(np.int64)
    second = tokens.codes[1:]
    is_bigram = (tokens.owners[:-1] == tokens.owners[1:]) & (first >= 0) & (second >= 0)
    keys = np.where(is_bigram, first * len(tokens.words) + second, -1)
    return np.append(keys, -1)[: len(tokens.codes)]
