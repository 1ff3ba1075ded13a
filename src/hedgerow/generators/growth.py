"""Models in which nodes arrive one by one, each bringing some edges.

Do, Yoon, Hooi and Shin, "Structural patterns and generative models of real-world hypergraphs", KDD 2020.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import gammaln

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import filter_nodes
from hedgerow.generators.base import Generator
from hedgerow.generators.kernels import growth as kernels


@dataclass(kw_only=True, eq=False)
class Growth(Generator):
    """Base class of the growth models. It fits the sizes, and for each node the edges in which it arrives last.

    Integer ids are taken as the order of arrival; otherwise it is the node order. A sample has its own nodes and
    about as many edges as the data, and costs O(incidences).
    """

    _has_arrival_order: ClassVar[bool] = True

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        H = filter_nodes(H, min_degree=1)
        arrival = np.arange(H.n_nodes) if H.node_ids.dtype == object else H.node_ids.argsort().argsort()
        last = np.maximum.reduceat(arrival[H.members], H.indptr[:-1][H.sizes > 0])
        self.sizes_ = H.sizes[H.sizes > 0]
        self.brought_ = np.bincount(last, minlength=H.n_nodes)

    def _get_seed_sizes(self) -> IntArray:
        """Return the sizes of the disjoint initial edges, which have enough nodes to fill any later edge."""
        return np.full(max(int(self.sizes_.max()) // 2, 1), 2)

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        seed_sizes = self._get_seed_sizes()
        seed_node_count = int(seed_sizes.sum())
        # A huge edge can need as many seed nodes as the data has, which would leave no node to arrive.
        n_nodes = max(len(self.brought_), seed_node_count + len(self.brought_) // 2)
        creators = np.repeat(
            np.arange(seed_node_count, n_nodes), rng.choice(self.brought_, n_nodes - seed_node_count)
        )
        indptr = build_indptr(np.concatenate([seed_sizes, rng.choice(self.sizes_, len(creators))]))
        members = np.arange(indptr[-1])
        members[indptr[len(seed_sizes) : -1]] = creators
        self._attach_members(
            indptr, members, len(seed_sizes), np.zeros(n_nodes, dtype=bool), create_random_state(rng)
        )
        return filter_nodes(Hypergraph.from_positions(indptr, members, np.arange(n_nodes)), min_degree=1)

    @abstractmethod
    def _attach_members(
        self, indptr: IntArray, members: IntArray, first_edge: int, is_selected: Array, state: Array
    ) -> None:
        """Fill the edges from `first_edge` on, whose first members are the nodes that create them."""


@dataclass(kw_only=True, eq=False)
class HyperPA(Growth):
    """Preferential attachment by group degree: a new node joins a set in proportion to the edges that contain it.

    A sample has its own nodes and about as many edges as the data. Integer ids are taken as the order of arrival.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.

    References
    ----------
    Do, Yoon, Hooi and Shin (2020), *Structural patterns and generative models of real-world hypergraphs*.
    """

    def _attach_members(
        self, indptr: IntArray, members: IntArray, first_edge: int, is_selected: Array, state: Array
    ) -> None:
        sizes, classes, counts = np.unique(np.diff(indptr), return_inverse=True, return_counts=True)
        # ln C(j, s − 1): the subsets that an edge of size j offers to one of size s.
        s = sizes[:, None]
        j = sizes[None, :]
        log_subsets = gammaln(j + 1) - gammaln(s) - gammaln(np.maximum(j - s + 2, 0))
        by_class = np.argsort(classes, kind="stable")
        kernels.attach_by_subset_degree(
            indptr,
            members,
            first_edge,
            classes,
            log_subsets,
            by_class,
            build_indptr(counts),
            is_selected,
            state,
        )


@dataclass(kw_only=True, eq=False)
class NaivePA(Growth):
    """Preferential attachment by node degree: a new node joins earlier nodes that are drawn one at a time.

    This is a baseline of `HyperPA`, and is fitted in the same way.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    """

    def _attach_members(
        self, indptr: IntArray, members: IntArray, first_edge: int, is_selected: Array, state: Array
    ) -> None:
        kernels.attach_by_degree(indptr, members, first_edge, is_selected, state)


@dataclass(kw_only=True, eq=False)
class SubsetSampling(Growth):
    """Growth model that fills each new edge with subsets of uniformly drawn earlier edges.

    This is a baseline of `HyperPA`, and is fitted in the same way.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    keep : float, default=0.8
        Probability that a member of an earlier edge is kept, from 0.01 to 1.
    """

    keep: float = 0.8

    def _get_seed_sizes(self) -> IntArray:
        return np.full(2, self.sizes_.max())

    def _attach_members(
        self, indptr: IntArray, members: IntArray, first_edge: int, is_selected: Array, state: Array
    ) -> None:
        check_range("keep", self.keep, 0.01, 1)
        kernels.attach_sampled_subsets(indptr, members, first_edge, float(self.keep), is_selected, state)
