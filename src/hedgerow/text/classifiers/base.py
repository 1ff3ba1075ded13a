"""The base class of text classifiers: scikit-learn's interface, calibration and persistence."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl
from sklearn.base import ClassifierMixin

from hedgerow import io
from hedgerow.core.alignment import convert_column
from hedgerow.core.array_types import Array, FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError
from hedgerow.core.ids import is_missing
from hedgerow.core.labels import encode_one_hot
from hedgerow.core.limits import check_limit
from hedgerow.core.runtime.progress import track_stage
from hedgerow.learning.blending import MAX_SAMPLE_CELLS
from hedgerow.learning.calibration import ScoreCalibrator
from hedgerow.text.classifiers.labels import encode_sorted_labels, validate_labels
from hedgerow.text.estimator import MAX_CELLS, TextEstimator
from hedgerow.text.methods import METHODS
from hedgerow.text.tokenization import Texts, Tokens, as_texts, tokenise

N_FOLDS = 4
"""Folds of the cross-validation that the blend and the calibration are fitted on."""

_BLOCK_ROWS = 50_000
"""Documents that are predicted at a time, which bounds the memory."""

_MIN_SAMPLE_ROWS = 2000
"""The blend and the calibration are fitted on up to this many rows, however many classes there are."""

_MODEL_KIND = "text classifier"
_UNSAVED_PARAMETERS = ("random_state", "checkpoint", "device")


class FitScores(NamedTuple):
    """The decision values of the fitted documents, the folds, and their out-of-fold decision values."""

    scores: FloatArray
    folds: list[IntArray]
    held_out_scores: FloatArray


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, TextEstimator, ABC):  # type: ignore[misc]
    """Base class of the scikit-learn classifiers of documents, which also learn from unlabelled ones.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    labels_ : ndarray of shape (n_documents,)
        The label of each fitted document. A given label is kept.
    probabilities_ : ndarray of shape (n_documents, n_classes)
        Each fitted document's probability of each class.
    folds_ : list of ndarray
        The indices of the labelled documents that were held out in turn.
    held_out_ : ndarray
        Their out-of-fold predictions, in the order of `folds_`. The probabilities are calibrated on these.
    words_ : list of str
        The vocabulary.
    """

    method: ClassVar[str]
    """The name in `METHODS`."""

    selects_on_fold: ClassVar[bool] = False
    """Whether the only fold also selects the epoch. `classify` then measures the accuracy by a second fit."""

    _saved_attributes: ClassVar[Mapping[str, Any]]
    """The named-tuple type of each attribute that `save` writes. An array is saved as ``attribute.field``."""

    random_state: RandomStateLike = None

    def fit(self, X: Texts, y: Iterable[Any]) -> Self:
        """Learn from documents and their labels.

        Parameters
        ----------
        X : iterable of str
            The documents.
        y : iterable
            A label for each document. None, NaN and empty text mean unlabelled.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `y` has another length or fewer than two classes, or if `X` contains no words.
        LimitError
            If documents, words or edges, times classes, exceeds 200 million.
        """
        texts = as_texts(X)
        codes, self.classes_ = encode_sorted_labels(y, len(texts))
        self._check_cell_count("documents", len(texts))
        with track_stage("Learning"):
            scores, self.folds_, held_out_scores = self._fit_scores(
                texts, codes, np.random.default_rng(self.random_state)
            )
        is_labeled = codes >= 0
        true_codes = codes[np.concatenate(self.folds_)]
        rows = sample_predictable_rows(true_codes, codes)
        self._calibration = ScoreCalibrator.fit(
            held_out_scores[rows], true_codes[rows], np.bincount(codes[is_labeled])
        )
        self.held_out_ = self.classes_[held_out_scores.argmax(axis=1)]
        self.probabilities_ = self._calibration(scores)
        self.probabilities_[is_labeled] = encode_one_hot(codes[is_labeled], len(self.classes_))
        self.labels_ = self.classes_[self.probabilities_.argmax(axis=1)]
        return self

    def fit_predict(self, X: Texts, y: Iterable[Any]) -> Array:
        """Call `fit` and return ``labels_``.

        Parameters
        ----------
        X : iterable of str
            The documents.
        y : iterable
            A label for each document. None, NaN and empty text mean unlabelled.

        Returns
        -------
        ndarray of shape (n_documents,)
        """
        return np.asarray(self.fit(X, y).labels_)

    def predict_proba(self, X: Texts) -> FloatArray:
        """Return each document's probability of each class. One with no known word gets the class prior.

        Parameters
        ----------
        X : iterable of str
            The documents.

        Returns
        -------
        ndarray of shape (n_documents, n_classes)

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        texts = as_texts(X)
        with track_stage("Predicting"):
            starts = range(0, len(texts), _BLOCK_ROWS)
            blocks = [self._compute_scores(texts[start : start + _BLOCK_ROWS]) for start in starts]
        return self._calibration(np.vstack([np.zeros((0, len(self.classes_))), *blocks]))

    def predict(self, X: Texts) -> Array:
        """Return the most probable label of each document.

        Parameters
        ----------
        X : iterable of str
            The documents.

        Returns
        -------
        ndarray of shape (n_documents,)

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        codes = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[codes])

    def score(self, X: Texts, y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the accuracy on the documents that have a label.

        Parameters
        ----------
        X : iterable of str
            The documents.
        y : iterable
            The true label of each document, or None.
        sample_weight : array-like of shape (n_documents,), optional
            The weight of each document.

        Returns
        -------
        float

        Raises
        ------
        InputError
            If no document has a label.
        """
        predicted = self.predict(X).tolist()
        expected = validate_labels(y, len(predicted))
        weights = np.where(
            [is_missing(label) for label in expected], 0, 1 if sample_weight is None else sample_weight
        )
        if not weights.any():
            raise InputError("No document has a label to score against. Give some.")
        is_correct = [
            not is_missing(label) and prediction == label
            for prediction, label in zip(predicted, expected, strict=True)
        ]
        return float(np.average(is_correct, weights=weights))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save what `predict` needs. The file contains the vocabulary, and may reveal which words co-occur.

        Parameters
        ----------
        path : str or os.PathLike
            The safetensors file to write.

        Raises
        ------
        InputError
            If the model is not fitted, or if its encoder is a function.
        """
        self._check_fitted()
        settings = {
            name: value for name, value in self.get_params().items() if name not in _UNSAVED_PARAMETERS
        }
        if any(map(callable, settings.values())):
            raise InputError("A function cannot be saved. Give the encoder by its name or directory.")
        arrays = {
            f"{attribute}.{name}": array
            for attribute in [*self._saved_attributes, "_calibration"]
            for name, array in getattr(self, attribute)._asdict().items()
        }
        metadata = {
            "method": self.method,
            "settings": settings,
            "classes": self.classes_,
            "words": self.words_,
        }
        io.save_model(path, _MODEL_KIND, arrays, metadata)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Classifier:
        """Load a saved classifier of any method.

        Parameters
        ----------
        path : str or os.PathLike
            A file that `save` wrote.

        Returns
        -------
        Classifier

        Raises
        ------
        InputError
            If the file is damaged or holds another kind of model.
        """
        arrays, metadata = io.load_model(path, _MODEL_KIND)
        model: Classifier = METHODS[metadata["method"]](**metadata["settings"])
        model.classes_ = convert_column(metadata["classes"])
        model.words_ = metadata["words"]
        for attribute, tuple_type in {**model._saved_attributes, "_calibration": ScoreCalibrator}.items():
            setattr(
                model, attribute, tuple_type(*(arrays[f"{attribute}.{name}"] for name in tuple_type._fields))
            )
        return model

    @abstractmethod
    def _fit_scores(self, texts: pl.Series, codes: IntArray, rng: np.random.Generator) -> FitScores:
        """Fit to class indices, where -1 is unlabelled, and cross-validate."""

    @abstractmethod
    def _compute_scores(self, texts: pl.Series) -> FloatArray:
        """Return the decision values, documents by classes. A document with no known feature gets zeros."""

    def _fit_vocabulary(self, texts: pl.Series, tokeniser: str) -> Tokens:
        """Tokenise the training corpus, and set ``words_``."""
        tokens = tokenise(texts, tokeniser)
        if not tokens.words:
            kind = "words" if tokeniser == "words" else "words of letters, and this method leaves numbers out"
            raise InputError(
                f"The documents hold no {kind}. Check that the right column was given as the text."
            )
        self.words_ = tokens.words
        self._check_cell_count("words", len(tokens.words))
        return tokens

    def _check_cell_count(self, row_name: str, row_count: int) -> None:
        hint = "Merge rare labels into one, and check that the labels are not ids."
        check_limit(f"{row_name} times classes", row_count * len(self.classes_), MAX_CELLS, hint)


def sample_predictable_rows(true_codes: IntArray, codes: IntArray) -> IntArray:
    """Return evenly spaced indices of the held-out `true_codes` whose class has a second label in `codes`."""
    class_counts = np.bincount(codes[codes >= 0])
    rows = np.flatnonzero(class_counts[true_codes] > 1)
    sample_size = max(MAX_SAMPLE_CELLS // len(class_counts), _MIN_SAMPLE_ROWS)
    return rows[:: 1 + len(rows) // sample_size]
