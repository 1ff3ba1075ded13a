"""The keywords and the typical documents of each cluster."""

from itertools import pairwise

import numpy as np
import polars as pl
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.labels import build_class_indicator
from hedgerow.text.tokenization import Tokens
from hedgerow.text.weighting import count_document_frequencies, replace_data, select_row_top_k

_KEYWORD_COUNT = 10
_TYPICAL_DOCUMENT_COUNT = 3
_CONTENT_WORDS = frozenset(
    """amount back bill bottom call cry detail due empty fill find fire front full interest mill move name part
    serious show side system thick thin top""".split()  # noqa: SIM905
)
"""Words of scikit-learn's stop list that can name a topic."""
_FILLER_WORDS = frozenset(
    """ain aren couldn didn doesn don hadn hasn haven isn ll mustn shouldn ve wasn weren won wouldn cant didnt doesnt
    dont hasnt havent im isnt ive wasnt wont ago did does doing just""".split()  # noqa: SIM905
)
"""Pieces of contractions, and function words, that the list lacks."""


def find_keywords(
    tokens: Tokens, word_weights: SparseArray, labels: IntArray
) -> tuple[list[list[str]], list[list[float]]]:
    """Return each cluster's keywords, and the fraction p of its documents that have each.

    Words are ranked by (p − q)² / p, with q that fraction outside the cluster. A rank by p·ln(p/q) would prefer
    a word of a small minority that occurs nowhere else to one that most of the cluster has, and p − q admits words
    that are common everywhere.
    """
    counts = build_class_indicator(labels) @ replace_data(word_weights, np.ones_like(word_weights.data))
    counts.sort_indices()  # The scores share these indices, and SciPy would sort them in place.
    cluster_sizes = np.repeat(np.bincount(labels), np.diff(counts.indptr))
    p = counts.data / cluster_sizes
    outside_counts = count_document_frequencies(word_weights)[counts.indices] - counts.data
    q = (outside_counts + 0.5) / (len(labels) - cluster_sizes + 1)
    stop_words = (ENGLISH_STOP_WORDS - _CONTENT_WORDS) | _FILLER_WORDS
    is_eligible = np.array(
        [
            word not in stop_words and not word.isdigit() and (len(word) > 1 or not word.isascii())
            for word in tokens.words
        ],
        dtype=bool,
    )
    scores = np.where(is_eligible[counts.indices], np.maximum(p - q, 0) ** 2 / p if labels.any() else p, 0)
    top = select_row_top_k(replace_data(counts, scores).maximum(0), _KEYWORD_COUNT)
    word_lists = [top.indices[start:stop] for start, stop in pairwise(top.indptr)]
    shares = [
        (counts[[label]].toarray()[0, words] / size).tolist()
        for label, (words, size) in enumerate(zip(word_lists, np.bincount(labels), strict=True))
    ]
    return [[tokens.words[word] for word in words] for words in word_lists], shares


def find_typical_documents(texts: pl.Series, vectors: FloatArray, labels: IntArray) -> list[list[int]]:
    """Return the rows of the distinct documents that are nearest to each cluster's centroid."""
    similarities = np.einsum("ij,ij->i", vectors, (build_class_indicator(labels) @ vectors)[labels])
    rows: list[list[int]] = (
        pl.DataFrame({"cluster": labels, "distance": -similarities, "text": texts})
        .with_row_index("row")
        .sort("cluster", "distance", "row")
        .unique(["cluster", "text"], keep="first", maintain_order=True)
        .group_by("cluster", maintain_order=True)
        .agg(pl.col("row").head(_TYPICAL_DOCUMENT_COUNT))["row"]
        .to_list()
    )
    return rows
