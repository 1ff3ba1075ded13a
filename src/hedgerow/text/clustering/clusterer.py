"""The estimator that finds the topics of a corpus."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import ClusterMixin

from hedgerow.communities import compute_spectral_labels
from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike, SparseArray
from hedgerow.core.errors import InputError, check_choice, check_range, counted
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.linalg import normalize_rows
from hedgerow.core.numerics.neighbors import build_neighbor_transition_matrix
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.text.clustering import agglomerative
from hedgerow.text.clustering.significance import NO_TOPICS_MESSAGE, detect_topics
from hedgerow.text.clustering.summaries import find_keywords, find_typical_documents
from hedgerow.text.constructions import bag, compute_walk_edge_weights, neighbours
from hedgerow.text.encoders import Encoder, resolve_vectors
from hedgerow.text.estimator import MAX_CELLS, TextEstimator
from hedgerow.text.methods import CLUSTERINGS
from hedgerow.text.ngrams import compute_word_weights
from hedgerow.text.spectrum import SpectralProjection
from hedgerow.text.tokenization import Texts, as_texts, tokenise

MAX_CLUSTERS = 500
"""Limit on `n_clusters`. Merging costs the cube of their number."""

_MAX_NEIGHBORS = 15
"""Neighbours of each document in the smoothing walk. A small corpus gets a third of the mean cluster size."""

_MIN_CENTERED_MAGNITUDE = 1e-6
"""If no centred entry is larger, the vectors are equal but for rounding, and are left uncentred."""


@dataclass(kw_only=True, eq=False, repr=False)
class TextClusterer(ClusterMixin, TextEstimator):  # type: ignore[misc]
    """Cluster documents by the spectrum of their word hypergraph, or by a sentence encoder's vectors.

    The vectors are smoothed over each document's 15 nearest neighbours and split by k-means into at least 50
    subclusters, which are merged agglomeratively. On words, a multinomial mixture then refines the boundaries. A
    document that shares no word with another joins the largest cluster.
    Costs O(incidences × (clusters + 100) + n log n).

    Parameters
    ----------
    n_clusters : int, optional
        Number of clusters. Default: the number, at most 30, of highest Markov stability.
    method : {"balanced", "centroid", "linkage", "zhou", "random-walk"}, optional
        The linkage. ``"balanced"``, the default on words, favours clusters of equal size; ``"centroid"``, the
        default on vectors, less so; ``"linkage"`` not at all, and suits a corpus that one topic dominates.
        ``"zhou"`` and ``"random-walk"`` are plain spectral clustering of the bag of words, or of the vectors'
        nearest neighbours.
    encoder : str or callable, optional
        The name or directory of a Sentence Transformers model, or a function from a list of documents to a matrix.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    has_structure_ : bool
        Whether the documents are more clustered than a shuffle of them. If not, `fit` logs a warning.
    labels_ : ndarray of shape (n_documents,)
        Each document's cluster, where 0 is the largest.
    n_clusters_ : int
        The number of clusters.
    keywords_, typical_ : list of list
        For each cluster, its ten most distinctive words, and the rows of its three most central documents.
    keyword_shares_ : list of list of float
        For each keyword, the fraction of the cluster's documents that have it.
    cohesion_, chance_ : float
        The fraction of nearest neighbours that lie in the same cluster, and its expectation for random clusters.
    vectors_ : ndarray of shape (n_documents, n_dimensions)
        The unit vector of each document, before smoothing.

    Examples
    --------
    >>> texts = ["red wine", "white wine", "red wine list", "own goal", "goal kick"]
    >>> model = TextClusterer(n_clusters=2, random_state=0).fit(texts)
    >>> model.labels_.tolist(), [words[0] for words in model.keywords_]
    ([0, 0, 0, 1, 1], ['wine', 'goal'])
    """

    n_clusters: int | None = None
    method: str | None = None
    encoder: Encoder | None = None
    device: str = "auto"
    random_state: RandomStateLike = None

    def fit(self, X: Texts, y: Any = None, *, vectors: Any = None) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : iterable of str
            The documents.
        y : None
            Ignored.
        vectors : array-like of shape (n_documents, n_dimensions), optional
            Vectors to cluster instead of the words.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If fewer than `n_clusters` documents can be compared with another, or if `vectors` is invalid.
        LimitError
            If `n_clusters` exceeds 500, or 200 million divided by the number of documents or words.
        """
        texts = as_texts(X)
        rng = np.random.default_rng(self.random_state)
        uses_words = vectors is None and self.encoder is None
        method = self.method or ("balanced" if uses_words else "centroid")
        check_choice("method", method, CLUSTERINGS)
        if texts.is_empty():
            raise InputError("There are no documents to cluster. Give some.")
        with track_stage("Building the hypergraph"):
            tokens = tokenise(texts)
            word_weights = compute_word_weights(tokens)
        self._check_cluster_count(max(word_weights.shape))
        vectors = resolve_vectors(texts, vectors, self.encoder, self.device)
        with track_stage("Embedding the documents"):
            if uses_words:
                self.vectors_ = SpectralProjection.fit(word_weights, rng).transform(word_weights)
            else:
                self.vectors_ = _center_vectors(vectors)
        rows = self._select_comparable_rows()

        with track_stage("Finding topics"):
            points = self.vectors_[rows]
            neighbor_count = int(np.clip(len(rows) // (3 * (self.n_clusters or 3)), 2, _MAX_NEIGHBORS))
            transition = build_neighbor_transition_matrix(points, neighbor_count, random_state=rng)
            if method in ("zhou", "random-walk"):
                self.labels_ = self._cluster_spectrally(texts, vectors, method, rng)
            else:
                labels = self._cluster_agglomeratively(points, transition, method, rng)
                if uses_words and method != "linkage":
                    labels = agglomerative.refine_with_mixture_model(word_weights[rows], labels)
                self.labels_ = np.zeros(len(texts), dtype=np.int64)
                self.labels_[rows] = relabel_by_size(labels)
        self.n_clusters_ = int(self.labels_.max()) + 1
        with track_stage("Comparing with shuffled documents"):
            self.has_structure_ = self.n_clusters_ > 1 and detect_topics(
                word_weights[rows], None if uses_words else vectors[rows], rng
            )
        self._log_notices(len(texts) - len(rows))

        labels = self.labels_[rows]
        links = transition.tocoo()
        self.cohesion_ = float(links.data[labels[links.row] == labels[links.col]].sum() / len(rows))
        self.chance_ = float(np.square(np.bincount(labels) / len(rows)).sum())
        self.keywords_, self.keyword_shares_ = find_keywords(tokens, word_weights, self.labels_)
        self.typical_ = find_typical_documents(texts, self.vectors_, self.labels_)
        return self

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each document.

        Returns
        -------
        polars.DataFrame
            The columns ``row`` and ``cluster``.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        return pl.DataFrame({"row": np.arange(len(self.labels_)), "cluster": self.labels_})

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow text cluster`` prints as JSON.

        Returns
        -------
        dict
            The counts, the cluster sizes, and the learned attributes that describe the clusters.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        return {
            "has_structure": self.has_structure_,
            "clusters": self.n_clusters_,
            "documents": len(self.labels_),
            "sizes": np.bincount(self.labels_).tolist(),
            "keywords": self.keywords_,
            "keyword_shares": self.keyword_shares_,
            "typical": self.typical_,
            "cohesion": self.cohesion_,
            "chance": self.chance_,
        }

    def _check_cluster_count(self, row_count: int) -> None:
        n_clusters = agglomerative.MAX_INFERRED_CLUSTERS if self.n_clusters is None else self.n_clusters
        check_range("n_clusters", n_clusters, 1)
        check_limit("clusters", n_clusters, MAX_CLUSTERS, "Ask for fewer, then cluster each one again.")
        check_limit(
            "documents or words times clusters", row_count * n_clusters, MAX_CELLS, "Ask for fewer clusters."
        )

    def _select_comparable_rows(self) -> IntArray:
        rows = np.flatnonzero(self.vectors_.any(axis=1))
        min_rows = self.n_clusters or 1
        if len(rows) < min_rows:
            raise InputError(
                f"Only {len(rows):,} of {counted(len(self.vectors_), 'document')} can be compared with another, too "
                f"few for {counted(min_rows, 'cluster')}. Check the column of text, or ask for fewer."
            )
        return rows

    def _cluster_agglomeratively(
        self, points: FloatArray, transition: SparseArray, linkage: str, rng: np.random.Generator
    ) -> IntArray:
        subclusters = agglomerative.overcluster_with_kmeans(points, transition, self.n_clusters, rng)
        levels = agglomerative.iter_merge_levels(points, subclusters, linkage)
        if self.n_clusters is None:
            return agglomerative.select_most_stable_level(levels, subclusters, transition)[subclusters]
        return next(level for level in levels if level.max() < self.n_clusters)[subclusters]

    def _cluster_spectrally(
        self, texts: pl.Series, vectors: FloatArray | None, method: str, rng: np.random.Generator
    ) -> IntArray:
        if vectors is None:
            H = bag(texts, weights="tfidf", tokeniser="letters")
        else:
            H = neighbours(texts, vectors=vectors, random_state=rng)
        if method == "random-walk" and H.incidence_weights is not None:
            H = H.replace(edge_weights=compute_walk_edge_weights(H, H.incidence_weights))
        operator = "zhou" if method == "zhou" else "walk"
        return compute_spectral_labels(H, self.n_clusters, operator, rng)[0]

    def _log_notices(self, skipped_count: int) -> None:
        if not self.has_structure_:
            logger.warning(NO_TOPICS_MESSAGE)
        if skipped_count:
            logger.info("%s with nothing to compare: put in cluster 0.", counted(skipped_count, "document"))
        if self.n_clusters_ < (self.n_clusters or 0):
            logger.warning(
                "The documents are so alike that they make only %s.", counted(self.n_clusters_, "cluster")
            )


def _center_vectors(vectors: FloatArray) -> FloatArray:
    """Subtract the mean, which dominates an encoder's vectors, and renormalise. A zero vector stays zero."""
    centered = np.where(vectors.any(axis=1, keepdims=True), vectors - vectors.mean(axis=0), 0)
    if np.abs(centered).max(initial=0) <= _MIN_CENTERED_MAGNITUDE:
        return vectors
    return np.asarray(normalize_rows(centered))
