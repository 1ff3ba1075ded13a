"""Random hypergraphs from parameters instead of data. Each takes time about linear in its output."""

from collections.abc import Mapping
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import Array, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import validate_unique_ids
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import drop_repeats
from hedgerow.generators.kernels.degree_sequences import realize_sequences
from hedgerow.generators.kernels.stubs import draw_edges

MAX_INCIDENCES = 10**9
"""Maximum expected number of incidences of a sample."""

_MAX_RANK = 2**62


def _check_incidence_count(incidence_count: float) -> None:
    check_limit("expected incidences", incidence_count, MAX_INCIDENCES, "Ask for fewer or smaller edges.")


def _parse_sequence(name: str, values: ArrayLike | Mapping[Any, int]) -> tuple[Array, IntArray]:
    """Return the ids and the counts of a mapping, a pandas Series or a sequence."""
    ids = None
    if hasattr(values, "items"):
        by_id = dict(values.items())
        ids = validate_unique_ids(by_id, "node" if name == "degrees" else "edge")
        values = list(by_id.values())
    counts = np.asarray(values)
    if (
        counts.ndim != 1
        or counts.dtype.kind not in "iuf"
        or not ((counts >= 0) & (counts == counts.round())).all()
    ):
        raise InputError(t"{Argument(name)} must be a flat sequence of non-negative integers.")
    _check_incidence_count(counts.sum(dtype=float))
    return np.arange(len(counts)) if ids is None else ids, counts.astype(np.int64)


def _draw_members(stubs: IntArray, sizes: IntArray, node_count: int, rng: np.random.Generator) -> IntArray:
    starts = np.zeros(len(sizes), np.int64)
    members: IntArray = draw_edges(
        build_indptr(sizes), stubs, starts, starts + len(stubs), node_count, create_random_state(rng)
    )
    return members


def sample_erdos_renyi(
    n_nodes: int, probabilities: Mapping[int, float], *, random_state: RandomStateLike = None
) -> Hypergraph:
    """Draw a hypergraph in which each set of nodes is an edge independently.

    Parameters
    ----------
    n_nodes : int
        Number of nodes.
    probabilities : mapping of int to float
        For each size, the probability that a set of that size is an edge.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Hypergraph
        Its node ids are ``0..n_nodes-1``.

    Raises
    ------
    InputError
        If a size or a probability is out of range.
    LimitError
        If more than a billion incidences are expected.

    Examples
    --------
    >>> sample_erdos_renyi(4, {2: 0, 3: 1}).n_edges
    4
    """
    check_range("n_nodes", n_nodes, 0)
    for size, probability in probabilities.items():
        check_range("each key of probabilities", size, 1, n_nodes)
        check_range(f"probabilities[{size}]", probability, 0, 1)
    set_counts = {size: min(comb(n_nodes, size), 10**300) for size in probabilities}
    _check_incidence_count(sum(size * probabilities[size] * count for size, count in set_counts.items()))
    rng = np.random.default_rng(random_state)
    sizes = [np.empty(0, np.int64)]
    members: list[IntArray] = [np.empty(0, np.int64)]
    for size, set_count in set_counts.items():
        if set_count < _MAX_RANK:
            ranks = rng.choice(set_count, rng.binomial(set_count, probabilities[size]), replace=False)
            sizes.append(np.full(len(ranks), size))
            members.append(_unrank_combinations(ranks, n_nodes, size).ravel())
        else:
            # The probability is below 10⁻⁹, so the binomial is Poisson and duplicates are negligible.
            sizes.append(np.full(rng.poisson(set_count * probabilities[size]), size))
            members.append(_draw_members(np.arange(n_nodes), sizes[-1], n_nodes, rng))
    return drop_repeats(
        Hypergraph.from_positions(
            build_indptr(np.concatenate(sizes)), np.concatenate(members), np.arange(n_nodes)
        )
    )


def _unrank_combinations(ranks: IntArray, node_count: int, size: int) -> IntArray:
    """Return the subsets with these ranks in the combinatorial number system."""
    # binomials[j - 1][i] is C(j - 1 + i, j), for each value j - 1 + i that the j-th smallest member can have.
    binomials = [np.arange(node_count - size + 1)]
    for _ in range(size - 1):
        binomials.append(np.cumsum(binomials[-1]))
    subsets = np.empty((len(ranks), size), np.int64)
    for column in reversed(range(size)):
        offsets = np.searchsorted(binomials[column], ranks, side="right") - 1
        ranks = ranks - binomials[column][offsets]
        subsets[:, column] = column + offsets
    return subsets


def sample_chung_lu(
    degrees: ArrayLike | Mapping[Any, int],
    sizes: ArrayLike | Mapping[Any, int],
    *,
    random_state: RandomStateLike = None,
) -> Hypergraph:
    """Draw edges of exactly these sizes, whose distinct members are drawn in proportion to `degrees`.

    Parameters
    ----------
    degrees, sizes : sequence of int, or mapping from id to int
        The target degree of each node, and the size of each edge.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If a value is not a non-negative integer, or an edge is larger than the number of nodes of positive degree.

    Examples
    --------
    >>> sample_chung_lu({"a": 2, "b": 1, "c": 0}, [2]).to_edges()
    [['a', 'b']]
    """
    node_ids, degree_counts = _parse_sequence("degrees", degrees)
    edge_ids, size_counts = _parse_sequence("sizes", sizes)
    check_range("sizes", int(size_counts.max(initial=0)), 0, int(np.count_nonzero(degree_counts)))
    stubs = np.repeat(np.arange(len(node_ids)), degree_counts)
    members = _draw_members(stubs, size_counts, len(node_ids), np.random.default_rng(random_state))
    return Hypergraph.from_positions(build_indptr(size_counts), members, node_ids, edge_ids=edge_ids)


def sample_configuration_model(
    degrees: ArrayLike | Mapping[Any, int],
    sizes: ArrayLike | Mapping[Any, int],
    *,
    random_state: RandomStateLike = None,
) -> Hypergraph:
    """Draw a hypergraph with exactly these degrees and sizes: one realization, randomized by `shuffle`.

    Parameters
    ----------
    degrees, sizes : sequence of int, or mapping from id to int
        The degree of each node, and the size of each edge.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Hypergraph

    Raises
    ------
    InputError
        If no hypergraph has these degrees and sizes.

    Examples
    --------
    >>> sample_configuration_model([2, 2, 1], [3, 2]).to_edges()
    [[0, 1, 2], [0, 1]]
    """
    node_ids, degree_counts = _parse_sequence("degrees", degrees)
    edge_ids, size_counts = _parse_sequence("sizes", sizes)
    if degree_counts.sum() != size_counts.sum():
        raise InputError(
            t"{Argument('degrees')} and {Argument('sizes')} must have equal sums; "
            t"got {degree_counts.sum():,} and {size_counts.sum():,}."
        )
    indptr = build_indptr(size_counts)
    order = np.argsort(degree_counts, kind="stable")
    members = order[realize_sequences(indptr, degree_counts[order])]
    if len(members) < indptr[-1]:
        raise InputError(
            t"No hypergraph has these {Argument('degrees')} and {Argument('sizes')}: an edge would repeat a node."
        )
    return shuffle(
        Hypergraph.from_positions(indptr, members, node_ids, edge_ids=edge_ids), random_state=random_state
    )


def sample_bipartite_blockmodel(
    degrees: ArrayLike,
    sizes: ArrayLike,
    node_blocks: ArrayLike,
    edge_blocks: ArrayLike,
    omega: ArrayLike,
    *,
    random_state: RandomStateLike = None,
) -> Hypergraph:
    """Draw from the degree-corrected stochastic blockmodel of the bipartite graph of nodes and edges.

    For blocks of nodes alone, with exact sizes, use `planted`.

    Parameters
    ----------
    degrees, sizes : sequence of int
        Within a block, the expected degree of a node and size of an edge are proportional to these.
    node_blocks, edge_blocks : sequence of int
        The row of `omega` of each node, and the column of each edge.
    omega : array-like of shape (n_node_blocks, n_edge_blocks)
        The expected number of incidences between each two blocks. One that is drawn twice counts once.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Hypergraph
        Its ids are indices, and its blocks the attribute ``block`` of nodes and edges. An edge may be empty.

    Raises
    ------
    InputError
        If the shapes disagree, or a block with incidences has no node or edge of positive weight.

    References
    ----------
    Larremore, Clauset and Jacobs (2014), *Efficiently inferring community structure in bipartite networks*.
    """
    rates = np.asarray(omega, dtype=np.float64)
    if rates.ndim != 2 or not (rates >= 0).all():
        raise InputError(t"{Argument('omega')} must be a matrix of non-negative numbers.")
    _check_incidence_count(rates.sum())
    rng = np.random.default_rng(random_state)
    rows, columns = np.divmod(np.repeat(np.arange(rates.size), rng.poisson(rates).ravel()), rates.shape[1])
    node_count, members = _draw_endpoints("degrees", degrees, node_blocks, rows, rates.shape[0], rng)
    edge_count, edges = _draw_endpoints("sizes", sizes, edge_blocks, columns, rates.shape[1], rng)
    return Hypergraph.from_positions(
        build_indptr(np.bincount(edges, minlength=edge_count)),
        members[np.argsort(edges, kind="stable")],
        np.arange(node_count),
        node_attrs={"block": np.asarray(node_blocks)},
        edge_attrs={"block": np.asarray(edge_blocks)},
    ).replace(notes=())


def _draw_endpoints(
    name: str,
    weights: ArrayLike,
    blocks: ArrayLike,
    drawn_blocks: IntArray,
    block_count: int,
    rng: np.random.Generator,
) -> tuple[int, IntArray]:
    """Return the number of items, and for each of `drawn_blocks` one of its items, drawn by weight."""
    counts = _parse_sequence(name, weights)[1]
    labels = np.asarray(blocks)
    if (
        labels.shape != counts.shape
        or labels.dtype.kind not in "iu"
        or not np.isin(labels, range(block_count)).all()
    ):
        raise InputError(t"Each entry of {Argument(name)} needs a block from 0 to {block_count - 1}.")
    totals = np.bincount(labels, counts, block_count).astype(np.int64)
    if not totals[drawn_blocks].all():
        raise InputError(t"{Argument('omega')} gives incidences to a block whose {Argument(name)} are all 0.")
    order = np.argsort(labels, kind="stable")
    stubs = np.repeat(order, counts[order])
    return len(counts), stubs[build_indptr(totals)[drawn_blocks] + rng.integers(totals[drawn_blocks])]


def build_ring_lattice(n_nodes: int, size: int, *, edges_per_node: int = 1, gap: int = 0) -> Hypergraph:
    """Build a uniform hypergraph on a ring: each node starts edges with runs of the nodes that follow it.

    Parameters
    ----------
    n_nodes : int
        Number of nodes.
    size : int
        The size of every edge.
    edges_per_node : int, default=1
        The number of edges that a node starts. The run of its j-th edge, from 0, begins ``1 + gap + j`` nodes on.
    gap : int, default=0
        The number of nodes between a node and its first run.

    Returns
    -------
    Hypergraph
        Every node has degree ``size * edges_per_node``.

    Raises
    ------
    InputError
        If a run would wrap around to its own node.

    Examples
    --------
    >>> build_ring_lattice(4, 3).to_edges()
    [[0, 1, 2], [1, 2, 3], [0, 2, 3], [0, 1, 3]]
    """
    check_range("size", size, 2)
    check_range("edges_per_node", edges_per_node, 1)
    check_range("gap", gap, 0)
    check_range("n_nodes", n_nodes, gap + edges_per_node + size - 1)
    _check_incidence_count(n_nodes * edges_per_node * size)
    offsets = gap + np.arange(edges_per_node)[:, None] + np.arange(size)
    offsets[:, 0] = 0
    members = ((np.arange(n_nodes)[:, None, None] + offsets) % n_nodes).ravel()
    return Hypergraph.from_positions(np.arange(0, len(members) + 1, size), members, np.arange(n_nodes))
