"""A pair of indices as one int64 key. These functions take scalars in a kernel, and arrays or scalars outside."""

from typing import Any

import numpy as np
from numba.extending import register_jitable


@register_jitable(inline="always")
def pack_pair(first: Any, second: Any) -> Any:
    """Return the key of an ordered pair. Keys sort as their pairs do."""
    return (np.int64(first) << 32) | second


@register_jitable(inline="always")
def pack_unordered_pair(first: Any, second: Any) -> Any:
    """Return the key of the pair with its smaller index first."""
    return pack_pair(np.minimum(first, second), np.maximum(first, second))


@register_jitable(inline="always")
def unpack_pair(key: Any) -> tuple[Any, Any]:
    """Return the two indices of a key."""
    return key >> 32, key & 0xFFFFFFFF
