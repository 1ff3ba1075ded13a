"""Reduction of an edge list to a simple undirected graph with counts."""

from string.templatelib import Template

import numpy as np

from hedgerow.core.errors import counted
from hedgerow.core.jit.pair_keys import pack_unordered_pair, unpack_pair
from hedgerow.core.messages import Argument, Message
from hedgerow.io.graph import EdgeList
from hedgerow.reconstruction.pairs import Pairs

MAX_COUNT = 2**31 - 1
"""The largest weight that is accepted as a count."""


def simplify_edge_list(edge_list: EdgeList, *, count_repeats: bool = False) -> Pairs:
    """Drop self-loops, and merge duplicates and directions. A NaN weight is 1. Each change adds a note."""
    notes = list(edge_list.notes)

    def note_count(prefix: str, count: int | np.integer, noun: str, suffix: str | Template = ".") -> None:
        if count:
            notes.append(Message(t"{prefix} {counted(int(count), noun)}{suffix}"))

    is_kept = edge_list.endpoints[:, 0] != edge_list.endpoints[:, 1]
    note_count("Dropped", (~is_kept).sum(), "self-loop")
    if (weights := edge_list.weights) is not None:
        note_count("Dropped", (is_kept & (weights == 0)).sum(), "pair", " of weight 0.")
        is_kept &= weights != 0
        weights = weights[is_kept]
        note_count("Took", np.isnan(weights).sum(), "missing weight", " as 1.")
        weights = np.where(np.isnan(weights), 1, weights)
        if ((weights < 0) | (weights > MAX_COUNT) | (weights != weights.round())).any():
            notes.append(
                "The weights are not all positive whole numbers, so they are not counts and were not used."
            )
            weights = None
        elif (weights == 1).all():
            weights = None
    sources, targets = edge_list.endpoints[is_kept].astype(np.int64).T
    keys, pair_indices = np.unique(pack_unordered_pair(sources, targets), return_inverse=True)
    # These two arrays have a row for each pair and a column for each direction.
    arc_indices = 2 * pair_indices + np.where(sources > targets, 1, 0)
    row_counts = np.bincount(arc_indices, minlength=2 * len(keys)).reshape(-1, 2)
    totals = (
        row_counts if weights is None else np.bincount(arc_indices, weights, 2 * len(keys)).reshape(-1, 2)
    )
    is_reciprocal = row_counts.all(axis=1)
    duplicate_count = len(sources) - np.count_nonzero(row_counts)
    counts = None
    if weights is None and not count_repeats:
        note_count("Merged the two directions of", is_reciprocal.sum(), "pair")
        hint = t". If each row is one co-occurrence, use {Argument('count_repeats', True)}."
        note_count("Ignored", duplicate_count, "repeated row", hint)
    else:
        is_symmetric = weights is not None and (totals[is_reciprocal, 0] == totals[is_reciprocal, 1]).all()
        counts = (totals.max(axis=1) if is_symmetric else totals.sum(axis=1)).astype(np.int64)
        rule = ", which agree on the weight." if is_symmetric else ", adding their weights."
        note_count("Merged the two directions of", is_reciprocal.sum(), "pair", rule)
        note_count("Added", duplicate_count, "repeated row", " to the counts.")
    endpoints = np.column_stack(unpack_pair(keys)).astype(np.int32)
    isolated_count = len(edge_list.node_ids) - np.count_nonzero(np.bincount(endpoints.ravel()))
    note_count("Kept", isolated_count, "isolated node", ", in no group.")
    has_counts = counts is not None and (counts > 1).any()
    return Pairs(edge_list.node_ids, endpoints, counts if has_counts else None, tuple(notes))
