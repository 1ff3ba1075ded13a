"""Minimization of the description length by simulated annealing over clique covers."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import track_stage
from hedgerow.reconstruction.kernels.adjacency import allocate_common_neighbor_buffer
from hedgerow.reconstruction.kernels.annealing import MAX_INSERTIONS_PER_MOVE, Workspace, is_full, run_sweep
from hedgerow.reconstruction.kernels.cover import (
    COUNTER_DTYPE,
    PAIR_DTYPE,
    SIZE_DTYPE,
    SLOT_DTYPE,
    Cover,
    load_edges,
)
from hedgerow.reconstruction.model import compute_cover_bits, compute_size_costs
from hedgerow.reconstruction.pairs import Pairs

_INITIAL_BIASES = (
    (0.03, 0.03, 1), (0, 0.1, 0), (0.3, 0.3, 0), (0.03, 0.03, 0), (1, 0, 0), (0, 0.03, 1), (1, 1, 1), (0, 0.3, 0),
)  # fmt: skip
"""Cost biases, one row per restart, that decay to zero in the first half of a search.

The first edge of a size is expensive, so an unbiased search never uses some sizes. The first two values give size 3,
and each larger size, the pseudocount that would cover that fraction of the pairs. In a dense graph, pairs are cheap
only while they are many; the third value is the fraction of a penalty on them.
"""

_PENALIZED_PAIR_BITS = 2.5
"""The least marginal cost of a pair under the full penalty."""

_SMALL_GRAPH_PAIRS = 1500
"""Graphs with fewer pairs get many short searches at a low temperature, and larger ones few long, hot ones."""

_RESTARTS_BY_PAIR_LIMIT = ((400, 16), (_SMALL_GRAPH_PAIRS, 8), (10_000, 4))
_SMALL_GRAPH_SWEEPS = 80
_LARGE_GRAPH_SWEEPS = 320
_MIN_SWEEPS = 4
_SMALL_GRAPH_TEMPERATURE = 1.7
_LARGE_GRAPH_TEMPERATURE = 2.8
_FINAL_TEMPERATURE = 0.3
_MIN_SWEEP_LOOKUPS_PER_PAIR = 500
_LOOKUPS_PER_KERNEL_CALL = 20_000_000
"""Python can handle KeyboardInterrupt only between kernel calls."""

_SPARE_SLOTS = 20_000
_PROGRESS_STEPS = 100


def check_effort(effort: float) -> None:
    """Raise `InputError` if `effort` is out of range."""
    check_range("effort", effort, 0.01, 10_000)


def minimize_description_length(pairs: Pairs, rng: np.random.Generator, *, effort: float = 1.0) -> Hypergraph:
    """Return the shortest clique cover found. No maximal clique is listed.

    A move removes the edge on one pair, grows a clique there, trims the edges that it overlaps and covers the
    uncovered pairs again. A sweep costs about O(triangles), and memory is O(pairs). The number of sweeps follows
    from a count of hash lookups, which `effort` multiplies.
    """
    check_effort(effort)
    restart_count = next((count for limit, count in _RESTARTS_BY_PAIR_LIMIT if pairs.n_pairs < limit), 1)
    covers = run_restarts(pairs, rng, restart_count, effort)
    max_size = pairs.census.get_max_size(*covers)
    return min(
        [pairs.as_groups(), *covers], key=lambda H: compute_cover_bits(pairs, np.bincount(H.sizes), max_size)
    )


def _compute_lookup_budget(pair_count: int) -> float:
    """Return a budget that is sublinear up to two million pairs, so that small graphs are searched thoroughly."""
    return float(max(250_000 * min(pair_count, 40_000) ** 0.6, 70 * pair_count))


def run_restarts(
    pairs: Pairs, rng: np.random.Generator, restart_count: int, effort: float
) -> list[Hypergraph]:
    """Return the covers of `restart_count` independent searches, which share the budget."""
    if not pairs.triangles.any():
        return [pairs.as_groups()] * restart_count
    budget = effort * _compute_lookup_budget(pairs.n_pairs) / restart_count
    base_sweeps = _SMALL_GRAPH_SWEEPS if pairs.n_pairs < _SMALL_GRAPH_PAIRS else _LARGE_GRAPH_SWEEPS
    max_sweeps = max(_MIN_SWEEPS, round(base_sweeps * effort))
    # If the clique number is unproven, the search may find a larger clique.
    max_size = pairs.census.largest if pairs.census.is_proven else int(pairs.triangles.max()) + 2
    tasks = [
        (np.array(_INITIAL_BIASES[index % len(_INITIAL_BIASES)]), child_rng)
        for index, child_rng in enumerate(rng.spawn(restart_count))
    ]
    description = "Searching" if restart_count > 1 else ""
    return parallel_map(_anneal_cover, tasks, pairs, max_size, max_sweeps, budget, description=description)


def _anneal_cover(
    task: tuple[FloatArray, np.random.Generator], pairs: Pairs, max_size: int, max_sweeps: int, budget: float
) -> Hypergraph:
    bias, rng = task
    sweep_budget = max(int(budget / _MIN_SWEEPS), _MIN_SWEEP_LOOKUPS_PER_PAIR * pairs.n_pairs)
    search = _CoverSearch(pairs, max_size, sweep_budget, rng)
    triangle_pairs = np.flatnonzero(pairs.triangles)
    search.set_bias(bias)
    order = rng.permutation(triangle_pairs)
    search.run_sweep(order[np.argsort(-pairs.triangles[order], kind="stable")], 0.0)
    initial_temperature = (
        _SMALL_GRAPH_TEMPERATURE if pairs.n_pairs < _SMALL_GRAPH_PAIRS else _LARGE_GRAPH_TEMPERATURE
    )
    initial_lookups = search.lookup_count
    progress = 0.0
    reported_steps = 0
    with track_stage("Shortening the description", _PROGRESS_STEPS) as advance:
        while progress < 1:
            search.set_bias(bias * max(0.0, 1 - 2 * progress))
            temperature = initial_temperature + (_FINAL_TEMPERATURE - initial_temperature) * progress
            search.run_sweep(rng.permutation(triangle_pairs), temperature)
            spent_fraction = min(
                (search.lookup_count - initial_lookups) / budget, search.sweep_index / _MIN_SWEEPS
            )
            progress = max(search.sweep_index / max_sweeps, spent_fraction)
            while reported_steps < _PROGRESS_STEPS * progress:
                reported_steps += 1
                advance()
        search.set_bias(np.zeros_like(bias))
        search.run_sweep(rng.permutation(triangle_pairs), 0.0)
    sizes, members, _ = search.list_edges()
    return pairs.union(pairs.groups(sizes, members), pairs.as_groups(search.cover.pairs["coverage"] == 0))


class _CoverSearch:
    """One cover and its kernel buffers. A sweep makes about `sweep_budget` hash lookups at most."""

    def __init__(self, pairs: Pairs, max_size: int, sweep_budget: int, rng: np.random.Generator) -> None:
        self.sweep_index = -1
        self.lookup_count = 0
        self._graph = pairs.network
        self._pair_count = pairs.n_pairs
        self._sweep_budget = sweep_budget
        # The correction restores the costs for L = census.largest.
        correction = np.log2((pairs.n_pairs + pairs.census.largest - 1) / (pairs.n_pairs + max_size - 1))
        self._size_costs = compute_size_costs(pairs, max_size) + correction
        self._unbiased_pair_cost = self._size_costs[2]
        self._pseudocounts = np.zeros(max_size + 1, np.int64)
        self._is_biased = False
        candidates = allocate_common_neighbor_buffer(self._graph)
        self._workspace = Workspace(candidates, np.empty(max_size, np.int32), create_random_state(rng))
        empty = np.empty(0, np.int32)
        self._rebuild_cover(empty, empty, empty)

    def _rebuild_cover(self, sizes: IntArray, members: IntArray, last_sweeps: IntArray) -> None:
        """Create the cover of these edges, which reclaims the slots of removed ones."""
        move_slots = MAX_INSERTIONS_PER_MOVE * len(self._size_costs)
        slot_count = 2 * len(members) + self._pair_count + 4 * move_slots + _SPARE_SLOTS
        self.cover = Cover(
            slots=np.empty(slot_count, SLOT_DTYPE),
            pairs=np.zeros(self._pair_count, PAIR_DTYPE),
            sizes=np.zeros(len(self._size_costs), SIZE_DTYPE),
            counters=np.zeros(1, COUNTER_DTYPE),
            undo_log=np.empty(2 * slot_count, np.int32),
            freed_pairs=np.empty(self._pair_count, np.int32),
            trim_queue=np.empty(slot_count, np.int32),
        )
        self.cover.counters["uncovered_count"] = self._pair_count
        self.cover.counters["lookup_count"] = self.lookup_count
        self._update_costs(self._pseudocounts)
        load_edges(self._graph, self.cover, sizes, members, last_sweeps)

    def _update_costs(self, count_changes: IntArray) -> None:
        sizes = self.cover.sizes
        sizes["count"] += count_changes
        sizes["bits"] = self._size_costs
        sizes["insertion_cost"] = self._size_costs - np.log2(sizes["count"] + 1)
        sizes["removal_saving"] = self._size_costs - np.log2(np.maximum(sizes["count"], 1))

    def set_bias(self, bias: FloatArray) -> None:
        """Set the costs by a scaled row of `_INITIAL_BIASES`."""
        if not bias.any() and not self._is_biased:
            return
        triple_fraction, larger_fraction, penalty_fraction = bias
        sizes = np.arange(3, len(self._size_costs))
        previous_pseudocounts = self._pseudocounts.copy()
        covered_counts = np.where(sizes == 3, triple_fraction, larger_fraction) * self._pair_count
        self._pseudocounts[3:] = covered_counts // (sizes * (sizes - 1) // 2)
        penalty = max(_PENALIZED_PAIR_BITS - self._unbiased_pair_cost + np.log2(self._pair_count), 0)
        self._size_costs[2] = self._unbiased_pair_cost + penalty_fraction * penalty
        self._is_biased = bool(bias.any())
        self._update_costs(self._pseudocounts - previous_pseudocounts)

    def run_sweep(self, order: IntArray, temperature: float) -> None:
        """Try a move at each pair of `order`, until the sweep's budget is spent."""
        self.sweep_index += 1
        sweep_limit = self.lookup_count + self._sweep_budget
        while len(order) and self.lookup_count < sweep_limit:
            limit = min(sweep_limit, self.lookup_count + _LOOKUPS_PER_KERNEL_CALL)
            visited_count = run_sweep(
                self._graph, self.cover, self._workspace, order, self.sweep_index, temperature, limit
            )
            order = order[visited_count:]
            self.lookup_count = int(self.cover.counters["lookup_count"][0])
            if len(order) and is_full(self.cover):
                self._rebuild_cover(*self.list_edges())

    def list_edges(self) -> tuple[IntArray, IntArray, IntArray]:
        """Return the sizes and members of the edges of three or more nodes, and the last sweep that tried each."""
        slots = self.cover.slots[: self.cover.counters["slot_count"][0]]
        active_slots = slots[slots["is_active"] > 0]
        first_slots = slots[np.unique(active_slots["edge"])]
        return first_slots["size"].copy(), active_slots["node"].copy(), first_slots["last_sweep"].copy()
