"""The inner loops of the ranker's features."""

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_no_allocation

RELATIONS = ("superset by one", "superset", "subset by one", "subset", "one swapped", "similar")
"""How an earlier edge can relate to a candidate. "similar" weights every one by its Jaccard index, cubed."""

_SUPERSET_BY_ONE, _SUPERSET, _SUBSET_BY_ONE, _SUBSET, _ONE_SWAPPED, _SIMILAR = range(len(RELATIONS))

UNLIMITED = 2**62
"""The value of a cap that makes the result exact."""

_HUGE_EDGE_SIZE = 1000
"""Under a cap, a larger edge is skipped if it is also eight times the size of the candidate."""


@njit_no_allocation
def sum_common_neighbors(
    indptr: Array,
    neighbors: Array,
    values: Array,
    u: Array,
    v: Array,
    order: Array,
    max_neighbors: int,
    entry_by_node: Array,
    sums: Array,
) -> None:
    """Add to each pair's row of ``sums`` the products of ``values`` over its common neighbours."""
    marked_node = -1
    for pair in order:
        u_start = indptr[u[pair]]
        u_stop = indptr[u[pair] + 1]
        if u[pair] != marked_node:
            marked_node = u[pair]
            for entry in range(u_start, u_stop):
                entry_by_node[neighbors[entry]] = entry
        entry = indptr[v[pair]]
        v_stop = indptr[v[pair] + 1]
        stride = (v_stop - entry) // max_neighbors + 1
        while entry < v_stop:
            u_entry = entry_by_node[neighbors[entry]]
            if u_start <= u_entry < u_stop:
                for column in range(values.shape[1]):
                    sums[pair, column] += stride * values[u_entry, column] * values[entry, column]
            entry += stride


@njit_no_allocation
def sum_overlaps(
    indptr: Array,
    members: Array,
    pair_indptr: Array,
    pair_indices: Array,
    pair_edge_indptr: Array,
    pair_edges: Array,
    history_indptr: Array,
    history_members: Array,
    edge_counts: Array,
    max_edges_per_pair: int,
    node_marks: Array,
    edge_marks: Array,
    sums: Array,
    maxima: Array,
) -> None:
    """Add the counts of the history's edges that share a pair with each candidate to its `RELATIONS` in `sums`."""
    for edge in range(len(indptr) - 1):
        size = indptr[edge + 1] - indptr[edge]
        for incidence in range(indptr[edge], indptr[edge + 1]):
            node_marks[members[incidence]] = edge
        for pair in range(pair_indptr[edge], pair_indptr[edge + 1]):
            first_entry = pair_edge_indptr[pair_indices[pair]]
            for entry in range(first_entry, pair_edge_indptr[pair_indices[pair] + 1]):
                if entry - first_entry >= max_edges_per_pair:
                    break
                other_edge = pair_edges[entry]
                other_size = history_indptr[other_edge + 1] - history_indptr[other_edge]
                is_huge = other_size > _HUGE_EDGE_SIZE and other_size > 8 * size
                if edge_marks[other_edge] == edge or (is_huge and max_edges_per_pair < UNLIMITED):
                    continue
                edge_marks[other_edge] = edge
                intersection = 0
                for incidence in range(history_indptr[other_edge], history_indptr[other_edge + 1]):
                    intersection += node_marks[history_members[incidence]] == edge
                jaccard = intersection / (size + other_size - intersection)
                extra_count = other_size - intersection
                missing_count = size - intersection
                if jaccard > maxima[edge, 0]:
                    maxima[edge, 0] = jaccard
                if intersection / size > maxima[edge, 1]:
                    maxima[edge, 1] = intersection / size
                relation = -1
                if missing_count == 0 and extra_count > 0:
                    relation = _SUPERSET_BY_ONE if extra_count == 1 else _SUPERSET
                elif extra_count == 0 and missing_count > 0:
                    relation = _SUBSET_BY_ONE if missing_count == 1 else _SUBSET
                elif extra_count == 1 and missing_count == 1:
                    relation = _ONE_SWAPPED
                for scale in range(edge_counts.shape[1]):
                    sums[edge, _SIMILAR, scale] += (
                        jaccard * jaccard * jaccard * edge_counts[other_edge, scale]
                    )
                    if relation >= 0:
                        sums[edge, relation, scale] += edge_counts[other_edge, scale]
