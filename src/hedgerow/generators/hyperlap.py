"""Chung-Lu, and HyperLap, which runs it within nested blocks of nodes.

Lee, Choe and Shin, "How do hyperedges overlap in real-world hypergraphs?", WWW 2021.
"""

from dataclasses import dataclass

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.hash_table import create_hash_table
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.limits import MAX_PAIRS, check_limit
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices
from hedgerow.core.transforms import bare, filter_edges
from hedgerow.generators.base import Generator
from hedgerow.generators.kernels.hyperlap import compute_homogeneities
from hedgerow.generators.kernels.stubs import draw_edges


class NodeHierarchy:
    """The non-isolated nodes in random order. Level l splits them into 2^l consecutive blocks."""

    def __init__(self, degrees: IntArray, rng: np.random.Generator) -> None:
        self.rng = rng
        self.n_nodes = len(degrees)
        self.order = rng.permutation(np.flatnonzero(degrees))
        self.stubs = np.repeat(self.order, degrees[self.order])
        self.stub_starts = build_indptr(degrees[self.order])

    def count_eligible_blocks(self, sizes: IntArray, levels: IntArray) -> IntArray:
        """Return for each edge the number of blocks of its level that can hold it. They are the first ones."""
        min_size, remainder = np.divmod(len(self.order), 2**levels)
        return np.where(sizes <= min_size, 2**levels, np.where(sizes == min_size + 1, remainder, 0))

    def draw_members(self, sizes: IntArray, levels: IntArray) -> IntArray:
        """Return the members of edges of these sizes, each drawn by degree within one block of its level."""
        blocks = self.rng.integers(self.count_eligible_blocks(sizes, levels))
        min_size, remainder = np.divmod(len(self.order), 2**levels)
        starts, stops = (
            self.stub_starts[block * min_size + np.minimum(block, remainder)]
            for block in (blocks, blocks + 1)
        )
        members: IntArray = draw_edges(
            build_indptr(sizes), self.stubs, starts, stops, self.n_nodes, create_random_state(self.rng)
        )
        return members


@dataclass(kw_only=True, eq=False)
class ChungLu(Generator):
    """The Chung-Lu model: for each real size, draws that many distinct nodes in proportion to their degrees.

    Sizes are exact. Degrees are approximate: hubs fall short, and some rare nodes end up isolated. Costs
    O(incidences).

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the samples.
    """

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        self.source_ = bare(H)

    def _draw_levels(self, hierarchy: NodeHierarchy) -> IntArray:
        return np.zeros(self.source_.n_edges, dtype=np.int64)

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        H = self.source_
        hierarchy = NodeHierarchy(H.degrees, rng)
        return Hypergraph.from_positions(
            H.indptr, hierarchy.draw_members(H.sizes, self._draw_levels(hierarchy)), H.node_ids
        )


@dataclass(kw_only=True, eq=False)
class HyperLap(ChungLu):
    """Chung-Lu within the blocks of a random hierarchy of the nodes. Edges of size 1 are dropped.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the samples.
    n_levels : int, default=5
        Depth of the hierarchy, from 1 to 31. Each edge is drawn within a block of a uniformly drawn level.

    References
    ----------
    Lee, Choe and Shin (2021), *How do hyperedges overlap in real-world hypergraphs?*
    """

    n_levels: int = 5

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        check_range("n_levels", self.n_levels, 1, 31)
        self.source_ = _drop_singleton_edges(H, "HyperLap")

    def _draw_levels(self, hierarchy: NodeHierarchy) -> IntArray:
        # Rejection sampling of (level, block) weights a level by its fraction of eligible blocks.
        levels = np.arange(self.n_levels)
        weights = (hierarchy.count_eligible_blocks(self.source_.sizes[:, None], levels) / 2**levels).cumsum(
            axis=1
        )
        drawn_levels: IntArray = (weights <= hierarchy.rng.random((len(weights), 1)) * weights[:, -1:]).sum(
            axis=1
        )
        return drawn_levels


@dataclass(kw_only=True, eq=False)
class HyperLapPlus(ChungLu):
    """`HyperLap` with the levels fitted to the homogeneity of the real edges. Edges of size 1 are dropped.

    An edge's homogeneity is the mean co-occurrence count of its pairs. Starting from Chung-Lu, edges move one level
    down, 5% at a time, while that lowers the Kolmogorov-Smirnov distance between the real and generated
    homogeneities.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.

    Attributes
    ----------
    levels_ : ndarray of shape (n_edges,)
        The level of each edge.
    distances_ : list of float
        The distance at the start, and after each level that lowered it.
    """

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        self.source_ = H = _drop_singleton_edges(H, "HyperLap+")
        pairs = int((H.sizes * (H.sizes - 1) // 2).sum())
        check_limit(
            "pairs of members", pairs, MAX_PAIRS // 8, "Leave out the largest groups, or use hyperlap."
        )
        table = create_hash_table(min(pairs, H.n_nodes**2 // 2))

        def sort_homogeneities(members: IntArray) -> FloatArray:
            table.fill(0)
            homogeneities: FloatArray = compute_homogeneities(H.indptr, members, table)
            return np.sort(homogeneities)

        real = sort_homogeneities(H.members.astype(np.int64))
        hierarchy = NodeHierarchy(H.degrees, rng)
        self.levels_ = np.zeros(H.n_edges, dtype=np.int64)
        best = hierarchy.draw_members(H.sizes, self.levels_)
        self.distances_ = [_compute_ks_distance(real, sort_homogeneities(best))]
        for level in range(1, len(hierarchy.order).bit_length() - 1):
            members = best.copy()
            levels = self.levels_.copy()
            min_distance = self.distances_[-1]
            has_capacity = hierarchy.count_eligible_blocks(H.sizes, np.full(H.n_edges, level)) > 0
            for batch in np.array_split(
                rng.permutation(np.flatnonzero(has_capacity & (levels == level - 1))), 20
            ):
                levels[batch] = level
                members[gather_row_indices(H.indptr, batch)] = hierarchy.draw_members(
                    H.sizes[batch], levels[batch]
                )
                if (distance := _compute_ks_distance(real, sort_homogeneities(members))) < min_distance:
                    best = members.copy()
                    self.levels_ = levels.copy()
                    min_distance = distance
            if min_distance == self.distances_[-1]:
                break
            self.distances_.append(min_distance)

    def _draw_levels(self, hierarchy: NodeHierarchy) -> IntArray:
        return self.levels_


def _drop_singleton_edges(H: Hypergraph, model: str) -> Hypergraph:
    H.require_edges(model, min_size=2)
    return bare(filter_edges(H, min_size=2))


def _compute_ks_distance(first: FloatArray, second: FloatArray) -> float:
    """Return the Kolmogorov-Smirnov distance of two sorted samples of equal length, exactly in multiples of 1/n."""
    points = np.concatenate([first, second])
    differences = np.searchsorted(first, points, side="right") - np.searchsorted(second, points, side="right")
    return float(np.abs(differences).max() / len(first))
