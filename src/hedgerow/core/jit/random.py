"""Random numbers in kernels (SplitMix64).

Several times faster there than NumPy's generators, and quicker to compile. The state is an array of one uint64.
"""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation


def create_random_state(rng: np.random.Generator) -> Array:
    """Return the state of a new stream, seeded from ``rng``."""
    return rng.integers(2**64, size=1, dtype=np.uint64)


@njit_no_allocation
def draw_uniform(state: Array) -> float:
    """Draw a float from [0, 1)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@njit_no_allocation
def draw_integer(state: Array, bound: int) -> int:
    """Draw an integer from [0, `bound`)."""
    return int(draw_uniform(state) * bound)
