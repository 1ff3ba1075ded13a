"""A Metropolis–Hastings chain over the clique covers of a graph.

The state holds only edges of three or more nodes. Those of size two are marginalized exactly: with u uncovered
pairs, their weight is u! / (a (a + 1) ⋯ (a + u)), where a = 2^b₂ − E. An edge can so be removed even if it alone
covers a pair, which the paper's chain must first cover again.
"""

import math
from typing import NamedTuple

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.core.jit.random import draw_integer, draw_uniform
from hedgerow.reconstruction.kernels.adjacency import AdjacencyIndex, find_pair, list_common_neighbors

_MIN_JOIN_PROBABILITY = 0.1
_MAX_JOIN_PROBABILITY = 0.995
_BIRTH_PROBABILITY = 0.25
_MAX_EXPONENT = 30.0
_UNDERFLOW_THRESHOLD = 1e-200
"""A running product below this is moved into its logarithm."""


class Replica(NamedTuple):
    """One cover: a row for each edge, as its size and then its members, and the number of edges on each pair.

    ``counts[k]`` is the number of edges of size k, with the uncovered pairs at 2. ``counts[0]`` is the number of rows.
    """

    edges: Array
    coverage: Array
    counts: Array


class ChainContext(NamedTuple):
    """What replicas share. ``costs`` is b_k in nats, with ``a`` in place of b₂; the arrays after it are buffers."""

    triangle_pairs: Array
    costs: Array
    common_neighbors: Array
    candidates: Array
    proposal: Array
    is_marked: Array
    random_state: Array


@njit_no_allocation
def _update_coverage(
    graph: AdjacencyIndex, replica: Replica, context: ChainContext, row: Array, step: int
) -> float:
    """Count the edge `row` in (`step` 1) or out (−1), and return the change in the log weight."""
    size = row[0]
    counts = replica.counts
    uncovered_count = replica.counts[2]
    if size < 3:
        return 0.0
    for i in range(1, size + 1):
        for j in range(1, i):
            pair_index = find_pair(graph, row[i], row[j])
            if replica.coverage[pair_index] == (1 if step < 0 else 0):
                counts[2] -= step
            replica.coverage[pair_index] += step
    counts[size] += step
    log_weight_change = step * (math.log(counts[size] + (step < 0)) - context.costs[size])
    product = 1.0
    for count in range(min(uncovered_count, counts[2]) + 1, max(uncovered_count, counts[2]) + 1):
        product *= count / (context.costs[2] + count)
        if product < _UNDERFLOW_THRESHOLD:
            log_weight_change -= step * math.log(product)
            product = 1.0
    return float(log_weight_change - step * math.log(product))


@njit_no_allocation
def _propose_clique(
    graph: AdjacencyIndex,
    replica: Replica,
    context: ChainContext,
    candidate_count: int,
    beta: float,
    is_replay: bool,
) -> float:
    """Grow the pair in the proposal to a clique, in one pass over its common neighbors. Return the log probability.

    A node is likelier to join the more uncovered pairs it has. With `is_replay`, exactly the marked nodes join.
    """
    common_neighbors = context.common_neighbors
    candidates = context.candidates
    proposal = context.proposal
    costs = context.costs
    pair_value = math.log(1 + costs[2] / (replica.counts[2] + 1))
    for index in range(candidate_count):
        candidates[index, 0] = common_neighbors[index, 0]
        candidates[index, 1] = (replica.coverage[common_neighbors[index, 1]] == 0) + (
            replica.coverage[common_neighbors[index, 2]] == 0
        )
    size = 2
    next_index = 0
    probability = 1.0
    log_probability = 0.0
    while next_index < candidate_count and size + 1 < len(costs):
        node = candidates[next_index, 0]
        next_index += 1
        cost = costs[size + 1] - costs[size] if size > 2 else costs[3] / 2
        join_probability = 1 / (
            1 + math.exp(min(beta * (cost - pair_value * candidates[next_index - 1, 1]), _MAX_EXPONENT))
        )
        join_probability = min(
            max(join_probability, _MIN_JOIN_PROBABILITY), 1 - (1 - _MAX_JOIN_PROBABILITY) * 2 / size
        )
        is_joined = (
            context.is_marked[node] if is_replay else draw_uniform(context.random_state) < join_probability
        )
        probability *= join_probability if is_joined else 1 - join_probability
        if probability < _UNDERFLOW_THRESHOLD:
            log_probability += math.log(probability)
            probability = 1.0
        if is_joined:
            size += 1
            kept_count = next_index
            proposal[size] = node
            for index in range(next_index, candidate_count):
                pair_index = find_pair(graph, node, candidates[index, 0])
                if pair_index >= 0:
                    candidates[kept_count, 0] = candidates[index, 0]
                    candidates[kept_count, 1] = candidates[index, 1] + (replica.coverage[pair_index] == 0)
                    kept_count += 1
            candidate_count = kept_count
    proposal[0] = size
    return log_probability + math.log(probability)


@njit_no_allocation
def _compute_selection_cost(context: ChainContext, size: int, other_edge_count: int) -> float:
    """Return the negative log probability that a step starts from a given pair of a given edge of `size`."""
    return math.log(
        len(context.triangle_pairs) / _BIRTH_PROBABILITY
        if size < 3
        else (other_edge_count + 1) * size * (size - 1) / 2 / (1 - _BIRTH_PROBABILITY)
    )


@njit_no_allocation
def run_steps(
    graph: AdjacencyIndex, replica: Replica, context: ChainContext, beta: float, step_count: int
) -> float:
    """Make Metropolis–Hastings steps at inverse temperature `beta`, and return the change in the log weight.

    A birth starts from a random pair. Any other step removes a random edge and starts from one of its pairs. A clique
    is proposed on that pair, and inserted if it has three or more nodes.
    """
    edges = replica.edges
    counts = replica.counts
    common_neighbors = context.common_neighbors
    proposal = context.proposal
    random_state = context.random_state
    total_change = 0.0
    # Numba would compile each callee once for each untyped literal.
    remove_step = np.int64(-1)
    insert_step = np.int64(1)
    is_replay = np.bool_(True)
    for _ in range(step_count):
        is_birth = draw_uniform(random_state) < _BIRTH_PROBABILITY
        if counts[0] == (len(edges) - 1 if is_birth else 0):
            continue
        old_row = edges[counts[0] if is_birth else draw_integer(random_state, counts[0])]
        if is_birth:
            pair = context.triangle_pairs[draw_integer(random_state, len(context.triangle_pairs))]
            old_row[0] = 2
            proposal[1] = graph.endpoints[pair, 0]
            proposal[2] = graph.endpoints[pair, 1]
        else:
            i = draw_integer(random_state, np.int64(old_row[0]))
            j = draw_integer(random_state, old_row[0] - 1)
            proposal[1] = old_row[1 + i]
            proposal[2] = old_row[1 + j + (j >= i)]
        neighbor_count = list_common_neighbors(graph, proposal[1], proposal[2], common_neighbors)
        other_edge_count = counts[0] - (not is_birth)
        for index in range(1, neighbor_count):
            swap_index = draw_integer(random_state, index + 1)
            for column in range(3):
                common_neighbors[index, column], common_neighbors[swap_index, column] = (
                    common_neighbors[swap_index, column],
                    common_neighbors[index, column],
                )
        log_weight_change = _update_coverage(graph, replica, context, old_row, remove_step)
        for index in range(1, 1 if is_birth else old_row[0] + 1):
            context.is_marked[old_row[index]] = True
        log_reverse = _propose_clique(graph, replica, context, neighbor_count, beta, is_replay)
        for index in range(1, 1 if is_birth else old_row[0] + 1):
            context.is_marked[old_row[index]] = False
        log_forward = _propose_clique(graph, replica, context, neighbor_count, beta, not is_replay)
        if is_birth and proposal[0] == 2:
            continue
        log_weight_change += _update_coverage(graph, replica, context, proposal, insert_step)
        log_acceptance = (
            beta * log_weight_change
            + log_reverse
            - log_forward
            + _compute_selection_cost(context, old_row[0], other_edge_count)
            - _compute_selection_cost(context, proposal[0], other_edge_count)
        )
        if log_acceptance < 0 and math.exp(log_acceptance) <= draw_uniform(random_state):
            _update_coverage(graph, replica, context, proposal, remove_step)
            _update_coverage(graph, replica, context, old_row, insert_step)
            continue
        total_change += log_weight_change
        counts[0] = other_edge_count + (proposal[0] > 2)
        source = proposal if proposal[0] > 2 else edges[other_edge_count]
        for index in range(source[0] + 1):
            old_row[index] = source[index]
    return total_change
