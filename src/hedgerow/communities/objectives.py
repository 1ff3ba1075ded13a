"""The two forms of objective that `LeidenOptimizer` maximizes, and the modularities as instances of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import betainc

from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.kernels.local_moves import OCTAVE_COUNT, SEGMENT_BITS, ObjectiveTables
from hedgerow.communities.profiles import ProfileTable
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.numerics.arrays import build_indptr

_SEGMENTS_PER_OCTAVE = 1 << SEGMENT_BITS
_SEGMENT_COUNT = OCTAVE_COUNT * _SEGMENTS_PER_OCTAVE + 1
_KNOT_OFFSETS = np.linspace(0, 1, 4)
_KNOT_MANTISSAS = 1 + (np.arange(_SEGMENTS_PER_OCTAVE)[:, None] + _KNOT_OFFSETS) / _SEGMENTS_PER_OCTAVE
_KNOTS = np.outer(2.0 ** np.arange(-OCTAVE_COUNT, 1), _KNOT_MANTISSAS).ravel()[: 4 * _SEGMENT_COUNT]
"""The volumes at which a penalty is sampled: four in each segment, up to the segment that starts at 1."""
_VALUES_TO_CUBIC = np.linalg.inv(np.vander(_KNOT_OFFSETS, increasing=True)).T
_EMPTY_TABLE = np.zeros((0, 0), dtype=np.int64)
_EMPTY_VECTOR = np.zeros(0)


@dataclass(frozen=True, eq=False)
class AdditiveObjective:
    """Q = Σ_e w_e Σ_l F[k_e, p_l(e)] − Σ_l φ(v_l), where p_l(e) members of edge e lie in cluster l.

    ``rewards[offsets[k] + j]`` is F[k, j], with F[k, 0] = 0, and ``penalty`` is φ. ``is_pairwise`` means that
    F[k, j] = C(j, 2)/(k − 1), so the optimizer may expand edges into pairs where that is cheaper.
    """

    offsets: IntArray
    rewards: FloatArray
    penalty: Callable[[FloatArray], FloatArray]
    is_pairwise: bool = False

    @cached_property
    def tables(self) -> ObjectiveTables:
        """The input of the local-move kernel."""
        spline = self.penalty(_KNOTS).reshape(-1, 4) @ _VALUES_TO_CUBIC
        # No single move changes the reward of an edge that spans more than its `max_spans` clusters.
        max_spans = np.zeros(len(self.rewards) + 1, dtype=np.int64)
        cells = np.flatnonzero(self.rewards)
        sizes = np.searchsorted(self.offsets, cells, side="right") - 1
        member_counts = cells - self.offsets[sizes]
        np.maximum.at(max_spans, self.offsets[sizes], sizes - member_counts + 2)
        return ObjectiveTables(
            self.rewards,
            max_spans,
            spline,
            _EMPTY_TABLE,
            _EMPTY_TABLE,
            _EMPTY_TABLE,
            _EMPTY_VECTOR,
            _EMPTY_VECTOR,
        )

    def has_reward(self, sizes: IntArray) -> BoolArray:
        """Return whether edges of each of `sizes` can have a nonzero reward."""
        cumulative_counts = build_indptr((self.rewards != 0).astype(np.int64))
        is_rewarded: BoolArray = np.diff(cumulative_counts[self.offsets]) > 0
        return is_rewarded[sizes]

    def evaluate(self, merged: CoarsenedHypergraph) -> float:
        """Return Q exactly. The nodes of `merged` are the clusters."""
        rewards = self.rewards[np.repeat(self.offsets[merged.sizes], merged.spans) + merged.multiplicities]
        return float(np.repeat(merged.weights, merged.spans) @ rewards - self.penalty(merged.volumes).sum())


@dataclass(frozen=True, eq=False)
class TabularObjective:
    """Q = Σ_e w_e T[p(e)] − Σ_p c_p q_p(v), for any function of an edge's profile p.

    ``rewards`` is T and ``costs`` is c. The second sum is a polynomial in the power sums of the volumes, which
    the kernel updates with each move, so gains are exact.
    """

    table: ProfileTable
    rewards: FloatArray
    costs: FloatArray

    @cached_property
    def tables(self) -> ObjectiveTables:
        """The input of the local-move kernel."""
        monomials, matrix = self.table.polynomials
        return ObjectiveTables(
            rewards=self.rewards,
            max_spans=np.arange(self.table.max_size + 1),
            penalty_spline=np.zeros((_SEGMENT_COUNT, 4)),
            increment_part=self.table.increment_part,
            append_part=self.table.append_part,
            monomials=monomials,
            coefficients=(self.costs @ matrix)[1:],
            log_prior=_EMPTY_VECTOR,
        )

    def has_reward(self, sizes: IntArray) -> BoolArray:
        """Return whether edges of each of `sizes` can have a nonzero reward."""
        return np.isin(sizes, self.table.sizes[self.rewards != 0])

    def evaluate(self, merged: CoarsenedHypergraph) -> float:
        """Return Q exactly. The nodes of `merged` are the clusters."""
        reward = merged.weights @ self.rewards[self.table.find_indices(merged)]
        return float(reward - self.costs @ self.table.compute_probabilities(merged.volumes))


type Objective = AdditiveObjective | TabularObjective


def build_reward_layout(weight_by_size: FloatArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return the ``offsets`` of F for the sizes that occur, and the k and j of each of its cells.

    Examples
    --------
    >>> [array.tolist() for array in build_reward_layout(np.array([0, 0, 5]))]
    [[0, 0, 0, 3], [2, 2, 2], [0, 1, 2]]
    """
    lengths = np.where(weight_by_size > 0, np.arange(1, len(weight_by_size) + 1), 0)
    offsets = build_indptr(lengths)
    sizes = np.repeat(np.arange(len(weight_by_size)), lengths)
    return offsets, sizes, np.arange(offsets[-1]) - offsets[sizes]


def build_projection_objective(hypergraph: CoarsenedHypergraph, resolution: float = 1.0) -> AdditiveObjective:
    """Return unnormalized Newman modularity on the projection in which an edge gives each pair w/(k − 1)."""
    offsets, k, j = build_reward_layout(hypergraph.weight_by_size)
    penalty = partial(_compute_quadratic_penalty, resolution * hypergraph.total_degree / 2)
    return AdditiveObjective(offsets, j * (j - 1) / 2 / np.maximum(k - 1, 1), penalty, is_pairwise=True)


def build_modularity_objective(hypergraph: CoarsenedHypergraph, kind: str) -> AdditiveObjective:
    """Return the unnormalized projection modularity, or the linear, majority or strict one of Kamiński et al."""
    if kind == "projection":
        return build_projection_objective(hypergraph)
    offsets, k, j = build_reward_layout(hypergraph.weight_by_size)
    is_rewarded = j == k if kind == "strict" else 2 * j > k
    rewards = np.where(is_rewarded, j / k if kind == "linear" else 1.0, 0.0)
    return AdditiveObjective(
        offsets, rewards, partial(_compute_expected_reward, hypergraph.weight_by_size, kind)
    )


def _compute_quadratic_penalty(scale: float, volumes: FloatArray) -> FloatArray:
    return scale * volumes**2


def _compute_expected_reward(weight_by_size: FloatArray, kind: str, volumes: FloatArray) -> FloatArray:
    # betainc(a, n − a + 1, v) is the probability of at least a successes in n trials.
    expected: Array = np.zeros(len(volumes))
    probabilities = np.minimum(volumes, 1)
    for k in np.flatnonzero(weight_by_size).tolist():
        if kind == "strict" or k <= 2:
            expected += weight_by_size[k] * volumes**k
        elif kind == "majority":
            expected += weight_by_size[k] * betainc(k // 2 + 1, k - k // 2, probabilities)
        else:
            expected += weight_by_size[k] * volumes * betainc(k // 2, k - k // 2, probabilities)
    return expected
