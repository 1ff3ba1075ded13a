"""Hypergraph neural networks as classifiers, with the settings of the AllSet benchmark."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from hedgerow.classification.base import Classifier, Scorer, ensure_features
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.features import scale_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.learning.cross_validation import mask_labels, split_validation_set
from hedgerow.neural import SparseMatrix, TrainableMixin, choose_device, networks, seed_torch, to_device


@dataclass(kw_only=True, eq=False)
class Network(Classifier, TrainableMixin):
    """Base class of two-layer networks that train on the full hypergraph. Ignores weights.

    Each node gets a self-loop if it lacks one. An epoch costs O(incidences × width + n × width²).
    """

    architecture: ClassVar[Any]
    _is_sequential: ClassVar[bool] = True

    width: int = 64
    max_iter: int = 500
    validation: IntArray | None = None
    scale: bool = True

    def _make_optimizer(self, model: Any) -> torch.optim.Optimizer:
        return torch.optim.Adam(model.parameters(), lr=0.001, fused=True)

    def _build_scorers(self, H: Hypergraph, X: Any, n_classes: int, rng: np.random.Generator) -> list[Scorer]:
        check_range("width", self.width, 1)
        device = choose_device(self.device)
        X = scale_features(X) if self.scale and X is not None else ensure_features(H, X, rng)
        incidence = SparseMatrix.from_scipy(networks.build_looped_incidence(H), device)
        inputs = (to_device(X, device), incidence)

        def score_nodes(codes: IntArray, nodes: IntArray) -> list[FloatArray]:
            validation_indices = self._select_validation_nodes(codes, rng)
            train_indices = np.flatnonzero(mask_labels(codes, validation_indices) >= 0)
            if not len(train_indices):
                raise InputError(
                    t"{Argument('validation')} holds every labelled node. Leave some to train on."
                )
            targets, train_nodes, validation_nodes = (
                torch.tensor(array, device=device) for array in (codes, train_indices, validation_indices)
            )
            with seed_torch(rng):
                model: nn.Module = self.architecture(X.shape[1], self.width, n_classes).to(device)

            def compute_loss(step: int, rng: np.random.Generator) -> torch.Tensor:
                return functional.cross_entropy(
                    model(*inputs).index_select(0, train_nodes), targets[train_nodes]
                )

            def count_errors(_: object) -> float:
                return float(
                    (model(*inputs)[validation_nodes].argmax(dim=1) != targets[validation_nodes]).sum()
                )

            data = [H.incidence, X, codes, validation_indices]
            self._train(
                model,
                compute_loss,
                self._make_optimizer(model),
                data,
                rng,
                validate=count_errors if len(validation_indices) else None,
            )
            with torch.no_grad():
                return [model(*inputs).softmax(dim=1).cpu().numpy()[nodes]]

        return [score_nodes]

    def _select_validation_nodes(self, codes: IntArray, rng: np.random.Generator) -> IntArray:
        if self.validation is not None:
            indices = np.arange(len(codes))[self.validation]
            return indices[codes[indices] >= 0]
        return split_validation_set(codes, 5, rng)


class HGNN(Network):
    """Hypergraph convolution: the mean over members, and then over edges.

    Two layers, trained on the full hypergraph with self-loops. Ignores weights. Needs the ``neural`` extra.
    An epoch costs O(incidences × width + n × width²).

    Parameters
    ----------
    width : int, default=64
        Width of the hidden layer.
    max_iter : int, default=500
        Number of epochs.
    validation : array-like of int, optional
        Indices of labelled nodes that are not trained on, but select the epoch whose weights are kept.
        Default: a fifth of each class, rounded down.
    scale : bool, default=True
        Whether to standardise the features. The published benchmark does not.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Feng et al. (2019), *Hypergraph Neural Networks*.
    """

    architecture = networks.HGNN


class HNHN(Network):
    """Hypergraph convolution with a nonlinearity on both edges and nodes.

    Two layers, trained on the full hypergraph with self-loops. Ignores weights. Needs the ``neural`` extra.
    An epoch costs O(incidences × width + n × width²).

    Parameters
    ----------
    width : int, default=64
        Width of the hidden layer.
    max_iter : int, default=500
        Number of epochs.
    validation : array-like of int, optional
        Indices of labelled nodes that are not trained on, but select the epoch whose weights are kept.
        Default: a fifth of each class, rounded down.
    scale : bool, default=True
        Whether to standardise the features. The published benchmark does not.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Dong, Sawin and Bengio (2020), *HNHN: Hypergraph Networks with Hyperedge Neurons*.
    """

    architecture = networks.HNHN


class UniGCNII(Network):
    """Hypergraph convolution with initial residuals and identity mappings.

    Two layers, trained on the full hypergraph with self-loops. Ignores weights. Needs the ``neural`` extra.
    An epoch costs O(incidences × width + n × width²).

    Parameters
    ----------
    width : int, default=64
        Width of the hidden layer.
    max_iter : int, default=500
        Number of epochs.
    validation : array-like of int, optional
        Indices of labelled nodes that are not trained on, but select the epoch whose weights are kept.
        Default: a fifth of each class, rounded down.
    scale : bool, default=True
        Whether to standardise the features. The published benchmark does not.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Huang and Yang (2021), *UniGNN: a Unified Framework for Graph and Hypergraph Neural Networks*.
    """

    architecture = networks.UniGCNII

    def _make_optimizer(self, model: Any) -> torch.optim.Optimizer:
        outer_parameters = [*model.first.parameters(), *model.head.parameters()]
        parameter_groups = [
            {"params": model.layers.parameters(), "weight_decay": 0.01},
            {"params": outer_parameters},
        ]
        return torch.optim.Adam(parameter_groups, lr=0.01, weight_decay=5e-4, fused=True)


class AllSet(Network):
    """The AllSetTransformer: attention over members, and then over edges.

    Two layers, trained on the full hypergraph with self-loops. Ignores weights. Needs the ``neural`` extra.
    An epoch costs O(incidences × width + n × width²).

    Parameters
    ----------
    width : int, default=64
        Width of the hidden layer.
    max_iter : int, default=500
        Number of epochs.
    validation : array-like of int, optional
        Indices of labelled nodes that are not trained on, but select the epoch whose weights are kept.
        Default: a fifth of each class, rounded down.
    scale : bool, default=True
        Whether to standardise the features. The published benchmark does not.
    device : {"auto", "cpu", "cuda"}, default="auto"
        The PyTorch device.
    minutes : float, optional
        Time budget of training.
    checkpoint : str or os.PathLike, optional
        Directory for checkpoints. An identical call resumes from it.
    cross_validate : bool, default=False
        Whether to also predict each given label out of fold, and to calibrate the confidences on the outcome.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    References
    ----------
    Chien, Pan, Peng and Milenkovic (2022), *You are AllSet*.
    """

    architecture = networks.AllSet
