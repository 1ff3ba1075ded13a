"""From latents to one hypergraph: decoding edges, merging the windows' nodes, and choosing among the draws."""

from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from hedgerow.comparison import align, can_align, hash_distinct_edges, to_common_nodes
from hedgerow.core.algorithms.edge_hashing import find_first_occurrences, hash_edges
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.numerics.linalg import fit_kmeans, normalize_rows
from hedgerow.core.transforms import filter_nodes, take_edges
from hedgerow.generators.janus.vae import Decoder

_BLOCK_CELLS = 1 << 21
"""How many cells are decoded at once, so that memory does not grow as nodes times edges."""


@torch.no_grad()
def sample_cells(decoder: Decoder, x: Tensor, y: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Draw each cell of some windows. Returns the rows and columns that are on, counted through the batch."""
    logits = decoder(x, y)
    draws = torch.from_numpy(rng.random(logits.shape, dtype=np.float32)).to(logits.device)
    windows, columns, rows = torch.nonzero(draws < logits.sigmoid(), as_tuple=True)
    return windows * x.shape[1] + rows, windows * y.shape[1] + columns


@torch.no_grad()
def find_size_threshold(decoder: Decoder, x: Tensor, y: Tensor, mean_size: float) -> float:
    """Return the log odds that are exceeded by ``mean_size`` nodes of the average edge."""
    logits: Tensor = decoder(x, y[: max(_BLOCK_CELLS // len(x), 1)])
    return float(logits.flatten().topk(min(round(mean_size * len(logits)) + 1, logits.numel())).values[-1])


@torch.no_grad()
def decode_likeliest_edges(
    decoder: Decoder,
    x: Tensor,
    y: Tensor,
    max_size: int,
    threshold: float = 0.0,
    sizes: IntArray | None = None,
) -> Hypergraph:
    """Give each edge latent the nodes whose log odds pass the threshold, or the ``sizes`` that come closest."""
    size_blocks = []
    members = []
    max_members = min(max_size, len(x))
    for block in np.array_split(np.arange(len(y)), -(-len(y) * len(x) // _BLOCK_CELLS)):
        best = (decoder(x, y[block]) - threshold).topk(max_members)
        counts = (best.values > 0).sum(dim=1).numpy(force=True) if sizes is None else sizes[block]
        size_blocks.append(np.minimum(counts, max_members).astype(np.int64))
        members.append(best.indices.numpy(force=True)[np.arange(max_members) < size_blocks[-1][:, None]])
    return Hypergraph.from_positions(
        build_indptr(np.concatenate(size_blocks)), np.concatenate(members), np.arange(len(x))
    )


def cluster_rows(
    identities: FloatArray, n_nodes: int, rng: np.random.Generator, *, merge_above: float = 1.0
) -> IntArray:
    """Number the rows by k-means on their identities, as at most ``n_nodes`` nodes.

    Centres whose cosine is over ``merge_above`` are one node that k-means has split, and are joined again.
    """
    k = min(n_nodes, len(np.unique(identities[:, :4], axis=0)))
    means = fit_kmeans(identities, k, rng, n_init=1)
    centers = normalize_rows(means.cluster_centers_)
    blocks = np.array_split(centers, -(-k * k // _BLOCK_CELLS))
    similar = sparse.vstack([sparse.csr_array(block @ centers.T > merge_above) for block in blocks])
    return np.unique(connected_components(similar, directed=False)[1][means.labels_], return_inverse=True)[1]


def find_identity_copies(H: Hypergraph, real_nodes: IntArray, real_hashes: Array, codes: Array) -> BoolArray:
    """Return which edges, with each node taken for the real one that it stands for, are real ones of size 3 or more."""
    as_real = Hypergraph.from_positions(H.indptr, real_nodes[H.members], np.arange(len(codes)))
    return np.isin(hash_edges(as_real, codes), real_hashes) & (as_real.sizes > 2)


def find_aligned_copies(real: Hypergraph, sample: Hypergraph) -> BoolArray:
    """Return which edges of `sample`, none of them empty, ``copy_share(aligned=True)`` counts as copies."""
    sample = filter_nodes(sample, min_degree=1)
    if not (sample.sizes > 2).any() or not can_align(real, sample):
        return np.zeros(sample.n_edges, dtype=bool)
    real, sample = to_common_nodes(real, sample, align(real, sample))
    return np.isin(hash_edges(sample), hash_distinct_edges(real, 3))


def select_without_copies(
    real: Hypergraph,
    draws: Hypergraph,
    allowed: BoolArray,
    select: Callable[[BoolArray], Hypergraph],
    max_refills: int,
) -> Hypergraph:
    """Return ``select(allowed)``, disallowing draws until no selected edge is a copy under alignment.

    Every change to the sample can change its alignment, so the check repeats. After `max_refills` iterations
    copies are dropped without replacement, which guarantees termination.
    """
    draw_hashes = hash_edges(draws)
    sample = select(allowed)
    refill_count = 0
    while (is_copy := find_aligned_copies(real, sample)).any():
        sample_hashes = hash_edges(sample)
        allowed = allowed & ~np.isin(draw_hashes, sample_hashes[is_copy])
        if refill_count >= max_refills:
            allowed &= np.isin(draw_hashes, sample_hashes)
        sample = select(allowed)
        refill_count += 1
    return sample


def select_first_distinct(draws: Hypergraph, allowed: BoolArray, edge_count: int) -> Hypergraph:
    """Return the first ``edge_count`` distinct edges that are allowed and not empty, or all if there are fewer."""
    is_new = find_first_occurrences(draws) == np.arange(draws.n_edges)
    return take_edges(draws, np.flatnonzero(is_new & allowed & (draws.sizes > 0))[:edge_count])


def select_most_frequent(draws: Hypergraph, allowed: BoolArray, quotas: IntArray) -> Hypergraph:
    """Return for each size the allowed edges that were drawn most often, at most ``quotas[size]`` of them."""
    votes = np.bincount(find_first_occurrences(draws), allowed, draws.n_edges)
    order = np.lexsort((-votes, draws.sizes))
    sizes = draws.sizes[order]
    rank = np.arange(len(order)) - np.searchsorted(sizes, sizes)
    return take_edges(draws, np.sort(order[(rank < quotas[sizes]) & (votes[order] > 0)]))


def select_nearest_in_size(
    sizes: IntArray, counts: IntArray, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """For each size s choose the ``counts[s]`` draws that came nearest to it. Returns them, and each one's s."""
    target_sizes = np.flatnonzero(counts)
    noise = 0.1 * rng.random(len(sizes))
    distances = (np.abs(sizes - size - 0.25) + len(sizes) * (sizes == size) + noise for size in target_sizes)
    selected = [
        np.argsort(distance)[: counts[size]] for distance, size in zip(distances, target_sizes, strict=True)
    ]
    return np.concatenate(selected), np.repeat(target_sizes, list(map(len, selected)))
