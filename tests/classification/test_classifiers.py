import numpy as np
import pytest
from attributed import compute_calibration_error, keep_first_labels, load_attributed_dataset, planted

import hedgerow as hr
from hedgerow.classification import METHODS, Blend, Spreading, classify
from hedgerow.core.errors import InputError, LimitError
from hedgerow.core.operators import zhou

NETWORKS = ("hgnn", "hnhn", "unigcnii", "allset")


@pytest.mark.parametrize("name", METHODS)
def test_classifier_recovers_planted_classes_and_preserves_given_labels(name):
    options = {"max_iter": 80} if name in NETWORKS else {}
    if options:
        pytest.importorskip("torch")
    H, X, labels = planted(300, signal=4)
    given = keep_first_labels(labels, 200)
    given[0] = 1
    model = METHODS[name](random_state=0, **options).fit(H, given, X)
    assert model.labels_[:200].tolist() == given[:200].tolist()
    assert (model.confidence_[:200] == 1).all()
    assert np.mean(model.labels_[200:] == labels[200:]) > 0.8
    assert np.allclose(model.probabilities_.sum(axis=1), 1, atol=1e-5)


def test_blend_beats_hyperfuse_on_cora_and_is_calibrated(shared):
    H, X, labels, splits = load_attributed_dataset(shared, "cora_ca")
    figures = []
    for split in splits:
        model = Blend(random_state=0).fit(H, np.where(split == 0, labels, None), X)
        is_correct = (model.labels_ == labels)[split == 2]
        figures.append(
            (is_correct.mean(), compute_calibration_error(model.confidence_[split == 2], is_correct))
        )
    accuracy, error = np.mean(figures, axis=0)
    assert accuracy > 0.8111
    assert error < 0.06


def test_spreading_solves_zhous_equation():
    H, _, labels = planted(30)
    start = np.eye(3)[labels] * (np.arange(30) < 6)[:, None]
    exact = np.linalg.solve(np.eye(30) - 0.9 * (zhou(H) @ np.eye(30)), start)[6:]
    actual = Spreading().fit(H, keep_first_labels(labels, 6)).probabilities_[6:]
    assert np.allclose(actual, exact / exact.sum(axis=1, keepdims=True), atol=1e-4)


def test_blend_downweights_noise_features():
    H, _, labels = planted(300)
    result = classify(
        H, keep_first_labels(labels, 60), np.random.default_rng(1).random((300, 40)), random_state=0
    )
    assert np.mean(result.labels == labels) > 0.93
    assert result.features_alone.value < 0.5
    assert result.caveat == ""


def test_blend_is_accurate_on_dense_hypergraph_with_noise_features(shared):
    H = hr.read(shared / "data/benson/contact-high-school.txt.gz")
    labels = hr.io.read_labels(shared / "data/benson/contact-high-school.labels.tsv", H)
    rng = np.random.default_rng(0)
    given = np.where(rng.random(H.n_nodes) < 0.25, labels, None)
    assert np.mean(Blend(random_state=0).fit_predict(H, given, rng.random((H.n_nodes, 30))) == labels) > 0.95


def test_classify_downweights_uninformative_edges_and_warns():
    H, X, labels = planted(300, signal=4)
    order = np.random.default_rng(1).permutation(300)
    result = classify(H, keep_first_labels(labels[order], 90), X[order], random_state=0)
    assert np.mean(result.labels == labels[order]) > 0.95
    assert "features alone" in result.caveat


def test_accuracy_and_confidence_are_at_chance_for_random_labels():
    H = planted(300)[0]
    draws = np.random.default_rng(0).integers(3, size=(4, 300))
    results = [classify(H, keep_first_labels(labels, 150), random_state=0) for labels in draws]
    assert np.mean([result.accuracy.value for result in results]) < 0.4
    assert np.mean([result.confidence[150:] for result in results]) < 0.4
    assert sum("commonest" in result.caveat for result in results) >= 3


def test_classify_accepts_classifier_and_embedding():
    H, X, labels = planted()
    embedding = hr.embedding.FastEmbedding(random_state=0)
    result = classify(
        H, keep_first_labels(labels, 45), X, classifier=METHODS["logistic"](), embedding=embedding
    )
    assert result.accuracy.method == "Logistic"
    assert result.beats(result.features_alone)


def test_classify_handles_one_label_per_class():
    H = hr.Hypergraph.from_edges([["a", "b"], ["c", "d"]], nodes=["alone"])
    result = classify(H, {"a": "left", "d": "right"}, random_state=0)
    assert result.labels[1:].tolist() == ["left", "left", "right", "right"]
    assert 0.5 <= result.confidence[0] < result.confidence[2] < 1


def test_accuracy_interval_is_wide_for_few_correct_labels():
    H = hr.Hypergraph.from_edges([range(4), range(4, 8)])
    score = classify(H, {0: "a", 1: "a", 4: "b", 5: "b"}, random_state=0).accuracy
    assert (score.value, score.low, score.high) == pytest.approx((1, 4 / (4 + 1.96**2), 1), abs=1e-4)


def test_summarize_class_counts_labels_and_recall():
    H = hr.Hypergraph.from_edges([range(5), range(5, 9)])
    result = classify(H, {0: "a", 1: "a", 5: "b", 6: "b"}, random_state=0)
    assert result.summarize_class("a") == {"given": 2, "predicted": 3, "recall": 1.0}


def test_pandas_labels_are_aligned_by_index():
    pd = pytest.importorskip("pandas")
    H = hr.Hypergraph.from_edges([["a", "b"], ["c", "d"]])
    labels = pd.Series(["right", pd.NA, pd.NA, "left"], index=["d", "c", "b", "a"], dtype="string")
    assert Spreading().fit_predict(H, labels).tolist() == ["left", "left", "right", "right"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"a": 1, "zed": 2}, "no node called 'zed'"),
        ({"a": 1}, "only one class, 1"),
        ({}, "none"),
        ([1], "1 labels for 2"),
    ],
)
def test_classify_rejects_invalid_labels(labels, message):
    with pytest.raises(InputError, match=message):
        classify(hr.Hypergraph.from_edges([["a", "b"]]), labels)


def test_fit_raises_limit_error_for_too_many_classes():
    with pytest.raises(LimitError, match="Merge rare labels"):
        Blend().fit(hr.Hypergraph.from_edges([range(20_000)]), range(20_000))
