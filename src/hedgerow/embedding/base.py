"""The base class of node embeddings."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import FloatArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.estimator import Estimator
from hedgerow.core.features import check_features
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import is_nested_method, warn_ignored_fields
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.progress import logger
from hedgerow.core.transforms import bare, take_edges

NOISE_MESSAGE = "The features are left out: they look like random noise."

MAX_FEATURE_CELLS = 500_000_000
"""Limit on nodes times features for a method that makes the features dense: 2 GB a copy."""

MAX_COMPARISONS = 50_000_000_000
"""Limit on the pairs that a method compares in one epoch: minutes of work on a CPU, and there are hundreds."""


@dataclass(kw_only=True, eq=False)
class Embedding(Estimator, ABC):
    """Base class of the estimators that give each node a vector.

    Parameters
    ----------
    n_components : int, default=128
        Length of each vector.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_nodes, n_components)
        The vectors as float32, in node order.
    """

    needs_features: ClassVar[bool] = False
    uses_features: ClassVar[bool] = True
    used_fields: ClassVar[tuple[str, ...]] = ()
    """The weights and directions that the method uses. `fit` warns about any others in the data."""

    n_components: int = 128
    random_state: RandomStateLike = None
    embedding_: FloatArray = field(init=False, repr=False)

    def fit(self, H: Hypergraph, X: Any = None) -> Self:
        """Learn the vectors.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph.
        X : array-like or sparse array of shape (n_nodes, n_features), optional
            Node features in node order. A mapping or an indexed frame is aligned by node id.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If `H` has no edges, if `X` is invalid, or if the method needs features and `X` is None.
        LimitError
            If the data is too large for the method.
        """
        name = type(self).__name__
        check_range("n_components", self.n_components, 1)
        H.require_edges(name)
        if X is None and self.needs_features:
            raise InputError(
                t"{name} needs node features. Give them as {Argument('X')}, or use the default method."
            )
        if X is not None and not self.uses_features:
            logger.info("%s does not use features.", name)
        features = None if X is None else check_features(X, H)
        self._has_features = X is not None and self.uses_features
        with warn_ignored_fields(H, name, self.used_fields):
            vectors = self._compute_embedding(H, features, np.random.default_rng(self.random_state))
        self.embedding_ = np.ascontiguousarray(vectors, dtype=np.float32)
        if X is not None and self.uses_features and not self._has_features and not is_nested_method.get():
            logger.warning(NOISE_MESSAGE)
        return self

    def fit_transform(self, H: Hypergraph, X: Any = None) -> FloatArray:
        """Call `fit` and return ``embedding_``.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph.
        X : array-like or sparse array of shape (n_nodes, n_features), optional
            Node features in node order. A mapping or an indexed frame is aligned by node id.

        Returns
        -------
        ndarray of shape (n_nodes, n_components)
        """
        return self.fit(H, X).embedding_

    def to_frame(self, H: Hypergraph) -> pl.DataFrame:
        """Return a row for each node.

        Parameters
        ----------
        H : Hypergraph
            The fitted hypergraph.

        Returns
        -------
        polars.DataFrame
            The columns ``node``, ``x0``, ``x1`` and so on.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        return H.node_frame(x=self.embedding_)

    def to_edge_frame(self, H: Hypergraph) -> pl.DataFrame:
        """Return a row for each edge, with the mean of its members' vectors.

        Parameters
        ----------
        H : Hypergraph
            The fitted hypergraph.

        Returns
        -------
        polars.DataFrame
            The columns ``edge``, for `HyperFuse` also ``utility``, and then ``x0``, ``x1`` and so on.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        return H.edge_frame(**self._get_edge_columns(), x=edge_vectors(H, self.embedding_))

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow embed`` prints as JSON.

        Returns
        -------
        dict
            The numbers of ``nodes`` and ``dimensions``, and whether ``features`` were used.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        n_nodes, n_dimensions = self.embedding_.shape
        return {"nodes": n_nodes, "dimensions": n_dimensions, "features": self._has_features}

    def _get_edge_columns(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def _compute_embedding(self, H: Hypergraph, X: Any, rng: np.random.Generator) -> FloatArray:
        """Return the vectors, given features that have been checked."""


def edge_vectors(H: Hypergraph, vectors: FloatArray) -> FloatArray:
    """Return the mean of its members' vectors for each edge, and zeros for an empty one.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    vectors : ndarray of shape (n_nodes, n_components)
        The nodes' vectors.

    Returns
    -------
    ndarray of shape (n_edges, n_components)

    Examples
    --------
    >>> edge_vectors(Hypergraph.from_edges([["a", "b"], []]), np.array([[1.0], [2.0]])).tolist()
    [[1.5], [0.0]]
    """
    return np.asarray(H.matrix(safe_divide(1.0, H.sizes)[H.owners]).T @ vectors, dtype=np.float32)


def select_unweighted_edges(H: Hypergraph, method: str) -> Hypergraph:
    """Return all the nodes and the edges of two members or more, without weights or attributes."""
    H.require_edges(method, 2)
    return take_edges(bare(H), H.sizes >= 2)


def check_feature_cells(X: Any, method: str) -> None:
    """Raise `LimitError` if `X` is too large for a method that makes it dense."""
    hint = "Keep fewer features, or use the default method."
    check_limit(f"feature cells for {method}", X.shape[0] * X.shape[1], MAX_FEATURE_CELLS, hint)


def check_comparisons(count: int, method: str) -> None:
    """Raise `LimitError` if a method would compare too many pairs."""
    check_limit(f"comparisons for {method}", count, MAX_COMPARISONS, "Use the default method.")
