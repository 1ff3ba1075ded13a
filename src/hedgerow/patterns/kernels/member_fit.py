"""How well each member fits its edge."""

import math

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.jit.decorators import njit_cached

_PSEUDOCOUNT = 0.1
"""Added to a pair's count and to its expected count, so that a pair of rare nodes is no evidence."""

_MAX_PARTNERS = 256
"""In a larger edge, a member is compared with an evenly spaced sample of the others."""


@njit_cached()
def compute_member_fits(
    nodes: IntArray,
    indptr: IntArray,
    members: IntArray,
    node_indptr: IntArray,
    node_edges: IntArray,
    multiplicities: IntArray,
    strengths: FloatArray,
) -> FloatArray:
    """Return, for each edge of each of `nodes` in turn, the node's mean log lift with the other members.

    The edge itself is left out of the counts. `strengths` is each node's sum of pair counts. An edge whose
    multiplicity is 0 is scored, but not counted.
    """
    total_strength = max(strengths.sum(), 1)
    pair_counts = np.zeros(len(strengths))
    fits = np.zeros((node_indptr[nodes + 1] - node_indptr[nodes]).sum())
    row = 0
    for node in nodes:
        edges = node_edges[node_indptr[node] : node_indptr[node + 1]]
        counted_edges = edges[multiplicities[edges] > 0]
        for edge in counted_edges:
            for other in members[indptr[edge] : indptr[edge + 1]]:
                pair_counts[other] += multiplicities[edge]
        for edge in edges:
            size = indptr[edge + 1] - indptr[edge]
            own_count = min(multiplicities[edge], 1)
            own_strength = own_count * (size - 1)
            share = (strengths[node] - own_strength) / total_strength
            partner_count = 0
            for other in members[indptr[edge] : indptr[edge + 1] : (size - 1) // _MAX_PARTNERS + 1]:
                if other != node:
                    expected = share * (strengths[other] - own_strength)
                    fits[row] += math.log(
                        (pair_counts[other] - own_count + _PSEUDOCOUNT) / (expected + _PSEUDOCOUNT)
                    )
                    partner_count += 1
            fits[row] /= partner_count
            row += 1
        for edge in counted_edges:
            for other in members[indptr[edge] : indptr[edge + 1]]:
                pair_counts[other] = 0
    return fits
