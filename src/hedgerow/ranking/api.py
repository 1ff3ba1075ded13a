"""Any ranking method by its name, on nodes or on edges."""

import inspect
from collections.abc import Hashable, Iterable
from typing import Any

from hedgerow.core.array_types import Array, RandomStateLike
from hedgerow.core.errors import check_applies
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.messages import Argument
from hedgerow.core.transforms import dual
from hedgerow.ranking.methods import METHODS, USED_FIELDS
from hedgerow.ranking.nonlinear import node_edge_scores

_DUAL_FIELDS = frozendict(edge_weights="node_weights", node_weights="edge_weights")


def rank(
    H: Hypergraph,
    *,
    method: str = METHODS.default,
    edges: bool = False,
    random_state: RandomStateLike = 0,
    damping: float | None = None,
    sources: Iterable[Hashable] | None = None,
    s: int | None = None,
    n_sources: int | None = None,
    preset: str | None = None,
    weighting: str | None = None,
    q: float | None = None,
    p: float | None = None,
    max_iter: int | None = None,
    tol: float | None = None,
) -> Array:
    """Score the nodes, or the edges, with any ranking method.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. A warning names any weights or directions that the method ignores.
    method : str, default="pagerank"
        A key of `METHODS`.
    edges : bool, default=False
        Rank the edges, as the nodes of the dual, in which node and edge weights exchange roles. ``"node-edge"``
        scores them directly.
    random_state : int or numpy.random.Generator, default=0
        Seed of the methods that sample.
    damping : float, optional
        See `pagerank`. Here and below, the default is the method's own.
    sources : iterable of node ids, optional
        See `pagerank`.
    s : int, optional
        See `s_betweenness` and `hypercore_numbers`.
    n_sources : int, optional
        See `s_betweenness`.
    preset : str, optional
        See `node_edge_scores`.
    weighting : str, optional
        See `hypercoreness`.
    q, p : float, optional
        See `core_periphery`.
    max_iter : int, optional
        The maximum number of iterations of an iterative method.
    tol : float, optional
        Its convergence tolerance.

    Returns
    -------
    ndarray of shape (n_nodes,) or (n_edges,)
        The scores.

    Raises
    ------
    InputError
        If `method` is unknown, or does not accept a parameter that was given.

    Examples
    --------
    >>> rank(Hypergraph.from_edges([[1, 2, 3], [3, 4]]), method="degree", edges=True).tolist()
    [3.0, 2.0]
    """
    all_options: dict[str, Any] = {
        "damping": damping,
        "sources": sources,
        "s": s,
        "n_sources": n_sources,
        "preset": preset,
        "weighting": weighting,
        "q": q,
        "p": p,
        "max_iter": max_iter,
        "tol": tol,
    }
    options = {name: value for name, value in all_options.items() if value is not None}
    function = METHODS[method]
    parameters = inspect.signature(function).parameters
    check_applies(options, parameters, t"{Argument('method', method)}")
    if "random_state" in parameters:
        options["random_state"] = random_state
    used_fields: tuple[str, ...] = USED_FIELDS.get(method, ())
    if edges:
        used_fields = tuple(_DUAL_FIELDS.get(name, name) for name in used_fields)
    with warn_ignored_fields(H, f"Ranking by {method}", used_fields):
        if edges and method == "node-edge":
            return node_edge_scores(H, **options).edges
        scores: Array = function(dual(H) if edges else H, **options)
    return scores
