"""Stage C: the encoder network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.neural import (
    Linear,
    SparseMatrix,
)
from hedgerow.neural.sparse import Matrix


class HyperFuseEncoder(nn.Module):
    """Two layers, each of which adds one half of a linear map to the neighbourhood mean of the other half."""

    def __init__(self, n_features: int, n_side: int, width: int) -> None:
        super().__init__()
        self.first = Linear(n_features, 8 * width, glorot=True)
        self.second = Linear(4 * width, 2 * width)
        bound = max(n_side, 1) ** -0.5
        self.side = nn.Parameter(torch.empty(2 * n_side, 4 * width).uniform_(-bound, bound))
        self.norm = nn.LayerNorm(4 * width)

    def forward(self, X: Matrix, side: Tensor, B: SparseMatrix, utilities: Tensor) -> Tensor:
        to_edges = B.T.normalize_rows()
        to_nodes = B.scale_columns(utilities).normalize_rows()

        def pool_neighbors(Y: Tensor) -> Tensor:
            return to_nodes @ (to_edges @ Y)

        # Pooling is linear, so the narrow side input and the bias's column of ones are pooled before their map.
        self_term, neighbor_term = self.first.weight.chunk(2, dim=1)
        side_self, side_neighbor = self.side.chunk(2)
        biases = self.first.bias.view(2, -1)
        padded_side = functional.pad(side, (0, 1), value=1.0)
        hidden = (X @ self_term).add_(pool_neighbors(X @ neighbor_term))
        hidden.addmm_(
            torch.cat([padded_side, pool_neighbors(padded_side)], 1),
            torch.cat([side_self, biases[:1], side_neighbor, biases[1:]]),
        )
        self_term, neighbor_term = self.second(functional.gelu(self.norm(hidden))).chunk(2, dim=1)
        output: Tensor = self_term + pool_neighbors(neighbor_term)
        smoothed = (output + pool_neighbors(output)) / 2
        return (output + smoothed + (smoothed + pool_neighbors(smoothed)) / 2) / 3
