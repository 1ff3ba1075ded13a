"""Corpora for the text tests."""

import numpy as np

import hedgerow as hr


def planted(n, n_topics=3, seed=0):
    """Documents of two sentences: seven words of a topic among eight common ones. Returns (texts, topics)."""
    rng = np.random.default_rng(seed)
    topics = ["apple", "bread", "cider", "dates", "eggs"][:n_topics]

    def word(stem, count):
        return [
            stem + chr(97 + each // 8) + chr(97 + each % 8)
            for each in rng.integers(count, size=7 + (stem == "x"))
        ]

    labels = [topics[row % n_topics] for row in range(n)]
    words = [rng.permutation(word(label, 25) + word("x", 60)) for label in labels]
    return [f"{' '.join(each[:8])}. {' '.join(each[8:])}." for each in words], labels


def benchmark(shared, name):
    """Returns (texts, labels, is_training)."""
    table = hr.io.read_table(shared / "data" / "text" / f"{name}.tsv.xz")
    return table["text"], table["label"].to_numpy(), (table["split"] == "train").to_numpy()
