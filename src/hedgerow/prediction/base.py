"""The base class of edge predictors."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np

from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range, counted, listing
from hedgerow.core.estimator import Estimator
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices_by_text, require_indices, to_id_array
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.limits import check_limit
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.temporal import has_timeline, sort_by_time
from hedgerow.core.transforms import take_edges
from hedgerow.prediction.candidate_generation import generate_candidates
from hedgerow.prediction.edge_weights import check_edge_weights
from hedgerow.prediction.history_index import HistoryIndex
from hedgerow.prediction.indexing import build_uniform_edges
from hedgerow.prediction.result import Prediction

type Edges = Hypergraph | Iterable[Iterable[Hashable]]

type Task = Literal["real", "new", "any", "closure"]
"""What a score is for. `Predictor.score_aligned` describes each. The names also seed the ranker's training."""

MAX_TOP_K = 200_000
"""Limit on the ``k`` of `Predictor.top`."""

_MAX_COMPLETION_INCIDENCES = 80_000
"""`Predictor.complete` scores candidates of about this many members in total."""


@dataclass(kw_only=True, eq=False)
class Predictor(Estimator, ABC):
    """Base class of the estimators that score edges by a history. A subclass writes ``_score``, and perhaps ``_fit``.

    Edges of fewer than two members are left out of the history. Times are used if there are at least three
    different ones. Edge weights count as duplicates.

    Parameters
    ----------
    pool_size : int, default=60000
        Maximum number of candidates that `top` ranks.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.
    """

    used_fields: ClassVar[tuple[str, ...]] = ("edge_weights",)
    """The weights and directions that the method uses. `fit` warns about any others in the data."""

    pool_size: int = 60_000
    random_state: RandomStateLike = None

    @property
    def past(self) -> HistoryIndex:
        """The index of the history."""
        self._check_fitted()
        return self._past

    def fit(self, H: Hypergraph) -> Self:
        """Learn from a history.

        Parameters
        ----------
        H : Hypergraph
            The edges so far, with their times if there are any.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If no edge of two or more members has a positive weight, or if a weight exceeds 1e15.
        """
        H.require_edges("Prediction", min_size=2)
        check_range("pool_size", self.pool_size, 100, 5 * MAX_TOP_K)
        check_edge_weights(H)
        with track_stage("Indexing the history"):
            index = self._build_index(sort_by_time(H, 2))
        if index.n_unindexed:
            description = counted(index.n_unindexed, "oldest or largest group")
            logger.info("The %s are too many to count in the co-occurrences.", description)
        with warn_ignored_fields(H, type(self).__name__, self.used_fields):
            return self.fit_index(index)

    def fit_index(self, index: HistoryIndex) -> Self:
        """Learn from a history that another predictor has indexed, which saves indexing it again.

        Parameters
        ----------
        index : HistoryIndex
            The `past` of a fitted predictor with the same ``recency``.

        Returns
        -------
        self
        """
        self._past = index
        self._fit(np.random.default_rng(self.random_state))
        return self

    def align(self, groups: Edges) -> Hypergraph:
        """Express edges in the history's node indices. Nodes that it lacks are numbered after its own.

        Parameters
        ----------
        groups : Hypergraph or iterable of iterables of node ids
            The edges.

        Returns
        -------
        Hypergraph

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        edges = _to_hypergraph(groups)
        history_ids = self.past.H.node_ids
        indices = find_indices_by_text(history_ids, edges.node_ids)
        is_unseen = indices < 0
        indices[is_unseen] = len(history_ids) + np.arange(is_unseen.sum())
        node_ids = to_id_array([*history_ids.tolist(), *edges.node_ids[is_unseen].tolist()])
        return Hypergraph.from_positions(
            edges.indptr, indices[edges.members], node_ids, directions=edges.directions
        )

    def score_aligned(self, edges: Hypergraph, task: Task = "real") -> FloatArray:
        """Score edges that are in the history's node indices, as `align` returns them.

        Parameters
        ----------
        edges : Hypergraph
            The edges.
        task : {"real", "new", "any", "closure"}, default="real"
            What to score: how plausible each is for its size; whether it will occur, among candidates that are all
            new or among any; or whether a future edge will contain it. Only `Ranker` tells these apart.

        Returns
        -------
        ndarray of shape (n_edges,)

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        self._check_fitted()
        return self._score_task(edges, task) if edges.n_edges else np.zeros(0)

    def score(self, candidates: Edges) -> FloatArray:
        """Return a score for each candidate: the higher, the likelier.

        Parameters
        ----------
        candidates : Hypergraph or iterable of iterables of node ids
            The edges to score. Their members may be absent from the history.

        Returns
        -------
        ndarray of shape (n_candidates,)

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        return self.score_aligned(self.align(candidates))

    def predict(self, candidates: Edges) -> Prediction:
        """Return the candidates, in order, with the scores of `score`.

        Parameters
        ----------
        candidates : Hypergraph or iterable of iterables of node ids
            The edges to score. Their members may be absent from the history.

        Returns
        -------
        Prediction

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        edges = self.align(candidates)
        if len(unseen_ids := edges.node_ids[self.past.n_nodes :]):
            logger.info("Not in the data, and scored as newcomers: %s.", listing(unseen_ids.tolist()))
        with track_stage("Scoring"):
            return Prediction(edges, self.score_aligned(edges), self.past)

    def top(self, k: int = 20, *, repeats: bool = False) -> Prediction:
        """Return the likeliest edges that have never occurred.

        Parameters
        ----------
        k : int, default=20
            Maximum number of edges.
        repeats : bool, default=False
            Whether edges of the history compete too.

        Returns
        -------
        Prediction
            The best first.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        LimitError
            If `k` exceeds 200,000.
        """
        check_range("k", k, 1)
        check_limit("groups asked for", k, MAX_TOP_K, "Ask for fewer, or score your own candidates.")
        with track_stage("Ranking candidates"):
            candidates = generate_candidates(self.past, max(self.pool_size, 2 * k), repeats=repeats)
            scores = self.score_aligned(candidates, "any" if repeats else "new")
        if candidates.n_edges < k:
            logger.info("The data suggests only %s.", counted(candidates.n_edges, "candidate"))
        return self._select_best(candidates, scores, k, is_probability=self._has_probabilities())

    def complete(self, members: Iterable[Hashable], k: int = 20) -> Prediction:
        """Return the likeliest edges that consist of `members` and one more node. Edges of the history count too.

        Parameters
        ----------
        members : iterable of node ids
            The members so far.
        k : int, default=20
            Maximum number of edges.

        Returns
        -------
        Prediction
            The best first.

        Raises
        ------
        InputError
            If `members` is empty or names a node that the history lacks, or if `fit` has not been called.
        """
        check_range("k", k, 1)
        index = self.past
        nodes = np.unique(require_indices(index.H.node_ids, members, "node", spelled=True))
        if not len(nodes):
            raise InputError("Name at least one member to complete.", parameter="members")
        return self._complete(nodes, k)

    def __sklearn_is_fitted__(self) -> bool:
        return "_past" in vars(self)

    def _build_index(self, history: Hypergraph) -> HistoryIndex:
        return HistoryIndex(history, timed=has_timeline(history))

    def _fit(self, rng: np.random.Generator) -> None:
        """Learn from `past`."""

    @abstractmethod
    def _score(self, edges: Hypergraph) -> FloatArray:
        """Score at least one edge of node indices."""

    def _score_task(self, edges: Hypergraph, task: Task) -> FloatArray:
        return self._score(edges)

    def _complete(self, nodes: IntArray, k: int) -> Prediction:
        """Score `nodes` with each of their neighbors, and then each of the most frequent nodes."""
        index = self.past
        adjacent_counts = np.bincount(index.gather_neighbors(nodes), minlength=index.n_nodes)
        order: IntArray = np.lexsort((-index.H.degrees, -adjacent_counts))
        candidate_count = max(_MAX_COMPLETION_INCIDENCES // (len(nodes) + 3), k)
        candidates = self._build_completions(nodes, order[~np.isin(order, nodes)][:candidate_count])
        with track_stage("Scoring"):
            return self._select_best(candidates, self.score_aligned(candidates), k)

    def _build_completions(self, nodes: IntArray, added_nodes: IntArray) -> Hypergraph:
        rows = np.column_stack([np.tile(nodes, (len(added_nodes), 1)), added_nodes])
        return build_uniform_edges(rows, self.past.n_nodes)

    def _has_probabilities(self) -> bool:
        """Return whether the scores of `top` are probabilities of occurring."""
        return False

    def _select_best(
        self, edges: Hypergraph, scores: FloatArray, k: int, *, is_probability: bool = False
    ) -> Prediction:
        best = np.argsort(-scores, kind="stable")[:k]
        best_edges = take_edges(edges, best).replace(node_ids=self.past.H.node_ids)
        return Prediction(best_edges, scores[best], self.past, is_probability=is_probability)


def _to_hypergraph(edges: Edges) -> Hypergraph:
    return edges if isinstance(edges, Hypergraph) else Hypergraph.from_edges(edges)
