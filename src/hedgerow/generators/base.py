"""The base class of generators, and the relabeling of samples."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import check_range
from hedgerow.core.estimator import Estimator
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import take_edges
from hedgerow.generators.result import SampleSummary, compute_mean_copy_share


@dataclass(kw_only=True, eq=False)
class Generator(Estimator, ABC):
    """Base class of models that are fitted to one hypergraph and then draw similar ones.

    A subclass implements ``_fit`` and ``_sample``. Unless it says otherwise it ignores weights, times, attributes
    and directions, and its samples have none. A sample lists its nodes sorted by id and, unless the model grows it
    edge by edge, its edges in random order: the input's own orders would reveal its edges.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    """

    random_state: RandomStateLike = None

    renames_nodes: ClassVar[bool] = False
    """Whether a sample can contain real edges under new node ids, which only an alignment would show."""

    _has_arrival_order: ClassVar[bool] = False
    """Whether the order of a sample's edges is an output of the model, and so must be kept."""

    _has_keyed_streams: ClassVar[bool] = True
    """Whether the random streams depend on the data. Required if the draws index the data's nodes or edges."""

    def fit(self, H: Hypergraph) -> Self:
        """Learn the model's parameters.

        Parameters
        ----------
        H : Hypergraph
            The real data.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `H` has no edges, or a parameter is invalid.
        LimitError
            If `H` is too large for this model.
        """
        H.require_edges(type(self).__name__)
        with warn_ignored_fields(H, type(self).__name__):
            fit_rng, streams = self._spawn_streams(H if self._has_keyed_streams else None)
            self._fit(H, fit_rng)
        self._streams = streams
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return "_streams" in vars(self)

    def _spawn_streams(self, key: Hypergraph | None = None) -> list[np.random.Generator]:
        """Return separate generators for the fit and for the samples, so a loaded model samples as a fitted one."""
        seed = self.random_state if key is None else _create_keyed_rng(self.random_state, key)
        return np.random.default_rng(seed).spawn(2)

    def sample(self) -> Hypergraph:
        """Draw one hypergraph. Each call gives another.

        Returns
        -------
        Hypergraph

        Raises
        ------
        NotFittedError
            Before `fit`.
        """
        return self.samples(1)[0]

    def samples(self, count: int, *, n_jobs: int | None = None) -> list[Hypergraph]:
        """Draw several hypergraphs in parallel: the same ones as that many calls of `sample`.

        Parameters
        ----------
        count : int
            Number of samples.
        n_jobs : int, optional
            Number of threads. Default: the value set by `hedgerow.workers`.

        Returns
        -------
        list of Hypergraph

        Raises
        ------
        NotFittedError
            Before `fit`.
        """
        check_range("count", count, 1)
        self._check_fitted()
        return parallel_map(
            _draw_sample, self._streams.spawn(count), self, n_jobs=n_jobs, description="Sampling"
        )

    def summarize_samples(
        self, samples: Sequence[Hypergraph], *, real: Hypergraph | None = None
    ) -> SampleSummary:
        """Count the nodes and edges of samples of this model, and their copies of real edges.

        Parameters
        ----------
        samples : sequence of Hypergraph
            At least one sample.
        real : Hypergraph, optional
            The data that the model was fitted to. Without it the copy share is unknown.

        Returns
        -------
        SampleSummary
        """
        copy_share = (
            None if real is None else compute_mean_copy_share(real, samples, aligned=self.renames_nodes)
        )
        first = samples[0]
        return SampleSummary(
            type(self).__name__, len(samples), first.n_nodes, first.n_edges, copy_share, self.renames_nodes
        )

    @abstractmethod
    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        """Set the learned attributes."""

    @abstractmethod
    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        """Draw one hypergraph, without changing the model."""


def _draw_sample(rng: np.random.Generator, model: Generator) -> Hypergraph:
    sample = _sort_nodes(model._sample(rng))
    if model._has_arrival_order:
        return sample
    shuffled = take_edges(sample, rng.permutation(sample.n_edges))
    return shuffled.replace(edge_ids=np.arange(sample.n_edges))


def _sort_nodes(H: Hypergraph) -> Hypergraph:
    """Return H with its nodes, and so the members of each edge, sorted by id."""
    if H.node_ids.dtype == object:
        keys = [(type(node_id).__name__, str(node_id)) for node_id in H.node_ids.tolist()]
        order = np.array(sorted(range(H.n_nodes), key=keys.__getitem__), dtype=np.int64)
    else:
        order = H.node_ids.argsort()
    return Hypergraph.from_positions(H.indptr, order.argsort()[H.members], **H.columns_at("node", order))


def _create_keyed_rng(random_state: RandomStateLike, key: Hypergraph) -> np.random.Generator:
    """Return a generator whose draws can be replayed only with both `random_state` and the edges of `key`."""
    digest = hashlib.sha256(np.random.default_rng(random_state).bytes(32))
    digest.update(key.indptr.tobytes())
    digest.update(key.members.tobytes())
    return np.random.default_rng(int.from_bytes(digest.digest()))


def anonymous(
    H: Hypergraph, *, random_state: RandomStateLike = None, key: Hypergraph | None = None
) -> Hypergraph:
    """Strip everything but the edges, and relabel the nodes ``0..n-1`` at random.

    This hides names, not identities: a node's degree and neighbors can still identify it.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph to relabel.
    random_state : int or numpy.random.Generator, optional
        Seed. The permutation also depends on `key`, so the seed alone does not invert it.
    key : Hypergraph, optional
        The hypergraph that keys the permutation. Default: `H`. With one key and one integer seed, samples that
        have the same nodes get the same permutation.

    Returns
    -------
    Hypergraph
    """
    permutation = _create_keyed_rng(random_state, H if key is None else key).permutation(H.n_nodes)
    return Hypergraph.from_positions(H.indptr, permutation[H.members], np.arange(H.n_nodes))
