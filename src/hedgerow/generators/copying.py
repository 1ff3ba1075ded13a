"""The hyperedge copy model.

He, Chodrow and Mucha, "Edge correlations and link prediction in growing hypergraphs", 2025.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from scipy.special import gammaln

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.temporal import (
    estimate_intersection_cost,
    find_first_edges,
    iter_edge_intersections,
    sort_by_time,
)
from hedgerow.core.transforms import bare, take_edges
from hedgerow.generators.base import Generator
lazy from hedgerow.core.jit.random import create_random_state
lazy from hedgerow.generators.kernels import copying as kernels

_RECENCY_GRID = (np.inf, 0.2, 0.04, 0.008, 0.0016, 0.0003)
_MIN_TARGETS = 200


class TargetTable(NamedTuple):
    """For each edge to score: its numbers of old and of new members, and the number of nodes that precede it."""

    old: IntArray
    new: IntArray
    n_nodes: IntArray


class SeedTable(NamedTuple):
    """Classes of equivalent seeds: the target that each intersects, its size, and the overlap."""

    target: IntArray
    size: IntArray
    shared: IntArray


def _compute_log_binomial(n: IntArray, k: IntArray) -> FloatArray:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _compute_log_pmf(pmf: FloatArray, values: IntArray, max_values: IntArray | None = None) -> FloatArray:
    """Return ln pmf[values], conditioned on `max_values`. A value beyond the support gets the last probability."""
    logs = np.log(pmf).take(values, mode="clip")
    return logs if max_values is None else logs - np.log(np.cumsum(pmf)).take(max_values, mode="clip")


def _estimate_pmf(values: IntArray, weights: FloatArray, length: int) -> FloatArray:
    """Return the distribution of weighted counts, with a total pseudo-count of 0.1 so that no value is impossible."""
    spread = 1 / np.arange(1, length + 1) ** 3
    counts = np.bincount(values, weights, length) + 0.1 * spread / spread.sum()
    return np.asarray(counts / counts.sum())


@dataclass(kw_only=True, eq=False)
class CopyModel(Generator):
    """The hyperedge copy model: each edge is a noisy copy of an earlier one.

    A seed f is drawn from the earlier edges. One of its members is kept, and each other with probability η. Then
    g ~ γ of the N existing nodes are added, uniformly from outside f, and b ~ β new ones. With k members of f kept,

        P(e | f) = (k / |f|) · η^(k−1) · (1 − η)^(|f|−k) · γ_g / C(N − |f|, g) · β_b.

    A small background fraction of edges draws its old nodes uniformly, so that every edge has positive probability.
    The likelihood is exact. It depends on a seed only through |f| and k, so EM runs in batch on small tables of
    those counts. Edges are taken in order of time, or else in edge order. Samples have their own nodes.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    recency : float or "auto", optional
        A seed's probability decays by a factor e over this fraction of the edges. None, as published, is no decay;
        ``"auto"`` takes the most likely of six values.
    budget : float, default=1e7
        Approximate number of edge intersections to count. Beyond it, the model is fitted to a random sample of
        edges, each still with its whole history.
    tol : float, default=1e-5
        EM stops when the mean log-likelihood increases by less than this.

    Attributes
    ----------
    copy_rate_ : float
        η.
    old_nodes_, new_nodes_ : ndarray
        γ and β.
    background_ : float
        The fraction of edges that copy nothing.
    memory_ : float
        The number of edges over which a seed's probability decays by e, or infinity.
    log_likelihoods_ : list of float
        The mean log-likelihood of an edge before each step of EM.

    References
    ----------
    He, Chodrow and Mucha (2025), *Edge correlations and link prediction in growing hypergraphs*.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b", "c"]] * 50)
    >>> round(CopyModel(random_state=0).fit(H).copy_rate_, 2)
    1.0
    """

    recency: float | Literal["auto"] | None = None
    budget: float = 1e7
    tol: float = 1e-5

    _has_arrival_order: ClassVar[bool] = True
    _has_keyed_streams: ClassVar[bool] = False

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        H = bare(sort_by_time(H))
        if H.n_edges < 2:
            raise InputError("The copy model needs at least two groups, so that one can copy the other.")
        if isinstance(self.recency, str) and self.recency != "auto":
            raise InputError(f"recency must be a number, 'auto' or None, not {self.recency!r}.")
        if self.recency is not None and not isinstance(self.recency, str):
            check_range("recency", self.recency, 1e-9)
        recencies = _RECENCY_GRID if isinstance(self.recency, str) else (self.recency or np.inf,)
        memories = np.unique(np.maximum(np.array(recencies) * H.n_edges, 1.0))[::-1]
        self._n_edges = H.n_edges
        self._initial_size = int(H.sizes[0])
        self._support_size = int(H.sizes.max()) + 1
        order = 1 + rng.permutation(H.n_edges - 1)
        target_count = max(
            np.searchsorted(np.cumsum(estimate_intersection_cost(H, H)[order]), self.budget), _MIN_TARGETS
        )
        targets, seeds, seed_probabilities = _tabulate_seeds(H, np.sort(order[:target_count]), memories)
        final_likelihoods = [self._run_em(targets, seeds, column) for column in seed_probabilities.T]
        best = int(np.argmax(final_likelihoods))
        if best != len(memories) - 1:
            self._run_em(targets, seeds, seed_probabilities[:, best])
        self.memory_ = float(memories[best])

    def _run_em(self, targets: TargetTable, seeds: SeedTable, seed_probabilities: FloatArray) -> float:
        """Set the learned attributes by EM from a fixed start, and return the final mean log-likelihood."""
        target_count = len(targets.old)
        length = self._support_size
        self.copy_rate_ = 0.5
        self.background_ = 0.1
        self.log_likelihoods_ = list[float]()
        self.old_nodes_ = _estimate_pmf(np.zeros(1, np.int64), np.zeros(1), length)
        self.new_nodes_ = _estimate_pmf(targets.new - (targets.old == 0), np.ones(target_count), length)
        self.background_nodes_ = _estimate_pmf(targets.old, np.ones(target_count), length)
        for _ in range(200):
            total, copied, background = self._compute_posteriors(targets, seeds, seed_probabilities)
            self.log_likelihoods_.append(float(total.mean()))
            if (
                len(self.log_likelihoods_) > 1
                and self.log_likelihoods_[-1] - self.log_likelihoods_[-2] < self.tol
            ):
                break
            self.copy_rate_ = float((copied @ (seeds.shared - 1) + 0.05) / (copied @ (seeds.size - 1) + 0.1))
            self.background_ = float((background.sum() + 0.05) / (target_count + 0.1))
            self.old_nodes_ = _estimate_pmf(targets.old[seeds.target] - seeds.shared, copied, length)
            self.background_nodes_ = _estimate_pmf(targets.old, background, length)
        return self.log_likelihoods_[-1]

    def _compute_posteriors(
        self, targets: TargetTable, seeds: SeedTable, seed_probabilities: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return each target's log-likelihood, and the posterior of each seed class and of the background."""
        (target, j, k), (old, new, n_nodes) = seeds, targets
        g = old[target] - k
        outside = n_nodes[target] - j
        copied = np.log(np.maximum(seed_probabilities, 1e-300) * (1 - self.background_) * k / j)
        copied += (k - 1) * np.log(self.copy_rate_) + (j - k) * np.log1p(-self.copy_rate_)
        copied += _compute_log_pmf(self.old_nodes_, g, outside) - _compute_log_binomial(outside, g)
        background = (
            np.log(self.background_)
            + _compute_log_pmf(self.background_nodes_, old, n_nodes)
            - _compute_log_binomial(n_nodes, old)
        )
        peak = background.copy()
        np.maximum.at(peak, target, copied)
        copied = np.exp(copied - peak[target])
        background = np.exp(background - peak)
        total = background + np.bincount(target, copied, len(old))
        # An edge with no old node has at least one new one.
        logs = peak + np.log(total) + _compute_log_pmf(self.new_nodes_, np.maximum(new - (old == 0), 0))
        return logs, copied / total[target], background / total

    def log_likelihood(self, H: Hypergraph, which: BoolArray | IntArray | None = None) -> FloatArray:
        """Return ln P(edge | earlier edges), for edges in order of time.

        Each edge costs the sum of its members' degrees. New nodes are unlabeled: only their number counts.

        Parameters
        ----------
        H : Hypergraph
            The edges and their history.
        which : ndarray of int or bool, optional
            Indices in order of time, such as those of a held-out suffix. Default: all but the first.

        Returns
        -------
        ndarray
            One log-likelihood for each selected edge.

        Raises
        ------
        InputError
            If `which` selects the first edge, which has no history.
        """
        H = bare(sort_by_time(H))
        edge_indices = np.arange(H.n_edges)[slice(1, None) if which is None else which]
        if not edge_indices.all():
            raise InputError("The first group has nothing to copy, and so no likelihood. Leave it out.")
        targets, seeds, seed_probabilities = _tabulate_seeds(H, edge_indices, np.array([self.memory_]))
        return self._compute_posteriors(targets, seeds, seed_probabilities[:, 0])[0]

    def log_chances(self, groups: Hypergraph, seeds: Hypergraph, shares: FloatArray) -> FloatArray:
        """Return the log-probability of each candidate as the next edge.

        Parameters
        ----------
        groups : Hypergraph
            The candidates. Nodes are matched with those of `seeds` by index; one that is in no seed is new.
        seeds : Hypergraph
            The earlier edges.
        shares : ndarray of shape (seeds.n_edges,)
            The probability that each of `seeds` is copied.

        Returns
        -------
        ndarray of shape (groups.n_edges,)
            Natural logarithms of the probabilities.
        """
        is_old = np.append(seeds.degrees > 0, False)[np.minimum(groups.members, seeds.n_nodes)]
        old = np.bincount(groups.owners[is_old], minlength=groups.n_edges)
        targets = TargetTable(old, groups.sizes - old, np.full(len(old), np.count_nonzero(seeds.degrees)))
        blocks = [
            _aggregate_seeds(e, seeds.sizes[f], k, [shares[f]])
            for e, f, k in iter_edge_intersections(groups, seeds)
        ]
        seed_classes, seed_probabilities = _concatenate_seed_blocks(blocks, 1)
        return self._compute_posteriors(targets, seed_classes, seed_probabilities[:, 0])[0]

    def _sample(self, rng: np.random.Generator) -> Hypergraph:

        rates = np.array([self.copy_rate_, self.background_, self.memory_])
        state = create_random_state(rng)
        cdfs = np.cumsum([self.old_nodes_, self.new_nodes_, self.background_nodes_], axis=1)
        indptr = np.zeros(self._n_edges + 1, np.int64)
        members = np.arange(self._initial_size)
        indptr[1] = self._initial_size
        edge_count = 1
        n_nodes = self._initial_size
        while edge_count < self._n_edges:
            capacity = 2 * (n_nodes + cdfs.shape[1] + 1)
            members = np.append(
                members[: indptr[edge_count]], np.zeros(indptr[edge_count] + capacity, np.int64)
            )
            edge_count, n_nodes = kernels.append_edges(
                indptr, members, np.zeros(capacity, np.int64), edge_count, n_nodes, rates, cdfs, state
            )
        return Hypergraph.from_positions(indptr, members[: indptr[-1]], np.arange(n_nodes))


def _tabulate_seeds(
    H: Hypergraph, edge_indices: IntArray, memories: FloatArray
) -> tuple[TargetTable, SeedTable, FloatArray]:
    """Return the targets, their classes of earlier intersecting edges, and each class's seed probability."""
    first_edges = find_first_edges(H)
    target_edges = take_edges(H, edge_indices)
    old = np.bincount(
        target_edges.owners[first_edges[target_edges.members] < edge_indices[target_edges.owners]],
        minlength=len(edge_indices),
    )
    decay = np.exp(-np.arange(H.n_edges) / memories[:, None])
    blocks = []
    for targets, seed_edges, overlaps in iter_edge_intersections(target_edges, H):
        ages = edge_indices[targets] - 1 - seed_edges
        earlier = np.flatnonzero(ages >= 0)
        blocks.append(
            _aggregate_seeds(
                targets[earlier],
                H.sizes[seed_edges[earlier]],
                overlaps[earlier],
                list(decay[:, ages[earlier]]),
            )
        )
    seeds, counts = _concatenate_seed_blocks(blocks, len(memories))
    totals = np.cumsum(decay, axis=1).T[edge_indices[seeds.target] - 1]
    return (
        TargetTable(old, target_edges.sizes - old, np.searchsorted(np.sort(first_edges), edge_indices)),
        seeds,
        counts / totals,
    )


def _aggregate_seeds(
    targets: IntArray, sizes: IntArray, overlaps: IntArray, weights: list[FloatArray]
) -> tuple[IntArray, FloatArray]:
    """Sum the weights of equivalent seeds. Returns rows of (target, size, overlap), and the sums."""
    first = int(targets[0]) if len(targets) else 0
    shape = tuple(int(column.max(initial=0)) + 1 for column in (targets - first, sizes, overlaps))
    keys = np.ravel_multi_index((targets - first, sizes, overlaps), shape)
    if np.prod(shape) <= 8 * len(keys):
        cells = np.flatnonzero(np.bincount(keys))
        sums = [np.bincount(keys, weight_column)[cells] for weight_column in weights]
    else:
        cells, inverse = np.unique(keys, return_inverse=True)
        sums = [np.bincount(inverse, weight_column, len(cells)) for weight_column in weights]
    return np.column_stack(np.unravel_index(cells, shape)) + np.array([first, 0, 0]), np.column_stack(sums)


def _concatenate_seed_blocks(
    blocks: list[tuple[IntArray, FloatArray]], width: int
) -> tuple[SeedTable, FloatArray]:
    seed_classes = np.concatenate([np.zeros((0, 3), np.int64), *(block[0] for block in blocks)])
    return SeedTable(*seed_classes.T.copy()), np.concatenate(
        [np.zeros((0, width)), *(block[1] for block in blocks)]
    )
