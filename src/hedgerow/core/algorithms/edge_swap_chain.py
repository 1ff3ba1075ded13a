"""The degree- and size-preserving swap chain: Chodrow's configuration model."""

import numpy as np

from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.array_types import Array, IntArray, RandomStateLike
from hedgerow.core.errors import check_choice, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.decorators import njit_no_allocation
from hedgerow.core.jit.hash_table import add_count, add_counts, create_hash_table
from hedgerow.core.jit.random import create_random_state, draw_integer, draw_uniform
from hedgerow.core.numerics.arrays import build_indptr


def shuffle(
    H: Hypergraph,
    *,
    steps: int | None = None,
    labelling: str = "stub",
    detailed: bool = False,
    random_state: RandomStateLike = None,
) -> Hypergraph:
    """Return a random hypergraph in which every node has the same degree and every edge the same size.

    A step picks two edges, keeps their common members and redistributes the others uniformly, in O(their sizes).

    Parameters
    ----------
    H : Hypergraph
        The hypergraph to randomize.
    steps : int, optional
        Number of steps of the Markov chain. Default: ``10 * H.n_edges``.
    labelling : {"stub", "vertex"}, default="stub"
        ``"stub"`` makes every list of edges equally likely, so the probability of a hypergraph is proportional to
        1/∏ c!, over the multiplicities c of its edges. ``"vertex"`` makes every hypergraph equally likely,
        by a Metropolis test on that product.
    detailed : bool, default=False
        Pair only edges of equal size, so that a node also keeps its degree within each size.
    random_state : int or numpy.random.Generator, optional
        Seed of the chain.

    Returns
    -------
    Hypergraph
        Edges keep their weights and times; incidence weights, directions and incidence attributes are dropped.

    Raises
    ------
    InputError
        If `steps` is negative or `labelling` is unknown.

    References
    ----------
    Chodrow (2020), *Configuration models of random hypergraphs*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[0, 1, 2], [2, 3], [3, 4]])
    >>> shuffle(H, random_state=0).degrees.tolist()
    [1, 1, 2, 2, 1]
    """
    check_choice("labelling", labelling, ("stub", "vertex"))
    steps = 10 * H.n_edges if steps is None else steps
    check_range("steps", steps, 0)
    pools = H.sizes if detailed else np.zeros(H.n_edges, dtype=np.int64)
    order = np.argsort(pools, kind="stable")
    pool_starts = build_indptr(np.bincount(pools))
    members = H.members.copy()
    state = create_random_state(np.random.default_rng(random_state))
    codes = None
    hashes = None
    multiplicities = None
    if labelling == "vertex":
        codes = make_node_codes(H.n_nodes).view(np.int64)
        hashes = hash_edges(H).view(np.int64)
        multiplicities = create_hash_table(H.n_edges + 2)
        add_counts(multiplicities, hashes, 1)
    if H.n_edges > 1:
        visited_step = np.full(H.n_nodes, -1)
        swap_buffer = np.empty((2, 2 * H.sizes.max()), dtype=np.int64)
        _run_swap_chain(
            H.indptr,
            members,
            order,
            pool_starts,
            int(steps),
            visited_step,
            swap_buffer,
            state,
            codes,
            hashes,
            multiplicities,
        )
    return replace_members(H, members)


def replace_members(H: Hypergraph, members: IntArray) -> Hypergraph:
    """Return a hypergraph with the nodes, edges and sizes of `H` and these `members`."""
    return Hypergraph.from_positions(
        H.indptr,
        members,
        H.node_ids,
        edge_ids=H.edge_ids,
        node_weights=H.node_weights,
        node_attrs=H.node_attrs,
        edge_weights=H.edge_weights,
        times=H.times,
    )


@njit_no_allocation
def _run_swap_chain(
    indptr: IntArray,
    members: IntArray,
    order: IntArray,
    pool_starts: IntArray,
    steps: int,
    visited_step: IntArray,
    swap_buffer: IntArray,
    state: Array,
    codes: Array | None,
    hashes: Array | None,
    multiplicities: Array | None,
) -> None:
    for step in range(steps):
        first = draw_integer(state, len(order))
        second = draw_integer(state, len(order))
        if len(pool_starts) > 2:
            size = indptr[first + 1] - indptr[first]
            second = order[pool_starts[size] + draw_integer(state, pool_starts[size + 1] - pool_starts[size])]
        if first == second:
            continue
        # Row 0 holds the incidences of the unshared members, the second edge's first; row 1 holds their nodes.
        for incidence in range(indptr[first], indptr[first + 1]):
            visited_step[members[incidence]] = step
        second_count = 0
        for incidence in range(indptr[second], indptr[second + 1]):
            if visited_step[members[incidence]] == step:
                visited_step[members[incidence]] = -1
            else:
                swap_buffer[0, second_count] = incidence
                swap_buffer[1, second_count] = members[incidence]
                second_count += 1
        total_count = second_count
        for incidence in range(indptr[first], indptr[first + 1]):
            if visited_step[members[incidence]] == step:
                swap_buffer[0, total_count] = incidence
                swap_buffer[1, total_count] = members[incidence]
                total_count += 1
        for i in range(second_count):
            j = i + draw_integer(state, total_count - i)
            swap_buffer[1, i], swap_buffer[1, j] = swap_buffer[1, j], swap_buffer[1, i]
        if codes is not None and hashes is not None and multiplicities is not None:
            hash_delta = 0
            for i in range(second_count):
                hash_delta += codes[swap_buffer[1, i]] - codes[members[swap_buffer[0, i]]]
            if not _accept_swap(multiplicities, hashes, first, second, hash_delta, state):
                continue
        for i in range(total_count):
            members[swap_buffer[0, i]] = swap_buffer[1, i]


@njit_no_allocation
def _accept_swap(
    multiplicities: Array, hashes: Array, first: int, second: int, hash_delta: int, state: Array
) -> bool:
    """Apply the Metropolis test on ∏ c! to a step that moves `hash_delta` from the first edge to the second."""
    old_product = (add_count(multiplicities, hashes[first], -1) + 1) * (
        add_count(multiplicities, hashes[second], -1) + 1
    )
    new_product = add_count(multiplicities, hashes[first] - hash_delta, 1) * add_count(
        multiplicities, hashes[second] + hash_delta, 1
    )
    if draw_uniform(state) * old_product < new_product:
        hashes[first] -= hash_delta
        hashes[second] += hash_delta
        return True
    for edge, delta in ((first, -hash_delta), (second, hash_delta)):
        add_count(multiplicities, hashes[edge] + delta, -1)
        add_count(multiplicities, hashes[edge], 1)
    return False
