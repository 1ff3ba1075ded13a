import json

import numpy as np
import pytest
import torch
from torch.nn import functional

import hedgerow as hr
from hedgerow.embedding.node2vec import train_node2vec
from hedgerow.generators import Janus, JanusNC
from hedgerow.generators.janus import assembly, diffusion, training, vae
from hedgerow.generators.janus.denoiser import Denoiser
from hedgerow.generators.janus.features import compute_diffused_features
from hedgerow.generators.janus.muon import orthogonalize_matrices
from hedgerow.generators.janus.presets import PRESETS, Preset
from hedgerow.generators.janus.windows import Windows
from hedgerow.neural import seed_torch

RNG = np.random.default_rng(0)
GROUPS = [RNG.choice(6, 2 + i % 3, replace=False) + 6 * (i % 2) for i in range(24)]
H = hr.Hypergraph.from_edges([[f"n{v}" for v in group] for group in GROUPS])
CLUB = np.array([int(name[1:]) // 6 for name in H.node_ids])


def compute_community_similarities(vectors):
    cosines = functional.normalize(torch.tensor(vectors)) @ functional.normalize(torch.tensor(vectors)).T
    same = CLUB[:, None] == CLUB
    return cosines[same & ~np.eye(H.n_nodes, dtype=bool)].mean(), cosines[~same].mean()


def test_features_separate_communities():
    rng = np.random.default_rng(0)
    for vectors in (
        compute_diffused_features(H, rng)[0],
        train_node2vec(hr.transforms.dual(H), 8, rng, epochs=200),
    ):
        within, between = compute_community_similarities(vectors)
        assert within > between + 0.3


@pytest.mark.parametrize("rows", [None, 5])
def test_window_equals_incidence_submatrix(rows):
    windows = Windows(H, 6, rows, np.random.default_rng(0))
    batch = windows.build_batch(np.array([3, 7]), torch.device("cpu"))
    cells = np.zeros((batch.nodes.numel(), 12))
    cells[batch.rows, batch.columns] = 1
    assert batch.edges[:, 0].tolist() == [3, 7]
    for i, (nodes, edges) in enumerate(zip(batch.nodes, batch.edges, strict=True)):
        assert (
            cells[i * len(nodes) :][: len(nodes), 6 * i :][:, :6] == H.incidence.toarray()[nodes][:, edges]
        ).all()


def test_the_decoder_equals_its_definition():
    with seed_torch(0):
        decoder = vae.Decoder(Preset())
        x = torch.randn(5, 128)
        y = torch.randn(3, 128)
    logits = decoder.classes(functional.layer_norm(y[:, None] * x, (128,)))
    assert torch.allclose(decoder(x, y), logits[..., 1] - logits[..., 0], atol=1e-5)


def test_the_contrastive_loss_by_hand():
    # Two anchors, each with one positive at cosine 1 and one other row at cosine 0.
    loss = vae.compute_contrastive_loss(
        torch.tensor([[1.0, 0], [1, 0], [0, 1]]), torch.tensor([7, 7, 9]), 1.0
    )
    assert loss.item() == pytest.approx(-np.log(np.e / (np.e + 1)))


@pytest.mark.parametrize(("preset", "millions"), [("s", 5.0), ("m", 37.5)])
def test_the_published_parameter_counts(preset, millions):
    with torch.device("meta"):
        assert round(sum(p.numel() for p in Denoiser(PRESETS[preset]).parameters()) / 1e6, 1) == millions


def test_the_published_noise_schedule():
    expected = [0.9999, 0.521533, 0.076029, 0.002690, 0]
    assert diffusion.compute_signal_levels()[[0, 249, 499, 749, 999]] ** 2 == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("cross_attention", [True, False])
def test_denoiser_depends_on_other_view_only_with_cross_attention(cross_attention):
    with seed_torch(0):
        denoiser = Denoiser(PRESETS["fast"], cross_attention=cross_attention)
        for parameter in denoiser.parameters():
            torch.nn.init.normal_(parameter, std=0.1)
        z, first, second = torch.randn(3, 2, 4, PRESETS["fast"].latent)
    t = torch.tensor([10, 500])
    assert torch.equal(denoiser(z, first, t), denoiser(z, second, t)) != cross_attention


def test_exact_denoiser_samples_data_distribution(monkeypatch):
    def exact(denoisers, noisy, fixed_nodes, t):  # for data that is N(0, 1/4)
        a = diffusion.compute_signal_levels()[int(t)]
        return [(a - a / 4) * (1 - a**2) ** 0.5 / (a**2 / 4 + 1 - a**2) * noisy[0]]

    monkeypatch.setattr(diffusion, "_predict_velocities", exact)
    drawn = diffusion.Diffusion(Preset(blocks=0), 1).draw_latents([(8, 8)], None, np.random.default_rng(0))[0]
    assert drawn.std().item() == pytest.approx(0.5, abs=0.02)


def test_muon_brings_singular_values_near_one():
    with seed_torch(0):
        values = torch.linalg.svdvals(
            orthogonalize_matrices(torch.randn(2, 8, 20) * torch.logspace(0, 1, 8)[:, None])
        )
    assert 0.6 < values.min() <= values.max() < 1.3


def test_assembly_keeps_most_frequent_edges_of_each_size():
    draws = hr.Hypergraph.from_edges([[1, 2], [3, 4], [3, 4], [1, 2, 3], [1, 2, 3], [2, 3, 4]])
    allowed = np.array([True, True, True, False, False, True])
    assert assembly.select_most_frequent(draws, allowed, np.array([0, 0, 1, 2])).to_edges() == [
        [3, 4],
        [2, 3, 4],
    ]
    assert assembly.select_first_distinct(draws, allowed, 2).to_edges() == [[1, 2], [3, 4]]


def test_k_means_joins_the_centres_of_one_node():
    rows = np.repeat(np.eye(3), 20, axis=0) + 0.01 * np.random.default_rng(0).standard_normal((60, 3))
    labels = assembly.cluster_rows(rows, 5, np.random.default_rng(0), merge_above=0.9)
    assert sorted(labels.reshape(3, 20).mean(axis=1)) == [0, 1, 2]


@pytest.fixture
def small_batches(monkeypatch):
    """The paper's architecture and schedule, on fewer and shorter windows, sampled in fewer steps."""
    monkeypatch.setitem(PRESETS, "s", Preset(length=8, batch=8, sampling_steps=4))


@pytest.mark.parametrize("model_class", [Janus, JanusNC])
def test_the_published_preset_learns_and_samples(model_class, small_batches):
    model = model_class(preset="s", max_iter=24, random_state=0).fit(H)
    autoencoder = np.array(model.histories_[0].losses)[1::2]
    assert autoencoder[-3:].mean() < autoencoder[:3].mean()

    windows = model._windows
    network = model.network_
    untrained = diffusion.Diffusion(PRESETS["s"], len(network.diffusion.denoisers))
    latents = [
        view.mean
        for view in network.vae.encode(windows.build_batch(np.arange(len(windows)), "cpu"), model._features)
    ]
    losses = []
    for candidate in (untrained, network.diffusion):
        with seed_torch(0), torch.no_grad():
            losses.append(candidate.compute_loss(latents, model._get_context()))
    assert losses[1] < losses[0]
    assert 0 < model.sample().n_edges <= hr.transforms.drop_repeats(H).n_edges


@pytest.fixture(scope="module")
def fitted():
    return JanusNC(max_iter=80, keep_copies=True, random_state=0).fit(H)


def test_autoencoder_reconstructs_data(fitted):
    assert set(map(frozenset, fitted.reconstruct().to_edges())) == set(map(frozenset, H.to_edges()))


def test_samples_contain_copies_only_with_keep_copies(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    copying, fresh = (
        hr.generators.load(tmp_path / "model", keep_copies=keep, random_state=0) for keep in (True, False)
    )
    sample = copying.sample()
    assert sample.to_edges() == fitted.sample().to_edges()
    assert hr.comparison.copy_share(H, sample) > 0.5
    assert hr.comparison.copy_share(H, fresh.sample()) == 0


@pytest.mark.parametrize("model_class", [Janus, JanusNC])
def test_a_killed_run_resumes_to_the_same_weights(model_class, tmp_path, monkeypatch):
    uninterrupted = model_class(max_iter=4, random_state=0).fit(H)
    train = training.train_model
    steps = []

    def train_until_killed(model, loss, **options):
        def count_steps(step, rng):
            steps.append(step)
            if len(steps) == 7:
                raise SystemExit  # as a kill does, it leaves no time to save
            return loss(step, rng)

        return train(model, count_steps, checkpoint_seconds=0, **options)

    monkeypatch.setattr(training, "train_model", train_until_killed)
    with pytest.raises(SystemExit):
        model_class(max_iter=4, checkpoint=tmp_path, random_state=0).fit(H)
    resumed = model_class(max_iter=4, checkpoint=tmp_path, random_state=0).fit(H)
    assert steps == [0, 1, 2, 3, 0, 1, 2, 2, 3]
    torch.testing.assert_close(
        resumed.network_.state_dict(), uninterrupted.network_.state_dict(), rtol=0, atol=0
    )


def test_the_command_trains_once_and_samples_again(cli, tmp_path):
    hr.write(H, data := tmp_path / "groups.txt")
    model, first, second = (tmp_path / name for name in ("model.safetensors", "first.txt", "second.txt"))
    result = cli(
        "generate", data, "--model", "janus", "--max-iter", 5, "--save", model, "-o", first, "--json"
    )
    assert json.loads(result.out)["aligned"]
    assert cli("generate", "--load", model, "-o", second).status == 0
    assert first.read_text() == second.read_text()
    assert sorted(tmp_path.iterdir()) == sorted([data, model, first, second])
    model.write_bytes(model.read_bytes()[:-1] + b"?")
    assert "damaged" in cli("generate", "--load", model).err
    assert "not a model" in cli("generate", "--load", data).err
