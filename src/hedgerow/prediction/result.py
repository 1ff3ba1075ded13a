"""Scored edges, and the evidence for each."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.operators import weights
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.core.temporal import iter_edge_intersections
from hedgerow.core.transforms import take_edges
from hedgerow.prediction.calibration import limit_expected_hits
from hedgerow.prediction.history_index import DECAY_SCALES, HistoryIndex
from hedgerow.prediction.indexing import enumerate_pairs

type NodeFormatter = Callable[[IntArray], list[str]]

_MAX_EDGES_PER_PAIR = 200
"""The most similar earlier edge is sought among this many of the latest that contain each pair."""

_MAX_NAMED_NODES = 2
"""A reason gives the number of differing members if there are more than this."""

_MAX_NAME_LENGTH = 60
_SUMMARY_ROWS = 20


class Prediction(HTMLReprMixin):
    """Edges and their scores.

    Parameters
    ----------
    groups : Hypergraph
        The edges, on the history's nodes.
    scores : ndarray of shape (n_edges,)
        The higher, the likelier.
    past : HistoryIndex
        The predictor's index of the history, for `reasons`.
    is_probability : bool, default=False
        Whether a score is the probability that the edge occurs while the data grows by a quarter.
    """

    def __init__(
        self, groups: Hypergraph, scores: FloatArray, past: HistoryIndex, *, is_probability: bool = False
    ) -> None:
        self.groups = groups
        self.scores = scores
        self.is_probability = is_probability
        self._index = past

    def take(self, which: IntArray) -> Prediction:
        """Select some of the edges.

        Parameters
        ----------
        which : ndarray of int
            Their indices.

        Returns
        -------
        Prediction
        """
        edges = take_edges(self.groups, which)
        return Prediction(edges, self.scores[which], self._index, is_probability=self.is_probability)

    def head(self, count: int) -> Prediction:
        """Select the first edges.

        Parameters
        ----------
        count : int
            Their maximum number.

        Returns
        -------
        Prediction
        """
        return self.take(np.arange(min(count, len(self.scores))))

    def calibrate(self, hit_count: float, k: int) -> Prediction:
        """Lower the probabilities, if the first `k` sum to more than the hits of a back-test. The order is kept.

        Parameters
        ----------
        hit_count : float
            How many of the best `k` edges occurred in a back-test of the same predictor.
        k : int
            The length of that list.

        Returns
        -------
        Prediction
            This one, if its scores are not probabilities.
        """
        if not self.is_probability:
            return self
        scores = limit_expected_hits(self.scores, k, hit_count)
        return Prediction(self.groups, scores, self._index, is_probability=True)

    def count_supersets(self, H: Hypergraph | None = None) -> FloatArray:
        """Count the larger edges that contain each edge. An edge that has any is not a new combination of members.

        Parameters
        ----------
        H : Hypergraph, optional
            The edges to search, on the history's nodes. Their weights count as duplicates. Default: the history.

        Returns
        -------
        ndarray of shape (n_edges,)
        """
        if H is None:
            H = self._index.unique_edges.replace(edge_weights=self._index.edge_counts[:-1, 0])
        edge_weights = weights(H)
        counts = np.zeros(len(self.scores))
        for rows, edges, overlaps in iter_edge_intersections(self.groups, H):
            is_superset = (overlaps == self.groups.sizes[rows]) & (H.sizes[edges] > overlaps)
            np.add.at(counts, rows[is_superset], edge_weights[edges[is_superset]])
        return counts

    def to_frame(self, *, reasons: bool = False) -> pl.DataFrame:
        """Return a row for each edge.

        Parameters
        ----------
        reasons : bool, default=False
            Whether to add the column ``reasons``.

        Returns
        -------
        polars.DataFrame
            The columns ``members``, joined by ``;``, and ``score``.
        """
        members = self.groups.member_lists().tolist()
        frame = pl.DataFrame({"members": pl.Series(members, dtype=pl.String), "score": self.scores})
        return frame.with_columns(reasons=pl.Series(self.reasons(), dtype=pl.String)) if reasons else frame

    def to_dict(self, *, reasons: bool = False) -> dict[str, Any]:
        """Return the summary that ``hedgerow predict`` prints as JSON.

        Parameters
        ----------
        reasons : bool, default=False
            Whether the rows include their reasons.

        Returns
        -------
        dict
            The number of edges, whether times were used, whether the scores are probabilities, and the first 20 rows.
        """
        return {
            "groups": len(self.scores),
            "by_time": self._index.timed,
            "chances": self.is_probability,
            "best": self.head(_SUMMARY_ROWS).to_frame(reasons=reasons).to_dicts(),
        }

    def reasons(self, names: NodeFormatter | None = None) -> list[str]:
        """Describe the history's evidence for each edge. These are facts about the data, whatever the method.

        Parameters
        ----------
        names : callable, optional
            Maps an array of node indices to their display names. Default: their ids.

        Returns
        -------
        list of str
            A sentence or two for each edge.
        """
        index = self._index
        indptr, keys = enumerate_pairs(self.groups)
        pair_indices = index.find_pairs(keys)
        counts = index.edge_counts[index.find_edges(self.groups), 0]
        superset_counts = self.count_supersets()
        reasons = []
        for edge, (start, stop) in enumerate(pairwise(indptr)):
            members = self.groups.members_of(edge)
            pairs = pair_indices[start:stop]
            inside = f"{_format_times(superset_counts[edge])} inside a larger group"
            if counts[edge]:
                precedent = f"Has formed {_format_times(counts[edge])}"
                # A pair's sentence on co-occurrence gives the other count.
                if superset_counts[edge] and len(members) > 2:
                    precedent += f" exactly, and {inside}"
            elif superset_counts[edge]:
                precedent = f"Has formed 0 times exactly, but {inside}"
            else:
                precedent = self._describe_nearest_edge(members, pairs, names or self._format_ids)
            sentences = filter(None, [precedent, self._describe_cooccurrence(members, pairs)])
            reasons.append(" ".join(f"{sentence}." for sentence in sentences))
        return reasons

    def _format_ids(self, nodes: IntArray) -> list[str]:
        return [str(node_id)[:_MAX_NAME_LENGTH] for node_id in self.groups.node_ids[nodes].tolist()]

    def _describe_nearest_edge(self, members: IntArray, pairs: IntArray, format_nodes: NodeFormatter) -> str:
        index = self._index
        history = index.unique_edges
        incidence = index.pair_edge_incidence
        edge_lists = [
            incidence.indices[incidence.indptr[pair] : incidence.indptr[pair + 1]] for pair in pairs
        ]
        edge_lists = [edges[:_MAX_EDGES_PER_PAIR] for edges in edge_lists if len(edges)]
        if not edge_lists:
            return ""
        overlapping = np.unique(np.concatenate(edge_lists))
        sizes = history.sizes[overlapping]
        is_shared = np.isin(history.members[gather_row_indices(history.indptr, overlapping)], members)
        intersections = np.bincount(np.repeat(np.arange(len(overlapping)), sizes), is_shared)
        jaccard = intersections / (len(members) + sizes - intersections)
        nearest = overlapping[np.lexsort((index.edge_counts[overlapping, 0], jaccard))[-1]]
        nearest_members = history.members_of(nearest)
        differences = {
            "with": np.setdiff1d(members, nearest_members),
            "without": np.setdiff1d(nearest_members, members),
        }
        changes = []
        for preposition, nodes in differences.items():
            if len(nodes) > _MAX_NAMED_NODES:
                changes.append(f"{preposition} {counted(len(nodes), 'member')}")
            elif len(nodes):
                changes.append(f"{preposition} {' and '.join(format_nodes(nodes))}")
        return f"Like a group that formed {_format_times(index.edge_counts[nearest, 0])}, but {' and '.join(changes)}"

    def _describe_cooccurrence(self, members: IntArray, pairs: IntArray) -> str:
        index = self._index
        counts = index.pair_counts[pairs, 0]
        if not len(pairs):
            return "Fewer than two members"
        if not counts.any():
            is_common = np.unique(index.gather_neighbors(members), return_counts=True)[1] == len(members)
            return f"They have never met, and have {counted(int(is_common.sum()), 'partner')} in common"
        if len(pairs) == 1:
            sentence = f"They have met {_format_times(counts[0])}"
        elif counts.all():
            sentence = f"Every pair has met at least {_format_times(counts.min())}"
        else:
            sentence = f"{np.mean(counts > 0):.0%} of the pairs have met"
        # At a constant rate, a decayed count is its time constant times the plain count. Twice that is a rise.
        if index.timed and index.pair_counts[pairs, 2].sum() > 2 * DECAY_SCALES[1] * counts.sum():
            sentence += ", more often of late"
        return sentence


def _format_times(count: float) -> str:
    number = f"{count:,.0f}" if count >= 100 else f"{count:.3g}"
    return {1.0: "once", 2.0: "twice"}.get(count, f"{number} times")
