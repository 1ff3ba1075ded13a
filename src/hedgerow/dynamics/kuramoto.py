"""Kuramoto oscillators with pairwise and three-body coupling."""

from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np

from hedgerow.core.alignment import align_by_id
from hedgerow.core.array_types import FloatArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.operators import MAX_WEIGHT
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.dynamics.kernels.kuramoto import integrate_phases
from hedgerow.dynamics.parameters import BySize, expand_to_edges
from hedgerow.dynamics.results import Synchronization

MAX_UPDATES = 10**12
"""Maximum of runs × steps × incidences."""
MAX_ROWS = 10**8
"""Maximum of runs × steps."""

_MAX_TIME_STEP = 0.01
_DEFAULT_MEAN_STIFFNESS = 4.0
"""By default a node is pulled to synchrony at this mean rate, a few times the spread of the default frequencies."""


@declare_used_fields("edge_weights")
def simulate_kuramoto(
    H: Hypergraph,
    *,
    coupling: BySize | None = None,
    frequencies: Any = None,
    initial_phases: Any = None,
    time_step: float | None = None,
    max_time: float = 10.0,
    n_runs: int = 1,
    baseline: bool = True,
    random_state: RandomStateLike = None,
) -> Synchronization:
    """Integrate the phases of coupled oscillators by Euler's method, in O(incidences) a step.

    A node i turns at its own frequency. An edge {i, j} adds k·sin(θⱼ − θᵢ). A larger edge adds k·sin(2θⱼ − θₗ − θᵢ)
    for each ordered pair (j, l) of its other members.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. An edge's coupling is multiplied by its weight.
    coupling : float or mapping of int to float, optional
        k, for every edge or for each size; a size that is not listed has 0. Default: the value at which the mean
        node is pulled to synchrony at rate 4.
    frequencies : array-like or mapping, optional
        Each node's natural frequency, in node order or by id. Default: standard normal, drawn for each run.
    initial_phases : array-like or mapping, optional
        Each node's phase at time 0. Default: uniform, drawn for each run.
    time_step : float, optional
        The step of the integration. Default: 0.01, or less if stability requires it.
    max_time : float, default=10
        The duration.
    n_runs : int, default=1
        Number of independent runs.
    baseline : bool, default=True
        Also run pairwise coupling on the clique projection.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Synchronization

    Raises
    ------
    InputError
        If a parameter is out of range, or a node has no frequency or phase.
    LimitError
        If runs times steps exceeds 10⁸, or that times the incidences 10¹².

    References
    ----------
    Skardal and Arenas (2020), *Higher order interactions in complex networks of phase oscillators promote abrupt
    synchronization switching*.
    """
    H.require_edges("The Kuramoto model")
    check_range("n_runs", n_runs, 1)
    check_range("max_time", max_time, 0, MAX_WEIGHT)
    couplings = expand_to_edges(H, "coupling", 1.0 if coupling is None else coupling, -MAX_WEIGHT, MAX_WEIGHT)
    # Near synchrony an edge acts on each of its pairs as a pairwise coupling of this multiple.
    pair_multiples = np.maximum(H.sizes - 2, 1)
    stiffness = np.bincount(
        H.members, np.abs(couplings * pair_multiples * (H.sizes - 1))[H.owners], H.n_nodes
    )
    if coupling is None and stiffness.any():
        couplings *= _DEFAULT_MEAN_STIFFNESS / stiffness.mean()
        stiffness *= _DEFAULT_MEAN_STIFFNESS / stiffness.mean()
    if time_step is None:
        time_step = 1 / max(1 / _MAX_TIME_STEP, 2 * float(stiffness.max()))
    if not time_step > 0:
        raise InputError(t"{Argument('time_step')} must be positive; got {time_step}.")
    step_count = ceil(max_time / time_step - 1e-9)
    hint = t"Lower {Argument('max_time')}, {Argument('n_runs')} or {Argument('coupling')}, or remove large edges."
    check_limit("steps", n_runs * step_count, min(MAX_ROWS, MAX_UPDATES / H.n_incidences), hint)
    rng = np.random.default_rng(random_state)
    shape = n_runs, H.n_nodes
    all_frequencies = (
        rng.standard_normal(shape)
        if frequencies is None
        else _tile_values(H, "frequencies", frequencies, n_runs)
    )
    all_phases = (
        rng.uniform(0, 2 * np.pi, shape)
        if initial_phases is None
        else _tile_values(H, "initial_phases", initial_phases, n_runs)
    )

    def run_model(edge_couplings: FloatArray, is_pairwise: bool) -> Synchronization:
        tasks = zip(all_frequencies, all_phases, strict=True)
        runs = parallel_map(
            _run_once, tasks, H, edge_couplings, is_pairwise, time_step, step_count, description="Simulating"
        )
        order_parameters, phases = map(np.array, zip(*runs, strict=True))
        return Synchronization(np.arange(step_count + 1) * time_step, order_parameters, phases)

    result = run_model(couplings, False)
    return replace(result, projection=run_model(couplings * pair_multiples, True)) if baseline else result


def _tile_values(H: Hypergraph, name: str, values: Any, run_count: int) -> FloatArray:
    aligned = np.asarray(align_by_id(H.node_ids, values, name=name), dtype=np.float64)
    if aligned.shape != (H.n_nodes,) or not np.isfinite(aligned).all():
        raise InputError(t"{Argument(name)} needs a finite value for each of the {H.n_nodes:,} nodes.")
    return np.tile(aligned, (run_count, 1))


def _run_once(
    task: tuple[FloatArray, FloatArray],
    H: Hypergraph,
    couplings: FloatArray,
    is_pairwise: bool,
    time_step: float,
    step_count: int,
) -> tuple[FloatArray, FloatArray]:
    frequencies, phases = map(np.copy, task)
    order_parameters = integrate_phases(
        H.indptr, H.members, couplings, is_pairwise, frequencies, phases, float(time_step), step_count
    )
    return order_parameters, phases % (2 * np.pi)
