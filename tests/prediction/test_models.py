from itertools import combinations

import numpy as np
import pytest

import hedgerow as hr
from hedgerow.generators import CopyModel
from hedgerow.prediction import CopyScore, RepeatedUnions, m_patterns, sequences_of
from hedgerow.prediction.patterns import compute_null_probabilities, list_pattern_names

from_edges = hr.Hypergraph.from_edges
EDGES = [[0, 1, 2], [1, 2], [2, 3], [0, 1, 2], [3, 4, 0]]


def list_subsets(items):
    return [list(s) for size in range(len(items) + 1) for s in combinations(items, size)]


@pytest.mark.parametrize("recency", [None, 0.4])
def test_copy_likelihood_sums_to_one(recency):
    model = CopyModel(recency=recency, random_state=0).fit(from_edges([*EDGES, list(range(6))]))
    max_count = len(model.new_nodes_)
    groups = [
        old + list(range(10, 10 + new + (not old)))
        for old in list_subsets(range(5))
        for new in range(max_count)
    ]
    assert sum(
        np.exp(model.log_likelihood(from_edges([*EDGES, group]))[-1]) for group in groups
    ) == pytest.approx(1)


def test_copy_likelihood_matches_hand_computation():
    model = CopyModel()
    model.copy_rate_ = 0.8
    model.background_ = 1e-15
    model.memory_ = np.inf
    model.old_nodes_ = model.background_nodes_ = np.array([0.75, 0.25])
    model.new_nodes_ = np.array([0.9, 0.1])
    from_abc = 2 / 3 * 0.8 * 0.2 * 0.75
    from_cd = 1 / 2 * 0.2 * 0.25 / 2
    actual = model.log_likelihood(from_edges([list("abc"), list("cd"), list("bcz")]))[-1]
    assert np.exp(actual) == pytest.approx((from_abc + from_cd) / 2 * 0.1)


def test_copy_score_equals_next_edge_log_likelihood():
    scorer = CopyScore(recency=0.5, random_state=0).fit(from_edges(EDGES, times=range(5)))
    for group in ([1, 2], [0, 3, 9]):
        assert scorer.score([group]) == pytest.approx(
            scorer.model_.log_likelihood(from_edges([*EDGES, group]))[-1:]
        )


@pytest.mark.parametrize("recency", [None, 0.008])
def test_copy_model_recovers_parameters_from_sample(recency):
    truth = CopyModel(recency=recency, random_state=0).fit(from_edges([[0, 1, 2]] * 4000))
    truth.copy_rate_ = 0.6
    truth.background_ = 1e-9
    truth.old_nodes_ = np.array([0.5, 0.3, 0.2, 0])
    truth.new_nodes_ = np.array([0.7, 0.3, 0, 0])
    sample = truth.sample()
    fitted = CopyModel(recency="auto", random_state=0).fit(sample)
    assert fitted.memory_ == truth.memory_
    assert fitted.copy_rate_ == pytest.approx(0.6, abs=0.03)
    assert fitted.old_nodes_[:4] == pytest.approx(truth.old_nodes_, abs=0.03)
    assert fitted.new_nodes_[:4] == pytest.approx(truth.new_nodes_, abs=0.03)
    assert (np.diff(fitted.log_likelihoods_) > -1e-4).all()
    assert sample.sizes.mean() == pytest.approx((0.4 + 0.7 + 0.3) / 0.4, rel=0.1)


def make_unions_model(p, weights):
    model = RepeatedUnions(memory=len(weights), random_state=0)
    model.correlation_ = p
    model.weights_ = np.array(weights)
    return model


@pytest.mark.parametrize("size", [1, 2, 3, 5, 10])
def test_repeated_unions_likelihood_sums_to_one(size):
    past = [range(6), [4, 5, 6], range(5, 11), [0, 10]]
    model = make_unions_model(0.6, [0.4, 0.3, 0.2, 0.1])
    logs = model.log_likelihood([[*past, group] for group in combinations(range(11), size)])
    assert np.exp(logs[3::4]).sum() == pytest.approx(1)


def test_repeated_unions_sample_frequencies_match_likelihood():
    model = make_unions_model(0.4, [0.7, 0.3])
    past = [[0, 1, 2], [3, 4]]
    drawn = [tuple(sorted(s[-1])) for s in model.sample([[*past, [0, 1, 2]]] * 3000)]
    trios = list(combinations(range(5), 3))
    expected = np.exp(model.log_likelihood([[*past, trio] for trio in trios]))
    assert [drawn.count(trio) / 3000 for trio in trios] == pytest.approx(expected, abs=0.025)


def test_repeated_unions_recovers_parameters_from_sample():
    rng = np.random.default_rng(0)
    weights = [0.5, 0.1, 0.3, 0.1]
    template = [
        [[t, t + 0.5, *range(max(t - rng.integers(1, 4), 0), t)] for t in range(60)] for _ in range(50)
    ]
    fitted = RepeatedUnions(memory=4, random_state=0).fit(make_unions_model(0.7, weights).sample(template))
    assert fitted.correlation_ == pytest.approx(0.7, abs=0.04)
    assert fitted.weights_ == pytest.approx(weights, abs=0.05)


def test_repeated_unions_recovers_parameters_despite_sets_over_limit(caplog):
    rng = np.random.default_rng(0)
    weights = [0.5, 0.1, 0.3, 0.1]
    # Each set has 4 new elements, and repeats 4 or 16.
    template = [
        [list(range(max(4 * t - rng.choice([4, 16]), 0), 4 * t + 4)) for t in range(60)] for _ in range(50)
    ]
    fitted = RepeatedUnions(memory=4, random_state=0).fit(make_unions_model(0.7, weights).sample(template))
    assert "over 12 repeated elements" in caplog.text
    assert fitted.correlation_ == pytest.approx(0.7, abs=0.04)
    assert fitted.weights_ == pytest.approx(weights, abs=0.05)


def test_repeated_unions_names_limit_if_every_set_exceeds_it():
    with pytest.raises(hr.InputError, match="more than 12"):
        RepeatedUnions().fit([[range(13)] * 3])


def test_sequences_of_lists_other_members_in_time_order():
    H = from_edges([list("abc"), list("ad"), list("a")], times=[2, 1, 3])
    assert sequences_of(H, min_length=2) == [[["d"], ["b", "c"]]]


@pytest.mark.parametrize(("m", "count"), [(2, 2), (3, 5), (4, 20), (5, 180)])
def test_pattern_count_and_null_probabilities_sum_to_one(m, count):
    assert len(set(list_pattern_names(m))) == count
    for p in (0, 0.02, 1):
        assert compute_null_probabilities(m, 12, p).sum() == pytest.approx(1)


def test_pattern_null_model_matches_simulation():
    rng = np.random.default_rng(0)
    trios = np.array(list(combinations(range(40), 3)))
    actual = m_patterns(from_edges(rng.permutation(trios)[:600].tolist()), random_state=0)
    assert actual.observed == pytest.approx(actual.random, abs=0.04)
    assert actual.observed == pytest.approx(actual.shuffled, abs=0.06)


def test_m_patterns_ignores_edges_with_equal_time():
    H = from_edges([list("abcd"), list("abx"), list("bcd"), list("ad")], times=[5, 1, 2, 5])
    actual = m_patterns(H, 4)
    assert sorted(map(len, actual.names[actual.observed.argmax()].split())) == [2, 3]
