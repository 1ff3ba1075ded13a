import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import hedgerow as hr
from hedgerow.communities import MixedMembership


def plant_overlaps(seed, cluster_count=5, node_count=200, edge_count=3000):
    """Return a hypergraph in which every fourth node has a second community, and the true memberships."""
    rng = np.random.default_rng(seed)
    is_member = np.eye(cluster_count, dtype=bool)[np.arange(node_count) % cluster_count]
    is_member[::4] |= np.roll(is_member[::4], 2, axis=1)
    pools = [*map(np.flatnonzero, is_member.T), np.arange(node_count)]
    choices = np.where(
        rng.random(edge_count) < 0.05, cluster_count, rng.integers(cluster_count, size=edge_count)
    )
    edges = [rng.choice(pools[choice], rng.integers(2, 6), replace=False) for choice in choices]
    return hr.Hypergraph.from_edges(edges, nodes=range(node_count)), is_member


@pytest.mark.parametrize("seed", range(3))
def test_planted_overlaps_and_their_count_are_recovered(seed):
    H, is_member = plant_overlaps(seed)
    model = MixedMembership(random_state=seed).fit(H)
    assert (model.n_clusters_, model.has_structure_) == (5, True)
    columns = (is_member.T @ model.memberships_).argmax(axis=1)
    assert np.mean(((model.memberships_[:, columns] > 0.25) == is_member).all(axis=1)) > 0.95


def test_noise_has_no_structure():
    noise = hr.generators.sample_erdos_renyi(100, {2: 0.1, 3: 0.005}, random_state=0)
    model = MixedMembership(random_state=0).fit(noise)
    assert (model.has_structure_, model.n_clusters_) == (False, 1)


def test_strongest_memberships_are_school_classes(shared):
    H = hr.read(shared / "data/benson/contact-high-school.txt.gz")
    classes = hr.io.read_labels(shared / "data/benson/contact-high-school.labels.tsv", H)
    assert adjusted_rand_score(classes, MixedMembership(random_state=0).fit_predict(H)) >= 0.98


def test_cluster_command_lists_memberships(cli, tmp_path):
    hr.write(plant_overlaps(0)[0], data := tmp_path / "groups.txt")
    result = cli("cluster", data, "--overlapping", "--clusters", 5, "-o", tmp_path / "out.csv", "--json")
    assert json.loads(result.out)["overlapping_nodes"] == pytest.approx(50, abs=5)
    frame = pl.read_csv(tmp_path / "out.csv")
    assert frame.columns == ["node", "cluster", "membership"]
    assert frame.filter(node=4)["membership"].to_list()[:2] == pytest.approx([0.5, 0.5], abs=0.2)
    assert "--restarts does not apply" in cli("cluster", data, "--overlapping", "--restarts", 2).err
