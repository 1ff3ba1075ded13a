"""Models that version 0.1.0 saved, in format 1, open and answer as they did."""

from pathlib import Path

import pytest

import hedgerow as hr

SAVED = Path(__file__).parent / "saved"
EXPECTED_PROBABILITIES = {
    "blend": [0.9991, 0.0013],
    "svm": [0.9999, 0.0001],
    "centroid": [0.9996, 0.0003],
    "zhou": [0.9733, 0.0267],
    "random-walk": [0.9733, 0.0267],
    "hgnn": [0.6995, 0.3355],
    "hypergat": [0.3270, 0.0624],
}


@pytest.mark.parametrize("method", EXPECTED_PROBABILITIES)
def test_format_1_model_loads_and_predicts(method):
    model = hr.text.Classifier.load(SAVED / f"{method}.safetensors")
    assert model.classes_.tolist() == ["food", "sport"]
    assert model.predict_proba(["more wine", "a goal"])[:, 0] == pytest.approx(
        EXPECTED_PROBABILITIES[method], abs=1e-3
    )
