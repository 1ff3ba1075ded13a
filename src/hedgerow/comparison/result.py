"""The scores of one candidate."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.comparison.memorization import Copying
from hedgerow.measures import Estimate


class Scores(dict[str, float]):
    """One candidate's scores by metric. Lower is closer, except for ``nmi``, ``intersection`` and ``jaccard``.

    Parameters
    ----------
    scores : mapping of str to float
        The value of each metric.
    copying : Copying
        How much of the candidate is copied. A copy wins every score, so read this first.
    real, other : dict
        For each metric, what was compared: a number, or the degrees, sizes, signature, portrait or partition.
    """

    def __init__(
        self, scores: Mapping[str, float], *, copying: Copying, real: dict[str, Any], other: dict[str, Any]
    ) -> None:
        super().__init__(scores)
        self.copying = copying
        self.real = real
        self.other = other

    @property
    def estimates(self) -> list[str]:
        """The metrics that were estimated from a sample, because the exact value would take too long."""
        return [name for name, value in self.items() if isinstance(value, Estimate)]

    def get_values(self, metric: str) -> tuple[float | None, float | None]:
        """Return what a score compares, on each side.

        Parameters
        ----------
        metric : str
            The name of a score.

        Returns
        -------
        real, other : float or None
            The two numbers, or the mean degrees or sizes. None if the score compares something else.
        """
        real, other = self.real.get(metric), self.other.get(metric)
        if metric == "nmi" or not isinstance(real, Real | np.ndarray):
            return None, None
        return float(np.asarray(real).mean()), float(np.asarray(other).mean())

    def to_dict(self) -> dict[str, Any]:
        """Return ``distances``, ``copying`` and ``estimates`` as plain values."""
        distances = {name: float(value) for name, value in self.items()}
        return {"distances": distances, "copying": self.copying.to_dict(), "estimates": self.estimates}

    def to_frame(self) -> pl.DataFrame:
        """Return a frame with the columns ``metric``, ``score`` and ``is_estimate``."""
        rows = [(name, float(value), isinstance(value, Estimate)) for name, value in self.items()]
        return pl.DataFrame(rows, ["metric", "score", "is_estimate"], orient="row")
