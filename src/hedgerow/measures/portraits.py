"""The hyperedge portrait (Agostinelli, Mancastroppa and Barrat, 2025)."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.breadth_first_search import CLASS, COUNT, DISTANCE, SOURCE, count_by_distance
from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.transforms import filter_edges
from hedgerow.measures.estimates import BUDGET, run_within_budget


@dataclass(frozen=True)
class Portrait(HTMLReprMixin):
    """B[s, t, l, k]: the number of edges of size s with exactly k edges of size t at distance l.

    Distances are in the line graph, and s and t range from 2 to ``max_size``. As published, edges of one member
    are recorded under ``max_size``, and the cells with k = 0 count.

    Parameters
    ----------
    cells : ndarray of shape (n_cells, 4)
        The rows (s, t, l, k) with k > 0 and B > 0. `empty_cells` gives those with k = 0.
    counts : ndarray of shape (n_cells,)
        B of each row.
    sources : ndarray of int
        For each size, the number of edges from which a search started.
    max_distance : int
        The largest l.
    exact : bool
        Whether a search started from every edge.
    """

    cells: IntArray
    counts: IntArray
    sources: IntArray
    max_distance: int
    exact: bool

    @property
    def max_size(self) -> int:
        """The largest size, and at least 2."""
        return len(self.sources) - 1

    @property
    def total(self) -> int:
        """The sum of B over all cells."""
        return int(self.sources.sum()) * (self.max_size - 1) * (self.max_distance + 1)

    def empty_cells(self, sizes: IntArray, targets: IntArray, max_distance: int) -> IntArray:
        """Compute the cells with k = 0.

        Parameters
        ----------
        sizes : ndarray of int
            The values of s, ascending.
        targets : ndarray of int
            The values of t, ascending.
        max_distance : int
            The largest l.

        Returns
        -------
        ndarray of shape (len(sizes), len(targets), max_distance + 1)
            B[s, t, l, 0].
        """
        counts = np.empty((len(sizes), len(targets), max_distance + 1), dtype=np.int64)
        counts[:] = self.sources[sizes, None, None]
        s, t, distance, _ = self.cells.T
        is_selected = np.isin(s, sizes) & np.isin(t, targets) & (distance <= max_distance)
        indices = (
            np.searchsorted(sizes, s[is_selected]),
            np.searchsorted(targets, t[is_selected]),
            distance[is_selected],
        )
        np.subtract.at(counts, indices, self.counts[is_selected])
        return counts

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            The fields by name, with lists for arrays.
        """
        return {name: np.asarray(value).tolist() for name, value in asdict(self).items()}

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            ``size``, ``target_size``, ``distance``, ``k`` and ``count`` for each row of ``cells``.
        """
        return pl.DataFrame(
            np.column_stack([self.cells, self.counts]),
            ["size", "target_size", "distance", "k", "count"],
            orient="row",
        )


@declare_used_fields()
def portrait(H: Hypergraph, *, budget: float = BUDGET / 2) -> Portrait:
    """Compute the hyperedge portrait, in O(edges · incidences / 64).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    budget : float, default=5e9
        The number of steps, of about a nanosecond each, above which the result is estimated from a sample.

    Returns
    -------
    Portrait
        The portrait, from every edge or from a sample.

    Examples
    --------
    >>> portrait(Hypergraph.from_edges([[1, 2], [2, 3]])).cells.tolist()
    [[2, 2, 0, 1], [2, 2, 1, 1]]
    """
    H = filter_edges(H, min_size=1)
    max_size = int(H.sizes.max(initial=2))
    recorded_sizes = np.where(H.sizes == 1, max_size, H.sizes)
    sizes, classes = np.unique(recorded_sizes, return_inverse=True)
    shape = (len(sizes), len(sizes), H.n_edges + 1)
    result = run_within_budget(_count_cells, H.n_edges, H, classes, shape, budget=budget)
    keys, inverse = np.unique(np.concatenate([keys for keys, _ in result.chunks]), return_inverse=True)
    counts = np.bincount(inverse, np.concatenate([counts for _, counts in result.chunks])).astype(np.int64)
    distance, cell_keys = np.divmod(keys, max(int(np.prod(shape)), 1))
    s, t, k = np.unravel_index(cell_keys, shape)
    sources = np.bincount(recorded_sizes[result.sources], minlength=max_size + 1)
    cells = np.column_stack([sizes[s], sizes[t], distance, k])
    return Portrait(cells, counts, sources, int(distance.max(initial=0)), result.is_exact)


def _count_cells(
    sources: IntArray, H: Hypergraph, classes: IntArray, shape: tuple[int, int, int]
) -> tuple[tuple[IntArray, IntArray], int]:
    records, steps = count_by_distance(sources, H.indptr, H.members, *H.by_node, classes, H.n_edges)
    keys = (records[:, DISTANCE] * shape[0] + classes[records[:, SOURCE]]) * shape[1] + records[:, CLASS]
    return np.unique(keys * shape[2] + records[:, COUNT], return_counts=True), steps
