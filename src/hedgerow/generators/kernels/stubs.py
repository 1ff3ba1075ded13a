"""Sampling nodes in proportion to degree, from a stub list that contains each node once per incidence."""

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.random import draw_integer


@njit_cached()
def draw_distinct_nodes(out: IntArray, stubs: IntArray, is_selected: Array, state: Array) -> None:
    """Fill `out` with distinct nodes of `stubs`, which must have enough. `is_selected` is all false on return."""
    selected_count = 0
    rejection_count = 0
    while selected_count < len(out):
        node = stubs[draw_integer(state, len(stubs))]
        if not is_selected[node]:
            out[selected_count] = node
            is_selected[node] = True
            selected_count += 1
        else:
            rejection_count += 1
            if rejection_count > len(stubs):
                # The selected nodes own most of the stubs. Removing those stubs changes no probability.
                remaining = np.empty_like(stubs)
                rejection_count = 0
                for node in stubs:
                    remaining[rejection_count] = node
                    rejection_count += not is_selected[node]
                stubs = remaining[:rejection_count]
                rejection_count = 0
    for node in out:
        is_selected[node] = False


@njit_cached()
def draw_edges(
    indptr: IntArray, stubs: IntArray, starts: IntArray, stops: IntArray, n_nodes: int, state: Array
) -> IntArray:
    """Return members for each edge, drawn from its own slice of the stubs."""
    members = np.empty(indptr[-1], dtype=np.int64)
    is_selected = np.zeros(n_nodes, dtype=np.bool_)
    for edge in range(len(starts)):
        draw_distinct_nodes(
            members[indptr[edge] : indptr[edge + 1]], stubs[starts[edge] : stops[edge]], is_selected, state
        )
    return members
