"""The configuration model, as a generator."""

from dataclasses import dataclass

import numpy as np

from hedgerow.core.algorithms.edge_swap_chain import shuffle as shuffle
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.transforms import bare
from hedgerow.generators.base import Generator


@dataclass(kw_only=True, eq=False)
class Shuffle(Generator):
    """The configuration model: preserves every degree and every size, and nothing else.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of the samples.
    steps : int, optional
        Number of steps of the Markov chain. Default: ten per edge.
    labelling : {"stub", "vertex"}, default="stub"
        Whether every list of edges or every hypergraph is equally likely; see `shuffle`.
    detailed : bool, default=False
        Also preserve each node's degree within each size.
    """

    steps: int | None = None
    labelling: str = "stub"
    detailed: bool = False

    def _fit(self, H: Hypergraph, rng: np.random.Generator) -> None:
        self.source_ = bare(H)

    def _sample(self, rng: np.random.Generator) -> Hypergraph:
        return shuffle(
            self.source_, steps=self.steps, labelling=self.labelling, detailed=self.detailed, random_state=rng
        )
