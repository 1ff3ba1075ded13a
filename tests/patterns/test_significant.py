import math

import numpy as np
import pytest
from hypergraphx import Hypergraph as HypergraphX
from hypergraphx.filters.statistical_filters import get_svh
from scipy import stats

import hedgerow as hr
from hedgerow.patterns import extract_backbone, find_patterns
from hedgerow.patterns.kernels.tails import compute_log_binomial_tail


def generate_noise(edge_count=3000, node_count=60, seed=0):
    """Independent members of unequal frequency, in edges of very unequal size."""
    rng = np.random.default_rng(seed)
    sizes = np.minimum(rng.geometric(0.2, edge_count), node_count)
    keys = rng.exponential(size=(edge_count, node_count)) * np.sqrt(np.arange(1, node_count + 1))
    return [row[:size].tolist() for row, size in zip(np.argsort(keys), sizes, strict=True)]


def find_sets(edges, **options):
    return list(map(set, find_patterns(hr.Hypergraph.from_edges(edges), **options).sets.to_edges()))


@pytest.mark.parametrize(
    ("count", "n_trials", "mean"), [(5, 10, 1), (10, 10, 0.1), (530, 10**4, 500), (90, 100, 2)]
)
def test_binomial_tail_equals_scipy(count, n_trials, mean):
    expected = stats.binom.logsf(count - 1, n_trials, mean / n_trials)
    assert compute_log_binomial_tail(float(count), float(n_trials), float(mean)) == pytest.approx(expected)


def test_statistics_of_a_pair():
    H = hr.Hypergraph.from_edges([["gin", "tonic"]] * 10 + [[a, b] for a in "abcde" for b in "vwxyz"])
    expected_count = 10 * 10 / 35 * (1 - (25 / 35) ** 2 / 2)
    q_value = (expected_count / 10) ** 10 * math.comb(12, 2) / 0.7
    [row] = find_patterns(H).to_frame().rows()
    assert row[:3] == ("gin;tonic", 2, 10)
    assert row[3:] == pytest.approx((expected_count, 10 / expected_count, q_value))


def test_noise_rarely_has_a_pattern():
    assert sum(bool(find_sets(generate_noise(seed=seed))) for seed in range(20)) <= 2


def test_pair_with_a_frequent_node_is_not_a_trio():
    edges = [[*edge, "a", "b"] if index % 10 == 0 else edge for index, edge in enumerate(generate_noise())]
    assert find_sets(edges) == [{"a", "b"}]


def test_trio_of_independent_pairs_is_found():
    # Each of a, b and c is in half the edges and each pair in a quarter, but so is the trio.
    cases = [["a", "b", "c"], ["a"], ["b"], ["c"]]
    noise = [edge for edge in generate_noise() if len(edge) >= 8]
    edges = [(cases[index % 4] + edge)[:8] for index, edge in enumerate(noise)]
    assert {"a", "b", "c"} in find_sets(edges)


def test_repeated_large_edges_are_one_pattern_each():
    rng = np.random.default_rng(0)
    groups = [set(rng.choice(5000, 200, replace=False).tolist()) for _ in range(40)]
    patterns = find_sets(groups * 12)
    assert sorted(map(sorted, patterns)) == sorted(map(sorted, groups))


def test_union_of_independent_blocks_is_not_a_pattern():
    rng = np.random.default_rng(0)
    blocks = [{f"{block}{member}" for member in range(5)} for block in "abcdefgh"]
    edges = [set().union(*(blocks[index] for index in rng.choice(8, 3, replace=False))) for _ in range(500)]
    assert sorted(map(sorted, find_sets(map(sorted, edges)))) == sorted(map(sorted, blocks))


def test_options_bound_the_result(caplog):
    edges = generate_noise() + [["a", "b", "c", "d"]] * 30 + [["x", "y"]] * 10
    assert find_sets(edges) == [set("abcd"), set("xy")]
    assert find_sets(edges, min_count=11) == [set("abcd")]
    assert max(map(len, find_sets(edges, max_length=3))) == 3
    with caplog.at_level("INFO", "hedgerow"):
        assert not find_patterns(hr.Hypergraph.from_edges(edges), min_count=3, max_steps=1000).is_complete
    assert "max_steps=1000" in caplog.text


@pytest.mark.parametrize("edges", [[], [[]], [[1]] * 5, [[1, 2]] * 5, [[1], [2], []] * 5])
def test_degenerate_data_has_no_pattern(edges):
    frame = find_patterns(hr.Hypergraph.from_edges(edges)).to_frame()
    assert frame.shape == (0, 6)


def test_groceries(shared):
    H = hr.read(shared / "data/users/groceries.csv", format="lines")
    with hr.workers(1):
        patterns = find_patterns(H)
    with hr.workers(2):
        assert find_patterns(H).to_frame().equals(patterns.to_frame())
    top = list(map(set, patterns.head(20).sets.to_edges()))
    assert {"flour", "sugar"} in top
    assert {"liquor", "red/blush wine", "bottled beer"} in top
    baskets = list(map(set, H.to_edges()))
    assert patterns.head(20).counts.tolist() == [sum(items <= basket for basket in baskets) for items in top]
    assert sum(len(find_patterns(hr.generators.shuffle(H, random_state=seed))) > 0 for seed in range(10)) <= 1


def test_backbone_equals_hypergraphx():
    edges = [edge for edge in generate_noise(1500, 25) if len(edge) < 6]
    edges += [[20, 21]] * 12 + [[3, 22, 24]] * 7 + [[0, 1]] * 3 + [[1, 5, 9, 23]] * 15
    H = hr.Hypergraph.from_edges(edges)
    merged = hr.transforms.merge_repeats(H)
    peer = HypergraphX(
        list(map(tuple, merged.to_edges())), weighted=True, weights=merged.edge_weights.tolist()
    )
    expected = {
        frozenset(row.edge): row.pvalue
        for table in get_svh(peer).values()
        for row in table.itertuples()
        if row.fdr
    }
    assert len(expected) >= 3
    for data in (H, merged):
        backbone = extract_backbone(data)
        actual = dict(zip(map(frozenset, backbone.to_edges()), backbone.edge_attrs["p_value"], strict=True))
        assert actual == pytest.approx(expected, rel=1e-9, abs=0)


def test_backbone_rejects_fractional_weights():
    with pytest.raises(hr.InputError, match="must be integers"):
        extract_backbone(hr.Hypergraph.from_edges([[1, 2]], edge_weights=[0.5]))
