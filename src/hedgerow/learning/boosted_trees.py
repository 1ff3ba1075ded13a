"""Gradient-boosted trees, for the tasks that classify candidate edges."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from hedgerow.core.array_types import BoolArray, FloatArray
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.seeds import draw_seed

_BLOCK_ROWS = 8192
"""Each tree reads every row of a block, so a block must fit in the CPU cache."""


class BoostedTrees:
    """scikit-learn's `HistGradientBoostingClassifier`, fitted with `settings`. Calling it returns log odds.

    Each call into scikit-learn uses one thread. The trees are small and OpenMP threads spin-wait, so on a busy
    machine two threads take ten times as long.
    """

    def __init__(self, X: FloatArray, y: BoolArray, rng: np.random.Generator, **settings: Any) -> None:
        self.model = HistGradientBoostingClassifier(
            early_stopping=False, random_state=draw_seed(rng), **settings
        )
        with threadpool_limits(1, "openmp"):
            self.model.fit(X, y)

    def __call__(self, X: FloatArray) -> FloatArray:
        blocks = np.array_split(X, len(X) // _BLOCK_ROWS + 1)
        return np.concatenate(parallel_map(_predict_log_odds, blocks, self.model))


def _predict_log_odds(X: FloatArray, model: HistGradientBoostingClassifier) -> FloatArray:
    with threadpool_limits(1, "openmp"):
        return np.asarray(model.decision_function(np.ascontiguousarray(X)))
