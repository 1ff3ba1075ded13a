"""Profiles: the numbers of an edge's members in each cluster, in descending order.

Every profile up to some size has an index, so an affinity is an array and a move is a table lookup.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from math import factorial, prod

import numpy as np

from hedgerow.communities.coarsening import CoarsenedHypergraph
from hedgerow.communities.kernels.profiles import find_profile_indices, sum_profile_monomials
from hedgerow.core.array_types import FloatArray, IntArray

type Profile = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class ProfileTable:
    """All profiles up to a maximum edge size, ordered by size. Index 0 is the empty profile."""

    max_size: int

    @cached_property
    def profiles(self) -> list[Profile]:
        """The profiles."""
        return [profile for size in range(self.max_size + 1) for profile in _list_partitions(size, size)]

    @cached_property
    def indices(self) -> dict[Profile, int]:
        """The index of each profile."""
        return {profile: index for index, profile in enumerate(self.profiles)}

    @cached_property
    def sizes(self) -> IntArray:
        """The size of each profile."""
        return np.array([sum(profile) for profile in self.profiles])

    @cached_property
    def append_part(self) -> IntArray:
        """``append_part[p, j]``: profile p with a new part of j members, or 0 if that is too large."""
        table = np.zeros((len(self.profiles), self.max_size + 1), dtype=np.int64)
        for index, profile in enumerate(self.profiles):
            table[index, 0] = index
            for part in range(1, self.max_size - sum(profile) + 1):
                table[index, part] = self.indices[_make_profile(*profile, part)]
        return table

    @cached_property
    def increment_part(self) -> IntArray:
        """``increment_part[p, j]``: profile p after a part of j members gains one member."""
        table = np.zeros_like(self.append_part)
        for part in range(self.max_size):
            is_valid = self.append_part[:, part + 1] > 0
            table[self.append_part[is_valid, part], part] = self.append_part[is_valid, part + 1]
        return table

    @cached_property
    def polynomials(self) -> tuple[IntArray, FloatArray]:
        """``(monomials, C)``: the probability of profile p is ``C[p] @ products`` for volumes that sum to 1.

        Product 0 is 1, and product t + 1 is product ``monomials[t, 0]`` times the power sum ``monomials[t, 1]``.
        """
        columns = {key: column for column, key in enumerate(p for p in self.profiles if 1 not in p)}
        matrix = np.zeros((len(self.profiles), len(columns)))
        for index, profile in enumerate(self.profiles):
            n_orderings = factorial(sum(profile)) // prod(
                map(factorial, (*profile, *Counter(profile).values()))
            )
            for key, coefficient in _expand_in_power_sums(profile).items():
                matrix[index, columns[key]] = n_orderings * coefficient
        monomials = np.array([(columns[key[:-1]], key[-1]) for key in columns if key], dtype=np.int64)
        return monomials.reshape(-1, 2), matrix

    def compute_probabilities(self, volumes: FloatArray) -> FloatArray:
        """Return q_p, the probability of each profile if members are drawn from clusters in proportion to `volumes`.

        Only positive terms are added, so there is no cancellation. Costs O(clusters × profiles).

        Examples
        --------
        >>> get_profile_table(2).compute_probabilities(np.array([0.25, 0.75]))[2:].tolist()
        [0.625, 0.375]
        """
        return _compute_probabilities(self, volumes.tobytes())

    def find_indices(self, merged: CoarsenedHypergraph) -> IntArray:
        """Return the profile index of each edge of `merged`, whose nodes are clusters; 0 if it is too large."""
        indices: IntArray = find_profile_indices(merged.indptr, merged.multiplicities, self.append_part)
        return indices


@cache
def get_profile_table(max_size: int) -> ProfileTable:
    """Return the cached table of the profiles of up to `max_size` members."""
    return ProfileTable(max_size)


@lru_cache(maxsize=4)
def _compute_probabilities(table: ProfileTable, volumes: bytes) -> FloatArray:
    # Cached, because consecutive fits of several affinities to one labeling spend most of their time here.
    factorials = np.cumprod(np.maximum(np.arange(table.max_size + 1.0), 1))
    sums = sum_profile_monomials(np.frombuffer(volumes), table.append_part)
    probabilities: FloatArray = sums * factorials[table.sizes]
    return probabilities


@cache
def _list_partitions(size: int, max_part: int) -> tuple[Profile, ...]:
    """Return the integer partitions of `size` with no part above `max_part`.

    Examples
    --------
    >>> _list_partitions(3, 3)
    ((3,), (2, 1), (1, 1, 1))
    """
    if size == 0:
        return ((),)
    first_parts = range(min(size, max_part), 0, -1)
    return tuple((first, *rest) for first in first_parts for rest in _list_partitions(size - first, first))


def _make_profile(*counts: int) -> Profile:
    return tuple(sorted(counts, reverse=True))


@cache
def _expand_in_power_sums(profile: Profile) -> Counter[Profile]:
    """Return U_p = Σ Π v^p, over distinct clusters, as a polynomial in the power sums μ_j = Σ v^j, with μ_1 = 1.

    This is the volume recursion of Chodrow, Veldt and Benson. A key lists the j of one product of power sums.
    """
    if not profile:
        return Counter({(): 1})
    rest = profile[:-1]
    last = profile[-1]
    terms = Counter(
        {
            _make_profile(*key, last) if last > 1 else key: value
            for key, value in _expand_in_power_sums(rest).items()
        }
    )
    for j, part in enumerate(rest):
        terms.subtract(_expand_in_power_sums(_make_profile(*rest[:j], part + last, *rest[j + 1 :])))
    return terms
