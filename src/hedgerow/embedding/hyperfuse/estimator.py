"""HyperFuse: spectral coordinates, multi-scale summaries, and a small two-view encoder."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import center_columns, normalize_rows
from hedgerow.core.runtime.progress import track_stage
from hedgerow.embedding.base import Embedding, check_feature_cells, edge_vectors, select_unweighted_edges
from hedgerow.embedding.hyperfuse.encoder import HyperFuseEncoder
from hedgerow.embedding.hyperfuse.spectral import compute_spectral_coordinates
from hedgerow.embedding.hyperfuse.summaries import SummarySettings, compute_summaries
from hedgerow.embedding.hyperfuse.utilities import compute_utilities
from hedgerow.neural import (
    OMIT_DEFAULT,
    SparseMatrix,
    TrainableMixin,
    apply_dropout,
    choose_device,
    seed_torch,
    to_device,
)
from hedgerow.neural.layers import draw_keep_mask
from hedgerow.neural.losses import compute_redundancy_loss, standardize_columns


@dataclass(kw_only=True, eq=False)
class HyperFuse(Embedding, TrainableMixin):
    """Embed nodes that have features, in three stages. Ignores weights, and edges of one member.

    Costs O((incidences + n) × features) once, and O((incidences + 1000 n) × n_components) an epoch.
    Needs the ``neural`` extra.

    Parameters
    ----------
    n_components : int, default=128
        Length of each vector.
    max_iter : int, default=100
        Epochs of the encoder.
    spectral : bool, default=True
        Stage A: coordinates S that maximise modularity.
    summaries : bool, default=True
        Stage B: low-rank summaries F of the diffused features and G of the incidences, as a further input.
        Without it S is that input, and every edge has the same weight.
    utilities : bool, default=True
        Within stage B: weight each edge by how stable its members are under masking.
    encoder : bool, default=True
        Stage C: train an encoder so that two masked views agree and its columns are uncorrelated. Without it
        the embedding is S, F and G side by side, which is narrower if their rank is low.
    residual_weight : float, default=0.5
        The fraction of what S explains that stage B subtracts from the features.
    mask_rate : float, default=0.1
        The fraction of the feature values, and of each edge's members, that the views of stage B leave out.
    step_weight : float, default=0.5
        The weight of the neighbors in a diffusion step of stage B.
    n_steps : int, default=3
        The number of steps that the widest scale of stage B averages.
    feature_dropout : float, optional
        The fraction of the encoder's inputs that a view leaves out. Default: 0 for dense features that are not all
        integers, and otherwise 0.3.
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
    embedding_, edge_embedding_ : ndarray
        Unit rows for the nodes, and the mean of its members' rows for each edge.
    utilities_ : ndarray of shape (n_edges,)
        Each edge's weight, from 0.65 to 1.35 with mean 1; and 0 for an edge that was ignored.

    References
    ----------
    Megha P, Kumar, Agarwal, Banerjee, Wolkenhauer and Bej, *HyperFuse: Fast Self-Supervised Node Embeddings
    for Attributed Hypergraphs*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[0, 1, 2], [2, 3], [3]])
    >>> model = HyperFuse(n_components=8, max_iter=5, random_state=0).fit(H, np.eye(4))
    >>> model.embedding_.shape, model.utilities_.sum().round(3).item()
    ((4, 8), 2.0)
    """

    needs_features = True

    max_iter: int = 100
    spectral: bool = True
    summaries: bool = True
    utilities: bool = True
    encoder: bool = True
    residual_weight: float = field(default=0.5, metadata=OMIT_DEFAULT)
    mask_rate: float = field(default=0.1, metadata=OMIT_DEFAULT)
    step_weight: float = field(default=0.5, metadata=OMIT_DEFAULT)
    n_steps: int = field(default=3, metadata=OMIT_DEFAULT)
    feature_dropout: float | None = field(default=None, metadata=OMIT_DEFAULT)
    utilities_: FloatArray = field(init=False, repr=False)
    edge_embedding_: FloatArray = field(init=False, repr=False)

    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        if not (self.spectral or self.summaries or self.encoder):
            raise InputError("Leave at least one stage of HyperFuse on: spectral, summaries or encoder.")
        check_range("residual_weight", self.residual_weight, 0, 1)
        check_range("mask_rate", self.mask_rate, 0, 0.99)
        check_range("step_weight", self.step_weight, 0, 1)
        check_range("n_steps", self.n_steps, 1)
        check_range("feature_dropout", self.feature_dropout or 0, 0, 0.99)
        device = choose_device(self.device)
        graph = select_unweighted_edges(H, "HyperFuse")
        spectral_rng, summary_rng, encoder_rng = rng.spawn(3)
        S: FloatArray = np.zeros((H.n_nodes, 0), dtype=np.float32)
        weights: FloatArray = np.ones(graph.n_edges)
        if self.summaries:
            check_feature_cells(X, "HyperFuse")
        if self.spectral:
            with track_stage("Finding spectral coordinates"):
                S = compute_spectral_coordinates(graph, max(self.n_components // 4, 1), spectral_rng)
        blocks = [S]
        if self.summaries:
            settings = SummarySettings(self.residual_weight, self.mask_rate, self.step_weight, self.n_steps)
            summaries = compute_summaries(graph, X, S, self.n_components, settings, summary_rng)
            blocks = [*([] if self.encoder else [S]), summaries.features, summaries.structure]
            if self.utilities:
                weights = compute_utilities(graph, S, summaries, summary_rng)
        vectors = np.hstack(blocks)
        if self.encoder:
            vectors = self._train_encoder(graph, X, vectors, weights, device, encoder_rng)
        vectors = normalize_rows(center_columns(vectors))
        self.utilities_ = np.zeros(H.n_edges)
        self.utilities_[H.sizes >= 2] = weights
        self.edge_embedding_ = edge_vectors(H, vectors)
        return np.asarray(vectors)

    def _get_edge_columns(self) -> dict[str, Any]:
        return {"utility": self.utilities_}

    def _train_encoder(
        self,
        H: Hypergraph,
        X: Any,
        side: FloatArray,
        weights: FloatArray,
        device: torch.device,
        rng: np.random.Generator,
    ) -> FloatArray:
        mask_rate = self.feature_dropout
        if mask_rate is None:
            is_continuous = not sparse.issparse(X) and bool((X % 1).any())
            mask_rate = 0.0 if is_continuous else 0.3
        features = to_device(normalize_rows(X), device)
        side_features = torch.tensor(side, device=device)
        B = SparseMatrix.from_scipy(H.incidence, device)
        utilities = torch.tensor(weights, dtype=torch.float32, device=device)
        with seed_torch(rng):
            model = HyperFuseEncoder(X.shape[1], side.shape[1], self.n_components).to(device)

        def encode_view() -> Tensor:
            inputs = (
                apply_dropout(features, mask_rate, rescale=False),
                side_features * draw_keep_mask(side_features, mask_rate),
            )
            return standardize_columns(model(*inputs, apply_dropout(B, 0.3, rescale=False), utilities))

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            first = encode_view()
            second = encode_view()
            return (first - second).square().sum() + 0.001 * (
                compute_redundancy_loss(first) + compute_redundancy_loss(second)
            )

        optimizer = torch.optim.Adam(model.parameters(), lr=0.001, fused=True)
        self._train(model, compute_loss, optimizer, [H.incidence, X], rng, mixed=False)
        with torch.no_grad():
            return np.asarray(model(features, side_features, B, utilities).cpu())
