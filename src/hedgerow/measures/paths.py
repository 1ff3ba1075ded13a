"""s-distances, shortest paths, s-components and eccentricities.

Two nodes are *s-adjacent* if they share at least s edges. For the same measures of edges, pass `transforms.dual`.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from hedgerow.core.algorithms.components import components, relabel_by_size
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.directions import split_directions
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields, warn_ignored_fields
from hedgerow.core.limits import MAX_PAIRS, check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.transforms import bare, dual, line_graph
from hedgerow.measures.kernels.paths import search_distances

type _Adjacency = tuple[IntArray, IntArray, IntArray, IntArray]
"""The CSR arrays from nodes to links, and from links to nodes."""

_LANES = 64
MAX_ECCENTRICITY_WORK = 10**12
"""Maximum of nodes times links for eccentricities, which search from every node."""


def _build_adjacency(H: Hypergraph, s: int, directed: bool, *, reverse: bool = False) -> _Adjacency:
    check_range("s", s, 1)
    if directed and s > 1:
        raise InputError(t"{Argument('directed', True)} requires {Argument('s', 1)}; got {s}.")
    if s > 1:
        graph = line_graph(dual(bare(H)), s=s)
        identity = np.arange(H.n_nodes + 1)
        return (
            graph.indptr.astype(np.int64),
            graph.indices.astype(np.int32),
            identity,
            identity.astype(np.int32),
        )
    tails, heads = split_directions(H) if directed else (H, H)
    if reverse:
        tails, heads = heads, tails
    return *tails.by_node, heads.indptr, heads.members


def _split_sources(node_count: int) -> list[IntArray]:
    return np.split(np.arange(node_count), range(_LANES, node_count, _LANES))


def compute_distances(
    H: Hypergraph, source: Hashable = None, *, s: int = 1, directed: bool = False
) -> FloatArray:
    """Compute the number of steps between s-adjacent nodes on a shortest path.

    One source costs O(incidences) for ``s=1``; all sources cost 1/64 of that each.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    source : node id, optional
        The node to start from. Default: every node.
    s : int, default=1
        The number of edges that the two nodes of a step must share.
    directed : bool, default=False
        Step only from the tail of an edge to its head. Requires ``s=1``.

    Returns
    -------
    ndarray of shape (n_nodes,), or (n_nodes, n_nodes) without `source`
        The distances in node order; ``inf`` where there is no path. A row belongs to one source.

    Raises
    ------
    InputError
        If `source` is unknown, or `s` is invalid.
    LimitError
        Without `source`, if there are more than 20,000 nodes.

    Examples
    --------
    >>> compute_distances(Hypergraph.from_edges([["a", "b", "c"], ["c", "d"], ["e"]]), "a").tolist()
    [0.0, 1.0, 1.0, 2.0, inf]
    """
    if source is None:
        check_limit("pairs of nodes", H.n_nodes**2, MAX_PAIRS, t"Pass a {Argument('source')}.")
    with warn_ignored_fields(H, "compute_distances", ["directions"] if directed else []):
        adjacency = _build_adjacency(H, s, directed)
    if source is None:
        return np.concatenate(parallel_map(search_distances, _split_sources(H.n_nodes), *adjacency))
    distances: FloatArray = search_distances(H.node_positions([source]), *adjacency)[0]
    return distances


def find_shortest_path(
    H: Hypergraph, source: Hashable, target: Hashable, *, s: int = 1, directed: bool = False
) -> list[Any]:
    """Find a shortest path between two nodes. Ties go to the node that comes first.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    source, target : node id
        The ends of the path.
    s, directed
        As for `compute_distances`.

    Returns
    -------
    list
        The ids of the nodes from `source` to `target`; empty if there is no path.

    Raises
    ------
    InputError
        If an id is unknown, or `s` is invalid.

    Examples
    --------
    >>> find_shortest_path(Hypergraph.from_edges([["a", "b", "c"], ["c", "d"]]), "a", "d")
    ['a', 'c', 'd']
    """
    ends = H.node_positions([source, target])
    with warn_ignored_fields(H, "find_shortest_path", ["directions"] if directed else []):
        node_indptr, links, link_indptr, nodes = adjacency = _build_adjacency(H, s, directed)
    distances = search_distances(
        ends[1:], *(_build_adjacency(H, s, directed, reverse=True) if directed else adjacency)
    )[0]
    if np.isinf(distances[ends[0]]):
        return []
    path = [ends[0]]
    while distances[node := path[-1]] > 0:
        successors = np.unique(
            nodes[gather_row_indices(link_indptr, links[node_indptr[node] : node_indptr[node + 1]])]
        )
        path.append(successors[distances[successors].argmin()])
    return list(H.node_ids[path].tolist())


@declare_used_fields()
def find_s_components(H: Hypergraph, *, s: int = 1) -> IntArray:
    """Label each node with its component under s-adjacency.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights and directions are ignored.
    s : int, default=1
        The number of edges that two adjacent nodes must share.

    Returns
    -------
    ndarray of shape (n_nodes,)
        Component labels by decreasing size. A node without s-neighbors is a component of its own.

    Raises
    ------
    LimitError
        If `s` is above 1 and the clique projection is too large.

    Examples
    --------
    >>> find_s_components(Hypergraph.from_edges([[1, 2, 3], [2, 3]]), s=2).tolist()
    [1, 0, 0]
    """
    check_range("s", s, 1)
    if s == 1:
        return components(H)
    return relabel_by_size(connected_components(line_graph(dual(bare(H)), s=s), directed=False)[1])


def _search_eccentricities(sources: IntArray, *adjacency: IntArray) -> IntArray:
    distances = search_distances(sources, *adjacency)
    eccentricities: IntArray = distances.max(axis=1, where=np.isfinite(distances), initial=0).astype(np.int64)
    return eccentricities


@declare_used_fields()
def compute_eccentricities(H: Hypergraph, *, s: int = 1) -> IntArray:
    """Compute each node's largest distance to a node of its own s-component.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights and directions are ignored.
    s : int, default=1
        As for `compute_distances`.

    Returns
    -------
    ndarray of shape (n_nodes,)
        0 for a node without s-neighbors.

    Raises
    ------
    LimitError
        If nodes times incidences exceeds 10¹².

    Examples
    --------
    >>> compute_eccentricities(Hypergraph.from_edges([[1, 2], [2, 3], [4]])).tolist()
    [2, 1, 2, 0]
    """
    hint = "Use compute_distances from a sample of the nodes."
    check_limit("nodes times incidences", H.n_nodes * H.n_incidences, MAX_ECCENTRICITY_WORK, hint)
    adjacency = _build_adjacency(H, s, False)
    return np.concatenate(parallel_map(_search_eccentricities, _split_sources(H.n_nodes), *adjacency))
