"""The behavior that the clustering estimators share."""

from abc import ABC, abstractmethod
from typing import Any, Self

from hedgerow.communities.labels import count_clusters
from hedgerow.communities.significance import NO_STRUCTURE_MESSAGE
from hedgerow.core.array_types import IntArray
from hedgerow.core.estimator import Estimator
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import is_nested_method, warn_ignored_fields
from hedgerow.core.runtime.progress import logger


class Clusterer(Estimator, ABC):
    """Base class of the estimators that partition the nodes."""

    labels_: IntArray
    n_clusters_: int
    has_structure_: bool | None

    @property
    def _used_fields(self) -> tuple[str, ...]:
        return ("edge_weights",)

    @abstractmethod
    def _fit(self, H: Hypergraph) -> None:
        """Set ``labels_``, ``has_structure_`` and the subclass's own learned attributes."""

    def _count_clusters(self) -> int:
        return count_clusters(self.labels_)

    def fit(self, H: Hypergraph) -> Self:
        """Find the communities, and log a warning if they are not significant.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph to cluster.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a parameter is invalid, or no edge of positive weight has two members.
        """
        with warn_ignored_fields(H, type(self).__name__, self._used_fields):
            self._fit(H)
        self.n_clusters_ = self._count_clusters()
        if self.has_structure_ is False and not is_nested_method.get():
            logger.warning(NO_STRUCTURE_MESSAGE)
        return self

    def fit_predict(self, H: Hypergraph) -> IntArray:
        """Call `fit`, and return ``labels_``.

        Parameters
        ----------
        H : Hypergraph
            The hypergraph to cluster.

        Returns
        -------
        ndarray of shape (n_nodes,)
            The cluster of each node. Cluster 0 is the largest.
        """
        return self.fit(H).labels_

    def to_dict(self) -> dict[str, Any]:
        """Summarize the fit.

        Returns
        -------
        dict
            ``has_structure`` and ``clusters``, their number.
        """
        return {"has_structure": self.has_structure_, "clusters": self.n_clusters_}
