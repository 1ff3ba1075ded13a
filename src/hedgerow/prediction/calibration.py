"""The correction of probabilities that sum to more than the number of hits."""

from bisect import bisect_left

import numpy as np
from scipy.special import expit, logit

from hedgerow.core.array_types import FloatArray

_SHIFTS = np.linspace(0, -30, 3001)
_PRIOR_HITS = 0.5
"""Jeffreys' prior, so that no hits do not mean a probability of 0."""


def limit_expected_hits(probabilities: FloatArray, k: int, hit_count: float) -> FloatArray:
    """Lower all log odds equally, until the first `k` probabilities sum to no more than `hit_count`."""
    log_odds = logit(np.minimum(probabilities, 1 - 1e-9, dtype=float))

    def is_sufficient(shift: float) -> bool:
        return bool(expit(log_odds[:k] + shift).sum() <= hit_count + _PRIOR_HITS)

    shift = _SHIFTS[bisect_left(_SHIFTS, True, hi=len(_SHIFTS) - 1, key=is_sufficient)]
    return np.asarray(expit(log_odds + shift))
