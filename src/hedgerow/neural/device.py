"""The device, the precision and the seed of a model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import InputError, check_choice
from hedgerow.core.messages import Argument
from hedgerow.core.registry import DEVICES
from hedgerow.core.runtime.seeds import draw_seed

_generator_lock = threading.RLock()


def choose_device(name: str = "auto") -> torch.device:
    """Return the device of this name. ``"auto"`` is a CUDA GPU if there is one, else the CPU."""
    check_choice("device", name, DEVICES)
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if name == "cuda":
        raise InputError(
            t"PyTorch finds no CUDA GPU. Use {Argument('device', 'cpu')}, or install a CUDA build of PyTorch."
        )
    return torch.device("cpu")


def use_mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """Return a block in which matrix products use bfloat16, on a GPU that has it. Elsewhere it does nothing."""
    supports_bfloat16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(
        device.type, torch.bfloat16 if supports_bfloat16 else None, enabled=enabled and supports_bfloat16
    )


@contextmanager
def seed_torch(random_state: RandomStateLike, device: torch.device | None = None) -> Iterator[None]:
    """Seed PyTorch inside this block, on the CPU and on ``device``, and put its old state back afterwards.

    Build a model in such a block, on the CPU, and it starts from the same weights on every device. PyTorch's
    generators belong to the whole process, so the block holds a lock.

    Examples
    --------
    >>> with seed_torch(0):
    ...     first = torch.rand(3)
    >>> with seed_torch(0):
    ...     torch.equal(first, torch.rand(3))
    True
    """
    seed = draw_seed(random_state, bits=63)
    generators = [torch.default_generator]
    if device is not None and device.type == "cuda":
        torch.cuda.init()
        generators.append(torch.cuda.default_generators[device.index or 0])
    with _generator_lock:
        states = [generator.get_state() for generator in generators]
        try:
            for generator in generators:
                generator.manual_seed(seed)
            yield
        finally:
            for generator, state in zip(generators, states, strict=True):
                generator.set_state(state)
