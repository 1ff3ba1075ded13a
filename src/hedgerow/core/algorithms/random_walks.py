"""Second-order random walks on the line graph, which is never built. On the dual they walk the clique projection."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.random import create_random_state, draw_integer, draw_uniform


def sample_edge_walks(
    H: Hypergraph,
    starts: IntArray,
    length: int,
    rng: np.random.Generator,
    *,
    p: float = 1.0,
    q: float = 1.0,
    jump: float = 0.0,
    loops: bool = False,
    target_weights: FloatArray | None = None,
) -> IntArray:
    """Return a row of `length` edge indices for each of `starts`, the start included.

    An edge that intersects the current one has weight 1/p if it is the previous one, 1 if it intersects that, and
    otherwise 1/q. With probability `jump` a step goes to a uniform edge instead. An edge is its own neighbor if
    `loops` is set or if it has no other. With `target_weights`, a Metropolis test multiplies the stationary
    probability of each edge by its weight.
    """
    if target_weights is None:
        target_weights = np.ones(H.n_edges)
    arrays = H.indptr, H.members, *H.by_node, target_weights
    walks: IntArray = _run_walks(
        *arrays, starts.astype(np.int64), length, 1 / p, 1 / q, float(jump), loops, create_random_state(rng)
    )
    return walks


@njit_no_allocation
def _count_common_members(indptr: IntArray, members: IntArray, e: int, f: int) -> int:
    i = indptr[e]
    j = indptr[f]
    common_count = 0
    while i < indptr[e + 1] and j < indptr[f + 1]:
        u = members[i]
        v = members[j]
        i = i + (u <= v)
        j = j + (v <= u)
        common_count = common_count + (u == v)
    return common_count


@njit_cached()
def _run_walks(
    indptr: IntArray,
    members: IntArray,
    node_indptr: IntArray,
    edges: IntArray,
    target_weights: FloatArray,
    starts: IntArray,
    length: int,
    return_weight: float,
    outward_weight: float,
    jump: float,
    loops: bool,
    state: Array,
) -> IntArray:
    # Each incidence offers one step for every other edge of its node.
    step_indptr = np.zeros(len(members) + 1, dtype=np.int64)
    for incidence, node in enumerate(members):
        step_indptr[incidence + 1] = (
            step_indptr[incidence] + node_indptr[node + 1] - node_indptr[node] - (not loops)
        )
    walks = np.empty((len(starts), length), dtype=np.int64)
    max_weight = max(return_weight, outward_weight, 1.0)
    for row, current in enumerate(starts):
        previous = -1
        for position in range(length):
            walks[row, position] = current
            low = step_indptr[indptr[current]]
            high = step_indptr[indptr[current + 1]]
            if draw_uniform(state) < jump:
                previous = -1
                current = draw_integer(state, len(indptr) - 1)
                continue
            while high > low:
                step_index = low + draw_integer(state, high - low)
                incidence = indptr[current]
                incidence += np.searchsorted(
                    step_indptr[incidence + 1 : indptr[current + 1] + 1], step_index, side="right"
                )
                entry = node_indptr[members[incidence]] + step_index - step_indptr[incidence]
                proposal = np.int64(edges[entry + (not loops and edges[entry] >= current)])
                weight = max_weight if previous < 0 else return_weight
                if previous >= 0 and proposal != previous:
                    weight = (
                        1.0 if _count_common_members(indptr, members, previous, proposal) else outward_weight
                    )
                # An edge is proposed once for each node that it shares, which the rejection test corrects.
                if (
                    draw_uniform(state)
                    * max_weight
                    * _count_common_members(indptr, members, current, proposal)
                    < weight
                ):
                    if draw_uniform(state) * target_weights[current] < target_weights[proposal]:
                        previous = current
                        current = proposal
                    break
    return walks
