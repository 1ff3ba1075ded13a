"""The local-move phase of the Leiden algorithm, for additive and tabular objectives."""

from typing import Any, NamedTuple

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.random import draw_uniform

FREE = 0
"""Mode of `move_nodes`: a node may join any candidate cluster, or open an empty one."""
FIXED = 1
"""Mode of `move_nodes`: no cluster opens or closes."""
REFINE = 2
"""Mode of `move_nodes`: only singletons move, and only within their cluster in ``partition``."""
PROBE = 3
"""Mode of `move_nodes`: no node moves, and the best other cluster of each is written to ``partition``."""

OCTAVE_COUNT = 36
"""A penalty function is tabulated for volumes from ``2**-OCTAVE_COUNT`` to 2."""
SEGMENT_BITS = 6
"""Each octave of that table has ``2**SEGMENT_BITS`` cubic segments."""

_OFFSET_BITS = 52 - SEGMENT_BITS
_FIRST_SEGMENT = (1023 - OCTAVE_COUNT) << SEGMENT_BITS
_MIN_VOLUME = 2.0**-OCTAVE_COUNT
_SWEEP_TOLERANCE = 1e-3
"""Sweeping stops once a sweep gains less than this fraction of the total gain."""
_MAX_SMALL_EDGE_SPAN = 16
"""A wider edge reactivates its members at most once a sweep, to avoid a quadratic cost."""

# The columns of `_Workspace.cluster_stats`. They share a cache line, since large inputs are memory-bound.
_VOLUME, _PENALTY, _EDGE_GAIN = range(3)

# Unlike `njit_inline`, this does not reorder sums, so ties between clusters break alike on every CPU.
_njit_inline_exact = njit_cached(error_model="numpy", _nrt=False, forceinline=True)


class Level(NamedTuple):
    """One level of coarsening in CSR arrays: a weighted graph, and the edges that do not reduce to pairs."""

    volumes: Array
    node_counts: Array
    pair_indptr: Array
    pair_nodes: Array
    pair_gains: Array
    node_indptr: Array
    node_edges: Array
    node_multiplicities: Array
    histogram_offsets: Array
    edge_indptr: Array
    edge_nodes: Array
    edge_multiplicities: Array
    reward_offsets: Array
    edge_weights: Array


class ObjectiveTables(NamedTuple):
    """An objective in arrays. The tables that it does not use are empty."""

    rewards: Array
    max_spans: Array
    penalty_spline: Array
    increment_part: Array
    append_part: Array
    monomials: Array
    coefficients: Array
    log_prior: Array


class _Workspace(NamedTuple):
    """The mutable state of `move_nodes`.

    ``histograms`` holds for each edge a header row (length, reward offset), then (cluster, member count) rows.
    """

    cluster_stats: Array
    cluster_sizes: Array
    histograms: Array
    power_sums: Array
    trial_power_sums: Array
    monomial_values: Array
    candidates: Array
    is_candidate: Array
    empty_clusters: Array
    is_inactive: Array
    last_activation: Array


@njit_cached(error_model="numpy")
def move_nodes(
    level: Level,
    tables: ObjectiveTables,
    labels: Array,
    order: Array,
    mode: int,
    partition: Array,
    extra_candidates: Array,
    max_sweeps: int,
    temperature: float,
    rng_state: Array,
    gains: Array,
) -> None:
    """Move each node of `order` to its best cluster, in place, and add the gain of each move to `gains`.

    The candidates are the clusters of the node's neighbors and `extra_candidates`. With a positive `temperature`,
    the cluster is sampled in proportion to exp(gain / temperature).
    """
    n_nodes = len(labels)
    n_edges = len(level.edge_weights)
    n_powers = tables.increment_part.shape[1]
    work = _Workspace(
        np.zeros((n_nodes, 3)),
        np.zeros(n_nodes, np.int32),
        np.zeros((len(level.edge_nodes) + n_edges, 2), np.int32),
        np.zeros(n_powers),
        np.zeros(n_powers),
        np.ones(len(tables.monomials) + 1),
        np.zeros(n_nodes + 2, np.uint32),
        np.zeros(n_nodes, np.int8),
        np.zeros(n_nodes + 1, np.int32),
        np.zeros(n_nodes, np.int8),
        np.zeros(n_edges, np.int32),
    )
    _build_histograms(level, work, labels)
    _run_sweeps(
        level,
        tables,
        work,
        labels,
        order,
        mode,
        partition,
        extra_candidates,
        max_sweeps,
        temperature,
        rng_state,
        gains,
    )


@njit_no_allocation
def _run_sweeps(
    level: Level,
    tables: ObjectiveTables,
    work: _Workspace,
    labels: Array,
    order: Array,
    mode: int,
    partition: Array,
    extra_candidates: Array,
    max_sweeps: int,
    temperature: float,
    rng_state: Array,
    gains: Array,
) -> None:
    n_empty = _initialize_clusters(level, tables, work, labels)
    total_gain = 0.0
    for sweep in range(1, max_sweeps + 1):
        sweep_gain = 0.0
        for node in order:
            source = np.int64(labels[node])
            volume = level.volumes[node]
            node_count = level.node_counts[node]
            is_singleton = work.cluster_sizes[source] == node_count
            if (
                work.is_inactive[node]
                or (mode == FIXED and is_singleton)
                or (mode == REFINE and not is_singleton)
            ):
                continue
            work.is_inactive[node] = temperature == 0

            work.is_candidate[source] = 1
            work.candidates[0] = source
            n_candidates = _add_pair_candidates(level, work, labels, node, mode, partition, 1)
            n_candidates = _add_edge_candidates(level, tables, work, node, source, n_candidates)
            for cluster in extra_candidates:
                if not work.is_candidate[cluster] and work.cluster_sizes[cluster] > 0:
                    work.candidates[n_candidates] = cluster
                    n_candidates += 1
            if mode == FREE and not is_singleton:
                work.candidates[n_candidates] = work.empty_clusters[n_empty - 1]
                n_candidates += 1

            remaining_volume = 0.0 if is_singleton else work.cluster_stats[source, _VOLUME] - volume
            _resize_cluster(tables, work, source, remaining_volume, -node_count)
            target, gain = _select_cluster(
                level, tables, work, node, n_candidates, mode, partition, temperature, rng_state
            )
            gains[node] += gain
            if mode == PROBE:
                partition[node] = target
                target = source
            if target != source and work.cluster_sizes[target] == 0:
                n_empty -= 1
            _resize_cluster(tables, work, target, work.cluster_stats[target, _VOLUME] + volume, node_count)
            if target == source:
                continue

            sweep_gain += gain
            if is_singleton:
                work.empty_clusters[n_empty] = source
                n_empty += 1
            _apply_move(level, tables, work, labels, node, target, sweep, sweep < max_sweeps)
        total_gain += sweep_gain
        if temperature == 0 and sweep_gain <= _SWEEP_TOLERANCE * total_gain:
            break


@njit_no_allocation
def _build_histograms(level: Level, work: _Workspace, labels: Array) -> None:
    histograms = work.histograms
    rows = work.candidates  # Scratch space: the row of each cluster in the current histogram.
    for edge in range(len(level.edge_weights)):
        header = level.edge_indptr[edge] + edge
        length = 0
        for incidence in range(level.edge_indptr[edge], level.edge_indptr[edge + 1]):
            cluster = labels[level.edge_nodes[incidence]]
            if not 0 < rows[cluster] <= length or histograms[header + rows[cluster], 0] != cluster:
                length += 1
                rows[cluster] = length
                histograms[header + length, 0] = cluster
            histograms[header + rows[cluster], 1] += level.edge_multiplicities[incidence]
        histograms[header, 0] = length
        histograms[header, 1] = level.reward_offsets[edge]


@njit_no_allocation
def _initialize_clusters(level: Level, tables: ObjectiveTables, work: _Workspace, labels: Array) -> int:
    """Compute the statistics of each cluster, and return the number of empty clusters."""
    stats = work.cluster_stats
    for node in range(len(labels)):
        stats[labels[node], _VOLUME] += level.volumes[node]
        work.cluster_sizes[labels[node]] += level.node_counts[node]
    n_empty = 0
    for cluster in range(len(labels)):
        stats[cluster, _PENALTY] = _evaluate_spline(tables.penalty_spline, stats[cluster, _VOLUME])
        if work.cluster_sizes[cluster] == 0:
            work.empty_clusters[n_empty] = cluster
            n_empty += 1
        else:
            _update_power_sums(work.power_sums, work.power_sums, 0.0, stats[cluster, _VOLUME])
    return n_empty


@_njit_inline_exact
def _add_candidate(work: _Workspace, n_candidates: int, cluster: int, gain: float) -> int:
    # Branch-free, because whether the cluster is new is unpredictable.
    work.candidates[n_candidates] = cluster
    is_new: int = 1 - work.is_candidate[cluster]
    work.is_candidate[cluster] = 1
    work.cluster_stats[cluster, _EDGE_GAIN] += gain
    return n_candidates + is_new


@_njit_inline_exact
def _add_pair_candidates(
    level: Level, work: _Workspace, labels: Array, node: int, mode: int, partition: Array, n_candidates: int
) -> int:
    """Accumulate the gain of joining each cluster over the node's pairs. Return the number of candidates."""
    # Unsigned indices let Numba omit its check for negative ones.
    for entry in range(level.pair_indptr[node], level.pair_indptr[node + 1]):
        neighbor = np.uint32(level.pair_nodes[np.uint64(entry)])
        if mode != REFINE or partition[neighbor] == partition[node]:
            gain = level.pair_gains[np.uint64(entry)]
            n_candidates = _add_candidate(work, n_candidates, np.uint32(labels[neighbor]), gain)
    return n_candidates


@_njit_inline_exact
def _add_edge_candidates(
    level: Level, tables: ObjectiveTables, work: _Workspace, node: int, source: int, n_candidates: int
) -> int:
    """Accumulate the gain of joining each cluster over the node's edges. Return the number of candidates."""
    histograms = work.histograms
    rewards = tables.rewards
    is_tabular = len(tables.increment_part) > 0
    for incidence in range(level.node_indptr[node], level.node_indptr[node + 1]):
        start = level.histogram_offsets[incidence] + 1
        stop = start + histograms[start - 1, 0]
        reward_offset = histograms[start - 1, 1]
        if stop - start > tables.max_spans[reward_offset]:
            continue
        multiplicity = level.node_multiplicities[incidence]
        weight = level.edge_weights[level.node_edges[incidence]]
        others_profile = 0
        if is_tabular:
            for row in range(start, stop):
                other_count = _count_other_members(histograms, row, source, multiplicity)
                others_profile = tables.append_part[others_profile, other_count]
            singleton_reward = rewards[tables.append_part[others_profile, multiplicity]]
        else:
            singleton_reward = rewards[reward_offset + multiplicity]
        for row in range(start, stop):
            other_count = _count_other_members(histograms, row, source, multiplicity)
            if is_tabular:
                profile = others_profile
                for part in range(other_count, other_count + multiplicity):
                    profile = tables.increment_part[profile, part]
                gain = rewards[profile] - singleton_reward
            else:
                cell = np.uint64(reward_offset + other_count)
                gain = rewards[cell + np.uint64(multiplicity)] - rewards[cell] - singleton_reward
            if gain != 0:
                cluster = np.uint32(histograms[np.uint64(row), 0])
                n_candidates = _add_candidate(work, n_candidates, cluster, weight * gain)
    return n_candidates


@_njit_inline_exact
def _count_other_members(histograms: Array, row: int, source: int, multiplicity: int) -> int:
    own_count = multiplicity if histograms[np.uint64(row), 0] == source else 0
    other_count: int = histograms[np.uint64(row), 1] - own_count
    return other_count


@_njit_inline_exact
def _select_cluster(
    level: Level,
    tables: ObjectiveTables,
    work: _Workspace,
    node: int,
    n_candidates: int,
    mode: int,
    partition: Array,
    temperature: float,
    rng_state: Array,
) -> tuple[Any, float]:
    """Return the best candidate and its gain over candidate 0, the node's own cluster. Clear the candidates."""
    volume = level.volumes[node]
    node_count = level.node_counts[node]
    best_cluster = work.candidates[0]
    best_key = -np.inf
    best_score = 0.0
    source_score = 0.0
    for index in range(n_candidates):
        cluster = work.candidates[index]
        score = work.cluster_stats[cluster, _EDGE_GAIN]
        work.cluster_stats[cluster, _EDGE_GAIN] = 0.0
        work.is_candidate[cluster] = 0
        if mode == REFINE and partition[cluster] != partition[node]:
            continue
        score = _subtract_penalty(tables, work, score, cluster, volume)
        if len(tables.log_prior):
            size = work.cluster_sizes[cluster]
            score += tables.log_prior[size + node_count] - tables.log_prior[size]
        key = score
        if temperature > 0:  # The Gumbel-max trick.
            key -= temperature * np.log(-np.log(draw_uniform(rng_state) + 1e-300))
        if index == 0:
            source_score = score
            # The margin prevents moves that gain only rounding error.
            key = -np.inf if mode == PROBE else key + 1e-10 + 1e-13 * abs(score)
        if key > best_key or index == 0:
            best_cluster = cluster
            best_key = key
            best_score = score
    return np.int64(best_cluster), best_score - source_score


@_njit_inline_exact
def _subtract_penalty(
    tables: ObjectiveTables, work: _Workspace, score: float, cluster: int, volume: float
) -> float:
    """Return `score` minus the penalty of adding `volume` to `cluster`, up to a constant."""
    old_volume = work.cluster_stats[cluster, _VOLUME]
    if len(tables.increment_part):
        values = work.monomial_values
        _update_power_sums(work.power_sums, work.trial_power_sums, old_volume, old_volume + volume)
        for term in range(len(tables.monomials)):
            values[term + 1] = (
                values[tables.monomials[term, 0]] * work.trial_power_sums[tables.monomials[term, 1]]
            )
            score -= tables.coefficients[term] * values[term + 1]
    else:
        score -= (
            _evaluate_spline(tables.penalty_spline, old_volume + volume)
            - work.cluster_stats[cluster, _PENALTY]
        )
    return score


@_njit_inline_exact
def _resize_cluster(
    tables: ObjectiveTables, work: _Workspace, cluster: int, volume: float, size_change: int
) -> None:
    _update_power_sums(work.power_sums, work.power_sums, work.cluster_stats[cluster, _VOLUME], volume)
    work.cluster_stats[cluster, _VOLUME] = volume
    work.cluster_stats[cluster, _PENALTY] = _evaluate_spline(tables.penalty_spline, volume)
    work.cluster_sizes[cluster] += size_change


@_njit_inline_exact
def _apply_move(
    level: Level,
    tables: ObjectiveTables,
    work: _Workspace,
    labels: Array,
    node: int,
    target: int,
    sweep: int,
    has_next_sweep: bool,
) -> None:
    """Relabel `node`, update the histograms of its edges, and reactivate the neighbors that the move affects."""
    source = np.int64(labels[node])
    labels[node] = target
    histograms = work.histograms
    is_tabular = len(tables.increment_part) > 0
    if has_next_sweep:
        for entry in range(level.pair_indptr[node], level.pair_indptr[node + 1]):
            if labels[level.pair_nodes[entry]] != target:
                work.is_inactive[level.pair_nodes[entry]] = 0
    for incidence in range(level.node_indptr[node], level.node_indptr[node + 1]):
        edge = level.node_edges[incidence]
        header = level.histogram_offsets[incidence]
        multiplicity = np.int64(level.node_multiplicities[incidence])
        _update_histogram(histograms, header, source, -multiplicity)
        _update_histogram(histograms, header, target, multiplicity)
        can_gain = histograms[header, 0] <= tables.max_spans[histograms[header, 1]] + 1
        if has_next_sweep and can_gain and work.last_activation[edge] != sweep:
            if level.edge_indptr[edge + 1] - level.edge_indptr[edge] > _MAX_SMALL_EDGE_SPAN:
                work.last_activation[edge] = sweep
            for entry in range(level.edge_indptr[edge], level.edge_indptr[edge + 1]):
                if is_tabular or labels[level.edge_nodes[entry]] != target:
                    work.is_inactive[level.edge_nodes[entry]] = 0


@_njit_inline_exact
def _update_histogram(histograms: Array, header: int, cluster: int, change: int) -> None:
    last = header + histograms[header, 0]
    row = header + 1
    while row <= last and histograms[row, 0] != cluster:
        row += 1
    if row > last:
        histograms[header, 0] += 1
        histograms[row, 0] = cluster
        histograms[row, 1] = 0
    histograms[row, 1] += change
    if histograms[row, 1] == 0:
        histograms[row, 0] = histograms[last, 0]
        histograms[row, 1] = histograms[last, 1]
        histograms[header, 0] -= 1


@_njit_inline_exact
def _update_power_sums(power_sums: Array, out: Array, old_volume: float, new_volume: float) -> None:
    """Write to `out` the power sums of the cluster volumes after one volume changes."""
    old_power = old_volume
    new_power = new_volume
    for exponent in range(2, len(power_sums)):
        old_power *= old_volume
        new_power *= new_volume
        out[exponent] = power_sums[exponent] + (new_power - old_power)


@_njit_inline_exact
def _evaluate_spline(spline: Array, volume: float) -> float:
    # The exponent and the leading mantissa bits index the segment. The other bits are the offset within it.
    bits = np.float64(max(volume, _MIN_VOLUME)).view(np.int64)
    segment = np.uint64((bits >> _OFFSET_BITS) - _FIRST_SEGMENT)
    t = (bits & ((1 << _OFFSET_BITS) - 1)) * 2.0**-_OFFSET_BITS
    return float(
        spline[segment, 0] + t * (spline[segment, 1] + t * (spline[segment, 2] + t * spline[segment, 3]))
    )
