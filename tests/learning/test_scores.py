import numpy as np
import pytest

from hedgerow.learning.scores import Score, format_baseline_warning, score_accuracy, score_majority_baseline


def test_accuracy_has_wilson_interval():
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II.
    score = score_accuracy("model", np.arange(263) < 81)
    assert (score.value, score.low, score.high) == pytest.approx((81 / 263, 0.2553, 0.3662), abs=1e-4)


def test_majority_baseline_predicts_most_frequent_training_class():
    assert score_majority_baseline(np.array([0, 0, 0, 1]), class_counts=np.array([5, 9])).value == 0.25


@pytest.mark.parametrize(
    ("majority", "baseline", "expected"),
    [(0.75, 0.5, "commonest label."), (0.5, 0.75, "the baseline."), (0.5, 0.69, None)],
)
def test_warning_names_baseline_inside_interval(majority, baseline, expected):
    baselines = [Score("", "accuracy", value, 0, 1) for value in (majority, baseline)]
    warning = format_baseline_warning(Score("model", "accuracy", 0.8, 0.7, 0.9), *baselines, "the baseline")
    assert warning == "" if expected is None else warning.endswith(expected)
