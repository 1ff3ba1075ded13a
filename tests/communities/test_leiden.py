from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import gammaln

import hedgerow as hr
from hedgerow.communities.affinities import AFFINITIES
from hedgerow.communities.coarsening import build_finest_level
from hedgerow.communities.labels import compact_labels
from hedgerow.communities.leiden import build_optimizer
from hedgerow.communities.objectives import build_modularity_objective, build_projection_objective
from hedgerow.communities.profiles import get_profile_table

OBJECTIVES = [*AFFINITIES, "projection", "linear-modularity", "majority-modularity", "strict-modularity"]


def test_profile_polynomials_match_enumerated_values():
    table = get_profile_table(4)
    volumes = np.arange(1, 5) / 10
    expected = [354, 2584, 1638, 4848, 576]
    monomials, matrix = table.polynomials
    products = [1.0]
    for earlier, power in monomials:
        products.append(products[earlier] * (volumes**power).sum())
    assert_allclose((matrix @ products)[table.sizes == 4] * 10**4, expected)
    assert_allclose(table.compute_probabilities(volumes)[table.sizes == 4] * 10**4, expected)


def test_profile_probabilities_match_enumeration():
    table = get_profile_table(6)
    volumes = np.array([0.5, 0.3, 0.2])
    expected = np.zeros(len(table.profiles))
    for labels in product(range(3), repeat=6):
        profile = tuple(sorted(filter(None, np.bincount(labels).tolist()), reverse=True))
        expected[table.indices[profile]] += prod(volumes[list(labels)])
    assert_allclose(table.compute_probabilities(volumes) * (table.sizes == 6), expected)


def make_random_problem(name, rng):
    edges = [rng.choice(16, size, replace=False) for size in rng.integers(2, 11, 25)]
    hypergraph, _ = build_finest_level(hr.Hypergraph.from_edges(edges, edge_weights=rng.random(25) + 0.1))
    if name == "projection":
        return hypergraph, build_projection_objective(hypergraph, 1.3)
    if name not in AFFINITIES:
        return hypergraph, build_modularity_objective(hypergraph, name.removesuffix("-modularity"))
    rates = AFFINITIES[name].estimate_rates(
        hypergraph.merge_clusters(compact_labels(rng.integers(3, size=hypergraph.n_nodes)))
    )
    return hypergraph, AFFINITIES[name].build_objective(rates, np.exp(rng.normal(size=len(rates.keys))))


@given(st.sampled_from(OBJECTIVES), st.integers(0, 2**32), st.booleans(), st.booleans())
def test_move_gain_equals_objective_difference(name, seed, is_merged, use_prior):
    check_gains(name, seed, is_merged, use_prior)


@pytest.mark.parametrize("name", OBJECTIVES)
def test_move_gain_is_exact_on_aggregated_level(name):
    check_gains(name, 0, True, True)


def check_gains(name, seed, is_merged, use_prior):
    rng = np.random.default_rng(seed)
    hypergraph, objective = make_random_problem(name, rng)
    optimizer = build_optimizer(hypergraph, objective, use_prior=use_prior)
    parts = np.arange(hypergraph.n_nodes)
    if is_merged:
        parts = compact_labels(rng.integers(8, size=hypergraph.n_nodes))
        optimizer = optimizer.aggregate_clusters(parts)

    def evaluate_labels(labels):
        merged = hypergraph.merge_clusters(compact_labels(labels[parts]))
        log_prior = gammaln(merged.node_counts + 1).sum() if use_prior else 0
        return objective.evaluate(merged) + log_prior

    labels = compact_labels(rng.integers(4, size=parts.max() + 1))
    before = evaluate_labels(labels)
    for cluster in range(labels.max() + 1):
        targets, gains = optimizer.find_best_moves(labels, np.array([cluster]), rng)
        for node, (target, gain) in enumerate(zip(targets, gains, strict=True)):
            moved = labels.copy()
            moved[node] = target
            assert gain == pytest.approx(evaluate_labels(moved) - before, abs=1e-5)
    for temperature in (0, 1):
        moved, gains = optimizer.move_nodes(labels, rng, max_sweeps=3, temperature=temperature)
        assert gains.sum() == pytest.approx(evaluate_labels(moved) - before, abs=1e-5)


@pytest.mark.parametrize("kind", ["linear", "majority", "strict"])
def test_modularities_agree_with_hypernetx(kind):
    from hypernetx.algorithms import hypergraph_modularity as peer

    rng = np.random.default_rng(0)
    edges = [rng.choice(20, size, replace=False).tolist() for size in rng.integers(2, 7, 60)]
    H = hr.Hypergraph.from_edges(edges, nodes=range(20))
    labels = rng.integers(3, size=20)
    parts = [set(np.flatnonzero(labels == label).tolist()) for label in range(3)]
    expected = peer.modularity(
        hr.io.to_hypernetx(hr.Hypergraph.from_edges(edges)), parts, getattr(peer, kind)
    )
    assert hr.communities.modularity(H, labels, kind=kind) == pytest.approx(expected)


def test_projection_modularity_matches_networkx():
    nx = pytest.importorskip("networkx")
    H = hr.generators.planted(60, 3, {2: 100, 5: 60}, random_state=0)
    labels = hr.communities.maximize_modularity(H, kind="projection", random_state=0)
    graph = nx.Graph(hr.transforms.clique_projection(H, weighting="degree"))
    expected = nx.community.modularity(graph, [np.flatnonzero(labels == label) for label in range(3)])
    assert hr.communities.modularity(H, labels, kind="projection") == pytest.approx(expected)
