"""A hash table from int64 keys to counts, for kernels.

It is an array of (key, count) rows with linear probing; a count of 0 marks an empty row. It never grows.
"""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.intrinsics import prefetch


def create_hash_table(max_keys: int) -> Array:
    """Return an empty table whose load factor stays at most 1/2 with `max_keys` keys."""
    return np.zeros((1 << (2 * int(max_keys) + 1).bit_length(), 2), dtype=np.int64)


@njit_cached(inline="always")
def _hash_key(table: Array, key: int) -> int:
    product = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
    return int(np.int64(product >> np.uint64(30))) & (len(table) - 1)


@njit_cached(inline="always")
def _find_row(table: Array, key: int) -> int:
    row: int = _hash_key(table, key)
    while table[row, 1] != 0 and table[row, 0] != key:
        row = (row + 1) & (len(table) - 1)
    return row


@njit_cached(inline="always")
def prefetch_key(table: Array, key: int) -> None:
    """Prefetch the row of `key`, so that the cache misses of several lookups overlap."""
    prefetch(table, 2 * _hash_key(table, key))


@njit_no_allocation
def get_count(table: Array, key: int) -> int:
    """Return the count of `key`, or 0 if it is absent."""
    return int(table[_find_row(table, key), 1])


@njit_no_allocation
def add_count(table: Array, key: int, amount: int) -> int:
    """Add `amount` to the count of `key`, and return the new count."""
    hole = _find_row(table, key)
    total = int(table[hole, 1]) + amount
    table[hole, 0] = key
    table[hole, 1] = total
    if total == 0:
        # Backward-shift deletion: no probe sequence may stop early at the emptied row.
        mask = len(table) - 1
        row = (hole + 1) & mask
        while table[row, 1] != 0:
            if (row - _hash_key(table, table[row, 0])) & mask >= (row - hole) & mask:
                table[hole, 0] = table[row, 0]
                table[hole, 1] = table[row, 1]
                table[row, 1] = 0
                hole = row
            row = (row + 1) & mask
    return total


@njit_no_allocation
def add_counts(table: Array, keys: Array, amount: int) -> None:
    """Add `amount` to the count of each of `keys`."""
    for key in keys:
        add_count(table, key, amount)
