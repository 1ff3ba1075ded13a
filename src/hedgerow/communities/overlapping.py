"""Overlapping communities by the assortative mixed-membership blockmodel."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit
lazy import polars as pl

from hedgerow.communities.base import Clusterer
from hedgerow.communities.blockmodel import BlockModel
from hedgerow.communities.preprocessing import compress_weights, take_linking_edges
from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import strengths, weights
from hedgerow.core.result_frames import build_frame
from hedgerow.core.runtime.progress import track_stage
from hedgerow.core.transforms import take_edges

MAX_CELLS = 10**8
"""Maximum of (nodes + edges) × communities."""

_VALIDATION_FRACTION = 0.1
_MIN_VALIDATION_EDGES = 20
_BACKGROUND_FRACTION = 0.02
"""The fraction of the edges that the model attributes to degrees alone, so that none has probability 0."""
_INITIAL_SPREAD = 0.1
"""The initial affiliation of a node with all other clusters together, relative to its own. EM never leaves 0."""
_MERGE_FRACTION = 0.1
_MIN_MASS = 1e-30
_POWER_ITERATIONS = 25
_MIN_SPLIT_EIGENVALUE = 0.5
"""At this eigenvalue, three quarters of a community's pairs lie within one of its halves."""
_MAX_SPLIT_ROUNDS = 3


class _Likelihood:
    """The Poisson likelihood in which an edge's rate is the sum of uᵢ·uⱼ over its pairs."""

    def __init__(self, H: Hypergraph, background: FloatArray) -> None:
        self.incidence = H.incidence
        self.weights = weights(H)
        self.background_rates = _BACKGROUND_FRACTION * self._sum_over_pairs(background[:, None])[0]

    def _sum_over_pairs(self, affiliations: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return each edge's sum over pairs as a fraction of that of all pairs, and its sum of affiliations."""
        edge_sums = self.incidence.T @ affiliations
        squares = np.einsum("ij,ij->i", affiliations, affiliations)
        rates = np.maximum(np.einsum("ij,ij->i", edge_sums, edge_sums) - self.incidence.T @ squares, 0)
        return safe_divide(rates, np.square(affiliations.sum(axis=0)).sum() - squares.sum()), edge_sums

    def _sum_over_neighbors(
        self, factors: FloatArray, values: FloatArray, edge_sums: FloatArray
    ) -> FloatArray:
        """Return for each node the sum, over its edges, of the edge's factor times the other members' values."""
        sums: FloatArray = (
            self.incidence @ (factors[:, None] * edge_sums) - (self.incidence @ factors)[:, None] * values
        )
        return sums

    def split_weak_columns(self, affiliations: FloatArray, rng: np.random.Generator) -> FloatArray:
        """Bisect each community whose pairs mostly stay within the halves of its second eigenvector."""
        rates, edge_sums = self._sum_over_pairs(affiliations)
        factors = self.weights / ((1 - _BACKGROUND_FRACTION) * rates + self.background_rates)
        attraction = self._sum_over_neighbors(factors, affiliations, edge_sums)
        masses = affiliations * np.maximum(attraction, 0)
        masses = safe_divide(masses, masses.sum(axis=0))
        vectors: FloatArray = rng.standard_normal(affiliations.shape)
        for _ in range(_POWER_ITERATIONS):
            # The norm does not bound the entries of nodes with next to no mass, which would overflow.
            vectors = np.where(masses > _MIN_MASS, vectors - (masses * vectors).sum(axis=0), 0)
            vectors = safe_divide(vectors, np.sqrt((masses * vectors**2).sum(axis=0)))
            values = affiliations * vectors
            stepped = safe_divide(
                self._sum_over_neighbors(factors, values, self.incidence.T @ values), attraction
            )
            eigenvalues = (masses * vectors * stepped).sum(axis=0)
            vectors = stepped + vectors / 2  # The shift keeps negative eigenvalues from dominating.
        is_split = eigenvalues > _MIN_SPLIT_EIGENVALUE
        fractions = expit(2 * vectors[:, is_split])
        halves = [affiliations[:, is_split] * fractions, affiliations[:, is_split] * (1 - fractions)]
        return np.hstack([affiliations[:, ~is_split], *halves])

    def score_edges(self, affiliations: FloatArray) -> FloatArray:
        """Return each edge's log-likelihood, up to a term that depends on its size alone."""
        return np.log(
            (1 - _BACKGROUND_FRACTION) * self._sum_over_pairs(affiliations)[0] + self.background_rates
        )

    def maximize_likelihood(self, affiliations: FloatArray, max_iter: int, tol: float) -> FloatArray:
        """Return the affiliations after EM, damped by a square root since all rows are updated at once."""
        previous_score = -np.inf
        for _ in range(max_iter):
            rates, edge_sums = self._sum_over_pairs(affiliations)
            totals = (1 - _BACKGROUND_FRACTION) * rates + self.background_rates
            score = float(self.weights @ np.log(totals) / self.weights.sum())
            if abs(score - previous_score) < tol:
                break
            previous_score = score
            factors = self.weights / totals
            attraction = self._sum_over_neighbors(factors, affiliations, edge_sums)
            repulsion = (affiliations.sum(axis=0) - affiliations) * (factors @ rates)
            affiliations = affiliations * np.sqrt(safe_divide(np.maximum(attraction, 0), repulsion))
        return affiliations


@dataclass(kw_only=True, eq=False)
class MixedMembership(Clusterer):
    """Overlapping communities: Hy-MMSBM with a diagonal affinity, initialized from the partition of `BlockModel`.

    Each node has a non-negative affiliation u with each community, and an edge is as likely as the sum of uᵢ·uⱼ
    over its pairs. An iteration of EM costs O(incidences × communities). Uneven edge weights are compressed.

    Parameters
    ----------
    n_clusters : int, optional
        The number of communities. By default the clusters of the partition are split and merged, by the
        likelihood of a held-out tenth of the edges; within one standard error the smaller number wins.
    max_iter : int, default=200
        Maximum number of EM iterations of one fit.
    tol : float, default=1e-4
        EM stops when the mean log-likelihood of an edge changes by less than this.
    random_state : int or numpy.random.Generator, optional
        Seed of the partition and of the held-out edges.

    Attributes
    ----------
    memberships_ : ndarray of shape (n_nodes, n_clusters_)
        The expected fraction of each node's edges that each community explains. A row sums to 1, or to 0 for a node
        without neighbors.
    labels_ : ndarray of shape (n_nodes,)
        The community of each node's strongest membership, or -1 for a node without neighbors.
    n_clusters_ : int
        The number of communities, ordered by decreasing size.
    validation_scores_ : dict of int to float
        The mean held-out log-likelihood of each number of communities that was tried.
    has_structure_ : bool
        Whether the initial partition beats a degree-preserving shuffle.

    References
    ----------
    Ruggeri, Contisciani, Battiston and De Bacco (2023), *Community detection in large hypergraphs*.
    """

    n_clusters: int | None = None
    max_iter: int = 200
    tol: float = 1e-4
    random_state: RandomStateLike = None

    memberships_: FloatArray = field(init=False, repr=False)
    validation_scores_: dict[int, float] = field(init=False, repr=False)

    def _fit(self, H: Hypergraph) -> None:
        check_range("max_iter", self.max_iter, 1)
        H.require_edges("MixedMembership", min_size=2)
        if not take_linking_edges(H).n_edges:
            raise InputError("MixedMembership needs an edge of two or more members with a positive weight.")
        rng = np.random.default_rng(self.random_state)
        edges = compress_weights(take_linking_edges(H), rng)
        degrees = strengths(edges)
        is_held_out = rng.spawn(1)[0].random(edges.n_edges) < _VALIDATION_FRACTION
        # A node of the training edges alone can be placed, so an edge with a node of degree 1 is never held out.
        is_held_out[edges.owners[edges.degrees[edges.members] == 1]] = False
        if self.n_clusters is not None or is_held_out.sum() < _MIN_VALIDATION_EDGES:
            is_held_out[:] = False
        training = take_edges(edges, ~is_held_out)
        # The model is assortative, so the partitions of other affinities would be no start for it.
        partition = BlockModel(affinity="all-or-nothing", n_clusters=self.n_clusters, random_state=rng).fit(
            training
        )
        self.has_structure_ = partition.has_structure_
        affiliations = _initialize_affiliations(training, partition.labels_)
        self.validation_scores_ = {}
        with track_stage("Fitting memberships"):
            if is_held_out.any():
                validation = _Likelihood(take_edges(edges, is_held_out), degrees)
                affiliations = self._select_count(
                    affiliations, _Likelihood(training, degrees), validation, rng
                )
                affiliations += _INITIAL_SPREAD * _spread_by_degree(affiliations.sum(axis=0), degrees)
            affiliations = _Likelihood(edges, degrees).maximize_likelihood(
                affiliations, self.max_iter, self.tol
            )
        expected_degrees = affiliations * (affiliations.sum(axis=0) - affiliations)
        memberships = safe_divide(expected_degrees, expected_degrees.sum(axis=1, keepdims=True))
        memberships = memberships[:, memberships.any(axis=0)]
        self.memberships_ = memberships[:, np.argsort(-memberships.sum(axis=0), kind="stable")]
        self.labels_ = np.where(memberships.any(axis=1), self.memberships_.argmax(axis=1), -1)
        self._node_ids = H.node_ids

    def _count_clusters(self) -> int:
        return int(self.memberships_.shape[1])

    def _select_count(
        self,
        affiliations: FloatArray,
        training: _Likelihood,
        validation: _Likelihood,
        rng: np.random.Generator,
    ) -> FloatArray:
        """Split while the held-out score rises; then merge while it stays within a standard error of its best."""

        def fit_and_score(initial: FloatArray) -> tuple[FloatArray, FloatArray]:
            fitted = training.maximize_likelihood(initial, self.max_iter, self.tol)
            scores = validation.score_edges(fitted)
            self.validation_scores_[fitted.shape[1]] = float(scores.mean())
            return fitted, scores

        selected, best_scores = fit_and_score(affiliations)
        for _ in range(_MAX_SPLIT_ROUNDS):
            split = training.split_weak_columns(selected, rng)
            if split.shape == selected.shape:
                break
            fitted, scores = fit_and_score(split)
            if not _is_clearly_positive(scores - best_scores):
                break
            selected = fitted
            best_scores = scores
        while selected.shape[1] > 1:
            fitted, scores = fit_and_score(_merge_similar_columns(selected))
            if _is_clearly_positive(best_scores - scores):
                break
            selected = fitted
            best_scores = max(best_scores, scores, key=np.mean)
        return selected

    def to_frame(self, *, min_membership: float = 0.1) -> pl.DataFrame:
        """List each node's communities, strongest first.

        Parameters
        ----------
        min_membership : float, default=0.1
            Weaker memberships are omitted, except a node's strongest.

        Returns
        -------
        polars.DataFrame
            The columns ``node``, ``cluster`` and ``membership``. A node without neighbors has no row.
        """
        is_listed = self.memberships_ >= np.minimum(
            min_membership, self.memberships_.max(axis=1, keepdims=True)
        )
        nodes, clusters = np.nonzero(is_listed & (self.memberships_ > 0))
        values = self.memberships_[nodes, clusters]
        order = np.lexsort((-values, nodes))
        return build_frame("node", self._node_ids, {})[nodes[order]].with_columns(
            cluster=clusters[order], membership=values[order]
        )

    def to_dict(self) -> dict[str, Any]:
        """Return ``has_structure``, ``clusters``, and the number of nodes with two memberships of a quarter or more."""
        return super().to_dict() | {
            "overlapping_nodes": int(np.sum((self.memberships_ >= 0.25).sum(axis=1) > 1))
        }


def _is_clearly_positive(differences: FloatArray) -> bool:
    return bool(differences.mean() > differences.std() / np.sqrt(len(differences)))


def _spread_by_degree(column_sums: FloatArray, degrees: FloatArray) -> FloatArray:
    """Return affiliations with these column sums that depend on the degrees alone."""
    return np.outer(degrees / degrees.sum(), column_sums)


def _initialize_affiliations(H: Hypergraph, labels: IntArray) -> FloatArray:
    degrees = strengths(H)
    nodes = np.flatnonzero(degrees)
    clusters = relabel_by_size(labels[nodes])
    hint = t"Set {Argument('n_clusters')}, or keep only the largest component."
    check_limit("memberships", (H.n_nodes + H.n_edges) * (int(clusters.max()) + 1), MAX_CELLS, hint)
    affiliations = np.zeros((H.n_nodes, clusters.max() + 1))
    affiliations[nodes, clusters] = degrees[nodes] / np.sqrt(np.bincount(clusters, degrees[nodes]))[clusters]
    return affiliations + _INITIAL_SPREAD * _spread_by_degree(affiliations.sum(axis=0), degrees)


def _merge_similar_columns(affiliations: FloatArray) -> FloatArray:
    """Merge the disjoint pairs of communities of highest cosine similarity: one pair, or a tenth of the count."""
    norms = np.linalg.norm(affiliations, axis=0)
    similarities = safe_divide(affiliations.T @ affiliations, np.outer(norms, norms))
    np.fill_diagonal(similarities, -1)
    merged = affiliations.copy()
    removed = []
    for _ in range(max(int(_MERGE_FRACTION * len(norms)), 1)):
        pair = list(np.unravel_index(similarities.argmax(), similarities.shape))
        merged[:, pair[0]] = np.hypot(*affiliations[:, pair].T)
        removed.append(pair[1])
        similarities[pair] = -1
        similarities[:, pair] = -1
    return np.delete(merged, removed, axis=1)
