"""Compare measures with their values under the configuration model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.components import components
from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.measures.distributions import assortativity
from hedgerow.measures.estimates import Estimate
from hedgerow.measures.neighbourhoods import egonet_overlapness, repeated_pairs
from hedgerow.measures.overlap import nestedness, repeated_edges
from hedgerow.measures.triads import closure

_MEASURE_BUDGET = 3e8
"""Far below the default budget, since each measure is computed on every sample."""
_SAMPLE_BUDGET_INCIDENCES = 400_000
"""By default, the samples have about this many incidences in total."""


@dataclass(frozen=True)
class Contrast(HTMLReprMixin):
    """A measure on the data, and its distribution over shuffles.

    Parameters
    ----------
    observed : float
        The value on the data.
    chance : float
        The mean over the shuffles.
    sd : float
        The standard deviation over the shuffles.
    samples : int
        The number of shuffles.
    """

    observed: float
    chance: float
    sd: float
    samples: int

    @property
    def estimated(self) -> bool:
        """Whether the observed value comes from a sample."""
        return isinstance(self.observed, Estimate)

    @property
    def verdict(self) -> str:
        """``"more"`` or ``"less"`` than chance, or ``"same"``.

        A difference counts if it is past three standard deviations, 5% of the larger value, and 0.005.
        """
        difference = self.observed - self.chance
        if abs(difference) <= max(3 * self.sd, 0.05 * max(abs(self.observed), abs(self.chance)), 0.005):
            return "same"
        return "more" if difference > 0 else "less"

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            ``observed``, ``chance``, ``chance_sd``, ``verdict`` and ``estimated``.
        """
        return {
            "observed": float(self.observed),
            "chance": self.chance,
            "chance_sd": self.sd,
            "verdict": self.verdict,
            "estimated": self.estimated,
        }

    def to_frame(self) -> pl.DataFrame:
        """Convert to a table.

        Returns
        -------
        polars.DataFrame
            One row, with the values of `to_dict`.
        """
        return pl.DataFrame([self.to_dict()])


@declare_used_fields()
def against_chance(
    H: Hypergraph,
    *,
    samples: int | None = None,
    random_state: RandomStateLike = None,
    n_jobs: int | None = None,
) -> dict[str, Contrast]:
    """Compare structural measures with their distribution under the configuration model.

    The shuffles preserve every degree and size. Expensive measures are estimated.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    samples : int, optional
        The number of shuffles, at least 2. Default: ``400_000 // H.n_incidences``, clipped to [2, 20].
    random_state : int or numpy.random.Generator, optional
        Seed of the shuffles.
    n_jobs : int, optional
        Number of threads. Default: the value set by `hedgerow.workers`.

    Returns
    -------
    dict of str to Contrast
        ``clustering``, ``repeated_pairs``, ``nestedness``, ``repeated_edges``, ``overlap`` (of egonets),
        ``assortativity``, ``components`` and ``largest_component`` (as a fraction of the nodes).

    Raises
    ------
    InputError
        If `samples` is less than 2.

    Examples
    --------
    >>> twins = Hypergraph.from_edges([[i, i + 1] for i in range(0, 200, 2)] * 2)
    >>> against_chance(twins, random_state=0)["repeated_pairs"].verdict
    'more'
    """
    if samples is None:
        samples = int(np.clip(_SAMPLE_BUDGET_INCIDENCES // max(H.n_incidences, 1), 2, 20))
    check_range("samples", samples, 2)
    H = H.replace(
        directions=None
    )  # The shuffled samples have none, so duplicates are compared by members only.
    generators = [None, *np.random.default_rng(random_state).spawn(samples)]
    observed, *shuffled = parallel_map(
        _compute_measures, generators, H, n_jobs=n_jobs, description="Comparing with chance"
    )
    values = {name: [sample[name] for sample in shuffled] for name in observed}
    return {
        name: Contrast(
            observed[name], float(np.mean(values[name])), float(np.std(values[name], ddof=1)), samples
        )
        for name in observed
    }


def _compute_measures(rng: np.random.Generator | None, H: Hypergraph) -> dict[str, float]:
    if rng is not None:
        H = shuffle(H, random_state=rng)
    component_sizes = np.bincount(components(H))
    return {
        "clustering": closure(H, budget=_MEASURE_BUDGET).clustering,
        "repeated_pairs": repeated_pairs(H, budget=_MEASURE_BUDGET),
        "nestedness": nestedness(H, budget=_MEASURE_BUDGET),
        "repeated_edges": repeated_edges(H),
        "overlap": egonet_overlapness(H, budget=_MEASURE_BUDGET),
        "assortativity": assortativity(H),
        "components": len(component_sizes),
        "largest_component": float(component_sizes.max(initial=0) / max(H.n_nodes, 1)),
    }
