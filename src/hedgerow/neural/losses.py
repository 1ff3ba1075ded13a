"""Losses over all pairs of rows, in memory that is linear in the rows."""

from typing import Any

import torch
from torch import Tensor

_CPU_BLOCK_CELLS = 1 << 21
_GPU_BLOCK_CELLS = 1 << 27
"""Number of scores in memory at once."""


def compute_softmax_loss(queries: Tensor, keys: Tensor, targets: Tensor) -> Tensor:
    """Return the sum over ``i`` of ``-log softmax(keys @ queries[i])[targets[i]]``.

    This is the cross-entropy of ``queries @ keys.T``, but that matrix is never stored: the loss and its gradient
    are accumulated over blocks of rows.
    """
    queries = queries.float()
    keys = keys.float()
    partition: Tensor = _LogPartition.apply(queries, keys)
    return partition - (queries * keys.index_select(0, targets)).sum()


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, keys: Tensor) -> Tensor:
        total = queries.new_zeros(())
        query_gradient = torch.empty_like(queries)
        key_gradient = torch.zeros_like(keys)
        block_cells = _CPU_BLOCK_CELLS if queries.is_cpu else _GPU_BLOCK_CELLS
        block_rows = max(64, block_cells // max(len(keys), 1))
        for start in range(0, len(queries), block_rows):
            block = queries[start : start + block_rows]
            scores = block @ keys.T
            probabilities = scores.softmax(dim=1)
            # The largest probability is at least 1/n, so its logarithm is finite. This avoids a second exp.
            total += (scores.amax(dim=1) - probabilities.amax(dim=1).log()).sum()
            query_gradient[start : start + block_rows] = probabilities @ keys
            key_gradient += probabilities.T @ block
        context.save_for_backward(query_gradient, key_gradient)
        return total

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        query_gradient, key_gradient = context.saved_tensors
        return gradients[0] * query_gradient, gradients[0] * key_gradient


def standardize_columns(Z: Tensor) -> Tensor:
    """Centre each column and scale it to unit length, so that ``Z.T @ Z`` holds the correlations."""
    Z = Z - Z.mean(dim=0)
    return Z * (Z.square().sum(dim=0) + 1e-12 * len(Z)).rsqrt()


def compute_redundancy_loss(Z: Tensor) -> Tensor:
    """Return the squared distance of ``Z.T @ Z`` from the identity."""
    return (Z.T @ Z - torch.eye(Z.shape[1], device=Z.device)).square().sum()
