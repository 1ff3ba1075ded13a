"""Realization of a degree sequence and a size sequence."""

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.core.jit.decorators import njit_cached


@njit_cached()
def realize_sequences(indptr: IntArray, degrees: IntArray) -> IntArray:
    """Give each edge the nodes of highest remaining degree (Ryser's algorithm). `degrees` is ascending, and is used up.

    Returns the members, or fewer of them if no hypergraph has these sequences.
    """
    members = np.empty(indptr[-1], np.int64)
    for edge in range(len(indptr) - 1):
        size = indptr[edge + 1] - indptr[edge]
        if size == 0:
            continue
        if size > len(degrees) or degrees[-size] == 0:
            return members[: indptr[edge]]
        # Among the nodes tied at the cut, the first ones are taken, so that `degrees` stays sorted.
        tie_start = np.searchsorted(degrees, degrees[-size])
        tie_stop = np.searchsorted(degrees, degrees[-size], side="right")
        tie_count = size - (len(degrees) - tie_stop)
        for offset in range(size):
            node = tie_start + offset if offset < tie_count else tie_stop + offset - tie_count
            members[indptr[edge] + offset] = node
            degrees[node] -= 1
    return members
