"""The edges whose members least belong together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import average_rows, safe_divide
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import take_edges
from hedgerow.patterns.kernels.member_fit import compute_member_fits
from hedgerow.patterns.strata import count_distinct_edges
from hedgerow.patterns.tables import SUMMARY_ROWS, format_members

MAX_COUNTED_SIZE = 2_000
"""A larger edge is scored, but its pairs are not counted."""

_MIN_STRATUM_EDGES = 30
_MIN_DEVIATION = 1e-9
_TASK_COUNT = 16


@dataclass(frozen=True, eq=False)
class Outliers(HTMLReprMixin):
    """The result of `find_outliers`, by decreasing score.

    Parameters
    ----------
    edges : Hypergraph
        The data's edges of two or more members.
    scores : ndarray of float
        By how many standard deviations each edge's members fit worse than in other edges of its size.
    nodes : ndarray of int
        The index of the member that fits each edge worst.
    """

    edges: Hypergraph
    scores: FloatArray
    nodes: IntArray

    def to_frame(self, *, max_rows: int | None = None) -> pl.DataFrame:
        """Return a row for each edge.

        Parameters
        ----------
        max_rows : int, optional
            The most rows. Default: all.

        Returns
        -------
        polars.DataFrame
            The columns ``edge``, ``score``, ``members`` (joined by ``;``) and ``node``.
        """
        rows = np.arange(len(self.scores))[:max_rows]
        edges = take_edges(self.edges, rows)
        return edges.edge_frame(score=self.scores[rows]).with_columns(
            format_members("members", edges), edges.node_frame()["node"].gather(self.nodes[rows])
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow outliers`` prints as JSON.

        Returns
        -------
        dict
            The number of scored edges, and the first 20 rows.
        """
        return {"groups": len(self.scores), "best": self.to_frame(max_rows=SUMMARY_ROWS).to_dicts()}


@declare_used_fields()
def find_outliers(H: Hypergraph) -> Outliers:
    """Rank the edges by how little their members belong together, given their size.

    A member's fit is its mean log lift with the other members, counted without the edge itself. An edge's score
    averages its mean fit and its worst fit, and is standardized among the edges of its size. Costs O(Σ size²),
    but the pairs of an edge of more than 2,000 members are not counted.

    Parameters
    ----------
    H : Hypergraph
        The data. Duplicate edges count; weights do not. Edges of fewer than two members are left out.

    Returns
    -------
    Outliers

    Raises
    ------
    InputError
        If no edge has two members.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["x", "y", "z"]] * 5 + [["a", "b", "z"]])
    >>> find_outliers(H).to_frame().select("edge", "node").row(0)
    (10, 'z')
    """
    H.require_edges("Finding outliers", min_size=2)
    H = take_edges(H, H.sizes > 1)
    distinct, multiplicities = count_distinct_edges(H)
    fits = _compute_fits(distinct, multiplicities * (distinct.sizes <= MAX_COUNTED_SIZE))
    worst_incidences = np.lexsort((distinct.degrees[distinct.members], fits, distinct.owners))[
        distinct.indptr[:-1]
    ]
    misfits = -(average_rows(fits, distinct.indptr) + fits[worst_incidences]) / 2
    distinct_indices = np.unique(find_first_occurrences(H), return_inverse=True)[1]
    scores = _standardize_by_size(misfits, distinct.sizes)[distinct_indices]
    order = np.argsort(-scores, kind="stable")
    return Outliers(
        take_edges(H, order), scores[order], distinct.members[worst_incidences][distinct_indices[order]]
    )


def _compute_fits(edges: Hypergraph, multiplicities: IntArray) -> FloatArray:
    """Return the fit of each incidence."""
    strengths = np.bincount(edges.members, (multiplicities * (edges.sizes - 1))[edges.owners], edges.n_nodes)
    node_indptr, node_edges = edges.by_node
    boundaries = np.searchsorted(node_indptr, np.arange(1, _TASK_COUNT) * edges.n_incidences // _TASK_COUNT)
    tasks = np.split(np.arange(edges.n_nodes), boundaries)
    shared = edges.indptr, edges.members, node_indptr, node_edges, multiplicities, strengths
    fits = np.empty(edges.n_incidences)
    fits[np.argsort(edges.members, kind="stable")] = np.concatenate(
        parallel_map(compute_member_fits, tasks, *shared, description="Scoring members")
    )
    return fits


def _standardize_by_size(values: FloatArray, sizes: IntArray) -> FloatArray:
    """Return z-scores within strata of sizes. From the largest size down, sizes are pooled to 30 edges or more."""
    size_counts = np.bincount(sizes)
    size_strata = np.zeros(len(size_counts), np.int64)
    stratum = edge_count = 0
    remaining_count = len(sizes)
    for size in np.flatnonzero(size_counts)[::-1]:
        if min(edge_count, remaining_count) >= _MIN_STRATUM_EDGES:
            stratum += 1
            edge_count = 0
        size_strata[size] = stratum
        edge_count += size_counts[size]
        remaining_count -= size_counts[size]
    strata = size_strata[sizes]
    counts = np.bincount(strata)
    residuals = values - (np.bincount(strata, values) / counts)[strata]
    deviations = np.sqrt(np.bincount(strata, residuals**2) / counts)
    return safe_divide(residuals, np.where(deviations > _MIN_DEVIATION, deviations, 0)[strata])
