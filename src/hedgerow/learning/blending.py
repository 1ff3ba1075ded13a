"""Stacking: the weights of several scorers, fitted on out-of-fold scores of shape (scorers, rows, classes)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.numerics.arrays import build_indptr

MAX_SAMPLE_CELLS = 200_000
"""Rows times classes of the sample that a blend is fitted on. A blend has a dozen parameters at most."""

_MIN_PROBABILITY = 1e-6
"""Added to each probability, so that its logarithm is finite."""

_PRIOR_PENALTY = 5
"""The L2 penalty on the distance of `LinearBlend.weights` from their prior."""

_MIN_WEIGHT = 0.01
"""The lower bound of `LinearBlend.weights`, so that there is a prediction even if no scorer is informative."""


@dataclass(frozen=True)
class ProbabilityBlend:
    """A weighted mean of the scorers' probabilities, raised to a power and normalised."""

    weights: FloatArray
    power: float = 1.0

    @classmethod
    def fit(cls, probabilities: FloatArray, true_codes: IntArray) -> Self:
        """Minimise the log loss, with a standard normal prior on the log power and the weights' logits."""
        flat = probabilities.reshape(len(probabilities), -1).astype(np.float64)
        rows = np.arange(len(true_codes))

        def compute_loss(parameters: FloatArray) -> tuple[float, FloatArray]:
            weights = softmax(parameters[1:])
            power = np.exp(parameters[0])
            mean = (weights @ flat).reshape(probabilities.shape[1:]) + _MIN_PROBABILITY
            log_mean = np.log(mean)
            log_probabilities = log_softmax(power * log_mean, axis=1)
            residuals = np.exp(log_probabilities)
            residuals[rows, true_codes] -= 1
            weight_gradient = flat @ (residuals / mean).ravel()
            logit_gradient = weights * (weight_gradient - weights @ weight_gradient)
            gradient = power * np.append((residuals * log_mean).sum(), logit_gradient)
            loss = -log_probabilities[rows, true_codes].sum() + parameters @ parameters / 2
            return loss, gradient + parameters

        parameters = np.zeros(len(probabilities) + 1)
        if len(true_codes):
            bounds = [(-2, 3)] * len(parameters)
            parameters = minimize(compute_loss, parameters, jac=True, bounds=bounds, tol=1e-6).x
        return cls(softmax(parameters[1:]), float(np.exp(parameters[0])))

    def __call__(self, probabilities: FloatArray) -> FloatArray:
        mean = np.tensordot(self.weights.astype(probabilities.dtype), probabilities, 1)
        return np.asarray(softmax(self.power * np.log(mean + _MIN_PROBABILITY), axis=1))


@dataclass(frozen=True)
class LinearBlend:
    """A positively weighted sum of the scorers' decision values."""

    weights: FloatArray

    @classmethod
    def fit(cls, scores: FloatArray, true_codes: IntArray, prior: FloatArray) -> Self:
        """Minimise the softmax log loss, with an L2 penalty towards the weights `prior`."""
        if not len(true_codes):
            return cls(prior)
        flat = scores.reshape(len(scores), -1).astype(np.float64)
        rows = np.arange(len(true_codes))

        def compute_loss(weights: FloatArray) -> tuple[float, FloatArray]:
            log_probabilities = log_softmax((weights @ flat).reshape(scores.shape[1:]), axis=1)
            residuals = np.exp(log_probabilities)
            residuals[rows, true_codes] -= 1
            offset = weights - prior
            loss = _PRIOR_PENALTY * offset @ offset - log_probabilities[rows, true_codes].sum()
            return loss, 2 * _PRIOR_PENALTY * offset + flat @ residuals.ravel()

        bounds = [(_MIN_WEIGHT, None)] * len(prior)
        return cls(minimize(compute_loss, prior, jac=True, bounds=bounds, tol=1e-5).x)

    def __call__(self, scores: FloatArray) -> FloatArray:
        return np.tensordot(self.weights, scores, 1)


def fit_blend_out_of_fold[Blend: (ProbabilityBlend, LinearBlend)](
    fit_blend: Callable[[FloatArray, IntArray], Blend],
    held_out_scores: FloatArray,
    true_codes: IntArray,
    folds: Sequence[IntArray],
    sample_rows: IntArray,
) -> tuple[Blend, FloatArray]:
    """Return the blend fitted on `sample_rows`, and each fold's scores under a blend fitted on the other folds.

    Those scores give an accuracy that is not biased by the choice of weights.
    """
    blended = np.empty(held_out_scores.shape[1:])
    for start, stop in pairwise(build_indptr(np.array([len(fold) for fold in folds]))):
        train_rows = sample_rows[(sample_rows < start) | (sample_rows >= stop)]
        blend = fit_blend(held_out_scores[:, train_rows], true_codes[train_rows])
        blended[start:stop] = blend(held_out_scores[:, start:stop])
    return fit_blend(held_out_scores[:, sample_rows], true_codes[sample_rows]), blended
