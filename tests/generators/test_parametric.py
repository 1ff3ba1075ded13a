from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow as hr
from hedgerow import generators


@pytest.mark.parametrize("size", [1, 2, 5, 9])
def test_erdos_renyi_with_probability_one_is_complete(size):
    edges = generators.sample_erdos_renyi(9, {size: 1}, random_state=0).to_edges()
    assert sorted(map(tuple, edges)) == list(combinations(range(9), size))


def test_erdos_renyi_has_expected_counts_when_sets_cannot_be_ranked():
    H = generators.sample_erdos_renyi(
        100_000, {size: 4000 / comb(100_000, size) for size in (3, 8)}, random_state=0
    )
    assert np.bincount(H.sizes)[[3, 8]] == pytest.approx([4000, 4000], abs=4 * 4000**0.5)
    assert H.members.mean() == pytest.approx(50_000, rel=0.02)


@given(st.lists(st.sets(st.integers(0, 7)), max_size=12))
def test_configuration_model_realizes_every_realizable_pair_of_sequences(edges):
    H = hr.Hypergraph.from_edges(edges)
    sample = generators.sample_configuration_model(H.degrees, H.sizes, random_state=0)
    assert (sample.degrees.tolist(), sample.sizes.tolist()) == (H.degrees.tolist(), H.sizes.tolist())


@pytest.mark.parametrize(
    ("degrees", "sizes", "message"),
    [([3, 1], [2, 2], "repeat a node"), ([1], [2], "equal sums"), ([0.5], [], "integers")],
)
def test_configuration_model_rejects_impossible_sequences(degrees, sizes, message):
    with pytest.raises(hr.InputError, match=message):
        generators.sample_configuration_model(degrees, sizes)


def test_chung_lu_keeps_sizes_and_mean_degrees():
    H = generators.sample_chung_lu([2, 10] * 500, [3] * 2000, random_state=0)
    assert set(H.sizes) == {3}
    assert H.degrees.reshape(-1, 2).mean(axis=0) == pytest.approx([2, 10], rel=0.08)


def test_bipartite_blockmodel_has_expected_block_counts():
    omega = np.array([[3000, 0], [500, 2000]])
    H = generators.sample_bipartite_blockmodel(
        [1, 1, 3, 3] * 500, [2] * 3000, [0, 1] * 1000, [0, 1] * 1500, omega, random_state=0
    )
    counts = np.bincount(2 * H.node_attrs["block"][H.members] + H.edge_attrs["block"][H.owners])
    assert (np.abs(counts - omega.ravel()) <= 4 * np.sqrt(omega.ravel())).all()  # Poisson counts
    assert H.degrees[2::4].sum() / H.degrees[::4].sum() == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize(("size", "edges_per_node", "gap"), [(2, 2, 0), (3, 2, 1), (4, 1, 2)])
def test_ring_lattice_agrees_with_xgi(xgi, size, edges_per_node, gap):
    H = generators.build_ring_lattice(12, size, edges_per_node=edges_per_node, gap=gap)
    assert list(map(set, H.to_edges())) == xgi.ring_lattice(12, size, 2 * edges_per_node, gap).edges.members()
