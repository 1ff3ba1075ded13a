"""SE-HSSL: correlate two masked views, and rank each node's nearer edges above its farther ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray, SparseArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.neighbors import build_neighbor_graph
from hedgerow.embedding.base import Embedding, check_comparisons
from hedgerow.embedding.contrastive import Discriminator, MeanPoolingEncoder
from hedgerow.neural import SparseMatrix, TrainableMixin, choose_device, seed_torch
from hedgerow.neural.losses import compute_redundancy_loss, standardize_columns

_SAMPLES_PER_RING = 10

_BLOCK_CELLS = 1 << 24
"""Bounds the memory of the breadth-first search from one block of nodes."""


@dataclass(kw_only=True, eq=False)
class SEHSSL(Embedding, TrainableMixin):
    """Embed nodes that have features by sampling-efficient self-supervised learning. Ignores weights.

    The loss is CCA(nodes) + `group_weight` × CCA(edges) + `member_weight` × L_rings. A node's edges are ring 1, the
    other edges of its neighbours ring 2, and so on by breadth-first search; the rest are a last ring. An epoch costs
    O((n + m) × n_components²). The defaults are the paper's for Cora. Needs the ``neural`` extra.

    Parameters
    ----------
    n_components : int, default=512
        Length of each vector.
    n_layers : int, default=1
        Layers of the encoder.
    max_iter : int, default=305
        Number of epochs.
    learning_rate : float, default=3.5e-4
        AdamW's learning rate.
    weight_decay : float, default=0.08
        AdamW's weight decay.
    mask_rate : float, default=0.1
        The probability that the first view masks a feature column or an incidence. The second masks twice as many.
    decorrelation : tuple of float, default=(2e-4, 3.5e-3)
        The weight of the CCA loss's penalty on correlated columns, for nodes and for edges.
    n_rings : int, default=1
        Rings before the last.
    temperature : float, default=0.5
        Temperature of the ring loss.
    ceiling : float, default=0.62
        Each ring should get this fraction of the score of itself and those beyond.
    group_weight : float, default=1.2
        Weight of the loss on edges.
    member_weight : float, default=0.18
        Weight of the ring loss.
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
    The authors' code is Coco-Hut/SE-HSSL on GitHub.
    """

    needs_features = True

    n_components: int = 512
    n_layers: int = 1
    max_iter: int = 305
    learning_rate: float = 3.5e-4
    weight_decay: float = 0.08
    mask_rate: float = 0.1
    decorrelation: tuple[float, float] = (2e-4, 3.5e-3)
    n_rings: int = 1
    temperature: float = 0.5
    ceiling: float = 0.62
    group_weight: float = 1.2
    member_weight: float = 0.18

    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        check_range("mask_rate", self.mask_rate, 0, 0.5)
        check_range("n_layers", self.n_layers, 1)
        check_range("n_rings", self.n_rings, 1)
        device = choose_device(self.device)
        with seed_torch(rng):
            encoder = MeanPoolingEncoder(H, X, self.n_components, self.n_layers, device).to(device)
            # As in the authors' code, the discriminator keeps its random initialisation.
            discriminator = Discriminator(self.n_components).requires_grad_(False).to(device)
        draws, is_non_empty = draw_rings(H, self.n_rings, rng)
        sample_graph = build_neighbor_graph(draws.reshape(H.n_nodes, -1), n_columns=H.n_edges)
        pairs = SparseMatrix.from_scipy(sample_graph, device)
        has_ring = torch.tensor(is_non_empty, device=device)
        is_ranked = has_ring & (has_ring.cumsum(dim=1) < has_ring.sum(dim=1, keepdim=True))

        def compute_ring_loss() -> Tensor:
            nodes, edges, _ = encoder()
            scores = (discriminator(pairs, nodes @ discriminator.weight, edges) / self.temperature).exp()
            sums = scores.view(draws.shape).sum(dim=2) * has_ring
            fractions = sums / sums.flip(1).cumsum(dim=1).flip(1).clamp(min=1)
            terms = -torch.where(is_ranked, fractions.clamp(max=self.ceiling), 1.0).log()
            return (terms.sum(dim=1) / is_ranked.sum(dim=1).clamp(min=1)).sum()

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            first, second = (encoder(rate, rate) for rate in (self.mask_rate, 2 * self.mask_rate))
            total = _compute_cca_loss(first.nodes, second.nodes, self.decorrelation[0])
            total = total + self.group_weight * _compute_cca_loss(
                first.edges, second.edges, self.decorrelation[1]
            )
            return total + self.member_weight * compute_ring_loss() if self.member_weight else total

        optimizer = torch.optim.AdamW(
            encoder.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        self._train(encoder, compute_loss, optimizer, [H.incidence, X], rng, mixed=False)
        return encoder.compute_embedding()


def _compute_cca_loss(first: Tensor, second: Tensor, decorrelation: float) -> Tensor:
    first = standardize_columns(first)
    second = standardize_columns(second)
    return (
        decorrelation * (compute_redundancy_loss(first) + compute_redundancy_loss(second))
        - (first * second).sum()
    )


def draw_rings(H: Hypergraph, n_rings: int, rng: np.random.Generator) -> tuple[IntArray, BoolArray]:
    """Draw ten edges from each ring of each node. Returns them, and which rings have an edge to draw."""
    if n_rings > 1:
        check_comparisons(H.n_nodes * H.n_edges, "SE-HSSL with several rings")
    B = H.incidence.astype(bool)
    draws = np.zeros((H.n_nodes, n_rings + 1, _SAMPLES_PER_RING), dtype=np.int64)
    is_non_empty = np.zeros(draws.shape[:2], dtype=bool)
    block_rows = H.n_nodes if n_rings == 1 else max(1, _BLOCK_CELLS // max(H.n_nodes, H.n_edges))
    for start in range(0, H.n_nodes, block_rows):
        rows = slice(start, start + block_rows)
        ring = visited = B[rows]
        for depth in range(n_rings):
            if depth:
                ring = (ring @ B.T) @ B > visited
                visited = visited + ring
            counts = np.diff(ring.indptr)
            entries = ring.indptr[:-1, None] + _draw_ranks(counts, rng)
            draws[rows, depth] = np.append(ring.indices, 0)[entries]
            is_non_empty[rows, depth] = counts > 0
        draws[rows, -1], is_non_empty[rows, -1] = _draw_absent_columns(
            sparse.csr_array(visited).sorted_indices(), rng
        )
    return np.where(is_non_empty[..., None], draws, 0), is_non_empty


def _draw_ranks(counts: IntArray, rng: np.random.Generator) -> IntArray:
    return rng.integers(np.maximum(counts, 1)[:, None], size=(len(counts), _SAMPLES_PER_RING))


def _draw_absent_columns(visited: SparseArray, rng: np.random.Generator) -> tuple[IntArray, BoolArray]:
    """Draw columns that each row lacks: the r-th is r plus the number of the row's own that come before it."""
    row_count = visited.shape[0]
    stride = visited.shape[1] + 1
    counts = visited.shape[1] - np.diff(visited.indptr)
    entry_rows = visited.tocoo().row.astype(np.int64)
    absent_before = visited.indices - (np.arange(visited.nnz) - visited.indptr[entry_rows])
    ranks = _draw_ranks(counts, rng)
    skipped_counts = np.searchsorted(
        entry_rows * stride + absent_before, np.arange(row_count)[:, None] * stride + ranks, "right"
    )
    return ranks + skipped_counts - visited.indptr[:-1, None], counts > 0
