import numpy as np
import pandas as pd
import pytest
from documents import planted
from sklearn.feature_extraction.text import TfidfVectorizer

import hedgerow as hr
from hedgerow.text import Filters, bag, neighbours, sentences, tokenise, windows


def tokenize_words(text, tokeniser="words"):
    tokens = tokenise([text], tokeniser)
    return [tokens.words[code] for code in tokens.codes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Привет, МИР", "привет мир"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("مرحبا بالعالم", "مرحبا بالعالم"),
        ("cafe\u0301 CAFÉ ｃａｆé", "café café café"),
        ("İstanbul", "istanbul"),
        ("iPhone手机。好", "iphone 手 手机 机 好"),
        ("コーヒー", "コー ーヒ ヒー"),
        ("กินดี", "กิน นดี"),
        ("great👍! 5_6", "great 👍 ! 5 6"),
        ("a\ud800b", "a ? b"),
    ],
)
def test_tokenise_splits_any_script(text, expected):
    assert tokenize_words(text) == expected.split()


def test_letters_tokeniser_keeps_inner_apostrophes():
    assert tokenize_words("'Don’t' b12x!", "letters") == ["don't", "b", "x"]


def test_tokenise_accepts_any_column_type():
    for texts in (
        ["a b", None, ""],
        pd.Series(["a b", np.nan, pd.NA]),
        pd.DataFrame({"t": ["a b", None, " "]}),
    ):
        assert tokenise(texts).indptr.tolist() == [0, 2, 2, 2]
    for wrong in ("a string", [["a", "b"]], np.zeros((2, 2))):
        with pytest.raises(hr.InputError):
            tokenise(wrong)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, "the b cc dd"),
        ({"stop_words": "english"}, "b cc dd"),
        ({"stop_words": ["B"]}, "the cc dd"),
        ({"min_chars": 2}, "the cc dd"),
        ({"min_count": 2}, "the b cc"),
        ({"max_words": 2}, "the b"),
        ({"coverage": 0.625}, "the b"),
        ({"coverage": 0.63}, "the b cc"),
    ],
)
def test_filters_keep_expected_words(options, kept):
    assert bag(["dd cc cc the", "b b the the"], filters=Filters(**options)).edge_ids.tolist() == kept.split()


def test_tfidf_matches_scikit_learn():
    texts = planted(30)[0]
    H = bag(texts, weights="tfidf")
    peer = TfidfVectorizer(norm=None)
    expected = peer.fit_transform(texts)[:, [peer.vocabulary_[word] for word in H.edge_ids]]
    assert H.matrix(H.incidence_weights).toarray() == pytest.approx(expected.toarray())


def test_bag_keeps_empty_document():
    assert bag(["a", "", "a b"]).to_edges() == [[0, 2], [2]]
    assert bag(["a", "", "a b"], nodes="words").to_edges() == [["a"], [], ["a", "b"]]
    with pytest.raises(hr.InputError, match="No word"):
        bag(["", "..."])


def test_windows_do_not_span_documents():
    def actual(**options):
        H = windows(["a b c d a b c", "", "d e"], **options)
        return {
            "".join(sorted(edge)): weight for edge, weight in zip(H.to_edges(), H.edge_weights, strict=True)
        }

    assert actual() == {"abc": 2, "bcd": 1, "acd": 1, "abd": 1, "de": 1}
    assert actual(tumbling=True) == {"abc": 1, "abd": 1, "c": 1, "de": 1}
    assert actual(size=2, filters=Filters(stop_words=["b", "d"])) == {"ac": 3, "e": 1}


def test_sentences_store_document_attribute():
    H = sentences(["a a b. c; ?", "", "b! 42"], tokeniser="letters")
    assert H.to_edges() == [["a", "b"], ["c"], ["b"]]
    assert H.incidence_weights.tolist() == [2, 1, 1, 1]
    assert H.edge_attrs["document"].tolist() == [0, 0, 2]


def test_neighbours_are_weighted_by_cosine():
    H = neighbours(list("abc"), vectors=[[1, 0], [0.8, 0.6], [0, 2]], k=1)
    assert H.to_edges() == [[0, 1], [0, 1], [1, 2]]
    assert H.incidence_weights == pytest.approx([1, 0.8, 0.8, 1, 0.6, 1])
    with pytest.raises(hr.InputError, match="a vector for each"):
        neighbours(list("abc"), vectors=np.eye(2))
