"""Frequent itemsets."""

import math
from functools import cached_property
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import IntArray
from hedgerow.core.errors import LimitError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.io.optional_imports import import_library
from hedgerow.patterns.kernels.itemsets import build_node_bitsets, list_members, mine_subtrees
from hedgerow.patterns.kernels.ranked_edges import RankedEdges, rank_edges, select_frequent_nodes
from hedgerow.patterns.tables import SUMMARY_ROWS, format_members

MAX_ITEMSETS = 10_000_000
"""The default limit on the number of itemsets."""

_DEFAULT_MIN_SUPPORT = 0.001
_MAX_TASKS = 32
_INCIDENCES_PER_TASK = 10_000


class Itemsets(HTMLReprMixin):
    """The result of `mine_itemsets`. Members are listed on first use of `sets` or of a frame.

    Parameters
    ----------
    H : Hypergraph
        The data.
    min_count : int
        The fewest edges that hold an itemset.
    nodes : ndarray of int
        The frequent nodes.
    trees : ndarray of shape (n_itemsets, 4)
        For each itemset: the row of the itemset that it extends, the added index into `nodes`, its count and its size.

    Attributes
    ----------
    counts, sizes : ndarray of int
        For each itemset, the number of edges that hold it and the number of its members, in the order of `sets`.
    n_edges : int
        The number of edges of the data, which divides a count to give a support.
    """

    def __init__(self, H: Hypergraph, min_count: int, nodes: IntArray, trees: IntArray) -> None:
        self.min_count = min_count
        self.n_edges = H.n_edges
        self.counts = trees[:, 2].astype(np.int64)
        self.sizes = trees[:, 3]
        self._node_ids = H.node_ids
        self._nodes = nodes
        self._trees = trees

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def sets(self) -> Hypergraph:
        """One edge for each itemset, on the data's nodes."""
        return self._build_sets(np.arange(len(self)))

    def to_frame(self, *, max_rows: int | None = None) -> pl.DataFrame:
        """Return a row for each itemset, by decreasing count.

        Parameters
        ----------
        max_rows : int, optional
            The most rows. Default: all.

        Returns
        -------
        polars.DataFrame
            The columns ``members`` (joined by ``;``), ``size`` and ``count``.
        """
        rows = np.lexsort((self.sizes, -self.counts))[:max_rows]
        sets = self._build_sets(rows)
        return pl.DataFrame(
            {"members": format_members("members", sets), "size": sets.sizes, "count": self.counts[rows]}
        )

    def to_mlxtend(self) -> Any:
        """Return the frame that mlxtend's ``fpgrowth`` returns and its ``association_rules`` takes. Requires pandas.

        Returns
        -------
        pandas.DataFrame
            The columns ``support`` and ``itemsets``, which holds frozensets of ids.
        """
        pandas = import_library("pandas")
        itemsets = list(map(frozenset, self.sets.to_edges()))
        return pandas.DataFrame({"support": self.counts / self.n_edges, "itemsets": itemsets})

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow patterns --all`` prints as JSON.

        Returns
        -------
        dict
            The number of itemsets, `min_count` and the first 20 rows.
        """
        best = self.to_frame(max_rows=SUMMARY_ROWS).to_dicts()
        return {"itemsets": len(self), "min_count": self.min_count, "best": best}

    def _build_sets(self, rows: IntArray) -> Hypergraph:
        indptr = build_indptr(self.sizes[rows])
        members = list_members(self._trees, self._nodes, rows, indptr)
        return Hypergraph(indptr, members, self._node_ids, np.arange(len(rows)))


@declare_used_fields()
def mine_itemsets(
    H: Hypergraph,
    min_count: int | None = None,
    *,
    max_length: int | None = None,
    max_itemsets: int = MAX_ITEMSETS,
) -> Itemsets:
    """Find every node set, singletons included, that lies in at least `min_count` edges.

    Parameters
    ----------
    H : Hypergraph
        The data. Duplicate edges count; weights do not.
    min_count : int, optional
        The fewest edges that must hold an itemset. Default: 0.1% of the edges, and at least 2.
    max_length : int, optional
        The most members of an itemset. Default: no limit.
    max_itemsets : int, default=10000000
        The limit on the result, which takes about 40 bytes an itemset.

    Returns
    -------
    Itemsets

    Raises
    ------
    InputError
        If a parameter is out of range.
    LimitError
        If there are more than `max_itemsets` itemsets. An edge of 40 members that repeats has 2^40.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["a", "b", "c"], ["a"]])
    >>> mine_itemsets(H, min_count=2).to_frame().rows()
    [('a', 1, 3), ('b', 1, 2), ('a;b', 2, 2)]
    """
    if min_count is None:
        min_count = max(math.ceil(_DEFAULT_MIN_SUPPORT * H.n_edges), 2)
    check_range("min_count", min_count, 1)
    check_range("max_itemsets", max_itemsets, 1, 2**30)
    if max_length is not None:
        check_range("max_length", max_length, 1)
    min_count = math.ceil(min_count)
    nodes = select_frequent_nodes(H.degrees, min_count)
    ranked = rank_edges(H.indptr, H.members, H.degrees, nodes)
    trees = _mine_within_limit(ranked, min_count, max_length or H.n_nodes, int(max_itemsets))
    return Itemsets(H, min_count, nodes, trees)


def _mine_within_limit(ranked: RankedEdges, min_count: int, max_length: int, max_itemsets: int) -> IntArray:
    """Run the tasks on equal shares of the limit, and repeat those that overflow on shares of what is left.

    So the tasks together never hold more than `max_itemsets` rows, wherever they run.
    """
    node_count = len(ranked.node_indptr) - 1
    task_count = min(_MAX_TASKS, len(ranked.edges) // _INCIDENCES_PER_TASK + 1)
    node_bitsets = build_node_bitsets(ranked)
    pending = list(range(task_count))
    results: dict[int, IntArray] = {}
    while pending:
        capacity = (max_itemsets - sum(map(len, results.values()))) // len(pending)
        tasks = [np.arange(task, node_count, task_count) for task in pending]
        outcomes = parallel_map(
            mine_subtrees,
            tasks,
            ranked,
            node_bitsets,
            min_count,
            max_length,
            capacity,
            description="Mining itemsets",
        )
        finished = {task: rows for task, (rows, fits) in zip(pending, outcomes, strict=True) if fits}
        if not finished:
            raise LimitError(
                t"More than {max_itemsets:,} itemsets have {Argument('min_count', min_count)}. "
                t"Raise it, set {Argument('max_length')}, or list only the significant patterns."
            )
        results |= finished
        pending = [task for task in pending if task not in finished]
    parts = [results[task] for task in range(task_count)]
    trees = np.concatenate(parts)
    row_counts = np.array(list(map(len, parts)))
    # A singleton's parent is never read, so it can be shifted with the others.
    trees[:, 0] += np.repeat(build_indptr(row_counts)[:-1].astype(np.int32), row_counts)
    return trees
