import gzip
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hedgerow as hr
from hedgerow.communities import (
    BlockModel,
    SearchSettings,
    Spectral,
    likelihood,
    mixing,
    size_effects,
    stability,
)
from hedgerow.communities.affinities import AFFINITIES
from hedgerow.communities.labels import compute_adjusted_rand_index
from hedgerow.communities.methods import AFFINITY_NAMES

SCHOOLS = {
    "contact-high-school": (0.98, [220032.95, 219438.41, 220032.95], [2.848, 5.488, 7.118, 8.953]),
    "contact-primary-school": (0.93, [419541.48, 416436.36, 419541.48], [1.491, 4.673, 6.605, 6.890]),
}
PLURALITY = {"contact-high-school": 243297.42, "contact-primary-school": 439875.14}


def read_school(shared, name):
    H = hr.read(shared / "data" / "benson" / f"{name}.txt.gz")
    labels = hr.io.read_labels(shared / "data" / "benson" / f"{name}.labels.tsv", H)
    return H, np.unique(labels, return_inverse=True)[1]


def score_recovery(model, H):
    return compute_adjusted_rand_index(model.fit(H).labels_, H.node_attrs["cluster"])


@pytest.fixture(scope="module")
def planted():
    return hr.generators.planted(120, 4, {2: 400, 4: 400}, share=0.9, random_state=0)


@pytest.mark.parametrize("name", SCHOOLS)
def test_published_bic_and_beta_at_the_school_classes(shared, name):
    H, classes = read_school(shared, name)
    _, bics, betas = SCHOOLS[name]
    actual_bics = {fit.affinity: fit.bic for fit in mixing(H, classes)}
    assert_allclose(
        [actual_bics[key] for key in ("all-or-nothing", "group-number", "pairwise")], bics, rtol=0, atol=0.006
    )
    assert_allclose(size_effects(H, classes).beta, betas, atol=6e-4)


@pytest.mark.parametrize("name", SCHOOLS)
def test_published_bic_of_relative_plurality(shared, name, monkeypatch):
    # The published figure counts a whole group as a close race, and 8 parameters.
    rule = AFFINITIES["relative-plurality"]
    published = replace(rule, compute_key=lambda profile: len(profile) == 1 or rule.compute_key(profile))
    monkeypatch.setattr(likelihood, "AFFINITIES", {"published": published})
    fit = mixing(*read_school(shared, name), affinity="published")[0]
    log_n = (fit.bic + 2 * fit.log_likelihood) / fit.parameters
    assert 8 * log_n - 2 * fit.log_likelihood == pytest.approx(PLURALITY[name], abs=0.006)


@pytest.mark.parametrize("name", SCHOOLS)
def test_auto_recovers_school_classes(shared, name):
    H, classes = read_school(shared, name)
    model = BlockModel(random_state=0).fit(H)
    assert compute_adjusted_rand_index(model.labels_, classes) >= SCHOOLS[name][0]
    assert model.verdict_.groups_matter


def test_auto_recovers_school_classes_with_duplicate_edges(shared):
    H, classes = read_school(shared, "contact-high-school")
    with gzip.open(shared / "data" / "benson" / "contact-high-school.temporal.tsv.gz", "rt") as file:
        H = hr.Hypergraph.from_edges([list(map(int, line.split()[1:])) for line in file], nodes=H.node_ids)
    assert compute_adjusted_rand_index(BlockModel(random_state=0).fit(H).labels_, classes) > 0.85


def test_uninformative_sizes_have_no_signal():
    def compute_rate(profile):
        return 25 if profile == (2,) else 1

    H = hr.generators.planted(2000, 10, {2: 7000, 3: 7000, 4: 7000}, affinity=compute_rate, random_state=0)
    model = BlockModel(random_state=0)
    assert score_recovery(model, H) > 0.85
    assert model.size_effects_.signal.tolist() == [True, False, False]


@pytest.mark.parametrize("seed", range(3))
def test_weak_signal_is_recovered_for_each_seed(seed):
    def compute_rate(profile):
        return 36 if profile == (2,) else 1

    H = hr.generators.planted(
        5000, 25, dict.fromkeys((2, 3, 4), 17_000), affinity=compute_rate, random_state=0
    )
    assert score_recovery(BlockModel(random_state=seed), H) > 0.7


@pytest.mark.parametrize(
    ("affinity", "n_clusters", "edges"),
    [("diversity", 3, {3: 2000}), ("two-groups", 3, {6: 4000}), ("group-number", 4, {5: 3000})],
)
def test_auto_selects_planted_affinity(affinity, n_clusters, edges):
    H = hr.generators.planted(300, n_clusters, edges, affinity=affinity, random_state=0)
    model = BlockModel(random_state=0)
    assert score_recovery(model, H) > 0.9
    assert model.affinity_ == affinity == next(iter(model.bits_saved_))


@pytest.mark.parametrize("affinity", AFFINITY_NAMES)
def test_each_affinity_recovers_assortative_clusters(planted, affinity):
    assert score_recovery(BlockModel(affinity=affinity, random_state=0), planted) > 0.95


@pytest.mark.parametrize("method", [BlockModel, Spectral])
@pytest.mark.parametrize("count", [1, 2, 7, 120])
def test_n_clusters_fixes_cluster_count(planted, method, count):
    assert len(set(method(n_clusters=count, random_state=0).fit(planted).labels_)) == count


def test_noise_falls_back_on_the_projection():
    model = BlockModel(random_state=0).fit(hr.generators.planted(300, 1, {3: 900}, random_state=0))
    assert (model.affinity_, model.verdict_.groups_matter) == ("projection", False)


@pytest.mark.parametrize("method", [BlockModel, Spectral])
def test_edge_weights_select_between_two_partitions(planted, method):
    other = hr.generators.planted(120, 4, {2: 400, 4: 400}, share=0.9, random_state=1)
    both = hr.Hypergraph.from_edges(planted.to_edges() + other.to_edges(), nodes=range(120))
    for source, weights in [(planted, [20, 1]), (other, [1, 20])]:
        H = both.replace(edge_weights=np.repeat(weights, 800), node_attrs=source.node_attrs)
        assert score_recovery(method(n_clusters=4, random_state=0), H) > 0.95


def test_labels_are_independent_of_n_jobs():
    H = hr.generators.planted(400, 8, {2: 500, 4: 500}, share=0.5, random_state=0)
    one, two = (BlockModel(random_state=3, n_jobs=jobs).fit(H).labels_ for jobs in (1, 2))
    assert one.tolist() == two.tolist()


@pytest.mark.parametrize("operator", ["zhou", "walk"])
def test_spectral_infers_cluster_count_and_separates_small_components(planted, operator):
    H = hr.transforms.add_edges(planted, [["x", "y"], ["z"]])
    model = Spectral(operator=operator, random_state=0).fit(H)
    assert compute_adjusted_rand_index(model.labels_[:120], planted.node_attrs["cluster"]) == 1
    assert model.labels_[120:].tolist() == [4, 4, 5]


def test_walk_operator_uses_incidence_weights(planted):
    H = planted.replace(incidence_weights=np.random.default_rng(0).random(planted.n_incidences) + 0.1)
    P = hr.operators.walk(H) @ np.eye(120)
    roots = np.sqrt(np.linalg.matrix_power(P, 2000)[0])
    balanced = roots[:, None] * P / roots
    expected = np.linalg.eigvalsh(balanced + balanced.T)[::-1][:4] / 2
    assert_allclose(
        Spectral(n_clusters=4, operator="walk", random_state=0).fit(H).eigenvalues_, expected, atol=1e-4
    )


def test_stability_is_high_for_planted_clusters_and_low_for_noise(planted):
    noise = np.random.default_rng(0).integers(120, 2120, size=(6000, 3))
    H = hr.transforms.add_edges(planted, noise)
    scores = stability(H, BlockModel(affinity="projection", random_state=0).fit(H), random_state=0)
    assert scores[120:].mean() < 0.6
    assert scores[:120].mean() > 0.95


def test_mixing_removes_unlabeled_nodes(planted):
    labels = planted.node_attrs["cluster"].astype(object)
    labels[60:] = None
    half = hr.transforms.take_nodes(planted, np.arange(60))
    assert mixing(planted, labels)[0].bic == mixing(half, labels[:60])[0].bic
    with pytest.raises(hr.InputError, match="two labelled"):
        mixing(planted, [None] * 120)


def test_auto_labels_are_robust_to_duplicate_bursts(shared):
    contacts = shared / "data/benson/contact-primary-school"
    with gzip.open(f"{contacts}.temporal.tsv.gz", "rt") as file:
        repeated = hr.Hypergraph.from_edges(line.split()[1:] for line in file)
    distinct = hr.transforms.drop_repeats(repeated)
    labelings = [BlockModel(random_state=0).fit(H).labels_ for H in (repeated, distinct)]
    assert compute_adjusted_rand_index(*labelings) > 0.95


@pytest.mark.parametrize("method", [BlockModel, Spectral])
def test_skipping_structure_test_keeps_labels_and_logs_nothing(method, caplog):
    H = hr.generators.planted(300, 1, {3: 900}, random_state=0)
    untested = method(test_structure=False, random_state=0).fit(H)
    assert untested.has_structure_ is None
    assert "No community structure" not in caplog.text
    assert untested.labels_.tolist() == method(random_state=0).fit_predict(H).tolist()
    assert "No community structure" in caplog.text


def test_settings_can_disable_spectral_initialization():
    H = hr.generators.planted(300, 3, {3: 2000}, affinity="diversity", random_state=0)
    settings = SearchSettings(min_small_edge_fraction=2)
    assert score_recovery(BlockModel(settings=settings, random_state=0), H) < 0.1
