"""Given some members of an edge, the nodes likeliest to complete it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits
lazy import polars as pl

from hedgerow.core.array_types import FloatArray, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_range, counted, listing
from hedgerow.core.estimator import Estimator
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices_by_text, to_id_array
from hedgerow.core.ignored_fields import warn_ignored_fields
from hedgerow.core.limits import check_limit
from hedgerow.core.messages import Argument
from hedgerow.core.numerics.arrays import build_indptr, safe_divide
from hedgerow.core.operators import weights
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.runtime.parallel import parallel_map
from hedgerow.core.runtime.progress import logger, track_stage
from hedgerow.core.temporal import has_timeline, rank_timestamps, sort_by_time
from hedgerow.core.transforms import bare, take_edges
from hedgerow.io.serialization import load_model, save_model
from hedgerow.io.source import PathLike
from hedgerow.prediction.completion.examples import build_examples
from hedgerow.prediction.completion.index import SCORED_CANDIDATES, CompletionIndex, Queries
from hedgerow.prediction.completion.network import Network
from hedgerow.prediction.completion.scorer import RecommenderBacktest, Scorer, train_scorer
from hedgerow.prediction.edge_weights import check_edge_weights

MAX_RECOMMENDATIONS = 100_000_000
"""Limit on the rows of one result."""

_MODEL_KIND = "recommender"
_BLOCK_QUERIES = 256
_SUMMARY_ROWS = 20


@dataclass(frozen=True, eq=False)
class Recommendations(HTMLReprMixin):
    """The result of `Recommender.recommend`: a row for each query and recommended node, the best of a query first.

    Parameters
    ----------
    queries : Hypergraph
        One edge for each query, on the history's nodes, without the members that the history lacks.
    query_indices, ranks : ndarray of int
        Each row's query, counted from 0, and its rank, counted from 1.
    nodes : ndarray of int
        The index of each row's node.
    probabilities : ndarray of float
        The probability that the node is the missing member, if the query is an edge that lacks one known node.
    counts : ndarray of int
        The number of edges of the history that hold the node and all of the query.
    """

    queries: Hypergraph
    query_indices: IntArray
    ranks: IntArray
    nodes: IntArray
    probabilities: FloatArray
    counts: IntArray

    def to_frame(self) -> pl.DataFrame:
        """Return the rows.

        Returns
        -------
        polars.DataFrame
            The columns ``query``, ``rank``, ``node``, ``probability`` and ``count``.
        """
        return pl.DataFrame(
            {
                "query": self.query_indices,
                "rank": self.ranks,
                "node": self.queries.node_frame()["node"].gather(self.nodes),
                "probability": self.probabilities,
                "count": self.counts,
            }
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the summary that ``hedgerow recommend`` prints as JSON.

        Returns
        -------
        dict
            The number of queries, and the first 20 rows.
        """
        return {"queries": self.queries.n_edges, "best": self.to_frame().head(_SUMMARY_ROWS).to_dicts()}


@dataclass(kw_only=True, eq=False)
class Recommender(Estimator):
    """Ranks the nodes that could complete an edge, with calibrated probabilities.

    It hides one member of held-out edges (the later ones, if there are times), and trains a small network to find
    it from random walks, similar edges, pair counts and EASE. A back-test on other held-out edges decides between
    that network and the best simple scorer, and calibrates the winner.

    A query costs the total size of the distinct edges that it overlaps. The cost of training is bounded.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, optional
        Seed of every random choice.

    Attributes
    ----------
    backtest_ : RecommenderBacktest
        The accuracy of each scorer, and which is in use.
    history_ : Hypergraph
        The edges that it learned from, oldest first.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["gin", "tonic", "lime"], ["tea", "milk"]] * 20)
    >>> recommender = Recommender(random_state=0).fit(H)
    >>> recommender.recommend([["gin", "tonic"]], k=1).to_frame().select("node", "count").rows()
    [('lime', 20)]
    """

    random_state: RandomStateLike = None

    def fit(self, H: Hypergraph) -> Self:
        """Learn from the edges of two or more members.

        Parameters
        ----------
        H : Hypergraph
            The history. Times are used if there are at least three different ones. Edge weights count as duplicates.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If no edge of two or more members has a positive weight, or if a weight exceeds 1e15.
        """
        H.require_edges("Recommending", min_size=2)
        check_edge_weights(H)
        history = sort_by_time(take_edges(H, weights(H) > 0), 2)
        timed = has_timeline(history)
        history = bare(history).replace(
            edge_weights=weights(history), times=rank_timestamps(history) if timed else None
        )
        rng = np.random.default_rng(self.random_state)
        # The matrices are small, and one BLAS thread makes the result independent of the number of cores.
        with warn_ignored_fields(H, "Recommender", ("edge_weights",)), threadpool_limits(1, "blas"):
            batches = build_examples(history, timed, rng)
            with track_stage("Learning"):
                scorer, backtest = train_scorer(*batches, timed, rng)
        return self._set_state(history, scorer, backtest)

    def recommend(self, queries: Hypergraph | Iterable[Iterable[Hashable]], k: int = 10) -> Recommendations:
        """Rank the nodes that could join each query.

        Parameters
        ----------
        queries : Hypergraph or iterable of iterables of node ids
            The members so far. One that the history lacks is ignored, with a notice. A query without a known
            member gets the most frequent nodes.
        k : int, default=10
            The most nodes for each query.

        Returns
        -------
        Recommendations

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        InputError
            If `k` is below 1, or if no member of any query is in the history.
        LimitError
            If the result would have more than 100 million rows.
        """
        check_range("k", k, 1)
        node_count = self.history_.n_nodes
        given, sizes = self._align_queries(
            queries if isinstance(queries, Hypergraph) else Hypergraph.from_edges(queries)
        )
        k = min(k, node_count)
        check_limit(
            "recommendations",
            k * len(sizes),
            MAX_RECOMMENDATIONS,
            t"Lower {Argument('k')}, or split the queries.",
        )
        blocks = np.array_split(np.arange(len(sizes)), len(sizes) // _BLOCK_QUERIES + 1)
        jobs = [(take_edges(given, block), sizes[block]) for block in blocks]
        with threadpool_limits(1, "blas"):
            results = parallel_map(
                _rank_block, jobs, self._index, self._scorer, k, description="Recommending"
            )
        nodes, probabilities, counts = map(np.concatenate, zip(*results, strict=True))
        is_valid = nodes >= 0
        query_indices, columns = np.nonzero(is_valid)
        return Recommendations(
            given, query_indices, columns + 1, nodes[is_valid], probabilities[is_valid], counts[is_valid]
        )

    def save(self, path: PathLike) -> None:
        """Save the model as safetensors. The file holds the history's edges and node ids.

        Parameters
        ----------
        path : str or os.PathLike
            The file.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        InputError
            If a node id is not text or a number, or if the file cannot be written.
        """
        history = self.history_
        node_ids = history.node_ids.tolist()
        if unsupported := [node_id for node_id in node_ids if not isinstance(node_id, str | int | float)]:
            raise InputError(
                f"A saved model's node ids must be text or numbers, unlike {listing(unsupported, 3)}."
            )
        arrays = {"indptr": history.indptr, "members": history.members, "edge_weights": weights(history)}
        if history.times is not None:
            arrays["times"] = history.times
        if self._scorer.network is not None:
            arrays |= {f"network.{name}": array for name, array in self._scorer.network.get_arrays().items()}
        metadata = {
            "node_ids": node_ids,
            "random_state": self.random_state if isinstance(self.random_state, int) else None,
            "calibration": self._scorer.calibration,
            "backtest": self.backtest_.to_dict(),
        }
        save_model(path, _MODEL_KIND, arrays, metadata)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Load a model that `save` wrote.

        Parameters
        ----------
        path : str or os.PathLike
            The file.

        Returns
        -------
        Recommender

        Raises
        ------
        InputError
            If the file is not a saved recommender, or is damaged.
        """
        arrays, metadata = load_model(path, _MODEL_KIND)
        layers = {name.removeprefix("network."): arrays.pop(name) for name in list(arrays) if "." in name}
        history = Hypergraph(
            arrays["indptr"],
            arrays["members"],
            to_id_array(metadata["node_ids"]),
            np.arange(len(arrays["edge_weights"])),
            edge_weights=arrays["edge_weights"],
            times=arrays.get("times"),
        )
        backtest = RecommenderBacktest(**metadata["backtest"])
        scorer = Scorer(
            backtest.scorer, Network(**layers) if layers else None, tuple(metadata["calibration"])
        )
        return cls(random_state=metadata["random_state"])._set_state(history, scorer, backtest)

    def _set_state(self, history: Hypergraph, scorer: Scorer, backtest: RecommenderBacktest) -> Self:
        with threadpool_limits(1, "blas"):
            self._index = CompletionIndex(history, timed=backtest.by_time)
        self._scorer = scorer
        self.history_ = history
        self.backtest_ = backtest
        return self

    def _align_queries(self, queries: Hypergraph) -> tuple[Hypergraph, IntArray]:
        """Return the queries on the history's nodes without their unknown members, and their full sizes."""
        node_ids = self.history_.node_ids
        indices = find_indices_by_text(node_ids, queries.node_ids)
        members = indices[queries.members]
        is_known = members >= 0
        unknown_ids = queries.node_ids[(indices < 0) & (queries.degrees > 0)].tolist()
        if unknown_ids and not is_known.any():
            raise InputError(
                f"The data has no node called {listing(unknown_ids)}. "
                f"Its nodes look like {listing(node_ids[:3].tolist())}.",
                parameter="queries",
            )
        if unknown_ids:
            logger.warning(
                "Ignored %s that the data lacks: %s.", counted(len(unknown_ids), "id"), listing(unknown_ids)
            )
        return Hypergraph.from_positions(
            build_indptr(is_known.view(np.uint8))[queries.indptr], members[is_known], node_ids
        ), queries.sizes


def _rank_block(
    job: tuple[Hypergraph, IntArray], index: CompletionIndex, scorer: Scorer, k: int
) -> tuple[IntArray, FloatArray, IntArray]:
    """Return the nodes, probabilities and counts of each query, as `k` columns. A node of -1 is padding."""
    given, sizes = job
    candidates, features = index.find_candidates(Queries(given, sizes, np.full(len(sizes), -1)), k)
    is_valid = candidates.nodes[:, :SCORED_CANDIDATES] >= 0
    scored = scorer.predict_probabilities(features, is_valid)
    # The other candidates share the probability of "none of these" in proportion to their blended scores.
    other_blends = 1 - candidates.blends[:, :SCORED_CANDIDATES].sum(axis=1, keepdims=True, dtype=float)
    shares = safe_divide(candidates.blends[:, SCORED_CANDIDATES:], np.maximum(other_blends, 1e-6))
    others = np.minimum(shares * (1 - scored.sum(axis=1, keepdims=True)), scored.min(axis=1, keepdims=True))
    probabilities = np.hstack([scored, np.maximum(others, 0)])
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :k]
    nodes, probabilities, counts = (
        np.take_along_axis(values, order, axis=1)
        for values in (candidates.nodes, probabilities, candidates.counts)
    )
    return nodes, probabilities, counts
