"""The input of a reconstruction: a simple undirected graph, with optional counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import bare, drop_repeats, joined
from hedgerow.reconstruction.cliques import CliqueCounts, count_maximal_cliques
from hedgerow.reconstruction.kernels.adjacency import (
    AdjacencyIndex,
    fill_hash_tables,
    list_clique_pairs,
    sum_triangle_weights,
)

_MIN_SLOTS_PER_NEIGHBOR = 2.5
"""A node's hash table has the next power of two above this multiple of its degree, which keeps probes short."""


@dataclass(frozen=True, eq=False)
class Pairs(HTMLReprMixin):
    """A simple undirected graph. Create one with `as_pairs` or `read_pairs`.

    Parameters
    ----------
    node_ids : ndarray of shape (n_nodes,)
        The ids, including those of isolated nodes.
    ends : ndarray of int32 of shape (n_pairs, 2)
        The ascending node indices of each pair. The rows are sorted.
    counts : ndarray of int of shape (n_pairs,), optional
        The number of edges that contain each pair.
    notes : tuple of str, optional
        What was inferred, merged or dropped.
    """

    node_ids: Array
    ends: IntArray
    counts: IntArray | None = None
    notes: tuple[str, ...] = ()

    @property
    def n_nodes(self) -> int:
        """The number of nodes, including isolated ones."""
        return len(self.node_ids)

    @property
    def n_pairs(self) -> int:
        """The number of distinct pairs."""
        return len(self.ends)

    @property
    def weights(self) -> IntArray:
        """The counts, or 1 for each pair if there are none."""
        return np.ones(self.n_pairs, np.int64) if self.counts is None else self.counts

    @cached_property
    def degrees(self) -> IntArray:
        """The number of neighbors of each node."""
        return np.bincount(self.ends.ravel(), minlength=self.n_nodes)

    @cached_property
    def network(self) -> AdjacencyIndex:
        """The adjacency lists and their hash tables."""
        # The pairs are sorted, so a stable sort by node leaves each node's neighbors ascending.
        order = np.argsort(self.ends.ravel(), kind="stable")
        _, exponents = np.frexp(_MIN_SLOTS_PER_NEIGHBOR * self.degrees)
        table_indptr = build_indptr(np.where(self.degrees > 0, 1 << exponents.astype(np.int64), 0))
        graph = AdjacencyIndex(
            indptr=build_indptr(self.degrees),
            neighbors=self.ends.ravel()[order ^ 1],
            pair_indices=(order // 2).astype(np.int32),
            endpoints=self.ends,
            table_indptr=table_indptr,
            hash_table=np.full((table_indptr[-1], 2), -1, np.int32),
        )
        fill_hash_tables(graph)
        return graph

    @cached_property
    def triangles(self) -> IntArray:
        """The number of common neighbors of each pair."""
        return self.triangle_sums(np.ones(self.n_pairs, np.int64))

    @cached_property
    def census(self) -> CliqueCounts:
        """The size of the largest clique, and the number of maximal cliques of each size."""
        return count_maximal_cliques(self.network)

    def triangle_sums(self, weights: IntArray) -> IntArray:
        """Compute for each pair uv the sum, over common neighbors x, of min(weight of ux, weight of vx).

        Parameters
        ----------
        weights : ndarray of int of shape (n_pairs,)
            The weight of each pair.

        Returns
        -------
        ndarray of int of shape (n_pairs,)
        """
        graph = self.network
        sources = np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)
        degree_increases = self.degrees[graph.neighbors] - self.degrees[sources]
        is_forward = (degree_increases > 0) | ((degree_increases == 0) & (sources < graph.neighbors))
        indptr = build_indptr(np.bincount(sources[is_forward], minlength=self.n_nodes))
        return np.asarray(
            sum_triangle_weights(indptr, graph.neighbors[is_forward], graph.pair_indices[is_forward], weights)
        )

    def where(self, keep: BoolArray, counts: IntArray | None = None) -> Pairs:
        """Select some pairs, and keep all nodes.

        Parameters
        ----------
        keep : ndarray of bool of shape (n_pairs,)
            The pairs to keep.
        counts : ndarray of int of shape (n_pairs,), optional
            The counts of the result, before selection. Default: none.

        Returns
        -------
        Pairs
        """
        return Pairs(self.node_ids, self.ends[keep], None if counts is None else counts[keep])

    def groups(self, sizes: IntArray, members: IntArray, **fields: Any) -> Hypergraph:
        """Build a hypergraph on these nodes.

        Parameters
        ----------
        sizes : ndarray of int
            The size of each edge.
        members : ndarray of int
            The node indices of all edges, concatenated.
        **fields
            Other parameters of `Hypergraph`.

        Returns
        -------
        Hypergraph
        """
        return Hypergraph.from_positions(build_indptr(sizes), members, self.node_ids, **fields)

    def as_groups(self, which: BoolArray | slice = slice(None)) -> Hypergraph:
        """Convert pairs to edges of size two.

        Parameters
        ----------
        which : ndarray of bool or slice, optional
            The pairs to convert. Default: all.

        Returns
        -------
        Hypergraph
        """
        endpoints = self.ends[which]
        return self.groups(np.full(len(endpoints), 2), endpoints.ravel())

    def union(self, *parts: Hypergraph) -> Hypergraph:
        """Concatenate hypergraphs, without duplicate edges or attributes.

        Parameters
        ----------
        *parts : Hypergraph
            Hypergraphs on these nodes.

        Returns
        -------
        Hypergraph
        """
        return bare(drop_repeats(joined(parts))).replace(node_ids=self.node_ids)

    def within(self, H: Hypergraph) -> tuple[IntArray, IntArray]:
        """List the pairs that each edge contains.

        Parameters
        ----------
        H : Hypergraph
            A hypergraph on these nodes, whose edges are cliques of this graph.

        Returns
        -------
        indptr, pair_indices : ndarray of int
            Edge ``e`` contains the pairs ``pair_indices[indptr[e]:indptr[e + 1]]``.
        """
        indptr = build_indptr(H.sizes * (H.sizes - 1) // 2)
        pair_indices = np.empty(indptr[-1], np.int32)
        list_clique_pairs(self.network, H.indptr, H.members, pair_indices)
        return indptr, pair_indices

    def coverage(self, H: Hypergraph) -> IntArray:
        """Count the edges that contain each pair.

        Parameters
        ----------
        H : Hypergraph
            A hypergraph on these nodes, whose edges are cliques of this graph.

        Returns
        -------
        ndarray of int of shape (n_pairs,)
        """
        return np.bincount(self.within(H)[1], minlength=self.n_pairs)
