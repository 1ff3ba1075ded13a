"""node2vec (Grover and Leskovec, KDD 2016), which the published generators take their features from."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.algorithms.random_walks import sample_edge_walks
from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.neural import choose_device, seed_torch, train_model

_WALKS_PER_EDGE = 10
_WALK_LENGTH = 20
_WINDOW_SIZE = 10
_BATCH_SIZE = 1024


def train_node2vec(
    H: Hypergraph,
    width: int,
    rng: np.random.Generator,
    *,
    epochs: int,
    p: float = 1.0,
    q: float = 1.0,
    device: str = "auto",
    max_iter: int | None = None,
    **options: Any,
) -> FloatArray:
    """Embed H's *edges* by walks on its line graph; pass the dual to embed nodes on the clique projection.

    Each edge starts 10 walks of 20 steps an epoch. Pairs within a window of 10 attract, and as many uniform
    pairs repel. ``max_iter`` caps the steps, and ``options`` go to `train_model`.
    """
    torch_device = choose_device(device)
    with seed_torch(rng):
        embedding = nn.Embedding(H.n_edges, width).to(torch_device)
    offsets = torch.arange(_WALK_LENGTH + 1, device=torch_device)
    is_in_window = (offsets - offsets[:, None] > 0) & (offsets - offsets[:, None] < _WINDOW_SIZE)

    def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
        starts = np.tile(rng.choice(H.n_edges, min(_BATCH_SIZE, H.n_edges), replace=False), _WALKS_PER_EDGE)
        walks = sample_edge_walks(H, starts, _WALK_LENGTH + 1, rng, p=p, q=q, loops=True)
        visited, noise = (
            embedding(torch.tensor(ids, device=torch_device))
            for ids in (walks, rng.integers(H.n_edges, size=walks.shape))
        )
        log_likelihoods = functional.logsigmoid(visited @ visited.mT) + functional.logsigmoid(
            -(visited @ noise.mT)
        )
        return -(log_likelihoods.mean(dim=0) * is_in_window).sum() / is_in_window.sum()

    steps = epochs * -(-H.n_edges // _BATCH_SIZE)
    train_model(
        embedding,
        compute_loss,
        torch.optim.Adam(embedding.parameters(), lr=0.01),
        max_iter=min(steps, max_iter or steps),
        description="Learning node2vec features",
        identity=[H.indptr, H.members, p, q],
        random_state=rng,
        **options,
    )
    return embedding.weight.numpy(force=True)
