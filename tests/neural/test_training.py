import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from torch import nn

from hedgerow import InputError
from hedgerow.neural import choose_device, seed_torch, train_model


def run(at_step=lambda step: None, **options):
    """Train with everything that has state: two optimisers, a schedule, dropout, batch norm, best weights."""
    with seed_torch(0):
        model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(0.3), nn.Linear(8, 1))
        X = torch.randn(64, 4)
    optimizers = [
        torch.optim.AdamW(model[:2].parameters(), lr=0.05),
        torch.optim.SGD(model[3].parameters(), lr=0.02, momentum=0.9),
    ]

    def loss(step, rng):
        at_step(step)
        batch = X[rng.choice(64, 16)]
        return (model(batch)[:, 0] - batch.sum(dim=1)).square().mean()

    defaults = {
        "max_iter": 30,
        "random_state": 1,
        "clip": 5.0,
        "schedule": lambda done: 1 - done,
        "validate": lambda _: (model(X)[:, 0] - X.sum(dim=1)).square().mean(),
        "validate_every": 4,
    }
    history = train_model(model, loss, optimizers, **defaults | options)
    return history, {name: value.tolist() for name, value in model.state_dict().items()}


def test_training_lowers_loss_and_restores_torch_rng():
    before = torch.get_rng_state()
    history, weights = run()
    assert history.scores[-1] < history.scores[0] / 5
    assert torch.equal(before, torch.get_rng_state())
    assert run()[1] == weights != run(random_state=2)[1]


def test_ctrl_c_saves_and_resumes_to_the_same_weights(tmp_path):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run(lambda step: step == 13 and signal.raise_signal(signal.SIGINT), checkpoint=tmp_path)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)
    steps = []
    history, weights = run(steps.append, checkpoint=tmp_path)
    unbroken, expected = run()
    assert steps == list(range(14, 30))
    assert (history.losses, history.scores, weights) == (unbroken.losses, unbroken.scores, expected)


def test_a_killed_process_resumes_to_the_same_weights(tmp_path):
    code = (
        "import os, sys, test_training as t\n"
        "t.run(lambda step: step == 21 and os._exit(9), checkpoint=sys.argv[1], checkpoint_seconds=0)"
    )
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    killed = subprocess.run([sys.executable, "-c", code, tmp_path], env=os.environ | {"PYTHONPATH": paths})
    assert killed.returncode == 9
    steps = []
    assert run(steps.append, checkpoint=tmp_path)[1] == run()[1]
    assert steps[0] == 21


def test_only_the_same_run_resumes(tmp_path):
    expected = run(checkpoint=tmp_path, identity=[torch.ones(2)])[1]
    steps = []
    assert run(steps.append, checkpoint=tmp_path, identity=[torch.ones(2)])[1] == expected
    assert steps == []
    run(steps.append, checkpoint=tmp_path, identity=[torch.zeros(2)])
    assert len(steps) == 30
    assert len(list(tmp_path.iterdir())) == 2


def test_corrupt_checkpoint_error_names_file(tmp_path):
    run(checkpoint=tmp_path)
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=path.name):
        run(checkpoint=tmp_path)


def test_early_stopping_restores_first_best_weights():
    scores = [3.0, 1.0, 2.0, 1.0, 2.0, 0.0]
    options = {"validate": lambda history: scores[len(history.scores)], "validate_every": 1}
    history, weights = run(n_iter_no_change=3, **options)
    assert history.n_steps == 5
    assert weights == run(stop=lambda history: history.n_steps == 2, **options)[1]


def test_the_time_budget_ends_a_run(monkeypatch):
    steps = []
    monkeypatch.setattr(time, "monotonic", lambda: 10.0 * len(steps))
    assert run(steps.append, minutes=1)[0].n_steps == 6


def test_divergence_and_invalid_parameters_raise():
    with pytest.raises(InputError, match="learning rate"):
        run(schedule=lambda _: 1e30, clip=None)
    with pytest.raises(InputError, match="minutes"):
        run(minutes=0)
    with pytest.raises(InputError, match="auto, cpu, cuda"):
        choose_device("gpu")


def test_without_gpu_auto_selects_cpu_and_cuda_raises(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device().type == "cpu"
    with pytest.raises(InputError, match="device='cpu'"):
        choose_device("cuda")


def test_format_1_checkpoint_resumes(tmp_path):
    """Release 0.1.0 saved this run after four of its eight steps."""

    def train_linear_model(checkpoint):
        model = torch.nn.Linear(2, 1)
        torch.nn.init.ones_(model.weight)
        torch.nn.init.zeros_(model.bias)
        steps = []

        def compute_loss(step, rng):
            steps.append(step)
            return (model(torch.ones(2)) - 3).square().sum()

        optimizer = torch.optim.AdamW(model.parameters(), lr=0.1)
        history = train_model(
            model, compute_loss, optimizer, max_iter=8, checkpoint=checkpoint, random_state=0
        )
        return steps, history.losses

    steps, losses = train_linear_model((Path(__file__).parent / "saved").copy(tmp_path / "saved"))
    assert steps == [4, 5, 6, 7]
    assert losses == pytest.approx(train_linear_model(None)[1], abs=1e-6)
