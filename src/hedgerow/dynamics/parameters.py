"""Parameters that may differ by edge size."""

import sys
from collections.abc import Mapping

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.operators import weights

type BySize = float | Mapping[int, float]
"""One value for all edges, or one for each size; a size that is not listed has 0."""


def expand_to_edges(
    H: Hypergraph, name: str, values: BySize, low: float, high: float = sys.float_info.max
) -> FloatArray:
    """Return for each edge the value of its size, which must lie in [`low`, `high`], times its weight."""
    for value in values.values() if isinstance(values, Mapping) else [values]:
        check_range(name, value, low, high)
    if not isinstance(values, Mapping):
        return np.where(H.sizes > 1, values * weights(H), 0.0)
    by_size = np.array(
        [values.get(size, 0) if size > 1 else 0 for size in range(H.sizes.max(initial=0) + 1)], float
    )
    edge_values: FloatArray = by_size[H.sizes] * weights(H)
    return edge_values
