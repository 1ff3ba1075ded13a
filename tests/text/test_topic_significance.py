import json
from itertools import product

import numpy as np
import pytest

from hedgerow.text import TextClusterer

VOCABULARY = np.array(["".join(letters) for letters in product("bdfgklmp", "aeiou", "xzvq", "aou")])


def generate_texts(count, exponent, seed, topic_count=1):
    rng = np.random.default_rng(seed)
    probabilities = np.arange(1.0, len(VOCABULARY) + 1) ** -exponent
    probabilities /= probabilities.sum()
    topics = [rng.permutation(VOCABULARY) for _ in range(topic_count)]
    return [
        " ".join(rng.choice(topics[row % topic_count], rng.integers(5, 40), p=probabilities))
        for row in range(count)
    ]


@pytest.mark.parametrize(("count", "exponent"), list(product((30, 400), (0, 1))))
def test_random_words_have_no_topics(count, exponent):
    assert not TextClusterer(random_state=0).fit(generate_texts(count, exponent, 0)).has_structure_


def test_planted_topics_are_detected():
    assert TextClusterer(random_state=0).fit(generate_texts(90, 1, 0, topic_count=3)).has_structure_


@pytest.mark.parametrize(("separation", "expected"), [(0, False), (2, True)])
def test_given_vectors_are_tested(separation, expected):
    vectors = np.random.default_rng(0).normal(size=(100, 16))
    vectors[:50] += separation
    assert (
        TextClusterer(random_state=0).fit(generate_texts(100, 0, 0), vectors=vectors).has_structure_
        == expected
    )


def test_command_and_page_report_noise_first(cli, tmp_path):
    path = tmp_path / "texts.csv"
    path.write_text("\n".join(["text", *generate_texts(100, 1, 0)]))
    assert cli("text", "cluster", path, "-o", tmp_path / "topics.html").out.startswith("No topic structure")
    assert "No topic structure" in (tmp_path / "topics.html").read_text()
    assert json.loads(cli("text", "cluster", path, "--json").out)["has_structure"] is False
