"""The accuracy of a reconstruction."""

from hedgerow.core.hypergraph import Hypergraph


def jaccard(found: Hypergraph, truth: Hypergraph) -> float:
    """Compute the Jaccard index of two sets of edges. Duplicates, and edges of fewer than two nodes, are ignored.

    Parameters
    ----------
    found, truth : Hypergraph
        The reconstruction and the ground truth. Nodes are matched by id.

    Returns
    -------
    float
        The number of edges in both, divided by the number in either. 1 if both are empty.

    Examples
    --------
    >>> jaccard(Hypergraph.from_edges([[1, 2], [2, 3]]), Hypergraph.from_edges([[2, 1]]))
    0.5
    """
    predicted, expected = (
        {frozenset(edge) for edge in H.to_edges() if len(edge) > 1} for H in (found, truth)
    )
    return len(predicted & expected) / len(predicted | expected) if predicted or expected else 1.0
