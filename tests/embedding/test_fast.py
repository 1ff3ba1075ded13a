import numpy as np
import pytest
from attributed import load_attributed_dataset, planted, score_logistic_probe
from scipy import sparse

import hedgerow as hr
from hedgerow.core.errors import InputError
from hedgerow.core.features import check_features, scale_features
from hedgerow.core.numerics.neighbors import find_nearest_neighbors
from hedgerow.core.runtime.parallel import workers
from hedgerow.embedding import FastEmbedding, layout


@pytest.mark.parametrize(
    ("name", "hyperfuse"), [("cora_cc", 0.8018), ("cora_ca", 0.8111), ("citeseer", 0.7023)]
)
def test_fast_embedding_is_within_one_point_of_published_hyperfuse(shared, name, hyperfuse):
    H, X, labels, splits = load_attributed_dataset(shared, name)
    vectors = FastEmbedding(random_state=0).fit_transform(H, X)
    assert (
        np.mean([score_logistic_probe(H, vectors, labels, s == 0, s == 2) for s in splits]) > hyperfuse - 0.01
    )


@pytest.mark.parametrize("columns", [None, 1, 6])
def test_fast_embedding_separates_planted_classes(columns):
    H, X, labels = planted()
    vectors = FastEmbedding(random_state=0).fit_transform(H, columns and X[:, :columns])
    assert (vectors.shape, vectors.dtype) == ((90, 128), np.float32)
    assert score_logistic_probe(H, vectors, labels, np.arange(90) < 30) > 0.9


def test_fast_embedding_depends_on_seed_but_not_on_n_jobs(monkeypatch):
    monkeypatch.setattr("hedgerow.core.numerics.neighbors.MAX_EXACT_ROWS", 10)
    H, X, _ = planted(1000)

    def embed(seed, jobs):
        with workers(jobs):
            return FastEmbedding(n_components=8, random_state=seed).fit_transform(H, X)

    assert np.array_equal(embed(0, 1), embed(0, 2))
    assert not np.allclose(embed(0, 1), embed(1, 1))


def test_fast_embedding_is_invariant_to_feature_storage_and_scale():
    H, X, _ = planted()
    plain, stored, rescaled = (
        FastEmbedding(random_state=0).fit_transform(H, each)
        for each in (X, sparse.csr_array(X), X * 10.0 ** np.arange(6) + 1000)
    )
    assert np.array_equal(plain, stored)
    assert np.allclose(plain @ plain.T, rescaled @ rescaled.T, atol=0.01)


def test_isolated_node_is_embedded_by_its_features():
    H, X, labels = planted(signal=5)
    H = hr.Hypergraph.from_edges(H.to_edges(), nodes=range(91))
    vectors = FastEmbedding(random_state=0).fit_transform(H, np.vstack([X, 5 * np.eye(6)[2]]))
    assert labels[np.argmax(vectors[:90] @ vectors[90])] == 2


def test_check_features_imputes_column_mean_without_mutating_input():
    X = np.array([[1.0, np.nan], [np.nan, np.nan], [5.0, np.nan]])
    assert sparse.csr_array(check_features(X, hr.Hypergraph.from_edges([range(3)]))).toarray().tolist() == [
        [1, 0],
        [3, 0],
        [5, 0],
    ]
    assert np.isnan(X).sum() == 4


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1], [np.inf]], "node 'b' is inf"),
        ([[1]], "a row for each node"),
        ([["x"], ["y"]], "read_features"),
    ],
)
def test_fit_rejects_invalid_features(X, message):
    with pytest.raises(InputError, match=message):
        FastEmbedding().fit(hr.Hypergraph.from_edges([["a", "b"]]), X)


def test_scale_features_balances_numeric_and_categorical_columns():
    income = np.random.default_rng(0).normal(50_000, 9_000, (200, 1))
    scaled = scale_features(sparse.csr_array(np.hstack([np.eye(20)[np.arange(200) % 20], income]))).toarray()
    assert np.square(scaled[:, :20]).sum() == pytest.approx(np.square(scaled[:, 20]).sum(), rel=1e-3)


def test_layout_preserves_class_neighborhoods():
    H, _, labels = planted(300)
    points = layout(FastEmbedding(random_state=0).fit_transform(H), random_state=0)
    nearest = find_nearest_neighbors(np.column_stack([points, np.full(300, 3)]), 1)[0][:, 0]
    assert np.abs(points).max() == 1
    assert np.mean(labels[nearest] == labels) > 0.9


def test_diffusion_kernel_matches_dense_reference(monkeypatch):
    from hedgerow.core.numerics.linalg import normalize_rows
    from hedgerow.embedding import diffusion

    monkeypatch.setattr(diffusion, "compute_principal_components", lambda total, *_, **__: total)
    rng = np.random.default_rng(0)
    H = hr.Hypergraph.from_edges(rng.integers(6000, size=(5000, 3)), nodes=range(6000))
    P = hr.operators.walk(H.replace(edge_weights=rng.random(5000))).astype(np.float32)
    steps = [np.random.default_rng(1).standard_normal((6000, 8), dtype=np.float32)]
    for _ in range(5):
        steps.append(normalize_rows(P @ steps[-1] - (P @ steps[-1]).mean(axis=0)))
    actual = diffusion.diffuse_noise(P, 4, 5, np.random.default_rng(1))
    np.testing.assert_allclose(actual, np.mean(steps[1:], axis=0), atol=5e-4)  # each step rounds to 16 bits
