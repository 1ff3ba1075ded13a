"""Correlated repeated unions, a model of sequences of sets.

Benson, Kumar and Tomkins, "Sequences of sets", KDD 2018.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import bdtrc, binom

from hedgerow.core.array_types import FloatArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range, counted
from hedgerow.core.estimator import Estimator
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.temporal import sort_by_time
from hedgerow.prediction.kernels.repeated_unions import run_forward_backward

type Sequences = Iterable[Iterable[Iterable[Hashable]]]
type _Sets = list[dict[Hashable, None]]

MAX_REPEATED_ELEMENTS = 12
"""Limit on the repeated elements of a set in the likelihood, whose cost grows as 3 to that power."""


def sequences_of(H: Hypergraph, *, min_length: int = 10) -> list[list[list[Hashable]]]:
    """Return each node's sequence of sets: the other members of each of its edges, in order of time.

    Parameters
    ----------
    H : Hypergraph
        The edges. Without times they are taken in the order listed.
    min_length : int, default=10
        Nodes with fewer edges are skipped.

    Returns
    -------
    list of list of list
        The input of `RepeatedUnions.fit`.
    """
    H = sort_by_time(H, 2)
    edges = H.to_edges()
    node_ids = H.node_ids.tolist()
    indptr, node_edges = H.by_node
    return [
        [
            [member for member in edges[edge] if member != node_ids[node]]
            for edge in node_edges[indptr[node] : indptr[node + 1]]
        ]
        for node in np.flatnonzero(H.degrees >= min_length)
    ]


def _to_ordered_sets(sequences: Sequences) -> list[_Sets]:
    # Dictionaries, because the iteration order of a set of strings differs between processes.
    return [
        [dict.fromkeys(sorted(s, key=repr) if isinstance(s, set | frozenset) else s) for s in sequence]
        for sequence in sequences
    ]


def _list_positions(sequences: Sequences) -> list[tuple[_Sets, int]]:
    """Return (sequence, position) for every set that has a predecessor."""
    return [
        (sequence, position)
        for sequence in _to_ordered_sets(sequences)
        for position in range(1, len(sequence))
    ]


class _Events:
    """The repeated part of each set, with the earlier sets in its window. Sets of equal mask and size are merged."""

    def __init__(self, positions: list[tuple[_Sets, int]], memory: int) -> None:
        repeat_counts = []
        indptr = [0]
        source_types = list[tuple[int, int]]()
        rows = []
        lags = list[int]()
        self.n_skipped = 0
        for sequence, position in positions:
            earlier = sequence[max(position - memory, 0) : position][::-1]
            repeated = [
                element for element in sequence[position] if any(element in source for source in earlier)
            ]
            if len(repeated) > MAX_REPEATED_ELEMENTS:
                self.n_skipped += 1
            if not 0 < len(repeated) <= MAX_REPEATED_ELEMENTS:
                continue
            source_indices: dict[tuple[int, int], int] = {}
            for source in earlier:
                mask = sum(1 << bit for bit, element in enumerate(repeated) if element in source)
                rows.append(
                    len(source_types) + source_indices.setdefault((mask, len(source)), len(source_indices))
                )
            lags += range(len(earlier))
            source_types += source_indices
            repeat_counts.append(len(repeated))
            indptr.append(len(source_types))
        self.repeat_counts = np.array(repeat_counts, np.int64)
        self.indptr = np.array(indptr, np.int64)
        self.masks, self.sizes = np.array(source_types, np.int64).reshape(-1, 2).T.copy()
        coordinates = np.array(rows, np.int64), np.array(lags, np.int64)
        self.size_by_lag = sparse.csr_array(
            (self.sizes[coordinates[0]].astype(float), coordinates), (len(source_types), memory)
        )

    def compute_likelihood(
        self, p: float, weights: FloatArray, *, with_gradient: bool = False
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the log-likelihoods and, `with_gradient`, the positive and negative parts of their sum's gradient."""
        u, d = np.ogrid[: self.sizes.max(initial=0) + 1, : MAX_REPEATED_ELEMENTS + 1]
        exact_draw = p**d * (1 - p) ** np.maximum(u - d, 0)
        # To finish, at least d are drawn, and the d that stay are a uniform choice.
        final_draw = safe_divide(bdtrc(np.minimum(d - 1, u), u, p), binom(u, d))
        step_probabilities = np.stack(np.broadcast_arrays(exact_draw, final_draw, 1 - (1 - p) ** u))
        popcounts = np.bitwise_count(np.arange(1 << MAX_REPEATED_ELEMENTS)).astype(np.int64)
        likelihoods = np.zeros(len(self.repeat_counts))
        workspace = np.zeros((3, len(popcounts)))
        positive_gradient, negative_gradient = np.zeros((2, len(self.sizes) if with_gradient else 0))
        sources = self.indptr, self.masks, self.sizes, self.size_by_lag @ np.maximum(weights, 1e-12)
        run_forward_backward(
            self.repeat_counts,
            *sources,
            step_probabilities,
            popcounts,
            workspace,
            likelihoods,
            positive_gradient,
            negative_gradient,
        )
        log_likelihoods = np.log(np.maximum(likelihoods, 1e-300))
        if with_gradient:
            positive_gradient = positive_gradient @ self.size_by_lag
            negative_gradient = negative_gradient @ self.size_by_lag
        return log_likelihoods, positive_gradient, negative_gradient


@dataclass(kw_only=True, eq=False)
class RepeatedUnions(Estimator):
    """The repeated part of each set is a union of random subsets of earlier sets in its sequence.

    An earlier set, i steps back, is drawn in proportion to w_i times its size, and each of its elements is kept
    with probability p. That continues until there are enough; the last draw is thinned to fit. The model is
    conditional on the number of repeated elements and on the new ones. The likelihood is exact, by a recursion over
    subsets that costs 3^r for r repeated elements, so it covers the sets with r ≤ 12; larger ones still serve as
    sources. The fit alternates a minorise-maximise step for w with a line search for p.

    Parameters
    ----------
    memory : int, default=50
        How many sets back to look. An element last seen before that counts as new.
    max_sets : int, default=10000
        The fit uses a random sample of this many sets, each with its whole past.
    max_iter : int, default=50
        Maximum number of alternations.
    tol : float, default=1e-4
        The fit stops when the mean log-likelihood rises by less.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    correlation_ : float
        The probability p.
    weights_ : ndarray of shape (memory,)
        The weights w, from the latest set back.
    log_likelihood_ : float
        The mean over the fitted sets.

    Examples
    --------
    >>> model = RepeatedUnions(memory=2).fit([[["a", "b"], ["c", "d"]] * 20])
    >>> round(model.correlation_, 2), model.weights_.round(2).tolist()
    (1.0, [0.0, 1.0])
    """

    memory: int = 50
    max_sets: int = 10_000
    max_iter: int = 50
    tol: float = 1e-4
    random_state: RandomStateLike = None

    def _build_events(self, positions: list[tuple[_Sets, int]]) -> _Events:
        check_range("memory", self.memory, 1)
        events = _Events(positions, self.memory)
        if events.n_skipped:
            logger.warning(
                "Left out %s with over %d repeated elements.",
                counted(events.n_skipped, "set"),
                MAX_REPEATED_ELEMENTS,
            )
        return events

    def fit(self, sequences: Sequences) -> Self:
        """Estimate p and w by maximum likelihood.

        Parameters
        ----------
        sequences : iterable of iterables of sets
            Each sequence has its oldest set first.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If no set has from 1 to 12 repeated elements.
        """
        check_range("max_iter", self.max_iter, 1)
        positions = _list_positions(sequences)
        sample = np.random.default_rng(self.random_state).permutation(len(positions))[: self.max_sets]
        events = self._build_events([positions[i] for i in np.sort(sample)])
        if events.n_skipped and not len(events.repeat_counts):
            raise InputError(
                f"Every set that repeats elements repeats more than {MAX_REPEATED_ELEMENTS}, the limit of the exact "
                "likelihood. Keep fewer elements, or split the sets."
            )
        if not len(events.repeat_counts):
            raise InputError(
                "No set repeats an element of an earlier one, so there is nothing to fit. Give longer sequences."
            )
        p = 0.5
        weights = np.full(self.memory, 1 / self.memory)
        log_likelihood = -np.inf
        with track_stage("Fitting repeated unions"):
            for _ in range(self.max_iter):
                for _ in range(10):
                    weights = weights * safe_divide(
                        *events.compute_likelihood(p, weights, with_gradient=True)[1:]
                    )
                    weights /= weights.sum()
                solution = minimize_scalar(
                    _compute_loss, bounds=(0.001, 0.999), args=(events, weights), options={"xatol": 1e-3}
                )
                improvement = -solution.fun - log_likelihood
                p = solution.x
                log_likelihood = -solution.fun
                if improvement < self.tol:
                    break
        self.correlation_ = float(p)
        self.weights_ = weights
        self.log_likelihood_ = float(log_likelihood)
        return self

    def log_likelihood(self, sequences: Sequences) -> FloatArray:
        """Return ln P(repeated part | its size and the earlier sets).

        Parameters
        ----------
        sequences : iterable of iterables of sets
            Each sequence has its oldest set first.

        Returns
        -------
        ndarray
            A value for each set that has from 1 to 12 repeated elements.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        positions = _list_positions(sequences)
        return self._build_events(positions).compute_likelihood(self.correlation_, self.weights_)[0]

    def sample(
        self, sequences: Sequences, *, random_state: RandomStateLike = None
    ) -> list[list[list[Hashable]]]:
        """Resample the repeated elements, keeping each set's size and each element's first appearance.

        Parameters
        ----------
        sequences : iterable of iterables of sets
            Each sequence has its oldest set first.
        random_state : int or numpy.random.Generator, optional
            The seed. Default: that of the estimator.

        Returns
        -------
        list of list of list

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        rng = np.random.default_rng(self.random_state if random_state is None else random_state)
        return [self._sample_sequence(sequence, rng) for sequence in _to_ordered_sets(sequences)]

    def _sample_sequence(self, sequence: _Sets, rng: np.random.Generator) -> list[list[Hashable]]:
        sampled: list[list[Hashable]] = []
        seen = set[Hashable]()
        window_counts = Counter[Hashable]()
        for observed in sequence:
            novel = [element for element in observed if element not in seen]
            earlier = sampled[: -self.memory - 1 : -1]
            seen.update(novel)
            sampled.append(
                self._sample_union(earlier, min(len(observed) - len(novel), len(window_counts)), rng) + novel
            )
            window_counts.update(sampled[-1])
            if len(earlier) == self.memory:
                window_counts -= Counter(earlier[-1])
        return sampled

    def _sample_union(
        self, earlier: list[list[Hashable]], size: int, rng: np.random.Generator
    ) -> list[Hashable]:
        p = self.correlation_
        union = dict[Hashable, None]()
        source_weights = np.maximum(self.weights_[: len(earlier)], 1e-12) * [
            len(source) for source in earlier
        ]
        while len(union) < size:
            # Draws that add nothing are skipped over, since they can be nearly all of them.
            remaining = [[element for element in source if element not in union] for source in earlier]
            probabilities = source_weights * (
                1 - (1 - p) ** np.array([len(elements) for elements in remaining])
            )
            source = remaining[rng.choice(len(remaining), p=probabilities / probabilities.sum())]
            draw_count = 0
            while not draw_count:
                draw_count = rng.binomial(len(source), p)
            union |= dict.fromkeys(
                source[i] for i in rng.permutation(len(source))[: min(draw_count, size - len(union))]
            )
        return list(union)


def _compute_loss(p: float, events: _Events, weights: FloatArray) -> float:
    return -float(events.compute_likelihood(p, weights)[0].mean())
