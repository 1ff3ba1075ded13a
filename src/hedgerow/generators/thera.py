"""THera: transitive edges from a hierarchy of nodes in small communities."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hedgerow.core.algorithms.edge_hashing import make_node_codes
from hedgerow.core.array_types import FloatArray
from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit.hash_table import create_hash_table
from hedgerow.core.jit.random import create_random_state
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.transforms import clean, filter_nodes
from hedgerow.generators.base import Generator
from hedgerow.generators.kernels.thera import generate_edges
from hedgerow.measures import closure

_PARAMETER_GRID = {
    "p": (0.3, 0.5, 0.65, 0.8, 0.9),
    "community_size": (4, 8, 15, 30),
    "alpha": (2.0, 4.0, 8.0),
}


@dataclass(kw_only=True, eq=False)
class THera(Generator):
    """Transitive hypergraph generator: each node forms edges in its small community, or higher up a hierarchy.

    A sample has its own nodes, and max(m, n − 1) distinct edges, for the data's m distinct edges of size at least 2.
    An edge that is still a duplicate after 100 draws is dropped. Expected O(incidences). Parameters left as None
    are fitted, one after the other on a small grid, to the data's clustering coefficient and degree variation.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the fit and of the samples.
    community_size : int, optional
        Number of nodes in a community.
    p : float, optional
        Probability that an edge starts within a community.
    alpha : float, optional
        How strongly the upper levels are preferred; at least 1.

    Attributes
    ----------
    parameters_ : dict of str to float
        The values of all three parameters.

    References
    ----------
    Kim, Bu, Choe, Yoo and Shin (2023), *How transitive are real-world group interactions?*
    """

    community_size: int | None = None
    p: float | None = None
    alpha: float | None = None

    _has_arrival_order: ClassVar[bool] = True

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        H.require_edges("THera", min_size=2)
        H = clean(H, repeats="drop")
        self.n_nodes_ = H.n_nodes
        self.sizes_ = H.sizes
        fixed = {name: value for name in _PARAMETER_GRID if (value := getattr(self, name)) is not None}
        self.parameters_ = {"p": 0.65, "community_size": 8, "alpha": 4.0} | fixed
        check_range("p", self.parameters_["p"], 0, 1)
        check_range("community_size", self.parameters_["community_size"], 1)
        check_range("alpha", self.parameters_["alpha"], 1)
        free_names = [name for name in _PARAMETER_GRID if name not in fixed]
        real = _compute_fit_statistics(H) if free_names else np.zeros(2)
        for name in free_names:
            trials = [self.parameters_ | {name: value} for value in _PARAMETER_GRID[name]]
            distances = [
                np.abs(_compute_fit_statistics(self._generate_sample(trial, rng)) - real).sum()
                for trial in trials
            ]
            self.parameters_ = trials[int(np.argmin(distances))]

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        return self._generate_sample(self.parameters_, rng)

    def _generate_sample(self, parameters: dict[str, float], rng: np.random.Generator) -> Hypergraph:
        n = self.n_nodes_
        community_size = int(parameters["community_size"])
        capacities = community_size * np.arange(1, int(n ** (1 / 3)) * 2 + 3) ** (
            2 if n < 10**4 else 3 if n < 10**5 else 4
        )
        capacities[0] = 1
        level_starts = np.unique(np.minimum(build_indptr(capacities), n))
        weights = (
            np.diff(level_starts) * float(parameters["alpha"]) ** -np.arange(len(level_starts) - 1.0)
        ).cumsum()
        extra = rng.integers(1, n, size=max(len(self.sizes_) - n + 1, 0))
        creators = np.sort(np.concatenate([np.arange(1, n), extra]))
        levels = np.searchsorted(level_starts, creators, side="right") - 1
        max_sizes = np.minimum(capacities[levels], level_starts[levels + 1])
        edge_counts = create_hash_table(len(creators))
        codes = make_node_codes(n).view(np.int64)
        sizes, members = generate_edges(
            creators, levels, max_sizes, self.sizes_, level_starts, weights, community_size, float(parameters["p"]),
            edge_counts, codes, create_random_state(rng),
        )  # fmt: skip
        sample = Hypergraph.from_positions(build_indptr(sizes[sizes > 0]), members, np.arange(n))
        return filter_nodes(sample, min_degree=1)


def _compute_fit_statistics(H: Hypergraph) -> FloatArray:
    statistics: FloatArray = np.log(
        np.array([closure(H, budget=3e7).clustering, H.degrees.std() / H.degrees.mean()]) + 0.01
    )
    return statistics
