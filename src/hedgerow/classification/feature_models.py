"""Classifiers of each node's features or embedding, which do not see the edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
lazy from sklearn.neural_network import MLPClassifier

from hedgerow.classification.base import Classifier, Scorer, ensure_features
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.embedding import FastEmbedding


def fit_predict_proba(model: Any, X: Any, codes: IntArray, nodes: IntArray, n_classes: int) -> FloatArray:
    """Fit a scikit-learn model to the labelled rows, and return the probability of every class for `nodes`."""
    train_indices = np.flatnonzero(codes >= 0)
    train_classes = np.unique(codes[train_indices])
    probabilities = np.zeros((len(nodes), n_classes), dtype=np.float32)
    if len(train_classes) == 1:
        probabilities[:, train_classes] = 1
    else:
        model.fit(X[train_indices], codes[train_indices])
        probabilities[:, train_classes] = model.predict_proba(X[nodes])
    return probabilities


def _prepend_scaler(model: Any, X: Any) -> Any:
    return make_pipeline(StandardScaler(with_mean=not sparse.issparse(X)), model)


class _FeatureClassifier(Classifier):
    """A classifier that learns from the default embedding if it has no features."""

    def get_used_fields(self, X: Any) -> tuple[str, ...]:
        return FastEmbedding.used_fields if X is None else ()


@dataclass(kw_only=True, eq=False)
class Logistic(_FeatureClassifier):
    """Logistic regression on columns that are z-scored over the labelled nodes.

    Parameters
    ----------
    C : float, default=1.0
        Inverse of the L2 penalty.
    max_iter : int, default=2000
        Maximum number of solver iterations.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[0, 1, 2, 3]])
    >>> Logistic().fit_predict(H, {0: "low", 3: "high"}, [[1], [2], [8], [9]]).tolist()
    ['low', 'low', 'high', 'high']
    """

    C: float = 1.0
    max_iter: int = 2000

    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:
        check_range("C", self.C, 1e-12)
        check_range("max_iter", self.max_iter, 1)
        X = ensure_features(H, X, rng)
        model = _prepend_scaler(LogisticRegression(alpha=1 / self.C, max_iter=self.max_iter), X)
        return [lambda codes, nodes: [fit_predict_proba(clone(model), X, codes, nodes, n_classes)]]


@dataclass(kw_only=True, eq=False)
class MLP(_FeatureClassifier):
    """A perceptron with one hidden layer, on z-scored columns. Needs no PyTorch.

    It stops early on a tenth of the labels, if there are enough to hold one of each class.

    Parameters
    ----------
    width : int, default=256
        Width of the hidden layer.
    max_iter : int, default=500
        Maximum number of epochs.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.
    """

    width: int = 256
    max_iter: int = 500

    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:

        check_range("width", self.width, 1)
        check_range("max_iter", self.max_iter, 1)
        X = ensure_features(H, X, rng)
        seed = draw_seed(rng)

        def score_nodes(codes: IntArray, nodes: IntArray) -> list[FloatArray]:
            class_counts = np.unique(codes[codes >= 0], return_counts=True)[1]
            has_validation_set = bool(
                class_counts.min() >= 2 and class_counts.sum() >= 10 * len(class_counts)
            )
            model = MLPClassifier(
                (self.width,),
                max_iter=self.max_iter,
                early_stopping=has_validation_set,
                n_iter_no_change=20,
                random_state=seed,
            )
            return [fit_predict_proba(_prepend_scaler(model, X), X, codes, nodes, n_classes)]

        return [score_nodes]
