"""Kernels of contagion. Each runs one epidemic, and returns its trajectory and which nodes were ever infected.

A trajectory has rows of (time, infected count, recovered count).
"""

from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.random import draw_integer, draw_uniform
from hedgerow.dynamics.kernels.sum_tree import find_leaf, set_weight

SUSCEPTIBLE, INFECTED, RECOVERED = range(3)
_INITIAL_ROWS = 64


class Process(NamedTuple):
    """A hypergraph and the parameters of a contagion on it.

    An edge with at least `min_infected` infected members infects each susceptible one at its rate, which
    `is_linear` multiplies by the number of infected members. `rate_unit` is the rate of 1 in `integer_rates`.
    """

    indptr: IntArray
    members: IntArray
    node_indptr: IntArray
    edges: IntArray
    rates: FloatArray
    integer_rates: IntArray
    rate_unit: float
    level_starts: IntArray
    min_infected: IntArray
    is_linear: bool
    recovery_rate: float
    final_state: int
    interval: float
    max_time: float


@njit_cached()
def _append_row(
    rows: FloatArray, row_count: int, time: float, infected_count: int, recovered_count: int
) -> FloatArray:
    if row_count == len(rows):
        rows = np.concatenate((rows, rows))
    rows[row_count, 0] = time
    rows[row_count, 1] = infected_count
    rows[row_count, 2] = recovered_count
    return rows


@njit_cached(inline="always")
def _get_exposure(process: Process, edge: int, infected_count: int) -> int:
    """Return the multiple of the edge's rate at which it infects each susceptible member."""
    if infected_count < process.min_infected[edge]:
        return 0
    return infected_count if process.is_linear else 1


@njit_no_allocation
def _update_edges(
    process: Process,
    counts: IntArray,
    tree: IntArray,
    node: int,
    susceptible_change: int,
    infected_change: int,
) -> None:
    for edge in process.edges[process.node_indptr[node] : process.node_indptr[node + 1]]:
        counts[edge, SUSCEPTIBLE] += susceptible_change
        counts[edge, INFECTED] += infected_change
        exposure = _get_exposure(process, edge, counts[edge, INFECTED]) * counts[edge, SUSCEPTIBLE]
        set_weight(tree, process.level_starts, edge, exposure * process.integer_rates[edge])


@njit_cached()
def run_gillespie(process: Process, initial: IntArray, random_state: Array) -> tuple[FloatArray, BoolArray]:
    """Simulate in continuous time, exactly. The trajectory has a row for each interval with an event, and the end."""
    states = np.zeros(len(process.node_indptr) - 1, np.int8)
    was_infected = np.zeros(len(states), np.bool_)
    infected = np.empty(len(states), np.int32)
    counts = np.zeros((len(process.rates), 2), np.int32)
    for edge in range(len(counts)):
        counts[edge, SUSCEPTIBLE] = process.indptr[edge + 1] - process.indptr[edge]
    tree = np.zeros(process.level_starts[-1] + 1, np.int64)
    for infected_count, node in enumerate(initial):
        states[node] = INFECTED
        was_infected[node] = True
        infected[infected_count] = node
        _update_edges(process, counts, tree, node, np.int64(-1), np.int64(1))
    infected_count = len(initial)
    recovered_count = row_count = 0
    rows = np.empty((_INITIAL_ROWS, 3))
    time = next_row_time = 0.0
    while True:
        recovery_total = process.recovery_rate * infected_count
        total = recovery_total + process.rate_unit * tree[-1]
        if total == 0:
            break
        time -= np.log1p(-draw_uniform(random_state)) / total
        if time > next_row_time and next_row_time < process.max_time:
            rows = _append_row(rows, row_count, next_row_time, infected_count, recovered_count)
            row_count += 1
            next_row_time = np.ceil(time / process.interval) * process.interval
        if time > process.max_time:
            time = process.max_time
            break
        if draw_uniform(random_state) * total < recovery_total or tree[-1] == 0:
            index = draw_integer(random_state, infected_count)
            node = infected[index]
            infected_count -= 1
            infected[index] = infected[infected_count]
            states[node] = process.final_state
            recovered_count += process.final_state == RECOVERED
            _update_edges(
                process, counts, tree, node, np.int64(process.final_state == SUSCEPTIBLE), np.int64(-1)
            )
        else:
            edge = find_leaf(
                tree, process.level_starts, min(draw_integer(random_state, tree[-1]), tree[-1] - 1)
            )
            skip_count = draw_integer(random_state, np.int64(counts[edge, SUSCEPTIBLE]))
            for node in process.members[process.indptr[edge] : process.indptr[edge + 1]]:
                skip_count -= states[node] == SUSCEPTIBLE
                if skip_count < 0:
                    break
            states[node] = INFECTED
            was_infected[node] = True
            infected[infected_count] = node
            infected_count += 1
            _update_edges(process, counts, tree, node, np.int64(-1), np.int64(1))
    return _append_row(rows, row_count, time, infected_count, recovered_count)[: row_count + 1], was_infected


@njit_cached()
def run_discrete(process: Process, initial: IntArray, random_state: Array) -> tuple[FloatArray, BoolArray]:
    """Simulate in synchronous steps of ``process.interval``, in which a rate times the step is a probability."""
    states = np.zeros(len(process.node_indptr) - 1, np.int8)
    was_infected = np.zeros(len(states), np.bool_)
    for node in initial:
        states[node] = INFECTED
        was_infected[node] = True
    infected = initial.copy()
    infected_counts = np.zeros(len(process.rates), np.int32)
    active_edges = np.empty(len(process.rates), np.int32)
    next_infected = np.empty(len(states), np.int64)
    rows = _append_row(np.empty((_INITIAL_ROWS, 3)), np.int64(0), 0.0, len(infected), np.int64(0))
    recovered_count = 0
    step = 1
    while len(infected) and step <= process.max_time / process.interval * (1 + 1e-12):
        active_count = next_count = 0
        for node in infected:
            for edge in process.edges[process.node_indptr[node] : process.node_indptr[node + 1]]:
                if infected_counts[edge] == 0:
                    active_edges[active_count] = edge
                    active_count += 1
                infected_counts[edge] += 1
        can_change = process.recovery_rate > 0
        for edge in active_edges[:active_count]:
            exposure = _get_exposure(process, edge, infected_counts[edge])
            probability = 1 - (1 - process.rates[edge] * process.interval) ** exposure
            infected_counts[edge] = 0
            for node in process.members[process.indptr[edge] : process.indptr[edge + 1]]:
                if states[node] == SUSCEPTIBLE and probability > 0:
                    can_change = True
                    if draw_uniform(random_state) < probability:
                        states[node] = INFECTED
                        was_infected[node] = True
                        next_infected[next_count] = node
                        next_count += 1
        if not can_change:
            break
        for node in infected:
            if draw_uniform(random_state) < process.recovery_rate * process.interval:
                states[node] = process.final_state
                recovered_count += process.final_state == RECOVERED
            else:
                next_infected[next_count] = node
                next_count += 1
        infected = next_infected[:next_count].copy()
        rows = _append_row(rows, step, step * process.interval, next_count, recovered_count)
        step += 1
    return rows[:step], was_infected


@njit_cached()
def run_replay(
    process: Process, times: FloatArray, initial: IntArray, random_state: Array
) -> tuple[FloatArray, FloatArray]:
    """Use each edge once, at its time, with its rate as a probability. Returns the infection and recovery times."""
    infection_times = np.full(len(process.node_indptr) - 1, np.inf)
    recovery_times = np.full(len(infection_times), np.inf)
    is_initial = np.zeros(len(infection_times), np.bool_)
    for node in initial:
        is_initial[node] = True
    for edge, time in enumerate(times):
        members = process.members[process.indptr[edge] : process.indptr[edge + 1]]
        infectious_count = 0
        for node in members:
            # An initial node's infectious period starts with its first edge; otherwise it would often end before it.
            if is_initial[node] and infection_times[node] == np.inf:
                infection_times[node] = time
                recovery_times[node] = time + _draw_period(process.recovery_rate, random_state)
            infectious_count += (is_initial[node] or infection_times[node] < time) and time < recovery_times[
                node
            ]
        if infectious_count == 0:
            continue
        probability = 1 - (1 - process.rates[edge]) ** _get_exposure(process, edge, infectious_count)
        for node in members:
            if infection_times[node] == np.inf and draw_uniform(random_state) < probability:
                infection_times[node] = time
                recovery_times[node] = time + _draw_period(process.recovery_rate, random_state)
    return infection_times, recovery_times


@njit_no_allocation
def _draw_period(rate: float, random_state: Array) -> float:
    return -np.log1p(-draw_uniform(random_state)) / rate if rate > 0 else np.inf
