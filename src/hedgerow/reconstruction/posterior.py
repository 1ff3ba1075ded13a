"""Sampling of clique covers from the posterior, by Markov chains that start from different optimized covers."""

import math
from collections import Counter

import numpy as np

from hedgerow.core.algorithms.edge_hashing import make_node_codes
from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import track_items
from hedgerow.core.transforms import take_edges
from hedgerow.reconstruction.annealing import run_restarts
from hedgerow.reconstruction.kernels.adjacency import allocate_common_neighbor_buffer
from hedgerow.reconstruction.kernels.mcmc import ChainContext, Replica, run_steps
from hedgerow.reconstruction.model import compute_size_costs
from hedgerow.reconstruction.pairs import Pairs
from hedgerow.reconstruction.result import Uncertainty, find_edge_indices

MAX_STATE_CELLS = 100_000_000
"""Maximum product of a chain's edge capacity and the clique number."""

_CHAIN_COUNT = 4
_STEPS_PER_CHAIN = 2_000_000
_MIN_STEPS_PER_SAMPLE = 40
_MIN_SAMPLES = 25
_MAX_SAMPLES = 6000
_COVERS_PER_CHAIN = 5
_MIN_REPORTED_PROBABILITY = 0.01
_MIN_INVERSE_TEMPERATURE = 0.6
_MAX_TEMPERED_PAIRS = 2000
_REPLICA_COUNT_DIVISOR = 6
"""The number of temperatures is the square root of the number of pairs in triangles, divided by this."""


def sample_posterior(
    pairs: Pairs, best: Hypergraph, rng: np.random.Generator, *, effort: float = 1.0
) -> Uncertainty:
    """Sample covers with probability proportional to 2^−(description length).

    Four chains start from `best` and from three more searches. Small graphs use parallel tempering. The first fifth
    of each chain is burn-in.
    """
    triangle_pair_count = int(np.count_nonzero(pairs.triangles))
    if not triangle_pair_count:
        return Uncertainty(best, np.ones(best.n_edges), np.zeros(best.n_edges), 0, 0, (best,))
    hint = t"Reconstruct without {Argument('uncertainty', True)}, or leave out the largest clique."
    cell_count = _compute_edge_capacity(best) * pairs.census.get_max_size(best)
    check_limit("groups times the largest clique's size", cell_count, MAX_STATE_CELLS, hint)
    initial_covers = [best, *run_restarts(pairs, rng, _CHAIN_COUNT - 1, effort)]
    max_size = pairs.census.get_max_size(*initial_covers)
    replica_count = 1
    if triangle_pair_count <= _MAX_TEMPERED_PAIRS:
        replica_count = max(round(math.sqrt(triangle_pair_count) / _REPLICA_COUNT_DIVISOR), 1)
    betas = np.geomspace(1, _MIN_INVERSE_TEMPERATURE, replica_count)
    steps_per_sample = max(triangle_pair_count // 2, _MIN_STEPS_PER_SAMPLE)
    sample_count = max(round(effort * min(_STEPS_PER_CHAIN / steps_per_sample, _MAX_SAMPLES)), _MIN_SAMPLES)
    tasks = zip(initial_covers, rng.spawn(_CHAIN_COUNT), strict=True)
    chains = parallel_map(_run_chain, tasks, pairs, max_size, betas, steps_per_sample, sample_count)
    edges = pairs.union(best, *(sampled_edges for sampled_edges, _, _ in chains))
    probabilities = np.zeros((_CHAIN_COUNT, edges.n_edges))
    for row, (sampled_edges, frequencies, _) in zip(probabilities, chains, strict=True):
        row[find_edge_indices(edges, sampled_edges)] = np.minimum(frequencies, 1)
    is_in_best = np.arange(edges.n_edges) < best.n_edges
    reported = np.flatnonzero(is_in_best | (probabilities.max(axis=0) >= _MIN_REPORTED_PROBABILITY))
    reported = reported[np.argsort(-probabilities.mean(axis=0)[reported], kind="stable")]
    probabilities = probabilities[:, reported]
    reported_edges = pairs.union(take_edges(edges, reported))
    means, spreads = probabilities.mean(axis=0), np.ptp(probabilities, axis=0)
    covers = tuple(cover for _, _, chain_covers in chains for cover in chain_covers)
    return Uncertainty(reported_edges, means, spreads, _CHAIN_COUNT, sample_count, covers)


def _compute_edge_capacity(H: Hypergraph) -> int:
    """Return the number of rows of a chain that starts at `H`, far more than any probable cover has."""
    return 3 * int(np.count_nonzero(H.sizes > 2)) + H.n_edges // 4 + 1000


def _create_replica(pairs: Pairs, H: Hypergraph, max_size: int) -> Replica:
    rows = np.zeros((_compute_edge_capacity(H), max_size + 1), np.int32)
    H = take_edges(H, H.sizes > 2)
    rows[: H.n_edges, 0] = H.sizes
    rows[H.owners, 1 + np.arange(H.n_incidences) - H.indptr[H.owners]] = H.members
    coverage = pairs.coverage(H).astype(np.int32)
    counts = np.bincount(H.sizes, minlength=max_size + 1)
    counts[0] = H.n_edges
    counts[2] = np.count_nonzero(coverage == 0)
    return Replica(rows, coverage, counts)


def _convert_replica(pairs: Pairs, replica: Replica) -> Hypergraph:
    """Return the edges of `replica`, and the pairs that they do not cover."""
    rows, coverage, counts = replica
    rows = rows[: counts[0]]
    is_member = np.arange(rows.shape[1] - 1) < rows[:, :1]
    edges = pairs.groups(rows[:, 0].astype(np.int64), rows[:, 1:][is_member])
    return pairs.union(edges, pairs.as_groups(coverage == 0))


def _run_chain(
    task: tuple[Hypergraph, np.random.Generator],
    pairs: Pairs,
    max_size: int,
    betas: FloatArray,
    steps_per_sample: int,
    sample_count: int,
) -> tuple[Hypergraph, FloatArray, list[Hypergraph]]:
    """Return the edges that one chain sampled, the fraction of its samples that contain each, and a few samples."""
    initial_cover, rng = task
    graph = pairs.network
    costs = compute_size_costs(pairs, max_size) * math.log(2)
    costs[2] = math.exp(costs[2]) - pairs.n_pairs
    context = ChainContext(
        triangle_pairs=np.flatnonzero(pairs.triangles),
        costs=costs,
        common_neighbors=allocate_common_neighbor_buffer(graph),
        candidates=allocate_common_neighbor_buffer(graph),
        proposal=np.empty(max_size + 1, np.int32),
        is_marked=np.zeros(pairs.n_nodes, dtype=bool),
        random_state=create_random_state(rng),
    )
    replicas = [_create_replica(pairs, initial_cover, max_size) for _ in betas]
    log_weights = [0.0] * len(betas)
    counter = _EdgeCounter(pairs)
    pair_frequencies = np.zeros(pairs.n_pairs)
    covers = []
    cover_indices = np.arange(1, _COVERS_PER_CHAIN + 1) * sample_count // _COVERS_PER_CHAIN - 1
    for sample_index in track_items(range(-sample_count // 4, sample_count), "Sampling"):
        for index, beta in enumerate(betas.tolist()):
            log_weights[index] += run_steps(graph, replicas[index], context, beta, steps_per_sample)
        for cold in range(sample_index % 2, len(betas) - 1, 2):
            hot = cold + 1
            if (betas[cold] - betas[hot]) * (
                log_weights[cold] - log_weights[hot]
            ) < rng.standard_exponential():
                replicas[cold], replicas[hot] = replicas[hot], replicas[cold]
                log_weights[cold], log_weights[hot] = log_weights[hot], log_weights[cold]
        if sample_index >= 0:
            rows, coverage, counts = replicas[0]
            counter.add_sample(rows[: counts[0]])
            # A pair inside a larger edge is also an edge, with the probability that the marginalized model gives.
            pair_frequencies += np.where(coverage == 0, 1, (counts[2] + 1) / (costs[2] + counts[2] + 1))
            if sample_index in cover_indices:
                covers.append(_convert_replica(pairs, replicas[0]))
    edges, edge_frequencies = counter.get_counts()
    frequencies = np.concatenate([edge_frequencies, pair_frequencies], dtype=float) / sample_count
    return pairs.union(edges, pairs.as_groups()), frequencies, covers


class _EdgeCounter:
    """Counts the samples that contain each edge."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        self._node_codes = make_node_codes(pairs.n_nodes)
        self._counts: Counter[int] = Counter()
        self._members: dict[int, IntArray] = {}

    def add_sample(self, rows: Array) -> None:
        is_member = np.arange(rows.shape[1] - 1) < rows[:, :1]
        hashes = self._node_codes[rows[:, 1:]].sum(axis=1, where=is_member).tolist()
        index_by_hash = dict(zip(hashes, range(len(hashes)), strict=True))
        self._counts.update(index_by_hash.keys())
        for edge_hash in [edge_hash for edge_hash in index_by_hash if edge_hash not in self._members]:
            row = rows[index_by_hash[edge_hash]]
            self._members[edge_hash] = row[1 : 1 + row[0]].copy()

    def get_counts(self) -> tuple[Hypergraph, IntArray]:
        sizes = np.array(list(map(len, self._members.values())), np.int64)
        members = np.concatenate([np.empty(0, np.int32), *self._members.values()])
        counts = np.array([self._counts[edge_hash] for edge_hash in self._members], np.int64)
        return self._pairs.groups(sizes, members), counts
