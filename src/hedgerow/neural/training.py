"""The training loop of every neural method."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import InputError, check_range, counted
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.neural.checkpoint import Checkpoint
from hedgerow.neural.device import seed_torch, use_mixed_precision


@dataclass
class TrainingHistory:
    """The loss of each step, each validation score, and the elapsed seconds. Checkpoints store these field names."""

    losses: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def n_steps(self) -> int:
        """The number of steps taken."""
        return len(self.losses)


def train_model(
    model: nn.Module,
    loss: Callable[[int, np.random.Generator], Tensor],
    optimizers: Optimizer | Sequence[Optimizer],
    *,
    max_iter: int,
    description: str = "Training",
    schedule: Callable[[float], float] | None = None,
    clip: float | None = None,
    after_step: Callable[[int], None] | None = None,
    validate: Callable[[TrainingHistory], float] | None = None,
    validate_every: int = 1,
    n_iter_no_change: int | None = None,
    stop: Callable[[TrainingHistory], bool] | None = None,
    min_iter: int = 0,
    minutes: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    checkpoint_seconds: float = 30.0,
    identity: Iterable[Any] = (),
    mixed: bool = True,
    random_state: RandomStateLike = None,
) -> TrainingHistory:
    """Descend ``loss(step, rng)`` for at most ``max_iter`` steps, and leave the model in evaluation mode.

    Each step has its own seed, for ``rng`` and for PyTorch. So a run that resumes from a checkpoint ends, on a
    CPU, with the same weights as an uninterrupted one, provided that whatever else changes from step to step (a
    moving average of the weights, say) is a parameter or buffer of ``model``.

    Parameters
    ----------
    schedule
        Maps the completed fraction of the run, 0 to 1, to a factor for every learning rate.
    clip
        The largest norm of the gradient.
    after_step
        Called with the step's number after each update, without gradients.
    validate, validate_every, n_iter_no_change
        A score to minimise, taken in evaluation mode. The weights of the first best score are kept, and
        ``n_iter_no_change`` scores in a row that are no better end the run.
    stop
        Any other reason to end, judged from the history.
    min_iter
        Steps to take before ``validate`` and ``stop`` are asked.
    minutes
        A time budget, resumed runs included. ``schedule`` follows the clock when that is ahead of the steps,
        so with a budget the result can depend on the machine.
    checkpoint, checkpoint_seconds
        A directory in which the run is saved this often, on Ctrl-C and at the end, and from which it resumes.
    identity
        The arrays and settings that ``loss`` depends on. A run resumes only if they are unchanged.
    mixed
        Whether to compute the loss in mixed precision on a GPU.

    Examples
    --------
    >>> model = nn.Linear(1, 1)
    >>> def loss(step, rng):
    ...     return (model(torch.ones(1)) - 3).square().sum()
    >>> train_model(model, loss, torch.optim.SGD(model.parameters(), lr=0.1), max_iter=50).losses[-1] < 1e-6
    True
    """
    check_range("max_iter", max_iter, 0)
    check_range("validate_every", validate_every, 1)
    if minutes is not None and not minutes > 0:
        raise InputError(t"{Argument('minutes')} must be more than 0, not {minutes}.")
    budget = math.inf if minutes is None else 60 * minutes
    optimizers = [optimizers] if isinstance(optimizers, Optimizer) else optimizers
    initial_rates = [[group["lr"] for group in optimizer.param_groups] for optimizer in optimizers]
    device = next(model.parameters()).device
    seed = draw_seed(random_state, bits=63)
    history = TrainingHistory()
    checkpoint_file = None
    best_state: dict[str, Tensor] = {}
    if checkpoint is not None:
        settings = seed, max_iter, clip, validate_every, min_iter
        checkpoint_file = Checkpoint(checkpoint, description, model, optimizers, [settings, *identity])
        if checkpoint_file.path.exists():
            best_state, saved_history = checkpoint_file.load()
            history = TrainingHistory(**saved_history)
            logger.info(
                "%s: resuming after %s, from %s",
                description,
                counted(history.n_steps, "step"),
                checkpoint_file.path,
            )

    def take_step(step: int, rng: np.random.Generator) -> None:
        model.train()
        model.zero_grad()
        with use_mixed_precision(device, mixed):
            value = loss(step, rng)
        value.backward()
        history.losses.append(_check_finite(value.item(), f"{description}: the loss of step {step + 1}"))
        if clip is not None:
            nn.utils.clip_grad_norm_(model.parameters(), clip)
        factor = schedule(max(step / max_iter, history.seconds / budget)) if schedule else 1.0
        for optimizer, group_rates in zip(optimizers, initial_rates, strict=True):
            for group, rate in zip(optimizer.param_groups, group_rates, strict=True):
                group["lr"] = factor * rate
            optimizer.step()

    @torch.no_grad()
    def finish_step(step: int) -> None:
        if after_step is not None:
            after_step(step)
        if validate is not None and step + 1 >= min_iter and (step + 1) % validate_every == 0:
            model.eval()
            score = _check_finite(float(validate(history)), f"{description}: the score after step {step + 1}")
            if score < min(history.scores, default=math.inf):
                best_state.update({name: value.clone() for name, value in model.state_dict().items()})
            history.scores.append(score)

    def has_converged() -> bool:
        scores = history.scores
        is_stale = (
            n_iter_no_change is not None
            and len(scores) > 0
            and len(scores) - np.argmin(scores) > n_iter_no_change
        )
        return bool(is_stale or (stop is not None and history.n_steps >= max(min_iter, 1) and stop(history)))

    start = time.monotonic() - history.seconds
    last_save_seconds = history.seconds
    with (
        track_stage(description, max_iter - history.n_steps) as advance,
        _defer_interrupt(checkpoint_file is not None) as interrupted,
    ):
        while (step := history.n_steps) < max_iter and not has_converged() and not interrupted.is_set():
            if history.seconds >= budget:
                logger.info(
                    "%s: the time ran out after %s of %s.", description, step, counted(max_iter, "step")
                )
                break
            rng = np.random.default_rng([seed, step])
            with seed_torch(rng, device):
                take_step(step, rng)
                finish_step(step)
            history.seconds = time.monotonic() - start
            if checkpoint_file is not None and history.seconds - last_save_seconds >= checkpoint_seconds:
                checkpoint_file.save(best_state, vars(history))
                last_save_seconds = history.seconds
            advance()
        if checkpoint_file is not None and history.seconds > last_save_seconds:
            checkpoint_file.save(best_state, vars(history))
    if interrupted.is_set():
        logger.info("Saved after %s. Run the same command again to resume.", counted(history.n_steps, "step"))
        raise KeyboardInterrupt
    if best_state:
        model.load_state_dict(best_state)
    model.zero_grad()
    model.eval()
    return history


def _check_finite(value: float, description: str) -> float:
    if not math.isfinite(value):
        raise InputError(
            f"{description} is {value}. Scale very large features down, or lower the learning rate."
        )
    return value


@contextmanager
def _defer_interrupt(enabled: bool) -> Iterator[threading.Event]:
    """Turn a first Ctrl-C into an event, so that a step is never saved half done. A second one acts at once."""
    interrupted = threading.Event()
    has_default_handler = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not (enabled and has_default_handler and threading.current_thread() is threading.main_thread()):
        yield interrupted
        return

    def record_interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, record_interrupt)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
