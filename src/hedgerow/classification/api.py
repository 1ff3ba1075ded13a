"""Node classification with cross-validated accuracy and baselines."""

import dataclasses
from typing import Any

import numpy as np

from hedgerow.classification.base import Classifier
from hedgerow.classification.blend import Blend, FeatureBaseline
from hedgerow.classification.result import Classification
from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.labels import Labels, encode_labels, require_classes
from hedgerow.core.runtime.progress import track_stage
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.embedding import Embedding
from hedgerow.learning.scores import Score, score_accuracy, score_majority_baseline, warn_few_labels


def classify(
    H: Hypergraph,
    labels: Labels,
    X: Any = None,
    *,
    classifier: Classifier | None = None,
    embedding: Embedding | None = None,
    random_state: RandomStateLike = None,
) -> Classification:
    """Label every node, and cross-validate the classifier and its baselines on the same folds.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    labels : mapping or array-like of shape (n_nodes,)
        A mapping from node id to label, or a label for each node in node order, with None for the unlabelled.
    X : array-like or sparse array of shape (n_nodes, n_features), optional
        Node features in node order. A mapping or an indexed frame is aligned by node id.
    classifier : Classifier, optional
        It is copied, and fitted with `random_state`. Default: `Blend`.
    embedding : Embedding, optional
        It is fitted to `H` and `X`, and the classifier learns from its vectors instead of `X`.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    Classification

    Raises
    ------
    InputError
        If `H` has no edges, `labels` has fewer than two classes, or `X` is invalid.

    Examples
    --------
    >>> H = Hypergraph.from_edges([range(0, 6), range(6, 12), [5, 6]])
    >>> result = classify(H, {0: "a", 1: "a", 2: "a", 9: "b", 10: "b", 11: "b"}, random_state=0)
    >>> "".join(result.labels), result.accuracy.value, result.majority.value
    ('aaaaaabbbbbb', 1.0, 0.5)
    """
    H.require_edges("Classifying")
    codes, classes = encode_labels(H, labels)
    require_classes(classes, "nodes")
    is_labeled = codes >= 0
    class_counts = np.bincount(codes[is_labeled])
    warn_few_labels(class_counts)
    aligned_labels = np.append(classes, np.array([None]))[codes]
    seed = draw_seed(random_state, bits=63)

    def score_held_out(name: str, fitted: Classifier) -> Score:
        return score_accuracy(name, fitted.held_out_[is_labeled] == aligned_labels[is_labeled])

    model = dataclasses.replace(classifier or Blend(), cross_validate=True, random_state=seed)
    name = type(model).__name__
    used_fields = model.get_used_fields(X) if embedding is None else model.used_fields + embedding.used_fields
    feature_score = None
    with track_stage("Classifying"), warn_ignored_fields(H, name, used_fields):
        model.fit(H, aligned_labels, X if embedding is None else embedding.fit_transform(H, X))
        if X is not None:
            baseline = FeatureBaseline(random_state=seed).fit(H, aligned_labels, X)
            feature_score = score_held_out("Features alone", baseline)
    return Classification(
        hypergraph=H,
        labels=model.labels_,
        confidence=model.confidence_,
        is_given=is_labeled,
        held_out=model.held_out_,
        accuracy=score_held_out(name, model),
        features_alone=feature_score,
        majority=score_majority_baseline(codes[is_labeled], class_counts),
    )
