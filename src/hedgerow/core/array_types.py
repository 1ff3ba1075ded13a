"""Type aliases for arrays and seeds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type IntArray = NDArray[np.integer[Any]]
type FloatArray = NDArray[np.floating[Any]]
type BoolArray = NDArray[np.bool_]
type SparseArray = Any
"""A SciPy sparse array."""
type RandomStateLike = int | np.random.Generator | None
"""What every ``random_state`` accepts; `numpy.random.default_rng` converts it to a generator."""
