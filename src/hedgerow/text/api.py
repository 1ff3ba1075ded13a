"""Text classification with held-out accuracy and baselines."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from hedgerow.core.array_types import Array, BoolArray, RandomStateLike
from hedgerow.core.errors import InputError, counted
from hedgerow.core.ids import is_missing, to_object_array
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.learning.scores import Score, score_accuracy, score_majority_baseline, warn_few_labels
from hedgerow.text.classifiers.base import Classifier
from hedgerow.text.classifiers.blend import TextClassifier
from hedgerow.text.classifiers.labels import encode_sorted_labels, validate_labels
from hedgerow.text.classifiers.linear import LinearSVM
from hedgerow.text.result import Labelling
from hedgerow.text.tokenization import Texts, as_texts


def classify(
    texts: Texts,
    labels: Iterable[Any] | None = None,
    *,
    classifier: Classifier | None = None,
    random_state: RandomStateLike = None,
) -> Labelling:
    """Label every document, and score the classifier and its baselines on the same held-out labels.

    The accuracies are by four-fold cross-validation. A neural method is instead trained a second time, without the
    tenth of the labels that it is scored on; each of its two runs gets half of ``minutes``.

    Parameters
    ----------
    texts : iterable of str
        The documents. None and NaN are empty documents.
    labels : iterable, optional
        A label for each document, with None for the unlabelled. Required unless `classifier` is fitted.
    classifier : Classifier, optional
        It is copied and fitted with `random_state`, unless it is already fitted or loaded. Default: `TextClassifier`.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    Labelling

    Raises
    ------
    InputError
        If `labels` has another length or fewer than two classes, or if `texts` contains no words.

    Examples
    --------
    >>> texts = ["red wine", "white wine", "wine list", "own goal", "goal kick", "late goal"]
    >>> result = classify(texts, ["a", "a", None, "b", "b", None], random_state=0)
    >>> "".join(result.labels), [score.value for score in result.scores]
    ('aaabbb', [1.0, 1.0, 0.5])
    """
    documents = as_texts(texts)
    given_labels = [None] * len(documents) if labels is None else validate_labels(labels, len(documents))
    is_given = np.array([not is_missing(label) for label in given_labels], dtype=bool)
    if empty_count := int((documents.filter(~is_given).str.strip_chars() == "").sum()):
        logger.info("%s to label: the commonest label stands in.", counted(empty_count, "empty document"))
    if classifier is not None and hasattr(classifier, "classes_"):
        return _apply_classifier(classifier, documents, given_labels, is_given)
    if labels is None:
        raise InputError("labels is required unless classifier is fitted; got None.", parameter="labels")

    codes, classes = encode_sorted_labels(given_labels, len(documents))
    class_counts = np.bincount(codes[is_given])
    warn_few_labels(class_counts)
    baseline = LinearSVM(random_state=draw_seed(random_state, bits=63))
    model = clone(classifier or TextClassifier()).set_params(random_state=random_state)
    if model.selects_on_fold:
        held_out_labels = _fit_with_test_set(model, documents, given_labels)
    else:
        held_out_labels = model.fit(documents, given_labels).held_out_
    true_codes = codes[np.concatenate(model.folds_)]
    scores: tuple[Score, ...] = ()
    if len(true_codes):
        with track_stage("Fitting the linear baseline"):
            baseline_codes = baseline.held_out_on(documents, codes, model.folds_)
        scores = (
            score_accuracy(type(model).__name__, held_out_labels == classes[true_codes]),
            score_accuracy("Linear SVM", baseline_codes == true_codes),
            score_majority_baseline(true_codes, class_counts),
        )
    return Labelling(model, model.labels_, model.probabilities_.max(axis=1), is_given, scores)


def _fit_with_test_set(model: Classifier, documents: pl.Series, labels: list[Any]) -> Array:
    """Fit `model`, and return predictions for its validation set by a copy that never sees those labels."""
    minutes = model.get_params()["minutes"]
    model.set_params(minutes=minutes and minutes / 2)
    test_model = clone(model)
    model.fit(documents, labels).set_params(minutes=minutes)
    [test_indices] = model.folds_
    if not len(test_indices):
        return model.held_out_
    masked_labels = to_object_array(labels)
    masked_labels[test_indices] = None
    with track_stage("Measuring the accuracy"):
        return np.asarray(test_model.fit_predict(documents, masked_labels)[test_indices])


def _apply_classifier(
    classifier: Classifier, documents: pl.Series, given_labels: list[Any], is_given: BoolArray
) -> Labelling:
    probabilities = classifier.predict_proba(documents.filter(~is_given))
    labels = np.array(given_labels, dtype=object)
    labels[~is_given] = classifier.classes_[probabilities.argmax(axis=1)]
    confidence = np.ones(len(labels))
    confidence[~is_given] = probabilities.max(axis=1)
    return Labelling(classifier, labels, confidence, is_given)
