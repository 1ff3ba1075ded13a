"""HyperPLR: project to a graph, learn to draw such graphs, and cover one with cliques."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from hedgerow.core.array_types import BoolArray, FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import check_limit
from hedgerow.core.transforms import bare, clean, clique_projection, dual
from hedgerow.embedding import train_node2vec
from hedgerow.generators.base import Generator
from hedgerow.generators.clique_cover import cover_weighted_graph, select_candidate_cliques
from hedgerow.neural import TrainingHistory, seed_torch, train_model

MAX_NODES = 5000
"""The link model is a dense node-by-node matrix."""


@dataclass(kw_only=True, eq=False)
class HyperPLR(Generator):
    """Draws a weighted graph like the data's projection, and covers it with cliques of the real projection.

    The candidate cliques are chosen from the real edges, so a tenth to a third of a sample is copied. Takes
    O(nodes²) memory, lists every maximal clique, and requires the ``neural`` extra.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.

    References
    ----------
    Wen and Yu (2025), *HyperPLR: hypergraph generation through projection, learning, and reconstruction*.
    """

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        H.require_edges("HyperPLR", min_size=2)
        self.source_ = H = bare(clean(bare(H), min_size=1, repeats="drop"))
        check_limit("nodes", H.n_nodes, MAX_NODES, "Use the twin model.")
        projection = clique_projection(H)
        self.candidates_ = select_candidate_cliques(H, projection, 10 * H.n_edges, rng)
        counts = torch.tensor(projection.toarray(), dtype=torch.float32)
        self.n_links_ = projection.nnz // 2
        self.scores_ = _fit_link_scores(counts > 0, self.n_links_, rng)
        self.features_ = torch.tensor(train_node2vec(dual(H), 50, rng, epochs=1, device="cpu"))
        with seed_torch(rng):
            self.weigher_ = weight_predictor = _WeightPredictor(self.features_.shape[1])
        links = (counts > 0).float()
        train_model(
            weight_predictor,
            lambda step, rng: (
                ((weight_predictor(self.features_, links) - counts).square() * links).sum() / links.sum()
            ),
            torch.optim.Adam(weight_predictor.parameters(), lr=0.005, weight_decay=5e-4),
            max_iter=200,
            description="Learning the weights",
            random_state=rng,
        )

    @torch.no_grad()
    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        links = _draw_graph(self.scores_, self.n_links_, rng)
        weights = self.weigher_(self.features_, torch.tensor(links).float()).round().clamp(min=1).numpy()
        return bare(
            cover_weighted_graph(
                self.candidates_, sparse.csr_array(weights * links), self.source_.n_edges, rng
            )
        )


class _WeightPredictor(nn.Module):
    """Two GraphSAGE layers, whose dot products are the weights of the pairs."""

    def __init__(self, n_features: int, width: int = 128) -> None:
        super().__init__()
        self.first = nn.Linear(2 * n_features, width)
        self.norm = nn.BatchNorm1d(width)
        self.second = nn.Linear(2 * width, width)

    def forward(self, X: Tensor, links: Tensor) -> Tensor:
        def append_neighbor_means(rows: Tensor) -> Tensor:
            return torch.cat([rows, links @ rows / links.sum(dim=1, keepdim=True).clamp(min=1)], dim=1)

        Z: Tensor = self.second(append_neighbor_means(self.norm(self.first(append_neighbor_means(X)).relu())))
        return Z @ Z.T


def _fit_link_scores(links: Tensor, n_links: int, rng: np.random.Generator, rank: int = 10) -> FloatArray:
    """Fit a random walk of low rank (CELL), until its graphs share 80% of the links. Returns the pairs' scores."""
    n = len(links)
    degrees = links.sum(dim=1)
    targets = links.float()
    factors = nn.ParameterList([*torch.tensor(rng.normal(0, (2 / (n + rank)) ** 0.5, (2, n, rank))).float()])

    def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
        logits = factors[0] @ factors[1].T
        total: Tensor = (degrees * logits.logsumexp(dim=1)).sum() - (logits * targets).sum()
        return total / (2 * n_links)

    @torch.no_grad()
    def compute_scores() -> FloatArray:
        transitions = (factors[0] @ factors[1].T).double().softmax(dim=1).numpy()
        stationary = np.full(n, 1 / n)
        for _ in range(100):
            stationary = stationary @ transitions
        flows: FloatArray = stationary[:, None] * transitions + 1e-300
        return (flows + flows.T) * (1 - np.eye(n))

    def has_target_overlap(history: TrainingHistory) -> bool:
        return history.n_steps % 10 == 0 and bool(
            _draw_graph(compute_scores(), n_links, rng)[links].sum() >= 1.6 * n_links
        )

    optimizer = torch.optim.Adam(factors, lr=0.1, weight_decay=1e-7)
    train_model(
        factors,
        compute_loss,
        optimizer,
        max_iter=400,
        stop=has_target_overlap,
        description="Learning the graph",
        random_state=rng,
    )
    return compute_scores()


def _draw_graph(scores: FloatArray, n_links: int, rng: np.random.Generator) -> BoolArray:
    """Give each node one neighbor by score, then add links by score, without replacement, up to ``n_links``."""
    links = np.zeros(scores.shape, dtype=bool)
    links[np.arange(len(links)), (scores / rng.exponential(size=scores.shape)).argmax(axis=1)] = True
    links |= links.T
    keys = np.triu(scores * ~links / rng.exponential(size=scores.shape)).ravel()
    if (missing_count := n_links - int(links.sum()) // 2) > 0:
        links.flat[np.argpartition(keys, -missing_count)[-missing_count:]] = True
    return links | links.T
