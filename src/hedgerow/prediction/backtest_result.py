"""The result of `evaluate`."""

from dataclasses import asdict, dataclass, fields
from typing import Any

lazy import polars as pl

from hedgerow.core.runtime.html_repr import HTMLReprMixin


@dataclass(frozen=True)
class BacktestMetric:
    """One metric of a back-test, beside the best value that any baseline reached.

    Parameters
    ----------
    test : {"top", "new", "repeated", "closure"}
        The test.
    negatives : str
        The negative sampler of a ``"new"`` or ``"repeated"`` test, else empty.
    metric : str
        The metric's name.
    value, classic, chance : float
        Its value for the predictor, for the best baseline, and for a random order.
    classic_name : str
        The name of that baseline.
    count : int
        The number of positive examples.
    """

    test: str
    negatives: str
    metric: str
    value: float
    classic: float
    classic_name: str
    chance: float
    count: int


@dataclass(frozen=True)
class Backtest(HTMLReprMixin):
    """How well a predictor that saw part of the edges predicted the rest.

    Parameters
    ----------
    by_time : bool
        Whether the future was the latest edges, or else a random subset.
    n_history, n_future : int
        The edges on each side, duplicates included.
    repeat_share : float
        The fraction of the future's edges that the history contained.
    n_new : int
        The number of distinct new edges in the future.
    pool_recall : float
        The fraction of those that were among the candidates.
    figures : list
        The metrics, each with the fields ``test``, ``negatives``, ``metric``, ``value``, ``classic`` and
        ``classic_name`` (the best baseline), ``chance`` (a random order) and ``count`` (the positives).
    k : int, default=0
        The length of the list in the ``"top"`` test: the ``k`` of `evaluate`, or the number of candidates if fewer.
    """

    by_time: bool
    n_history: int
    n_future: int
    repeat_share: float
    n_new: int
    pool_recall: float
    figures: list[BacktestMetric]
    k: int = 0

    def figure(self, test: str, metric: str, negatives: str = "") -> BacktestMetric | None:
        """Return one of `figures`, such as ``figure("new", "auc", "degree")``.

        Parameters
        ----------
        test : {"top", "new", "repeated", "closure"}
            The test.
        metric : str
            ``"auc"``, ``"average precision"``, ``f"precision@{k}"`` or ``f"contained@{k}"``.
        negatives : str, default=""
            The negative sampler of a ``"new"`` or ``"repeated"`` test.

        Returns
        -------
        BacktestMetric or None
            None if the data had no examples for it.
        """
        figures = {(figure.test, figure.metric, figure.negatives): figure for figure in self.figures}
        return figures.get((test, metric, negatives))

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each metric.

        Returns
        -------
        polars.DataFrame
            A column for each field of `figures`.
        """
        names = [field.name for field in fields(BacktestMetric)]
        return pl.DataFrame({name: [getattr(figure, name) for figure in self.figures] for name in names})

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow predict`` prints as JSON for a back-test.

        Returns
        -------
        dict
            Every field but `k`, which the names of the metrics hold.
        """
        return {name: value for name, value in asdict(self).items() if name != "k"}
