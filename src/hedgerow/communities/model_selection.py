"""The initializations of the blockmodel, and the unsupervised choice between it and the projection."""

from collections.abc import Iterator, Sequence

import numpy as np

from hedgerow.communities.affinities import ALL_OR_NOTHING
from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.labels import compact_labels, compute_adjusted_rand_index
from hedgerow.communities.modularities import optimize_modularity
from hedgerow.communities.objectives import build_modularity_objective, build_projection_objective
from hedgerow.communities.search import (
    SAVING_DECIMALS,
    ClusteringProblem,
    PartitionFit,
    cluster_projection,
    enforce_cluster_count,
    optimize_fit,
    select_best_fit,
)
from hedgerow.communities.spectral_initialization import fit_from_spectrum
from hedgerow.core.array_types import IntArray
from hedgerow.core.runtime.parallel import map_lazily, parallel_map

AUTO_AFFINITIES = (ALL_OR_NOTHING, "diversity", "group-number", "two-groups", "majority")
"""The affinities that ``"auto"`` fits. A tie goes to the earlier one."""


def fit_modularity(
    problem: ClusteringProblem,
    hypergraph: CoarsenedHypergraph,
    kind: str,
    affinities: Sequence[str],
    rng: np.random.Generator,
) -> PartitionFit:
    """Maximize a modularity of `hypergraph`, and fit the best of `affinities` to the labels on `problem`."""
    objective = build_modularity_objective(hypergraph, kind)
    labels = optimize_modularity(hypergraph, objective, rng)
    if problem.n_clusters:
        labels = enforce_cluster_count(hypergraph, objective, labels, problem.n_clusters, rng)
    return problem.fit_best_affinity(labels, affinities)


def fit_blockmodel(
    problem: ClusteringProblem,
    projection_labels: IntArray,
    affinities: Sequence[str],
    rng: np.random.Generator,
) -> PartitionFit:
    """Return the best fit found with any of `affinities`."""
    fit = _fit_assortative(problem, projection_labels, rng)
    if tuple(affinities) != (ALL_OR_NOTHING,):
        is_requested = len(affinities) == 1
        starts = [problem.fit_best_affinity(labels, affinities) for labels in (fit.labels, projection_labels)]
        fit = select_best_fit(starts)
        if fit.affinity != ALL_OR_NOTHING and (is_requested or fit.saving > 0):
            if is_requested or problem.is_small:
                fit = select_best_fit(
                    parallel_map(_warm_up_fit, zip(starts, rng.spawn(len(starts)), strict=True))
                )
            fit = optimize_fit(fit, rng, problem.settings.max_iterations)
        spectral_fit = fit_from_spectrum(fit, affinities, rng)
        if spectral_fit is not None and spectral_fit.saving > 0:
            fit = select_best_fit([fit, spectral_fit])
    if problem.n_clusters:
        labels = enforce_cluster_count(
            problem.hypergraph, fit.build_objective(), fit.labels, problem.n_clusters, rng
        )
        fit = problem.fit_best_affinity(labels, affinities)
        fit = optimize_fit(fit, rng, problem.settings.max_iterations, keep_clusters=True)
    return problem.fit_best_affinity(fit.labels, affinities)


def select_model(
    problem: ClusteringProblem, rng: np.random.Generator
) -> tuple[PartitionFit, PartitionFit | None]:
    """Return the projection's fit, and the best blockmodel if it is preferable.

    On sparse or hierarchical data, a higher likelihood often means many tiny clusters or one giant cluster. So the
    blockmodel must reduce the description length, and must also be stable across restarts.
    """
    generators = [rng] if problem.is_large else [rng, *rng.spawn(1)]
    runs = map_lazily(_fit_both_models, generators, problem)
    projection_fit, fit = next(runs)
    return projection_fit, _accept_if_stable(fit, projection_fit, runs)


def _fit_both_models(
    rng: np.random.Generator, problem: ClusteringProblem
) -> tuple[PartitionFit, PartitionFit]:
    projection_fit = fit_modularity(problem, problem.hypergraph, "projection", AUTO_AFFINITIES, rng)
    return projection_fit, fit_blockmodel(problem, projection_fit.labels, AUTO_AFFINITIES, rng)


def _accept_if_stable(
    fit: PartitionFit, projection_fit: PartitionFit, restarts: Iterator[tuple[PartitionFit, PartitionFit]]
) -> PartitionFit | None:
    settings = fit.problem.settings
    if fit.saving <= 0 or fit.saving < projection_fit.saving - 10.0**-SAVING_DECIMALS:
        return None
    is_same_partition = compute_adjusted_rand_index(fit.labels, projection_fit.labels) == 1
    if is_same_partition or (fit.is_decisive and projection_fit.saving <= 0):
        return fit
    if (restart := next(restarts, None)) is None:
        loses_clusters = _is_coarser(fit, projection_fit) and projection_fit.is_decisive
        return fit if fit.is_sufficient and not loses_clusters else None

    second_projection_fit, second_fit = restart
    stability = compute_adjusted_rand_index(fit.labels, second_fit.labels)
    projection_stability = compute_adjusted_rand_index(projection_fit.labels, second_projection_fit.labels)
    fit = select_best_fit([fit, second_fit])
    # Modularity has a resolution limit and merges too much, so a finer fit is more credible than a coarser one.
    if _is_coarser(fit, projection_fit):
        margin = (
            settings.coarser_stability_margin if projection_fit.is_decisive else settings.stability_margin
        )
    else:
        margin = settings.decisive_stability_margin if fit.is_decisive else settings.stability_margin
    return fit if stability - projection_stability > margin else None


def _is_coarser(fit: PartitionFit, projection_fit: PartitionFit) -> bool:
    problem = fit.problem
    return (
        problem.n_clusters is None and fit.cost <= problem.settings.coarser_cost_ratio * projection_fit.cost
    )


def _fit_assortative(
    problem: ClusteringProblem, projection_labels: IntArray, rng: np.random.Generator
) -> PartitionFit:
    """Return the best all-or-nothing fit, initialized from the projection at several resolutions."""
    settings = problem.settings
    fine_resolution = max(
        settings.min_fine_resolution, _estimate_resolution(problem.hypergraph, projection_labels)
    )
    resolutions = (1, 4, 2, 2 * fine_resolution) if problem.is_small else (1, fine_resolution)
    tasks = zip(resolutions, rng.spawn(len(resolutions)), strict=True)
    starts = parallel_map(_initialize_at_resolution, tasks, problem, projection_labels)
    is_medium = not problem.is_small and not problem.is_large
    if is_medium and select_best_fit(starts).saving <= 0 < _estimate_final_saving(starts[1]):
        starts.append(_initialize_at_resolution((fine_resolution / 2, rng), problem, projection_labels))

    best_start = select_best_fit(starts)
    best_fine_start = select_best_fit(starts[1:])
    finalists = [best_start] if best_start.saving > 0 else []
    if best_fine_start not in finalists and _estimate_final_saving(best_fine_start) > max(
        best_start.saving, 0
    ):
        finalists.append(best_fine_start)
    fits = [optimize_fit(start, rng, settings.final_iterations) for start in finalists]
    # A fit with saving <= 0 usually consists of many tiny clusters, so fall back on resolution 1.
    return select_best_fit([fit for fit in fits if fit.saving > 0] or starts[:1])


def _initialize_at_resolution(
    task: tuple[float, np.random.Generator], problem: ClusteringProblem, projection_labels: IntArray
) -> PartitionFit:
    resolution, rng = task
    if resolution == 1:
        return _warm_up_fit((problem.fit_affinity(projection_labels, ALL_OR_NOTHING), rng))
    fit = problem.fit_affinity(cluster_projection(problem.hypergraph, resolution, rng), ALL_OR_NOTHING)
    # The prior would trap a poor initialization, so the likelihood alone first finds the informative sizes.
    fit = optimize_fit(fit, rng, problem.settings.warm_up_iterations, use_prior=False)
    return optimize_fit(fit, rng, max_iter=1)


def _warm_up_fit(task: tuple[PartitionFit, np.random.Generator]) -> PartitionFit:
    fit, rng = task
    return optimize_fit(fit, rng, fit.problem.settings.warm_up_iterations)


def _estimate_final_saving(fine_start: PartitionFit) -> float:
    return fine_start.saving + fine_start.problem.settings.expected_cost_reduction * fine_start.cost


def _estimate_resolution(hypergraph: CoarsenedHypergraph, labels: IntArray) -> float:
    """Return the resolution at which modularity equals the planted-partition likelihood of `labels` (Newman, 2016)."""
    merged = hypergraph.merge_clusters(compact_labels(labels))
    internal_fraction = (
        2 * build_projection_objective(hypergraph, 0).evaluate(merged) / hypergraph.total_degree
    )
    expected_fraction = float(merged.volumes @ merged.volumes)
    if not expected_fraction + 1e-6 < internal_fraction < 1 - 1e-6:
        return 1.0
    internal_rate = internal_fraction / expected_fraction
    external_rate = (1 - internal_fraction) / (1 - expected_fraction)
    return float((internal_rate - external_rate) / np.log(internal_rate / external_rate))
