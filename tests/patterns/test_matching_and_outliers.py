import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import hedgerow as hr
from hedgerow.patterns import find_outliers, match_edges


@pytest.mark.parametrize("query_size", [1, 30, 280])
@pytest.mark.parametrize("background", [None, range(50, 400)])
def test_match_equals_scipy(query_size, background):
    rng = np.random.default_rng(0)
    edges = [
        rng.choice(300, size, replace=False).tolist() for size in [0, 1, 300, *rng.integers(300, size=60)]
    ]
    query = [*range(100, 100 + query_size), 100]
    edges.append(list(range(100, 130)))
    matches = match_edges(hr.Hypergraph.from_edges(edges), query, background=background)
    population = set(background or range(300))
    drawn = set(query) & population
    sizes = np.array([len(set(edge) & population) for edge in edges])
    overlaps = np.array([len(set(edge) & drawn) for edge in edges])
    p_values = stats.hypergeom.sf(overlaps - 1, len(population), sizes, len(drawn))
    frame = matches.to_frame()
    assert frame["p_value"].is_sorted()
    frame = frame.sort("edge")
    assert frame["size"].to_list() == sizes.tolist()
    assert frame["overlap"].to_list() == overlaps.tolist()
    np.testing.assert_allclose(frame["expected"], sizes * len(drawn) / len(population))
    np.testing.assert_allclose(frame["p_value"], p_values, rtol=1e-9)
    np.testing.assert_allclose(frame["q_value"], stats.false_discovery_control(p_values), rtol=1e-9)
    assert matches.ignored == sorted(set(query) - population)


@pytest.mark.parametrize(("query", "background"), [([], None), (["x"], None), (["a"], ["b"]), (["x"], ["x"])])
def test_match_rejects_a_query_outside_the_data(query, background):
    with pytest.raises(hr.InputError, match="No id of the query"):
        match_edges(hr.Hypergraph.from_edges([["a", "b"]]), query, background=background)


def test_outlier_names_the_stranger_and_singletons_are_left_out():
    rng = np.random.default_rng(0)
    edges = [
        (10 * (index % 5) + rng.choice(10, 2 + index % 4, replace=False)).tolist() for index in range(600)
    ]
    outliers = find_outliers(hr.Hypergraph.from_edges([*edges, [0, 1, 2, 45], [99], []]))
    assert outliers.to_frame().select("edge", "node").row(0) == (600, 45)
    assert len(outliers.scores) == 601


def test_huge_edge_is_scored_but_not_counted():
    edges = [["a", "b", "c"], ["x", "y", "z"]] * 5 + [["a", "b", "z"]]
    frame = find_outliers(hr.Hypergraph.from_edges([*edges, range(5000)])).to_frame()
    assert frame["edge"].head(2).to_list() == [10, 11]


def test_outlier_scores_do_not_depend_on_size_in_noise():
    rng = np.random.default_rng(0)
    H = hr.Hypergraph.from_edges([rng.choice(200, size, replace=False) for size in [2, 12] * 500])
    outliers = find_outliers(H)
    assert 0.4 < roc_auc_score(outliers.edges.sizes == 2, outliers.scores) < 0.6


@pytest.mark.parametrize("name", ["email-Eu", "NDC-classes"])
def test_outliers_detect_replaced_members(shared, name, monkeypatch):
    monkeypatch.syspath_prepend(__file__.rpartition("tests")[0])
    from benchmarks.patterns import replace_members

    H, is_corrupt = replace_members(hr.read(shared / f"data/benson/{name}.txt.gz"), 2, seed=0)
    outliers = find_outliers(H)
    assert roc_auc_score(is_corrupt[outliers.edges.edge_ids], outliers.scores) > 0.85
