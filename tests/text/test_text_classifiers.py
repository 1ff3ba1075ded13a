import pickle

import numpy as np
import pandas as pd
import pytest
from attributed import compute_calibration_error
from documents import benchmark, planted
from scipy import sparse
from sklearn import svm
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import hedgerow as hr
from hedgerow.text import METHODS, TextClassifier
from hedgerow.text.classifiers.linear import fit_linear_svm

TEXTS, LABELS = planted(150)
GIVEN = LABELS[:90] + [None] * 60
FAST_SETTINGS = {
    "hgnn": {"max_iter": 40, "width": 16},
    "hypergat": {"max_iter": 4, "width": 16, "learning_rate": 0.02},
}
every_method = pytest.mark.parametrize("name", METHODS)


def make_classifier(name, **options):
    return METHODS[name](random_state=0, **FAST_SETTINGS.get(name, {}) | options)


@every_method
def test_saved_and_pickled_models_reproduce_probabilities(name, tmp_path):
    model = make_classifier(name).fit(TEXTS, GIVEN)
    assert model.method == name
    assert np.mean(model.labels_[90:] == LABELS[90:]) > 0.9
    model.save(tmp_path / "model")
    for copy in (hr.text.Classifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert copy.predict_proba(TEXTS[90:]) == pytest.approx(model.probabilities_[90:], abs=1e-4)
        assert copy.predict_proba(TEXTS[-1:]) == pytest.approx(model.probabilities_[-1:], abs=1e-4)
        assert copy.score(*planted(60, seed=1)) > 0.9
        assert copy.predict([]).shape == (0,)


@every_method
def test_classifier_handles_empty_duplicate_and_unknown_documents(name):
    texts = [*TEXTS[:30], "", None, "!!!", "lone island", "lone island", "unheard", TEXTS[0] * 50, "孤独", ""]
    labels = [*LABELS[:30], None, "apple", None, "rare", None, None, None, float("nan"), "apple"]
    model = make_classifier(name).fit(texts, labels)
    assert model.probabilities_.sum(axis=1) == pytest.approx(1)
    assert model.labels_[30] == "apple"
    assert name == "hypergat" or model.labels_[34] == "rare"
    assert model.predict_proba(["", "zzz"]) == pytest.approx(np.tile(np.array([12, 10, 10, 1]) / 33, (2, 1)))
    for few in (["a", "b"], ["a", "a"], ["a", ""]):
        assert np.isfinite(make_classifier(name).fit(few, [0, 1]).predict_proba(["a", "c"])).all()


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        (["a", "b"], ["x", None], "two different"),
        (["a", "b"], ["x"], "1 labels for 2"),
        (["", "."], ["x", "y"], "no words"),
        (["a", "b"], [["x"], ["y"]], "one label"),
    ],
)
def test_fit_rejects_invalid_input(texts, labels, cause):
    with pytest.raises(hr.InputError, match=cause):
        TextClassifier().fit(texts, labels)


@pytest.mark.parametrize("estimator_class", [*METHODS.values(), hr.text.TextClusterer])
def test_estimator_passes_scikit_learn_checks(estimator_class):
    # check_estimator feeds numbers, so for an estimator of strings it runs only a few of its checks.
    with pytest.warns(UserWarning, match="Can't test estimator"):
        estimator_checks.check_estimator(estimator_class())
    for check in (
        "estimator_cloneable", "estimator_repr", "no_attributes_set_in_init", "parameters_default_constructible",
        "get_params_invariance", "set_params", "valid_tag_types", "mixin_order", "estimator_tags_renamed",
        "do_not_raise_errors_in_init_or_set_params",
    ):  # fmt: skip
        getattr(estimator_checks, f"check_{check}")(estimator_class.__name__, estimator_class())
    with pytest.raises(NotFittedError) as caught:
        estimator_class().predict(["a"]) if hasattr(
            estimator_class, "predict"
        ) else estimator_class().to_frame()
    assert isinstance(caught.value, hr.NotFittedError)


def test_classifiers_work_in_pipeline_and_grid_search():
    column = ColumnTransformer([("text", "passthrough", ["text"])])
    search = GridSearchCV(
        make_pipeline(column, hr.text.Zhou()), {"zhou__alpha": [0.5, 0.9]}, cv=2, scoring="f1_macro"
    )
    assert search.fit(pd.DataFrame({"text": TEXTS, "other": 1}), LABELS).best_score_ > 0.95
    search = GridSearchCV(TextClassifier(), {"random_state": [0, 1]}, cv=2, error_score="raise")
    assert (
        search.fit(TEXTS, [None if row % 5 == 0 else label for row, label in enumerate(LABELS)]).best_score_
        > 0.95
    )
    numbers = np.arange(150) % 3 - 1
    assert TextClassifier().fit(TEXTS, numbers).predict(TEXTS).tolist() == numbers.tolist()


def test_linear_svm_matches_liblinear():
    rng = np.random.default_rng(0)
    X = rng.random((40, 60)) ** 8 / 3
    codes = np.arange(40) % 3
    metric = rng.uniform(0.3, 2, (60, 3))
    scores = fit_linear_svm(sparse.csr_array(X), codes, metric.astype(np.float32), 0.09, rng)(X)
    for code in range(3):
        scaled = X * np.sqrt(metric[:, code])
        peer = svm.LinearSVC(intercept_scaling=0.3).fit(scaled, codes == code)
        assert scores[:, code] == pytest.approx(peer.decision_function(scaled), abs=0.02)


def test_probabilities_are_independent_of_n_jobs():
    actual = []
    for n_jobs in (1, 3):
        with hr.workers(n_jobs):
            actual.append(make_classifier("blend").fit(TEXTS, GIVEN).probabilities_)
    assert np.array_equal(*actual)


def test_keywords_and_explanations_name_topic_words():
    model = make_classifier("blend").fit(TEXTS, GIVEN)
    assert all(word.startswith(label) for label, words in model.keywords(5).items() for word in words)
    assert model.explain(["xaa breadab xab", ""], 1) == [["breadab"], []]


def test_attention_sums_to_one_over_known_words():
    model = make_classifier("hypergat", lda=True).fit(TEXTS, GIVEN)
    assert np.mean(model.labels_ == LABELS) > 0.95
    shares, nothing = model.attention(["appleaa. breadaa cideraa unknown", ""])
    assert set(shares) == {"appleaa", "breadaa", "cideraa"}
    assert (sum(shares.values()), nothing) == (pytest.approx(1), {})
    assert make_classifier("hypergat").fit(TEXTS, GIVEN).attention(["appleaa. breadaa cideraa"])[0][
        "appleaa"
    ] == pytest.approx(0.5)


def test_encoder_classifies_documents_without_shared_words():
    texts = [f"item{row}" for row in range(90)]
    model = TextClassifier(
        encoder=lambda texts: np.eye(3)[[int(text[4:]) % 3 for text in texts]], random_state=0
    )
    assert model.fit(texts, LABELS[:90]).predict(["item300", "item302"]).tolist() == ["apple", "cider"]


def test_cross_validated_accuracy_is_at_chance_for_random_labels():
    result = hr.text.classify(
        TEXTS, [*np.random.default_rng(0).choice(["x", "y"], 120), *[None] * 30], random_state=0
    )
    assert "commonest label" in result.caveat
    assert result.confidence[120:].mean() < 0.7


@pytest.mark.parametrize(
    ("corpus", "name", "options", "published"),
    [
        ("R8", "zhou", {}, [0.8451, 0.6730]),
        ("R8", "random-walk", {}, [0.8173, 0.6470]),
        ("R8", "zhou", {"class_mass": False}, [0.4947, 0.0827]),
        ("R8", "centroid", {}, [0.9246, 0.8733]),
        ("mr", "zhou", {}, [0.7684, 0.7683]),
        ("mr", "random-walk", {}, [0.7563, 0.7560]),
    ],
)
def test_closed_form_methods_reproduce_published_scores(shared, corpus, name, options, published):
    texts, labels, is_train = benchmark(shared, corpus)
    actual = make_classifier(name, **options).fit(texts, np.where(is_train, labels, None)).labels_
    accuracy = accuracy_score(labels[~is_train], actual[~is_train])
    macro_f1 = f1_score(labels[~is_train], actual[~is_train], average="macro")
    assert [round(accuracy, 4), round(macro_f1, 4)] == published


def test_default_classifier_is_accurate_and_calibrated_on_reuters(shared):
    texts, labels, is_train = benchmark(shared, "R8")
    model = make_classifier("blend").fit(texts, np.where(is_train, labels, None))
    is_correct = (model.labels_ == labels)[~is_train]
    assert is_correct.mean() >= 0.98
    assert compute_calibration_error(model.probabilities_[~is_train].max(axis=1), is_correct) < 0.02
    few = np.where(is_train & (np.arange(len(is_train)) % 90 == 0), labels, None)
    blend_accuracy, svm_accuracy = (
        (make_classifier(name).fit(texts, few).labels_ == labels)[~is_train].mean()
        for name in ("blend", "svm")
    )
    assert blend_accuracy > svm_accuracy + 0.04


def test_neural_accuracy_is_at_chance_for_random_labels():
    classifier = make_classifier("hgnn", max_iter=30, learning_rate=0.1)
    reported = []
    on_validation_set = []
    for seed in range(12):
        labels = np.random.default_rng(seed).permutation(40) % 2
        result = hr.text.classify(TEXTS[:40], labels, classifier=classifier, random_state=seed)
        reported.append(result.scores[0].value)
        on_validation_set.append(np.mean(result.model.held_out_ == labels[result.model.folds_[0]]))
    # There are 48 predictions, so the standard error is 0.07.
    assert np.mean(reported) == pytest.approx(0.5, abs=0.14)
    assert np.mean(on_validation_set) > 0.64


@pytest.mark.parametrize("name", FAST_SETTINGS)
def test_neural_classify_returns_same_model_as_fit(name):
    result = hr.text.classify(TEXTS, GIVEN, classifier=make_classifier(name), random_state=0)
    assert np.array_equal(result.model.probabilities_, make_classifier(name).fit(TEXTS, GIVEN).probabilities_)
    assert result.scores[0].value > 0.8
