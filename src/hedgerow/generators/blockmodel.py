"""Sampling from the degree-corrected hypergraph blockmodel, fitted or planted.

An edge draws its profile p with probability ∝ q_p ω(p), then a cluster for each part, then members by degree.

Chodrow, Veldt and Benson (2021), *Generative hypergraph clustering: from blockmodels to modularity*.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.communities import MAX_SCORED_SIZE, BlockModel, Profile, get_profile_table, mixing
from hedgerow.core.algorithms.components import relabel_by_size
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.alignment import align_by_id
from hedgerow.core.array_types import Array, FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_choice, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.labels import Labels, encode_labels
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.transforms import bare
from hedgerow.generators.base import Generator
from hedgerow.generators.kernels.blockmodel import fill_edges

AffinityFunction = Callable[[Profile], float]

PLANTED_SHAPES: dict[str, Callable[[Profile, int], bool]] = {
    "all-or-nothing": lambda p, _: len(p) == 1,
    "majority": lambda p, _: 2 * p[0] > sum(p),
    "two-groups": lambda p, _: len(p) == 2 and p[0] - p[1] <= 1,
    "group-number": lambda p, _: len(p) == 2,
    "diversity": lambda p, n_clusters: len(p) == min(sum(p), n_clusters) and p[0] - p[-1] <= 1,
}
"""The profiles that each planted affinity favours."""


class _ClusterSampler:
    """Draws edges from clustered nodes with degree weights θ."""

    def __init__(self, labels: IntArray, theta: FloatArray, sizes: IntArray) -> None:
        active_nodes = np.flatnonzero(theta > 0)
        labels = relabel_by_size(labels[active_nodes])
        self.nodes = active_nodes[np.argsort(labels, kind="stable")]
        self.counts = np.bincount(labels)
        self.cumulative_weights = np.append(0, np.cumsum(theta[self.nodes]))
        self.volumes = np.bincount(labels, theta[active_nodes]) / self.cumulative_weights[-1]
        self.sizes = sizes
        self.table = get_profile_table(int(sizes[sizes <= MAX_SCORED_SIZE].max(initial=1)))
        capacities = self.counts[: self.table.max_size].tolist()
        fits = [
            len(p) <= len(capacities) and all(map(int.__le__, p, capacities, strict=False))
            for p in self.table.profiles
        ]
        self.probabilities = self.table.compute_probabilities(self.volumes) * fits

    def list_profiles(self, size: int) -> tuple[list[Profile], FloatArray]:
        """Return the profiles that edges of one size can have, and their q. () stands for all the others."""
        if size > self.table.max_size:
            single_cluster_probability = float((self.volumes[self.counts >= size] ** size).sum())
            return (
                (
                    [(size,), ()],
                    np.array([single_cluster_probability, max(1 - single_cluster_probability, 0)]),
                )
                if single_cluster_probability
                else ([()], np.ones(1))
            )
        profile_numbers = np.flatnonzero((self.table.sizes == size) & (self.probabilities > 0))
        return [self.table.profiles[number] for number in profile_numbers], self.probabilities[
            profile_numbers
        ]

    def compute_distributions(self, omega: AffinityFunction) -> dict[int, FloatArray]:
        """Return for each size the unnormalized probability of each of its profiles under an affinity."""
        distributions = {}
        for size in np.unique(self.sizes).tolist():
            candidates, probabilities = self.list_profiles(size)
            ratios = np.array([omega(p or (size - 1, 1)) for p in candidates], dtype=np.float64)
            if not (np.isfinite(ratios) & (ratios >= 0)).all():
                raise InputError(f"The affinity must be finite and at least 0, and is not at size {size}.")
            distributions[size] = probabilities * ratios if probabilities @ ratios > 0 else probabilities
        return distributions

    def compute_planted_distributions(self, affinity: str, fraction: float) -> dict[int, FloatArray]:
        """Return the same, if a `fraction` of the edges has the affinity's shape and the rest ignore the clusters."""
        check_choice("affinity", affinity, PLANTED_SHAPES)
        check_range("share", fraction, 0, 1)
        shaped_weights = self.compute_distributions(lambda p: PLANTED_SHAPES[affinity](p, len(self.counts)))
        return {
            size: fraction * shaped_weights[size] / shaped_weights[size].sum()
            + (1 - fraction) * null_weights / null_weights.sum()
            for size, null_weights in self.compute_distributions(lambda _: 1).items()
        }

    def draw_members(self, distributions: Mapping[int, FloatArray], rng: np.random.Generator) -> IntArray:
        """Return the members of one edge of each of the sizes."""
        profile_indices = np.zeros(len(self.sizes), dtype=np.int64)
        all_profiles = list[Profile]()
        for size, probabilities in distributions.items():
            edges = np.flatnonzero(self.sizes == size)
            profile_indices[edges] = len(all_profiles) + rng.choice(
                len(probabilities), len(edges), p=probabilities / probabilities.sum()
            )
            all_profiles += self.list_profiles(size)[0]
        part_sizes = np.array(
            [part_size for profile in all_profiles for part_size in profile], dtype=np.int64
        )
        powers = np.zeros((part_sizes.max(initial=0) + 1, len(self.counts) + 1))
        for part_size in np.unique(part_sizes).tolist():
            eligible_volumes = self.volumes * (self.counts >= part_size)
            powers[part_size, 1:] = np.cumsum(
                safe_divide(eligible_volumes, eligible_volumes.max()) ** part_size
            )
        members = np.zeros(self.sizes.sum(), dtype=np.int64)
        profile_indptr = build_indptr(np.array([*map(len, all_profiles)]))
        clusters = powers, self.volumes, self.counts, build_indptr(self.counts), self.cumulative_weights
        fill_edges(
            build_indptr(self.sizes),
            profile_indices,
            profile_indptr,
            part_sizes,
            *clusters,
            members,
            create_random_state(rng),
        )
        return self.nodes[members]


def _build_labeled_hypergraph(
    sizes: IntArray, members: IntArray, node_ids: Array, labels: IntArray
) -> Hypergraph:
    return Hypergraph.from_positions(build_indptr(sizes), members, node_ids, node_attrs={"cluster": labels})


def planted(
    n_nodes: int,
    n_clusters: int,
    edges: Mapping[int, int],
    *,
    affinity: str | AffinityFunction = "all-or-nothing",
    share: float = 0.8,
    theta: ArrayLike | None = None,
    random_state: RandomStateLike = None,
) -> Hypergraph:
    """Draw a hypergraph with planted clusters of equal size.

    For edges of more than 25 members, the affinity decides only whether they lie in one cluster. Costs
    O(incidences × log nodes).

    Parameters
    ----------
    n_nodes : int
        Number of nodes.
    n_clusters : int
        Number of clusters.
    edges : mapping of int to int
        The number of edges of each size.
    affinity : str or callable, default="all-or-nothing"
        ``"all-or-nothing"``, ``"majority"``, ``"two-groups"``, ``"group-number"`` or ``"diversity"``; or a function
        ω of an edge's profile, the decreasing tuple of its member counts per cluster.
    share : float, default=0.8
        With a named affinity, the fraction of edges that have its shape. The rest ignore the clusters.
    theta : array-like of shape (n_nodes,), optional
        Weights to which the expected degrees are proportional. Default: equal.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Hypergraph
        The clusters are its node attribute ``cluster``.

    Raises
    ------
    InputError
        If a count, size or weight is out of range, or the affinity is unknown, negative or infinite.

    Examples
    --------
    >>> H = planted(6, 3, {3: 50}, affinity="diversity", share=1, random_state=0)
    >>> {len(set(H.node_attrs["cluster"][edge])) for edge in H.to_edges()}
    {3}
    """
    check_range("n_clusters", n_clusters, 1, n_nodes)
    if theta is not None:
        theta = align_by_id(np.arange(n_nodes), theta, name="theta", level="node")
    weights = np.ones(n_nodes) if theta is None else np.asarray(theta, dtype=np.float64)
    if weights.shape != (n_nodes,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"theta needs a finite weight of 0 or more for each of the {n_nodes:,} nodes.")
    check_range("sum(edges.values())", sum(edges.values()), 1)
    for size, edge_count in edges.items():
        check_range("each key of edges", size, 1, int(np.count_nonzero(weights)))
        check_range(f"edges[{size}]", edge_count, 0)
    rng = np.random.default_rng(random_state)
    labels = rng.permutation(n_nodes) % n_clusters
    sizes = np.repeat(list(edges), list(edges.values()))
    blocks = _ClusterSampler(labels, weights, sizes)
    distributions = (
        blocks.compute_planted_distributions(affinity, share)
        if isinstance(affinity, str)
        else blocks.compute_distributions(affinity)
    )
    return _build_labeled_hypergraph(
        sizes, blocks.draw_members(distributions, rng), np.arange(n_nodes), labels
    )


@dataclass(kw_only=True, eq=False)
class BlockSampler(Generator):
    """Blockmodel sampler: preserves the sizes, approximately the degrees, and how edges mix the clusters.

    Samples have the node attribute ``cluster``.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    affinity : str, default="auto"
        As for `hedgerow.communities.BlockModel`.
    n_clusters : int, optional
        As for `hedgerow.communities.BlockModel`.
    labels : mapping or sequence, optional
        A known class for each node, used instead of detecting communities.
    plant : float, optional
        Fit only degrees and sizes: assign the nodes to `n_clusters` (default 2) random clusters, and give this
        fraction of the edges the shape of the affinity, as in `planted`.
    microcanonical : bool, default=False
        Preserve exactly every degree and size and each edge's member count per cluster: those of the data or, with
        `plant`, of one planted draw. Members are swapped within their clusters.

    Attributes
    ----------
    labels_ : ndarray of shape (n_nodes,)
        The cluster of each node.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2, 3], [1, 2], [3, 4], [4, 5, 6], [5, 6]])
    >>> BlockSampler(microcanonical=True, random_state=0).fit(H).sample().degrees.tolist()
    [2, 2, 2, 2, 2, 2]
    """

    affinity: str = "auto"
    n_clusters: int | None = None
    labels: Labels | None = None
    plant: float | None = None
    microcanonical: bool = False

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        self.source_ = H = bare(H)
        self.labels_ = self._assign_labels(H, rng)
        self._is_shared = H.sizes[H.owners] > 1
        if not self._is_shared.any() or (self.microcanonical and self.plant is None):
            return
        theta = np.bincount(H.members, self._is_shared, H.n_nodes).astype(np.float64)
        self._sampler = _ClusterSampler(self.labels_, theta, H.sizes[H.sizes > 1])
        if self.plant is None:
            is_free = self.affinity.endswith(("projection", "-modularity"))
            self.mixing_ = mixing(H, self.labels_, affinity="auto" if is_free else self.affinity)[0]
            self._distributions = self._sampler.compute_distributions(self.mixing_.ratio)
        else:
            self._distributions = self._sampler.compute_planted_distributions(
                self.affinity.replace("auto", "all-or-nothing"), self.plant
            )
            if self.microcanonical:
                self.source_ = H.from_positions(H.indptr, self._draw_canonical(rng), H.node_ids)

    def _assign_labels(self, H: Hypergraph, rng: np.random.Generator) -> IntArray:
        if self.labels is not None:
            return relabel_by_size(encode_labels(H, self.labels)[0])
        if self.plant is not None:
            cluster_count = min(2, H.n_nodes) if self.n_clusters is None else self.n_clusters
            check_range("n_clusters", cluster_count, 1, H.n_nodes)
            return rng.permutation(H.n_nodes) % cluster_count
        if H.sizes.max() < 2:
            return np.zeros(H.n_nodes, dtype=np.int64)
        return (
            BlockModel(
                affinity=self.affinity, n_clusters=self.n_clusters, test_structure=False, random_state=rng
            )
            .fit(H)
            .labels_
        )

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        members = self._draw_microcanonical(rng) if self.microcanonical else self._draw_canonical(rng)
        return _build_labeled_hypergraph(self.source_.sizes, members, self.source_.node_ids, self.labels_)

    def _draw_canonical(self, rng: np.random.Generator) -> IntArray:
        members = self.source_.members.copy()
        is_shared = self._is_shared
        members[~is_shared] = rng.choice(members[~is_shared], np.count_nonzero(~is_shared))
        if is_shared.any():
            members[is_shared] = self._sampler.draw_members(self._distributions, rng)
        return members

    def _draw_microcanonical(self, rng: np.random.Generator) -> IntArray:
        """Shuffle each cluster's parts of the edges, as a hypergraph of their own."""
        H = self.source_
        members = self.source_.members.copy()
        clusters = self.labels_[H.members]
        order = np.argsort(clusters, kind="stable")
        starts = build_indptr(np.bincount(clusters))
        for start, stop in zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True):
            incidences = order[start:stop]
            if len(incidences) > 1 and H.owners[incidences[0]] != H.owners[incidences[-1]]:
                nodes, local_members = np.unique(members[incidences], return_inverse=True)
                sizes = np.unique(H.owners[incidences], return_counts=True)[1]
                subhypergraph = Hypergraph.from_positions(build_indptr(sizes), local_members, nodes)
                members[incidences] = nodes[shuffle(subhypergraph, random_state=rng).members]
        return members
