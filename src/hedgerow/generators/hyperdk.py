"""The hyper dK-series: null models that keep more and more of the structure around a node."""

from dataclasses import dataclass

import numpy as np

from hedgerow.core import labels
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.runtime.progress import track_items
from hedgerow.core.transforms import bare, drop_repeats, dual, filter_edges
from hedgerow.generators.base import Generator
from hedgerow.generators.kernels import hyperdk as kernels
from hedgerow.generators.kernels.stubs import draw_edges

MAX_REWIRING_STEPS = 10**12
"""Maximum expected number of member reads in the rewiring of one level: about twenty minutes."""


@dataclass(kw_only=True, eq=False)
class HyperDK(Generator):
    """The hyper dK-series: null models that preserve increasing amounts of local structure.

    As in published comparisons, duplicate members and empty and duplicate edges are dropped.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the samples.
    node_level : {0, 1, 2, 2.5}, default=1
        0 preserves the mean degree; 1 every degree; 2 also, approximately, the joint degrees of the pairs in an
        edge; 2.5 also, approximately, the mean redundancy of the nodes of each degree (the fraction of the pairs of
        a node's edges that have another node in common).
    edge_level : {0, 1}, default=1
        0 preserves the mean size; 1 every size.
    attempts : int, default=500
        At levels 2 and 2.5, the swaps proposed per incidence. A swap is accepted if it reduces the distance.

    References
    ----------
    Nakajima, Shudo and Masuda (2021), *Randomizing hypergraphs preserving degree correlation and local clustering*.
    """

    node_level: float = 1
    edge_level: float = 1
    attempts: int = 500

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        if self.node_level not in (0, 1, 2, 2.5) or self.edge_level not in (0, 1):
            raise InputError(
                t"{Argument('node_level')} must be 0, 1, 2 or 2.5 and {Argument('edge_level')} must be 0 or 1; "
                t"got {self.node_level} and {self.edge_level}."
            )
        check_range("attempts", self.attempts, 0)
        self.source_ = H = bare(filter_edges(H, min_size=1))
        if self.node_level >= 2:
            reads = H.sizes[H.owners] * (H.degrees[H.members] if self.node_level > 2 else 1)
            steps = 4.0 * self.attempts * reads.sum()
            check_limit(
                "steps to rewire", steps, MAX_REWIRING_STEPS, "Choose a lower level, or fewer attempts."
            )

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        indptr, members = self.incidences(rng)
        sample = Hypergraph.from_positions(indptr, members, self.source_.node_ids)
        return bare(drop_repeats(filter_edges(sample, min_size=1)))

    def incidences(self, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
        """Draw a sample before anything is dropped from it, when all that the levels preserve is exact.

        Parameters
        ----------
        rng : numpy.random.Generator
            Source of randomness.

        Returns
        -------
        indptr, members : ndarray
            The edges in CSR form, as indices of the data's nodes.
        """
        H = self.source_
        if self.node_level < 2:
            total = H.n_incidences
            active_nodes = np.flatnonzero(H.degrees)
            members = rng.permutation(H.members) if self.node_level else rng.choice(active_nodes, total)
            sizes = H.sizes if self.edge_level else np.bincount(rng.integers(H.n_edges, size=total))
            return build_indptr(sizes), members
        start = shuffle(H, random_state=rng) if self.edge_level else _assign_uniform_edges(H, rng)
        members = start.members.astype(np.int64)
        state = create_random_state(rng)
        classes = np.unique(H.degrees, return_inverse=True)[1]
        pairs = max(int((start.sizes * (start.sizes - 1)).sum()), 1)
        excess = compute_joint_degrees(start, classes) - compute_joint_degrees(H, classes)
        for _ in track_items(range(self.attempts), "Matching joint degrees"):
            kernels.match_joint_degrees(
                start.indptr, members, start.owners, classes, excess, 1 / pairs, state
            )
        if self.node_level > 2:
            return start.indptr, self._match_redundancy(start, members, classes, state)
        return start.indptr, members

    def _match_redundancy(
        self, start: Hypergraph, members: IntArray, classes: IntArray, state: IntArray
    ) -> IntArray:
        H = self.source_
        current = Hypergraph.from_positions(start.indptr, members, H.node_ids)
        excess = compute_mean_redundancy(current, classes) - compute_mean_redundancy(H, classes)
        members = current.members.astype(np.int64)
        node_incidences = np.argsort(current.members, kind="stable")
        by_class = np.argsort(classes, kind="stable")
        class_starts = build_indptr(np.bincount(classes))
        lookup_arrays = (
            H.by_node[0],
            node_incidences,
            classes,
            by_class,
            class_starts,
            _compute_pair_weights(H, classes),
        )
        for _ in track_items(range(self.attempts), "Matching redundancy"):
            kernels.match_redundancy(current.indptr, members, current.owners, *lookup_arrays, excess, state)
        return members


def compute_joint_degrees(H: Hypergraph, classes: IntArray) -> FloatArray:
    """Return the fraction of the ordered pairs of members of an edge that fall in each pair of node classes."""
    by_class = labels.build_class_indicator(classes) @ H.incidence
    pairs = (by_class @ by_class.T).toarray() - np.diag(by_class.sum(axis=1))
    return safe_divide(pairs, pairs.sum())


def compute_mean_redundancy(H: Hypergraph, classes: IntArray) -> FloatArray:
    """Return for each class the mean, over its nodes, of the fraction of their edge pairs with another common node."""
    counts = kernels.count_redundant_pairs(H.indptr, H.members, *H.by_node)
    return np.bincount(classes, counts * _compute_pair_weights(H, classes)).astype(np.float64)


def _compute_pair_weights(H: Hypergraph, classes: IntArray) -> FloatArray:
    """Return what one redundant pair of edges at each node adds to the mean of its class."""
    return safe_divide(1.0, H.degrees * (H.degrees - 1) / 2 * np.bincount(classes)[classes])


def _assign_uniform_edges(H: Hypergraph, rng: np.random.Generator) -> Hypergraph:
    """Put each node in as many distinct, uniform edges as its degree."""
    starts = np.zeros(H.n_nodes, dtype=np.int64)
    edge_indices = np.arange(H.n_edges)
    indptr = build_indptr(H.degrees)
    edges = draw_edges(indptr, edge_indices, starts, starts + H.n_edges, H.n_edges, create_random_state(rng))
    return dual(Hypergraph.from_positions(indptr, edges, edge_indices))
