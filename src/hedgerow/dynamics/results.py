"""The results of simulations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import Array, FloatArray, IntArray
from hedgerow.core.runtime.html_repr import HTMLReprMixin

MAJOR_OUTBREAK_FRACTION = 0.1


@dataclass(frozen=True, eq=False)
class Epidemic(HTMLReprMixin):
    """Runs of a contagion.

    Parameters
    ----------
    model : {"sir", "sis"}
        Whether recovery gives immunity.
    trajectories : tuple of ndarray
        For each run, rows of (time, infected count, recovered count). A state holds until the next row.
    final_sizes : ndarray of shape (n_runs,)
        The number of nodes that each run ever infected, the initial ones included.
    infection_probabilities : ndarray of shape (n_nodes,)
        The fraction of the runs that infected each node.
    projection : Epidemic or None
        The baseline: the same process on the clique projection, in which every infected member of an edge infects
        the others independently, at the edge's rate. It has the same initial nodes.
    """

    model: str
    trajectories: tuple[FloatArray, ...]
    final_sizes: IntArray
    infection_probabilities: FloatArray
    projection: Epidemic | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the means over the runs. A major outbreak infects over a tenth of the nodes."""
        node_count = len(self.infection_probabilities)
        return {
            "model": self.model,
            "runs": len(self.trajectories),
            "nodes": node_count,
            "mean_final_size": float(self.final_sizes.mean()),
            "major_outbreak_fraction": float(
                np.mean(self.final_sizes > MAJOR_OUTBREAK_FRACTION * node_count)
            ),
            "mean_peak_infected": float(np.mean([rows[:, 1].max() for rows in self.trajectories])),
            "mean_last_infected": float(np.mean([rows[-1, 1] for rows in self.trajectories])),
            "projection": self.projection and self.projection.to_dict(),
        }

    def to_frame(self) -> pl.DataFrame:
        """Return the columns ``run``, ``time``, ``susceptible``, ``infected`` and, for SIR, ``recovered``."""
        rows = np.concatenate(self.trajectories)
        infected, recovered = rows[:, 1:].astype(np.int64).T
        columns: dict[str, Array] = {
            "run": np.repeat(np.arange(len(self.trajectories)), list(map(len, self.trajectories))),
            "time": rows[:, 0],
            "susceptible": len(self.infection_probabilities) - infected - recovered,
            "infected": infected,
        }
        return pl.DataFrame(columns | {"recovered": recovered} if self.model == "sir" else columns)


@dataclass(frozen=True, eq=False)
class Synchronization(HTMLReprMixin):
    """Runs of the Kuramoto model.

    Parameters
    ----------
    times : ndarray of shape (n_steps + 1,)
        The time of each step.
    order_parameters : ndarray of shape (n_runs, n_steps + 1)
        The length of the mean of exp(iθ): 1 if all phases are equal, and about 1/√n_nodes if they are random.
    phases : ndarray of shape (n_runs, n_nodes)
        The final phases, in [0, 2π).
    projection : Synchronization or None
        The baseline: pairwise coupling on the clique projection, with the same linearization at synchrony and the
        same frequencies and initial phases.
    """

    times: FloatArray
    order_parameters: FloatArray
    phases: FloatArray
    projection: Synchronization | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the counts, and the mean order parameter over the last tenth of the time."""
        return {
            "model": "kuramoto",
            "runs": len(self.phases),
            "nodes": self.phases.shape[1],
            "order_parameter": float(self.order_parameters[:, 9 * len(self.times) // 10 :].mean()),
            "projection": self.projection and self.projection.to_dict(),
        }

    def to_frame(self) -> pl.DataFrame:
        """Return the columns ``run``, ``time`` and ``order_parameter``."""
        runs, steps = np.indices(self.order_parameters.shape).reshape(2, -1)
        return pl.DataFrame(
            {"run": runs, "time": self.times[steps], "order_parameter": self.order_parameters.ravel()}
        )
