"""HypeBoy: reconstruct masked features, then learn to fill in the missing member of an edge."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import check_limit
from hedgerow.core.numerics.linalg import to_dense
from hedgerow.embedding.base import Embedding, check_comparisons, check_feature_cells, select_unweighted_edges
from hedgerow.neural import (
    SparseMatrix,
    TrainableMixin,
    apply_dropout,
    choose_device,
    compute_softmax_loss,
    seed_torch,
    to_device,
)
from hedgerow.neural.layers import build_perceptron
from hedgerow.neural.networks import UniGCNII, append_self_loops

MAX_FEATURES = 10_000
"""The decoder has two square matrices of this side."""


@dataclass(kw_only=True, eq=False)
class HypeBoy(Embedding, TrainableMixin):
    """Embed nodes that have features by generative self-supervision. Ignores weights, and edges of one member.

    A UniGCNII encoder first learns to reconstruct the features of masked nodes, at O(n × features²) an epoch. Then it
    learns to pick each member of each edge from all nodes, given the others, at O(incidences × n × n_components) an
    epoch. No step holds all those scores in memory. Needs the ``neural`` extra.

    Parameters
    ----------
    n_components : int, default=128
        Length of each vector.
    max_iter : int, default=200
        Epochs of filling edges.
    warm_up : int, default=300
        Epochs of reconstructing features.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Kim, Kang, Bu, Lee, Yoo and Shin (2024), *HypeBoy: Generative Self-Supervised Representation Learning on
    Hypergraphs*.
    """

    needs_features = True

    max_iter: int = 200
    warm_up: int = 300

    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        check_range("warm_up", self.warm_up, 0)
        H = select_unweighted_edges(H, "HypeBoy")
        device = choose_device(self.device)
        width = self.n_components
        check_comparisons(H.n_incidences * H.n_nodes, "HypeBoy")
        features = to_device(X, device)
        B = SparseMatrix.from_scipy(H.incidence, device)
        looped = SparseMatrix.from_scipy(append_self_loops(H.incidence), device)
        with seed_torch(rng):
            encoder = UniGCNII(X.shape[1], width, dropout=0.5).to(device)
            node_head, query_head = (build_perceptron(width, width, width, nn.ReLU()) for _ in range(2))
        warm_up_fraction = self.warm_up / max(self.warm_up + self.max_iter, 1)
        if self.warm_up:
            self._train_reconstruction(encoder, H, X, looped, warm_up_fraction, rng)

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            Z = encoder(apply_dropout(features, 0.4, rescale=False), _mask_edges(looped, 0.9))
            other_member_sums = (B.T @ Z).index_select(0, B.columns) - Z.index_select(0, B.rows)
            return compute_softmax_loss(
                functional.normalize(query_head(other_member_sums)),
                functional.normalize(node_head(Z)),
                B.rows,
            )

        model = nn.ModuleList([encoder, node_head, query_head]).to(device)
        self._train(
            model,
            compute_loss,
            _make_optimizer(model),
            [H.incidence, X],
            rng,
            time_fraction=1 - warm_up_fraction,
            description="Filling groups",
        )
        with torch.no_grad():
            return np.asarray(encoder(features, _mask_edges(looped, 0.0)).cpu())

    def _train_reconstruction(
        self,
        encoder: UniGCNII,
        H: Hypergraph,
        X: Any,
        looped: SparseMatrix,
        warm_up_fraction: float,
        rng: np.random.Generator,
    ) -> None:
        check_feature_cells(X, "HypeBoy")
        check_limit(
            "features for HypeBoy", X.shape[1], MAX_FEATURES, "Keep fewer, or use the default method."
        )
        device = looped.values.device
        width = self.n_components
        features = torch.tensor(to_dense(X), dtype=torch.float32, device=device)
        with seed_torch(rng):
            decoder = UniGCNII(width, X.shape[1], dropout=0.5)
        mask_tokens = nn.ParameterList([torch.zeros(X.shape[1]), torch.zeros(width)])
        model = nn.ModuleList([encoder, decoder, mask_tokens]).to(device)

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            is_masked = torch.randperm(H.n_nodes, device=device)[:, None] < H.n_nodes // 2
            B = _mask_edges(looped, 0.2)
            masked_nodes = is_masked.nonzero()[:, 0]
            Z = encoder(torch.where(is_masked, mask_tokens[0], features), B)
            decoded = decoder(torch.where(is_masked, mask_tokens[1], Z), B).index_select(0, masked_nodes)
            return 1 - functional.cosine_similarity(decoded, features[masked_nodes]).mean()

        self._train(
            model,
            compute_loss,
            _make_optimizer(model),
            [H.incidence, X],
            rng,
            time_fraction=warm_up_fraction,
            max_iter=self.warm_up,
            description="Reconstructing features",
        )


def _make_optimizer(model: nn.Module) -> torch.optim.Adam:
    return torch.optim.Adam(model.parameters(), lr=0.001, weight_decay=1e-6, fused=True)


def _mask_edges(looped: SparseMatrix, rate: float) -> SparseMatrix:
    """Drop the fraction `rate` of the edges. Keep the self-loop of each node that is then isolated."""
    n_nodes = looped.shape[0]
    n_edges = looped.shape[1] - looped.shape[0]
    device = looped.values.device
    kept = torch.ones(n_edges, device=device)
    if rate:
        kept[torch.randperm(n_edges, device=device)[: int(rate * n_edges)]] = 0
    is_isolated = looped.scale_columns(functional.pad(kept, (0, n_nodes))).sum_rows() == 0
    return looped.scale_columns(torch.cat([kept, is_isolated]))
