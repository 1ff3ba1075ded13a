"""The two clique covers that need no inference."""

import numpy as np

from hedgerow.core.errors import LimitError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.reconstruction.cliques import MAX_LISTED_MEMBERS, list_maximal_cliques
from hedgerow.reconstruction.pairs import Pairs


def cover_by_pairs(pairs: Pairs, rng: np.random.Generator) -> Hypergraph:
    """Return one edge for each pair."""
    return pairs.as_groups()


def cover_by_maximal_cliques(pairs: Pairs, rng: np.random.Generator) -> Hypergraph:
    """Return one edge for each maximal clique of two or more nodes."""
    if (cliques := list_maximal_cliques(pairs.network)) is None:
        raise LimitError(
            f"Too many maximal cliques to list: the limit is {MAX_LISTED_MEMBERS:,} members in all. "
            "The methods shortest and weights need no list."
        )
    return pairs.groups(*cliques)
