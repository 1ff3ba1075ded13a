"""Clustering of vectors: over-cluster by k-means, merge agglomeratively, and refine by a mixture model."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax

from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.labels import build_class_indicator, encode_one_hot
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.numerics.linalg import fit_kmeans, normalize_rows
from hedgerow.core.operators import propagate
from hedgerow.text.weighting import count_document_frequencies, replace_data

MAX_INFERRED_CLUSTERS = 30
"""The most clusters that are considered if their number is not given."""

_MIN_SUBCLUSTERS = 50
_MAX_KMEANS_ROWS = 50_000

_MARKOV_TIME_STEPS = 10
"""The length of the walk in the Markov stability."""

_SIZE_EXPONENTS = frozendict(linkage=0.0, balanced=0.1, centroid=0.25)
"""How strongly each linkage penalises the merging of large clusters."""

_EM_ITERATIONS = 10

_MAX_EFFECTIVE_WORDS = 20
"""The likelihood of a longer document is tempered to this many words, since words are not independent."""

_LARGE_CORPUS_DOCUMENTS = 1000
"""Above this size, the mixture model uses words of at least 5 documents instead of 2."""


def overcluster_with_kmeans(
    vectors: FloatArray, transition: SparseArray, n_clusters: int | None, rng: np.random.Generator
) -> IntArray:
    """Smooth `vectors` along the neighbour walk, and return many more k-means subclusters than `n_clusters`."""
    smoothed = normalize_rows(propagate(transition, vectors, restart=0.1, max_iter=10))
    subcluster_count = min(max(_MIN_SUBCLUSTERS, 3 * (n_clusters or 1)), len(vectors))
    sample = smoothed[rng.permutation(len(smoothed))[:_MAX_KMEANS_ROWS]]
    return relabel_by_size(fit_kmeans(sample, subcluster_count, rng, n_init=1, max_iter=30).predict(smoothed))


def iter_merge_levels(vectors: FloatArray, subclusters: IntArray, linkage: str) -> Iterator[IntArray]:
    """Yield the cluster of each subcluster, from singletons down to one cluster, merging the cheapest pair each time.

    With h = ab/(a + b) for the sizes a and b, the cost is 1 − mean cosine for ``"linkage"``, that times h^0.1 for
    ``"balanced"``, and (1 − cosine of the means) h^0.25 for ``"centroid"``.
    """
    sums = (build_class_indicator(subclusters) @ vectors).astype(np.float64)
    sizes = np.bincount(subclusters).astype(np.float64)
    gram = sums @ sums.T
    clusters = np.arange(len(sums))
    yield clusters
    while len(sizes) > 1:
        norms = np.sqrt(np.maximum(gram.diagonal(), 0)) if linkage == "centroid" else sizes
        costs = 1 - safe_divide(gram, np.outer(norms, norms))
        costs *= (np.outer(sizes, sizes) / np.add.outer(sizes, sizes)) ** _SIZE_EXPONENTS[linkage]
        np.fill_diagonal(costs, np.inf)
        target, source = sorted(divmod(int(costs.argmin()), len(sizes)))
        gram[target] += gram[source]
        gram[:, target] += gram[:, source]
        sizes[target] += sizes[source]
        gram = np.delete(np.delete(gram, source, 0), source, 1)
        sizes = np.delete(sizes, source)
        clusters = np.where(clusters == source, target, clusters - (clusters > source))
        yield clusters


def select_most_stable_level(
    levels: Iterator[IntArray], subclusters: IntArray, transition: SparseArray
) -> IntArray:
    """Return the level of highest Markov stability, and the coarsest one in a tie.

    Delvenne, Yaliraki and Barahona (2010), *Stability of graph communities across time scales*.
    """
    indicator = encode_one_hot(subclusters, subclusters.max() + 1)
    arrivals = propagate(transition, indicator, restart=0.0, max_iter=_MARKOV_TIME_STEPS)
    flows = build_class_indicator(subclusters) @ arrivals / len(subclusters)
    autocovariance = flows - np.outer(flows.sum(axis=1), flows.sum(axis=0))
    max_clusters = min(MAX_INFERRED_CLUSTERS, max(len(subclusters) // 3, 2))
    candidates = [level for level in levels if level.max() < max_clusters]
    return max(reversed(candidates), key=lambda level: autocovariance[level[:, None] == level].sum().round(6))


def refine_with_mixture_model(word_weights: SparseArray, labels: IntArray) -> IntArray:
    """Refine `labels` by EM for a mixture of multinomials over word presence, unless that empties a cluster."""
    min_documents = 5 if len(labels) > _LARGE_CORPUS_DOCUMENTS else 2
    presence = word_weights[:, count_document_frequencies(word_weights) >= min_documents]
    presence = replace_data(presence, np.ones_like(presence.data))
    lengths = presence.sum(axis=1)
    tempering = np.minimum(1, _MAX_EFFECTIVE_WORDS / np.maximum(lengths, 1))[:, None]
    responsibilities = encode_one_hot(labels, labels.max() + 1)
    for _ in range(_EM_ITERATIONS):
        counts = presence.T @ responsibilities + 0.1
        prior = responsibilities.mean(axis=0) + 1e-9
        log_likelihoods = presence @ np.log(counts / counts.sum(axis=0))
        responsibilities = softmax(tempering * log_likelihoods + np.log(prior), axis=1)
    refined = np.where(lengths > 0, responsibilities.argmax(axis=1), labels)
    return refined if len(np.unique(refined)) == responsibilities.shape[1] else labels
