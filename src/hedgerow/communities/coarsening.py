"""The data structure of clustering: weighted edges over nodes that may each represent many original nodes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from hedgerow.communities.kernels.profiles import contract_edges
from hedgerow.core import operators
from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray, SparseArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr


@dataclass(frozen=True, eq=False)
class CoarsenedHypergraph:
    """Edges in CSR form, in which ``nodes[i]`` represents ``multiplicities[i]`` of the edge's original members.

    ``sizes`` are the original edge sizes, ``volumes`` each node's fraction of the total weighted degree, and
    ``node_counts`` the number of original nodes that it represents.
    """

    indptr: IntArray
    nodes: IntArray
    multiplicities: IntArray
    sizes: IntArray
    weights: FloatArray
    volumes: FloatArray
    node_counts: IntArray

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.volumes)

    @property
    def n_incidences(self) -> int:
        """The number of incidences."""
        return len(self.nodes)

    @property
    def total_degree(self) -> float:
        """The sum of the weighted degrees."""
        return float(self.weights @ self.sizes)

    @cached_property
    def spans(self) -> IntArray:
        """The number of distinct nodes in each edge."""
        return np.diff(self.indptr)

    @cached_property
    def weight_by_size(self) -> FloatArray:
        """m_k: the total weight of the edges of each size k, from 0."""
        return np.bincount(self.sizes, self.weights).astype(np.float64)

    def take_edges(self, mask: BoolArray) -> Self:
        """Return the edges in `mask`. The nodes keep their volumes."""
        if mask.all():
            return self
        incidence_mask = np.repeat(mask, self.spans)
        return replace(
            self,
            indptr=build_indptr(self.spans[mask]),
            nodes=self.nodes[incidence_mask],
            multiplicities=self.multiplicities[incidence_mask],
            sizes=self.sizes[mask],
            weights=self.weights[mask],
        )

    def merge_clusters(self, labels: IntArray) -> CoarsenedHypergraph:
        """Contract each cluster to one node. `labels` must be consecutive from 0."""
        indptr, nodes, multiplicities = contract_edges(
            self.indptr, self.nodes, self.multiplicities, labels.astype(np.int32)
        )
        volumes = np.bincount(labels, self.volumes).astype(np.float64)
        node_counts = np.bincount(labels, self.node_counts).astype(np.int64)
        return CoarsenedHypergraph(
            indptr, nodes, multiplicities, self.sizes, self.weights, volumes, node_counts
        )

    def build_matrix(self, values: Array) -> SparseArray:
        """Return the edges-by-nodes CSR array that has one of `values` for each incidence."""
        indptr = self.indptr.astype(np.int32 if self.n_incidences < 2**31 else np.int64)
        return sparse.csr_array((values, self.nodes, indptr), shape=(len(self.sizes), self.n_nodes))


def build_finest_level(
    H: Hypergraph, *, min_size: int = 2, exponent: float = 1.0
) -> tuple[CoarsenedHypergraph, BoolArray]:
    """Return the edges with at least `min_size` members, and the mask of the nodes that they contain.

    The weights of duplicate edges are summed, and then raised to `exponent`.
    """
    weights = np.bincount(find_first_occurrences(H), operators.weights(H), H.n_edges).astype(np.float64)
    is_kept = (weights > 0) & (H.sizes >= min_size)
    if not is_kept.any():
        H.require_edges("Finding communities", min_size)
        raise InputError("Every edge has weight 0. Correct the weights, or read the data without them.")
    members = H.members[is_kept[H.owners]]
    sizes = H.sizes[is_kept]
    weights = weights[is_kept] ** exponent
    degrees = np.bincount(members, np.repeat(weights, sizes), H.n_nodes)
    is_active = degrees > 0
    nodes = (np.cumsum(is_active, dtype=np.int32) - 1)[members]
    volumes = degrees[is_active] / degrees.sum()
    node_counts = np.ones(is_active.sum(), dtype=np.int64)
    return CoarsenedHypergraph(
        build_indptr(sizes), nodes, np.ones_like(nodes), sizes, weights, volumes, node_counts
    ), is_active
