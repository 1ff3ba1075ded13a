"""The test of a node set against its splits, within strata of edges of similar size."""

import math
from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.patterns.kernels.ranked_edges import RankedEdges
from hedgerow.patterns.kernels.tails import compute_log_binomial_tail

MAX_EXHAUSTIVE_SIZE = 6
"""A set of up to this many members is tested against all its splits."""

MAX_LOG_P = math.log(1e-3)
"""A set of three or more members with a higher log p-value is neither reported nor extended."""

SPLIT_STEPS = 60
"""The cost of one expected count and its tail probability, in steps."""


class StratifiedEdges(NamedTuple):
    """The distinct edges, each in one stratum of similar sizes."""

    ranked: RankedEdges
    multiplicities: IntArray
    strata: IntArray
    signatures: Array
    """For each edge, the bit ``rank % 64`` of every member."""
    codes: Array
    """A random 64-bit code for each edge. Their sum identifies a set of edges."""
    node_counts: FloatArray
    """Shape (nodes, strata): the number of edges that hold the node."""
    stratum_counts: FloatArray
    max_sizes: IntArray
    size_dispersions: FloatArray
    """For each stratum, the mean squared size over the squared mean size."""


@njit_no_allocation
def compute_signature(nodes: IntArray) -> np.uint64:
    """Return a 64-bit Bloom filter of `nodes`."""
    signature = np.uint64(0)
    for node in nodes:
        signature |= np.uint64(1) << np.uint64(node & 63)
    return signature


@njit_no_allocation
def is_subset(nodes: IntArray, sorted_nodes: IntArray) -> bool:
    """Return whether every one of `nodes` is in `sorted_nodes`."""
    for node in nodes:
        low, high = 0, len(sorted_nodes)
        while low < high:
            middle = (low + high) >> 1
            if sorted_nodes[middle] < node:
                low = middle + 1
            else:
                high = middle
        if low == len(sorted_nodes) or sorted_nodes[low] != node:
            return False
    return True


@njit_no_allocation
def find_containing_edges(
    data: StratifiedEdges, nodes: IntArray, edges: IntArray, stratum_counts: FloatArray
) -> tuple[int, int]:
    """Write the edges that hold all `nodes`, and their count in each stratum. Return (edges written, steps)."""
    ranked = data.ranked
    rarest = 0
    for node in nodes:
        rarest = max(rarest, node)
    signature = compute_signature(nodes)
    stratum_counts[:] = 0
    edge_count = 0
    steps = ranked.node_indptr[rarest + 1] - ranked.node_indptr[rarest]
    for edge in ranked.edges[ranked.node_indptr[rarest] : ranked.node_indptr[rarest + 1]]:
        if data.signatures[edge] & signature == signature:
            steps += 4 * len(nodes)
            if is_subset(nodes, ranked.members[ranked.starts[edge] : ranked.starts[edge + 1] - 1]):
                edges[edge_count] = edge
                edge_count += 1
                stratum_counts[data.strata[edge]] += data.multiplicities[edge]
    return edge_count, steps


@njit_no_allocation
def _count_displaced_slots(data: StratifiedEdges, nodes: IntArray, stratum: int) -> float:
    """Return how many more slots of an edge `nodes` occupy when all are present than they do on average."""
    slots = 0.0
    for node in nodes:
        slots += 1 - data.node_counts[node, stratum] / data.stratum_counts[stratum]
    return slots


@njit_no_allocation
def evaluate_split(
    data: StratifiedEdges,
    count: float,
    left: IntArray,
    right: IntArray,
    left_counts: FloatArray,
    right_counts: FloatArray,
    correct_slots: bool,
) -> tuple[float, float]:
    """Return the expected count of the union of two independent parts, and the log p-value of `count`.

    With `correct_slots`, the expectation allows for the slots of an edge that one part leaves to the other.
    """
    expected = n_trials = 0.0
    for stratum in range(len(left_counts)):
        product = left_counts[stratum] * right_counts[stratum]
        if product == 0 or data.max_sizes[stratum] < len(left) + len(right):
            continue
        mean = product / data.stratum_counts[stratum]
        if correct_slots:
            left_slots = _count_displaced_slots(data, left, stratum)
            right_slots = _count_displaced_slots(data, right, stratum)
            # One part of a single node is the common case, where the first-order form is exact.
            if min(len(left), len(right)) == 1:
                mean *= 1 - left_slots * right_slots / data.max_sizes[stratum]
            else:
                free_fraction = 1 - max(left_slots, right_slots) / data.max_sizes[stratum]
                mean *= free_fraction ** min(left_slots, right_slots)
        if data.size_dispersions[stratum] > 1:
            mean *= data.size_dispersions[stratum] ** (len(left) * len(right))
        max_count = min(left_counts[stratum], right_counts[stratum])
        expected += min(mean, max_count)
        n_trials += max_count
    return expected, compute_log_binomial_tail(count, n_trials, expected)


@njit_cached()
def _find_memberships(data: StratifiedEdges, nodes: IntArray, anchor: int) -> tuple[IntArray, BoolArray]:
    """Return the edges that hold `anchor`, and for each of them which of `nodes` it holds."""
    ranked = data.ranked
    edges = ranked.edges[ranked.node_indptr[anchor] : ranked.node_indptr[anchor + 1]]
    is_member = np.zeros((len(edges), len(nodes)), np.bool_)
    for row, edge in enumerate(edges):
        members = ranked.members[ranked.starts[edge] : ranked.starts[edge + 1] - 1]
        for index in range(len(nodes)):
            if data.signatures[edge] >> np.uint64(nodes[index] & 63) & np.uint64(1):
                is_member[row, index] = is_subset(nodes[index : index + 1], members)
    return edges, is_member


@njit_cached()
def _count_prefixes(data: StratifiedEdges, nodes: IntArray) -> tuple[FloatArray, FloatArray, int]:
    """Return the counts by stratum of each prefix, and of the set without each node but the first; and the steps."""
    size = len(nodes)
    prefix_counts = np.zeros((size, len(data.max_sizes)))
    complement_counts = np.zeros_like(prefix_counts)
    edges, is_member = _find_memberships(data, nodes, nodes[0])
    for row, edge in enumerate(edges):
        missing_count = size - is_member[row].sum()
        for index in range(size):
            if missing_count == (0 if is_member[row, index] else 1):
                complement_counts[index, data.strata[edge]] += data.multiplicities[edge]
        for index in range(size):
            if not is_member[row, index]:
                break
            prefix_counts[index, data.strata[edge]] += data.multiplicities[edge]
    return prefix_counts, complement_counts, 4 * is_member.size


@njit_cached()
def _evaluate_large_set(
    data: StratifiedEdges, nodes: IntArray, count: float, correct_slots: bool
) -> tuple[float, float, int]:
    """Test each member against the rest, and each prefix against its suffix. Return (expected, log p, steps).

    The members are ordered by their co-occurrence with the rarest, so that an independent block is a prefix.
    """
    size = len(nodes)
    edges, is_member = _find_memberships(data, nodes, nodes[-1])
    cooccurrences = np.zeros(size, np.int64)
    for row, edge in enumerate(edges):
        for index in range(size):
            cooccurrences[index] += data.multiplicities[edge] * is_member[row, index]
    nodes = nodes[np.argsort(-cooccurrences)]
    prefix_counts, complement_counts, prefix_steps = _count_prefixes(data, nodes)
    suffix_counts, _, suffix_steps = _count_prefixes(data, nodes[::-1].copy())
    expected, log_p = 0.0, -np.inf
    rest = nodes[1:].copy()
    for index in range(1, size):
        rest[index - 1] = nodes[index - 1]
        member, member_counts = nodes[index : index + 1], data.node_counts[nodes[index]]
        left_counts, right_counts = prefix_counts[index - 1], suffix_counts[size - 1 - index]
        for split_expected, split_log_p in (
            evaluate_split(data, count, member, rest, member_counts, complement_counts[index], correct_slots),
            evaluate_split(
                data, count, nodes[:index], nodes[index:], left_counts, right_counts, correct_slots
            ),
        ):
            expected, log_p = max(expected, split_expected), max(log_p, split_log_p)
    return expected, log_p, 2 * prefix_steps + suffix_steps + 2 * size * SPLIT_STEPS


@njit_no_allocation
def _evaluate_small_set(
    data: StratifiedEdges,
    nodes: IntArray,
    count: float,
    correct_slots: bool,
    arranged: IntArray,
    edges: IntArray,
    part_counts: FloatArray,
) -> tuple[float, float, int]:
    """Test every split, until one fails. Return (expected, log p, steps). The last three arrays are workspace."""
    size = len(nodes)
    expected, log_p, steps = 0.0, -np.inf, 0
    for mask in range(1, 1 << (size - 1)):
        left_size, right_start = 0, size
        for index in range(size):
            if mask >> index & 1:
                arranged[left_size] = nodes[index]
                left_size += 1
            else:
                right_start -= 1
                arranged[right_start] = nodes[index]
        left, right = arranged[:left_size], arranged[left_size:size]
        left_counts, right_counts = data.node_counts[left[0]], data.node_counts[right[0]]
        if len(left) > 1:
            left_counts = part_counts[0]
            steps += find_containing_edges(data, left, edges, left_counts)[1]
        if len(right) > 1:
            right_counts = part_counts[1]
            steps += find_containing_edges(data, right, edges, right_counts)[1]
        split_expected, split_log_p = evaluate_split(
            data, count, left, right, left_counts, right_counts, correct_slots
        )
        expected, log_p = max(expected, split_expected), max(log_p, split_log_p)
        steps += SPLIT_STEPS
        if log_p > MAX_LOG_P:
            break
    return expected, log_p, steps


@njit_cached()
def evaluate_sets(
    indices: IntArray,
    data: StratifiedEdges,
    indptr: IntArray,
    members: IntArray,
    counts: IntArray,
    level: int,
    max_steps: int,
) -> tuple[FloatArray, FloatArray, int]:
    """Return the highest expected count and log p-value over the splits of each set, and the steps taken.

    A set that `max_steps` does not reach has a log p-value of 0. A set of more than `level` members was read off
    its edges, so the slots that it fills are no evidence.
    """
    expected = np.zeros(len(indices))
    log_p = np.zeros(len(indices))
    arranged = np.empty(MAX_EXHAUSTIVE_SIZE, np.int32)
    edges = np.empty(len(data.strata), np.int32)
    part_counts = np.empty((2, len(data.max_sizes)))
    steps = 0
    for row, index in enumerate(indices):
        if steps > max_steps:
            break
        nodes = members[indptr[index] : indptr[index + 1]].copy()
        count, correct_slots = float(counts[index]), len(nodes) == level
        if len(nodes) <= MAX_EXHAUSTIVE_SIZE:
            result = _evaluate_small_set(data, nodes, count, correct_slots, arranged, edges, part_counts)
        else:
            result = _evaluate_large_set(data, nodes, count, correct_slots)
        expected[row], log_p[row] = result[:2]
        steps += result[2]
    return expected, log_p, steps
