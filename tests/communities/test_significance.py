import json

import numpy as np
import pytest

import hedgerow as hr
from hedgerow.communities import BlockModel, Spectral
from hedgerow.communities.labels import compute_adjusted_rand_index
from hedgerow.communities.significance import NO_STRUCTURE_MESSAGE

SHAPES = [
    (10, 15),
    (10, 500),
    (20, 3000),
    (50, 60),
    (50, 1500),
    (200, 150),
    (200, 2000),
    (500, 700),
    (2000, 1200),
    (2000, 4000),
]


def generate_noise(node_count, edge_count, exponent, seed, max_size=5):
    rng = np.random.default_rng(seed)
    probabilities = np.arange(1.0, node_count + 1) ** -exponent
    probabilities /= probabilities.sum()
    sizes = rng.integers(2, max_size + 1, edge_count)
    return hr.Hypergraph.from_edges(
        [rng.choice(node_count, size, replace=False, p=probabilities).tolist() for size in sizes]
    )


@pytest.fixture(scope="module")
def planted():
    return hr.generators.planted(400, 8, {2: 600, 3: 600, 4: 600}, share=0.7, random_state=0)


def test_at_most_two_of_forty_noise_inputs_have_structure():
    cases = [(*shape, exponent) for shape in SHAPES for exponent in (0, 1)] * 2
    models = [BlockModel(random_state=0).fit(generate_noise(*case, seed)) for seed, case in enumerate(cases)]
    assert sum(model.has_structure_ for model in models) <= 2
    assert not any(model.verdict_.groups_matter for model in models)


def test_dense_noise_is_not_split_into_singletons():
    model = BlockModel(random_state=0).fit(generate_noise(20, 3000, 0, 0))
    assert model.n_clusters_ < 10
    assert max(model.bits_saved_.values()) <= 0
    assert model.verdict_.text == NO_STRUCTURE_MESSAGE


@pytest.mark.parametrize("method", ["blockmodel", "spectral"])
def test_command_reports_noise_first(cli, tmp_path, method):
    hr.write(generate_noise(20, 3000, 0, 0), tmp_path / "noise.txt")
    arguments = ("cluster", tmp_path / "noise.txt", "--method", method)
    assert cli(*arguments, "-o", tmp_path / "clusters.csv").out.startswith("No community structure")
    assert next(iter(json.loads(cli(*arguments, "--json").out).items())) == ("has_structure", False)


def test_report_claims_no_communities_in_noise(cli, tmp_path):
    hr.write(generate_noise(20, 3000, 0, 0), tmp_path / "noise.txt")
    cli("report", tmp_path / "noise.txt", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert NO_STRUCTURE_MESSAGE in page
    assert "Groups do tell you more" not in page
    assert "The members fall into" not in page


@pytest.mark.parametrize("method", [BlockModel, Spectral])
@pytest.mark.parametrize("nuisance", ["hubs", "log-normal", "outlier"])
def test_planted_clusters_survive_nuisance(planted, method, nuisance):
    if nuisance == "hubs":
        edges = [[*edge, 400, 401] for edge in planted.to_edges()]
        H = hr.Hypergraph.from_edges(edges, nodes=range(402))
    elif nuisance == "log-normal":
        H = planted.replace(edge_weights=np.random.default_rng(0).lognormal(0, 3, planted.n_edges))
    else:
        H = planted.replace(edge_weights=np.append(np.ones(planted.n_edges - 1), 1e9))
    model = method(random_state=0).fit(H)
    assert model.has_structure_
    assert compute_adjusted_rand_index(model.labels_[:400], planted.node_attrs["cluster"]) > 0.9


def test_arbitrary_classes_do_not_explain_dense_noise():
    fit = hr.communities.mixing(generate_noise(20, 3000, 0, 0), {node: node % 10 for node in range(20)})[0]
    assert fit.bits_saved < 0
    assert hr.report.mixing_finding(fit) == "The classes mix in groups as they would by chance."


def test_ignored_weights_are_reported_once(cli, planted, tmp_path):
    H = planted.replace(incidence_weights=np.arange(1.0, planted.n_incidences + 1))
    hr.write(H, tmp_path / "weighted.hif.json")
    result = cli("cluster", tmp_path / "weighted.hif.json", "--restarts", 2)
    assert result.err.count("BlockModel ignores the data's incidence weights") == 1


def test_enrichment_is_one_for_small_classes_in_dense_noise():
    H = generate_noise(20, 3000, 0, 0, max_size=2)
    labels = {node: node % 10 for node in range(20)}
    _, whole = hr.communities.mixing(H, labels, affinity="all-or-nothing")[0].to_frame().to_dicts()
    assert whole["shuffled"] == pytest.approx(3000 / 19, rel=0.05)
    assert whole["enrichment"] == pytest.approx(1, abs=0.2)
    assert hr.communities.compute_class_cooccurrence(H, labels).within_class_ratio == pytest.approx(
        1, abs=0.2
    )


def test_shuffled_weights_sum_to_edge_count_for_each_affinity(planted):
    for fit in hr.communities.mixing(planted, planted.node_attrs["cluster"]):
        assert fit.to_frame()["shuffled"].sum() == pytest.approx(planted.n_edges, rel=0.01)
