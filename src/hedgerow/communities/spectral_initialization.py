"""Spectral initialization for disassortative communities, which modularity does not find.

Diverse edges show in the most negative eigenvalues of the projection. Edges that join a few clusters show at either
end, often too weakly to fit rates, so the labels are first sampled with fixed rates.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.cluster.vq import vq

from hedgerow.communities.affinities import MAX_OPTIMIZED_SIZE
from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.labels import compact_labels, count_clusters
from hedgerow.communities.leiden import build_optimizer
from hedgerow.communities.objectives import Objective, TabularObjective
from hedgerow.communities.profiles import Profile, get_profile_table
from hedgerow.communities.search import ClusteringProblem, PartitionFit, optimize_fit, select_best_fit
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.numerics.eigensolvers import compute_leading_eigenpairs

_POWER_ITERATIONS = 25
_RADIUS_MARGIN = 1.1
"""Power iteration approaches the spectral radius from below."""
_SUBSPACE_ITERATIONS = 3
_WEAK_SIGNAL_SUBSPACE_ITERATIONS = 10
_LLOYD_ITERATIONS = 8


def fit_from_spectrum(
    best_fit: PartitionFit, affinities: Sequence[str], rng: np.random.Generator
) -> PartitionFit | None:
    """Return the best fit from spectral initializations, or None if none is found or likely to beat `best_fit`."""
    problem = best_fit.problem
    hypergraph = problem.hypergraph
    settings = problem.settings
    sizes = hypergraph.sizes[hypergraph.sizes <= MAX_OPTIMIZED_SIZE]
    has_many_clusters = (
        best_fit.is_sufficient and count_clusters(best_fit.labels) > settings.max_spectral_clusters
    )
    has_few_small_edges = sizes.sum() < settings.min_small_edge_fraction * hypergraph.n_incidences
    if (problem.n_clusters or 0) > settings.max_fixed_spectral_clusters:
        return None
    if len(affinities) > 1 and (has_many_clusters or has_few_small_edges):
        return None

    stages = [(-1, False)]
    if sizes[sizes > 2].sum() >= settings.min_weak_signal_degree * hypergraph.n_nodes:
        stages += [(1, True), (-1, True)]
    matrix = _ModularityMatrix(problem, rng)
    fits: list[PartitionFit] = []
    for sign, is_weak in stages:
        for points in matrix.iter_embeddings(sign, is_weak, rng):
            fits += _fit_embedding(problem, points, affinities, sign, is_weak, rng)
        if sign > 0 and fits and select_best_fit(fits).is_decisive:
            break
    return optimize_fit(select_best_fit(fits), rng, settings.max_iterations) if fits else None


class _ModularityMatrix:
    """The modularity matrix of the projection, normalized by degree plus mean degree against localization."""

    def __init__(self, problem: ClusteringProblem, rng: np.random.Generator) -> None:
        self._problem = problem
        hypergraph = problem.hypergraph
        degrees = hypergraph.volumes * hypergraph.total_degree
        self._scales = 1 / np.sqrt(degrees + degrees.mean())
        root_weights = np.repeat(np.sqrt(hypergraph.weights / (hypergraph.sizes - 1)), hypergraph.sizes)
        self._factor = hypergraph.build_matrix(root_weights * self._scales[hypergraph.nodes])
        self._diagonal = np.bincount(hypergraph.nodes, self._factor.data**2)[:, None]
        self._mean = (degrees * self._scales / np.sqrt(degrees.sum()))[:, None]
        vector: FloatArray = rng.standard_normal((hypergraph.n_nodes, 1))
        for _ in range(_POWER_ITERATIONS):
            vector = self._multiply(vector / max(float(np.linalg.norm(vector)), 1e-100))
        self._spectral_radius = _RADIUS_MARGIN * float(np.linalg.norm(vector))

    def _multiply(self, X: FloatArray) -> FloatArray:
        product: FloatArray = (
            self._factor.T @ (self._factor @ X) - self._diagonal * X - self._mean * (self._mean.T @ X)
        )
        return product

    def iter_embeddings(self, sign: int, is_weak: bool, rng: np.random.Generator) -> Iterator[FloatArray]:
        """Yield L − 1 eigenvectors from one end of the spectrum, for each likely number of clusters L."""
        hypergraph = self._problem.hypergraph
        settings = self._problem.settings
        n_clusters = self._problem.n_clusters
        n_vectors = min((n_clusters or settings.max_spectral_clusters) + 2, hypergraph.n_nodes)
        values, vectors = compute_leading_eigenpairs(
            lambda X: sign * self._multiply(X),
            rng.standard_normal((hypergraph.n_nodes, n_vectors)),
            -self._spectral_radius,
            max_iter=_WEAK_SIGNAL_SUBSPACE_ITERATIONS if is_weak else _SUBSPACE_ITERATIONS,
        )
        if n_clusters:
            if n_clusters > 1:
                yield vectors[:, : n_clusters - 1] * self._scales[:, None]
            return
        gaps = -np.diff(values[: settings.max_spectral_clusters])
        min_gap = settings.min_weak_eigengap if is_weak else settings.min_eigengap
        dimensions = [
            index + 1 for index in np.argsort(-gaps).tolist() if gaps[index] > min_gap * abs(values[index])
        ]
        max_embeddings = 4 if hypergraph.n_incidences < settings.medium_input_incidences else 2
        kurtoses = hypergraph.n_nodes * (vectors**4).sum(axis=0)
        for dimension in dimensions[:max_embeddings]:
            if kurtoses[:dimension].max() < settings.max_eigenvector_kurtosis:
                yield vectors[:, :dimension] * self._scales[:, None]


def _fit_embedding(
    problem: ClusteringProblem,
    points: FloatArray,
    affinities: Sequence[str],
    sign: int,
    is_weak: bool,
    rng: np.random.Generator,
) -> list[PartitionFit]:
    """Return the fits that start from k-means partitions of `points`."""
    hypergraph = problem.hypergraph
    n_clusters = points.shape[1] + 1
    # A weak signal gives a spherical cloud, which each restart of k-means cuts at another angle.
    n_restarts = problem.settings.kmeans_restarts if n_clusters > 2 else 1
    partitions = [_run_kmeans(points, n_clusters, rng) for _ in range(n_restarts)]
    start = select_best_fit([problem.fit_best_affinity(labels, affinities) for labels in partitions])
    fits = [_run_stochastic_em(start, affinities, rng)]
    for objective in _iter_template_objectives(hypergraph, n_clusters, sign) if is_weak else ():
        if fits[-1].is_decisive:
            break
        scores = [objective.evaluate(hypergraph.merge_clusters(labels)) for labels in partitions]
        labels = _sample_labels(
            hypergraph, objective, partitions[np.argmax(scores)], problem.settings.burn_in_sweeps, rng
        )
        fits.append(_run_stochastic_em(problem.fit_best_affinity(labels, affinities), affinities, rng))
    return fits


def _run_kmeans(points: FloatArray, n_clusters: int, rng: np.random.Generator) -> IntArray:
    # Not scipy's kmeans2, which warns of an empty cluster. Here those are expected.
    centers = points[rng.choice(len(points), n_clusters, replace=False)]
    for _ in range(_LLOYD_ITERATIONS):
        labels, _ = vq(points, centers, check_finite=False)
        sums = np.column_stack([np.bincount(labels, column, n_clusters) for column in points.T])
        centers = sums / np.maximum(np.bincount(labels, minlength=n_clusters), 1)[:, None]
    return compact_labels(labels)


def _sample_labels(
    hypergraph: CoarsenedHypergraph,
    objective: Objective,
    labels: IntArray,
    n_sweeps: int,
    rng: np.random.Generator,
) -> IntArray:
    optimizer = build_optimizer(hypergraph, objective)
    return optimizer.move_nodes(labels, rng, keep_clusters=True, max_sweeps=n_sweeps, temperature=1.0)[0]


def _run_stochastic_em(
    fit: PartitionFit, affinities: Sequence[str], rng: np.random.Generator
) -> PartitionFit:
    """Alternately sample labels and refit rates. A weak signal grows slowly, so it gets three iterations or more."""
    problem = fit.problem
    for iteration in range(problem.settings.max_sampling_iterations):
        previous = fit
        labels = _sample_labels(problem.hypergraph, fit.build_objective(), fit.labels, 2, rng)
        fit = problem.fit_best_affinity(labels, affinities)
        has_converged = fit.saving - previous.saving < problem.settings.sampling_tol * fit.cost
        if has_converged and (iteration > 1 or previous.is_decisive):
            break
    return fit


def _is_even_split(profile: Profile) -> bool:
    return len(profile) == 2 and profile[1] > 1 and profile[0] - profile[1] <= 1


def _has_part_count(n_parts: int, profile: Profile) -> bool:
    return len(profile) == n_parts < sum(profile)


_TEMPLATES: tuple[Callable[[Profile], bool], ...] = (
    _is_even_split,
    partial(_has_part_count, 2),
    partial(_has_part_count, 3),
)


def _iter_template_objectives(
    hypergraph: CoarsenedHypergraph, n_clusters: int, sign: int
) -> Iterator[TabularObjective]:
    """Yield the likelihood with ln ω = 1 on each template whose eigenvalues would have this `sign`."""
    table = get_profile_table(min(MAX_OPTIMIZED_SIZE, len(hypergraph.weight_by_size) - 1))
    probabilities = table.compute_probabilities(np.full(n_clusters, 1 / n_clusters))
    size_weights = hypergraph.weight_by_size[table.sizes]
    internal_weights = np.array([sum(j * (j - 1) for j in p) / max(sum(p) - 1, 1) for p in table.profiles])
    for is_match in _TEMPLATES:
        rewards = np.array([is_match(profile) for profile in table.profiles], dtype=np.float64)
        ratios = np.exp(rewards) / np.bincount(table.sizes, probabilities * np.exp(rewards))[table.sizes]
        if sign * (size_weights * probabilities * (ratios - 1)) @ internal_weights > 1e-6:
            yield TabularObjective(table, rewards, size_weights * ratios)
