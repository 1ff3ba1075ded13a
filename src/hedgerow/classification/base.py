"""The base class of node classifiers: label encoding, cross-validation and calibration."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning

from hedgerow.core.array_types import Array, FloatArray, IntArray, RandomStateLike
from hedgerow.core.estimator import Estimator
from hedgerow.core.features import check_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.labels import Labels, encode_labels, encode_one_hot, require_classes
from hedgerow.core.limits import check_limit
from hedgerow.core.runtime.progress import logger
from hedgerow.embedding import FastEmbedding
from hedgerow.learning.blending import MAX_SAMPLE_CELLS, ProbabilityBlend, fit_blend_out_of_fold
from hedgerow.learning.calibration import calibrate_confidence
from hedgerow.learning.cross_validation import Split, make_splits, score_splits, split_stratified_folds

MAX_SCORE_CELLS = 100_000_000
"""Limit on nodes times classes. Each scorer holds that many probabilities."""

_MIN_LABELS_FOR_FIVE_FOLDS = 500
"""Fewer labels get ten folds, so that each training run keeps more of them."""

_MIN_SAMPLE_ROWS = 1000
"""The blend is fitted on up to this many rows, however many classes there are."""

type Scorer = Callable[[IntArray, IntArray], list[FloatArray]]
"""Maps class indices (-1 is unlabelled) and node indices to one or more arrays of those nodes' probabilities."""


@dataclass(kw_only=True, eq=False)
class Classifier(Estimator, ABC):
    """Base class of the estimators that label every node, given labels for some.

    Parameters
    ----------
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, in five folds (ten for under 500 labels), and to
        calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    labels_, confidence_ : ndarray of shape (n_nodes,)
        Each node's label and the probability that it is correct. A given label is kept, with confidence 1.
    classes_ : ndarray of shape (n_classes,)
        The distinct labels, in order of first appearance.
    probabilities_ : ndarray of shape (n_nodes, n_classes)
        Each node's probability of each class.
    held_out_ : ndarray of shape (n_nodes,)
        With `cross_validate`: the out-of-fold prediction of each labelled node, and None for the others.
    """

    cross_validate: bool = False
    random_state: RandomStateLike = None
    labels_: Array = field(init=False, repr=False)
    confidence_: FloatArray = field(init=False, repr=False)
    classes_: Array = field(init=False, repr=False)
    probabilities_: FloatArray = field(init=False, repr=False)
    held_out_: Array = field(init=False, repr=False)

    used_fields: ClassVar[tuple[str, ...]] = ()
    """The weights and directions that the method uses. `fit` warns about any others in the data."""

    _is_sequential: ClassVar[bool] = False
    """Whether the scorers are stateful or use every core, so that folds cannot run in parallel."""

    def fit(self, H: Hypergraph, labels: Labels, X: Any = None) -> Self:
        """Learn from the edges, the given labels, and optional features or an embedding.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph.
        labels : mapping or array-like of shape (n_nodes,)
            A mapping from node id to label, or a label for each node in node order, with None for the unlabelled.
        X : array-like or sparse array of shape (n_nodes, n_features), optional
            Node features in node order. A mapping or an indexed frame is aligned by node id.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `H` has no edges, `labels` has fewer than two classes, or `X` is invalid.
        LimitError
            If nodes times classes exceeds 100 million.
        """
        name = type(self).__name__
        H.require_edges(name)
        codes, classes = encode_labels(H, labels)
        require_classes(classes, "nodes")
        check_limit(
            "nodes times classes", H.n_nodes * len(classes), MAX_SCORE_CELLS, "Merge rare labels into one."
        )
        fold_rng, model_rng = np.random.default_rng(self.random_state).spawn(2)
        features = None if X is None else check_features(X, H)
        with warn_ignored_fields(H, name, self.get_used_fields(X)):
            scorers = self._build_scorers(H, features, len(classes), model_rng)

        labeled = np.flatnonzero(codes >= 0)
        n_folds = 10 if len(labeled) < _MIN_LABELS_FOR_FIVE_FOLDS else 5
        folds = split_stratified_folds(codes, n_folds, fold_rng) if self.cross_validate else []
        splits = [Split(codes, np.arange(H.n_nodes), model_rng), *make_splits(codes, folds, fold_rng)]
        with _suppress_sklearn_warnings():
            scores, *held_out_scores = score_splits(
                _score_split, splits, scorers, sequential=self._is_sequential
            )

        self.classes_ = classes
        if self.cross_validate:
            self._calibrate_scores(scores, np.hstack(held_out_scores), folds, codes, fold_rng)
        else:
            self.probabilities_ = scores.mean(axis=0)
            self.confidence_ = self.probabilities_.max(axis=1).astype(np.float64)
        self.probabilities_[labeled] = encode_one_hot(codes[labeled], len(classes))
        self.confidence_[labeled] = 1.0
        self.labels_ = classes[self.probabilities_.argmax(axis=1)]
        return self

    def fit_predict(self, H: Hypergraph, labels: Labels, X: Any = None) -> Array:
        """Call `fit` and return ``labels_``.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph.
        labels : mapping or array-like of shape (n_nodes,)
            A mapping from node id to label, or a label for each node in node order, with None for the unlabelled.
        X : array-like or sparse array of shape (n_nodes, n_features), optional
            Node features in node order. A mapping or an indexed frame is aligned by node id.

        Returns
        -------
        ndarray of shape (n_nodes,)
            Each node's label.
        """
        return self.fit(H, labels, X).labels_

    def get_used_fields(self, X: Any) -> tuple[str, ...]:
        """Return the names of the weights and directions that `fit` uses.

        Parameters
        ----------
        X : array-like or None
            The features that `fit` is given.

        Returns
        -------
        tuple of str
        """
        return self.used_fields

    @abstractmethod
    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:
        """Do the work that is independent of the labels, and return the scorers that each fold calls."""

    def _calibrate_scores(
        self,
        scores: FloatArray,
        held_out_scores: FloatArray,
        folds: list[IntArray],
        codes: IntArray,
        rng: np.random.Generator,
    ) -> None:
        nodes = np.concatenate(folds)
        true_codes = codes[nodes]
        # A class with one label cannot be predicted out of fold, so its node says nothing about the blend.
        is_predictable = np.bincount(true_codes)[true_codes] > 1
        sample_size = max(MAX_SAMPLE_CELLS // len(self.classes_), _MIN_SAMPLE_ROWS)
        sample_rows = rng.permutation(np.flatnonzero(is_predictable))[:sample_size]
        blend, blended = fit_blend_out_of_fold(
            ProbabilityBlend.fit, held_out_scores, true_codes, folds, sample_rows
        )
        predicted_codes = blended.argmax(axis=1)
        self.held_out_ = np.full(len(codes), None, dtype=object)
        self.held_out_[nodes] = self.classes_[predicted_codes]
        self.probabilities_ = blend(scores)

        # A minority of singleton classes estimates the rate of unseen classes, so their errors count.
        rows = slice(None) if is_predictable.mean() >= 0.5 else is_predictable
        is_correct = predicted_codes == true_codes
        self.confidence_ = calibrate_confidence(
            self.probabilities_.max(axis=1), blended.max(axis=1)[rows], is_correct[rows]
        )


def _score_split(split: Split, scorers: list[Scorer]) -> FloatArray:
    tables = [table for scorer in scorers for table in scorer(split.codes, split.test_indices)]
    return np.array(tables, dtype=np.float32)


@contextmanager
def _suppress_sklearn_warnings() -> Iterator[None]:
    """The iteration cap is part of each method, and small classes are normal.

    Warning filters are process-wide, so this must be entered before the worker threads start.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def ensure_features(H: Hypergraph, X: Any, rng: np.random.Generator) -> Any:
    """Return `X`, or the default embedding of `H` if `X` is None."""
    if X is not None:
        return X
    logger.info("There are no features, so the default embedding is used instead.")
    return FastEmbedding(random_state=rng).fit_transform(H)
