"""The level-wise, best-first search for sets that no split explains."""

import math
from collections.abc import Callable
from itertools import count as count_from
from typing import Any, NamedTuple

import numpy as np

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import joined, take_edges
from hedgerow.patterns.kernels.extensions import extend_sets
from hedgerow.patterns.kernels.splits import MAX_LOG_P, StratifiedEdges, evaluate_sets

_TASK_COUNT = 8
_MIN_SETS_PER_TASK = 64

_MIN_PARALLEL_INCIDENCES = 50_000
_MIN_PARALLEL_SETS = 15_000
"""Below both, a stage takes less time than starting the thread pool."""

_ERROR_RATE_DECAY = 0.3
"""Each level gets this fraction of the previous level's share of the error rate. The shares sum to 1."""


class ScoredSets(NamedTuple):
    """Sets of ranks, with the statistics of their best splits."""

    sets: Hypergraph
    counts: IntArray
    expected: FloatArray
    log_p: FloatArray
    edge_hashes: Array
    """Equal for sets that lie in the same edges."""

    def take(self, indices: IntArray) -> ScoredSets:
        """Select sets by index."""
        columns: list[Array] = [column[indices] for column in self[1:]]
        return ScoredSets(take_edges(self.sets, indices), *columns)

    @staticmethod
    def concatenate(parts: list[ScoredSets]) -> ScoredSets:
        """Join the sets of `parts`."""
        sets, *columns = zip(*parts, strict=True)
        return ScoredSets(joined(sets), *map(np.concatenate, columns))

    def drop_duplicates(self) -> ScoredSets:
        """Sort by p-value, and keep the first of each group of equal sets."""
        order = np.argsort(self.log_p, kind="stable")
        first = np.unique(hash_edges(self.sets)[order], return_index=True)[1]
        return self.take(order[np.sort(first)])


class PatternSearch:
    """A search whose every stage takes at most half of the remaining steps, and starts with the lowest p-values.

    The correction for multiple tests counts every set that the search could have reached, so stopping early loses
    patterns but never adds a false one.
    """

    def __init__(self, data: StratifiedEdges, min_count: int, max_length: int, max_steps: int) -> None:
        self.data = data
        self.node_count = len(data.node_counts)
        self.min_count = min_count
        self.max_length = max_length
        self.remaining_steps = max_steps
        self.truncated_size: int | None = None
        """The smallest set size at which the steps ran out."""

    def run(self) -> ScoredSets:
        """Return the distinct tested sets, by ascending p-value. Each is multiplied by its weight as a test."""
        frontier: IntArray = np.arange(self.node_count, dtype=np.int32)[:, None]
        results = []
        for level in count_from(2):
            extensions, closures = self._extend(frontier)
            if level > 2:
                extensions = self._evaluate(extensions, level)
            tested = ScoredSets.concatenate([self._evaluate(closures, level), extensions])
            results.append(tested._replace(log_p=tested.log_p + self._compute_log_weight(level)))
            if level >= self.max_length or not extensions.sets.n_edges:
                break
            frontier = self._select_frontier(extensions, level)
        return ScoredSets.concatenate(results).drop_duplicates()

    def _compute_log_weight(self, level: int) -> float:
        """Return the log of the number of sets of `level` nodes, over that level's share of the error rate."""
        share = (1 - _ERROR_RATE_DECAY) * _ERROR_RATE_DECAY ** (level - 2)
        return math.log(max(math.comb(self.node_count, level), 1)) - math.log(share)

    def _plan_tasks(self, set_count: int) -> tuple[list[IntArray], int]:
        """Return the interleaved set indices of each task, and the steps that each may take."""
        task_count = min(_TASK_COUNT, set_count // _MIN_SETS_PER_TASK + 1)
        tasks: list[IntArray] = [np.arange(task, set_count, task_count) for task in range(task_count)]
        return tasks, max(self.remaining_steps, 0) // (2 * task_count)

    def _run_tasks(self, kernel: Callable[..., Any], tasks: list[IntArray], *shared: Any) -> list[Any]:
        incidence_count = len(self.data.ranked.edges)
        is_small = incidence_count < _MIN_PARALLEL_INCIDENCES and sum(map(len, tasks)) < _MIN_PARALLEL_SETS
        return parallel_map(kernel, tasks, *shared, n_jobs=1 if is_small else None)

    def _record_steps(self, steps: tuple[int, ...], task_steps: int, level: int) -> None:
        self.remaining_steps -= sum(steps)
        if max(steps) > task_steps and self.truncated_size is None:
            self.truncated_size = level

    def _extend(self, frontier: IntArray) -> tuple[ScoredSets, ScoredSets]:
        """Return the extensions of the rows of `frontier` by one node, and their closures."""
        level = frontier.shape[1] + 1
        tasks, task_steps = self._plan_tasks(len(frontier))
        batches = self._run_tasks(
            extend_sets, tasks, self.data, frontier, self.min_count, self.max_length, task_steps
        )
        *arrays, steps = zip(*batches, strict=True)
        self._record_steps(steps, task_steps, level)
        rows, statistics, edge_hashes = map(np.concatenate, arrays)
        parents, added_nodes, counts, closure_flags = rows.T

        def build_sets(starts: IntArray, nodes: IntArray, entries: IntArray) -> ScoredSets:
            """Return a set for each run of `nodes`, with the parent and the statistics of its row in `entries`."""
            sizes = np.diff(starts, append=len(nodes)) + level - 1
            members = np.insert(nodes, np.repeat(starts, level - 1), frontier[parents[entries]].ravel())
            sets = Hypergraph.from_positions(build_indptr(sizes), members, np.arange(self.node_count))
            expected, log_p = statistics[entries].T
            return ScoredSets(sets, counts[entries].astype(np.int64), expected, log_p, edge_hashes[entries])

        single_rows = np.flatnonzero(closure_flags == 0)
        extensions = build_sets(np.arange(len(single_rows)), added_nodes[single_rows], single_rows)
        closure_rows = np.flatnonzero(closure_flags)
        starts = np.flatnonzero(np.diff(parents[closure_rows], prepend=-1))
        closures = build_sets(starts, added_nodes[closure_rows], closure_rows[starts])
        return extensions.drop_duplicates(), closures.drop_duplicates()

    def _evaluate(self, candidates: ScoredSets, level: int) -> ScoredSets:
        """Test `candidates` against all their splits, and return those that may be significant."""
        sets = candidates.sets
        tasks, task_steps = self._plan_tasks(sets.n_edges)
        batches = self._run_tasks(
            evaluate_sets, tasks, self.data, sets.indptr, sets.members, candidates.counts, level, task_steps
        )
        expected, log_p, steps = zip(*batches, strict=True)
        self._record_steps(steps, task_steps, level)
        order = np.argsort(np.concatenate(tasks))
        tested = candidates._replace(
            expected=np.concatenate(expected)[order], log_p=np.concatenate(log_p)[order]
        )
        return tested.take(np.flatnonzero(tested.log_p <= MAX_LOG_P))

    def _select_frontier(self, extensions: ScoredSets, level: int) -> IntArray:
        """Return the sets to extend next, as rows, the strongest first."""
        order = np.lexsort((-extensions.counts, extensions.log_p))
        if self.max_length >= self.node_count:
            # Sets that lie in the same edges have the same closure, so one stands for all, with their total evidence.
            _, first, set_counts = np.unique(
                extensions.edge_hashes[order], return_index=True, return_counts=True
            )
            order = order[first[np.lexsort((first, set_counts * extensions.log_p[order[first]]))]]
        return extensions.sets.members.reshape(-1, level)[order]
