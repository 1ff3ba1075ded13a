"""TriCL: contrast nodes, edges and incidences between two masked views."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.embedding.base import Embedding, check_comparisons
from hedgerow.embedding.contrastive import Discriminator, MeanPoolingEncoder, View
from hedgerow.neural import TrainableMixin, choose_device, compute_softmax_loss, seed_torch
from hedgerow.neural.layers import build_perceptron


@dataclass(kw_only=True, eq=False)
class TriCL(Embedding, TrainableMixin):
    """Embed nodes that have features by tri-directional contrastive learning. Ignores weights.

    The loss is L_node + `group_weight` × L_group + `member_weight` × L_membership. An epoch costs
    O((n² + m²) × n_components) in time, and memory is linear. The defaults are the paper's for Cora.
    Needs the ``neural`` extra.

    Parameters
    ----------
    n_components : int, default=512
        Length of each vector.
    max_iter : int, default=300
        Number of epochs.
    learning_rate : float, default=5e-4
        AdamW's learning rate.
    feature_rate, member_rate : float, default=0.4
        The probability that a view masks a feature column, and an incidence.
    temperatures : tuple of float, default=(0.5, 0.5, 1.0)
        The temperatures of the three losses, in the order above.
    group_weight : float, default=4.0
        Weight of the loss on edges.
    member_weight : float, default=1.0
        Weight of the loss on incidences.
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
    Lee and Shin (2023), *I'm Me, We're Us, and I'm Us: Tri-directional Contrastive Learning on Hypergraphs*.
    """

    needs_features = True

    n_components: int = 512
    max_iter: int = 300
    learning_rate: float = 5e-4
    feature_rate: float = 0.4
    member_rate: float = 0.4
    temperatures: tuple[float, float, float] = (0.5, 0.5, 1.0)
    group_weight: float = 4.0
    member_weight: float = 1.0

    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        check_range("feature_rate", self.feature_rate, 0, 1)
        check_range("member_rate", self.member_rate, 0, 1)
        check_comparisons(H.n_nodes**2 + H.n_edges**2, "TriCL")
        device = choose_device(self.device)
        width = self.n_components
        with seed_torch(rng):
            encoder = MeanPoolingEncoder(H, X, width, 1, device)
            discriminator = Discriminator(width)
            node_head, edge_head = (build_perceptron(width, width, width, nn.ELU()) for _ in range(2))
        model = nn.ModuleList([encoder, discriminator, node_head, edge_head]).to(device)
        node_temperature, edge_temperature, membership_temperature = self.temperatures

        def encode_view() -> View:
            nodes, edges, is_non_empty = encoder(self.feature_rate, self.member_rate)
            return View(node_head(nodes), edge_head(edges), is_non_empty)

        def compute_membership_loss(first: View, other: View) -> Tensor:
            B = encoder.B
            nodes = first.nodes @ discriminator.weight
            non_empty = other.is_non_empty.nonzero()[:, 0]
            shuffled = non_empty[torch.randperm(len(non_empty), device=device)]
            negative_edges = other.edges.index_copy(0, non_empty, other.edges.index_select(0, shuffled))
            negative_nodes = nodes.index_select(0, torch.randperm(len(nodes), device=device))
            negative_scores = torch.stack(
                [discriminator(B, nodes, negative_edges), discriminator(B, negative_nodes, other.edges)]
            )
            margins = negative_scores - discriminator(B, nodes, other.edges)
            losses = functional.softplus(margins / membership_temperature).sum(dim=0)
            is_counted = other.is_non_empty[B.columns]
            return torch.where(is_counted, losses, 0).sum() / is_counted.sum().clamp(min=1)

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            first = encode_view()
            second = encode_view()
            shared_edges = (first.is_non_empty & second.is_non_empty).nonzero()[:, 0]
            edge_loss = _compute_info_nce(
                first.edges.index_select(0, shared_edges),
                second.edges.index_select(0, shared_edges),
                edge_temperature,
            )
            membership_loss = (
                compute_membership_loss(first, second) + compute_membership_loss(second, first)
            ) / 2
            return (
                _compute_info_nce(first.nodes, second.nodes, node_temperature)
                + self.group_weight * edge_loss
                + self.member_weight * membership_loss
            )

        optimizer = torch.optim.AdamW(model.parameters(), self.learning_rate, weight_decay=1e-5, fused=True)
        self._train(model, compute_loss, optimizer, [H.incidence, X], rng)
        return encoder.compute_embedding()


def _compute_info_nce(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Return the symmetric InfoNCE loss, by cosine, between corresponding rows of two views."""
    first = functional.normalize(first) / temperature
    second = functional.normalize(second)
    targets = torch.arange(len(first), device=first.device)
    total = compute_softmax_loss(first, second, targets) + compute_softmax_loss(second, first, targets)
    return total / max(2 * len(first), 1)
