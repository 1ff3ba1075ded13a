"""Seeds for libraries that do not accept a NumPy generator."""

import numpy as np

from hedgerow.core.array_types import RandomStateLike


def draw_seed(random_state: RandomStateLike, bits: int = 31) -> int:
    """Draw an integer seed below ``2**bits``."""
    return int(np.random.default_rng(random_state).integers(2**bits))
