import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from hedgerow.core import operators
from hedgerow.core.numerics.linalg import compute_principal_components, compute_randomized_svd
from hedgerow.core.numerics.neighbors import build_neighbor_transition_matrix, find_nearest_neighbors


@pytest.mark.parametrize("shape", [(200, 80), (80, 200), (50, 8)])
def test_the_svd_agrees_with_lapack(shape):
    A = np.random.default_rng(0).standard_normal(shape) * 0.8 ** np.arange(shape[1])
    U, values, Vt = compute_randomized_svd(A, 5, random_state=0)
    left, exact, right = np.linalg.svd(A, full_matrices=False)
    assert np.allclose(U * values @ Vt, left[:, :5] * exact[:5] @ right[:5], atol=1e-5)


def test_components_of_a_sparse_matrix_agree_with_scikit_learn():
    X = sparse.random_array((60, 20), density=0.2, random_state=0, format="csr")
    assert np.allclose(np.abs(compute_principal_components(X, 4)), np.abs(PCA(4).fit_transform(X.toarray())))


def test_a_constant_matrix_has_no_components():
    assert compute_principal_components(np.ones((5, 3)), 2).shape == (5, 0)


def test_exact_neighbours_are_the_highest_cosines():
    X = np.random.default_rng(0).standard_normal((50, 4))
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    assert np.array_equal(find_nearest_neighbors(X, 3)[0], np.argsort(-unit @ unit.T, axis=1)[:, 1:4])


def test_the_forest_finds_nearly_all_neighbours():
    X = np.random.default_rng(0).standard_normal((3000, 10))
    exact, result = (find_nearest_neighbors(X, 10, exact=flag, random_state=0)[0] for flag in (True, False))
    assert (exact[:, :, None] == result[:, None]).sum() / exact.size > 0.95


def test_equal_rows_get_distinct_neighbours_other_than_themselves():
    positions = find_nearest_neighbors(np.ones((2000, 3)), 4, exact=False, n_trees=2, random_state=0)[0]
    assert all(len({row, *others}) == 5 for row, others in enumerate(positions.tolist()))


def test_the_neighbour_walk_is_stochastic():
    assert np.allclose(
        build_neighbor_transition_matrix(np.random.default_rng(0).standard_normal((30, 3)), 4).sum(axis=1), 1
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_compiled_product_equals_scipy(monkeypatch, dtype):
    monkeypatch.setattr(operators, "_LARGE_PRODUCT", 0)
    rng = np.random.default_rng(0)
    A = sparse.random_array((9000, 70), density=0.02, format="csr", dtype=dtype, rng=rng)
    X = rng.random((33, 70), dtype).T
    assert operators.product(A, X) == pytest.approx(A @ X, rel=1e-5)
