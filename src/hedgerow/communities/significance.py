"""Test communities against the degree-preserving shuffle."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import stdtr

from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.modularities import compute_modularity, optimize_modularity
from hedgerow.communities.objectives import build_projection_objective
from hedgerow.communities.preprocessing import build_scaled_level
from hedgerow.communities.search import PartitionFit
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.hypergraph import Hypergraph

NO_STRUCTURE_MESSAGE = (
    "No community structure was found: the clusters are no better than those of a degree-preserving shuffle."
)

_MIN_SAMPLES = 3
_MAX_SAMPLES = 19
_EARLY_ALPHA = 0.001
_FINAL_ALPHA = 0.005
_TIE_TOLERANCE = 1e-9
_SWAPS_PER_EDGE = 4
_MIN_SWAPS = 4000
_MIN_SAVING_NATS = 10.0
"""Under the null model, a description is shorter by t nats with probability at most exp(-t)."""


def shuffle_members(H: Hypergraph, rng: np.random.Generator) -> Hypergraph:
    """Return one sample of the null model: the same degrees and sizes, and no node twice in an edge."""
    return shuffle(H, steps=max(_SWAPS_PER_EDGE * H.n_edges, _MIN_SWAPS), random_state=rng)


def exceeds_null(observed: float, sample_null: Callable[[], float]) -> bool:
    """Return whether `observed` exceeds every value of ``sample_null()`` and their Student prediction bound.

    Sampling stops as soon as the result is clear, and after 19 samples at most.
    """
    samples: list[float] = []
    for n_samples in range(1, _MAX_SAMPLES + 1):
        samples.append(sample_null())
        if samples[-1] >= observed - _TIE_TOLERANCE:
            return False
        if n_samples < _MIN_SAMPLES:
            continue
        error = np.std(samples, ddof=1) * np.sqrt(1 + 1 / n_samples)
        # Equal samples of a discrete statistic give no estimate of its variance.
        if error < _TIE_TOLERANCE:
            continue
        p_value = stdtr(n_samples - 1, (np.mean(samples) - observed) / error)
        if p_value < _EARLY_ALPHA:
            return True
    return bool(error < _TIE_TOLERANCE or p_value < _FINAL_ALPHA)


def detect_structure(
    H: Hypergraph, fits: Sequence[PartitionFit], rng: np.random.Generator, exponent: float = 1.0
) -> bool:
    """Return whether ``fits[0]`` compresses `H`, or the maximum modularity of `H` exceeds that of its shuffles.

    The problem of `fits` holds ``build_scaled_level(H, exponent)`` and one shuffle of it.
    """
    if not fits[0].labels.any():
        return False
    if fits[0].saving > _MIN_SAVING_NATS:
        return True
    hypergraph = fits[0].problem.hypergraph
    shuffled = fits[0].problem.shuffled
    assert shuffled is not None
    # The maximum modularity of a shuffle varies by less than 1/sqrt(edges), so one sample can be conclusive.
    first_sample = _estimate_max_modularity(shuffled, rng)
    known_modularity = max(compute_modularity(hypergraph, fit.labels, "projection") for fit in fits)
    if known_modularity > first_sample + 3 / np.sqrt(hypergraph.weights.sum()):
        return True
    observed = _estimate_max_modularity(hypergraph, rng)
    return observed > first_sample and exceeds_null(
        observed, lambda: _estimate_max_modularity(build_scaled_level(shuffle_members(H, rng), exponent), rng)
    )


def _estimate_max_modularity(hypergraph: CoarsenedHypergraph, rng: np.random.Generator) -> float:
    labels = optimize_modularity(hypergraph, build_projection_objective(hypergraph), rng)
    return compute_modularity(hypergraph, labels, "projection")
