"""HyperPLR's last two steps: choosing candidate cliques, and covering a weighted graph with them."""

import math
from itertools import combinations, islice

import igraph
import numpy as np
from scipy import sparse

from hedgerow.core.algorithms.greedy_cover import iter_lazy_greedy
from hedgerow.core.array_types import BoolArray, IntArray, SparseArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.limits import MAX_PAIRS, check_limit
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import drop_repeats, take_edges

MAX_CLIQUES = 1_000_000


def select_candidate_cliques(
    H: Hypergraph, projection: SparseArray, budget: int, rng: np.random.Generator
) -> Hypergraph:
    """Return at most ``budget`` distinct subsets of the maximal cliques of H's projection.

    Cell (j, k) is every k-subset of the cliques of size j. Cells are taken greedily, by the edges of H that they
    newly contain per subset; the last one is used for some of its cliques.
    """
    cliques = _list_maximal_cliques(projection)
    is_contained = {clique_size: _find_contained_edges(H, rows) for clique_size, rows in cliques.items()}
    is_covered = np.zeros(H.n_edges, dtype=bool)
    blocks = []
    while budget > 0:
        gains = {
            clique_size: np.bincount(H.sizes[mask & ~is_covered])
            for clique_size, mask in is_contained.items()
        }
        cells = [
            (
                int(gain_by_size[subset_size])
                / (len(cliques[clique_size]) * math.comb(clique_size, subset_size)),
                clique_size,
                subset_size,
            )
            for clique_size, gain_by_size in gains.items()
            for subset_size in np.flatnonzero(gain_by_size).tolist()
        ]
        if not cells:
            break
        _, clique_size, subset_size = max(cells)
        if clique_count := min(budget // math.comb(clique_size, subset_size), len(cliques[clique_size])):
            blocks.append(
                rng.permutation(cliques[clique_size])[:clique_count][
                    :, list(combinations(range(clique_size), subset_size))
                ].reshape(-1, subset_size)
            )
        budget -= len(cliques[clique_size]) * math.comb(clique_size, subset_size)
        is_covered |= is_contained[clique_size] & (H.sizes == subset_size)
    if not blocks:
        raise InputError("HyperPLR finds no candidate groups: the cliques are too large. Use the twin model.")
    sizes = np.concatenate([np.full(len(block), block.shape[1]) for block in blocks])
    members = np.concatenate([block.ravel() for block in blocks])
    return drop_repeats(Hypergraph.from_positions(build_indptr(sizes), members, H.node_ids))


def _list_maximal_cliques(projection: SparseArray) -> dict[int, IntArray]:
    """Return for each size a row for each maximal clique."""

    graph = igraph.Graph(projection.shape[0], np.column_stack(sparse.triu(projection).nonzero()))
    cliques = graph.maximal_cliques(max_results=MAX_CLIQUES + 1)
    check_limit("maximal cliques (at least)", len(cliques), MAX_CLIQUES, "Use the twin model.")
    return {
        size: np.array([clique for clique in cliques if len(clique) == size])
        for size in sorted(set(map(len, cliques)))
    }


def _find_contained_edges(H: Hypergraph, cliques: IntArray) -> BoolArray:
    """Return which edges lie within one of these cliques."""
    is_contained = np.zeros(H.n_edges, dtype=bool)
    for block in np.array_split(cliques, -(-len(cliques) // 1024)):
        indicator = np.zeros((H.n_nodes, 1024), dtype=bool)
        indicator[block, np.arange(len(block))[:, None]] = True
        bitsets = np.packbits(indicator, axis=1).view(np.uint64)
        is_contained |= np.bitwise_and.reduceat(bitsets[H.members], H.indptr[:-1]).any(axis=1)
    return is_contained


def cover_weighted_graph(
    candidates: Hypergraph, weights: SparseArray, edge_count: int, rng: np.random.Generator
) -> Hypergraph:
    """Greedily select `edge_count` candidates by gain, and decrement the weights of each one's pairs.

    A candidate of k nodes starts with gain k(k − 1), and loses 4 whenever a pair in it reaches weight 0.
    """
    gains = candidates.sizes * (candidates.sizes - 1)
    check_limit("pairs in the candidate groups", gains.sum(), MAX_PAIRS // 4, "Use the twin model.")
    links = sparse.triu(weights, format="coo")
    blocks = np.array_split(np.arange(links.nnz), -(-links.nnz // 1024))
    by_link = sparse.vstack(
        [candidates.incidence[links.row[block]] * candidates.incidence[links.col[block]] for block in blocks],
        "csr",
    )
    by_candidate = by_link.tocsc()
    remaining_weights = links.data.astype(np.int64)
    selected = []
    greedy = iter_lazy_greedy(gains.tolist(), gains.item, rng.random(len(gains)).tolist())
    for candidate, _ in islice(greedy, edge_count):
        selected.append(candidate)
        candidate_links = by_candidate.indices[
            by_candidate.indptr[candidate] : by_candidate.indptr[candidate + 1]
        ]
        remaining_weights[candidate_links] -= 1
        for link in candidate_links[remaining_weights[candidate_links] == 0]:
            gains[by_link.indices[by_link.indptr[link] : by_link.indptr[link + 1]]] -= 4
    return take_edges(candidates, np.array(selected))
