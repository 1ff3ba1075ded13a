"""Whether the innermost hyper-core is deeper than that of shuffled data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow import ranking
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import Array, IntArray, RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.result_frames import build_frame
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import drop_repeats, filter_edges

_SAMPLE_BUDGET_INCIDENCES = 200_000
_MAX_SAMPLES = 19
_MIN_DEPTH_RATIO = 1.1
_MAX_CORE_FRACTION = 0.9


@dataclass(frozen=True, eq=False)
class CoreContrast(HTMLReprMixin):
    """The result of `compare_core_depths`.

    Parameters
    ----------
    node_ids : ndarray
        The ids of the nodes.
    depths : ndarray of int
        Each node's hyper-core number.
    shuffled_depths : ndarray of int
        The same, in the shuffle with the deepest core.
    """

    node_ids: Array
    depths: IntArray
    shuffled_depths: IntArray

    @property
    def core(self) -> IntArray:
        """The indices of the nodes of maximum depth."""
        return np.flatnonzero(self.depths == self.depths.max())

    @property
    def has_core(self) -> bool:
        """Whether ``core`` is a tenth deeper than that of every shuffle, and omits a tenth of the nodes."""
        is_deeper = self.depths.max() >= max(_MIN_DEPTH_RATIO * self.shuffled_depths.max(), 2)
        return bool(is_deeper and len(self.core) <= _MAX_CORE_FRACTION * len(self.depths))

    def to_frame(self) -> pl.DataFrame:
        """Return the columns ``node`` and ``depth``."""
        return build_frame("node", self.node_ids, {"depth": self.depths})

    def to_dict(self) -> dict[str, Any]:
        """Return ``has_core``, ``depth``, ``shuffled_depth``, and ``core``: the ids of its nodes."""
        return {
            "has_core": self.has_core,
            "depth": int(self.depths.max()),
            "shuffled_depth": int(self.shuffled_depths.max()),
            "core": self.node_ids[self.core].tolist(),
        }


@declare_used_fields()
def compare_core_depths(H: Hypergraph, *, random_state: RandomStateLike = 0) -> CoreContrast:
    """Compare the hyper-cores of the distinct edges with those of up to 19 degree-preserving shuffles.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    random_state : int or numpy.random.Generator, default=0
        Seed of the shuffles.

    Returns
    -------
    CoreContrast

    Raises
    ------
    InputError
        If no edge has two members.
    """
    H.require_edges("Looking for a core", min_size=2)
    H = drop_repeats(filter_edges(H, min_size=2))
    n_samples = int(np.clip(_SAMPLE_BUDGET_INCIDENCES // H.n_incidences, 1, _MAX_SAMPLES))
    samples = (
        ranking.hypercore_numbers(shuffle(H, steps=3 * H.n_edges, random_state=rng))
        for rng in np.random.default_rng(random_state).spawn(n_samples)
    )
    return CoreContrast(H.node_ids, ranking.hypercore_numbers(H), max(samples, key=np.max))
