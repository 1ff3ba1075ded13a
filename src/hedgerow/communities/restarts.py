"""The stability of each node's cluster across restarts."""

from dataclasses import replace

import numpy as np

from hedgerow.communities.blockmodel import BlockModel
from hedgerow.communities.labels import build_contingency_table
from hedgerow.communities.spectral import Spectral
from hedgerow.core.array_types import FloatArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import is_nested_method
from hedgerow.core.runtime.parallel import parallel_map


def stability(
    H: Hypergraph, model: BlockModel | Spectral, *, n_restarts: int = 10, random_state: RandomStateLike = None
) -> FloatArray:
    """Refit a model from other seeds, and measure how well each node's cluster is reproduced.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph to which `model` was fitted.
    model : BlockModel or Spectral
        The fitted model. It is not modified.
    n_restarts : int, default=10
        The number of additional fits.
    random_state : int or numpy.random.Generator, optional
        Seed of the restarts.

    Returns
    -------
    ndarray of shape (n_nodes,)
        The mean Jaccard index of the node's cluster in `model` and its cluster in a restart.

    Raises
    ------
    InputError
        If `n_restarts` is less than 1, or `model` is not fitted to `H`.

    Examples
    --------
    >>> H = Hypergraph.from_edges([[1, 2, 3], [4, 5]])
    >>> stability(H, BlockModel(random_state=0).fit(H), n_restarts=2).tolist()
    [1.0, 1.0, 1.0, 1.0, 1.0]
    """
    check_range("n_restarts", n_restarts, 1)
    if len(model.labels_) != H.n_nodes:
        raise InputError(
            f"model was fitted to {len(model.labels_):,} nodes, but H has {H.n_nodes:,}. Call fit(H) first."
        )
    generators = np.random.default_rng(random_state).spawn(n_restarts)
    scores: FloatArray = np.mean(
        parallel_map(_score_restart, generators, H, model, description="Restarting"), axis=0
    )
    return scores


def _score_restart(rng: np.random.Generator, H: Hypergraph, model: BlockModel | Spectral) -> FloatArray:
    first = model.labels_
    with is_nested_method.set(True):  # The first fit has given the warnings.
        second = replace(model, random_state=rng, test_structure=False).fit_predict(H)
    intersections = build_contingency_table(first, second)[first, second]
    unions = np.bincount(first)[first] + np.bincount(second)[second] - intersections
    jaccard_indices: FloatArray = intersections / unions
    return jaccard_indices
