from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow import Hypergraph
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.jit import hash_table as counter

edge_lists = st.lists(st.sets(st.integers(0, 9), max_size=6), max_size=12)


@given(edge_lists, st.sampled_from(["stub", "vertex"]), st.booleans())
def test_degrees_and_sizes_are_kept(edges, labelling, detailed):
    H = Hypergraph.from_edges(edges)
    S = shuffle(H, labelling=labelling, detailed=detailed, random_state=0)
    assert (S.degrees.tolist(), S.sizes.tolist()) == (H.degrees.tolist(), H.sizes.tolist())
    if detailed:
        by_size = [Counter(zip(G.members, G.sizes[G.owners], strict=True)) for G in (H, S)]
        assert by_size[0] == by_size[1]


@pytest.mark.parametrize(("labelling", "expected"), [("vertex", 1 / 3), ("stub", 1 / 5)])
def test_swap_chain_has_expected_stationary_distribution(labelling, expected):
    # Degrees 2, 2, 1, 1 on three pairs: {ab, ab, cd} in 3 orders, and {ab, ac, bd} or {ab, ad, bc} in 6 each.
    H = Hypergraph.from_edges([["a", "b"], ["a", "b"], ["c", "d"]])
    samples = [
        shuffle(H, steps=40, labelling=labelling, random_state=seed).to_edges() for seed in range(2000)
    ]
    with_repeat = np.mean([["c", "d"] in edges for edges in samples])
    assert with_repeat == pytest.approx(expected, abs=0.03)


@given(st.lists(st.tuples(st.integers(-8, 8), st.booleans()), max_size=200))
def test_hash_table_matches_dict(steps):
    table = counter.create_hash_table(17)
    truth = Counter()
    for key, is_removal in steps:
        amount = -1 if is_removal and truth[key] else 1
        truth[key] += amount
        assert counter.add_count(table, key << 40, amount) == truth[key]
    assert all(counter.get_count(table, key << 40) == truth[key] for key in range(-8, 9))
