import csv
import json
import re

import numpy as np
import pytest

import hedgerow as hr
from hedgerow import comparison
from hedgerow.comparison.statistics import BATCHES
from hedgerow.measures import Estimate

from_edges = hr.Hypergraph.from_edges
RANDOMISED = {"modularity_clique", "modularity_bipartite", "modularity_line", "modularity_hypergraph"}


@pytest.fixture(scope="module")
def golden(shared):
    return json.loads((shared / "golden/fidelity.json").read_text())


def relabel_from_zero(H):
    """The stored samples call each real node by the rank of its id."""
    return H.replace(node_ids=H.node_ids.argsort().argsort())


def test_golden_scores_of_tiny_pairs(golden):
    for pair in golden["tiny_pairs"]:
        a, b = (from_edges(golden["tiny"][pair[side]]["hyperedges"]) for side in "ab")
        result = comparison.compare(a, b, metrics=pair["values"], aligned=False)
        assert result == pytest.approx(pair["values"], abs=1e-7)


def test_golden_scores_of_real_pairs(golden, shared):
    for pair in golden["real_pairs"]:
        expected = {
            name.removesuffix("_edges" * name.startswith("assort")): x
            for name, x in pair["distances"].items()
        }
        real = relabel_from_zero(hr.read(shared / pair["a"]))
        result = comparison.compare(real, hr.read(shared / pair["b"]), metrics=expected, aligned=False)
        assert result == pytest.approx(expected, abs=1e-6), pair["b"]


@pytest.mark.parametrize("data", ["email-Enron", "NDC-classes"])
def test_published_cells_of_the_stored_samples(shared, data):
    """``python -m benchmarks generators.stored_samples`` does the same for all five sets."""
    with (shared / "published/janus.csv").open() as file:
        rows = [
            r for r in csv.DictReader(file) if r["dataset"] == data and r["setting"].endswith("constrained")
        ]
    real = relabel_from_zero(hr.read(shared / f"data/benson/{data}.txt.gz"))
    for model in ("HyperLap", "HyperLap+", "HyperPLR", "THera"):
        files = sorted((shared / "data/benson/samples" / data).glob(f"{model.replace('+', 'Plus')}-*"))
        cells = {
            r["metric"]: float(r["mean"]) for r in rows if r["model"] == model and "rank" not in r["metric"]
        }
        cells = {name: mean for name, mean in cells.items() if name not in ("nmi", "assortativity")}
        scores = comparison.compare_all(real, [hr.read(path) for path in files], metrics=cells, aligned=False)
        assert len(cells) > 15
        for name, mean in cells.items():
            tolerance = 0.015 if name in RANDOMISED else 5.1e-5
            assert np.mean([own[name] for own in scores]) == pytest.approx(mean, abs=tolerance), (model, name)


@pytest.mark.parametrize("data", ["email-Enron", "NDC-classes", "contact-high-school"])
def test_modularities_reach_the_golden_levels(golden, shared, data):
    case = golden["real"][data]
    runs = {
        key.removesuffix("_runs"): v["value"] for key, v in case["values"].items() if key.endswith("_runs")
    }
    assert runs
    for name, levels in runs.items():
        batch = next(function for names, function in BATCHES.items() if name in names)
        assert batch(hr.read(shared / case["file"]), 0)[0] == pytest.approx(np.mean(levels), abs=0.015), name


def test_copy_has_zero_distances_and_full_copy_share():
    scores = comparison.compare(hr.example(), hr.example(), metrics="all")
    assert {name for name, value in scores.items() if abs(value) > 1e-12} == {
        "nmi",
        "intersection",
        "jaccard",
    }
    assert (scores.copying.copy_share, scores.estimates) == (1, [])
    assert scores.copying.copy_share_by_chance < 0.1


def test_a_renumbered_copy_is_found_by_alignment():
    H = hr.example()
    copying = comparison.compare(H, hr.generators.anonymous(H, random_state=0), metrics="hns").copying
    assert copying.aligned
    assert copying.copy_share > 0.9


def test_an_id_matches_its_own_spelling():
    assert comparison.copy_share(from_edges([["1", "2", "3"], ["a"]]), from_edges([[1, 2, 3]])) == 1


def test_divergence_beyond_budget_is_an_estimate():
    H = hr.example()
    exact = hr.measures.portrait(H)
    sampled = hr.measures.portrait(H, budget=1)
    other = hr.measures.portrait(hr.generators.shuffle(H, random_state=0))
    assert isinstance(comparison.hpd(sampled, other), Estimate)
    assert not isinstance(comparison.hpd(exact, other), Estimate)


def test_average_ranks_respects_metric_direction():
    ranks = comparison.average_ranks([{"nmi": 0.9, "nodes": 5}, {"nmi": 0.1, "nodes": 0}])
    assert ranks == [{"community": 1, "size": 2}, {"community": 2, "size": 1}]


@pytest.fixture
def files(tmp_path):
    H = hr.example()
    paths = [tmp_path / name for name in ("real.txt", "<b>shuffled.txt", "copy.txt")]
    for path, groups in zip(paths, (H, hr.generators.shuffle(H, random_state=0), H), strict=True):
        hr.write(groups, path)
    return paths


def test_the_command_prints_the_distances_in_order(cli, files):
    facts = json.loads(cli("compare", *files, "--json", "--metrics", "higher_order,size_w1").out)
    assert facts["distances"][1] == {"hns": 0, "hpd": 0, "size_w1": 0}
    assert facts["distances"][0]["hns"] > 0.1
    assert facts["copying"][1]["copy_share"] == 1
    assert cli("compare", *files, "--metrics", "nonsense").status == 2


def test_the_table_has_the_copy_share_beside_the_scores(cli, files):
    rows = list(csv.DictReader(cli("compare", *files).out.splitlines()))
    assert (rows[1]["copy_share"], rows[1]["hpd"], rows[1]["avg_rank_higher_order"]) == ("1.0", "0.0", "1.0")


def test_the_page_overlays_and_ranks(cli, files, open_page, tmp_path):
    assert cli("compare", *files, "-o", tmp_path / "page.html").status == 0
    tab = open_page(tmp_path / "page.html")
    copies, verdict, ranks, *_ = tab.locator(".finding").all_inner_texts()
    assert copies.startswith("100% of the groups of three or more in copy.txt")
    assert ranks.startswith("copy.txt is closest")
    assert verdict.startswith("copy.txt is close on 23 of 23 scores (a shuffle on")
    assert tab.locator(".legend bdi").all_text_contents()[:3] == ["<b>shuffled.txt", "copy.txt", "real data"]


def sample_planted(seed):
    rng = np.random.default_rng(seed)
    edges = [12 * rng.integers(8) + rng.choice(12, rng.integers(2, 5), replace=False) for _ in range(400)]
    return from_edges([edge.tolist() for edge in edges])


def test_verdict_finds_a_second_sample_close():
    counts = []
    for seed in range(0, 12, 2):
        real = sample_planted(seed)
        [assessment] = comparison.assess_scores(
            real, comparison.compare_all(real, [sample_planted(seed + 1)])
        )
        counts.append(len(assessment.get_metrics("close")))
    assert np.mean(counts) >= 0.9 * 23


def test_verdict_separates_a_perturbation_from_a_shuffle():
    real = sample_planted(0)
    others = [
        hr.generators.shuffle(real, random_state=1),
        hr.generators.shuffle(real, steps=60, random_state=1),
    ]
    shuffled, perturbed = comparison.assess_scores(real, comparison.compare_all(real, others))
    assert {"clustering", "modularity_clique", "hns"} <= set(shuffled.get_metrics("off"))
    assert {"nodes", "degree_w1"} <= set(shuffled.get_metrics("close"))
    assert "modularity_clique" in perturbed.get_metrics("nearer")
    nodes = shuffled.table.filter(metric="nodes").row(0, named=True)
    assert (nodes["real"], nodes["candidate"], nodes["gap"]) == (96, 96, 0)


def test_summary_shows_both_values_and_the_verdict(cli, files, tmp_path):
    output = cli(
        "compare", *files, "--metrics", "nodes,modularity_hypergraph", "-o", tmp_path / "scores.csv"
    ).out
    assert (
        "is close on 1 of 2 scores (a shuffle on 1); off and no nearer than a shuffle on 1: linear" in output
    )
    assert re.search(r"Nodes that are in a group +161 +161 +0 .* close", output)
    assert "verdicts" not in json.loads(
        cli("compare", *files, "--metrics", "nodes", "--no-verdict", "--json").out
    )


def test_scores_of_path_and_triple_by_hand():
    path = hr.Hypergraph.from_edges([[1, 2], [2, 3], [3, 4]])
    triple = hr.Hypergraph.from_edges([[1, 2, 3], [3, 4]])
    expected = {
        "degree_w1": 1 / 4,  # Degrees 1, 1, 2, 2 against 1, 1, 1, 2.
        "size_w1": 1 / 2,
        "clustering": (1 + 1 + 1 / 3 + 0) / 4,
        "closed_triangles": 1,
        "open_triangles": 0,
        "incidence_density": 5 / 8 - 6 / 12,
        "lcc_diameter": 3 - 2,
        "clique_edges": 4 - 3,
        "line_edges": 2 - 1,
        "nodes": 0,
        "hyperedges": 1,
        "overlapness_global": 6 / 4 - 5 / 4,
        "intersection": 1,
        "jaccard": 1 / 4,
    }
    scores = hr.comparison.compare(path, triple, metrics=expected)
    assert scores == pytest.approx(expected)
    assert scores.to_dict()["copying"]["copy_share_with_pairs"] == 1 / 2
    assert dict(scores.to_frame().select("metric", "score").rows()) == pytest.approx(expected)


def test_portrait_divergence_of_disjoint_size_distributions_is_one():
    pairs = hr.Hypergraph.from_edges([[1, 2], [2, 3]])
    triples = hr.Hypergraph.from_edges([[1, 2, 3], [3, 4, 5]])
    assert hr.comparison.compare(pairs, triples, metrics="hpd")["hpd"] == 1
