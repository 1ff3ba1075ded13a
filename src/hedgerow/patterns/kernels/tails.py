"""Tail probabilities as logarithms, which do not underflow."""

import math

from hedgerow.core.jit.decorators import njit_no_allocation

_RELATIVE_TOLERANCE = 1e-10


@njit_no_allocation
def compute_log_binomial_tail(count: float, n_trials: float, mean: float) -> float:
    """Return log P(X >= count) for a binomial X with this `mean`, or 0 if `count` is below ``mean + 1``.

    From ``mean + 1`` on, this bounds the tail of any sum of `n_trials` independent indicators (Hoeffding, 1956).
    """
    if count < mean + 1:
        return 0.0
    probability = max(mean, 1e-300) / n_trials
    log_mass = (
        math.lgamma(n_trials + 1)
        - math.lgamma(count + 1)
        - math.lgamma(n_trials - count + 1)
        + count * math.log(probability)
        + (n_trials - count) * math.log1p(-probability)
    )
    odds = probability / (1 - probability)
    term = total = 1.0
    while count < n_trials and term > _RELATIVE_TOLERANCE * total:
        term *= odds * (n_trials - count) / (count + 1)
        total += term
        count += 1
    return log_mass + math.log(total)
