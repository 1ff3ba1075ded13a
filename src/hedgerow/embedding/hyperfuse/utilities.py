"""The edge weights of stage B: a ridge regression of each edge's stability on its descriptors."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from hedgerow.core.array_types import FloatArray
from hedgerow.core.features import compute_z_scores
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import normalize_rows
from hedgerow.embedding.hyperfuse.summaries import Summaries

# The numbers in this module are the paper's.
_MIN_UTILITY = 0.65
_MAX_UTILITY = 1.35
_RIDGE_STEPS = 160
_RIDGE_LEARNING_RATE = 0.03
_RIDGE_PENALTY = 0.05


def compute_utilities(
    H: Hypergraph, S: FloatArray, summaries: Summaries, rng: np.random.Generator
) -> FloatArray:
    """Return a weight for each edge, with mean 1."""
    node_scores = 0.65 * summaries.stability + 0.35 * summaries.cross_agreement
    random_nodes = rng.integers(H.n_nodes, size=(H.n_incidences, 3))
    null_scores = _average_by_edge(H, node_scores[random_nodes].mean(axis=1))
    dispersion = _compute_std_by_edge(H, summaries.stability[H.members])
    edge_scores = _average_by_edge(H, node_scores[H.members]) - 0.2 * dispersion - null_scores
    targets = (rankdata(edge_scores) - 1) / max(H.n_edges - 1, 1)
    descriptors = compute_z_scores(_compute_descriptors(H, S, summaries)).astype(np.float64)
    predictions = np.clip(_fit_predict_ridge(descriptors, targets, rng), 0, 1)
    z_scores = compute_z_scores(predictions[:, None])[:, 0].astype(np.float64)
    return _project_to_bounds(np.exp(np.clip(0.8 * z_scores, -2, 2)))


def _fit_predict_ridge(X: FloatArray, targets: FloatArray, rng: np.random.Generator) -> FloatArray:
    slopes = rng.normal(0, 0.005, X.shape[1])
    intercept: Any = 0.0
    for _ in range(_RIDGE_STEPS):
        residuals = X @ slopes + intercept - targets
        slopes -= _RIDGE_LEARNING_RATE * 2 * (residuals @ X / len(X) + _RIDGE_PENALTY * slopes)
        intercept -= _RIDGE_LEARNING_RATE * 2 * residuals.mean()
    return np.asarray(X @ slopes + intercept)


def _project_to_bounds(weights: FloatArray) -> FloatArray:
    """Return `weights` with mean 1 and within the bounds, by alternating projections."""
    weights = weights / weights.mean()
    for _ in range(50):
        weights = weights.clip(_MIN_UTILITY, _MAX_UTILITY)
        deficit = len(weights) - weights.sum()
        is_free = weights < _MAX_UTILITY if deficit > 0 else weights > _MIN_UTILITY
        weights[is_free] += deficit / max(int(is_free.sum()), 1)
    return np.asarray(weights.clip(_MIN_UTILITY, _MAX_UTILITY))


def _compute_descriptors(H: Hypergraph, S: FloatArray, summaries: Summaries) -> FloatArray:
    columns: list[Any] = [H.sizes, np.log1p(H.sizes)]
    for block in (S, summaries.features, summaries.structure):
        if block.shape[1]:
            rows = normalize_rows(block)
            sums = H.incidence.T @ rows
            squared_norms = H.incidence.T @ np.square(rows).sum(axis=1)
            mean_cosines = (np.square(sums).sum(axis=1) - squared_norms) / (H.sizes * (H.sizes - 1))
            columns += [mean_cosines, np.abs(normalize_rows(sums)).mean(axis=1)]
    agreement = summaries.agreement[H.members]
    degrees = H.degrees[H.members].astype(np.float64)
    mean_degrees = _average_by_edge(H, degrees)
    columns += [
        _average_by_edge(H, agreement),
        np.minimum.reduceat(agreement.min(axis=1), H.indptr[:-1]),
        _compute_std_by_edge(H, agreement),
        mean_degrees,
        _compute_std_by_edge(H, degrees) / mean_degrees,
    ]
    return np.column_stack(columns)


def _average_by_edge(H: Hypergraph, values: FloatArray) -> FloatArray:
    """Return each edge's mean of `values`, which has a row for each incidence."""
    return np.asarray(np.bincount(H.owners, values.reshape(H.n_incidences, -1).mean(axis=1)) / H.sizes)


def _compute_std_by_edge(H: Hypergraph, values: FloatArray) -> FloatArray:
    variances = _average_by_edge(H, values**2) - _average_by_edge(H, values) ** 2
    return np.asarray(np.sqrt(np.maximum(variances, 0)))
