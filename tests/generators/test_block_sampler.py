from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare

import hedgerow as hr
from hedgerow.communities import mixing
from hedgerow.communities.profiles import get_profile_table
from hedgerow.generators import BlockSampler, planted


def count_labels(H, labels):
    return Counter(tuple(sorted(labels[edge].tolist())) for edge in H.to_edges())


@pytest.mark.parametrize(
    ("affinity", "omega"),
    [
        ("all-or-nothing", lambda p: 6.0 if len(p) == 1 else 1.0),
        ("group-number", lambda p: 0.4 ** len(p)),
        ("two-groups", lambda p: 2.0 ** (*p, 0)[1]),
        ("majority", lambda p: p[0] if 2 * p[0] > sum(p) else 1.0),
        ("symmetric", lambda p: 1 + p[0] % 3 + p[-1]),
    ],
)
def test_fit_recovers_planted_rates(affinity, omega):
    theta = np.random.default_rng(0).uniform(1, 4, 2000)
    H = planted(2000, 4, {3: 20_000, 5: 20_000}, affinity=omega, theta=theta, random_state=0)
    fit = mixing(H, H.node_attrs["cluster"], affinity=affinity)[0]
    table = get_profile_table(5)
    chances = table.compute_probabilities(np.bincount(H.node_attrs["cluster"], theta) / theta.sum())
    for size in (3, 5):
        rows = np.flatnonzero((table.sizes == size) & (chances > 0))
        truth = np.array([omega(table.profiles[row]) for row in rows])
        truth = truth / (truth @ chances[rows])
        errors = np.sqrt(truth / (20_000 * chances[rows]))
        assert (np.abs([fit.ratio(table.profiles[row]) for row in rows] - truth) < 4 * errors).all()
    assert np.corrcoef(theta, H.degrees)[0, 1] > 0.9


def test_profile_needing_every_cluster_is_assigned_by_volume():
    labels = planted(500, 5, {2: 1}, random_state=0).node_attrs["cluster"]
    volumes = np.array([20, 8, 4, 2, 1.0])
    H = planted(500, 5, {6: 4000}, affinity=lambda p: len(p) == 5, theta=volumes[labels], random_state=0)
    doubled = np.bincount([np.bincount(labels[edge]).argmax() for edge in H.to_edges()])
    assert chisquare(doubled, 4000 * volumes / volumes.sum()).pvalue > 1e-3


def test_the_canonical_sample_has_the_fitted_rates():
    H = planted(600, 3, {2: 5000, 4: 5000, 30: 200}, share=0.5, random_state=0)
    labels = H.node_attrs["cluster"]
    sample = BlockSampler(labels=labels, random_state=0).fit(H).sample()
    assert sorted(sample.sizes) == sorted(H.sizes)
    real, drawn = (hr.communities.size_effects(each, labels) for each in (H, sample))
    assert (np.abs(real.whole - drawn.whole) < 2 * np.sqrt(real.edges)).all()


def test_the_microcanonical_sample_keeps_degrees_and_profiles():
    H = planted(90, 3, {1: 10, 3: 200, 5: 200}, affinity="two-groups", random_state=0)
    labels = H.node_attrs["cluster"]
    sample = BlockSampler(labels=labels, microcanonical=True, random_state=0).fit(H).sample()
    assert sample.degrees.tolist() == H.degrees.tolist()
    assert count_labels(sample, labels) == count_labels(H, labels)
    assert len({*map(tuple, sample.to_edges())} & {*map(tuple, H.to_edges())}) < 30


def test_untidy_data_keeps_its_sizes():
    H = hr.Hypergraph.from_edges([["a", "b"], ["a", "b"], [], ["c"], range(40), [1, 2, 3]], nodes=["alone"])
    for plant, exact in product([None, 0.9], [False, True]):
        sample = BlockSampler(plant=plant, microcanonical=exact, random_state=0).fit(H).sample()
        assert sorted(sample.sizes) == sorted(H.sizes)
        assert sample.degrees[sample.node_positions(["alone"])].tolist() == [0]


def test_the_command_plants_clusters(cli, tmp_path):
    hr.write(planted(90, 1, {3: 400}, random_state=0), tmp_path / "g.txt")
    words = "--model", "blockmodel", "--plant", 1, "--affinity", "diversity", "--clusters", 3
    assert cli("generate", tmp_path / "g.txt", *words, "-o", tmp_path / "s.hif.json").status == 0
    sample = hr.read(tmp_path / "s.hif.json")
    assert set(np.bincount(sample.owners, 2 ** sample.node_attrs["cluster"][sample.members].astype(int))) == {
        7
    }
