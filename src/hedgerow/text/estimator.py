"""The base class of the text estimators."""

from typing import Any

from sklearn import exceptions
from sklearn.base import BaseEstimator

from hedgerow.core.errors import NotFittedError

MAX_CELLS = 200_000_000
"""Limit on documents, words or edges, times classes or clusters. Dense arrays of that size are allocated."""


class TextNotFittedError(NotFittedError, exceptions.NotFittedError):  # type: ignore[misc]
    """A text estimator was used before ``fit``. It is both Hedgerow's error for that and scikit-learn's."""


class TextEstimator(BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator whose input is a list of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_") or hasattr(self, "classes_")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise TextNotFittedError(f"This {type(self).__name__} is not fitted. Call fit first.")
