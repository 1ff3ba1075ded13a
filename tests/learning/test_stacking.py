from functools import partial

import numpy as np
import pytest
from attributed import compute_calibration_error
from scipy.special import softmax

from hedgerow.learning.blending import LinearBlend, ProbabilityBlend, fit_blend_out_of_fold
from hedgerow.learning.calibration import calibrate_confidence
from hedgerow.learning.cross_validation import cross_validate, split_stratified_folds


def test_stratified_folds_partition_labeled_rows_and_balance_classes():
    codes = np.array([0] * 8 + [1] * 4 + [-1] * 3)
    folds = split_stratified_folds(codes, 4, np.random.default_rng(0))
    assert sorted(np.concatenate(folds)) == list(range(12))
    assert [np.bincount(codes[fold]).tolist() for fold in folds] == [[2, 1]] * 4


def test_cross_validate_masks_only_the_test_fold():
    folds = [np.array([0, 2]), np.array([1])]
    visible = cross_validate(
        lambda split: split.codes[None], np.array([0, 1, 1]), folds, np.random.default_rng(0)
    )
    assert visible.tolist() == [[-1, 1, -1], [0, -1, 1]]


def test_out_of_fold_blend_does_not_use_own_labels():
    scores = np.random.default_rng(0).standard_normal((2, 40, 3))
    blend = partial(fit_blend_out_of_fold, partial(LinearBlend.fit, prior=np.ones(2)), scores)
    folds = np.split(np.arange(40), 2)
    codes = scores[0].argmax(axis=1)
    _, expected = blend(codes, folds, np.arange(40))
    codes[:20] = scores[1, :20].argmax(axis=1)
    _, actual = blend(codes, folds, np.arange(40))
    assert np.array_equal(actual[:20], expected[:20])
    assert not np.allclose(actual[20:], expected[20:])


def test_probability_blend_recovers_informative_scorer_and_temperature():
    rng = np.random.default_rng(0)
    logits = 2 * rng.standard_normal((2, 3000, 3))
    truth = (logits[0] + rng.gumbel(size=(3000, 3))).argmax(axis=1)
    mixture = ProbabilityBlend.fit(softmax(logits / 2, axis=2), truth)
    assert mixture.weights[0] > 0.9
    assert mixture.power == pytest.approx(2, rel=0.15)


def test_calibration_corrects_overconfidence():
    rng = np.random.default_rng(0)
    claimed = rng.uniform(0.8, 1, 4000)
    is_correct = rng.random(4000) < claimed - 0.3
    assert (
        compute_calibration_error(
            calibrate_confidence(claimed[2000:], claimed[:2000], is_correct[:2000]), is_correct[2000:]
        )
        < 0.03
    )
