import numpy as np
import pytest
from attributed import planted, score_logistic_probe

import hedgerow as hr
from hedgerow.core.errors import InputError, LimitError
from hedgerow.core.operators import zhou_factor
from hedgerow.embedding import METHODS
from hedgerow.embedding.hyperfuse.spectral import compute_spectral_coordinates
from hedgerow.embedding.hyperfuse.summaries import SummarySettings, _build_gated_operator

torch = pytest.importorskip("torch")

FAST_SETTINGS = {
    "hyperfuse": {"max_iter": 30},
    "tricl": {"max_iter": 30, "learning_rate": 0.01},
    "se-hssl": {"max_iter": 30, "learning_rate": 0.01, "n_rings": 2},
    "villain": {"max_iter": 15},
    "hypeboy": {"max_iter": 40, "warm_up": 10},
}
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def make_estimator(name, **options):
    return METHODS[name](
        **{"n_components": 16, "random_state": 0, "device": "cpu"} | FAST_SETTINGS[name] | options
    )


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", FAST_SETTINGS)
def test_training_lowers_loss_and_embedding_beats_raw_features(name, device):
    H, X, labels = planted(150)
    model = make_estimator(name, device=device).fit(H, X)
    is_training = np.arange(150) < 60
    assert model.embedding_.shape == (150, 16)
    assert np.mean(model.history_.losses[-5:]) < np.mean(model.history_.losses[:5])
    accuracy, raw = (score_logistic_probe(H, each, labels, is_training) for each in (model.embedding_, X))
    assert accuracy > raw + 0.05


@pytest.mark.parametrize("name", FAST_SETTINGS)
def test_trained_embedding_is_reproducible(name):
    H, X, _ = planted(30)
    first, again, other = (
        make_estimator(name, max_iter=2, random_state=s).fit_transform(H, X) for s in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_spectral_coordinates_span_the_leading_eigenvectors_of_modularity():
    H = planted(120, 4)[0]
    B = H.incidence.toarray()
    A = B / (H.sizes - 1) @ B.T
    np.fill_diagonal(A, 0)
    modularity = A - np.outer(H.degrees, H.degrees) / H.n_incidences
    S = compute_spectral_coordinates(H, 3, np.random.default_rng(0))
    assert np.allclose(S.T @ S, np.eye(3), atol=1e-4)
    assert np.trace(S.T @ modularity @ S) == pytest.approx(
        np.linalg.eigvalsh(modularity)[-3:].sum(), rel=1e-3
    )


def test_gated_operator_matches_dense_matrix():
    H, X, _ = planted(30)
    R = zhou_factor(H)
    gates = np.random.default_rng(0).random((30, 3))
    T = 0.7 * np.eye(30) + 0.3 * (R @ R.T).toarray()
    scales = X, T @ X, (T + T @ T) @ X / 2
    matrix = np.hstack([gates[:, [j]] * scale for j, scale in enumerate(scales)])
    operator = _build_gated_operator(R, X, gates, SummarySettings(0.5, 0.1, step_weight=0.3, n_steps=2))
    assert np.allclose(operator @ np.eye(18), matrix)
    assert np.allclose(operator.T @ np.eye(30), matrix.T)


@pytest.mark.parametrize(
    "change",
    [
        {"residual_weight": 0},
        {"mask_rate": 0.5},
        {"step_weight": 1},
        {"n_steps": 1},
        {"feature_dropout": 0.6},
    ],
)
def test_hyperfuse_parameter_changes_embedding(change):
    H, X, _ = planted(30)
    default, changed = (
        make_estimator("hyperfuse", max_iter=2, **each).fit_transform(H, X) for each in ({}, change)
    )
    assert not np.allclose(default, changed, atol=1e-4)


def test_utilities_and_edge_vectors_are_in_edge_order():
    H, X, _ = planted()
    H = hr.Hypergraph.from_edges([[0], [], *H.to_edges()], nodes=range(90))
    model = make_estimator("hyperfuse", max_iter=1).fit(H, X)
    assert model.utilities_[:2].tolist() == [0, 0]
    assert model.utilities_[2:].mean() == pytest.approx(1)
    assert 0.65 <= model.utilities_[2:].min() < 1 < model.utilities_.max() <= 1.35
    assert np.allclose(model.edge_embedding_[5], model.embedding_[H.to_edges()[5]].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("stage", ["spectral", "summaries", "utilities", "encoder"])
def test_each_hyperfuse_stage_can_be_disabled(stage):
    H, X, _ = planted(30)
    whole, part = (
        make_estimator("hyperfuse", max_iter=2, **{stage: on}).fit_transform(H, X) for on in (True, False)
    )
    assert np.allclose(np.linalg.norm(part, axis=1), 1, atol=1e-5)
    assert not np.allclose(whole @ whole.T, part @ part.T, atol=1e-4)


def test_rings_follow_a_breadth_first_search():
    from hedgerow.embedding.se_hssl import draw_rings

    path = hr.Hypergraph.from_edges([[v, v + 1] for v in range(5)])
    runs = [draw_rings(path, 2, np.random.default_rng(seed)) for seed in range(5)]
    draws, exists = (np.concatenate(parts, axis=-1) for parts in zip(*runs, strict=True))
    assert [set(ring) for ring in draws[0].tolist()] == [{0}, {1}, {2, 3, 4}]
    assert [set(ring) for ring in draws[2].tolist()] == [{1, 2}, {0, 3}, {4}]
    assert exists.all()


def test_villain_loss_and_gradient_match_reference():
    from hedgerow.embedding.villain import compute_label_loss

    logits = torch.linspace(0, 99, 120, dtype=torch.float64).sin().view(2, 5, 3, 4).requires_grad_()
    expected = 0
    for rows in logits.softmax(dim=2).permute(0, 3, 1, 2).flatten(0, 1):
        mean = rows.mean(dim=0)
        unit = rows / rows.norm(dim=0)
        entropies = -(rows * rows.log()).sum(dim=1).mean() + (mean * mean.log()).sum()
        expected += (entropies - (unit.T @ unit).log_softmax(dim=1).diagonal().mean()) / 4
    actual = compute_label_loss(logits.softmax(dim=2).flatten(2), 3)
    assert torch.isclose(actual, expected)
    assert torch.allclose(*(torch.autograd.grad(loss, logits)[0] for loss in (actual, expected)))


def test_trained_embeddings_reject_invalid_or_oversized_input(monkeypatch):
    H, X, _ = planted(30)
    with pytest.raises(InputError, match="needs node features"):
        make_estimator("hyperfuse").fit(H)
    with pytest.raises(InputError, match="at least one stage"):
        make_estimator("hyperfuse", spectral=False, summaries=False, encoder=False).fit(H, X)
    monkeypatch.setattr("hedgerow.embedding.base.MAX_COMPARISONS", 100)
    for name in ("tricl", "se-hssl", "hypeboy"):
        with pytest.raises(LimitError, match="default method"):
            make_estimator(name).fit(H, X)
