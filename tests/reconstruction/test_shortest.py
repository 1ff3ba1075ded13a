"""The description length, the cliques that it needs, the search and the sampler."""

import pickle
from itertools import combinations

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from projections import assert_cover, make_clique_heavy_graphs, make_planted_graph

import hedgerow as hr
from hedgerow.reconstruction import annealing, as_pairs, cliques, description_length, read_pairs, reconstruct

SMALL = "karate dolphins lesmis football celegans netscience power southern-women southern-women-projected"
LARGE = "email-urv polblogs cond-mat-2005 pgp email-enron-snap"

graphs = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11), st.integers(1, 4)), max_size=60)


def build_case_graph(case):
    return hr.Hypergraph.from_edges(case["edges"], nodes=range(case["N"]))


def test_tiny_lengths_and_optima_are_exact(golden):
    for name, case in golden["tiny"].items():
        result = reconstruct(build_case_graph(case))
        actual = result.bits, result.bits_pairs, result.bits_cliques
        assert actual == pytest.approx(
            [case[f"dl_{key}"] for key in ("map", "all_edges", "maximal_cliques")]
        ), name
        repeated = [
            group for group, multiplicity in case["state_with_dl"]["hyperedges"] for _ in range(multiplicity)
        ]
        H = hr.Hypergraph.from_edges(repeated, nodes=range(case["N"]))
        assert description_length(H) == pytest.approx(case["state_with_dl"]["dl"], abs=1e-8), name


@pytest.mark.parametrize("name", (SMALL + " " + LARGE).split())
def test_description_lengths_match_golden_values(shared, golden, name):
    case = golden["graphs"][name]
    pairs = read_pairs(shared / "data" / "graphs" / f"{name}.edges.gz")
    result = reconstruct(pairs, effort=1 if name in SMALL.split() else 0.05)
    assert (pairs.n_nodes, pairs.n_pairs, pairs.census.largest) == (case["N"], case["E"], case["L"])
    assert result.bits_pairs == pytest.approx(case["dl_all_edges"], abs=1e-3)
    assert result.bits_cliques == pytest.approx(case["dl_maximal_cliques"], abs=1e-3)
    assert result.bits <= (2360 if name == "football" else 1.005 * case["dl_best_known"])
    assert result.bits == pytest.approx(description_length(result.hypergraph))
    assert result.has_evidence == (name != "southern-women")
    assert np.array_equal(as_pairs(result.hypergraph).ends, pairs.ends)


@given(graphs, st.sampled_from(["shortest", "weights", "cliques", "pairs"]))
def test_every_result_is_a_cover(rows, method):
    result = reconstruct(rows, method=method, effort=0.05)
    assert_cover(result)
    assert result.bits_shortest <= min(result.bits, result.bits_pairs)


@pytest.mark.parametrize(("n", "density"), [(12, 0.5), (40, 0.7), (150, 0.3), (75, 0.995)])
def test_cliques_and_triangles_match_igraph(monkeypatch, n, density):
    matrix = np.triu(np.random.default_rng(n).random((n, n)) < density, 1)
    pairs = as_pairs(matrix)
    peer = igraph.Graph(n, np.argwhere(matrix).tolist())
    expected = sorted(map(sorted, peer.maximal_cliques(min=2)))
    assert sorted(reconstruct(pairs, method="cliques").hypergraph.to_edges()) == expected
    full = (matrix | matrix.T).astype(int)
    assert np.array_equal(pairs.triangles, (full @ full)[matrix])
    monkeypatch.setattr(cliques, "enumerate_maximal_cliques", lambda *_: (np.zeros(3), False))
    assert cliques.count_maximal_cliques(pairs.network) == cliques.CliqueCounts(
        max(map(len, expected)), True, None
    )


@pytest.mark.parametrize("seed", range(5))
def test_shortest_method_recovers_planted_edges_under_noise(seed):
    groups, H = make_planted_graph(200, seed)
    result = reconstruct(H, effort=0.3)
    assert all(group in result.hypergraph.to_edges() for group in groups)
    assert result.has_evidence
    assert result.bits <= description_length(H) + 1e-6


@pytest.mark.parametrize("density", [0.09, 0.5, 0.9])
def test_a_random_graph_is_no_evidence(density):
    matrix = np.triu(np.random.default_rng(0).random((60, 60)) < density, 1)
    assert not reconstruct(matrix, effort=0.1).has_evidence


def test_reconstruct_succeeds_when_clique_budget_is_exceeded(shared, monkeypatch):
    monkeypatch.setattr(cliques, "_BASE_WORK_BUDGET", 5_000_000)
    for rows in make_clique_heavy_graphs(shared / "data").values():
        result = reconstruct(rows, effort=0.01)
        assert_cover(result)
        assert result.bits_cliques is None
        assert "too many to count" in result.format_findings()["length"]
        with pytest.raises(hr.LimitError, match="need no list"):
            reconstruct(rows, method="cliques")


def test_annealing_rebuilds_cover_when_slots_are_exhausted(monkeypatch):
    pairs = as_pairs(make_planted_graph(600, 0)[1])
    expected = reconstruct(pairs, effort=0.2).bits
    monkeypatch.setattr(annealing, "_SPARE_SLOTS", 0)
    result = reconstruct(pairs, effort=0.2)
    assert_cover(result)
    assert result.bits == pytest.approx(expected, rel=0.01)


def test_result_is_independent_of_worker_count():
    H = make_planted_graph(700, 1)[1]
    results = []
    for jobs in (1, 2):
        with hr.workers(jobs):
            results.append(reconstruct(H, uncertainty=True, effort=0.02, random_state=3))
    assert results[0].to_frame().equals(pickle.loads(pickle.dumps(results[1])).to_frame())


def test_probabilities_on_tiny_graphs_are_within_0_03_of_exact(golden):
    for name, case in golden["tiny"].items():
        posterior = reconstruct(build_case_graph(case), uncertainty=True, effort=0.5).uncertainty
        actual = dict(zip(map(tuple, posterior.groups.to_edges()), posterior.probability, strict=True))
        assert max(abs(actual.get(tuple(group), 0) - exact) for group, exact in case["presence"]) < 0.03, name
        assert posterior.chains_agree


def test_short_chains_on_football_report_disagreement_and_certain_conferences(shared):
    result = reconstruct(shared / "data" / "graphs" / "football.edges.gz", uncertainty=True, effort=0.02)
    H = result.hypergraph
    assert (H.edge_attrs["probability"][H.sizes >= 7] > 0.95).tolist() == [True] * 5
    assert not result.uncertainty.chains_agree
    assert "do not agree" in result.format_findings()["uncertainty"]


def test_entropy_is_binary_entropy_of_probability():
    posterior = reconstruct([*combinations("abc", 2), ("c", "d")], uncertainty=True, effort=0.1).uncertainty
    rows = {row["members"]: row for row in posterior.to_frame().to_dicts()}
    assert (rows["c;d"]["probability"], rows["c;d"]["entropy"]) == (1, 0)
    p = rows["a;b"]["probability"]
    assert rows["a;b"]["entropy"] == pytest.approx(-p * np.log2(p) - (1 - p) * np.log2(1 - p))
