"""Probability calibration on out-of-fold predictions."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.learning.blending import ProbabilityBlend

_L2_PENALTIES = np.array([30.0, 5.0])
"""Pull the slope and the intercept towards the identity. Without them, the fit to no errors is infinite."""

_CONFIDENCE_GRID = expit(np.linspace(-9, 9, 181))
"""The top probabilities at which `ScoreCalibrator` tabulates its Platt scaling."""


def calibrate_confidence(
    confidence: FloatArray, held_out_confidence: FloatArray, is_correct: BoolArray
) -> FloatArray:
    """Map top probabilities to probabilities of being correct, by Platt scaling fitted on held-out rows."""
    if not len(is_correct):
        return confidence.astype(np.float64)
    held_out_logits = _compute_logits(held_out_confidence)
    mean_logit = held_out_logits.mean()
    design = np.column_stack([held_out_logits - mean_logit, np.ones(len(is_correct))])
    identity = np.array([1.0, mean_logit])

    def compute_loss(coefficients: FloatArray) -> tuple[float, FloatArray]:
        logits = design @ coefficients
        offset = coefficients - identity
        penalty = _L2_PENALTIES * offset
        loss = np.logaddexp(0, logits).sum() - logits @ is_correct + penalty @ offset
        return loss, (expit(logits) - is_correct) @ design + 2 * penalty

    slope, intercept = minimize(compute_loss, identity, jac=True, bounds=[(0, None), (None, None)]).x
    return np.asarray(expit(slope * (_compute_logits(confidence) - mean_logit) + intercept))


def _compute_logits(probabilities: FloatArray) -> FloatArray:
    return np.asarray(logit(np.clip(probabilities.astype(np.float64), 1e-4, 1 - 1e-4)))


class ScoreCalibrator(NamedTuple):
    """Temperature scaling of decision values, then Platt scaling of the top probability.

    The field names are array names in saved models.
    """

    sharpness: FloatArray
    """The inverse temperature."""
    chances: FloatArray
    """The calibrated confidence at each point of `_CONFIDENCE_GRID`."""
    shares: FloatArray
    """The class prior."""

    @classmethod
    def fit(cls, scores: FloatArray, true_codes: IntArray, class_counts: IntArray) -> Self:
        """Fit to held-out `scores` of shape (rows, classes)."""
        prior = class_counts / class_counts.sum()
        if not len(true_codes):
            return cls(np.ones(1), _CONFIDENCE_GRID, prior)
        # The prior of the power is centred on 1, so the scores are standardised first.
        scale = 1 / max(float(scores.std(axis=1).mean()), 1e-6)
        sharpness = scale * ProbabilityBlend.fit(softmax(scale * scores[None], axis=2), true_codes).power
        confidence = softmax(sharpness * scores, axis=1).max(axis=1)
        calibrated = calibrate_confidence(_CONFIDENCE_GRID, confidence, scores.argmax(axis=1) == true_codes)
        return cls(np.array([sharpness]), calibrated, prior)

    def __call__(self, scores: FloatArray) -> FloatArray:
        """Return probabilities that rank the classes as `scores` do. A row of zeros gets the class prior."""
        probabilities: FloatArray = softmax(self.sharpness * scores, axis=1)
        top_cells = np.arange(len(scores)), probabilities.argmax(axis=1)
        confidence = np.interp(probabilities[top_cells], _CONFIDENCE_GRID, self.chances)
        probabilities[top_cells] = 0
        probabilities = safe_divide(probabilities, probabilities.sum(axis=1, keepdims=True))
        # The top class must stay above the runner-up.
        runner_up = probabilities.max(axis=1)
        confidence = np.where(runner_up > 0, np.maximum(confidence, runner_up / (1 + runner_up) + 1e-6), 1)
        probabilities *= 1 - confidence[:, None]
        probabilities[top_cells] = confidence
        probabilities[~scores.any(axis=1)] = self.shares
        return probabilities
