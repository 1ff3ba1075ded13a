"""The linear models that the default text classifier blends."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.labels import encode_one_hot
from hedgerow.text.classifiers.linear import LinearModel, fit_linear_svm
from hedgerow.text.weighting import count_document_frequencies

_LOG_RATIO_SMOOTHING = 4
"""The pseudo-count in each edge's log-count ratio."""

_MIN_FEATURE_WEIGHT = 0.25
"""The kernel weight of an edge that is not associated with the class."""

_SVM_BIAS = 0.09
"""The constant in the kernel: LIBLINEAR's ``intercept_scaling``, squared."""


def fit_scorers(
    views: Sequence[SparseArray | FloatArray], codes: IntArray, n_classes: int, rng: np.random.Generator
) -> list[LinearModel]:
    """Return a linear model of each view, centred so that its scores sum to 0 over the classes.

    `views` are the n-gram matrix, its sparsity pattern, and any number of embeddings.
    """
    train_indices = np.flatnonzero(codes >= 0)
    targets = encode_one_hot(codes[train_indices], n_classes)
    models = [*_fit_ngram_models(views[0][train_indices], codes[train_indices], targets, rng)]
    models += [_fit_ridge(vectors[train_indices], targets) for vectors in views[2:]]
    for model in models:
        for array in model:
            array -= (array @ np.full(n_classes, 1 / n_classes, dtype=np.float32))[..., None]
    return models


def _fit_ngram_models(
    X: SparseArray, codes: IntArray, targets: FloatArray, rng: np.random.Generator
) -> tuple[LinearModel, LinearModel]:
    """Return the SVM whose kernel weights each edge by its log-count ratio, and complement naive Bayes."""
    n_edges = X.shape[1]
    n_classes = targets.shape[1]
    # Edges without a labelled document keep the weight 0, so they are left out of the fit.
    is_used = count_document_frequencies(X) > 0
    columns = (np.cumsum(is_used, dtype=np.int32) - 1)[X.indices]
    used = sparse.csr_array((X.data, columns, X.indptr), shape=(X.shape[0], int(is_used.sum())))
    class_counts = sparse.csr_array((np.ones_like(X.data), columns, X.indptr), shape=used.shape).T @ targets
    complement_counts = (class_counts @ np.ones(n_classes, np.float32))[:, None] - class_counts
    class_totals = np.bincount(codes, np.diff(X.indptr), n_classes)
    class_fractions = ((class_totals + 1) / (class_totals.sum() + n_classes)).astype(np.float32)
    class_rates = class_counts / class_fractions + _LOG_RATIO_SMOOTHING
    complement_rates = complement_counts / np.maximum(1 - class_fractions, 1e-7) + _LOG_RATIO_SMOOTHING
    feature_weights = np.maximum(np.log(class_rates / complement_rates), 0) ** 2 + _MIN_FEATURE_WEIGHT
    svm = fit_linear_svm(used, codes, feature_weights, _SVM_BIAS, rng)

    svm_weights = np.zeros((n_edges, n_classes), np.float32)
    svm_weights[is_used] = svm.weights
    bayes_weights = np.zeros((n_edges, n_classes), np.float32)
    bayes_weights[is_used] = -np.log1p(complement_counts)
    bayes_weights += np.log(class_totals.sum() - class_totals + n_edges).astype(np.float32)
    return LinearModel(svm_weights, svm.intercepts), LinearModel(
        bayes_weights, np.zeros(n_classes, np.float32)
    )


def _fit_ridge(vectors: FloatArray, targets: FloatArray) -> LinearModel:
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    centered = vectors - mean
    gram = centered.T @ centered + np.eye(len(mean))
    weights = np.linalg.solve(gram, centered.T @ targets).astype(np.float32)
    return LinearModel(weights, targets.mean(axis=0) - mean @ weights)
