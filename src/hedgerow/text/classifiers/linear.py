"""The linear baselines, which use only the labelled documents, and the SVM solver that the default shares."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from hedgerow.core.array_types import FloatArray, IntArray, SparseArray
from hedgerow.core.labels import encode_one_hot
from hedgerow.core.numerics.linalg import normalize_rows
from hedgerow.learning.cross_validation import Split, cross_validate, split_stratified_folds
from hedgerow.text.classifiers.base import N_FOLDS, Classifier, FitScores
from hedgerow.text.tokenization import tokenise
from hedgerow.text.weighting import compute_idf, replace_data, scale_columns
lazy from hedgerow.text.kernels.svm import run_dual_coordinate_descent

_SVM_EPOCHS = 8
"""Passes over the rows. Rows of unit norm need no more to agree with LIBLINEAR."""


class LinearModel(NamedTuple):
    """The decision function ``X @ weights + intercepts``."""

    weights: FloatArray
    intercepts: FloatArray

    def __call__(self, X: Any) -> FloatArray:
        return np.asarray(X @ self.weights + self.intercepts)


def fit_linear_svm(
    X: SparseArray, codes: IntArray, feature_weights: FloatArray, bias: float, rng: np.random.Generator
) -> LinearModel:
    """Fit a squared-hinge SVM for each class c, on the kernel X diag(feature_weights[:, c]) Xᵀ + bias.

    Hsieh, Chang, Lin, Keerthi and Sundararajan (2008), *A dual coordinate descent method for large-scale linear SVM*.
    """
    model = LinearModel(
        np.zeros(feature_weights.shape, np.float32), np.zeros(feature_weights.shape[1], np.float32)
    )
    order = np.concatenate([rng.permutation(len(codes)) for _ in range(_SVM_EPOCHS)])
    csr_arrays = (
        X.indptr.astype(np.int64),
        X.indices.astype(np.int32, copy=False),
        X.data.astype(np.float32, copy=False),
    )
    run_dual_coordinate_descent(*csr_arrays, codes, order, feature_weights, bias, *model)
    return model


class _TfidfState(NamedTuple):
    idf: FloatArray


@dataclass(kw_only=True, eq=False, repr=False)
class _TfidfClassifier(Classifier):
    """A linear model of tf-idf rows at unit norm."""

    _saved_attributes = frozendict(_scale=_TfidfState, _model=LinearModel)
    _tokeniser: ClassVar[str]

    def _fit_scores(self, texts: pl.Series, codes: IntArray, rng: np.random.Generator) -> FitScores:
        X = self._fit_tfidf(texts)
        n_classes = len(self.classes_)
        self._model = self._fit_model(X, codes, n_classes, rng)
        folds = split_stratified_folds(codes, N_FOLDS, rng)
        held_out_scores = cross_validate(self._score_split, codes, folds, rng, X, n_classes)
        return FitScores(self._apply_model(X), folds, held_out_scores)

    def _compute_scores(self, texts: pl.Series) -> FloatArray:
        counts = tokenise(texts, self._tokeniser).renumbered(self.words_).counts()
        return self._apply_model(self._transform_counts(counts))

    def _apply_model(self, X: SparseArray) -> FloatArray:
        scores = self._model(X)
        scores[np.diff(X.indptr) == 0] = 0
        return scores

    def _fit_tfidf(self, texts: pl.Series) -> SparseArray:
        counts = self._fit_vocabulary(texts, self._tokeniser).counts()
        self._scale = _TfidfState(compute_idf(counts))
        return self._transform_counts(counts)

    def _transform_counts(self, counts: SparseArray) -> SparseArray:
        return normalize_rows(scale_columns(counts, self._scale.idf))

    @classmethod
    def _score_split(cls, split: Split, X: SparseArray, n_classes: int) -> FloatArray:
        return cls._fit_model(X, split.codes, n_classes, split.rng)(X[split.test_indices])

    @staticmethod
    @abstractmethod
    def _fit_model(X: SparseArray, codes: IntArray, n_classes: int, rng: np.random.Generator) -> LinearModel:
        """Fit to the rows where ``codes >= 0``."""


class LinearSVM(_TfidfClassifier):
    """The baseline: a linear support-vector machine with C = 1 on sublinear tf-idf. Costs O(incidences × classes).

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Examples
    --------
    >>> LinearSVM(random_state=0).fit(["red wine", "goal kick"], ["food", "sport"]).predict(["wine"]).tolist()
    ['food']
    """

    method = "svm"
    _tokeniser = "words"

    def held_out_on(self, texts: pl.Series, codes: IntArray, folds: list[IntArray]) -> IntArray:
        """Cross-validate on given folds, without fitting to all the labels.

        Parameters
        ----------
        texts : polars.Series
            The documents.
        codes : ndarray of int
            Each document's class index, or -1 if it has no label.
        folds : list of ndarray
            The indices of the documents to hold out in turn.

        Returns
        -------
        ndarray of int
            The class index predicted for each held-out document, in the order of `folds`.
        """
        self.classes_ = np.arange(codes.max() + 1)
        rng = np.random.default_rng(self.random_state)
        scores = cross_validate(
            self._score_split, codes, folds, rng, self._fit_tfidf(texts), len(self.classes_)
        )
        return np.asarray(scores.argmax(axis=1))

    def _transform_counts(self, counts: SparseArray) -> SparseArray:
        return super()._transform_counts(replace_data(counts, 1 + np.log(counts.data)))

    @staticmethod
    def _fit_model(X: SparseArray, codes: IntArray, n_classes: int, rng: np.random.Generator) -> LinearModel:
        is_labeled = codes >= 0
        feature_weights = np.ones((X.shape[1], n_classes), np.float32)
        return fit_linear_svm(X[is_labeled], codes[is_labeled], feature_weights, 1.0, rng)


class Centroid(_TfidfClassifier):
    """The nearest-centroid classifier, by the cosine of tf-idf rows. Costs O(incidences × classes).

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Examples
    --------
    >>> Centroid().fit(["red wine", "goal kick"], ["food", "sport"]).predict(["wine"]).tolist()
    ['food']
    """

    method = "centroid"
    _tokeniser = "letters"

    @staticmethod
    def _fit_model(X: SparseArray, codes: IntArray, n_classes: int, rng: np.random.Generator) -> LinearModel:
        centroids = normalize_rows((X.T @ encode_one_hot(codes, n_classes)).T)
        return LinearModel(centroids.T, np.zeros(n_classes))
