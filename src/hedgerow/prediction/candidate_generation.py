"""A bounded pool of candidates: earlier edges and co-occurring pairs, with one member dropped, added or swapped."""

from typing import NamedTuple

import numpy as np

from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.pair_keys import pack_pair, pack_unordered_pair, unpack_pair
from hedgerow.core.numerics.arrays import build_indptr, gather_row_indices, safe_divide
from hedgerow.core.transforms import joined, take_edges
from hedgerow.prediction.history_index import HistoryIndex
from hedgerow.prediction.indexing import build_edges, build_uniform_edges, is_in_sorted

MAX_SEED_SIZE = 30
"""Larger edges are not edited, since an exact variant of one is too unlikely."""

_MAX_NEIGHBORS_PER_NODE = 12
"""A member is added from this many of the strongest neighbours of each other member."""

_MAX_WEDGES = 1_000_000
"""With more paths of length two, triangles are found from a sample of this many."""

_PAIR_SIZE = 2
_NO_NODE = -1


class _Edits(NamedTuple):
    """One kind of edit: its fraction of the pool, and for each edit the seed, the nodes and the priority."""

    pool_fraction: float
    seeds: IntArray
    dropped_nodes: IntArray | int
    added_nodes: IntArray | int
    priorities: FloatArray


def generate_candidates(index: HistoryIndex, pool_size: int, *, repeats: bool = False) -> Hypergraph:
    """Return at most `pool_size` distinct new edges and, with `repeats`, as many edges of the history.

    Each kind of edit has a fraction of the pool, which goes to the edits of the most frequent and most recent
    edges. Beyond sorting the pairs, the cost is O(pool_size).
    """
    edges = index.unique_edges
    pair_strengths = np.sqrt(index.normalized_pair_counts[:-1, :3]).sum(axis=1, dtype=np.float64)
    edge_strengths = np.sqrt(index.edge_counts[:-1, :3]).sum(axis=1) / edges.sizes
    top_pairs = _select_top(pair_strengths, pool_size // 2)
    is_editable = edges.sizes <= MAX_SEED_SIZE
    top_edges = _select_top(np.where(is_editable, edge_strengths, 0), pool_size // 4)
    top_edges = top_edges[is_editable[top_edges] & (edges.sizes[top_edges] > _PAIR_SIZE)]
    pairs = build_uniform_edges(np.column_stack(unpack_pair(index.pair_keys[top_pairs])), index.n_nodes)
    seeds = joined([pairs, take_edges(edges, top_edges)])
    seed_strengths = np.concatenate([pair_strengths[top_pairs] / 2, edge_strengths[top_edges]])
    edits = _propose_edits(index, seeds, seed_strengths, pair_strengths, pool_size)
    pool = _apply_edits(seeds, *_select_edits(index, seeds, edits, pool_size).T)
    return joined([pool, take_edges(edges, _select_top(edge_strengths, pool_size))]) if repeats else pool


def sample_open_triangles(index: HistoryIndex, max_count: int, rng: np.random.Generator) -> Hypergraph:
    """Return up to `max_count` random triples whose pairs have all co-occurred, but that no edge contains."""
    u, v = unpack_pair(index.pair_keys)
    # Each pair is oriented from its lower-degree node, so that hubs cost little.
    is_reversed = index.neighbor_counts[u] > index.neighbor_counts[v]
    sources = np.where(is_reversed, v, u)
    order = np.argsort(sources, kind="stable")
    sources = sources[order]
    targets = np.where(is_reversed, u, v)[order]
    wedge_indptr = build_indptr(np.searchsorted(sources, sources, side="right") - np.arange(len(sources)) - 1)
    wedge_count = wedge_indptr[-1]
    if wedge_count <= _MAX_WEDGES:
        wedges = np.arange(wedge_count)
    else:
        wedges = np.unique(rng.integers(wedge_count, size=_MAX_WEDGES))
    first_arcs = np.searchsorted(wedge_indptr, wedges, side="right") - 1
    second_arcs = first_arcs + 1 + wedges - wedge_indptr[first_arcs]
    triples = np.column_stack([sources[first_arcs], targets[first_arcs], targets[second_arcs]])
    is_triangle = is_in_sorted(index.pair_keys, pack_unordered_pair(triples[:, 1], triples[:, 2]))
    sample = rng.permutation(np.flatnonzero(is_triangle))[: 3 * max_count]
    triangles = build_uniform_edges(triples[sample], index.n_nodes)
    return take_edges(triangles, np.flatnonzero(~index.is_contained(triangles))[:max_count])


def _select_top(scores: Array, count: int) -> IntArray:
    """Return the ascending indices of the `count` highest scores."""
    if count <= 0:
        return np.arange(0)
    if count >= len(scores):
        return np.arange(len(scores))
    return np.sort(np.argpartition(-scores, count)[:count])


def _propose_edits(
    index: HistoryIndex,
    seeds: Hypergraph,
    seed_strengths: FloatArray,
    pair_strengths: FloatArray,
    pool_size: int,
) -> list[_Edits]:
    is_pair = seeds.sizes == _PAIR_SIZE
    droppable = np.flatnonzero(~is_pair[seeds.owners])
    shrunk = seeds.owners[droppable]
    grown, added, affinities = _propose_additions(index, seeds, pair_strengths)
    priorities = seed_strengths[grown] * affinities
    is_triple = is_pair[grown]
    # A swap drops each member in turn from the additions of highest priority.
    top_additions = _select_top(priorities, pool_size // 3)
    swaps = np.repeat(top_additions, seeds.sizes[grown[top_additions]])
    swapped = seeds.members[gather_row_indices(seeds.indptr, grown[top_additions])]
    return [
        _Edits(0.15, np.flatnonzero(is_pair), _NO_NODE, _NO_NODE, seed_strengths[is_pair]),
        _Edits(0.15, shrunk, seeds.members[droppable], _NO_NODE, seed_strengths[shrunk]),
        _Edits(0.35, grown[is_triple], _NO_NODE, added[is_triple], priorities[is_triple]),
        _Edits(0.15, grown[~is_triple], _NO_NODE, added[~is_triple], priorities[~is_triple]),
        _Edits(0.20, grown[swaps], swapped, added[swaps], priorities[swaps]),
    ]


def _propose_additions(
    index: HistoryIndex, seeds: Hypergraph, pair_strengths: FloatArray
) -> tuple[IntArray, IntArray, FloatArray]:
    """Return seeds, non-members that are strong neighbours of their members, and the affinity of each to its seed."""
    indptr, neighbors, pair_indices = index.adjacency
    nodes = np.unique(seeds.members)
    entries = gather_row_indices(indptr, nodes)
    degrees = index.neighbor_counts[nodes]
    entry_rows = np.repeat(np.arange(len(nodes)), degrees)
    strengths = pair_strengths[pair_indices[entries]]
    strengths = safe_divide(strengths, np.bincount(entry_rows, strengths)[entry_rows] ** 0.5)
    order = np.argsort(entry_rows - safe_divide(strengths, 2 * strengths.max(initial=0)), kind="stable")
    top_entries = order[np.arange(len(order)) - build_indptr(degrees)[entry_rows] < _MAX_NEIGHBORS_PER_NODE]
    top_indptr = build_indptr(np.minimum(degrees, _MAX_NEIGHBORS_PER_NODE))

    member_rows = np.searchsorted(nodes, seeds.members)
    proposed = top_entries[gather_row_indices(top_indptr, member_rows)]
    keys = pack_pair(np.repeat(seeds.owners, np.diff(top_indptr)[member_rows]), neighbors[entries[proposed]])
    keys, inverse = np.unique(keys, return_inverse=True)
    grown, added = unpack_pair(keys)
    affinities = np.bincount(inverse, np.sqrt(strengths[proposed]), len(keys)) / seeds.sizes[grown]
    is_outside = ~is_in_sorted(pack_pair(seeds.owners, seeds.members), keys)
    return grown[is_outside], added[is_outside], affinities[is_outside] ** 2


def _select_edits(
    index: HistoryIndex, seeds: Hypergraph, edit_kinds: list[_Edits], pool_size: int
) -> IntArray:
    """Return rows of (seed, dropped, added) with distinct, new results. A kind's unused quota passes to the next."""
    node_hashes = np.append(make_node_codes(index.n_nodes), np.uint64(0))
    seed_hashes = hash_edges(seeds)
    selected_hashes = np.zeros(0, np.uint64)
    selected = []
    cumulative_fraction = 0.0
    for edits in edit_kinds:
        cumulative_fraction += edits.pool_fraction
        rows = np.column_stack(np.broadcast_arrays(edits.seeds, edits.dropped_nodes, edits.added_nodes))
        hashes = seed_hashes[rows[:, 0]] - node_hashes[rows[:, 1]] + node_hashes[rows[:, 2]]
        hashes, first_rows, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        priorities = np.bincount(inverse, edits.priorities, len(hashes))
        novel = np.flatnonzero(
            ~is_in_sorted(index.edge_hashes, hashes) & ~is_in_sorted(selected_hashes, hashes)
        )
        quota = round(cumulative_fraction * pool_size) - len(selected_hashes)
        novel = novel[_select_top(priorities[novel], quota)]
        selected_hashes = np.sort(np.concatenate([selected_hashes, hashes[novel]]))
        selected.append(rows[first_rows[novel]])
    return np.concatenate(selected)


def _apply_edits(seeds: Hypergraph, seed_indices: IntArray, dropped: IntArray, added: IntArray) -> Hypergraph:
    copies = take_edges(seeds, seed_indices)
    is_kept = copies.members != dropped[copies.owners]
    has_addition = added != _NO_NODE
    edge_indices = np.concatenate([copies.owners[is_kept], np.flatnonzero(has_addition)])
    members = np.concatenate([copies.members[is_kept], added[has_addition]])
    sizes = np.bincount(edge_indices, minlength=len(seed_indices))
    return build_edges(sizes, members[np.argsort(edge_indices, kind="stable")], seeds.n_nodes)
