import numpy as np
import pytest

import hedgerow as hr
from hedgerow.core.errors import InputError

EDGES = [[0, 1, 2], [1, 2], [2, 3], [3, 4, 5], [4, 5]]
LABELS = {0: "a", 1: "a", 4: "b", 5: "b"}


def get_notices(caplog):
    return [message for message in caplog.messages if "ignores" in message]


@pytest.mark.parametrize(
    "run_method",
    [
        hr.ranking.rank,
        lambda H: hr.embedding.FastEmbedding(random_state=0).fit(H),
        lambda H: hr.classification.classify(H, LABELS, random_state=0),
        lambda H: hr.prediction.METHODS["repeats"]().fit(H),
    ],
)
def test_ignored_directions_are_reported_once(run_method, caplog):
    pairs = [(edge[:1], edge[1:]) for edge in EDGES]
    run_method(hr.Hypergraph.from_edges(pairs, kind="directed", edge_weights=[1, 2, 3, 4, 5]))
    [notice] = get_notices(caplog)
    assert notice.endswith("ignores the data's directions.")


@pytest.mark.parametrize(
    ("method", "weights", "expected"),
    [
        ("s-harmonic", [1, 2, 3, 4, 5], ["Ranking by s-harmonic ignores the data's edge weights."]),
        ("s-harmonic", [2, 2, 2, 2, 2], []),
        ("degree", [1, 2, 3, 4, 5], []),
    ],
)
def test_ignored_weights_are_reported(method, weights, expected, caplog):
    hr.ranking.rank(hr.Hypergraph.from_edges(EDGES, edge_weights=weights), method=method)
    assert get_notices(caplog) == expected


def test_pagerank_weights_apply_between_components():
    H = hr.Hypergraph.from_edges([["a", "b"], ["c", "d"], ["e", "f"]], edge_weights=[13_000, 1, 0])
    expected = np.array([13_000, 1, 0]) / 13_001
    np.testing.assert_allclose(hr.ranking.rank(H), np.repeat(expected / 2, 2), atol=1e-12)
    np.testing.assert_allclose(hr.ranking.rank(H, edges=True), expected, atol=1e-12)


def test_weights_that_would_overflow_are_rejected():
    H = hr.Hypergraph.from_edges(EDGES, edge_weights=[1e308] * 5)
    with pytest.raises(InputError, match=r"weight 1e\+308"):
        hr.ranking.rank(H)
    with pytest.raises(InputError, match=r"one is 1e\+50"):
        hr.prediction.Ranker().fit(H.replace(edge_weights=[1e50] * 5))
