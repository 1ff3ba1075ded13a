"""The back-test: predict the end of the data from its start, beside the baselines."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hedgerow.core.algorithms.edge_hashing import hash_edges
from hedgerow.core.array_types import BoolArray, FloatArray, RandomStateLike
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.runtime.progress import track_items, track_stage
from hedgerow.core.temporal import has_timeline, sort_by_time
from hedgerow.core.transforms import drop_repeats, joined, take_edges
from hedgerow.prediction.backtest_result import Backtest, BacktestMetric
from hedgerow.prediction.base import Predictor, Task
from hedgerow.prediction.candidate_generation import generate_candidates, sample_open_triangles
from hedgerow.prediction.history_index import DECAY_SCALES, HistoryIndex
from hedgerow.prediction.indexing import is_in_sorted
from hedgerow.prediction.methods import METHODS
from hedgerow.prediction.metrics import compute_auc, compute_average_precision, compute_precision_at_k
from hedgerow.prediction.negative_sampling import SAMPLERS, sample_negatives
from hedgerow.prediction.ranker import Ranker
from hedgerow.prediction.splits import HISTORY_FRACTION, split

BASELINES = tuple(name for name in METHODS if name not in ("ranker", "copy", "nhp"))

_RECENCY_BASELINES = ("repeats", "harmonic", "geometric", "arithmetic", "resource-allocation")
"""With times, these also take part with time-decayed counts."""

_COSTLY_BASELINES = ("katz", "pagerank", "blockmodel")

_MAX_COSTLY_NODES = 2_000
"""With more nodes, the costly baselines would take longer than the rest of the back-test."""

_MAX_POSITIVES = 2_000
"""Future edges in each test against negatives. The standard error of an AUC is then below 0.01."""

_MAX_TRIANGLES = 30_000


@dataclass(frozen=True)
class _Comparison:
    """The scores of the predictor and of each baseline on one set of examples."""

    test: str
    sampler: str
    model_scores: FloatArray
    baseline_scores: dict[str, FloatArray]

    def compute_metric(
        self, name: str, metric: Callable[[FloatArray, BoolArray], float], is_positive: BoolArray
    ) -> BacktestMetric:
        values = {baseline: metric(scores, is_positive) for baseline, scores in self.baseline_scores.items()}
        random_value = metric(np.zeros(len(is_positive)), is_positive)
        best = max(values, key=values.__getitem__, default="chance")
        return BacktestMetric(
            test=self.test,
            negatives=self.sampler,
            metric=name,
            value=metric(self.model_scores, is_positive),
            classic=values.get(best, random_value),
            classic_name=best,
            chance=random_value,
            count=int(is_positive.sum()),
        )


class _Backtester:
    """The tests of a fitted predictor and its baselines on the distinct edges `future`."""

    def __init__(self, model: Predictor, baselines: dict[str, Predictor], future: Hypergraph) -> None:
        self.model = model
        self.baselines = baselines
        self.future = future
        self.future_hashes = np.sort(hash_edges(future))
        self.future_index = HistoryIndex(future, timed=False)

    def measure_top(self, candidates: Hypergraph, is_hit: BoolArray, k: int) -> Iterator[BacktestMetric]:
        comparison = self._score_edges("top", candidates, task="new")
        for length in sorted({min(10, k), k}):
            yield comparison.compute_metric(
                f"precision@{length}", partial(compute_precision_at_k, k=length), is_hit
            )
        is_contained = self.future_index.is_contained(candidates)
        yield comparison.compute_metric(f"contained@{k}", partial(compute_precision_at_k, k=k), is_contained)

    def measure_against_negatives(
        self, test: str, positives: Hypergraph, samplers: Sequence[str], rng: np.random.Generator
    ) -> Iterator[BacktestMetric]:
        for sampler in track_items(
            samplers if positives.n_edges else (), f"Testing {test} groups against fakes"
        ):
            negatives, sources = sample_negatives(
                self.model.past, positives, sampler, rng, excluded_hashes=self.future_hashes
            )
            if len(sources):
                edges = joined([take_edges(positives, sources), negatives])
                comparison = self._score_edges(test, edges, sampler=sampler)
                is_positive = np.arange(edges.n_edges) < len(sources)
                yield comparison.compute_metric("auc", compute_auc, is_positive)
                yield comparison.compute_metric("average precision", compute_average_precision, is_positive)

    def measure_closure(self, rng: np.random.Generator) -> Iterator[BacktestMetric]:
        triangles = sample_open_triangles(self.model.past, _MAX_TRIANGLES, rng)
        is_closed = self.future_index.is_contained(triangles)
        if 0 < is_closed.sum() < triangles.n_edges:
            comparison = self._score_edges("closure", triangles, task="closure")
            yield comparison.compute_metric("average precision", compute_average_precision, is_closed)

    def _score_edges(
        self, test: str, edges: Hypergraph, *, task: Task = "real", sampler: str = ""
    ) -> _Comparison:
        model_scores = self.model.score_aligned(edges, task)
        baseline_scores = {
            name: baseline.score_aligned(edges, task) for name, baseline in self.baselines.items()
        }
        return _Comparison(test, sampler, model_scores, baseline_scores)


def evaluate(
    H: Hypergraph,
    predictor: Predictor | None = None,
    *,
    history: float = HISTORY_FRACTION,
    k: int = 100,
    kinds: Sequence[str] = tuple(SAMPLERS),
    closure: bool = True,
    controls: Sequence[str] = BASELINES,
    random_state: RandomStateLike = None,
) -> Backtest:
    """Fit a copy of a predictor to the first part of `H`, and test it on the rest.

    - *Top*: of the best 10 and `k` new edges, the fraction that then occurs exactly, or within a larger edge.
    - *Against negatives*: AUC and average precision on up to 2,000 distinct future edges of known nodes, new and
      repeated ones separately.
    - *Closure*: among up to 30,000 open triangles, the average precision on those that a future edge contains.

    The best baseline is selected for each metric in hindsight, which favours the baselines.

    Parameters
    ----------
    H : Hypergraph
        The edges, with their times if there are any. Without times the split is random.
    predictor : Predictor, optional
        Default: `Ranker`.
    history : float, default=0.8
        The fraction of the edges to fit to.
    k : int, default=100
        The length of the list in the top test.
    kinds : sequence of {"uniform", "degree", "half", "motif", "swap"}, optional
        The negative samplers. Default: all.
    closure : bool, default=True
        Whether to run the closure test.
    controls : sequence of str, optional
        The baselines, by their names in `METHODS`. Default: all. With times, their time-decayed variants take part
        too. ``katz``, ``pagerank`` and ``blockmodel`` are skipped above 2,000 nodes.
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Returns
    -------
    Backtest

    Raises
    ------
    InputError
        If `H` has fewer than two edges of two or more members, or if a parameter is out of range.
    """
    check_range("k", k, 1)
    H.require_edges("A back-test", min_size=2)
    split_rng, fit_rng, negative_rng, sample_rng = np.random.default_rng(random_state).spawn(4)
    train, test = split(H, history=history, random_state=split_rng)
    model = Ranker(random_state=fit_rng) if predictor is None else dataclasses.replace(predictor)
    index = model.fit(train).past
    test = model.align(test).replace(directions=None)
    future = drop_repeats(test)
    tester = _Backtester(model, dict(_fit_baselines(index, controls, fit_rng)), future)

    with track_stage("Testing the top of the list"):
        candidates = generate_candidates(index, max(model.pool_size, 2 * k))
        is_hit = is_in_sorted(tester.future_hashes, hash_edges(candidates))
        k = min(k, candidates.n_edges)
        metrics = list(tester.measure_top(candidates, is_hit, k)) if k else []
    is_new = index.is_new(future)
    has_known_nodes = np.bincount(future.owners, future.members >= index.n_nodes, future.n_edges) == 0
    for name, is_eligible in (("new", is_new & has_known_nodes), ("repeated", ~is_new)):
        sample = np.sort(sample_rng.permutation(np.flatnonzero(is_eligible))[:_MAX_POSITIVES])
        metrics += tester.measure_against_negatives(name, take_edges(future, sample), kinds, negative_rng)
    if closure:
        with track_stage("Testing closure"):
            metrics += tester.measure_closure(sample_rng)
    return Backtest(
        by_time=H.times is not None and has_timeline(sort_by_time(H, 2)),
        n_history=train.n_edges,
        n_future=test.n_edges,
        repeat_share=float(1 - index.is_new(test).mean()),
        n_new=int(is_new.sum()),
        pool_recall=int(is_hit.sum()) / max(int(is_new.sum()), 1),
        figures=metrics,
        k=k,
    )


def _fit_baselines(
    index: HistoryIndex, names: Sequence[str], rng: np.random.Generator
) -> Iterator[tuple[str, Predictor]]:
    for name in names:
        if name in _COSTLY_BASELINES and index.n_nodes > _MAX_COSTLY_NODES:
            continue
        yield name, METHODS[name](recency=None, random_state=rng).fit_index(index)
        if index.timed and name in _RECENCY_BASELINES:
            yield f"{name}, recent", METHODS[name](recency=DECAY_SCALES[-1]).fit_index(index)
