"""The clique number and the maximal cliques, within a work budget: 60 nodes can have a billion maximal cliques."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.reconstruction.kernels.adjacency import AdjacencyIndex
from hedgerow.reconstruction.kernels.cliques import enumerate_maximal_cliques, find_clique_number

MAX_LISTED_MEMBERS = 20_000_000
"""Maximum total size of a list of maximal cliques."""

_BASE_WORK_BUDGET = 200_000_000
_WORK_BUDGET_PER_PAIR = 100


@dataclass(frozen=True)
class CliqueCounts:
    """What is known about the cliques of a graph.

    Attributes
    ----------
    largest : int
        The size of the largest clique found, which is the model's L.
    is_proven : bool
        Whether no larger clique exists.
    by_size : ndarray of int or None
        The number of maximal cliques of each size, or None if they are too many to count.
    """

    largest: int
    is_proven: bool
    by_size: IntArray | None

    def get_max_size(self, *covers: Hypergraph) -> int:
        """Return `largest`, or the size of a larger clique in one of `covers`."""
        return max([self.largest, *(int(H.sizes.max(initial=0)) for H in covers)])


def _order_by_degree(graph: AdjacencyIndex) -> tuple[IntArray, tuple[IntArray, IntArray, IntArray, int]]:
    """Return the nodes by ascending degree, and the first four arguments of the kernels in that numbering."""
    order = np.argsort(np.diff(graph.indptr), kind="stable")
    ranks = np.argsort(order).astype(np.int32)
    node_count = len(order)
    entries = np.ones(len(graph.neighbors), np.int8)
    adjacency = sparse.csr_array((entries, ranks[graph.neighbors], graph.indptr), (node_count, node_count))[
        order
    ].tocsc()
    indptr = adjacency.indptr.astype(np.int64)
    forward_starts = indptr[1:] - np.bincount(ranks[graph.endpoints].min(axis=1), minlength=node_count)
    budget = _BASE_WORK_BUDGET + _WORK_BUDGET_PER_PAIR * len(graph.endpoints)
    return order, (indptr, forward_starts, adjacency.indices.astype(np.int32), budget)


def count_maximal_cliques(graph: AdjacencyIndex) -> CliqueCounts:
    """Count the maximal cliques or, if that exceeds the budget, search only for the largest."""
    if len(graph.endpoints) == 0:
        return CliqueCounts(0, True, np.zeros(1, np.int64))
    _, arguments = _order_by_degree(graph)
    no_output = np.empty(0, np.int32)
    size_counts, is_complete = enumerate_maximal_cliques(*arguments, no_output, no_output)
    max_size = int(np.flatnonzero(size_counts).max(initial=2))
    if is_complete:
        return CliqueCounts(max_size, True, size_counts[: max_size + 1])
    max_size, is_proven = find_clique_number(*arguments, max_size)
    return CliqueCounts(max_size, is_proven, None)


def list_maximal_cliques(
    graph: AdjacencyIndex, max_members: int = MAX_LISTED_MEMBERS
) -> tuple[IntArray, IntArray] | None:
    """Return the sizes and members of the maximal cliques, or None if they exceed `max_members` or the budget."""
    sizes = np.empty(max_members // 2, np.int32)
    members = np.empty(max_members, np.int32)
    if len(graph.endpoints) == 0:
        return sizes[:0], members[:0]
    order, arguments = _order_by_degree(graph)
    size_counts, is_complete = enumerate_maximal_cliques(*arguments, sizes, members)
    sizes = sizes[: size_counts.sum()]
    return (sizes, order[members[: sizes.sum()]]) if is_complete else None
