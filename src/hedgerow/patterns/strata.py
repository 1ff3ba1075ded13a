"""The index of edges by size that the tests of patterns use."""

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences, make_node_codes
from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import reduce_rows, safe_divide
from hedgerow.core.transforms import bare, take_edges
from hedgerow.patterns.kernels.ranked_edges import SENTINEL, rank_edges
from hedgerow.patterns.kernels.splits import StratifiedEdges

_STRATUM_SIZE_RATIO = 1.15
"""The sizes in one stratum differ by less than this factor, so each size below 9 has a stratum of its own."""


def count_distinct_edges(H: Hypergraph) -> tuple[Hypergraph, IntArray]:
    """Return the distinct edges of `H`, and how often each occurs."""
    multiplicities = np.bincount(find_first_occurrences(H), minlength=H.n_edges)
    return take_edges(bare(H), multiplicities > 0), multiplicities[multiplicities > 0]


def stratify_edges(edges: Hypergraph, multiplicities: IntArray, nodes: IntArray) -> StratifiedEdges:
    """Index distinct `edges` on `nodes`, whose order gives the ranks. Strata are by the unrestricted sizes."""
    sizes = edges.sizes
    size_classes = np.floor(np.log(np.maximum(sizes, 1)) / np.log(_STRATUM_SIZE_RATIO))
    distinct_classes, strata = np.unique(size_classes, return_inverse=True)
    stratum_count = len(distinct_classes)
    ranked = rank_edges(edges.indptr, edges.members, edges.degrees, nodes)
    cells = (
        np.repeat(np.arange(len(nodes)), np.diff(ranked.node_indptr)) * stratum_count + strata[ranked.edges]
    )
    node_counts = np.bincount(cells, multiplicities[ranked.edges], len(nodes) * stratum_count)
    moments = [np.bincount(strata, multiplicities * sizes.astype(float) ** power) for power in range(3)]
    max_sizes = np.zeros(stratum_count, np.int64)
    np.maximum.at(max_sizes, strata, sizes)
    bits = (ranked.members != SENTINEL).astype(np.uint64) << (ranked.members & 63).astype(np.uint64)
    return StratifiedEdges(
        ranked=ranked,
        multiplicities=multiplicities,
        strata=strata,
        signatures=reduce_rows(bits, ranked.starts, np.bitwise_or),
        codes=make_node_codes(edges.n_edges),
        node_counts=node_counts.astype(float).reshape(len(nodes), stratum_count),
        stratum_counts=moments[0],
        max_sizes=max_sizes,
        size_dispersions=safe_divide(moments[0] * moments[2], moments[1] ** 2),
    )
