"""The result of `classify`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import Array, BoolArray, FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.learning.scores import Score, format_baseline_warning


@dataclass(frozen=True, eq=False)
class Classification(HTMLReprMixin):
    """Every node's label and confidence, and cross-validated accuracies on the given labels.

    Parameters
    ----------
    hypergraph : Hypergraph
        The classified hypergraph.
    labels, confidence : ndarray of shape (n_nodes,)
        Each node's label, and the probability that it is correct.
    is_given : ndarray of bool
        Which labels were given. These are unchanged, with confidence 1.
    held_out : ndarray of shape (n_nodes,)
        The out-of-fold prediction of each given label, and None for the other nodes.
    accuracy : Score
        The accuracy of the classifier.
    features_alone : Score or None
        The accuracy of logistic regression on the features, if there are any.
    majority : Score
        The accuracy of always predicting the most frequent label.
    """

    hypergraph: Hypergraph
    labels: Array
    confidence: FloatArray
    is_given: BoolArray
    held_out: Array
    accuracy: Score
    features_alone: Score | None
    majority: Score

    @property
    def scores(self) -> list[Score]:
        """The accuracy of the classifier, then of each baseline."""
        return [score for score in (self.accuracy, self.features_alone, self.majority) if score is not None]

    @property
    def caveat(self) -> str:
        """A warning if the classifier is not clearly better than a baseline, else an empty string."""
        return format_baseline_warning(
            self.accuracy, self.majority, self.features_alone, "the features alone"
        )

    def beats(self, control: Score) -> bool:
        """Return whether the whole interval of the accuracy lies above the value of a baseline.

        Parameters
        ----------
        control : Score
            The baseline's score, such as ``majority``.

        Returns
        -------
        bool
        """
        return self.accuracy.beats(control)

    def summarize_class(self, label: Any) -> dict[str, Any]:
        """Return the counts and the cross-validated recall of one class.

        Parameters
        ----------
        label : object
            One of the given labels.

        Returns
        -------
        dict
            ``given`` and ``predicted`` count the nodes of the class that were labelled and unlabelled.
            ``recall`` is the fraction of the former that was predicted out of fold.
        """
        is_member = self.labels == label
        return {
            "given": int(np.sum(is_member & self.is_given)),
            "predicted": int(np.sum(is_member & ~self.is_given)),
            "recall": float(np.mean(self.held_out[is_member & self.is_given] == label)),
        }

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each node.

        Returns
        -------
        polars.DataFrame
            The columns ``node``, ``label`` and ``confidence``.
        """
        return self.hypergraph.node_frame(label=self.labels, confidence=self.confidence)

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow classify`` prints as JSON.

        Returns
        -------
        dict
            The numbers of nodes, given labels and classes, and the accuracies.
        """
        return {
            "nodes": self.hypergraph.n_nodes,
            "labelled": int(self.is_given.sum()),
            "classes": len(set(self.labels.tolist())),
            "accuracy": self.accuracy.value,
            "accuracy_interval": [self.accuracy.low, self.accuracy.high],
            "features_alone": None if self.features_alone is None else self.features_alone.value,
            "majority": self.majority.value,
        }
