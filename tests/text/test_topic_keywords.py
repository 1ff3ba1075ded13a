"""The words that name a topic."""

import numpy as np
import pytest

import hedgerow as hr


def test_keywords_are_the_words_that_most_of_the_topic_has(tmp_path):
    rng = np.random.default_rng(0)
    texts = ["top up account " + ("with apple pay" if row < 8 else "balance") for row in range(60)]
    texts += [f"card hasn't arrived, ordered {rng.integers(9)} days ago" for _ in range(40)]
    model = hr.text.TextClusterer(n_clusters=2, random_state=0).fit(texts)
    assert set(model.keywords_[0][:2]) == {"top", "account"}
    assert not {"hasn", "ago"} & set(model.keywords_[1])
    for label, (words, shares) in enumerate(zip(model.keywords_, model.keyword_shares_, strict=True)):
        documents = [text for text, own in zip(texts, model.labels_, strict=True) if own == label]
        assert shares == pytest.approx([np.mean([word in text for text in documents]) for word in words])
    hr.report.write_topics(texts, model, tmp_path / "topics.html")
    assert "apple 13%" in (tmp_path / "topics.html").read_text()
