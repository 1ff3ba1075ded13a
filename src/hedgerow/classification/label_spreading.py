"""Label spreading along the edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.classification.base import Classifier, Scorer
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.labels import encode_one_hot
from hedgerow.core.operators import propagate, zhou
from hedgerow.core.runtime.progress import logger


def make_spreading_scorer(
    operator: Any, n_classes: int, *, restart: float, max_iter: int, tol: float = 0.0
) -> Scorer:
    """Return a scorer that propagates one-hot labels. A node that no label reaches gets the class prior."""

    def score_nodes(codes: IntArray, nodes: IntArray) -> list[FloatArray]:
        one_hot = encode_one_hot(codes, n_classes).astype(operator.dtype, copy=False)
        scores = propagate(operator, one_hot, restart=restart, max_iter=max_iter, tol=tol * one_hot.sum())[
            nodes
        ]
        scores[scores.sum(axis=1) == 0] = one_hot.sum(axis=0)
        return [scores / scores.sum(axis=1, keepdims=True)]

    return score_nodes


@dataclass(kw_only=True, eq=False)
class Spreading(Classifier):
    """Zhou's label spreading: F = (1 − α)(I − αΘ)⁻¹Y, with Θ the symmetric operator and Y the one-hot labels.

    Uses edge weights, and ignores features. A node that no label reaches gets the most frequent label.
    An iteration costs O(incidences × classes).

    Parameters
    ----------
    alpha : float, default=0.9
        The weight of the neighbours' scores against the given labels, from 0 to 1.
    max_iter : int, default=200
        Maximum number of iterations.
    tol : float, default=1e-7
        Convergence tolerance, per given label.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Zhou, Huang and Schölkopf (2006), *Learning with Hypergraphs: Clustering, Classification, and Embedding*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["d", "e", "f"]])
    >>> Spreading().fit_predict(H, {"a": "left", "f": "right"}).tolist()
    ['left', 'left', 'left', 'right', 'right', 'right']
    """

    used_fields = ("edge_weights",)

    alpha: float = 0.9
    max_iter: int = 200
    tol: float = 1e-7

    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:
        check_range("alpha", self.alpha, 0, 1)
        check_range("max_iter", self.max_iter, 1)
        if X is not None:
            logger.info("Label spreading does not use features.")
        return [
            make_spreading_scorer(
                zhou(H), n_classes, restart=1 - self.alpha, max_iter=self.max_iter, tol=self.tol
            )
        ]
