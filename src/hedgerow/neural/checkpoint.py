"""The state of a training run on disk, as safetensors."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.optim import Optimizer

from hedgerow import io
from hedgerow.core.errors import InputError

_KIND = "checkpoint"


class Checkpoint:
    """One run's file in a checkpoint directory.

    The file's name holds a digest of the starting weights, the optimisers' settings and ``identity``. So the
    stages of a method can share a directory, and a run never resumes from, or overwrites, a different one.
    """

    def __init__(
        self,
        directory: str | os.PathLike[str],
        name: str,
        model: nn.Module,
        optimizers: Sequence[Optimizer],
        identity: Iterable[Any],
    ) -> None:
        self.model = model
        self.optimizers = optimizers
        settings = [
            (type(optimizer).__name__, optimizer.state_dict()["param_groups"]) for optimizer in optimizers
        ]
        digest = hashlib.sha256()
        for component in [*model.state_dict().values(), *settings, *identity]:
            digest.update(_to_bytes(component))
        try:
            Path(directory).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot keep checkpoints here: {error.strerror}. Name a directory.",
                parameter="checkpoint",
                path=directory,
            ) from None
        stem = re.sub(r"\W+", "-", name.lower())
        self.path = Path(directory) / f"{stem}-{digest.hexdigest()[:16]}.safetensors"

    def save(self, best_state: dict[str, Tensor], history: dict[str, Any]) -> None:
        """Atomically write the weights, the optimizers' state, the best weights and the history."""
        tensors = {f"model/{name}": value for name, value in self.model.state_dict().items()}
        tensors |= {f"best/{name}": value for name, value in best_state.items()}
        scalars: dict[str, Any] = {}
        for index, optimizer in enumerate(self.optimizers):
            for parameter, state in optimizer.state_dict()["state"].items():
                for name, value in state.items():
                    (tensors if isinstance(value, Tensor) else scalars)[f"{index}/{parameter}/{name}"] = value
        arrays = {name: _to_array(value) for name, value in tensors.items()}
        io.save_model(self.path, _KIND, arrays, {"facts": history, "plain": scalars})

    def load(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """Restore the model and the optimizers, and return the best weights and the history."""
        arrays, metadata = io.load_model(self.path, _KIND)
        tensors = {name: torch.tensor(array) for name, array in arrays.items()}
        sections: dict[str, dict[str, Any]] = {"best": {}, "model": {}}
        for key, value in (tensors | metadata["plain"]).items():
            component, _, name = key.partition("/")
            sections.setdefault(component, {})[name] = value
        self.model.load_state_dict(sections["model"])
        for index, optimizer in enumerate(self.optimizers):
            states: dict[int, dict[str, Any]] = {}
            for key, value in sections.get(str(index), {}).items():
                parameter, _, name = key.partition("/")
                states.setdefault(int(parameter), {})[name] = value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
        return sections["best"], metadata["facts"]


def _to_array(tensor: Tensor) -> Any:
    # NumPy has no bfloat16. Float32 holds it exactly, and loading casts it back.
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)


def _to_bytes(component: Any) -> bytes:
    if sparse.issparse(component):
        csr = sparse.csr_array(component)
        return b"".join(map(_to_bytes, (csr.shape, csr.indptr, csr.indices, csr.data)))
    if isinstance(component, Tensor):
        component = _to_array(component)
    if isinstance(component, np.ndarray):
        return (
            repr(component.tolist()).encode()
            if component.dtype == object
            else repr(component.shape).encode() + component.tobytes()
        )
    return repr(component).encode()
