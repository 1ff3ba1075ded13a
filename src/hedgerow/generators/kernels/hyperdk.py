"""Kernels of the hyper dK-series. A sweep tries as many swaps as there are incidences."""

import numpy as np

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached, njit_no_allocation
from hedgerow.core.jit.random import draw_integer


@njit_no_allocation
def _contains_node(indptr: IntArray, members: IntArray, edge: int, node: int) -> bool:
    is_member = False
    for member in members[indptr[edge] : indptr[edge + 1]]:
        is_member |= member == node
    return is_member


@njit_no_allocation
def _replace_member(
    indptr: IntArray,
    members: IntArray,
    edge: int,
    incidence: int,
    node: int,
    classes: IntArray,
    excess: FloatArray,
    unit: float,
) -> float:
    """Assign `node` to an incidence, and return the change in the L1 distance of the joint degree distribution."""
    old = classes[members[incidence]]
    new = classes[node]
    change = 0.0
    for other in range(indptr[edge], indptr[edge + 1]):
        if other != incidence:
            c = classes[members[other]]
            for a, b, step in ((old, c, -unit), (c, old, -unit), (new, c, unit), (c, new, unit)):
                change += abs(excess[a, b] + step) - abs(excess[a, b])
                excess[a, b] += step
    members[incidence] = node
    return change


@njit_no_allocation
def match_joint_degrees(
    indptr: IntArray,
    members: IntArray,
    owners: IntArray,
    classes: IntArray,
    excess: FloatArray,
    unit: float,
    state: Array,
) -> None:
    for _ in range(len(members)):
        i = draw_integer(state, len(members))
        j = draw_integer(state, len(members))
        f = owners[i]
        g = owners[j]
        u = members[i]
        v = members[j]
        if (
            classes[u] == classes[v]
            or _contains_node(indptr, members, f, v)
            or _contains_node(indptr, members, g, u)
        ):
            continue
        change = _replace_member(indptr, members, f, i, v, classes, excess, unit)
        if change + _replace_member(indptr, members, g, j, u, classes, excess, unit) > -1e-6 * unit:
            _replace_member(indptr, members, g, j, v, classes, excess, unit)
            _replace_member(indptr, members, f, i, u, classes, excess, unit)


@njit_cached()
def count_redundant_pairs(
    indptr: IntArray, members: IntArray, node_indptr: IntArray, edges: IntArray
) -> FloatArray:
    """Count for each node the pairs of its edges that have another node in common."""
    counts = np.zeros(len(node_indptr) - 1)
    common_count = np.zeros(len(indptr) - 1, dtype=np.int64)
    for e in range(len(common_count)):
        for phase in range(3):
            for v in members[indptr[e] : indptr[e + 1]]:
                for f in edges[node_indptr[v] : node_indptr[v + 1]]:
                    if phase == 1:
                        counts[v] += f < e and common_count[f] > 1
                    else:
                        common_count[f] += 1 - phase
    return counts


@njit_cached()
def match_redundancy(
    indptr: IntArray,
    members: IntArray,
    owners: IntArray,
    node_indptr: IntArray,
    node_incidences: IntArray,
    classes: IntArray,
    by_class: IntArray,
    class_starts: IntArray,
    pair_values: FloatArray,
    excess: FloatArray,
    state: Array,
) -> None:
    """Swap nodes of equal degree, which preserves the joint degrees. `node_incidences` is unsorted within a node."""
    is_inside = np.zeros(len(classes), dtype=np.int64)
    change = np.zeros(len(excess))
    for _ in range(len(members)):
        a = draw_integer(state, len(members))
        u = members[node_incidences[a]]
        c = classes[u]
        v = by_class[class_starts[c] + draw_integer(state, class_starts[c + 1] - class_starts[c])]
        b = node_indptr[v] + draw_integer(state, node_indptr[v + 1] - node_indptr[v])
        i = node_incidences[a]
        j = node_incidences[b]
        if _contains_node(indptr, members, owners[i], v) or _contains_node(indptr, members, owners[j], u):
            continue
        # Remove u, then v; insert u at v's incidence, then v at u's. An empty incidence is -1.
        change.fill(0)
        for node, incidence, own_entry, sign in ((u, i, a, -1), (v, j, b, -1), (u, j, a, 1), (v, i, b, 1)):
            members[incidence] = -1
            edge_members = members[indptr[owners[incidence]] : indptr[owners[incidence] + 1]]
            for w in edge_members:
                is_inside[w] += w >= 0
            for entry in range(node_indptr[node], node_indptr[node + 1]):
                if entry == own_entry:
                    continue
                common_count = 0
                witness = 0
                for w in members[
                    indptr[owners[node_incidences[entry]]] : indptr[owners[node_incidences[entry]] + 1]
                ]:
                    if w >= 0 and is_inside[w]:
                        common_count = common_count + 1
                        witness = w
                change[c] += sign * pair_values[node] * (common_count > 0)
                change[classes[witness]] += sign * pair_values[witness] * (common_count == 1)
            for w in edge_members:
                is_inside[w] = 0
            if sign > 0:
                members[incidence] = node
        gain = 0.0
        for k in range(len(excess)):
            gain += abs(excess[k]) - abs(excess[k] + change[k])
        if gain > 1e-12:
            excess += change
            node_incidences[a] = j
            node_incidences[b] = i
        else:
            members[i] = u
            members[j] = v
