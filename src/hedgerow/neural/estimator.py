"""The parameters that every trained estimator has."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.optim import Optimizer

from hedgerow.core.errors import check_range
from hedgerow.neural.training import TrainingHistory, train_model

_NOT_IDENTITY = {"device", "minutes", "checkpoint", "random_state"}

OMIT_DEFAULT = frozendict(omit_default=True)
"""Metadata of a parameter that a checkpoint's identity lists only if it is not at its default.

Give it to each new parameter, so that checkpoints that were saved without that parameter still resume.
"""


@dataclass(kw_only=True, eq=False)
class TrainableMixin:
    """A base for estimators that call `train_model`, once or in stages.

    Parameters
    ----------
    max_iter
        Maximum number of training steps.
    device
        ``"auto"``, ``"cpu"`` or ``"cuda"``.
    minutes
        A budget for the time spent training.
    checkpoint
        A directory in which training is saved as it goes. The same call resumes from there.

    Attributes
    ----------
    history_
        The losses of the last stage of training.
    """

    max_iter: int
    device: str = "auto"
    minutes: float | None = None
    checkpoint: str | os.PathLike[str] | None = None
    history_: TrainingHistory = field(init=False, repr=False)

    def _train(
        self,
        model: nn.Module,
        loss: Callable[[int, np.random.Generator], Tensor],
        optimizer: Optimizer,
        data: Iterable[Any],
        rng: np.random.Generator,
        *,
        time_fraction: float = 1.0,
        **options: Any,
    ) -> None:
        """Train on ``data`` for this ``time_fraction`` of the time budget. ``options`` go to `train_model`."""
        check_range("max_iter", self.max_iter, 1)
        settings = {
            f.name: getattr(self, f.name)
            for f in fields(self)
            if f.init and f.name not in _NOT_IDENTITY
            if f.metadata != OMIT_DEFAULT or getattr(self, f.name) != f.default
        }
        defaults: dict[str, Any] = {
            "max_iter": self.max_iter,
            "description": f"Training {type(self).__name__}",
        }
        self.history_ = train_model(
            model,
            loss,
            optimizer,
            minutes=None if self.minutes is None else time_fraction * self.minutes,
            checkpoint=self.checkpoint,
            identity=[settings, *data],
            random_state=rng,
            **defaults | options,
        )
