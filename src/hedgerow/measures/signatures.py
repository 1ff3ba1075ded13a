"""The node features of Hyper NetSimile, and their moments (Agostinelli, Mancastroppa and Barrat, 2025)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.measures.distances import count_second_neighbours
from hedgerow.measures.estimates import BUDGET
from hedgerow.measures.neighbourhoods import neighbour_counts, sum_over_neighbours
from hedgerow.measures.transitivity import hyper_clustering


@declare_used_fields()
def node_features(H: Hypergraph, *, extended: bool = False, budget: float = BUDGET) -> dict[str, FloatArray]:
    """Compute the node features of Hyper NetSimile.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    extended : bool, default=False
        Add `hyper_clustering` and its mean over the neighbours to the seven features.
    budget : float, default=1e10
        The number of steps above which the number of nodes at distance 2 is computed for a sample only.

    Returns
    -------
    dict of str to ndarray
        Each feature by name. All but the degree are 0 for a node without neighbours.

    Raises
    ------
    LimitError
        If the edges are too large, or overlap too much.
    """
    neighbours = neighbour_counts(H)
    sizes = H.sizes[H.owners].astype(np.float64)
    mean_size = safe_divide(np.bincount(H.members, sizes, H.n_nodes), H.degrees)
    variance = safe_divide(np.bincount(H.members, (sizes - mean_size[H.members]) ** 2, H.n_nodes), H.degrees)
    node_values: dict[str, FloatArray] = {
        "neighbours": neighbours.astype(np.float64),
        "degree": H.degrees.astype(np.float64),
    }
    if extended:
        node_values["hyper_clustering"] = hyper_clustering(H)
    neighbour_means = safe_divide(
        sum_over_neighbours(H, np.column_stack(list(node_values.values()))), neighbours[:, None]
    )
    return {
        **node_values,
        "mean_size": np.where(neighbours > 0, mean_size, 0),
        "sd_size": np.sqrt(variance),
        **{
            f"mean_{name}_of_neighbours": neighbour_means[:, column]
            for column, name in enumerate(node_values)
        },
        "second_neighbours": count_second_neighbours(H, budget=budget).stack_rows().astype(np.float64),
    }


@dataclass(frozen=True)
class Signature(HTMLReprMixin):
    """The result of `signature`.

    Parameters
    ----------
    values : ndarray of float
        The moments, ordered by feature.
    exact : bool
        Whether every feature was computed for every node.
    """

    values: FloatArray
    exact: bool

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            ``values``, as a list, and ``exact``.
        """
        return {"values": self.values.tolist(), "exact": self.exact}

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            One column, ``value``.
        """
        return pl.DataFrame({"value": self.values})


@declare_used_fields()
def signature(H: Hypergraph, *, extended: bool = False, budget: float = BUDGET) -> Signature:
    """Compute the median, mean and standard deviation of each of the `node_features`.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    extended : bool, default=False
        Use nine features, and add their bias-corrected skewness and excess kurtosis.
    budget : float, default=1e10
        The number of steps above which the number of nodes at distance 2 is computed for a sample only.

    Returns
    -------
    Signature
        21 values, or 45 if `extended`.

    Raises
    ------
    LimitError
        If the edges are too large, or overlap too much.
    """
    features = node_features(H, extended=extended, budget=budget).values()
    moments = [_compute_moments(values)[: 5 if extended else 3] for values in features]
    return Signature(np.concatenate(moments), all(len(values) == H.n_nodes for values in features))


def _compute_moments(values: FloatArray) -> FloatArray:
    """Return the median, mean, standard deviation, skewness and excess kurtosis; 0 for any that is undefined."""
    # scipy.stats takes longer to import than this measure takes to run, and warns of constant features.
    n = len(values)
    moments = np.zeros(5)
    if n:
        moments[:3] = np.median(values), values.mean(), values.std()
    if moments[2] > 1e-9 and n > 2:
        z = (values - moments[1]) / moments[2]
        moments[3] = np.sqrt(n * (n - 1)) / (n - 2) * np.mean(z**3)
        if n > 3:
            moments[4] = (n - 1) / ((n - 2) * (n - 3)) * ((n + 1) * np.mean(z**4) - 3 * (n - 1))
    return moments
