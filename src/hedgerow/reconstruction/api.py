"""The entry point of reconstruction."""

from typing import Any

import numpy as np

from hedgerow.core.array_types import RandomStateLike
from hedgerow.core.errors import InputError, check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.transforms import drop_repeats, take_edges
from hedgerow.reconstruction.annealing import check_effort, minimize_description_length
from hedgerow.reconstruction.inputs import as_pairs
from hedgerow.reconstruction.methods import METHODS
from hedgerow.reconstruction.model import compute_cover_bits
from hedgerow.reconstruction.pairs import Pairs
from hedgerow.reconstruction.peeling import has_ambiguous_cliques
from hedgerow.reconstruction.posterior import sample_posterior
from hedgerow.reconstruction.result import Reconstruction

MIN_EXAMPLES = 20
"""With fewer distinct edges to learn from, ``method="auto"`` ignores the examples."""

_BASELINE_EFFORT = 0.05
"""Effort of the search that supplies ``bits_shortest`` beside another method."""


def reconstruct(
    graph: Any,
    *,
    method: str = "auto",
    examples: Any = None,
    uncertainty: bool = False,
    effort: float = 1.0,
    random_state: RandomStateLike = 0,
) -> Reconstruction:
    """Infer the hypergraph whose clique projection is a given graph.

    Time grows with the number of triangles, and memory with the number of pairs.

    Parameters
    ----------
    graph : object
        Pairs, a sparse matrix, a NetworkX or igraph graph, or anything else that `as_pairs` accepts.
    method : {"auto", "shortest", "weights", "examples", "cliques", "pairs"}, default="auto"
        ``"shortest"`` minimizes `description_length`; ``"weights"`` treats the weights as counts of edges;
        ``"examples"`` learns from `examples`; ``"cliques"`` and ``"pairs"`` are the baselines. ``"auto"`` uses
        examples if there are any, else counts if there are any, else the shortest description.
    examples : Hypergraph or iterable of iterables, optional
        Known edges from a similar source.
    uncertainty : bool, default=False
        Whether to sample the posterior of the method ``"shortest"``, for the probability of each edge.
    effort : float, default=1.0
        A multiplier, from 0.01 to 10,000, of the work of the search and of the sampler.
    random_state : int or numpy.random.Generator, default=0
        The seed.

    Returns
    -------
    Reconstruction

    Raises
    ------
    InputError
        If `graph` is invalid, or `method`, `examples` and `uncertainty` are incompatible.
    LimitError
        If the graph is too large for the method.

    References
    ----------
    Young, Petri and Peixoto (2021), *Hypergraph reconstruction from network data*.

    Examples
    --------
    >>> reconstruct([(0, 1), (0, 2), (1, 2), (2, 3)]).hypergraph.to_edges()
    [[0, 1, 2], [2, 3]]
    """
    check_choice("method", method, ["auto", *METHODS])
    check_effort(effort)
    pairs = as_pairs(graph)
    rng = np.random.default_rng(random_state)
    for note in pairs.notes:
        logger.info(note)
    if examples is not None and not isinstance(examples, Hypergraph):
        examples = Hypergraph.from_edges(examples)
    method = _resolve_method(method, pairs, examples, uncertainty)
    with track_stage("Counting cliques"):
        cliques = pairs.census
    method_kwargs: dict[str, Any] = {"shortest": {"effort": effort}, "examples": {"examples": examples}}
    H = METHODS[method](pairs, rng, **method_kwargs.get(method, {})) if pairs.n_pairs else pairs.as_groups()
    H = pairs.union(take_edges(H, np.argsort(-H.sizes, kind="stable")))
    shortest = H if method == "shortest" else minimize_description_length(pairs, rng, effort=_BASELINE_EFFORT)
    max_size = cliques.get_max_size(H, shortest)
    if not cliques.is_proven:
        logger.info(
            "The largest clique found has %d nodes. A larger one would add a few bits to every length.",
            max_size,
        )
    if method == "shortest" and has_ambiguous_cliques(pairs):
        logger.info(
            "The cliques overlap heavily. In such a graph the true groups are often smaller than those found."
        )
    bits = compute_cover_bits(pairs, np.bincount(H.sizes), max_size)
    posterior = sample_posterior(pairs, H, rng, effort=effort) if uncertainty else None
    return Reconstruction(
        hypergraph=H if posterior is None else posterior.annotate(H),
        method=method,
        bits=bits,
        bits_pairs=compute_cover_bits(pairs, np.array([0, 0, pairs.n_pairs]), max_size),
        bits_cliques=None
        if cliques.by_size is None
        else compute_cover_bits(pairs, cliques.by_size, max_size),
        bits_shortest=min(bits, compute_cover_bits(pairs, np.bincount(shortest.sizes), max_size)),
        pairs=pairs,
        uncertainty=posterior,
    )


def _resolve_method(method: str, pairs: Pairs, examples: Hypergraph | None, uncertainty: bool) -> str:
    if uncertainty and (examples is not None or method not in ("auto", "shortest")):
        raise InputError(
            t"{Argument('uncertainty', True)} requires the method 'shortest'. "
            t"Leave out {Argument('examples')} and {Argument('method')}."
        )
    if method != "auto":
        if (method == "examples") != (examples is not None):
            raise InputError(
                t"The method 'examples' needs {Argument('examples')}, and no other takes them. "
                t"Leave out {Argument('method')}."
            )
        return method
    if examples is not None:
        if np.count_nonzero(drop_repeats(examples).sizes > 1) >= MIN_EXAMPLES:
            return "examples"
        logger.warning(
            "The examples were not used: learning needs %d distinct groups of two or more.", MIN_EXAMPLES
        )
    if pairs.counts is not None and uncertainty:
        logger.info("The weights were not used: the posterior is that of the graph without them.")
    return "shortest" if pairs.counts is None or uncertainty else "weights"
