"""NHP: neural hyperlink prediction."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import InputError, check_choice, check_range
from hedgerow.core.features import check_features
from hedgerow.core.fields import HEAD, TAIL
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import to_dense
from hedgerow.core.transforms import drop_repeats, dual, take_edges
from hedgerow.embedding import train_node2vec
from hedgerow.neural import TrainableMixin, average_segments, choose_device, seed_torch, sum_segments
from hedgerow.prediction.base import Edges, Predictor
from hedgerow.prediction.indexing import append_zero_row
from hedgerow.prediction.negative_sampling import estimate_unseen_nodes, sample_negatives

_BATCH_SIZE = 64
_BLOCK_INCIDENCES = 20_000
_MAX_POSITIVES = 100_000
_NODE2VEC_WIDTH = 32


class _Network(nn.Module):
    features: Tensor

    def __init__(self, features: FloatArray, hidden: int, pooling: str) -> None:
        super().__init__()
        self.register_buffer("features", torch.tensor(append_zero_row(features), dtype=torch.float32))
        self.layer = nn.Linear(2 * features.shape[1], hidden)
        self.output = nn.Linear(hidden, 1)
        self.sides = nn.Linear(hidden, hidden)
        self.pooling = pooling

    def _to_tensor(self, values: Any) -> Tensor:
        return torch.tensor(np.asarray(values, dtype=np.int64), device=self.features.device)

    def _embed_members(self, edges: Hypergraph) -> tuple[Tensor, Tensor]:
        edge_indices = self._to_tensor(edges.owners)
        member_features = self.features[self._to_tensor(np.minimum(edges.members, len(self.features) - 1))]
        other_means = (
            sum_segments(member_features, edge_indices, edges.n_edges)[edge_indices] - member_features
        )
        other_means /= self._to_tensor(np.maximum(edges.sizes - 1, 1))[edge_indices, None]
        return self.layer(torch.cat([member_features, other_means], dim=1)).relu().float(), edge_indices

    def forward(self, edges: Hypergraph) -> Tensor:
        h, edge_indices = self._embed_members(edges)
        if self.pooling == "mean":
            pooled = average_segments(h, edge_indices, edges.n_edges)
        else:
            empty = h.new_zeros(edges.n_edges, h.shape[1])
            incidences = edge_indices[:, None].expand_as(h)
            high, low = (
                empty.scatter_reduce(0, incidences, h, reduction, include_self=False)
                for reduction in ("amax", "amin")
            )
            pooled = high - low
        return torch.sigmoid(self.output(pooled)[:, 0].float())

    def score_directions(self, edges: Hypergraph) -> tuple[Tensor, Tensor]:
        """Return the score of each edge as it is directed, and reversed."""
        assert edges.directions is not None
        h, edge_indices = self._embed_members(edges)
        incidences = (self._to_tensor(np.flatnonzero(edges.directions & side)) for side in (TAIL, HEAD))
        tail, head = (
            average_segments(h.index_select(0, s), edge_indices[s], edges.n_edges) for s in incidences
        )
        scale = h.shape[1] ** -0.5
        forward = (self.sides(tail) * head).sum(dim=1)
        backward = (self.sides(head) * tail).sum(dim=1)
        return (scale * forward).sigmoid(), (scale * backward).sigmoid()


@dataclass(kw_only=True, eq=False)
class NHP(Predictor, TrainableMixin):
    """One graph convolution on the candidate's own clique, then pooling and a linear score.

    h_v = ReLU(W x_v + W′ mean of the others' x + b), and the score is σ(wᵀg + b′), where g pools the h_v. Each real
    edge should outscore negatives that keep half of its members. On directed data (NHP-D) a bilinear score between
    the two sides should also prefer the real direction to its reverse.

    The layer sees the rest of the data only through x: node2vec vectors, unless `fit` is given features.
    Times and weights are ignored. A step costs O(batch × size × hidden). Needs the ``neural`` extra.

    Parameters
    ----------
    pooling : {"maxmin", "mean"}, default="maxmin"
        Whether g is the maximum minus the minimum of the h_v, or their mean.
    hidden : int, default=512
        Width of the layer.
    max_iter : int, default=300
        Number of training steps.
    pool_size : int, default=20000
        Maximum number of candidates that `top` ranks.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    features_ : ndarray of shape (n_nodes, n_features)
        The x of each node, which another fit can be given.

    References
    ----------
    Yadati, Nitin, Nimishakavi, Yadav, Louis and Talukdar, "NHP: Neural hypergraph link prediction", CIKM 2020.
    """

    used_fields = ("directions",)

    pool_size: int = 20_000
    pooling: str = "maxmin"
    hidden: int = 512
    max_iter: int = 300
    _user_features = None

    def fit(self, H: Hypergraph, X: Any = None) -> Self:
        """Learn from a history, and from node features if there are any.

        Parameters
        ----------
        H : Hypergraph
            The edges so far.
        X : array-like or sparse array of shape (n_nodes, n_features), optional
            Node features in node order. A mapping or an indexed frame is aligned by node id.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a parameter or `X` is invalid, or if every sampled negative is an edge of `H`.
        """
        check_choice("pooling", self.pooling, ("maxmin", "mean"))
        check_range("hidden", self.hidden, 1)
        self._user_features = None if X is None else check_features(X, H)
        return super().fit(H)

    def _build_features(self, rng: np.random.Generator) -> FloatArray:
        if self._user_features is not None:
            return to_dense(self._user_features)
        edges = self.past.unique_edges
        vectors = train_node2vec(
            dual(edges), _NODE2VEC_WIDTH, rng, epochs=20, device=self.device, max_iter=self.max_iter
        )
        return np.where(edges.degrees[:, None] > 0, vectors, 0)

    def _fit(self, rng: np.random.Generator) -> None:
        index = self.past
        positives = drop_repeats(index.H)
        positives = take_edges(positives, rng.permutation(positives.n_edges)[:_MAX_POSITIVES])
        negatives, _ = sample_negatives(
            index, positives, "half", rng, n_unseen_nodes=estimate_unseen_nodes(index.unique_edges)
        )
        if not negatives.n_edges:
            raise InputError(
                "NHP needs sets that are not groups, and this data leaves none. Use the default method."
            )
        vectors = self.features_ = self._build_features(rng)
        with seed_torch(rng):
            network = _Network(vectors, self.hidden, self.pooling).to(choose_device(self.device))
        self._network = network

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            positive_batch, negative_batch = (
                take_edges(examples, rng.integers(examples.n_edges, size=_BATCH_SIZE))
                for examples in (positives, negatives)
            )
            value = functional.softplus(network(negative_batch).mean() - network(positive_batch)).mean()
            if positive_batch.directions is not None:
                forward, backward = network.score_directions(positive_batch)
                value = value + functional.softplus(backward.mean() - forward).mean()
            return value

        optimizer = torch.optim.Adam(network.parameters(), lr=1e-3)
        self._train(network, compute_loss, optimizer, [positives.indptr, positives.members, vectors], rng)

    @staticmethod
    def _split_blocks(edges: Hypergraph) -> list[Hypergraph]:
        starts = np.flatnonzero(np.diff(edges.indptr[1:] // _BLOCK_INCIDENCES)) + 1
        return [take_edges(edges, indices) for indices in np.split(np.arange(edges.n_edges), starts)]

    def _score(self, edges: Hypergraph) -> FloatArray:
        with torch.no_grad():
            scores = [self._network(block) for block in self._split_blocks(edges)]
        return torch.cat(scores).double().numpy(force=True)

    def score_directions(self, candidates: Edges) -> FloatArray:
        """Score from 0 to 1 whether each candidate's tail leads to its head.

        Parameters
        ----------
        candidates : Hypergraph
            Directed edges.

        Returns
        -------
        ndarray of shape (n_candidates,)

        Raises
        ------
        InputError
            If the history or `candidates` is undirected, or if `fit` has not been called.
        """
        edges = self.align(candidates)
        if edges.directions is None or self.past.H.directions is None:
            raise InputError("Both the history and the candidates must be directed. Give each member's side.")
        with torch.no_grad():
            scores = [self._network.score_directions(block)[0] for block in self._split_blocks(edges)]
        return torch.cat(scores).double().numpy(force=True)
