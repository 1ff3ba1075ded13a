"""The choice between the network and the best simple scorer, and its calibration."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl
lazy from scipy.optimize import minimize

from hedgerow.core.array_types import BoolArray, FloatArray, IntArray
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.prediction.completion.examples import Examples
from hedgerow.prediction.completion.index import SIMPLE_SCORERS
from hedgerow.prediction.completion.network import Network, compute_probabilities

NETWORK = "network"

_MIN_TRAINING_QUERIES = 200
_MIN_STEPS = 100
_SCHEDULES = frozendict({False: (12, 0.1), True: (40, 2.0)})
"""Without and with times: the queries for each training step, and the weight decay. With times the queries come in
bursts and drift, so the network is regularized more."""

_DEFAULT_SCORER = "walk"
_SIMPLE_CALIBRATION = (1.0, -7.0)
"""Without examples, a simple scorer's probabilities are proportional to its scores."""

_CALIBRATION_PENALTY = 1.0
_RECALL_RANK = 10


@dataclass(frozen=True)
class RecommenderBacktest(HTMLReprMixin):
    """How well a hidden member of held-out edges was recovered. MRR is the mean reciprocal rank, cut at 100.

    Parameters
    ----------
    n_queries : int
        The number of queries. With 0, the data was too small to test, and the figures are empty.
    by_time : bool
        Whether the held-out edges were the latest fifth, and not a random fifth.
    mrr, recall : dict of str to float
        The MRR and the recall at 10 of ``"network"``, if it was trained, and of each simple scorer.
    scorer : str
        The key of the scorer in use: that with the highest MRR.
    """

    n_queries: int
    by_time: bool
    mrr: dict[str, float]
    recall: dict[str, float]
    scorer: str

    @property
    def best_simple_scorer(self) -> str:
        """The key of the simple scorer with the highest MRR."""
        return max(SIMPLE_SCORERS, key=lambda name: self.mrr.get(name, 0))

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each scorer.

        Returns
        -------
        polars.DataFrame
            The columns ``scorer``, ``mrr`` and ``recall_at_10``, by decreasing MRR.
        """
        rows = [(name, mrr, self.recall[name]) for name, mrr in self.mrr.items()]
        schema = {"scorer": pl.String, "mrr": pl.Float64, "recall_at_10": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row").sort("mrr", descending=True, maintain_order=True)

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes.

        Returns
        -------
        dict
        """
        return dict(vars(self))


@dataclass(frozen=True)
class Scorer:
    """The network or a simple scorer, with the slope and the intercept that calibrate its logits."""

    name: str
    network: Network | None
    calibration: tuple[float, float]

    def compute_logits(self, features: FloatArray) -> FloatArray:
        """Return the logits before calibration."""
        if self.network is None:
            return features[..., SIMPLE_SCORERS.index(self.name)]
        return self.network.compute_logits(features)

    def predict_probabilities(self, features: FloatArray, is_valid: BoolArray) -> FloatArray:
        """Return for each candidate the probability that it is the missing member."""
        slope, intercept = self.calibration
        return compute_probabilities(
            slope * self.compute_logits(features).astype(float) + intercept, is_valid
        )


def train_scorer(
    backtest_batches: list[Examples], training_batches: list[Examples], timed: bool, rng: np.random.Generator
) -> tuple[Scorer, RecommenderBacktest]:
    """Train the network, test it beside the simple scorers, and return the best of them, calibrated."""
    if not backtest_batches:
        return Scorer(_DEFAULT_SCORER, None, _SIMPLE_CALIBRATION), RecommenderBacktest(
            0, timed, {}, {}, _DEFAULT_SCORER
        )
    examples = Examples.concatenate(backtest_batches + training_batches)
    backtest_count = sum(len(batch.targets) for batch in backtest_batches)
    held_out = examples.take(slice(backtest_count))
    training = examples.take(slice(backtest_count, None))
    reciprocal_ranks = dict(zip(SIMPLE_SCORERS, held_out.simple_reciprocal_ranks.T, strict=True))
    network = None
    if len(training.targets) >= _MIN_TRAINING_QUERIES:
        queries_per_step, weight_decay = _SCHEDULES[timed]
        step_count = len(training.targets) // queries_per_step + _MIN_STEPS
        network = Network.initialize(training.features, rng)
        network = network.train(
            training.features, training.is_valid, training.targets, step_count, weight_decay, rng
        )
        logits = np.where(held_out.is_valid, network.compute_logits(held_out.features), -np.inf)
        reciprocal_ranks = {NETWORK: _compute_reciprocal_ranks(logits, held_out.targets)} | reciprocal_ranks
    mrr = {name: float(values.mean()) for name, values in reciprocal_ranks.items()}
    recall = {
        name: float(np.mean(values * (_RECALL_RANK + 0.25) > 1)) for name, values in reciprocal_ranks.items()
    }
    name = max(mrr, key=mrr.__getitem__)
    if name == NETWORK:
        # One period is too narrow a sample of a drifting history, so with times every period counts.
        scorer = _calibrate(Scorer(name, network, (1.0, 0.0)), examples if timed else held_out)
    else:
        scorer = _calibrate(Scorer(name, None, _SIMPLE_CALIBRATION), examples)
    return scorer, RecommenderBacktest(backtest_count, timed, mrr, recall, name)


def _compute_reciprocal_ranks(logits: FloatArray, targets: IntArray) -> FloatArray:
    differences = logits - np.where(targets >= 0, logits[np.arange(len(targets)), targets], 0)[:, None]
    ranks = (differences > 0).sum(axis=1) + ((differences == 0).sum(axis=1) + 1) / 2
    return np.where(targets >= 0, 1 / ranks, 0)


def _calibrate(scorer: Scorer, examples: Examples) -> Scorer:
    """Fit the slope and the intercept by maximum likelihood, with a weak pull towards their present values."""
    logits = scorer.compute_logits(examples.features).astype(float)
    is_target = np.arange(logits.shape[1]) == examples.targets[:, None]

    def compute_loss(coefficients: FloatArray) -> tuple[float, FloatArray]:
        probabilities = compute_probabilities(coefficients[0] * logits + coefficients[1], examples.is_valid)
        likelihoods = np.where(
            examples.targets >= 0, (probabilities * is_target).sum(axis=1), 1 - probabilities.sum(axis=1)
        )
        errors = probabilities - is_target
        offsets = coefficients - scorer.calibration
        loss = _CALIBRATION_PENALTY * offsets @ offsets / 2 - np.log(np.maximum(likelihoods, 1e-300)).sum()
        return loss, np.array([(errors * logits).sum(), errors.sum()]) + _CALIBRATION_PENALTY * offsets

    slope, intercept = minimize(
        compute_loss, scorer.calibration, jac=True, bounds=[(0.01, None), (None, None)]
    ).x
    return Scorer(scorer.name, scorer.network, (float(slope), float(intercept)))
