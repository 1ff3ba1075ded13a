"""Factorization of millions of short strings, without creating a Python object for each."""

import numpy as np

from hedgerow.core.array_types import Array, IntArray

MAX_LENGTH = 40
"""Maximum length in bytes. Beyond it, fixed-width rows take more memory than Python strings."""

_MASKS = np.array([2 ** (8 * row_count) - 1 for row_count in range(9)], dtype="<u8")


def pack_strings(text: bytes, starts: IntArray, lengths: IntArray) -> list[Array]:
    """Return the byte strings at these offsets of `text` as columns of uint64, padded with zeros."""
    padded = text + bytes(MAX_LENGTH + 8)
    unaligned_words: Array = np.ndarray(len(text) + MAX_LENGTH, "<u8", padded, strides=(1,))
    steps = range(0, int(lengths.max(initial=1)), 8)
    return [unaligned_words[starts + step] & _MASKS[np.clip(lengths - step, 0, 8)] for step in steps]


def factorize_packed(chunks: list[list[Array]]) -> tuple[IntArray, list[bytes]]:
    """Return the codes, by first appearance, and the distinct values of packed strings. Empties `chunks`.

    One sort of (hash, index) finds each string's first occurrence. Hash collisions are resolved afterwards.

    Examples
    --------
    >>> chunk = pack_strings(b"tea jam tea", np.array([0, 4, 8]), np.array([3, 3, 3]))
    >>> codes, strings = factorize_packed([chunk])
    >>> codes.tolist(), strings
    ([0, 1, 0], [b'tea', b'jam'])
    """
    columns = [
        np.concatenate([chunk[j] if j < len(chunk) else np.zeros_like(chunk[0]) for chunk in chunks])
        for j in range(max(map(len, chunks)))
    ]
    chunks.clear()
    first_indices = _find_first_with_hash(columns)
    collisions = np.flatnonzero(np.any([column != column[first_indices] for column in columns], axis=0))
    rows = np.column_stack([column[collisions] for column in columns])
    _, earliest, inverse = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    first_indices[collisions] = collisions[earliest][inverse.ravel()]
    is_first = first_indices == np.arange(len(first_indices), dtype=first_indices.dtype)
    strings = np.column_stack([column[is_first] for column in columns]).view(f"S{8 * len(columns)}")
    return (np.cumsum(is_first, dtype=np.int32) - 1)[first_indices], strings.ravel().tolist()


def _find_first_with_hash(columns: list[Array]) -> IntArray:
    row_count = len(columns[0])
    bits = row_count.bit_length()
    keys = np.zeros(row_count, np.uint64)
    for column in columns:
        keys ^= column
        keys ^= keys >> 32
        keys *= 0x9E3779B97F4A7C15
    keys &= 2**64 - 2**bits
    keys |= np.arange(row_count, dtype=np.uint32)
    keys.sort()
    order = keys.astype(np.uint32).view(np.int32) & (2**bits - 1)
    keys >>= bits
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[:row_count])
    first_indices = np.empty(row_count, np.int32)
    first_indices[order] = np.repeat(order[starts], np.diff(starts, append=row_count))
    return first_indices
