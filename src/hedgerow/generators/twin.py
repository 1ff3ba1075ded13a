"""The twin: the same nodes, degrees and sizes, a similar structure, and none of the real edges."""

from dataclasses import dataclass

import numpy as np

from hedgerow import communities
from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.edge_hashing import hash_edges, make_node_codes
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.errors import InputError, check_range, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.hash_table import add_counts, create_hash_table
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.limits import MAX_PAIRS, check_limit
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.runtime.parallel import open_row_pool
from hedgerow.core.runtime.progress import track_items
from hedgerow.core.transforms import bare, dual, filter_edges, take_edges
from hedgerow.generators.base import Generator
from hedgerow.generators.kernels import twin as kernels
from hedgerow.generators.kernels.twin import MAX_FITTED_SIZE, N_STATISTICS, WEIGHT
from hedgerow.measures import (
    count_second_neighbours,
    distance_histogram,
    neighbour_counts,
    sum_over_neighbours,
)

_MIXING_ROUNDS = 20
_BATCH_COUNT = 8
_BLOCK_MOVES = 2048
_MULTIPLIER_STEP = 0.05
_SIZE_SCALE = 0.1
_SIMILARITY_WEIGHT = 10
_MAX_DISTANCE_WORK = 10**8
"""Distances are matched only up to this many edges times incidences."""
_MAX_DENSE_NODES = 2048
"""Up to this many nodes a square table of pair counts (16 MB) is both smaller and faster than a hash table."""


@dataclass(kw_only=True, eq=False)
class Twin(Generator):
    """Shuffles the data within its communities, then swaps members to restore a few statistics of each node.

    Every node keeps its degree and every edge its size, and no real edge of size 3 or more occurs; where that is
    impossible, `sample` raises `InputError`. The sample has no more duplicate edges than the data.

    The statistics of a node are its number of neighbors; how many are in its community; their mean number of
    neighbors and mean degree; its repeated co-occurrences; how many real neighbors it shares with them; and the
    mean and variance of its edges' sizes. On small data distances are matched too. Edges of more than 64 members
    are shuffled but not fitted. Time and memory are O(Σ size²) over the others.

    A twin is not anonymization. Each node keeps its degree and community, many real pairs survive, edges of size 1
    are kept, edges of size 2 may be real, and an edge may differ from a real one by a single member.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    sweeps : int, optional
        Number of moves proposed per incidence. Default: 60 to 500, more for smaller data.

    Examples
    --------
    >>> import hedgerow as hr
    >>> H = hr.example()
    >>> twin = Twin(sweeps=5, random_state=0).fit(H).sample()
    >>> degrees = twin.degrees[twin.node_positions(H.node_ids)]
    >>> bool((degrees == H.degrees).all()), hr.comparison.copy_share(H, twin)
    (True, 0.0)
    """

    sweeps: int | None = None

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        H.require_edges("A twin", min_size=2)
        self.source_ = H = bare(H)
        fitted = filter_edges(H, min_size=2, max_size=MAX_FITTED_SIZE)
        self.n_pairs_ = min(int((fitted.sizes * (fitted.sizes - 1) // 2).sum()), H.n_nodes**2 // 2)
        check_limit("pairs of members", self.n_pairs_, MAX_PAIRS // 4, "Leave out the largest groups first.")
        self.sweeps_ = int(np.clip(8e7 // max(np.square(fitted.sizes).sum(), 1), 60, 500))
        if self.sweeps is not None:
            check_range("sweeps", self.sweeps, 0)
            self.sweeps_ = self.sweeps
        self.blocks_ = np.zeros(H.n_nodes, dtype=np.int64)
        if fitted.n_edges:
            self.blocks_ += (
                1
                + communities.BlockModel(affinity="projection", test_structure=False, random_state=rng)
                .fit(fitted)
                .labels_
            )
        # Small components could only swap within themselves, so they pool in block 0.
        self.blocks_[components(H) > 0] = 0
        self.reach_ = (
            _compute_distance_profile(H) if H.n_edges * H.n_incidences <= _MAX_DISTANCE_WORK else None
        )
        self.sketches_ = _compute_sketches(fitted, rng)
        self.rows_ = self._compute_target_rows(fitted)

    def _count_pairs(self, indptr: IntArray, members: IntArray, rows: FloatArray) -> kernels.PairStatistics:
        """Add the statistics of these edges to ``rows``, and return those with the edges' pairs."""
        side = len(rows) if len(rows) <= _MAX_DENSE_NODES else 0
        pairs = create_hash_table(0 if side else self.n_pairs_)
        dense = np.zeros((side, side), dtype=np.int32)
        statistics = kernels.PairStatistics(pairs, dense, rows, self.sketches_)
        kernels.count_pairs(statistics, indptr, members)
        return statistics

    def _compute_target_rows(self, H: Hypergraph) -> FloatArray:
        """Return the nodes' rows for a sample with no edges yet: each residual is minus the real statistic."""
        rows = np.zeros((H.n_nodes, kernels.ROW_WIDTH))
        counts = np.column_stack([neighbour_counts(H), self.source_.degrees])
        scores = safe_divide(counts - counts.mean(axis=0), counts.std(axis=0))
        rows[:, kernels.BLOCK] = self.blocks_
        rows[:, [kernels.Z_NEIGHBORS, kernels.Z_DEGREE]] = scores
        statistics = self._count_pairs(H.indptr, H.members.astype(np.int64), rows)
        # A statistic's scale is about its variance if the node's neighbours, or edges, were drawn again.
        scales = rows[:, :N_STATISTICS].copy()
        scales[:, [kernels.NEIGHBOR_NEIGHBORS, kernels.NEIGHBOR_DEGREES]] = sum_over_neighbours(H, scores**2)
        scales[:, kernels.COOCCURRENCES] = kernels.compute_cooccurrence_scales(statistics)
        scales[:, kernels.SIMILARITY] = scales[:, kernels.NEIGHBORS]
        sizes = H.sizes[H.owners].astype(np.float64)
        for power, statistic in ((2, kernels.SIZES), (4, kernels.SQUARED_SIZES)):
            scales[:, statistic] = np.bincount(H.members, sizes**power, H.n_nodes) * _SIZE_SCALE
        rows[:, WEIGHT : WEIGHT + N_STATISTICS] = 1 / (1 + scales)
        rows[:, WEIGHT + kernels.SIMILARITY] *= _SIMILARITY_WEIGHT
        rows[:, :N_STATISTICS] *= -1
        return rows

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        H = self.source_
        chain = _SwapChain(self.source_, rng)
        sizes = H.sizes[H.owners]
        blocks = self.blocks_[H.members]
        strata = blocks * 64 + np.frexp(sizes - 1)[1]  # ⌈log2 size⌉
        movable = chain.build_strata(strata, sizes > 1)
        for _ in range(_MIXING_ROUNDS):
            kernels.apply_legal_moves(chain.sample, *chain.propose_moves(*movable), False)
        for wider_strata in ((blocks > 0) * 1, 0 * blocks):
            chain.break_copies(wider_strata, sizes > 1)
        self._match_statistics(chain, chain.build_strata(strata, (sizes > 1) & (sizes <= MAX_FITTED_SIZE)))
        twin = Hypergraph.from_positions(H.indptr, chain.members, H.node_ids)
        _check_no_copies(H, twin, chain.find_copies())
        return twin

    def _match_statistics(self, chain: _SwapChain, strata: tuple[IntArray, ...]) -> None:
        """Minimize the residuals by the augmented Lagrangian method: a persistent residual gains weight.

        Distances depend on a few outlying edges and fluctuate, so the late state that matches them best is kept.
        """
        H = self.source_
        rows = self.rows_.copy()
        statistics = self._count_pairs(H.indptr, chain.members, rows)
        residuals = rows[:, :N_STATISTICS]
        multipliers = np.zeros((len(rows), N_STATISTICS))
        best_state = None
        min_distance = (np.inf, np.inf)
        for remaining_sweeps in track_items(range(self.sweeps_)[::-1], "Fitting the twin"):
            chain.run_sweep(statistics, strata)
            step = _MULTIPLIER_STEP * (residuals - multipliers)
            multipliers += step
            residuals += step
            if self.reach_ and remaining_sweeps % 8 == 0 and remaining_sweeps < self.sweeps_ / 2:
                diameter, ring_sizes = _compute_distance_profile(
                    Hypergraph.from_positions(H.indptr, chain.members, H.node_ids)
                )
                distance = abs(diameter - self.reach_[0]), np.square(ring_sizes - self.reach_[1]).sum()
                if distance <= min_distance:
                    best_state = (chain.members.copy(), chain.hashes.copy())
                    min_distance = distance
        if best_state is not None:
            chain.members[:], chain.hashes[:] = best_state


def _compute_distance_profile(H: Hypergraph) -> tuple[int, IntArray]:
    """Return the longest distance between two linked edges, and the sorted counts of second neighbours."""
    return len(distance_histogram(dual(H))), np.sort(count_second_neighbours(H).stack_rows())


def _compute_sketches(H: Hypergraph, rng: np.random.Generator) -> Array:
    """Return a SimHash of each node's closed neighborhood."""
    draws = (rng.standard_normal((H.n_nodes, 64)) for _ in range(kernels.SKETCH_WORDS))
    bits = [
        np.packbits(projections + sum_over_neighbours(H, projections) > 0, axis=1) for projections in draws
    ]
    return np.ascontiguousarray(np.hstack(bits)).view(np.uint64)


class _SwapChain:
    """The Markov chain of one sample."""

    def __init__(self, H: Hypergraph, rng: np.random.Generator) -> None:
        self.source = H
        self.rng = rng
        self.state = create_random_state(rng)
        self.members = H.members.astype(np.int64)
        self.hashes = hash_edges(H).view(np.int64)
        self.banned = np.unique(self.hashes[H.sizes > 2])
        edges = create_hash_table(H.n_edges + len(self.banned) + 2)
        add_counts(edges, self.hashes, 1)
        add_counts(edges, self.banned, kernels.BANNED)
        duplicate_budget = np.zeros(H.sizes.max() + 1, dtype=np.int64)
        codes = make_node_codes(H.n_nodes).view(np.int64)
        self.sample = kernels.ChainState(
            H.indptr, H.sizes, H.owners, self.members, codes, self.hashes, edges, duplicate_budget
        )

    def build_strata(self, labels: IntArray, movable: BoolArray) -> tuple[IntArray, ...]:
        """Return the movable incidences, the stratum of every incidence, and the movable ones by stratum, as CSR."""
        incidences = np.flatnonzero(movable)
        strata = np.unique(labels, return_inverse=True)[1]
        starts = build_indptr(np.bincount(strata[incidences], minlength=strata.max() + 1))
        return incidences, strata, starts, incidences[np.argsort(strata[incidences], kind="stable")]

    def propose_moves(self, incidences: IntArray, *stratum_arrays: IntArray) -> tuple[IntArray, IntArray]:
        """Return `incidences`, and a random partner for each."""
        return incidences, kernels.draw_partners(incidences, *stratum_arrays, self.state)

    def run_sweep(self, statistics: kernels.PairStatistics, strata: tuple[IntArray, ...]) -> None:
        """Propose a move for each incidence. Few are accepted, so on large data a parallel dry run filters them."""
        moves = np.array(self.propose_moves(*strata))
        is_large = moves.shape[1] >= _BATCH_COUNT * 2 * _BLOCK_MOVES
        with open_row_pool(_BLOCK_MOVES) as map_rows:
            for firsts, seconds in np.array_split(moves, _BATCH_COUNT if is_large else 1, axis=1):
                if is_large:
                    trials = map_rows(
                        kernels.apply_improving_moves,
                        len(firsts),
                        self.sample,
                        statistics,
                        firsts,
                        seconds,
                        True,
                    )
                    firsts, seconds = (incidences[np.concatenate(trials)] for incidences in (firsts, seconds))
                kernels.apply_improving_moves(0, len(firsts), self.sample, statistics, firsts, seconds, False)

    def find_copies(self) -> BoolArray:
        """Return which edges are real ones of three or more members."""
        return np.isin(self.hashes, self.banned)

    def break_copies(self, labels: IntArray, movable: BoolArray) -> None:
        """Break up the copies that are left, with partners that have the same label."""
        incidences = np.flatnonzero(self.find_copies()[self.source.owners])
        if len(incidences):
            _, *stratum_arrays = self.build_strata(labels, movable)
            for _ in range(max(_MIXING_ROUNDS, 20_000 // (len(incidences) + 100))):
                kernels.apply_legal_moves(
                    self.sample, *self.propose_moves(self.rng.permutation(incidences), *stratum_arrays), True
                )


def _check_no_copies(H: Hypergraph, twin: Hypergraph, copies: BoolArray) -> None:
    hint = "The data is too small or too dense for a twin; the shuffle model allows copies."
    if copies.any():
        example = listing(take_edges(twin, np.flatnonzero(copies)[:1]).to_edges()[0])
        raise InputError(
            f"No twin was found: with every degree and size kept, {counted(int(copies.sum()), 'real group')} "
            f"could not be broken up, such as the one of {example}. {hint}"
        )
    if np.array_equal(np.sort(hash_edges(H)), np.sort(hash_edges(twin))):
        raise InputError(
            f"No twin was found: the only match for these degrees and sizes was the data. {hint}"
        )
