"""Degrees, reciprocity and reachability of directed hypergraphs.

A member without a direction counts as being in both the tail and the head.
"""

from collections.abc import Hashable, Iterable

import numpy as np

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.directions import split_directions
from hedgerow.core.errors import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.limits import MAX_PAIRS, check_limit
lazy from hedgerow.measures.kernels.paths import propagate_through_tails


@declare_used_fields("directions")
def compute_out_degrees(H: Hypergraph) -> IntArray:
    """Count the edges that have each node in their tail.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.

    Returns
    -------
    ndarray of shape (n_nodes,)

    Examples
    --------
    >>> compute_out_degrees(Hypergraph.from_edges([([1, 2], [3])], kind="directed")).tolist()
    [1, 1, 0]
    """
    return split_directions(H)[0].degrees


@declare_used_fields("directions")
def compute_in_degrees(H: Hypergraph) -> IntArray:
    """Count the edges that have each node in their head.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.

    Returns
    -------
    ndarray of shape (n_nodes,)
    """
    return split_directions(H)[1].degrees


@declare_used_fields("directions")
def find_reciprocated_edges(H: Hypergraph, *, criterion: str = "exact") -> BoolArray:
    """Mark the directed edges that are reciprocated. The mean of the result is the reciprocity.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    criterion : {"exact", "strong", "weak"}, default="exact"
        ``"exact"``: some edge has this one's head as its tail and its tail as its head. ``"strong"``: every tail
        member is the target of some head member, in any edges. ``"weak"``: at least one is.

    Returns
    -------
    ndarray of shape (n_edges,)
        False for an edge with an empty tail or head.

    Raises
    ------
    LimitError
        For ``"strong"`` and ``"weak"``, if the edges lead to more than 400 million pairs.

    References
    ----------
    Lotito, Vendramini, Montresor and Battiston (2024), *The microscale organization of directed hypergraphs*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([([1, 2], [3]), ([3], [1])], kind="directed")
    >>> find_reciprocated_edges(H, criterion="strong").tolist()
    [False, True]
    """
    check_choice("criterion", criterion, ("exact", "strong", "weak"))
    tails, heads = split_directions(H)
    is_complete = (tails.sizes > 0) & (heads.sizes > 0)
    if criterion == "exact":
        tail_hashes = hash_edges(tails)
        head_hashes = hash_edges(heads)
        # Makes the combined hash depend on the order of the two sides.
        multiplier = np.uint64(0x9E3779B97F4A7C15)
        return is_complete & np.isin(
            head_hashes * multiplier + tail_hashes, tail_hashes * multiplier + head_hashes
        )
    hint = "Leave out the largest edges."
    check_limit("pairs of a tail and a head member", int(tails.sizes @ heads.sizes), MAX_PAIRS, hint)
    successors = tails.incidence @ heads.incidence.T
    check_limit("targets of head members", heads.degrees @ np.diff(successors.indptr), MAX_PAIRS, hint)
    answered_counts = ((heads.incidence.T @ successors > 0) * tails.incidence.T).sum(axis=1)
    is_reciprocated: BoolArray = (
        answered_counts == tails.sizes if criterion == "strong" else answered_counts > 0
    )
    return is_complete & is_reciprocated


@declare_used_fields("directions")
def find_reachable_nodes(
    H: Hypergraph, sources: Iterable[Hashable], *, require_whole_tail: bool = False
) -> BoolArray:
    """Mark the nodes that directed edges lead to from `sources`, in O(incidences).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. Weights are ignored.
    sources : iterable of node ids
        The nodes to start from. They count as reached.
    require_whole_tail : bool, default=False
        Follow an edge only once its whole tail is reached, as a reaction needs every reactant (B-connectivity).
        An edge with an empty tail is then always followed. By default one tail member suffices.

    Returns
    -------
    ndarray of shape (n_nodes,)

    Raises
    ------
    InputError
        If an id is unknown.

    Examples
    --------
    >>> H = Hypergraph.from_edges([(["a", "b"], ["c"])], kind="directed")
    >>> find_reachable_nodes(H, ["a"]).tolist(), find_reachable_nodes(H, ["a"], require_whole_tail=True).tolist()
    ([True, False, True], [True, False, False])
    """
    tails, heads = split_directions(H)
    missing_counts = tails.sizes.copy() if require_whole_tail else np.ones(H.n_edges, np.int64)
    is_reached = np.zeros(H.n_nodes, dtype=bool)
    is_reached[H.node_positions(sources)] = True
    is_reached[heads.members[missing_counts[heads.owners] == 0]] = True
    propagate_through_tails(is_reached, missing_counts, *tails.by_node, heads.indptr, heads.members)
    return is_reached
