"""The default classifier: logistic regressions and label propagation, stacked by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from hedgerow.classification.base import Classifier, Scorer
from hedgerow.classification.feature_models import fit_predict_proba
from hedgerow.classification.label_spreading import make_spreading_scorer
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.features import scale_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.embedding import FastEmbedding


@dataclass(kw_only=True, eq=False)
class Blend(Classifier):
    """Label nodes with or without features. Needs no PyTorch and no tuning, and its confidences are calibrated.

    It blends label propagation with logistic regressions on `FastEmbedding`, on a more local embedding of the edges
    alone, and on the features alone. The weights minimise the cross-validated log loss, so uninformative features or
    edges get little weight. Uses edge and incidence weights. Costs the embeddings, and O(incidences × classes).
    `Classifier` lists the learned attributes.

    Parameters
    ----------
    cross_validate : bool, default=True
        Whether to fit the weights and calibrate the confidences. If False, the scorers are averaged.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["d", "e", "f"]])
    >>> Blend(random_state=0).fit_predict(H, {"a": "left", "f": "right"}).tolist()
    ['left', 'left', 'left', 'right', 'right', 'right']
    """

    used_fields = FastEmbedding.used_fields

    cross_validate: bool = True

    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:
        embedding = FastEmbedding(random_state=rng).fit(H, X)
        # A short walk keeps the local structure that a long one averages out, and is unaffected by noisy features.
        local = FastEmbedding(n_components=64, n_steps=10, random_state=rng).fit(H)
        scorers = [
            _make_logistic_scorer(embedding.embedding_, (0.003, 0.03, 0.3, 3.0), n_classes),
            make_spreading_scorer(embedding.walk_, n_classes, restart=0.1, max_iter=10),
            _make_logistic_scorer(local.embedding_, (0.03, 1.0), n_classes),
        ]
        if X is None:
            scorers.append(make_spreading_scorer(local.walk_, n_classes, restart=0.5, max_iter=3))
        else:
            scorers.append(make_spreading_scorer(local.walk_, n_classes, restart=0.1, max_iter=10))
            scorers.append(_make_feature_scorer(X, n_classes))
        return scorers


@dataclass(kw_only=True, eq=False)
class FeatureBaseline(Classifier):
    """The baseline that ignores the edges: the scorers of `Blend` that use only the features."""

    cross_validate: bool = True

    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:
        return [_make_feature_scorer(X, n_classes)]


def _make_feature_scorer(X: Any, n_classes: int) -> Scorer:
    return _make_logistic_scorer(scale_features(X), (0.03, 1.0), n_classes)


def _make_logistic_scorer(X: Any, inverse_penalties: Sequence[float], n_classes: int) -> Scorer:
    """Return a logistic regression for each inverse penalty C, on rows scaled to a mean squared norm of 128."""
    norm = float(np.linalg.norm(X.data if sparse.issparse(X) else X))
    X = X * (float(np.sqrt(128 * X.shape[0])) / (norm or 1))

    def score_nodes(codes: IntArray, nodes: IntArray) -> list[FloatArray]:
        model = LogisticRegression(warm_start=True, tol=1e-3)
        return [
            fit_predict_proba(model.set_params(alpha=1 / C), X, codes, nodes, n_classes)
            for C in inverse_penalties
        ]

    return score_nodes
