"""Features that are random noise are left out of the default embedding, and no others."""

import numpy as np
import pytest
from scipy import sparse

import hedgerow as hr

RNG = np.random.default_rng(0)
H = hr.generators.sample_erdos_renyi(300, {2: 0.02}, random_state=0)
WORD_PROBABILITIES = 0.5 / np.arange(1, 101)


def get_warnings(X, caplog):
    hr.embedding.FastEmbedding(n_components=16, random_state=0).fit(H, X)
    return [message for message in caplog.messages if "random noise" in message]


@pytest.mark.parametrize(
    "X", [RNG.normal(size=(300, 50)), sparse.csr_array(1.0 * (RNG.random((300, 200)) < 0.05))]
)
def test_noise_is_left_out(X, caplog):
    assert len(get_warnings(X, caplog)) == 1


@pytest.mark.parametrize(
    "X",
    [
        RNG.normal(size=(300, 3)),
        RNG.normal(size=(300, 4)) @ RNG.normal(size=(4, 50)) + RNG.normal(size=(300, 50)),
        hr.operators.walk(H) @ RNG.normal(size=(300, 50)),
        sparse.csr_array(1.0 * (RNG.random((300, 100)) < WORD_PROBABILITIES)),
    ],
    ids=["few", "correlated", "smooth", "words"],
)
def test_other_features_are_kept(X, caplog):
    assert get_warnings(X, caplog) == []
