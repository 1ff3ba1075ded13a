"""Clustering with node features."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import hedgerow as hr
from hedgerow.communities import AttributedClusterer

NODES = np.arange(240)


def plant_classes():
    """Return four classes of which the edges and the features each give weak evidence."""
    rng = np.random.default_rng(0)
    pools = [NODES[label::4] if label < 4 else NODES for label in rng.integers(6, size=400)]
    edges = [rng.choice(pool, 3, replace=False) for pool in pools]
    X = 0.5 * rng.normal(size=(4, 20))[NODES % 4] + rng.normal(size=(240, 20))
    return hr.Hypergraph.from_edges(edges, nodes=NODES), X


def test_edges_improve_on_weak_features():
    H, X = plant_classes()
    model = AttributedClusterer(n_clusters=4, random_state=0).fit(
        H, dict(zip(NODES[::-1], X[::-1], strict=True))
    )
    from_features = KMeans(4, n_init=10, random_state=0).fit_predict(X)
    assert adjusted_rand_score(NODES % 4, model.labels_) > adjusted_rand_score(NODES % 4, from_features) + 0.2
    assert model.has_structure_


@pytest.mark.parametrize("column_count", [2, 30])
def test_noise_has_no_structure(column_count):
    H = hr.generators.sample_erdos_renyi(200, {2: 0.02, 3: 0.0003}, random_state=0)
    X = np.random.default_rng(0).normal(size=(200, column_count))
    assert AttributedClusterer(random_state=0).fit(H, X).has_structure_ is False


def test_cluster_command_reads_features(cli, tmp_path):
    H, X = plant_classes()
    hr.write(H, tmp_path / "groups.hif.json")
    hr.io.write_table(
        H.node_frame(**{f"x{i}": column for i, column in enumerate(X.T)}), tmp_path / "features.csv"
    )
    arguments = ["cluster", tmp_path / "groups.hif.json", "--features", tmp_path / "features.csv"]
    result = cli(*arguments, "--clusters", 4, "--json", "-o", tmp_path / "clusters.csv")
    assert json.loads(result.out)["method"] == "attributed"
    table = pl.read_csv(tmp_path / "clusters.csv")
    assert adjusted_rand_score(table["node"] % 4, table["cluster"]) > 0.6
    assert cli(*arguments, "--overlapping").status == 2
