"""Accuracy with its confidence interval, and its comparison with baselines."""

from dataclasses import dataclass

lazy from scipy.stats import binomtest

from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.runtime.progress import logger

_MIN_RELIABLE_LABELS = 30
"""With fewer labels, the 95% interval of an accuracy near 0.5 is wider than ±0.17."""


@dataclass(frozen=True)
class Score:
    """One method's value of one metric.

    Parameters
    ----------
    method, metric : str
        Their names.
    value : float
        The estimate.
    low, high : float
        The bounds of its 95% confidence interval.
    """

    method: str
    metric: str
    value: float
    low: float
    high: float

    def beats(self, control: Score) -> bool:
        """Return whether the whole interval lies above the value of a baseline.

        Parameters
        ----------
        control : Score
            The baseline's score.

        Returns
        -------
        bool
        """
        return self.low > control.value


def score_accuracy(method: str, is_correct: BoolArray) -> Score:
    """Return the accuracy with Wilson's interval, which unlike a bootstrap has a width when there are no errors."""
    low, high = binomtest(int(is_correct.sum()), len(is_correct)).proportion_ci(method="wilson")
    return Score(method, "accuracy", float(is_correct.mean()), float(low), float(high))


def score_majority_baseline(true_codes: IntArray, class_counts: IntArray) -> Score:
    """Return the accuracy of always predicting the most frequent class."""
    return score_accuracy("Commonest label", true_codes == class_counts.argmax())


def format_baseline_warning(score: Score, majority: Score, baseline: Score | None, baseline_name: str) -> str:
    """Return a sentence that names a baseline which `score` does not beat, or an empty string."""
    if not score.beats(majority):
        return "This is not clearly better than always answering with the commonest label."
    if baseline is not None and not score.beats(baseline):
        return f"This is not clearly better than {baseline_name}."
    return ""


def warn_few_labels(class_counts: IntArray) -> None:
    """Log a warning if there are few labels, or if most are the only one of their class."""
    label_count = class_counts.sum()
    if label_count < _MIN_RELIABLE_LABELS or (class_counts == 1).sum() > label_count / 2:
        logger.warning("With so few examples of each label, the accuracy and the confidences are rough.")
