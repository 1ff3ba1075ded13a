"""The result of `classify`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array, BoolArray, FloatArray
from hedgerow.core.errors import InputError
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.learning.scores import Score, format_baseline_warning
from hedgerow.text.classifiers.base import Classifier
from hedgerow.text.classifiers.linear import LinearSVM
from hedgerow.text.tokenization import Texts, as_texts


@dataclass(frozen=True, eq=False)
class Labelling(HTMLReprMixin):
    """Every document's label and confidence, and held-out accuracies on the given labels.

    Parameters
    ----------
    model : Classifier
        The fitted classifier.
    labels, confidence : ndarray of shape (n_documents,)
        Each document's label, and the probability that it is correct.
    is_given : ndarray of bool
        Which labels were given. These are unchanged, with confidence 1.
    scores : tuple of Score, default=()
        The accuracy of the model, of a linear SVM, and of always predicting the most frequent label, on the same
        held-out labels. Empty if none was held out.
    """

    model: Classifier
    labels: Array
    confidence: FloatArray
    is_given: BoolArray
    scores: tuple[Score, ...] = ()

    @property
    def caveat(self) -> str:
        """A warning if the model is not clearly better than a baseline, else an empty string."""
        if not self.scores:
            return ""
        model_score, svm_score, majority_score = self.scores
        baseline = None if isinstance(self.model, LinearSVM) else svm_score
        return format_baseline_warning(model_score, majority_score, baseline, "the linear SVM")

    def explain(self, texts: Texts) -> pl.Series:
        """Return the words behind each prediction.

        Parameters
        ----------
        texts : iterable of str
            The documents that were classified.

        Returns
        -------
        polars.Series
            The column ``words``: joined by ``"; "``, and null where the label was given.

        Raises
        ------
        InputError
            If the model has no ``explain`` method.
        """
        if not hasattr(self.model, "explain"):
            raise InputError(f"{type(self.model).__name__} cannot explain predictions; TextClassifier can.")
        rows = np.flatnonzero(~self.is_given)
        explanations = ["; ".join(words) for words in self.model.explain(as_texts(texts)[rows])]
        column = pl.Series("words", [None] * len(self.labels), dtype=pl.String)
        return column.scatter(rows, explanations) if explanations else column

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each document.

        Returns
        -------
        polars.DataFrame
            The columns ``row``, ``label`` and ``confidence``.
        """
        labels = pl.Series(self.labels.tolist(), strict=False)
        return pl.DataFrame({"row": np.arange(len(labels)), "label": labels, "confidence": self.confidence})

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow text classify`` prints as JSON.

        Returns
        -------
        dict
            The method, the counts, the accuracies with their intervals, and the keywords if the model has any.
        """
        summary: dict[str, Any] = {
            "method": self.model.method,
            "documents": len(self.labels),
            "labelled": int(self.is_given.sum()),
            "classes": len(self.model.classes_),
        }
        for key, score in zip(("accuracy", "linear_svm", "majority"), self.scores, strict=False):
            summary |= {key: score.value, f"{key}_interval": [score.low, score.high]}
        if hasattr(self.model, "keywords"):
            summary["keywords"] = {str(label): words for label, words in self.model.keywords().items()}
        return summary
