"""The encoder, the augmented views and the discriminator that TriCL and SE-HSSL share."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.neural import Linear, SparseMatrix, apply_dropout, to_device
from hedgerow.neural.layers import draw_keep_mask


class View(NamedTuple):
    """The vectors of the nodes and the edges, and which edges still have a member."""

    nodes: Tensor
    edges: Tensor
    is_non_empty: Tensor


class MeanPoolingEncoder(nn.Module):
    """Mean pooling from nodes to edges and back. Each node also has a self-loop, which is never masked."""

    def __init__(self, H: Hypergraph, X: Any, width: int, n_layers: int, device: torch.device) -> None:
        super().__init__()
        self.X = to_device(X, device)
        self.B = SparseMatrix.from_scipy(H.incidence, device)
        input_widths = [X.shape[1], *[width] * (n_layers - 1)]
        self.to_edges = nn.ModuleList(Linear(size, width, glorot=True) for size in input_widths)
        self.to_nodes = nn.ModuleList(Linear(width, width, glorot=True) for _ in input_widths)
        self.activation = nn.PReLU()

    def forward(self, feature_rate: float = 0.0, member_rate: float = 0.0) -> View:
        """Encode with each feature column, and each incidence, masked at these rates."""
        B = apply_dropout(self.B, member_rate, rescale=False)
        assert isinstance(B, SparseMatrix)
        to_edges = B.T.normalize_rows()
        degrees = B.sum_rows()[:, None] + 1
        nodes = self.X
        for edge_layer, node_layer in zip(self.to_edges, self.to_nodes, strict=True):
            weight: Any = edge_layer.weight
            mapped = nodes @ (
                weight * draw_keep_mask(weight[:, :1], feature_rate) if nodes is self.X else weight
            )
            edges, loops = (self.activation(rows + edge_layer.bias) for rows in (to_edges @ mapped, mapped))
            nodes = self.activation(node_layer((B @ edges + loops) / degrees))
        assert isinstance(nodes, Tensor)
        return View(nodes, edges, B.T.sum_rows() > 0)

    @torch.no_grad()
    def compute_embedding(self) -> FloatArray:
        """Return the nodes' vectors from a pass without masks."""
        return np.asarray(self().nodes.cpu())


class Discriminator(nn.Module):
    """The score sigmoid(pᵀ B q + b) of a node p in an edge q."""

    def __init__(self, width: int) -> None:
        super().__init__()
        bound = width**-0.5
        self.weight = nn.Parameter(torch.empty(width, width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(()).uniform_(-bound, bound))

    def forward(self, pairs: SparseMatrix, mapped_nodes: Tensor, edges: Tensor) -> Tensor:
        """Score each entry of ``pairs``. The nodes come already multiplied by ``weight``."""
        return (pairs.compute_entry_dots(mapped_nodes, edges) + self.bias).sigmoid()
