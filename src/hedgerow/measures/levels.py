"""The multi-level decomposition (Do, Yoon, Hooi and Shin, KDD 2020): graphs of nodes, pairs, triples, quadruples."""

from itertools import combinations

import numpy as np

from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.edge_hashing import make_node_codes
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.measures.distances import effective_diameter
from hedgerow.measures.estimates import BUDGET
from hedgerow.measures.neighbourhoods import clique_edges
from hedgerow.measures.triads import closure


@declare_used_fields()
def level_hypergraph(H: Hypergraph, level: int) -> Hypergraph:
    """Build the hypergraph whose nodes are the subsets of one size of the edges of `H`.

    As published, edges of more than 7 members are excluded, or of more than 25 at level 1.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    level : int
        The size of the subsets, from 1 to 4.

    Returns
    -------
    Hypergraph
        Each edge lists its subsets, so the clique projection is the graph of that level.

    Raises
    ------
    InputError
        If `level` is out of range.

    Examples
    --------
    >>> level_hypergraph(Hypergraph.from_edges([[1, 2, 3], [2, 3, 4]]), 2)
    Hypergraph(5 nodes, 2 edges, 6 incidences)
    """
    check_range("level", level, 1, 4)
    codes = make_node_codes(H.n_nodes)[H.members]
    max_size = 25 if level == 1 else 7
    subsets = []
    subset_counts = []
    for size in range(level, max_size + 1):
        combination_indices = np.array(list(combinations(range(size), level)))
        starts = H.indptr[:-1][H.sizes == size]
        subsets.append(codes[starts[:, None, None] + combination_indices].sum(axis=2).ravel())
        subset_counts.append(np.full(len(starts), len(combination_indices)))
    unique_subsets, members = np.unique(np.concatenate(subsets), return_inverse=True)
    return Hypergraph.from_positions(
        build_indptr(np.concatenate(subset_counts)), members, np.arange(len(unique_subsets))
    )


@declare_used_fields()
def level_statistics(H: Hypergraph, level: int) -> dict[str, float]:
    """Measure the clique projection of `level_hypergraph`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    level : int
        The size of the subsets, from 1 to 4.

    Returns
    -------
    dict of str to float
        ``nodes``, ``edges``, ``clustering``, ``transitivity``, ``lcc_fraction`` and ``effective_diameter``.

    Raises
    ------
    InputError
        If `level` is out of range.
    """
    graph = level_hypergraph(H, level)
    triangle_summary = closure(graph)
    return {
        "nodes": graph.n_nodes,
        "edges": clique_edges(graph),
        "clustering": triangle_summary.clustering,
        "transitivity": triangle_summary.transitivity,
        "lcc_fraction": float(np.sum(components(graph) == 0) / max(graph.n_nodes, 1)),
        # On these sparse graphs, bit-parallel searches share little work, so a step is slow.
        "effective_diameter": effective_diameter(graph, budget=BUDGET / 5),
    }
