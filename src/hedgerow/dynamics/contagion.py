"""SIR and SIS contagion, in continuous time, in discrete time, or along the times of the edges."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.operators import MAX_WEIGHT, weights
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.temporal import select_timed_edges
from hedgerow.dynamics.kernels.contagion import (
    RECOVERED,
    SUSCEPTIBLE,
    Process,
    run_discrete,
    run_gillespie,
    run_replay,
)
from hedgerow.dynamics.kernels.sum_tree import compute_level_starts
from hedgerow.dynamics.parameters import BySize, expand_to_edges
from hedgerow.dynamics.results import Epidemic

type _Runner = Callable[[Process, IntArray, Array], tuple[FloatArray, BoolArray]]

MAX_SIS_EVENTS = 10**11
"""Maximum of runs × nodes × infectious periods: SIS need not end before ``max_time``."""

_MAX_TOTAL_RATE = 2.0**60
"""The integer that stands for the highest possible total rate of infection."""
_ROWS_PER_PERIOD = 20
_SIS_PERIODS = 20
_REPLAY_ROWS = 200
_MAX_TASKS = 64


@declare_used_fields("edge_weights")
def simulate_sir(
    H: Hypergraph,
    *,
    infection_rate: BySize | None = None,
    recovery_rate: float = 1.0,
    initial: Iterable[Hashable] | None = None,
    n_initial: int = 1,
    threshold: float = 0.0,
    time_step: float | None = None,
    max_time: float | None = None,
    n_runs: int = 1,
    baseline: bool = True,
    random_state: RandomStateLike = None,
) -> Epidemic:
    """Simulate a contagion in which a node is susceptible, then infected, then recovered and immune.

    An edge with enough infected members infects each of its susceptible members at its rate. Continuous time is
    simulated exactly, by Gillespie's method; an event costs O(degree × log edges). Runs are parallel.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. An edge's rate is multiplied by its weight. Times and directions are ignored.
    infection_rate : float or mapping of int to float, optional
        The rate of every edge, or of each size; a size that is not listed has 0. Default: the rate at which an
        infected node would infect two others, on average over the nodes weighted by their contacts.
    recovery_rate : float, default=1
        The rate at which an infected node recovers; 0 gives the SI model.
    initial : iterable of node ids, optional
        The nodes that are infected at time 0. Default: `n_initial` uniform nodes, drawn for each run.
    n_initial : int, default=1
        See `initial`.
    threshold : float, default=0
        The fraction of a susceptible member's co-members that must be infected, and always at least one. 1 is
        simplicial contagion.
    time_step : float, optional
        Simulate in synchronous steps of this length, in which a rate times the step is a probability.
    max_time : float, optional
        Stop at this time. Default: when nothing can change.
    n_runs : int, default=1
        Number of independent runs.
    baseline : bool, default=True
        Also run the process on the clique projection.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Epidemic
        In continuous time a trajectory has up to 20 rows for each mean infectious period.

    Raises
    ------
    InputError
        If a parameter is out of range, or an id is unknown.

    References
    ----------
    Landry and Restrepo (2020), *The effect of heterogeneity on hypergraph contagion models*.
    Iacopini, Petri, Barrat and Latora (2019), *Simplicial models of social contagion*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["e", "f"]])
    >>> simulate_sir(H, infection_rate=1, recovery_rate=0, initial=["a"], n_runs=2).final_sizes.tolist()
    [4, 4]
    """
    rates = _get_rates(H, infection_rate, recovery_rate)
    process = _build_process(H, rates, recovery_rate, threshold, RECOVERED, time_step, max_time)
    runner = run_gillespie if time_step is None else run_discrete
    return _run_epidemics(H, runner, process, initial, n_initial, n_runs, baseline, random_state)


@declare_used_fields("edge_weights")
def simulate_sis(
    H: Hypergraph,
    *,
    infection_rate: BySize | None = None,
    recovery_rate: float = 1.0,
    initial: Iterable[Hashable] | None = None,
    n_initial: int = 1,
    threshold: float = 0.0,
    time_step: float | None = None,
    max_time: float | None = None,
    n_runs: int = 1,
    baseline: bool = True,
    random_state: RandomStateLike = None,
) -> Epidemic:
    """Simulate a contagion in which a node that recovers is susceptible again.

    Parameters
    ----------
    H : Hypergraph
        As for `simulate_sir`.
    infection_rate, recovery_rate, initial, n_initial, threshold, time_step, n_runs, baseline, random_state
        As for `simulate_sir`.
    max_time : float, optional
        Stop at this time. Default: 20 mean infectious periods.

    Returns
    -------
    Epidemic

    Raises
    ------
    InputError
        If a parameter is out of range, or an id is unknown.
    LimitError
        If runs times nodes times infectious periods exceeds 10¹¹.
    """
    rates = _get_rates(H, infection_rate, recovery_rate)
    if recovery_rate:
        max_time = _SIS_PERIODS / recovery_rate if max_time is None else max_time
        hint = t"Lower {Argument('max_time')} or {Argument('n_runs')}."
        check_limit(
            "possible infections", n_runs * H.n_nodes * recovery_rate * max_time, MAX_SIS_EVENTS, hint
        )
    process = _build_process(H, rates, recovery_rate, threshold, SUSCEPTIBLE, time_step, max_time)
    runner = run_gillespie if time_step is None else run_discrete
    return _run_epidemics(H, runner, process, initial, n_initial, n_runs, baseline, random_state)


@declare_used_fields("edge_weights")
def replay_sir(
    H: Hypergraph,
    *,
    infection_probability: BySize = 0.1,
    recovery_rate: float = 0.0,
    initial: Iterable[Hashable] | None = None,
    n_initial: int = 1,
    threshold: float = 0.0,
    n_runs: int = 1,
    baseline: bool = True,
    random_state: RandomStateLike = None,
) -> Epidemic:
    """Simulate SIR along the real times: each edge is one contact, at its time.

    A node infects only at times after its own infection. An initial node is infected from its first edge.

    Parameters
    ----------
    H : Hypergraph
        A hypergraph with times. An edge of weight w counts as w contacts; one without a time is ignored.
    infection_probability : float or mapping of int to float, default=0.1
        The probability that a contact with enough infected members infects each susceptible one, for every edge or
        for each size.
    recovery_rate : float, default=0
        Recoveries per unit of the times, or per day if they are dates.
    initial, n_initial, threshold, n_runs, baseline, random_state
        As for `simulate_sir`.

    Returns
    -------
    Epidemic
        Its times count from the first edge, in days if the edges have dates.

    Raises
    ------
    InputError
        If `H` has no times, a parameter is out of range, or an id is unknown.
    """
    H, times = select_timed_edges(H, "replay_sir")
    elapsed = (
        (times - times[0]) / np.timedelta64(1, "D")
        if times.dtype.kind == "M"
        else (times - times[0]).astype(float)
    )
    probabilities = expand_to_edges(
        H.replace(edge_weights=None), "infection_probability", infection_probability, 0, 1
    )
    process = _build_process(
        H, 1 - (1 - probabilities) ** weights(H), recovery_rate, threshold, RECOVERED, None, None
    )
    return _run_epidemics(
        H, partial(_replay_once, elapsed), process, initial, n_initial, n_runs, baseline, random_state
    )


def _replay_once(
    times: FloatArray, process: Process, initial: IntArray, random_state: Array
) -> tuple[FloatArray, BoolArray]:
    infection_times, recovery_times = run_replay(process, times, initial, random_state)
    was_infected = np.isfinite(infection_times)
    grid = np.unique(np.linspace(0, times[-1], _REPLAY_ROWS + 1))
    case_counts, recovered_counts = (
        np.searchsorted(np.sort(values[was_infected]), grid, side="right")
        for values in (infection_times, recovery_times)
    )
    return np.column_stack([grid, case_counts - recovered_counts, recovered_counts]), was_infected


def _get_rates(H: Hypergraph, infection_rate: BySize | None, recovery_rate: float) -> FloatArray:
    check_range("recovery_rate", recovery_rate, 0, MAX_WEIGHT)
    if infection_rate is None:
        contacts = np.bincount(H.members, (weights(H) * (H.sizes - 1))[H.owners])
        infection_rate = 2 * (recovery_rate or 1) * float(contacts.sum() / (contacts @ contacts or 1))
    return expand_to_edges(H, "infection_rate", infection_rate, 0, MAX_WEIGHT)


def _build_process(
    H: Hypergraph,
    rates: FloatArray,
    recovery_rate: float,
    threshold: float,
    final_state: int,
    time_step: float | None,
    max_time: float | None,
) -> Process:
    check_range("recovery_rate", recovery_rate, 0, MAX_WEIGHT)
    check_range("threshold", threshold, 0, 1)
    if max_time is not None:
        check_range("max_time", max_time, 0)
    highest_rate = max(float(rates.max(initial=0)), recovery_rate)
    if time_step is not None and not (time_step > 0 and time_step * highest_rate <= 1):
        raise InputError(
            t"{Argument('time_step')} must be positive and at most 1 / {highest_rate:g}, the inverse of the "
            t"highest rate; got {time_step}."
        )
    rate_unit = float(rates @ np.square(H.sizes, dtype=float)) / _MAX_TOTAL_RATE or 1.0
    return Process(
        H.indptr,
        H.members,
        *H.by_node,
        rates=rates,
        integer_rates=np.ceil(rates / rate_unit).astype(np.int64),
        rate_unit=rate_unit,
        level_starts=compute_level_starts(H.n_edges),
        min_infected=np.maximum(np.ceil(threshold * (H.sizes - 1) - 1e-9), 1).astype(np.int32),
        is_linear=False,
        recovery_rate=float(recovery_rate),
        final_state=final_state,
        interval=float(time_step or 1 / (_ROWS_PER_PERIOD * (recovery_rate or highest_rate or 1))),
        max_time=np.inf if max_time is None else float(max_time),
    )


def _run_epidemics(
    H: Hypergraph,
    runner: _Runner,
    process: Process,
    initial: Iterable[Hashable] | None,
    n_initial: int,
    n_runs: int,
    baseline: bool,
    random_state: RandomStateLike,
) -> Epidemic:
    H.require_edges("A contagion")
    check_range("n_runs", n_runs, 1)
    rng = np.random.default_rng(random_state)
    if initial is None:
        check_range("n_initial", n_initial, 1, H.n_nodes)
        initial_nodes = np.array([rng.choice(H.n_nodes, n_initial, replace=False) for _ in range(n_runs)])
    else:
        initial_nodes = np.tile(np.unique(H.node_positions(initial)), (n_runs, 1))
    batches = np.array_split(initial_nodes, min(n_runs, _MAX_TASKS))

    def run_process(process: Process) -> Epidemic:
        tasks = zip(batches, rng.spawn(len(batches)), strict=True)
        results = parallel_map(_run_batch, tasks, runner, process, description="Simulating")
        return Epidemic(
            model="sir" if process.final_state == RECOVERED else "sis",
            trajectories=tuple(rows for trajectories, _, _ in results for rows in trajectories),
            final_sizes=np.concatenate([final_sizes for _, final_sizes, _ in results]),
            infection_probabilities=np.sum([counts for _, _, counts in results], axis=0) / n_runs,
        )

    epidemic = run_process(process)
    if not baseline:
        return epidemic
    pairwise_process = process._replace(is_linear=True, min_infected=np.ones_like(process.min_infected))
    return replace(epidemic, projection=run_process(pairwise_process))


def _run_batch(
    task: tuple[IntArray, np.random.Generator], runner: _Runner, process: Process
) -> tuple[list[FloatArray], list[int], IntArray]:
    """Return each run's trajectory and final size, and the number of runs that infected each node."""
    initial_nodes, rng = task
    random_state = create_random_state(rng)
    trajectories = []
    final_sizes = []
    infection_counts = np.zeros(len(process.node_indptr) - 1, np.int32)
    for nodes in initial_nodes:
        rows, was_infected = runner(process, nodes, random_state)
        trajectories.append(rows)
        final_sizes.append(int(np.count_nonzero(was_infected)))
        infection_counts += was_infected
    return trajectories, final_sizes, infection_counts
