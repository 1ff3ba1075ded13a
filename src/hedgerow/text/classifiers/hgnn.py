"""A two-layer hypergraph convolution over documents and their words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn
from torch.nn import functional

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.operators import zhou_factor
from hedgerow.neural import Linear, SparseMatrix, apply_dropout, choose_device, seed_torch
from hedgerow.text.classifiers.base import FitScores
from hedgerow.text.classifiers.networks import Network, split_train_validation
from hedgerow.text.tokenization import tokenise
from hedgerow.text.weighting import compute_idf, replace_data, scale_columns


class _Messages(NamedTuple):
    """The class scores that each word passes to a document in the last layer."""

    scores: FloatArray


class _Convolutions(nn.Module):
    """The two layers, on the factor R of Zhou's operator S = RRᵀ."""

    def __init__(self, n_words: int, width: int, n_classes: int) -> None:
        super().__init__()
        self.first = Linear(n_words, width)
        self.second = Linear(width, n_classes)

    def compute_hidden(self, X: SparseMatrix, R: SparseMatrix) -> Tensor:
        return torch.relu(R @ (R.T @ self.first(X)))

    def compute_messages(self, hidden: Tensor, R: SparseMatrix) -> Tensor:
        logits: Tensor = self.second(apply_dropout(hidden, 0.5 if self.training else 0))
        return R.T @ logits


@dataclass(kw_only=True, eq=False, repr=False)
class HGNN(Network):
    """Z = S (dropout(relu(S (X W₁ + b₁))) W₂ + b₂), with S Zhou's operator and X the tf-idf counts.

    Trains on all documents at once, by Adam. A tenth of the labels selects the epoch. A new document takes the last
    layer's messages from its words. An epoch costs O(incidences × width). Needs the ``neural`` extra.

    Parameters
    ----------
    width : int, default=128
        Width of the hidden layer.
    learning_rate : float, default=0.01
        Adam's learning rate.
    max_iter : int, default=600
        Number of epochs.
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
    Feng, You, Zhang, Ji and Gao (2019), *Hypergraph neural networks*.
    """

    method = "hgnn"
    _saved_attributes = frozendict(_messages=_Messages)
    width: int = 128
    learning_rate: float = 0.01
    max_iter: int = 600

    def _fit_scores(self, texts: pl.Series, codes: IntArray, rng: np.random.Generator) -> FitScores:
        check_range("width", self.width, 1)
        device = choose_device(self.device)
        counts = self._fit_vocabulary(texts, "letters").counts()
        H = Hypergraph.from_incidence(counts)
        factor = zhou_factor(H)
        train_indices, validation_indices = split_train_validation(codes, rng)
        X = SparseMatrix.from_scipy(scale_columns(counts, compute_idf(counts)), device)
        R = SparseMatrix.from_scipy(factor, device)
        R_train = SparseMatrix.from_scipy(factor[train_indices], device)
        R_validation = SparseMatrix.from_scipy(factor[validation_indices], device)
        train_targets = torch.tensor(codes[train_indices], device=device)
        validation_targets = torch.tensor(codes[validation_indices], device=device)
        with seed_torch(rng):
            model = _Convolutions(len(self.words_), self.width, len(self.classes_)).to(device)
        # Nearly all the work precedes the dropout, so the next step reuses the first layer of a validation.
        cached_hidden: list[Tensor] = []

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            hidden = cached_hidden.pop() if cached_hidden else model.compute_hidden(X, R)
            return functional.cross_entropy(R_train @ model.compute_messages(hidden, R), train_targets)

        def count_errors(_: object) -> float:
            with torch.enable_grad():
                cached_hidden[:] = [model.compute_hidden(X, R)]
            logits = R_validation @ model.compute_messages(cached_hidden[0], R)
            return float((logits.argmax(dim=1) != validation_targets).sum())

        optimizer = torch.optim.Adam(model.parameters(), self.learning_rate, weight_decay=5e-4, fused=True)
        validate = count_errors if len(validation_indices) else None
        self._train(
            model, compute_loss, optimizer, [counts, codes, validation_indices], rng, validate=validate
        )
        with torch.no_grad():
            messages = model.compute_messages(model.compute_hidden(X, R), R).cpu().numpy()
        self._messages = _Messages(messages / np.sqrt(H.sizes)[:, None])
        scores = factor @ messages
        return FitScores(scores, [validation_indices], scores[validation_indices])

    def _compute_scores(self, texts: pl.Series) -> FloatArray:
        counts = tokenise(texts, "letters").renumbered(self.words_).counts()
        totals = replace_data(counts, np.ones(counts.nnz)) @ self._messages.scores
        return safe_divide(totals, np.sqrt(np.diff(counts.indptr))[:, None])
