"""Hypergraphs whose nodes have features and labels: a planted one, and the published sets."""

import numpy as np
from scipy import sparse

import hedgerow as hr


def planted(n=90, n_classes=3, signal=1.0, seed=0):
    """Return (H, X, labels). Nine groups in ten stay within a class, and six noisy features hint at it."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % n_classes
    pools = [
        np.arange(n) if rng.random() < 0.1 else np.arange(e % n_classes, n, n_classes) for e in range(2 * n)
    ]
    edges = [rng.choice(pool, rng.integers(2, 5), replace=False) for pool in pools]
    X = rng.standard_normal((n, 6)) + signal * np.eye(n_classes, 6)[labels]
    return hr.Hypergraph.from_edges(edges, nodes=range(n)), X, labels


def keep_first_labels(labels, count):
    """Return the labels with all but the first few hidden."""
    return np.where(np.arange(len(labels)) < count, labels, None)


def load_attributed_dataset(shared, name):
    """Return (H, X, labels, splits) of a set with sparse features."""
    with np.load(shared / "data" / "attributed" / f"{name}.npz") as file:
        values = {"inc": np.ones(len(file["inc_indices"])), "feat": file["feat_data"]}
        B, X = (
            sparse.csr_array((data, file[f"{key}_indices"], file[f"{key}_indptr"]), file[f"{key}_shape"])
            for key, data in values.items()
        )
        return hr.Hypergraph.from_incidence(B), X, file["labels"].astype(int), file["splits"][:3]


def score_logistic_probe(H, vectors, labels, is_training, is_test=None):
    """Return the share of test nodes, by default all but the training ones, that logistic regression gets right."""
    predictions = hr.classification.Logistic().fit_predict(H, np.where(is_training, labels, None), vectors)
    return np.mean((predictions == labels)[~is_training if is_test is None else is_test])


def compute_calibration_error(confidence, is_correct):
    """Return the expected calibration error, in ten bins of equal width."""
    bins = np.minimum((confidence * 10).astype(int), 9)
    return np.abs(np.bincount(bins, confidence - is_correct)).sum() / len(confidence)
