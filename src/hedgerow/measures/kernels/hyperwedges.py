"""The transitivity and closure of hyperwedges."""

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached


@njit_cached()
def scan_hyperwedges(
    sources: IntArray,
    indptr: IntArray,
    members: IntArray,
    node_indptr: IntArray,
    edges: IntArray,
    by_node: bool,
) -> tuple[FloatArray, int]:
    """Return [count, total transitivity, *total closure of each node] of the hyperwedges (a, b), and the steps taken.

    The edge a is in `sources`, and b > a. Only an edge that intersects a can close one, so those edges are numbered,
    and indexed by their nodes outside a.
    """
    n_nodes = len(node_indptr) - 1
    n_edges = len(indptr) - 1
    totals = np.zeros(2 + n_nodes if by_node else 2)
    index_in_source = np.full(n_nodes, -1)
    local_edge_indices = np.full(n_edges, -1)
    list_start = np.zeros(n_nodes, np.int64)
    list_stop = np.zeros(n_nodes, np.int64)
    adjacent_edges = np.zeros(n_edges, np.int64)
    outside_nodes = np.zeros(n_nodes, np.int64)
    touched = np.zeros(n_edges, np.int64)
    shared_indptr = np.zeros(n_edges + 1, np.int64)
    right_counts = np.zeros(n_edges, np.int64)
    scores = np.zeros(n_edges)
    shared = np.zeros(len(members), np.int32)
    node_edge_lists = np.zeros(len(members), np.int32)
    steps = 0
    for a in sources:
        source_members = members[indptr[a] : indptr[a + 1]]
        n_adjacent = n_outside = 0
        for i in range(len(source_members)):
            index_in_source[source_members[i]] = i
            for c in edges[node_indptr[source_members[i]] : node_indptr[source_members[i] + 1]]:
                if local_edge_indices[c] < 0:
                    local_edge_indices[c] = n_adjacent
                    adjacent_edges[n_adjacent] = c
                    n_adjacent += 1
        # `shared` lists each adjacent edge's indices in a; `node_edge_lists` the adjacent edges of each other node.
        for j in range(n_adjacent):
            shared_indptr[j + 1] = shared_indptr[j]
            for v in members[indptr[adjacent_edges[j]] : indptr[adjacent_edges[j] + 1]]:
                if index_in_source[v] >= 0:
                    shared[shared_indptr[j + 1]] = index_in_source[v]
                    shared_indptr[j + 1] += 1
                else:
                    if list_stop[v] == 0:
                        outside_nodes[n_outside] = v
                        n_outside += 1
                    list_stop[v] += 1
        n_entries = 0
        for v in outside_nodes[:n_outside]:
            list_start[v] = n_entries
            n_entries += list_stop[v]
            list_stop[v] = list_start[v]
        for j in range(n_adjacent):
            for v in members[indptr[adjacent_edges[j]] : indptr[adjacent_edges[j] + 1]]:
                if index_in_source[v] < 0:
                    node_edge_lists[list_stop[v]] = j
                    list_stop[v] += 1
        steps += 3 * (n_entries + shared_indptr[n_adjacent])
        in_left = np.ones(len(source_members), np.int64)
        best_scores = np.zeros(len(source_members))
        is_linked = np.zeros(len(source_members), np.bool_)
        for j in range(n_adjacent):
            other_members = members[indptr[adjacent_edges[j]] : indptr[adjacent_edges[j] + 1]]
            common = shared[shared_indptr[j] : shared_indptr[j + 1]]
            left_size = len(source_members) - len(common)
            right_size = len(other_members) - len(common)
            if adjacent_edges[j] <= a or left_size == 0 or right_size == 0:
                continue
            for i in common:
                in_left[i] = 0
            n_touched = 0
            for v in other_members:
                steps += 2 * (list_stop[v] - list_start[v]) + len(source_members)
                for c in node_edge_lists[list_start[v] : list_stop[v]]:
                    touched[n_touched] = c
                    n_touched += right_counts[c] == 0
                    right_counts[c] += 1
            for c in touched[:n_touched]:
                x = 0
                y = right_counts[c]
                for i in shared[shared_indptr[c] : shared_indptr[c + 1]]:
                    x += in_left[i]
                z = indptr[adjacent_edges[c] + 1] - indptr[adjacent_edges[c]] - x - y
                scores[c] = x * y / ((left_size + z) * (right_size + z))
                right_counts[c] = 0
            total = 0.0
            n_linked = 0
            for v in other_members:
                for c in node_edge_lists[list_start[v] : list_stop[v]]:
                    for i in shared[shared_indptr[c] : shared_indptr[c + 1]]:
                        best_scores[i] = max(best_scores[i], scores[c] * in_left[i])
                score_sum = 0.0
                for i in range(len(source_members)):
                    score_sum += best_scores[i]
                    n_linked += (best_scores[i] > 0) & (not is_linked[i])
                    is_linked[i] |= best_scores[i] > 0
                    best_scores[i] = 0
                total += score_sum
                n_linked += score_sum > 0
            totals[0] += 1
            totals[1] += total / (left_size * right_size)
            is_linked.fill(False)
            for i in common:
                in_left[i] = 1
                if by_node:
                    totals[2 + source_members[i]] += n_linked / (left_size + right_size)
        for v in source_members:
            index_in_source[v] = -1
        for v in outside_nodes[:n_outside]:
            list_start[v] = list_stop[v] = 0
        for c in adjacent_edges[:n_adjacent]:
            local_edge_indices[c] = -1
    return totals, steps
