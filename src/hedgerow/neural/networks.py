"""Two-layer hypergraph networks. Each is called as ``network(X, B)``, with B the incidence matrix.

They follow the code of Chien, Pan, Peng and Milenkovic (2022), *You are AllSet*. Weights are not used.
"""

import math

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.array_types import IntArray, SparseArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.neural.layers import Dropout, Linear, build_perceptron
from hedgerow.neural.segments import compute_segment_softmax, sum_segments
from hedgerow.neural.sparse import Matrix, SparseMatrix, invert_positive


def append_self_loops(incidence: SparseArray, nodes: IntArray | None = None) -> SparseArray:
    """Append a one-member edge for each of these nodes; by default, for every node."""
    loops = sparse.eye_array(incidence.shape[0], format="csc")
    return sparse.hstack([incidence, loops if nodes is None else loops[:, nodes]], format="csr")


def build_looped_incidence(H: Hypergraph) -> SparseArray:
    """Return the incidence matrix with a one-member edge for each node that lacks one."""
    return append_self_loops(
        H.incidence, np.setdiff1d(np.arange(H.n_nodes), H.members[H.sizes[H.owners] == 1])
    )


class HGNN(nn.Module):
    """Feng et al. (2019), in random-walk form: a linear map, the mean over members, the mean over edges."""

    def __init__(self, n_inputs: int, width: int, n_outputs: int) -> None:
        super().__init__()
        self.first = Linear(n_inputs, width, glorot=True)
        self.second = Linear(width, n_outputs, glorot=True)
        self.dropout = Dropout(0.5)

    def forward(self, X: Matrix, B: SparseMatrix) -> Tensor:
        """Return a row of outputs for each node."""
        to_edges = B.T.normalize_rows()
        to_nodes = B.normalize_rows()
        hidden = functional.elu(to_nodes @ (to_edges @ self.first(X)))
        mapped: Tensor = self.second(self.dropout(hidden))
        return to_nodes @ (to_edges @ mapped)


class HNHN(nn.Module):
    """Dong, Sawin and Bengio (2020): non-linearities on edges and nodes, normalized by degree and by size."""

    def __init__(self, n_inputs: int, width: int, n_outputs: int) -> None:
        super().__init__()
        sizes = (n_inputs, width), (width, width), (width, width), (width, n_outputs)
        self.maps = nn.ModuleList(Linear(*size) for size in sizes)
        self.dropout = Dropout(0.5)

    def forward(self, X: Matrix, B: SparseMatrix) -> Tensor:
        """Return a row of outputs for each node."""
        to_edges = B.T.scale_columns(invert_positive(B.sum_rows(), 0.5)).normalize_rows()
        to_nodes = B.scale_columns(invert_positive(B.T.sum_rows(), 1.5)).normalize_rows()
        hidden = to_nodes @ self.maps[1]((to_edges @ self.maps[0](X)).relu())
        edges: Tensor = self.maps[3]((to_edges @ self.maps[2](self.dropout(hidden.relu()))).relu())
        return to_nodes @ edges


class UniGCNII(nn.Module):
    """Huang and Yang (2021): layers with an initial residual connection and an identity mapping.

    Without ``n_outputs`` there is no head, and the output is the last layer before its ReLU.
    """

    def __init__(
        self, n_inputs: int, width: int, n_outputs: int | None = None, *, dropout: float = 0.2
    ) -> None:
        super().__init__()
        self.first = Linear(n_inputs, width)
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(2))
        self.head = None if n_outputs is None else Linear(width, n_outputs)
        self.dropout = Dropout(dropout)

    def forward(self, X: Matrix, B: SparseMatrix) -> Tensor:
        """Return a row of outputs for each node."""
        return self.propagate_layers(self.first(self.dropout(X)), B)

    def propagate_layers(self, mapped: Tensor, B: SparseMatrix) -> Tensor:
        """Apply the layers that follow the first linear map to its output."""
        degrees = B.sum_rows()
        to_edges = B.T.normalize_rows()
        edge_degrees = (to_edges @ degrees[:, None])[:, 0]
        to_nodes = B.scale_rows(0.9 * invert_positive(degrees, 0.5)).scale_columns(
            invert_positive(edge_degrees, 0.5)
        )
        hidden = start = mapped.relu()
        for depth, layer in enumerate(self.layers, 1):
            mixed = (to_nodes @ (to_edges @ self.dropout(hidden))).add(start, alpha=0.1)
            hidden = mixed.lerp(layer(mixed).float(), math.log(1 + 0.5 / depth))
            if self.head is not None or depth < len(self.layers):
                hidden = hidden.relu()
        return hidden if self.head is None else self.head(self.dropout(hidden))


class AllSet(nn.Module):
    """The AllSetTransformer of Chien et al. (2022): attention pools members into edges, and edges into nodes."""

    def __init__(self, n_inputs: int, width: int, n_outputs: int) -> None:
        super().__init__()
        self.direct = build_perceptron(n_inputs, width, width, nn.ReLU(), nn.LayerNorm(width), Dropout(0.5))
        self.pools = nn.ModuleList(_AttentionPooling(size, width) for size in (n_inputs, width, width, width))
        self.mix = nn.Linear(3, 1, bias=False)
        self.head = build_perceptron(width, width, n_outputs, nn.ReLU(), nn.LayerNorm(width), Dropout(0.5))
        self.dropout = Dropout(0.5)

    def forward(self, X: Matrix, B: SparseMatrix) -> Tensor:
        """Return a row of outputs for each node."""
        depths = [self.direct(X).relu()]
        for layer in range(2):
            edges = self.dropout(self.pools[2 * layer](X, B.T).relu())
            depths.append(self.pools[2 * layer + 1](edges, B).relu())
            X = self.dropout(depths[-1])
        logits: Tensor = self.head(sum(w * rows for w, rows in zip(self.mix.weight[0], depths, strict=True)))
        return logits


class _AttentionPooling(nn.Module):
    """One-head attention of a learned query over the entries of each row of ``sets``."""

    def __init__(self, n_inputs: int, width: int) -> None:
        super().__init__()
        self.key = Linear(n_inputs, width, glorot=True)
        self.value = Linear(n_inputs, width, glorot=True)
        self.query = nn.Parameter(nn.init.xavier_uniform_(torch.empty(1, 1, width))[0, 0])
        self.inner = nn.LayerNorm(width)
        self.outer = nn.LayerNorm(width)
        self.feed = build_perceptron(width, width, width, nn.ReLU())

    def forward(self, X: Matrix, sets: SparseMatrix) -> Tensor:
        scores = X @ (self.key.weight @ self.query)[:, None] + self.key.bias @ self.query
        scores = functional.leaky_relu(scores, 0.2).index_select(0, sets.columns)
        weights = compute_segment_softmax(scores, sets.rows, sets.shape[0])
        pooled = sum_segments(weights * self.value(X).index_select(0, sets.columns), sets.rows, sets.shape[0])
        pooled = self.inner(self.query + pooled)
        result: Tensor = self.outer(pooled + self.feed(pooled).relu())
        return result
