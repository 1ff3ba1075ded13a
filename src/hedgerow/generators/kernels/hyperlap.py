"""Kernel of HyperLap+."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached
from hedgerow.core.jit.hash_table import add_count, get_count, prefetch_key
from hedgerow.core.jit.pair_keys import pack_unordered_pair


@njit_cached()
def compute_homogeneities(indptr: IntArray, members: IntArray, table: IntArray) -> FloatArray:
    """Return for each edge the mean co-occurrence count of its pairs. `table` is an empty hash table."""
    means = np.zeros(len(indptr) - 1)
    for is_filled in (False, True):
        for edge in range(len(means)):
            total = 0
            size = indptr[edge + 1] - indptr[edge]
            for i in range(indptr[edge], indptr[edge + 1]):
                for j in range(indptr[edge], i):
                    prefetch_key(table, pack_unordered_pair(members[i], members[min(j + 12, i)]))
                    key = pack_unordered_pair(members[i], members[j])
                    total += get_count(table, key) if is_filled else add_count(table, key, 1)
            means[edge] = total / (size * (size - 1) // 2)
    return means
