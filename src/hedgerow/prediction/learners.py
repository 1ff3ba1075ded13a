"""The ranker's binary classifiers. Calling one returns log odds."""

import numpy as np
from scipy.special import expit

from hedgerow.core.array_types import BoolArray, FloatArray
lazy from hedgerow.learning.boosted_trees import BoostedTrees

_L2_PENALTY = 30.0
_MAX_NEWTON_STEPS = 25

_MIN_STEP = 1e-6
"""The line search stops halving a step at this size."""

_TOLERANCE = 1e-3
"""Newton's method stops when the loss falls by less than this fraction."""


class RidgeLogisticRegression:
    """L2-penalised logistic regression by Newton's method, on features standardised and clipped to their range.

    This is not scikit-learn's, whose import (0.8 CPU seconds) the report's light ranker must avoid.
    """

    def __init__(self, X: FloatArray, y: BoolArray) -> None:
        self.mean = X.mean(axis=0)
        self.scale = X.std(axis=0) + np.float32(0.05)
        self.bounds = (X.min(axis=0), X.max(axis=0))
        design = self._build_design(X)
        penalties = np.append(np.full(X.shape[1], _L2_PENALTY), 1e-6)
        self.weights = np.append(np.zeros(X.shape[1]), np.log(y.sum() / (~y).sum()))

        def compute_loss(weights: FloatArray) -> float:
            logits = design @ weights.astype(np.float32)
            return float(np.logaddexp(0, np.where(y, -logits, logits)).sum() + penalties @ weights**2 / 2)

        loss = compute_loss(self.weights)
        for _ in range(_MAX_NEWTON_STEPS):
            p = expit(design @ self.weights.astype(np.float32))
            weighted = design * np.sqrt(p * (1 - p))[:, None]
            hessian = weighted.T @ weighted + np.diag(penalties)
            step = np.linalg.solve(hessian, (y - p) @ design - penalties * self.weights)
            while (next_loss := compute_loss(self.weights + step)) > loss and np.abs(step).max() > _MIN_STEP:
                step /= 2
            self.weights += step
            if loss - next_loss < _TOLERANCE * loss:
                break
            loss = next_loss

    def __call__(self, X: FloatArray) -> FloatArray:
        return np.asarray(np.einsum("ij,j->i", self._build_design(X), self.weights))

    def _build_design(self, X: FloatArray) -> FloatArray:
        design = np.ones((len(X), X.shape[1] + 1), np.float32)
        design[:, :-1] = (np.clip(X, *self.bounds) - self.mean) / self.scale
        return design


class BoostedLinearEnsemble:
    """Boosted trees averaged with the linear model, which reduces their variance where examples are few."""

    def __init__(self, X: FloatArray, y: BoolArray, rng: np.random.Generator) -> None:
        self.linear = RidgeLogisticRegression(X, y)
        self.trees = BoostedTrees(
            X, y, rng, max_leaf_nodes=16, max_features=0.25, max_bins=63, l2_regularization=10.0
        )

    def __call__(self, X: FloatArray) -> FloatArray:
        return 0.8 * self.trees(X) + 0.2 * self.linear(X)
