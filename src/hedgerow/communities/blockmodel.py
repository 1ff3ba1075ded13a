"""The degree-corrected hypergraph blockmodel, with the graph projection as its baseline."""

from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.communities.affinities import ALL_OR_NOTHING
from hedgerow.communities.base import Clusterer
from hedgerow.communities.coarsening import CoarsenedHypergraph, build_finest_level
from hedgerow.communities.labels import (
    check_cluster_count,
    compact_labels,
    compute_adjusted_rand_index,
    count_clusters,
    expand_labels,
    restore_hubs,
)
from hedgerow.communities.likelihood import SizeEffects
from hedgerow.communities.methods import AFFINITY_NAMES
from hedgerow.communities.model_selection import AUTO_AFFINITIES, fit_blockmodel, fit_modularity, select_model
from hedgerow.communities.preprocessing import (
    build_scaled_level,
    compress_weights,
    remove_hubs,
    take_linking_edges,
)
from hedgerow.communities.search import SAVING_DECIMALS, ClusteringProblem, PartitionFit
from hedgerow.communities.settings import DEFAULT_SETTINGS, SearchSettings
from hedgerow.communities.significance import NO_STRUCTURE_MESSAGE, detect_structure, shuffle_members
from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import check_choice, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.parallel import workers
from hedgerow.core.runtime.progress import track_stage

_NATS_PER_BIT = float(np.log(2))
_MIN_EQUIVALENT_ARI = 0.98
"""Two partitions with at least this adjusted Rand index are reported as the same."""


@dataclass(frozen=True)
class Verdict(HTMLReprMixin):
    """The comparison of the blockmodel's communities with those of the projection.

    Parameters
    ----------
    groups_matter : bool
        Whether the labels differ from the projection's and describe the data better.
    agreement : float
        The adjusted Rand index of the two labelings.
    bits_gained : float
        The reduction in description length against the projection's labels.
    text : str
        The conclusion, in one plain sentence.
    """

    groups_matter: bool
    agreement: float
    bits_gained: float
    text: str

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            The fields by name.
        """
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            One row, with a column for each field.
        """
        return pl.DataFrame([self.to_dict()])


@dataclass(kw_only=True, eq=False)
class BlockModel(Clusterer):
    """Find communities, and their number, with the degree-corrected hypergraph blockmodel.

    An edge is ω(p) times as likely as its members' degrees alone would make it, where the profile p counts its
    members in each cluster. Labels and ω are optimized alternately, and scored by description length.

    Edge weights count as duplicates do, and only their ratios matter; ``"auto"`` compresses very uneven ones. Hubs
    are excluded from the fit and join the largest cluster. Edges of one member are ignored, and an isolated node is
    a singleton. A sweep costs O(incidences × clusters in an edge).

    Parameters
    ----------
    affinity : str, default="auto"
        What ω depends on. ``"auto"`` fits ``"all-or-nothing"``, ``"diversity"``, ``"group-number"``,
        ``"two-groups"`` and ``"majority"``, and falls back on ``"projection"`` (Leiden on the clique projection)
        if the best of them is unstable. The clustering guide lists the others.
    n_clusters : int, optional
        The number of clusters. Isolated nodes then join the largest. Default: inferred.
    random_state : int or numpy.random.Generator, optional
        Seed of the search and of the shuffles.
    n_jobs : int, optional
        Number of threads. Default: the value set by `hedgerow.workers`.
    test_structure : bool, default=True
        Whether to test the communities against degree-preserving shuffles. The labels do not depend on it.
    settings : SearchSettings, default=SearchSettings()
        The thresholds of the search.

    Attributes
    ----------
    labels_ : ndarray of shape (n_nodes,)
        The cluster of each node. Cluster 0 is the largest.
    n_clusters_ : int
        The number of clusters.
    has_structure_ : bool or None
        Whether the communities are significant. None if `test_structure` is False.
    affinity_ : str
        The affinity that gave the labels.
    projection_labels_ : ndarray of shape (n_nodes,)
        The baseline: the clusters of the projection at resolution 1.
    size_effects_ : SizeEffects
        The assortativity of each edge size at ``labels_``.
    verdict_ : Verdict
        The comparison of ``labels_`` with ``projection_labels_``.
    bits_saved_ : dict of str to float
        For each affinity tried, best first, its reduction in description length at ``labels_``.

    References
    ----------
    Chodrow, Veldt and Benson (2021), *Generative hypergraph clustering: from blockmodels to modularity*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2, 3], [2, 3, 4], [1, 4], [4, 5], [5, 6, 7], [6, 7]])
    >>> BlockModel(random_state=0).fit_predict(H).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """

    affinity: str = "auto"
    n_clusters: int | None = None
    random_state: RandomStateLike = None
    n_jobs: int | None = None
    test_structure: bool = True
    settings: SearchSettings = field(default=DEFAULT_SETTINGS, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Summarize the fit.

        Returns
        -------
        dict
            ``has_structure``, ``clusters``, ``affinity``, ``bits_saved``, ``verdict`` and ``sizes``.
        """
        return super().to_dict() | {
            "affinity": self.affinity_,
            "bits_saved": self.bits_saved_,
            "verdict": self.verdict_.to_dict(),
            **self.size_effects_.to_dict(),
        }

    @property
    def _modularity_kind(self) -> str | None:
        is_modularity = self.affinity.endswith(("-modularity", "projection"))
        return self.affinity.removesuffix("-modularity") if is_modularity else None

    @property
    def _scored_affinities(self) -> tuple[str, ...]:
        if self.affinity == "auto":
            return AUTO_AFFINITIES
        return (ALL_OR_NOTHING,) if self._modularity_kind else (self.affinity,)

    def _fit(self, H: Hypergraph) -> None:
        check_choice("affinity", self.affinity, AFFINITY_NAMES)
        original, is_linked = build_finest_level(H)
        check_cluster_count(H, self.n_clusters)
        rng = np.random.default_rng(self.random_state)
        # Drawing from a copy keeps the search's random stream independent of the number of shuffles.
        null_rng = np.random.default_rng(deepcopy(rng).integers(2**63))
        H, is_kept = remove_hubs(take_linking_edges(H), self.n_clusters or 1)
        if self.affinity == "auto":
            H = compress_weights(H, null_rng)

        # Duplicates come in bursts, so a few edges can dominate. The baseline gets the counts unchanged.
        undamped = build_scaled_level(H)
        is_bursty = undamped.weights.sum() < self.settings.min_effective_fraction * len(undamped.weights)
        exponent = 0.5 if self.affinity == "auto" and is_bursty else 1.0
        problem = ClusteringProblem(
            hypergraph=undamped if exponent == 1 else build_scaled_level(H, exponent),
            shuffled=build_scaled_level(shuffle_members(H, null_rng), exponent),
            n_clusters=self.n_clusters and min(self.n_clusters, undamped.n_nodes),
            settings=self.settings,
        )
        with workers(self.n_jobs), track_stage("Finding communities"):
            fit, baseline = self._search_partitions(problem, undamped, rng)
            self.has_structure_ = (
                detect_structure(H, [fit, baseline], null_rng, exponent) if self.test_structure else None
            )

        is_active = H.degrees > 0
        self.labels_ = restore_hubs(expand_labels(fit.labels, is_active, self.n_clusters), is_kept)
        self.projection_labels_ = restore_hubs(
            expand_labels(baseline.labels, is_active, self.n_clusters), is_kept
        )
        self.affinity_ = self.affinity
        if self.affinity == "auto":
            self.affinity_ = "projection" if fit is baseline else fit.affinity
        self.size_effects_ = SizeEffects.of(original.merge_clusters(compact_labels(self.labels_[is_linked])))
        fits = problem.fit_affinities(fit.labels, self._scored_affinities)
        fits.sort(key=lambda each: -round(each.saving, SAVING_DECIMALS))
        self.bits_saved_ = {each.affinity: each.saving / _NATS_PER_BIT for each in fits}
        self.verdict_ = self._compare_with_baseline(fit, baseline)

    def _search_partitions(
        self, problem: ClusteringProblem, undamped: CoarsenedHypergraph, rng: np.random.Generator
    ) -> tuple[PartitionFit, PartitionFit]:
        """Return the selected fit and the projection's, which may be the same object."""
        affinities = self._scored_affinities
        if self.affinity == "auto" and problem.hypergraph is undamped:
            baseline, fit = select_model(problem, rng)
            return fit or baseline, baseline
        baseline = fit_modularity(problem, undamped, "projection", affinities, rng)
        if self.affinity == "auto":
            return select_model(problem, rng)[1] or baseline, baseline
        if self.affinity == "projection":
            return baseline, baseline
        if self._modularity_kind:
            return fit_modularity(problem, undamped, self._modularity_kind, affinities, rng), baseline
        return fit_blockmodel(problem, baseline.labels, affinities, rng), baseline

    def _compare_with_baseline(self, fit: PartitionFit, baseline: PartitionFit) -> Verdict:
        agreement = compute_adjusted_rand_index(fit.labels, baseline.labels)
        bits_gained = (fit.saving - baseline.saving) / _NATS_PER_BIT
        is_noise = self.has_structure_ is False
        is_better = not is_noise and agreement < _MIN_EQUIVALENT_ARI and bits_gained > 0 and fit.saving > 0
        count = counted(count_clusters(fit.labels), "community", "communities")
        baseline_count = counted(count_clusters(baseline.labels), "community", "communities")
        if is_noise:
            text = NO_STRUCTURE_MESSAGE
        elif self.affinity == "projection":
            text = "Only pairs were looked at."
        elif is_better and count != baseline_count:
            text = (
                f"Whole groups show {count} where pairs show {baseline_count}, and describe the data better."
            )
        elif is_better:
            text = f"Whole groups and pairs both show {count}, but the groups place members better."
        elif agreement >= _MIN_EQUIVALENT_ARI and fit is not baseline:
            text = "Whole groups show much the same communities as pairs do."
        else:
            text = "Whole groups show no reliable communities beyond those that pairs show."
        return Verdict(is_better, agreement, bits_gained, text)
