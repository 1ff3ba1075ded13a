"""Spectral clustering with Zhou's operator, or with the random walk with edge-dependent vertex weights."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hedgerow.communities.affinities import ALL_OR_NOTHING
from hedgerow.communities.base import Clusterer
from hedgerow.communities.coarsening import build_finest_level
from hedgerow.communities.labels import (
    check_cluster_count,
    compact_labels,
    count_clusters,
    expand_labels,
    restore_hubs,
)
from hedgerow.communities.methods import OPERATORS
from hedgerow.communities.preprocessing import (
    build_scaled_level,
    compress_weights,
    remove_hubs,
    take_linking_edges,
)
from hedgerow.communities.search import ClusteringProblem
from hedgerow.communities.significance import detect_structure, shuffle_members
from hedgerow.core import operators
from hedgerow.core.algorithms.components import components, relabel_by_size
from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.numerics.eigensolvers import compute_leading_eigenpairs
from hedgerow.core.numerics.linalg import fit_kmeans, normalize_rows
from hedgerow.core.runtime.progress import track_stage
from hedgerow.core.transforms import take_nodes

MAX_INFERRED_CLUSTERS = 24
"""The most clusters that the eigengap heuristic selects."""
MAX_EIGENVECTOR_CELLS = 100_000_000
"""The limit on (nodes + edges) × clusters."""

_MAX_COMPONENT_SIZE_RATIO = 20
"""A component that is smaller than the largest by more than this factor gets no eigenvector."""
_EXTRA_EIGENVECTORS = 5
"""Additional vectors speed up the convergence of subspace iteration."""
_LARGE_INPUT_NODES = 20_000
"""From this size, k-means runs 3 times instead of 10."""


@dataclass(kw_only=True, eq=False)
class Spectral(Clusterer):
    """Cluster the row-normalized leading eigenvectors of a random walk with k-means.

    Hubs and uneven edge weights are treated as in `BlockModel`. A component smaller than a twentieth of the largest
    gets no eigenvector: it is a cluster of its own or, with `n_clusters`, joins the largest. An iteration costs
    O(incidences × clusters).

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. Default: the index of the largest eigengap, up to 24.
    operator : {"zhou", "walk"}, default="zhou"
        ``"walk"`` also uses incidence weights, and without them equals ``"zhou"``.
    random_state : int or numpy.random.Generator, optional
        Seed of the eigensolver, of k-means and of the shuffles.
    test_structure : bool, default=True
        Whether to test the communities against degree-preserving shuffles. The labels do not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_nodes,)
        The cluster of each node. Cluster 0 is the largest.
    n_clusters_ : int
        The number of clusters.
    has_structure_ : bool or None
        Whether the communities are significant. None if `test_structure` is False.
    eigenvalues_ : ndarray
        The largest eigenvalues, in descending order.

    References
    ----------
    Zhou, Huang and Schölkopf (2006), *Learning with hypergraphs*; Hayashi, Aksoy, Park and Park (2020),
    *Hypergraph random walks, Laplacians, and clustering*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2, 3], [2, 3, 4], [1, 4], [4, 5], [5, 6, 7], [6, 7]])
    >>> Spectral(random_state=0).fit_predict(H).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """

    n_clusters: int | None = None
    operator: str = "zhou"
    random_state: RandomStateLike = None
    test_structure: bool = True

    @property
    def _used_fields(self) -> tuple[str, ...]:
        return ("edge_weights", "incidence_weights") if self.operator == "walk" else ("edge_weights",)

    def _fit(self, H: Hypergraph) -> None:
        build_finest_level(H)  # Raises InputError if no edge links two nodes.
        check_cluster_count(H, self.n_clusters)
        rng = np.random.default_rng(self.random_state)
        H, is_kept = remove_hubs(take_linking_edges(H), self.n_clusters or 1)
        H = compress_weights(H, rng)
        labels, self.eigenvalues_ = compute_spectral_labels(
            H, self.n_clusters, self.operator, self.random_state
        )
        self.labels_ = restore_hubs(labels, is_kept)
        self.has_structure_ = None
        if self.test_structure:
            problem = ClusteringProblem(build_scaled_level(H), build_scaled_level(shuffle_members(H, rng)))
            fit = problem.fit_affinity(labels[H.degrees > 0], ALL_OR_NOTHING)
            self.has_structure_ = detect_structure(H, [fit], rng)


def compute_spectral_labels(
    H: Hypergraph, n_clusters: int | None, operator: str, random_state: RandomStateLike
) -> tuple[IntArray, FloatArray]:
    """Return the labels and eigenvalues of `Spectral`, without its preprocessing and significance test."""
    check_choice("operator", operator, OPERATORS)
    _, is_linked = build_finest_level(H)
    check_cluster_count(H, n_clusters)
    H = take_linking_edges(H)
    component_labels = components(H)
    component_sizes = np.bincount(component_labels)
    is_active = is_linked & (
        _MAX_COMPONENT_SIZE_RATIO * component_sizes[component_labels] >= component_sizes[0]
    )
    if is_active.sum() < (n_clusters or 0):
        is_active = is_linked
    n_components = count_clusters(component_labels[is_active])
    max_clusters = n_clusters or MAX_INFERRED_CLUSTERS
    if n_components > max_clusters:
        # Every leading eigenvalue is 1, and the eigenvectors indicate the components.
        labels = component_labels[is_active]
        eigenvalues: FloatArray = np.ones(max_clusters)
    else:
        rng = np.random.default_rng(random_state)
        with track_stage("Finding communities"):
            labels, eigenvalues = _cluster_eigenvectors(
                take_nodes(H, is_active), n_clusters, n_components, operator, rng
            )
    if n_clusters is not None:
        return expand_labels(labels, is_active, n_clusters), eigenvalues
    all_labels = component_labels + H.n_nodes
    all_labels[is_active] = labels
    return relabel_by_size(all_labels), eigenvalues


def _cluster_eigenvectors(
    H: Hypergraph, n_clusters: int | None, n_components: int, operator: str, rng: np.random.Generator
) -> tuple[IntArray, FloatArray]:
    n_eigenpairs = min(n_clusters or MAX_INFERRED_CLUSTERS + 1, H.n_nodes)
    hint = "Ask for fewer clusters, or use the blockmodel."
    check_limit(
        "numbers in the eigenvectors", (H.n_nodes + H.n_edges) * n_eigenpairs, MAX_EIGENVECTOR_CELLS, hint
    )
    initial_vectors = rng.standard_normal((H.n_nodes, min(n_eigenpairs + _EXTRA_EIGENVECTORS, H.n_nodes)))
    multiply = operators.zhou(H).dot if operator == "zhou" else _build_symmetrized_walk(H)
    lower_bound = 0.0 if operator == "zhou" else -1.0
    values, vectors = compute_leading_eigenpairs(
        multiply, initial_vectors, lower_bound, max_iter=30, tol=1e-4, n_required=n_eigenpairs
    )
    values = values[:n_eigenpairs]
    n_clusters = n_eigenpairs if n_clusters else _find_largest_eigengap(values, n_components)
    points = normalize_rows(vectors[:, :n_clusters])
    kmeans = fit_kmeans(points, n_clusters, rng, n_init=10 if H.n_nodes < _LARGE_INPUT_NODES else 3)
    return compact_labels(kmeans.labels_), values


def _find_largest_eigengap(eigenvalues: FloatArray, n_components: int) -> int:
    # The first gap is the largest in any well-connected hypergraph, so it counts only if there is no other.
    min_clusters = max(n_components, 2)
    gaps = -np.diff(eigenvalues)[min_clusters - 1 :]
    return min_clusters + int(gaps.argmax()) if gaps.max(initial=0) > 1e-9 else n_components


def _build_symmetrized_walk(H: Hypergraph) -> Callable[[FloatArray], FloatArray]:
    """Return the symmetric part of Π^½ P Π^−½, where Π is the walk's stationary distribution."""
    forward = operators.walk(H)
    backward = forward.T
    degrees = operators.strengths(H)
    # A small restart probability keeps the stationary distribution positive.
    stationary = operators.propagate(backward, degrees / degrees.sum(), restart=1e-4, max_iter=500, tol=1e-9)
    roots = np.sqrt(stationary)[:, None]
    inverse_roots = safe_divide(1.0, roots)
    return lambda X: (roots * (forward @ (inverse_roots * X)) + inverse_roots * (backward @ (roots * X))) / 2
