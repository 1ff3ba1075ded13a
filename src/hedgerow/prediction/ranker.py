"""The default predictor: a classifier trained on splits of the history."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import Array, BoolArray, FloatArray, IntArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.runtime.seeds import draw_seed
from hedgerow.core.transforms import bare, drop_repeats, joined, take_edges
from hedgerow.prediction.base import Predictor, Task
from hedgerow.prediction.baselines import compute_resource_allocation
from hedgerow.prediction.candidate_generation import generate_candidates, sample_open_triangles
from hedgerow.prediction.features import FeatureExtractor
from hedgerow.prediction.history_index import HistoryIndex
from hedgerow.prediction.indexing import is_in_sorted
from hedgerow.prediction.learners import BoostedLinearEnsemble, RidgeLogisticRegression
from hedgerow.prediction.negative_sampling import estimate_unseen_nodes, sample_negatives
from hedgerow.prediction.result import Prediction
from hedgerow.prediction.splits import N_FOLDS, make_training_splits
lazy from hedgerow.prediction.recommender import Recommender

_MIN_EXAMPLES = 10
"""With fewer distinct positives or negatives, nothing is trained."""

_MAX_POSITIVES = 6_000
_MAX_NEGATIVES = 30_000

_LIGHT_SUBSAMPLING = 12
"""The light ranker divides both caps by this."""

_MAX_INDEXED_INCIDENCES = 3_000_000
"""Each split indexes the history again, so a large history gets fewer than five splits."""

_SMALL_HISTORY_INCIDENCES = 20_000
"""Below this size, the light ranker can afford three splits instead of one."""

_BLOCK_EDGES = 200_000
"""Candidates whose features are in memory at a time."""


class _Examples(NamedTuple):
    features: FloatArray
    labels: BoolArray
    negative_population: int
    """The number of negatives that those in `features` were sampled from."""


class _TaskModel(NamedTuple):
    predict_log_odds: Callable[[FloatArray], FloatArray]
    log_odds_offset: float
    """Corrects for the subsampling of negatives or, in the ``"real"`` task, balances the classes."""


class _ExampleSettings(NamedTuple):
    task: Task
    timed: bool
    samplers: tuple[str, ...]
    pool_size: int
    max_positives: int
    max_negatives: int


@dataclass(kw_only=True, eq=False)
class Ranker(Predictor):
    """A learned ranker over co-occurrence, degree, common neighbours and similar earlier edges, plain and recent.

    It holds out the end of the history at several cuts (without times, a random fifth), computes the features of
    candidates from what came before, and learns which of them occurred. Each task has its own classifier, which is
    trained on first use:

    - `top` trains on the candidate pool itself. Its score is the probability that an edge occurs, exactly, while
      the data grows by another quarter.
    - `score` trains on real edges against negatives of the same size. Its score, from 0 to 1, compares candidates
      with one another, and is not the probability of occurring.
    - `complete` fits a `Recommender`. Its score is the probability that the added node is the missing member.

    Indexing costs O(incidences) and a sort; the cost of training is bounded.

    Parameters
    ----------
    light : bool, default=False
        Whether to use fewer splits and only the linear model, for a first look in a fraction of the time.
    fakes : tuple of {"uniform", "degree", "half", "motif", "swap"}, optional
        The negative samplers that `score` trains on: one negative from each entry for every positive.
    pool_size : int, default=60000
        Maximum number of candidates that `top` ranks.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    learned_ : bool
        Becomes False if a task has fewer than ten examples. Its score is then resource allocation, scaled below 1.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["a", "b"], ["b", "c"], ["a", "c"], ["c", "d"]] * 2)
    >>> Ranker(random_state=0).fit(H).top(1).groups.to_edges()
    [['a', 'b', 'c']]
    """

    light: bool = False
    fakes: tuple[str, ...] = ("degree", "degree", "half", "half", "half", "uniform", "swap")

    def _fit(self, rng: np.random.Generator) -> None:
        self._seed = draw_seed(rng, bits=63)
        # An integer is passed on, so that `complete` agrees with a Recommender of the same seed.
        self._recommender_seed = self.random_state if isinstance(self.random_state, int) else self._seed
        self._extractor: FeatureExtractor | None = None
        self._models: dict[Task, _TaskModel | None] = {}
        self._recommender: Recommender | None = None
        self.learned_ = True

    def _score(self, edges: Hypergraph) -> FloatArray:
        return self._score_task(edges, "real")

    def _score_task(self, edges: Hypergraph, task: Task) -> FloatArray:
        if task not in self._models:
            self._models[task] = self._train_task(task)
        if (model := self._models[task]) is None:
            scores = compute_resource_allocation(self.past, edges)
            scores = scores / (1 + scores)
        else:
            extractor = self._extractor = self._extractor or FeatureExtractor(self.past)
            blocks = np.array_split(np.arange(edges.n_edges), edges.n_edges // _BLOCK_EDGES + 1)
            log_odds = [
                model.predict_log_odds(extractor.transform(take_edges(edges, block))) for block in blocks
            ]
            scores = expit(np.concatenate(log_odds) + model.log_odds_offset)
        return np.where(edges.sizes > 1, scores, 0.0)

    def _complete(self, nodes: IntArray, k: int) -> Prediction:
        H = self.past.H
        self._recommender = self._recommender or Recommender(random_state=self._recommender_seed).fit(H)
        best = self._recommender.recommend([H.node_ids[nodes].tolist()], k)
        return self._select_best(self._build_completions(nodes, best.nodes), best.probabilities, k)

    def _has_probabilities(self) -> bool:
        return self.learned_

    def _count_splits(self, task: Task) -> int:
        H = self.past.H
        if self.light:
            return 3 if H.n_incidences < _SMALL_HISTORY_INCIDENCES else 1
        if task == "real" and not self.past.timed and H.n_edges < _MAX_POSITIVES:
            # Repeated cross-validation, with new negatives each time, gives a small history more examples.
            return 3 * N_FOLDS
        return int(np.clip(_MAX_INDEXED_INCIDENCES // H.n_incidences, 1, N_FOLDS))

    def _train_task(self, task: Task) -> _TaskModel | None:
        H = self.past.H
        rng = np.random.default_rng([self._seed, *task.encode()])
        split_count = self._count_splits(task)
        splits = make_training_splits(H, split_count, rng)
        divisor = max(len(splits), 1) * (_LIGHT_SUBSAMPLING if self.light else 1)
        settings = _ExampleSettings(
            task,
            self.past.timed,
            self.fakes,
            self.pool_size,
            _MAX_POSITIVES // divisor,
            _MAX_NEGATIVES // divisor,
        )
        jobs = zip(splits, rng.spawn(len(splits)), strict=True)
        batches = parallel_map(_build_examples, jobs, H, settings, description="Rehearsing on the history")
        y = np.concatenate([np.zeros(0, bool), *(batch.labels for batch in batches)])
        # Each repetition of the cross-validation sees the same positives again.
        if min(y.sum(), (~y).sum()) < _MIN_EXAMPLES * max(split_count // N_FOLDS, 1):
            logger.info(
                "The history has too few examples to learn from, so scores are by resource allocation."
            )
            self.learned_ = False
            return None
        X = np.concatenate([batch.features for batch in batches])
        with track_stage("Learning"):
            classifier = RidgeLogisticRegression(X, y) if self.light else BoostedLinearEnsemble(X, y, rng)
        target_negatives = y.sum() if task == "real" else sum(batch.negative_population for batch in batches)
        return _TaskModel(classifier, float(np.log((~y).sum() / target_negatives)))


def _build_examples(
    job: tuple[tuple[BoolArray, BoolArray], np.random.Generator], H: Hypergraph, settings: _ExampleSettings
) -> _Examples:
    (is_history, is_future), rng = job
    index = HistoryIndex(take_edges(H, is_history), timed=settings.timed)
    future = drop_repeats(take_edges(bare(H), is_future))
    future_hashes = np.sort(hash_edges(future))
    if settings.task == "real":
        edges, labels = _sample_contrastive_examples(index, future, future_hashes, settings, rng)
        return _Examples(FeatureExtractor(index).transform(edges), labels, int((~labels).sum()))
    if settings.task == "closure":
        candidates = sample_open_triangles(index, settings.max_negatives // 2, rng)
        labels = HistoryIndex(future, timed=False).is_contained(candidates)
    else:
        candidates = generate_candidates(index, settings.pool_size, repeats=settings.task == "any")
        labels = is_in_sorted(future_hashes, hash_edges(candidates))
    negatives = np.flatnonzero(~labels)
    sample = np.append(np.flatnonzero(labels), rng.permutation(negatives)[: settings.max_negatives])
    return _Examples(
        FeatureExtractor(index).transform(take_edges(candidates, sample)), labels[sample], len(negatives)
    )


def _sample_contrastive_examples(
    index: HistoryIndex,
    future: Hypergraph,
    future_hashes: Array,
    settings: _ExampleSettings,
    rng: np.random.Generator,
) -> tuple[Hypergraph, BoolArray]:
    """Return edges of `future` followed by their negatives, and which are the former."""
    max_count = settings.max_positives
    is_new = index.is_new(future)
    new_edges = rng.permutation(np.flatnonzero(is_new))[:max_count]
    # Repeated edges are easy to classify, so they get an eighth of the quota.
    repeated_edges = rng.permutation(np.flatnonzero(~is_new))[: max(max_count // 8, 1)]
    sample = np.append(new_edges, repeated_edges)
    max_incidences = max(20 * max_count, future.sizes.max())
    positives = take_edges(future, sample[np.cumsum(future.sizes[sample]) <= max_incidences])
    n_unseen_nodes = estimate_unseen_nodes(index.H)
    negatives = [
        sample_negatives(
            index, positives, sampler, rng, excluded_hashes=future_hashes, n_unseen_nodes=n_unseen_nodes
        )[0]
        for sampler in settings.samplers
    ]
    edges = joined([positives, *negatives])
    return edges, np.arange(edges.n_edges) < positives.n_edges
