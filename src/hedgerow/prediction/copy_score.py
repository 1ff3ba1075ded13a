"""The copy model as a predictor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.operators import weights
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import take_edges
from hedgerow.generators import CopyModel
from hedgerow.prediction.base import Predictor

_BLOCK_EDGES = 2_000
"""Candidates in one parallel task."""


@dataclass(kw_only=True, eq=False)
class CopyScore(Predictor):
    """The log probability that an edge is the very next one, under a fitted `hedgerow.generators.CopyModel`.

    A candidate costs the sum of its members' degrees. Small edges are far likelier, so compare scores within a size.

    Parameters
    ----------
    recency : float, "auto" or None, default="auto"
        That of the copy model. It applies only if there are times.
    pool_size : int, default=20000
        Maximum number of candidates that `top` ranks.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    model_ : hedgerow.generators.CopyModel
        The fitted model.
    """

    pool_size: int = 20_000
    recency: float | Literal["auto"] | None = "auto"

    def _fit(self, rng: np.random.Generator) -> None:
        index = self.past
        self.model_ = CopyModel(recency=self.recency if index.timed else None, random_state=rng).fit(index.H)
        ages = np.arange(index.H.n_edges)[::-1]
        decayed = weights(index.H) * np.exp(-ages / self.model_.memory_)
        total = max(float(decayed.sum()), 1e-300)
        self._seed_probabilities = np.bincount(index.unique_edge_indices, decayed) / total

    def _score(self, edges: Hypergraph) -> FloatArray:
        indices = np.arange(edges.n_edges)
        blocks = [
            take_edges(edges, indices[start : start + _BLOCK_EDGES]) for start in indices[::_BLOCK_EDGES]
        ]
        history = (self.past.unique_edges, self._seed_probabilities)
        return np.concatenate(parallel_map(self.model_.log_chances, blocks, *history))
