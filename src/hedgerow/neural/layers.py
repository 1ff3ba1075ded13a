"""Layers and masks that accept dense and sparse input."""

import torch
from torch import Tensor, nn

from hedgerow.neural.sparse import Matrix, SparseMatrix


class Linear(nn.Module):
    """``X @ weight + bias``. Initialized like ``torch.nn.Linear`` or, with `glorot`, Glorot-uniform with zero bias."""

    def __init__(self, n_inputs: int, n_outputs: int, *, glorot: bool = False) -> None:
        super().__init__()
        bound = (6 / (n_inputs + n_outputs)) ** 0.5 if glorot else n_inputs**-0.5
        self.weight = nn.Parameter(torch.empty(n_inputs, n_outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(n_outputs).uniform_(-bound, bound) * (not glorot))

    def forward(self, X: Matrix) -> Tensor:
        """Apply the map to each row."""
        return X @ self.weight + self.bias if isinstance(X, SparseMatrix) else self.bias.addmm(X, self.weight)


def draw_keep_mask(template: Tensor, rate: float) -> Tensor:
    """Return a tensor of the shape of `template`, whose entries are 0 with probability `rate` and otherwise 1."""
    return torch.rand_like(template, dtype=torch.float32).ge_(rate)


def apply_dropout(X: Matrix, rate: float, *, rescale: bool = True) -> Matrix:
    """Zero each entry with probability ``rate``. With ``rescale`` this is dropout, which keeps the mean."""
    if rate == 0:
        return X
    values = X.values if isinstance(X, SparseMatrix) else X
    mask = draw_keep_mask(values, rate)
    values = values * (mask.div_(1 - rate) if rescale else mask)
    return X.with_values(values) if isinstance(X, SparseMatrix) else values


class Dropout(nn.Module):
    """Dropout while training, on dense or sparse input."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, X: Matrix) -> Matrix:
        """Drop entries, unless the module is being evaluated."""
        return apply_dropout(X, self.rate if self.training else 0)


def build_perceptron(n_inputs: int, width: int, n_outputs: int, *hidden_modules: nn.Module) -> nn.Sequential:
    """Return two linear layers with `hidden_modules` between them."""
    return nn.Sequential(Linear(n_inputs, width), *hidden_modules, Linear(width, n_outputs))
