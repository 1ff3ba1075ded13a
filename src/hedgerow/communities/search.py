"""Alternating optimization of the blockmodel's labels and rates, scored by description length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.communities.affinities import AFFINITIES
from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.labels import compact_labels, compute_code_length, count_clusters
from hedgerow.communities.leiden import build_optimizer
from hedgerow.communities.objectives import Objective, build_projection_objective
from hedgerow.communities.rates import Rates
from hedgerow.communities.settings import DEFAULT_SETTINGS, SearchSettings
from hedgerow.core.array_types import IntArray

SAVING_DECIMALS = 6
"""Savings that agree to this many decimals are tied."""


@dataclass(frozen=True, eq=False)
class ClusteringProblem:
    """The input of a search. ``shuffled`` is a degree-preserving shuffle, which corrects the bias of savings."""

    hypergraph: CoarsenedHypergraph
    shuffled: CoarsenedHypergraph | None = None
    n_clusters: int | None = None
    settings: SearchSettings = DEFAULT_SETTINGS

    @property
    def is_small(self) -> bool:
        """Whether the input is below ``settings.small_input_incidences``."""
        return self.hypergraph.n_incidences < self.settings.small_input_incidences

    @property
    def is_large(self) -> bool:
        """Whether the input is above ``settings.large_input_incidences``."""
        return self.hypergraph.n_incidences > self.settings.large_input_incidences

    def fit_affinities(self, labels: IntArray, affinities: Sequence[str]) -> list[PartitionFit]:
        """Fit each affinity to `labels`. Among several, ``"diversity"`` is kept only if it is disassortative."""
        labels = compact_labels(labels)
        merged = self.hypergraph.merge_clusters(labels)
        cost = compute_code_length(merged.node_counts)
        fits = [
            PartitionFit(self, name, labels, AFFINITIES[name].estimate_rates(merged), cost)
            for name in affinities
        ]
        return [fit for fit in fits if len(fits) == 1 or fit.affinity != "diversity" or fit.is_disassortative]

    def fit_best_affinity(self, labels: IntArray, affinities: Sequence[str]) -> PartitionFit:
        """Return the best of `fit_affinities`."""
        return select_best_fit(self.fit_affinities(labels, affinities))

    def fit_affinity(self, labels: IntArray, affinity: str) -> PartitionFit:
        """Fit one affinity to `labels`."""
        return self.fit_affinities(labels, [affinity])[0]


@dataclass(frozen=True, eq=False)
class PartitionFit:
    """Labels, and one affinity fitted to them. ``cost`` is the code length of the labels in nats."""

    problem: ClusteringProblem
    affinity: str
    labels: IntArray
    rates: Rates
    cost: float

    @cached_property
    def saving(self) -> float:
        """The reduction in description length against the configuration model in nats, corrected for bias."""
        saving = float(self.rates.savings.sum()) - self.cost
        if saving <= 0 or self.problem.shuffled is None:
            return saving
        null_rates = AFFINITIES[self.affinity].estimate_rates(
            self.problem.shuffled.merge_clusters(self.labels)
        )
        return saving - null_rates.max_bias

    @property
    def is_decisive(self) -> bool:
        """Whether the saving exceeds ``decisive_saving_ratio`` times the cost."""
        return self.saving > self.problem.settings.decisive_saving_ratio * self.cost

    @property
    def is_sufficient(self) -> bool:
        """Whether the saving exceeds ``sufficient_saving_ratio`` times the cost."""
        return self.saving > self.problem.settings.sufficient_saving_ratio * self.cost

    @property
    def is_disassortative(self) -> bool:
        """Whether there are over two clusters, and ω increases with the key at the most informative size."""
        ratios = self.rates.ratios[self.rates.sizes == self.rates.savings.argmax()]
        return count_clusters(self.labels) > 2 and bool(ratios[-1] > ratios[0])

    def build_objective(self) -> Objective:
        """Return the log-likelihood of other labels at these rates. Sizes without signal are ignored."""
        ratios = np.where(self.rates.has_signal, self.rates.smoothed_ratios, 1.0)
        return AFFINITIES[self.affinity].build_objective(self.rates, ratios)


def select_best_fit(fits: Sequence[PartitionFit]) -> PartitionFit:
    """Return the fit with the largest saving, or the first of those that are tied."""
    return max(fits, key=lambda fit: round(fit.saving, SAVING_DECIMALS))


def optimize_fit(
    fit: PartitionFit,
    rng: np.random.Generator,
    max_iter: int,
    *,
    use_prior: bool = True,
    keep_clusters: bool = False,
) -> PartitionFit:
    """Alternately optimize the labels and refit the rates, until the saving converges or cannot become positive."""
    problem = fit.problem
    tol = problem.settings.large_input_tol if problem.is_large else problem.settings.tol
    lookahead = max(problem.settings.min_lookahead_iterations, max_iter // 2)
    for _ in range(max_iter):
        if not fit.rates.savings.any():
            break
        optimizer = build_optimizer(problem.hypergraph, fit.build_objective(), use_prior=use_prior)
        if keep_clusters:
            labels, _ = optimizer.move_nodes(fit.labels, rng, keep_clusters=True)
        else:
            labels = optimizer.run_leiden(fit.labels, rng)
        previous_saving = fit.saving
        fit = select_best_fit([fit, problem.fit_affinity(labels, fit.affinity)])
        improvement = fit.saving - previous_saving
        if improvement <= tol * max(fit.cost, fit.saving) or fit.saving + lookahead * improvement < 0:
            break
    return fit


def cluster_projection(
    hypergraph: CoarsenedHypergraph, resolution: float, rng: np.random.Generator
) -> IntArray:
    """Return the labels after one iteration of Leiden on the projection."""
    return build_optimizer(hypergraph, build_projection_objective(hypergraph, resolution)).run_leiden(
        None, rng
    )


def enforce_cluster_count(
    hypergraph: CoarsenedHypergraph,
    objective: Objective,
    labels: IntArray,
    n_clusters: int,
    rng: np.random.Generator,
) -> IntArray:
    """Split clusters until there are at least `n_clusters`, merge down to that number, and move single nodes."""
    labels = compact_labels(labels)
    resolution = 1.0
    while count_clusters(labels) < n_clusters:
        resolution *= 2
        finer_labels = cluster_projection(hypergraph, resolution, rng)
        if resolution >= 4 * n_clusters:  # The projection does not split further, so use singletons.
            finer_labels = np.arange(len(labels))
        _, labels = np.unique(labels.astype(np.int64) * len(labels) + finer_labels, return_inverse=True)
    optimizer = build_optimizer(hypergraph, objective)
    return optimizer.move_nodes(optimizer.merge_to_count(labels, n_clusters, rng), rng, keep_clusters=True)[0]
