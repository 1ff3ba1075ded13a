import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import association_rules, fpgrowth

import hedgerow as hr
from hedgerow.patterns import mine_itemsets, mine_rules


def generate_edges(node_count, edge_count, mean_size, seed=0):
    rng = np.random.default_rng(seed)
    return [
        set((node_count * rng.random(size) ** 2).astype(int)) for size in rng.poisson(mean_size, edge_count)
    ]


def get_counts(itemsets):
    counts = dict(zip(map(frozenset, itemsets.sets.to_edges()), itemsets.counts.tolist(), strict=True))
    assert len(counts) == len(itemsets)
    return counts


def count_subsets(edges, min_count, max_length):
    counts = Counter(
        frozenset(subset)
        for edge in edges
        for size in range(1, (max_length or len(edge)) + 1)
        for subset in itertools.combinations(edge, size)
    )
    return {subset: count for subset, count in counts.items() if count >= min_count}


def run_fpgrowth(H, min_count):
    table = pd.DataFrame(H.incidence.T.toarray().astype(bool), columns=H.node_ids)
    return fpgrowth(table, (min_count - 0.5) / H.n_edges, use_colnames=True)


@pytest.mark.parametrize("max_length", [None, 1, 2, 3])
@pytest.mark.parametrize(
    ("edges", "min_count"),
    [
        pytest.param(generate_edges(12, 200, 8), 5, id="dense"),
        pytest.param(generate_edges(400, 6000, 4), 2, id="sparse"),
        pytest.param([range(8)] * 3 + generate_edges(30, 50, 3), 1, id="repeated"),
        pytest.param([[], [1]], 2, id="nothing-frequent"),
    ],
)
def test_itemsets_equal_exhaustive_enumeration(edges, min_count, max_length):
    itemsets = mine_itemsets(hr.Hypergraph.from_edges(edges), min_count, max_length=max_length)
    assert get_counts(itemsets) == count_subsets(edges, min_count, max_length)


def test_itemsets_equal_mlxtend_on_groceries(shared):
    H = hr.read(shared / "data/users/groceries.csv", format="lines")
    expected = run_fpgrowth(H, 10)
    counts = (expected["support"] * H.n_edges).round().astype(int)
    assert get_counts(mine_itemsets(H, min_count=10)) == dict(zip(expected["itemsets"], counts, strict=True))


def test_rules_equal_mlxtend():
    H = hr.Hypergraph.from_edges([list(map(str, edge)) for edge in generate_edges(15, 300, 4)])
    expected = association_rules(mine_itemsets(H, 8).to_mlxtend(), min_threshold=0.31)
    expected = expected[expected["consequents"].map(len) == 1]
    expected = {
        (row.antecedents, *row.consequents): pytest.approx((row.support, row.confidence, row.lift))
        for row in expected.itertuples()
    }
    frame = mine_rules(H, 8, min_confidence=0.31).to_frame()
    assert {(frozenset(row[0].split(";")), row[1]): row[3:] for row in frame.rows()} == expected
    assert len(expected) > 100
    assert frame["lift"].is_sorted(descending=True)


def test_limit_is_exact_and_result_is_independent_of_n_jobs():
    H = hr.Hypergraph.from_edges([range(12)] * 2 + generate_edges(300, 9000, 5))
    with hr.workers(1):
        expected = mine_itemsets(H, 2)
    with hr.workers(2):
        assert mine_itemsets(H, 2, max_itemsets=len(expected)).to_frame().equals(expected.to_frame())
    with pytest.raises(hr.LimitError):
        mine_itemsets(H, 2, max_itemsets=len(expected) - 1)


@pytest.mark.parametrize("mine", [mine_itemsets, mine_rules])
def test_explosion_is_refused(mine):
    H = hr.Hypergraph.from_edges([range(200)] * 10)
    with pytest.raises(hr.LimitError, match="max_length"):
        mine(H, 10, max_itemsets=100_000)
    assert len(mine(H, 10, max_length=2)) in (200 + 19_900, 2 * 19_900)
