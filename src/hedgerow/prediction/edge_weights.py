"""The check of edge weights, which count as duplicates."""

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.operators import weights

MAX_EDGE_WEIGHT = 1e15
"""Limit on an edge weight. Weights count as duplicates, and their sums are stored in single precision."""


def check_edge_weights(H: Hypergraph) -> None:
    """Raise `InputError` unless the edge weights of `H` can count as duplicates."""
    edge_weights = weights(H)
    if not edge_weights[H.sizes > 1].any():
        raise InputError("Every group has the weight 0. Read the data without its weights.")
    if (max_weight := edge_weights.max()) > MAX_EDGE_WEIGHT:
        raise InputError(
            f"Prediction counts edge weights as repeats, up to {MAX_EDGE_WEIGHT:g}, but one is {max_weight:g}. "
            "Rescale the weights, or read the data without them."
        )
