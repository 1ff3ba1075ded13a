"""Whether points with the same label are neighbors on a map."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
lazy import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.runtime.html_repr import HTMLReprMixin


@dataclass(frozen=True)
class NeighborAgreement(HTMLReprMixin):
    """The result of `score_neighbor_agreement`.

    Parameters
    ----------
    accuracy : float
        The fraction of the points whose nearest other point has the same label.
    chance : float
        Its expectation if the labels are permuted.
    n_points : int
        The number of points.
    """

    accuracy: float
    chance: float
    n_points: int

    @property
    def exceeds_chance(self) -> bool:
        """Whether ``accuracy`` is three standard errors and ten percentage points above ``chance``."""
        # Mutual neighbors count twice, which at most doubles the binomial variance.
        error = np.sqrt(2 * self.chance * (1 - self.chance) / self.n_points)
        return bool(self.accuracy - self.chance > max(3 * error, 0.1))

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, and ``exceeds_chance``."""
        return asdict(self) | {"exceeds_chance": self.exceeds_chance}

    def to_frame(self) -> pl.DataFrame:
        """Return one row, with the values of `to_dict`."""
        return pl.DataFrame([self.to_dict()])


def score_neighbor_agreement(positions: ArrayLike, labels: ArrayLike) -> NeighborAgreement:
    """Compute the leave-one-out accuracy of the nearest-neighbor classifier, beside its value by chance.

    Parameters
    ----------
    positions : array-like of shape (n_points, n_dimensions)
        The coordinates, such as the result of `hedgerow.embedding.layout`.
    labels : array-like of shape (n_points,)
        The label of each point.

    Returns
    -------
    NeighborAgreement

    Raises
    ------
    InputError
        If there are fewer than two points, or not one label for each.

    Examples
    --------
    >>> score_neighbor_agreement([[0], [1], [5], [6]], ["a", "a", "b", "b"]).accuracy
    1.0
    """
    points = np.asarray(positions, dtype=np.float64)
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    n_points = len(codes)
    if points.ndim != 2 or len(points) != n_points or n_points < 2:
        raise InputError(
            f"positions needs a row for each of at least 2 labels, not the shape {points.shape} for {n_points:,}."
        )
    first, second = KDTree(points).query(points, k=2)[1].T
    # Among coincident points, a point is not always its own first neighbor.
    neighbors = np.where(first == np.arange(n_points), second, first)
    chance = (counts * (counts - 1)).sum() / (n_points * (n_points - 1))
    return NeighborAgreement(float(np.mean(codes == codes[neighbors])), float(chance), n_points)
