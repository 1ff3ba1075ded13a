"""Clustering of nodes that have features, by k-means on the default embedding."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy import sparse
lazy from sklearn.metrics import silhouette_score

from hedgerow.communities.base import Clusterer
from hedgerow.communities.labels import check_cluster_count
from hedgerow.communities.significance import shuffle_members
from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.features import check_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import fit_kmeans, normalize_rows
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.embedding import NOISE_MESSAGE, FastEmbedding

_CANDIDATE_COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 20, 24, 32, 48, 64)
_SAMPLE_SIZE = 2000
_MIN_MEAN_CLUSTER_SIZE = 10
_NULL_COUNT = 2
_MIN_SILHOUETTE_RATIO = 1.2


@dataclass(kw_only=True, eq=False)
class AttributedClusterer(Clusterer):
    """Cluster nodes by their edges and their features: k-means on the unit rows of `FastEmbedding`.

    Uses edge and incidence weights. Costs three embeddings, two of them for the test of structure.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. Default: the one, up to 64, with the highest silhouette on a sample of 2,000 nodes.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.
    test_structure : bool, default=True
        Whether to compare the silhouette with those on shuffled data. The labels do not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_nodes,)
        The cluster of each node. Cluster 0 is the largest.
    n_clusters_ : int
        The number of clusters.
    silhouette_ : float
        The mean silhouette of the sample.
    has_structure_ : bool or None
        Whether `silhouette_` is a fifth higher than on each of two shuffles, which keep the degrees, the sizes and the
        values of each feature.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2, 3], [2, 3, 4], [1, 4], [4, 5], [5, 6, 7], [6, 7]])
    >>> X = [[0], [0], [0], [0], [1], [1], [1]]
    >>> AttributedClusterer(n_clusters=2, random_state=0, test_structure=False).fit(H, X).labels_.tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """

    n_clusters: int | None = None
    random_state: RandomStateLike = None
    test_structure: bool = True
    silhouette_: float = field(init=False, repr=False)

    @property
    def _used_fields(self) -> tuple[str, ...]:
        return FastEmbedding.used_fields

    def fit(self, H: Hypergraph, X: Any = None) -> Self:
        """Find the clusters, and log a warning if they are not significant.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph to cluster.
        X : array, sparse matrix, frame or mapping, optional
            The features, in node order or by node id.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a parameter or `X` is invalid.
        """
        self._features = X
        try:
            return super().fit(H)
        finally:
            del self._features

    def _fit(self, H: Hypergraph) -> None:
        H.require_edges("AttributedClusterer", min_size=2)
        check_cluster_count(H, self.n_clusters)
        rng = np.random.default_rng(self.random_state)
        sample = rng.permutation(H.n_nodes)[:_SAMPLE_SIZE]

        X = None if self._features is None else check_features(self._features, H)
        embedding = FastEmbedding(random_state=rng).fit(H, X)
        if X is not None and not embedding.to_dict()["features"]:
            logger.warning(NOISE_MESSAGE)
        vectors = normalize_rows(embedding.embedding_)
        max_count = max(len(sample) // _MIN_MEAN_CLUSTER_SIZE, 2)
        counts = [self.n_clusters] if self.n_clusters else [n for n in _CANDIDATE_COUNTS if n <= max_count]
        with track_stage("Clustering"):
            self.silhouette_, count = max((_score_kmeans(vectors[sample], n, rng), n) for n in counts)
            self.labels_ = relabel_by_size(fit_kmeans(vectors, count, rng, n_init=10).labels_)
        self.has_structure_ = None
        if self.test_structure:
            null = max(
                _score_kmeans(_embed_shuffle(H, X, rng)[sample], count, rng) for _ in range(_NULL_COUNT)
            )
            self.has_structure_ = self.silhouette_ > _MIN_SILHOUETTE_RATIO * max(null, 0)


def _embed_shuffle(H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
    """Return the unit rows of the embedding after shuffling the edges, and each column of `X` on its own."""
    if sparse.issparse(X):
        cells = X.tocoo()
        X = sparse.csr_array((cells.data, (rng.integers(H.n_nodes, size=cells.nnz), cells.col)), X.shape)
    elif X is not None:
        X = rng.permuted(X, axis=0)
    return np.asarray(
        normalize_rows(FastEmbedding(random_state=rng).fit_transform(shuffle_members(H, rng), X))
    )


def _score_kmeans(points: FloatArray, n_clusters: int, rng: np.random.Generator) -> float:
    """Return the mean silhouette of k-means, or 0 where it is undefined."""
    labels: IntArray = fit_kmeans(points, min(n_clusters, len(points)), rng, n_init=3).labels_
    return float(silhouette_score(points, labels)) if 1 < len(np.unique(labels)) < len(points) else 0.0
