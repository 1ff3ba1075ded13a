"""Muon (Jordan and others, 2024): momentum for weight matrices, orthogonalised before each step.

PyTorch's own works in bfloat16, one matrix at a time. That is five times slower on a CPU without the type, where
it would be half of a training step, and launches hundreds of kernels on a GPU.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer


def orthogonalize_matrices(X: Tensor) -> Tensor:
    """Bring the singular values of a batch of wide matrices near 1, by five Newton-Schulz steps."""
    X = X / (X.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = X @ X.mT
        X = torch.baddbmm(X, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), X, beta=3.4445)
    return X


class Muon(Optimizer):
    """Nesterov momentum of 0.95, orthogonalised. Matrices of one shape are worked on together."""

    def __init__(self, matrices: Iterable[Tensor], lr: float) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in matrices:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        super().__init__([{"params": same_shape} for same_shape in by_shape.values()], {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([torch.zeros_like(m) if m.grad is None else m.grad for m in matrices])
            momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
            nesterov = gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95)
            rows, columns = matrices[0].shape
            updates = (
                orthogonalize_matrices(nesterov)
                if rows <= columns
                else orthogonalize_matrices(nesterov.mT).mT
            )
            torch._foreach_add_(
                matrices, updates.unbind(), alpha=-group["lr"] * max(1, rows / columns) ** 0.5
            )
