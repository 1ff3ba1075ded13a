"""Expected edge weights under degree-preserving shuffles, in which no edge contains a node twice."""

from collections.abc import Iterator, Sequence

import numpy as np

from hedgerow.communities.preprocessing import take_linking_edges
from hedgerow.communities.significance import shuffle_members
from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph

_MAX_SHUFFLES = 50
_SHUFFLE_BUDGET_INCIDENCES = 1_000_000
_PRIOR_EDGES = 10
"""The strength of the prior in `estimate_null_weights`. It bounds the relative sampling error at about 16%."""


def iter_shuffles(H: Hypergraph) -> Iterator[Hypergraph]:
    """Yield 1 to 50 shuffles of `H` from a fixed seed; fewer for a larger hypergraph."""
    H = take_linking_edges(H)
    rng = np.random.default_rng(0)
    for _ in range(min(max(_SHUFFLE_BUDGET_INCIDENCES // max(H.n_incidences, 1), 1), _MAX_SHUFFLES)):
        yield shuffle_members(H, rng)


def estimate_null_weights(
    independent: FloatArray, samples: Sequence[FloatArray], edge_weight: float
) -> FloatArray:
    """Return the mean of `samples`, the weights in shuffles, as a gamma-Poisson posterior mean.

    The prior mean is `independent`, the expectation for draws with replacement. It dominates only for events too
    rare to occur in the shuffles. `edge_weight` is the weight of a typical edge.
    """
    prior_weight = _PRIOR_EDGES * edge_weight
    corrections = (np.sum(samples, axis=0) + prior_weight) / (len(samples) * independent + prior_weight)
    null_weights: FloatArray = independent * corrections
    return null_weights
