"""Whether the number of edges in a period rises or falls."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.exploration.timeline import Timeline

_MIN_STANDARD_ERRORS = 3
_MIN_RATIO = 1.2


@dataclass(frozen=True)
class ActivityChange(HTMLReprMixin):
    """The result of `compare_activity`.

    Parameters
    ----------
    early_mean, late_mean : float
        The mean number of edges in the first and in the last third of the complete periods.
    early_start, late_start : str
        The label of the first period of each third.
    n_periods : int
        The number of periods in each third.
    direction : {"rises", "falls", "none"}
        The change, if it is past three standard errors and a fifth of the smaller mean.
    """

    early_mean: float
    late_mean: float
    early_start: str
    late_start: str
    n_periods: int
    direction: str

    def to_dict(self) -> dict[str, Any]:
        """Return the fields by name."""
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Return one row, with the fields."""
        return pl.DataFrame([self.to_dict()])


def compare_activity(timeline: Timeline) -> ActivityChange:
    """Compare the number of edges in the first and in the last third of the periods, without the partial ones.

    Parameters
    ----------
    timeline : Timeline
        The result of `build_timeline`.

    Returns
    -------
    ActivityChange

    Raises
    ------
    InputError
        If fewer than two periods are complete.
    """
    periods = np.flatnonzero(~timeline.is_partial)
    if len(periods) < 2:
        raise InputError(f"timeline needs at least 2 complete periods, and has {len(periods)}.")
    n_periods = max(len(periods) // 3, 1)
    thirds = np.stack([periods[:n_periods], periods[-n_periods:]])
    counts = timeline.counts[thirds]
    means = counts.mean(axis=1)
    # The Poisson variance is a lower bound, and the only estimate from a single period.
    variances = np.maximum(counts.var(axis=1) * n_periods / max(n_periods - 1, 1), means)
    error = np.sqrt(variances.sum() / n_periods)
    direction = "none"
    if np.ptp(means) > _MIN_STANDARD_ERRORS * error and means.max() >= _MIN_RATIO * means.min():
        direction = "rises" if means[1] > means[0] else "falls"
    early_start, late_start = (timeline.labels[period] for period in thirds[:, 0])
    return ActivityChange(float(means[0]), float(means[1]), early_start, late_start, n_periods, direction)
