"""The size, cohesion and distinguishing traits of each community."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow.core.algorithms.edge_swap_chain import shuffle
from hedgerow.core.array_types import Array, IntArray, RandomStateLike
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import to_id_array
from hedgerow.core.ignored_fields import declare_used_fields
from hedgerow.core.labels import Labels, encode_labels
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.exploration.traits import find_traits

_SAMPLE_BUDGET_INCIDENCES = 100_000
_MAX_SAMPLES = 20
_SWAPS_PER_EDGE = 5
"""Fewer swaps leave enough of the communities to raise the chance level by several points."""


@dataclass(frozen=True, eq=False)
class CommunitySummary(HTMLReprMixin):
    """The result of `summarize_communities`.

    Parameters
    ----------
    classes : ndarray
        The sorted labels. A community's index refers to them.
    node_codes : ndarray of int of shape (n_nodes,)
        The index of each node's community, or -1.
    edge_codes : ndarray of int of shape (n_edges,)
        The index of the community that has more than half of each edge's members, or -1.
    internal_fraction : float
        Of the pairs of members of each edge, summed over the edges, the fraction that lie within one community.
    chance_fraction : float
        Its mean over degree-preserving shuffles, with the same labels.
    traits : polars.DataFrame
        The differences between a community and the rest, strongest first: ``community`` (its index),
        ``column``, ``value``, ``count``, ``total``, ``overall``, ``q_value`` and ``text``. For a category, ``count``
        of the community's ``total`` nodes or edges have ``value``, and ``overall`` is its fraction of all. For a
        number or a time, ``value`` is the median, and ``count`` and ``overall`` are null.
    """

    classes: Array
    node_codes: IntArray
    edge_codes: IntArray
    internal_fraction: float
    chance_fraction: float
    traits: pl.DataFrame

    @property
    def node_counts(self) -> IntArray:
        """The number of nodes of each community."""
        return np.bincount(self.node_codes + 1, minlength=len(self.classes) + 1)[1:]

    @property
    def edge_counts(self) -> IntArray:
        """The number of edges in which each community has more than half of the members."""
        return np.bincount(self.edge_codes + 1, minlength=len(self.classes) + 1)[1:]

    @property
    def descriptions(self) -> list[list[str]]:
        """For each community, the ``text`` of its traits."""
        descriptions: list[list[str]] = [[] for _ in self.classes]
        for community, text in self.traits.select("community", "text").iter_rows():
            descriptions[community].append(text)
        return descriptions

    def to_frame(self) -> pl.DataFrame:
        """Return a row for each community: ``community``, ``nodes``, ``edges`` and ``description``."""
        columns = {
            "community": pl.Series(self.classes.tolist(), strict=False),
            "nodes": self.node_counts,
            "edges": self.edge_counts,
            "description": ["; ".join(texts) for texts in self.descriptions],
        }
        return pl.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        """Return the two fractions, and ``communities``: the rows of `to_frame`."""
        return {
            "internal_fraction": self.internal_fraction,
            "chance_fraction": self.chance_fraction,
            "communities": self.to_frame().to_dicts(),
        }


def encode_sorted_labels(H: Hypergraph, labels: Labels) -> tuple[IntArray, Array]:
    """Return each node's class index, or -1, and the classes: integers in ascending order, then the others."""
    codes, classes = encode_labels(H, labels)
    keys = [(0, label, "") if isinstance(label, int) else (1, 0, str(label)) for label in classes.tolist()]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
    return np.append(np.argsort(order), -1)[codes], to_id_array(classes[order].tolist())


def _count_members_by_code(H: Hypergraph, codes: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return each distinct (edge, code of a member), and the number of such members."""
    n_codes = int(codes.max(initial=0)) + 2
    keys, counts = np.unique(H.owners.astype(np.int64) * n_codes + codes[H.members] + 1, return_counts=True)
    return keys // n_codes, keys % n_codes - 1, counts


def assign_edges(H: Hypergraph, codes: IntArray) -> IntArray:
    """Return for each edge the code that more than half of its members have, or -1."""
    edges, member_codes, counts = _count_members_by_code(H, codes)
    is_majority = 2 * counts > H.sizes[edges]
    edge_codes = np.full(H.n_edges, -1)
    edge_codes[edges[is_majority]] = member_codes[is_majority]
    return edge_codes


@declare_used_fields()
def summarize_communities(
    H: Hypergraph,
    labels: Labels,
    *,
    describe_by: str | Sequence[str] | None = None,
    random_state: RandomStateLike = 0,
) -> CommunitySummary:
    """Measure how much of the data stays within communities, and find what sets each apart.

    A category is tested with the hypergeometric distribution, and a number or a time with the rank-sum test. Each
    community keeps up to four traits with a p-value of at most 0.05. A category must occur at least twice. The
    text of a trait whose q-value is over 0.05 starts with "perhaps", since some of those are expected by chance.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    labels : sequence or mapping
        The community of each node, in node order or by node id.
    describe_by : str or sequence of str, optional
        Node or edge attributes. A text cell is split at ``;`` and ``|``. Default: the keywords and the times, if any.
    random_state : int or numpy.random.Generator, default=0
        Seed of the shuffles.

    Returns
    -------
    CommunitySummary

    Raises
    ------
    InputError
        If `labels` does not match the nodes, or `describe_by` names an unknown attribute.
    """
    codes, classes = encode_sorted_labels(H, labels)
    edge_codes = assign_edges(H, codes)
    n_samples = int(np.clip(_SAMPLE_BUDGET_INCIDENCES // max(H.n_incidences, 1), 1, _MAX_SAMPLES))
    chance_fractions = [
        _compute_internal_fraction(shuffle(H, steps=_SWAPS_PER_EDGE * H.n_edges, random_state=rng), codes)
        for rng in np.random.default_rng(random_state).spawn(n_samples)
    ]
    fractions = _compute_internal_fraction(H, codes), float(np.mean(chance_fractions))
    traits = find_traits(H, codes, edge_codes, describe_by)
    return CommunitySummary(classes, codes, edge_codes, *fractions, traits)


def _compute_internal_fraction(H: Hypergraph, codes: IntArray) -> float:
    _, edge_codes, counts = _count_members_by_code(H, codes)
    counts = counts[edge_codes >= 0]
    sizes = H.sizes.astype(np.int64)
    return int(counts @ (counts - 1)) / max(int(sizes @ (sizes - 1)), 1)
