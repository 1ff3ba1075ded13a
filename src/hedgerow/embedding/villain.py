"""VilLain: learn virtual labels that stay sharp, balanced and distinct as they spread."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.linalg import compute_principal_components
from hedgerow.core.runtime.progress import track_items
from hedgerow.embedding.base import Embedding
from hedgerow.neural import SparseMatrix, TrainableMixin, TrainingHistory, choose_device, seed_torch

_LABEL_COUNTS = range(2, 9)
_TRAINING_STEPS = 4
_INFERENCE_STEPS = 100
_CONVERGENCE_EPOCHS = 20


@dataclass(kw_only=True, eq=False)
class VilLain(Embedding, TrainableMixin):
    """Embed nodes from the edges alone, by virtual label propagation. Ignores features and weights.

    Seven models are trained, with 2 to 8 labels. Their labels are propagated for 100 steps, concatenated, and reduced
    to the leading principal components, of which a tiny hypergraph may have fewer than `n_components`. An epoch costs
    O(incidences × n_components). Isolated nodes all get the same vector. Needs the ``neural`` extra.

    Parameters
    ----------
    n_components : int, default=128
        Length of each vector.
    max_iter : int, default=5000
        Maximum number of epochs of each model.
    min_iter : int, default=1000
        Epochs before convergence is tested.
    tol : float, default=0.002
        A model stops once 20 consecutive epochs change its loss by less than this fraction.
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
    Lee, Lee and Shin (2024), *VilLain: Self-Supervised Learning on Homogeneous Hypergraphs without Features via
    Virtual Label Propagation*.
    """

    uses_features = False

    max_iter: int = 5000
    min_iter: int = 1000
    tol: float = 0.002

    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        incidence = H.incidence[:, H.sizes > 0]
        B = SparseMatrix.from_scipy(incidence, choose_device(self.device))
        outputs = [
            self._train_labels(B, n_labels, incidence, rng)
            for n_labels in track_items(_LABEL_COUNTS, "VilLain")
        ]
        vectors = compute_principal_components(np.hstack(outputs), self.n_components, random_state=rng)
        return vectors if vectors.shape[1] else np.zeros((H.n_nodes, 1))

    def _train_labels(
        self, B: SparseMatrix, n_labels: int, incidence: Any, rng: np.random.Generator
    ) -> FloatArray:
        to_edges = B.T.normalize_rows()
        to_nodes = B.normalize_rows()
        device = B.values.device
        shape = B.shape[0], n_labels, math.ceil(self.n_components / n_labels)
        with seed_torch(rng):
            model = nn.ParameterList([0.1 * torch.randn(shape)]).to(device)

        def sample_labels() -> Tensor:
            gumbel = -torch.rand(shape, device=device).clamp_(min=1e-20).log_().neg_().log_()
            labels: Tensor = (model[0] + gumbel).softmax(dim=1).flatten(1)
            return labels

        def compute_loss(step: int, rng: np.random.Generator) -> Tensor:
            edges = []
            nodes = [sample_labels()]
            for _ in range(_TRAINING_STEPS):
                edges.append(to_edges @ nodes[-1])
                nodes.append(to_nodes @ edges[-1])
            return compute_label_loss(torch.stack(edges), n_labels) + compute_label_loss(
                torch.stack(nodes[1:]), n_labels
            )

        def has_converged(history: TrainingHistory) -> bool:
            losses = np.array(history.losses[-_CONVERGENCE_EPOCHS - 1 :])
            has_full_window = history.n_steps >= self.min_iter + _CONVERGENCE_EPOCHS
            return has_full_window and bool((np.abs(np.diff(losses)) < self.tol * np.abs(losses[:-1])).all())

        self._train(
            model,
            compute_loss,
            torch.optim.Adam(model.parameters(), lr=0.01, fused=True),
            [incidence],
            rng,
            time_fraction=1 / len(_LABEL_COUNTS),
            description=f"Training with {n_labels} labels",
            clip=1.0,
            validate=lambda history: history.losses[-1],
            stop=has_converged,
            min_iter=self.min_iter,
            mixed=False,
        )
        with torch.no_grad(), seed_torch(rng, device):
            current = sample_labels()
            total = torch.zeros_like(current)
            for _ in range(_INFERENCE_STEPS):
                current = to_nodes @ (to_edges @ current)
                total += current
        return np.asarray((total / _INFERENCE_STEPS).view(shape).mT.flatten(1)[:, : self.n_components].cpu())


def compute_label_loss(labels: Tensor, n_labels: int) -> Tensor:
    """Return the rows' entropy, less that of their mean, plus a loss for labels that coincide.

    ``labels`` has the shape (matrices, rows, labels × blocks). Matrices are summed and blocks averaged.
    """
    n_blocks = labels.shape[2] // n_labels
    entropy = _compute_entropy(labels) / labels.shape[1] - _compute_entropy(labels.mean(dim=1))
    # One large product, of which only the diagonal blocks are kept, is quicker than many tiny ones.
    gram = (labels.mT @ labels).view(-1, n_labels, n_blocks, n_labels, n_blocks).diagonal(dim1=2, dim2=4)
    scales = (gram.diagonal(dim1=1, dim2=2).mT + 1e-20).rsqrt()
    cosines = gram * scales[:, :, None] * scales[:, None]
    return (entropy - cosines.log_softmax(dim=2).diagonal(dim1=1, dim2=2).sum() / n_labels) / n_blocks


def _compute_entropy(probabilities: Tensor) -> Tensor:
    """Return the total of -p log p, written as p - p (1 + log p) so that its gradient needs no more work."""
    slope = (probabilities.detach() + 1e-10).log_().add_(1)
    return probabilities.detach().sum() - (probabilities * slope).sum()
