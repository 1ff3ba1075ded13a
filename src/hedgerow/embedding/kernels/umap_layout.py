"""The stochastic gradient descent of `layout`."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached

_KERNEL_SCALE = 0.6
"""The a of UMAP's similarity 1 / (1 + a d²)."""

_NEGATIVE_SAMPLES = 4


@njit_cached(fastmath=True, error_model="numpy")
def optimize_layout(
    points: FloatArray, heads: IntArray, tails: IntArray, periods: FloatArray, n_epochs: int, rng_state: int
) -> None:
    """Attract each pair once in its period of epochs, and repel its head from a few random points."""
    next_epochs = periods.copy()
    for epoch in range(1, n_epochs + 1):
        learning_rate = 1.0 - (epoch - 1) / n_epochs
        # Weight decay keeps the components of a small graph from drifting apart indefinitely.
        shrink = 1.0 - learning_rate * 12.0 / (len(points) + 200.0)
        for point in range(len(points)):
            points[point, 0] *= shrink
            points[point, 1] *= shrink
        for pair in range(len(heads)):
            if next_epochs[pair] > epoch:
                continue
            next_epochs[pair] += periods[pair]
            head = heads[pair]
            tail = tails[pair]
            x = points[head, 0]
            y = points[head, 1]
            dx = x - points[tail, 0]
            dy = y - points[tail, 1]
            squared_distance = dx * dx + dy * dy
            attraction = (
                learning_rate
                * _KERNEL_SCALE
                * squared_distance
                / ((0.3 + squared_distance) * (1.0 + _KERNEL_SCALE * squared_distance))
            )
            points[tail, 0] += attraction * dx
            points[tail, 1] += attraction * dy
            x = x - attraction * dx
            y = y - attraction * dy
            shift_x = shift_y = 0.0
            for _ in range(_NEGATIVE_SAMPLES):
                # A linear congruential generator, as in ANSI C.
                rng_state = (rng_state * 1103515245 + 12345) & 0x7FFFFFFF
                other = (rng_state * np.int64(len(points))) >> 31
                dx = x - points[other, 0]
                dy = y - points[other, 1]
                squared_distance = dx * dx + dy * dy
                repulsion = (
                    learning_rate
                    * 2.0
                    * (other != head)
                    / ((0.02 + squared_distance) * (1.0 + _KERNEL_SCALE * squared_distance))
                )
                shift_x += repulsion * dx
                shift_y += repulsion * dy
            points[head, 0] = x + shift_x
            points[head, 1] = y + shift_y
