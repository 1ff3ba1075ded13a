"""The configuration model of directed hypergraphs."""

import numpy as np

from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.directions import split_directions
from hedgerow.core.fields import HEAD, TAIL
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr


def shuffle_directed(
    H: Hypergraph, *, steps: int | None = None, random_state: RandomStateLike = None
) -> Hypergraph:
    """Shuffle the tails among themselves and the heads among themselves.

    Every in-degree, out-degree, tail size and head size is kept. A node can end up on both sides of an edge.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. A member without a direction counts as being on both sides.
    steps : int, optional
        Number of steps of each of the two chains. Default: ``10 * H.n_edges``.
    random_state : int or numpy.random.Generator, optional
        Seed.

    Returns
    -------
    Hypergraph
        A directed hypergraph with the fields that `shuffle` keeps.
    """
    rng = np.random.default_rng(random_state)
    tails, heads = (shuffle(side, steps=steps, random_state=rng) for side in split_directions(H))
    order = np.argsort(np.concatenate([tails.owners, heads.owners]), kind="stable")
    return Hypergraph.from_positions(
        build_indptr(tails.sizes + heads.sizes),
        np.concatenate([tails.members, heads.members])[order],
        directions=np.repeat([TAIL, HEAD], [tails.n_incidences, heads.n_incidences])[order],
        kind="directed",
        **tails.columns_at("node", np.arange(H.n_nodes)),
        **tails.columns_at("edge", np.arange(H.n_edges)),
    )
