"""The affinities. Each partitions the profiles of an edge size into classes that share one rate ω."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.objectives import (
    AdditiveObjective,
    Objective,
    TabularObjective,
    build_reward_layout,
)
from hedgerow.communities.profiles import Profile, get_profile_table
from hedgerow.communities.rates import Rates, pool_monotone_classes
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import counted

ALL_OR_NOTHING = "all-or-nothing"

MAX_ALL_OR_NOTHING_SIZE = 100
"""The largest edge size that the all-or-nothing affinity models."""
MAX_SCORED_SIZE = 25
"""The largest edge size that the other affinities model. There are 9,296 profiles up to it."""
MAX_OPTIMIZED_SIZE = 12
"""The largest edge size in a `TabularObjective`, whose cost for each move grows with the number of profiles."""

KEY_TOLERANCE = 1e-6
"""Class keys that differ by less are equal."""

_LOG_FACTORIALS = np.cumsum(np.log(np.maximum(np.arange(MAX_ALL_OR_NOTHING_SIZE + 1.0), 1)))


@dataclass(frozen=True)
class DominantAffinity:
    """An affinity whose key is the size of the part that holds all, or most, of the members; otherwise 0.

    At most one cluster qualifies, so the likelihood is a sum over clusters and large edges are cheap.
    """

    requires_all: bool

    def compute_key(self, profile: Profile) -> float:
        """Return the key of a profile's class."""
        is_dominated = len(profile) == 1 if self.requires_all else 2 * profile[0] > sum(profile)
        return profile[0] if is_dominated else 0

    def describe_class(self, rates: Rates, row: int, noun: str) -> str:
        """Return a class's name for display, in which a cluster is called `noun`."""
        key = rates.keys[row]
        if key == rates.sizes[row]:
            return f"all in one {noun}"
        if key:
            return f"{key:g} in one {noun}"
        return "split" if self.requires_all else "no majority"

    def estimate_rates(self, merged: CoarsenedHypergraph) -> Rates:
        """Fit the rates. The nodes of `merged` are the clusters."""
        offsets, k, j = build_reward_layout(merged.weight_by_size)
        max_size = MAX_ALL_OR_NOTHING_SIZE if self.requires_all else MAX_SCORED_SIZE
        is_dominant = j == k if self.requires_all else 2 * j > k
        is_class = (k <= max_size) & ((j == 0) | is_dominant)
        class_indices = np.where(is_class & (j > 0), np.cumsum(is_class) - 1, -1)
        first_cells = offsets[merged.sizes]
        cells = first_cells + np.maximum.reduceat(merged.multiplicities, merged.indptr[:-1])
        observed = np.bincount(np.where(is_class[cells], cells, first_cells), merged.weights, len(k))
        k = k[is_class]
        j = j[is_class]
        volumes, cluster_counts = np.unique(merged.volumes, return_counts=True)
        probabilities = np.zeros(len(k))
        probabilities[j > 0] = _compute_binomial_pmf(k[j > 0], j[j > 0], volumes) @ cluster_counts
        probabilities[j == 0] = np.maximum(1 - np.bincount(k, probabilities)[k[j == 0]], 0)
        return Rates(
            k, j.astype(np.float64), observed[is_class], probabilities, class_indices, merged.weight_by_size
        )

    def sum_class_weights(self, rates: Rates, merged: CoarsenedHypergraph) -> FloatArray:
        """Return the weight in each class of `rates` of other edges that have the same sizes."""
        return self.estimate_rates(merged).observed

    def build_objective(self, rates: Rates, ratios: FloatArray) -> Objective:
        """Return the log-likelihood at ω = `ratios`, up to a constant."""
        base_ratios = ratios[np.searchsorted(rates.sizes, rates.sizes)]
        rewards = np.append(np.log(ratios / base_ratios), 0)[rates.class_indices]
        is_used = ratios != base_ratios
        k = rates.sizes[is_used]
        j = rates.keys[is_used].astype(np.int64)
        penalty = partial(
            _compute_binomial_mixture, k, j, rates.weight_by_size[k] * (ratios - base_ratios)[is_used]
        )
        return AdditiveObjective(build_reward_layout(rates.weight_by_size)[0], rewards, penalty)


def _compute_binomial_pmf(k: IntArray, j: IntArray, volumes: FloatArray) -> FloatArray:
    """Return Bin(j; k, v), with a row for each (k, j) and a column for each v."""
    log_coefficients = _LOG_FACTORIALS[k] - _LOG_FACTORIALS[j] - _LOG_FACTORIALS[k - j]
    log_inside = np.log(np.maximum(volumes, 1e-300))
    log_outside = np.log(np.maximum(1 - volumes, 1e-300))
    log_pmf = log_coefficients[:, None] + np.outer(j, log_inside) + np.outer(k - j, log_outside)
    pmf: FloatArray = np.exp(np.maximum(log_pmf, -690))  # The bound avoids slow subnormal numbers.
    return pmf


def _compute_binomial_mixture(
    k: IntArray, j: IntArray, weights: FloatArray, volumes: FloatArray
) -> FloatArray:
    return weights @ _compute_binomial_pmf(k, j, volumes)


@dataclass(frozen=True)
class ProfileAffinity:
    """An affinity whose key is any function of the profile.

    With ``is_monotone``, adjacent classes are pooled until ω is monotone in the key.
    """

    compute_key: Callable[[Profile], float]
    format_key: Callable[[float, str], str]
    max_size: int = MAX_SCORED_SIZE
    is_monotone: bool = False

    def describe_class(self, rates: Rates, row: int, noun: str) -> str:
        """Return a class's name for display, in which a cluster is called `noun`."""
        table = get_profile_table(int(rates.sizes[-1]))
        profiles = [table.profiles[index] for index in np.flatnonzero(rates.class_indices == row)]
        if len(profiles) == 1 and len(profiles[0]) == 1:
            return f"all in one {noun}"
        min_key = float(rates.keys[row])
        max_key = max(map(self.compute_key, profiles))
        return self.format_key(min_key, noun) + (
            f" to {max_key:.3g}" if max_key > min_key + KEY_TOLERANCE else ""
        )

    def estimate_rates(self, merged: CoarsenedHypergraph) -> Rates:
        """Fit the rates. The nodes of `merged` are the clusters."""
        table = get_profile_table(min(self.max_size, len(merged.weight_by_size) - 1))
        sizes, keys, class_indices = _classify_profiles(self.compute_key, table.max_size)
        observed = np.bincount(class_indices[table.find_indices(merged)], merged.weights, len(keys))
        observed[0] = 0  # Class 0 collects the edges that are too large for the table.
        probabilities = np.bincount(
            class_indices, table.compute_probabilities(merged.volumes), len(keys)
        ).astype(np.float64)
        rates = Rates(
            sizes, keys, observed.astype(np.float64), probabilities, class_indices, merged.weight_by_size
        )
        return pool_monotone_classes(rates) if self.is_monotone else rates

    def sum_class_weights(self, rates: Rates, merged: CoarsenedHypergraph) -> FloatArray:
        """Return the weight in each class of `rates` of other edges that have the same sizes."""
        profiles = get_profile_table(int(rates.sizes[-1])).find_indices(merged)
        return np.bincount(rates.class_indices[profiles], merged.weights, len(rates.keys)).astype(np.float64)

    def build_objective(self, rates: Rates, ratios: FloatArray) -> Objective:
        """Return the log-likelihood at ω = `ratios`, up to a constant, of edges up to `MAX_OPTIMIZED_SIZE`."""
        is_used = (ratios != 1) & (rates.sizes <= MAX_OPTIMIZED_SIZE)
        table = get_profile_table(int(rates.sizes[is_used].max(initial=2)))
        profile_ratios = ratios[rates.class_indices[: len(table.profiles)]]
        return TabularObjective(
            table, np.log(profile_ratios), rates.weight_by_size[table.sizes] * (profile_ratios - 1)
        )


@cache
def _classify_profiles(
    compute_key: Callable[[Profile], float], max_size: int
) -> tuple[IntArray, FloatArray, IntArray]:
    """Return the size and key of each class, and the class of each profile."""
    rows = [(sum(p), compute_key(p) if sum(p) > 1 else 0) for p in get_profile_table(max_size).profiles]
    classes, class_indices = np.unique(np.array(rows, dtype=np.float64).round(9), axis=0, return_inverse=True)
    return classes[:, 0].astype(np.int64), classes[:, 1], class_indices.ravel()


def _get_second_part(profile: Profile) -> float:
    return profile[1] if len(profile) > 1 else 0


def _sum_squares(profile: Profile) -> int:
    return sum(part * part for part in profile)


def _compute_inverse_simpson(profile: Profile) -> float:
    return sum(profile) ** 2 / _sum_squares(profile)


def _sum_inverse_squares(profile: Profile) -> float:
    return round(sum(part**-2.0 for part in profile), 2)


def _has_narrow_plurality(profile: Profile) -> bool:
    return profile[0] - _get_second_part(profile) < sum(profile) / 4


def _splits_many_pairs(profile: Profile) -> bool:
    size = sum(profile)
    return size * size - _sum_squares(profile) > size * (size - 1) / 4


def _get_profile_index(profile: Profile) -> float:
    return get_profile_table(MAX_OPTIMIZED_SIZE).indices[profile]


def _format_part_count(count: float, noun: str) -> str:
    return counted(int(count), noun, f"{noun}es" if noun.endswith("s") else None)


def _format_profile(index: float, noun: str) -> str:
    return " + ".join(map(str, get_profile_table(MAX_OPTIMIZED_SIZE).profiles[int(index)]))


AFFINITIES: frozendict[str, DominantAffinity | ProfileAffinity] = frozendict(
    {
        ALL_OR_NOTHING: DominantAffinity(requires_all=True),
        "diversity": ProfileAffinity(_compute_inverse_simpson, "diversity {:.3g}".format, is_monotone=True),
        "group-number": ProfileAffinity(len, _format_part_count),
        "two-groups": ProfileAffinity(_get_second_part, "{:g} in the second {}".format),
        "majority": DominantAffinity(requires_all=False),
        "relative-plurality": ProfileAffinity(
            _has_narrow_plurality, lambda key, _: "close race" if key else "clear leader"
        ),
        "pairwise": ProfileAffinity(
            _splits_many_pairs, lambda key, _: "many pairs split" if key else "few pairs split"
        ),
        "inverse-squares": ProfileAffinity(
            _sum_inverse_squares, "sum of inverse squares {:g}".format, MAX_OPTIMIZED_SIZE
        ),
        "symmetric": ProfileAffinity(_get_profile_index, _format_profile, MAX_OPTIMIZED_SIZE),
    }
)
