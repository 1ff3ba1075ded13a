"""A tree of partial sums, for drawing an index in proportion to weights that change.

The weights are integers, so that the sums never drift. Level 0 holds the weights; each later level sums 16 entries of
the one before, and the last is the total.
"""

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.core.jit.decorators import njit_no_allocation

_FANOUT_BITS = 4


def compute_level_starts(leaf_count: int) -> IntArray:
    """Return the offset of each level in the tree's array, whose length is the last offset plus 1."""
    lengths = [max(leaf_count, 2)]
    while lengths[-1] > 1:
        lengths.append(((lengths[-1] - 1) >> _FANOUT_BITS) + 1)
    return np.cumsum([0, *lengths[:-1]])


@njit_no_allocation
def set_weight(tree: IntArray, level_starts: IntArray, index: int, weight: int) -> None:
    """Set the weight of one leaf."""
    change = weight - tree[index]
    if change:
        for start in level_starts:
            tree[np.uint64(start + index)] += change
            index >>= _FANOUT_BITS


@njit_no_allocation
def find_leaf(tree: IntArray, level_starts: IntArray, target: int) -> int:
    """Return the first leaf at which the cumulative weight exceeds `target`, which is less than the total."""
    index = 0
    for level in range(len(level_starts) - 2, -1, -1):
        index <<= _FANOUT_BITS
        while target >= tree[np.uint64(level_starts[level] + index)]:
            target -= tree[np.uint64(level_starts[level] + index)]
            index += 1
    return index
