"""Kernels of the growth models. The members of the earlier edges serve as the stub list."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.random import draw_integer, draw_uniform
from hedgerow.generators.kernels.stubs import draw_distinct_nodes


@njit_cached()
def attach_by_degree(
    indptr: IntArray, members: IntArray, first_edge: int, is_selected: Array, state: Array
) -> None:
    for edge in range(first_edge, len(indptr) - 1):
        is_selected[members[indptr[edge]]] = True
        draw_distinct_nodes(
            members[indptr[edge] + 1 : indptr[edge + 1]], members[: indptr[edge]], is_selected, state
        )
        is_selected[members[indptr[edge]]] = False


@njit_cached()
def attach_by_subset_degree(
    indptr: IntArray,
    members: IntArray,
    first_edge: int,
    classes: IntArray,
    log_subsets: FloatArray,
    by_class: IntArray,
    class_starts: IntArray,
    is_selected: Array,
    state: Array,
) -> None:
    """Draw a size by the number of subsets of its edges, then an edge of that size, then a subset of it."""
    counts = np.zeros(len(log_subsets), dtype=np.int64)
    counted_edges = 0
    for edge in range(first_edge, len(indptr) - 1):
        if edge == first_edge or members[indptr[edge]] != members[indptr[edge - 1]]:
            # A node's edges become sources only after all of them are complete.
            for earlier in range(counted_edges, edge):
                counts[classes[earlier]] += 1
            counted_edges = edge
        best_class = -1
        best_key = -np.inf
        for size_class in range(len(counts)):
            if counts[size_class] and log_subsets[classes[edge], size_class] > -np.inf:
                key = log_subsets[classes[edge], size_class] + np.log(
                    counts[size_class] / (1e-300 - np.log(1 - draw_uniform(state)))
                )
                if key > best_key:
                    best_class = size_class
                    best_key = key
        stubs = members[: indptr[counted_edges]]
        if best_class >= 0:
            source_edge = by_class[class_starts[best_class] + draw_integer(state, counts[best_class])]
            stubs = members[indptr[source_edge] : indptr[source_edge + 1]]
        draw_distinct_nodes(members[indptr[edge] + 1 : indptr[edge + 1]], stubs, is_selected, state)


@njit_cached()
def attach_sampled_subsets(
    indptr: IntArray, members: IntArray, first_edge: int, keep: float, is_selected: Array, state: Array
) -> None:
    candidates = np.empty(len(is_selected), dtype=np.int64)
    for edge in range(first_edge, len(indptr) - 1):
        is_selected[members[indptr[edge]]] = True
        incidence = indptr[edge] + 1
        while incidence < indptr[edge + 1]:
            source_edge = draw_integer(state, edge)
            candidate_count = 0
            for node in members[indptr[source_edge] : indptr[source_edge + 1]]:
                candidates[candidate_count] = node
                candidate_count += not is_selected[node] and draw_uniform(state) < keep
            for _ in range(min(candidate_count, indptr[edge + 1] - incidence)):
                index = draw_integer(state, candidate_count)
                candidate_count -= 1
                members[incidence] = candidates[index]
                is_selected[candidates[index]] = True
                candidates[index] = candidates[candidate_count]
                incidence += 1
        for node in members[indptr[edge] : indptr[edge + 1]]:
            is_selected[node] = False
