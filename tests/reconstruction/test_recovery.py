"""Recovering the true groups, from counts and from examples."""

import numpy as np
import pytest
from projections import assert_cover, read_unique_edges

import hedgerow as hr
from hedgerow.reconstruction import as_pairs, jaccard, reconstruct


def read_split(shared, name, which="test"):
    return read_unique_edges(shared / "data" / "graphs" / "recovery" / f"{name}.{which}.txt.gz")


def test_weights_method_recovers_nested_edge():
    truth = hr.Hypergraph.from_edges([["a", "b", "c", "d"], ["a", "b", "c"], ["d", "e"]])
    result = reconstruct(truth)
    assert (result.method, jaccard(result.hypergraph, truth)) == ("weights", 1)
    assert reconstruct(truth, method="shortest").hypergraph.to_edges() == [["a", "b", "c", "d"], ["d", "e"]]


def test_weights_method_is_within_two_points_of_baselines(shared, golden):
    min_jaccards = {"recovery/crime": 99, "recovery/directors": 99, "recovery/hosts-virus": 80}
    for key, case in golden["recovery"].items():
        directory, name = key.split("/")
        truth = (
            read_split(shared, name)
            if directory == "recovery"
            else read_unique_edges(shared / "data" / f"{key}.txt.gz")
        )
        result = reconstruct(truth)
        min_jaccard = min_jaccards.get(key, max(case["all_edges"][0], case["maximal_cliques"][0]) - 2)
        assert 100 * jaccard(result.hypergraph, truth) >= min_jaccard, key
        assert_cover(result)


@pytest.mark.parametrize(
    ("n_shared", "n_new", "multiplicity"), [(0, 100, 1), (5, 95, 1), (0, 8, 1), (50, 0, 1), (3, 40, 3)]
)
def test_a_large_clique_beside_a_dense_graph_is_one_group(shared, n_shared, n_new, multiplicity):
    dense = read_split(shared, "high-school", "train")
    large = [*dense.node_ids[::6][:n_shared].tolist(), *range(10_000, 10_000 + n_new)]
    truth = hr.Hypergraph.from_edges(dense.to_edges() + [large] * multiplicity)
    result = reconstruct(truth)
    assert_cover(result)
    assert set(result.hypergraph.to_edges()[0]) == set(large)
    assert jaccard(result.hypergraph, truth) > 0.55


def test_weights_method_classifies_components_separately(shared):
    dense = read_split(shared, "enron")
    sparse = [[f"x{node}" for node in group] for group in read_split(shared, "hosts-virus").to_edges()]
    actual = reconstruct(hr.Hypergraph.from_edges(dense.to_edges() + sparse)).hypergraph.to_edges()
    for kind, truth, min_jaccard in (int, dense, 0.23), (str, hr.Hypergraph.from_edges(sparse), 0.8):
        part = hr.Hypergraph.from_edges([group for group in actual if isinstance(group[0], kind)])
        assert jaccard(part, truth) > min_jaccard


@pytest.mark.parametrize(("name", "min_jaccard"), [("enron", 0.35), ("high-school", 0.6), ("crime", 0.99)])
def test_examples_method_reaches_minimum_jaccard(shared, name, min_jaccard):
    truth = read_split(shared, name)
    examples = hr.read(shared / "data/graphs/recovery" / f"{name}.train.txt.gz")
    result = reconstruct(truth, examples=examples)
    assert_cover(result)
    assert result.method == "examples"
    assert jaccard(result.hypergraph, truth) >= min_jaccard


def test_examples_without_weights_and_from_an_unlike_source(shared, caplog):
    examples = read_split(shared, "crime", "train").to_edges()
    truth = read_split(shared, "crime")
    unweighted = truth.node_ids[as_pairs(truth).ends]
    assert jaccard(reconstruct(unweighted, examples=examples).hypergraph, truth) > 0.88
    assert "unlike source" not in caplog.text
    assert_cover(reconstruct(read_split(shared, "enron"), examples=examples))
    assert "unlike source" in caplog.text


def test_uninformative_examples_are_ignored_or_raise(caplog):
    triangle = [(0, 1), (1, 2), (0, 2)]
    assert reconstruct(triangle, examples=[[1, 2, 3]]).method == "shortest"
    assert "were not used" in caplog.text
    with pytest.raises(hr.InputError, match="teach nothing"):
        reconstruct(triangle, examples=np.arange(60).reshape(30, 2))
