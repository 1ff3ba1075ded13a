"""Classes of nodes that are in the same edges."""

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.core.hypergraph import Hypergraph


def find_equivalent_nodes(H: Hypergraph, keys: IntArray | None = None) -> list[IntArray]:
    """Return the sets of node indices with equal edges and equal `keys`, in order of their first node.

    Examples
    --------
    >>> [nodes.tolist() for nodes in find_equivalent_nodes(Hypergraph.from_edges([[1, 2, 3], [3, 4]]))]
    [[0, 1], [2], [3]]
    """
    indptr, edges = H.by_node
    classes: dict[tuple[int, bytes], list[int]] = {}
    for node, key in enumerate([0] * H.n_nodes if keys is None else keys.tolist()):
        classes.setdefault((key, edges[indptr[node] : indptr[node + 1]].tobytes()), []).append(node)
    return [np.array(nodes) for nodes in classes.values()]
