"""The profiles of edges under a labeling, and their probabilities."""

import numpy as np

from hedgerow.core.array_types import Array
from hedgerow.core.jit.decorators import njit_cached


@njit_cached()
def contract_edges(
    indptr: Array, nodes: Array, multiplicities: Array, labels: Array
) -> tuple[Array, Array, Array]:
    """Return ``(indptr, clusters, member_counts)``: the clusters of each edge and its members in each."""
    new_indptr = np.zeros(len(indptr), np.int64)
    clusters = np.zeros(len(nodes), np.int32)
    member_counts = np.zeros(len(nodes), np.int32)
    last_entry_end = np.zeros(len(labels), np.int64)
    n_entries = 0
    for edge in range(len(indptr) - 1):
        for incidence in range(indptr[edge], indptr[edge + 1]):
            cluster = labels[nodes[incidence]]
            if last_entry_end[cluster] <= new_indptr[edge]:
                clusters[n_entries] = cluster
                n_entries += 1
                last_entry_end[cluster] = n_entries
            member_counts[last_entry_end[cluster] - 1] += multiplicities[incidence]
        new_indptr[edge + 1] = n_entries
    return new_indptr, clusters[:n_entries], member_counts[:n_entries]


@njit_cached()
def find_profile_indices(indptr: Array, member_counts: Array, append_part: Array) -> Array:
    """Return the profile index of each edge, or 0 for an edge that is too large for the table."""
    indices = np.zeros(len(indptr) - 1, np.int64)
    for edge in range(len(indices)):
        index = 0
        for entry in range(indptr[edge], indptr[edge + 1]):
            part = member_counts[entry]
            index = append_part[index, part] if part < append_part.shape[1] else 0
            if index == 0:
                break
        indices[edge] = index
    return indices


@njit_cached()
def sum_profile_monomials(volumes: Array, append_part: Array) -> Array:
    """Return for each profile p the sum of Π v^p / p! over the assignments of its parts to distinct clusters."""
    sums = np.zeros(len(append_part))
    sums[0] = 1.0
    for volume in volumes:
        for index in range(len(append_part) - 1, -1, -1):
            term = sums[index]
            for part in range(1, append_part.shape[1]):
                if term == 0 or append_part[index, part] == 0:
                    break
                term *= volume / part
                sums[append_part[index, part]] += term
    return sums
