"""Each baseline's invariant, on random small hypergraphs."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow as hr
from hedgerow import generators
from hedgerow.core.algorithms.random_walks import sample_edge_walks
from hedgerow.generators import hyperdk
from hedgerow.generators.hyperlap import NodeHierarchy

edges = st.sets(st.integers(0, 24), min_size=1, max_size=6).map(sorted)
hypergraphs = st.lists(edges, max_size=40).map(lambda rest: hr.Hypergraph.from_edges([[0, 1, 2], *rest]))
seeds = st.integers(0, 1000)


@given(hypergraphs, seeds, st.sampled_from(["stub", "vertex"]))
def test_shuffle_keeps_every_degree_and_size(H, seed, labelling):
    sample = generators.Shuffle(labelling=labelling, random_state=seed).fit(H).sample()
    assert sample.degrees[sample.node_positions(H.node_ids)].tolist() == H.degrees.tolist()
    assert sorted(sample.sizes) == sorted(H.sizes)


@given(hypergraphs, seeds)
def test_chung_lu_keeps_every_size(H, seed):
    assert sorted(generators.ChungLu(random_state=seed).fit(H).sample().sizes) == sorted(H.sizes)


def test_chung_lu_keeps_degrees_on_average():
    H = hr.generators.shuffle(hr.transforms.filter_edges(hr.example(), max_size=3), random_state=0)
    totals = Counter(
        v for s in generators.ChungLu(random_state=0).fit(H).samples(200) for e in s.to_edges() for v in e
    )
    assert [totals[v] / 200 for v in H.node_ids] == pytest.approx(H.degrees.tolist(), rel=0.15, abs=0.3)


@given(hypergraphs, seeds, st.sampled_from([0, 1, 2, 2.5]), st.sampled_from([0, 1]))
def test_hyperdk_preserves_statistics_of_each_level(H, seed, node_level, edge_level):
    model = generators.HyperDK(node_level=node_level, edge_level=edge_level, attempts=3).fit(H)
    indptr, members = model.incidences(np.random.default_rng(seed))
    assert len(members) == indptr[-1] == H.n_incidences
    assert node_level == 0 or np.bincount(members, minlength=H.n_nodes).tolist() == H.degrees.tolist()
    assert edge_level == 0 or indptr.tolist() == H.indptr.tolist()


@given(hypergraphs, seeds)
def test_rewiring_never_raises_the_distance_of_the_joint_degrees(H, seed):
    gaps = [compute_distances(H, 2, attempts, seed)[0] for attempts in (0, 1, 2, 5)]
    assert np.all(np.diff(gaps) <= 1e-12)


@given(hypergraphs, seeds)
def test_hyperdk_level_2_5_keeps_joint_degrees_and_approaches_redundancy(H, seed):
    before = compute_distances(H, 2, 5, seed)
    after = compute_distances(H, 2.5, 5, seed)
    assert after[0] == pytest.approx(before[0])
    assert after[1] <= before[1] + 1e-12


def compute_distances(H, level, attempts, seed):
    model = generators.HyperDK(node_level=level, attempts=attempts).fit(H)
    sample = hr.Hypergraph.from_positions(*model.incidences(np.random.default_rng(seed)), H.node_ids)
    classes = np.unique(H.degrees, return_inverse=True)[1]
    tables = (hyperdk.compute_joint_degrees, hyperdk.compute_mean_redundancy)
    return [np.abs(table(sample, classes) - table(H, classes)).sum() for table in tables]


def test_rewiring_lowers_both_distances():
    start, second, last = (compute_distances(hr.example(), *case, 0) for case in ((2, 0), (2, 10), (2.5, 10)))
    assert second[0] < 0.7 * start[0]
    assert last[1] < second[1]


@given(
    hypergraphs, seeds, st.sampled_from([generators.HyperPA, generators.NaivePA, generators.SubsetSampling])
)
def test_grown_edge_has_real_size_and_creator_as_largest_id(H, seed, generator_class):
    model = generator_class(random_state=seed).fit(H)
    grown = model.sample().to_edges()[len(model._get_seed_sizes()) :]
    creators = [max(edge) for edge in grown]
    assert creators == sorted(creators)
    assert min(creators, default=np.inf) >= model._get_seed_sizes().sum()
    assert set(map(len, grown)) <= set(H.sizes.tolist())


@given(hypergraphs, seeds)
def test_hyperpa_attaches_creator_to_subset_of_earlier_edge(H, seed):
    model = generators.HyperPA(random_state=seed).fit(H)
    sample = list(map(set, model.sample().to_edges()))
    for edge in sample[len(model._get_seed_sizes()) :]:
        earlier = [other for other in sample if max(other) < max(edge)]
        assert any(edge - {max(edge)} <= other for other in earlier) or len(edge) - 1 > max(map(len, earlier))


@given(hypergraphs, seeds, st.sampled_from([generators.HyperLap, generators.HyperLapPlus]))
def test_hyperlap_keeps_the_sizes_from_two_up(H, seed, generator_class):
    assert sorted(generator_class(random_state=seed).fit(H).sample().sizes) == sorted(H.sizes[H.sizes > 1])


@given(seeds, st.integers(0, 3))
def test_hierarchy_draws_edge_within_one_block(seed, level):
    hierarchy = NodeHierarchy(np.arange(1, 28), np.random.default_rng(seed))
    groups = [set(group) for group in np.array_split(hierarchy.order, 2**level)]
    for edge in hierarchy.draw_members(np.full(20, 4), np.full(20, level)).reshape(20, 4):
        assert any(len(group & set(edge)) == 4 for group in groups)


@given(hypergraphs, seeds)
def test_hyperlap_plus_only_lowers_its_distance(H, seed):
    assert np.all(np.diff(generators.HyperLapPlus(random_state=seed).fit(H).distances_) < 0)


@settings(max_examples=10)
@given(seeds)
def test_thera_makes_distinct_edges_that_cover_its_nodes(seed):
    H = hr.transforms.clean(hr.example(), repeats="drop")
    sample = generators.THera(community_size=8, p=0.6, alpha=4, random_state=seed).fit(H).sample()
    assert len(set(map(frozenset, sample.to_edges()))) == sample.n_edges == max(H.n_edges, H.n_nodes - 1)
    assert set(range(1, H.n_nodes)) <= set(sample.node_ids.tolist())


@settings(max_examples=3)
@given(seeds)
def test_hyperplr_gives_distinct_cliques_of_the_real_projection(seed):
    rng = np.random.default_rng(seed)
    H = hr.Hypergraph.from_edges([rng.choice(20, rng.integers(2, 5), replace=False) for _ in range(40)])
    model = generators.HyperPLR(random_state=seed).fit(H)
    sample = model.sample().to_edges()
    pairs = {frozenset(p) for e in H.to_edges() for p in combinations(e, 2)}
    assert len(set(map(frozenset, sample))) == len(sample) == model.source_.n_edges
    assert all(frozenset(pair) in pairs for edge in sample for pair in combinations(edge, 2))


def test_edge_walk_is_uniform_over_intersecting_edges():
    H = hr.Hypergraph.from_edges([[1, 2, 3], [1, 2, 4], [3, 5], [5, 6]])
    walks = sample_edge_walks(H, np.zeros(20_000, dtype=int), 3, np.random.default_rng(0), p=2, q=0.5)
    assert np.bincount(walks[:, 1]) / 20_000 == pytest.approx([0, 0.5, 0.5], abs=0.02)
    assert np.mean(walks[walks[:, 1] == 2, 2] == 3) == pytest.approx(2 / (2 + 0.5), abs=0.02)


def test_target_weights_make_stationary_distribution_uniform():
    star = hr.Hypergraph.from_edges([[1, 2, 3, 4], [1], [2], [3], [4]])
    visits = sample_edge_walks(
        star, np.arange(5), 20_000, np.random.default_rng(0), target_weights=1 / np.array([4, 1, 1, 1, 1])
    )
    assert np.mean(visits == 0) == pytest.approx(1 / 5, abs=0.02)


def test_generating_and_comparing_each_say_once_that_they_ignore_weights(caplog):
    H = hr.Hypergraph.from_edges([[1, 2, 3], [3, 4], [4, 5, 1]], edge_weights=[1, 2, 3])
    hr.comparison.compare(H, generators.ChungLu(random_state=0).fit(H).sample(), metrics="jaccard")
    expected = [f"{method} ignores the data's edge weights." for method in ("ChungLu", "The comparison")]
    assert caplog.messages == expected


def test_planted_aligns_theta_by_id():
    H = generators.planted(4, 1, {2: 20}, theta={3: 1, 2: 1, 1: 0, 0: 0}, random_state=0)
    assert H.degrees.tolist() == [0, 0, 20, 20]
