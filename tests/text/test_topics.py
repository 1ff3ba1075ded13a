import numpy as np
import pytest
from documents import benchmark, planted
from sklearn.metrics import adjusted_rand_score

import hedgerow as hr
from hedgerow.text import TextClusterer
from hedgerow.text.methods import CLUSTERINGS


@pytest.mark.parametrize("method", CLUSTERINGS)
def test_clusterer_recovers_planted_topics_with_empty_documents(method):
    texts, topics = planted(120)
    model = TextClusterer(n_clusters=3, method=method, random_state=0).fit([*texts, "", None, "unheard"])
    assert adjusted_rand_score(topics, model.labels_[:120]) > 0.95
    assert model.labels_[120:].tolist() == [0, 0, 0]
    assert model.cohesion_ > 0.9 > 0.4 > model.chance_
    for label, (words, rows) in enumerate(zip(model.keywords_, model.typical_, strict=True)):
        assert model.labels_[rows].tolist() == [label] * 3
        assert all(word.startswith(topics[rows[0]]) for word in words)


@pytest.mark.parametrize(("n", "n_topics"), [(30, 2), (90, 3), (500, 5)])
def test_clusterer_infers_cluster_count(n, n_topics):
    assert TextClusterer(random_state=0).fit(planted(n, n_topics)[0]).n_clusters_ == n_topics


@pytest.mark.parametrize("method", [None, "zhou", "random-walk"])
def test_clusterer_uses_vectors_instead_of_words(method):
    groups = np.arange(120) % 4
    vectors = 3 + 4 * np.eye(10)[groups] + np.random.default_rng(0).normal(0, 0.3, (120, 10))
    model = TextClusterer(n_clusters=4, method=method, random_state=0).fit(
        planted(120, 1)[0], vectors=vectors
    )
    assert adjusted_rand_score(groups, model.labels_) == 1


def test_clusterer_handles_or_rejects_degenerate_corpora():
    assert TextClusterer(random_state=0).fit(["same words"] * 9).labels_.tolist() == [0] * 9
    assert (
        TextClusterer(n_clusters=2, random_state=0).fit(["a b"] * 9 + ["c d"] * 4).labels_.tolist()
        == [0] * 9 + [1] * 4
    )
    for texts, count in (([], None), (["", ""], None), (["a", "b"], 2), (["a", "a"], 3), (["a", "a"], 0)):
        with pytest.raises(hr.InputError):
            TextClusterer(n_clusters=count).fit(texts)
    with pytest.raises(hr.LimitError):
        TextClusterer(n_clusters=501).fit(["a"] * 600)


def test_clusterer_reaches_published_ari_on_reuters(shared):
    texts, labels, _ = benchmark(shared, "R8")
    assert adjusted_rand_score(labels, TextClusterer(n_clusters=8, random_state=0).fit_predict(texts)) >= 0.43


def test_sentence_encoder_clusters_synonyms_without_changing_global_state():
    library = pytest.importorskip("sentence_transformers")
    texts = ["kitten", "a small cat", "tabby feline", "stock market crash", "shares fell", "equities tumble"]
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        library.SentenceTransformer(name, device="cpu")
    except OSError:
        pytest.skip("needs the model hub")
    logging = pytest.importorskip("transformers.utils.logging")
    has_progress_bars = logging.is_progress_bar_enabled()
    model = TextClusterer(n_clusters=2, encoder=name, random_state=0).fit(texts)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]
    assert logging.is_progress_bar_enabled() == has_progress_bars


def test_topics_page_escapes_markup(tmp_path, open_page):
    texts = [f"<img src=x onerror=alert(1)></script> {text}" for text in planted(60)[0]]
    hr.report.write_topics(texts, TextClusterer(random_state=0).fit(texts), tmp_path / "topics.html")
    page = open_page(tmp_path / "topics.html")
    assert "3 topics" in page.inner_text("body")
    assert "<img src=x" in page.inner_text("body")
    assert page.locator("img").count() == 0
