"""The profile of one node, edge or community. ``report/assets/scripts/dataset.js`` counts the same in the page."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars as pl

from hedgerow import communities
from hedgerow.core.array_types import Array, IntArray, RandomStateLike
from hedgerow.core.errors import InputError, check_choice, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import find_indices_by_text, require_indices
from hedgerow.core.ignored_fields import OPTIONAL_FIELDS, warn_ignored_fields
from hedgerow.core.labels import Labels
from hedgerow.core.names import get_edge_titles, get_node_names
from hedgerow.core.numerics.arrays import gather_row_indices
from hedgerow.core.runtime.html_repr import HTMLReprMixin
from hedgerow.exploration.community_summary import assign_edges, encode_sorted_labels
from hedgerow.exploration.search import MATCH_LEVELS, search_names
from hedgerow.exploration.timeline import build_timeline, sort_timed_edges
from hedgerow.exploration.traits import find_traits, resolve_trait_columns

_MAX_SUGGESTIONS = 6


@dataclass(frozen=True, eq=False)
class Profile(HTMLReprMixin):
    """The result of `build_profile`.

    Parameters
    ----------
    kind : {"node", "edge", "community"}
        What the profile is of.
    id : hashable
        Its id or label.
    name : str
        Its display name.
    community : hashable
        The label of its community. For an edge, the community of more than half of its members, or None.
    traits : list of str
        What sets that community apart.
    nodes : polars.DataFrame
        For a node, its neighbors: ``node``, ``name``, ``count`` (of shared edges) and ``lift`` (that count over its
        expectation for independent nodes), by decreasing count and then lift. Otherwise the members: ``node``,
        ``name`` and ``degree``, by decreasing degree.
    edges : polars.DataFrame
        The node's or the community's edges, or the edge itself: ``edge``, ``title``, ``size`` and ``period``,
        by decreasing period.
    activity : polars.DataFrame
        The number of those ``edges`` in each ``period``. It is empty if the data has no times.
    """

    kind: str
    id: Hashable
    name: str
    community: Hashable
    traits: list[str]
    nodes: pl.DataFrame
    edges: pl.DataFrame
    activity: pl.DataFrame

    def to_frame(self) -> pl.DataFrame:
        """Return ``nodes``."""
        return self.nodes

    def to_dict(self) -> dict[str, Any]:
        """Convert to plain values.

        Returns
        -------
        dict
            The id under the key ``node``, ``edge`` or ``community``; ``kind``, ``name``, ``community``, ``traits``,
            ``edges`` (ids), ``titles`` and ``activity``. A node has ``degree`` and ``neighbors``, and the other
            kinds have ``size`` and ``members``.
        """
        if self.kind == "node":
            related = {"degree": self.edges.height, "neighbors": self.nodes.to_dicts()}
        else:
            related = {"size": self.nodes.height, "members": self.nodes.to_dicts()}
        return {
            "kind": self.kind,
            self.kind: self.id,
            "name": self.name,
            "community": self.community,
            "traits": self.traits,
            **related,
            "edges": self.edges["edge"].to_list(),
            "titles": self.edges["title"].to_list(),
            "activity": self.activity.to_dicts(),
        }


def build_profile(
    H: Hypergraph,
    name: Hashable,
    *,
    kind: str = "auto",
    labels: Labels | None = None,
    describe_by: str | Sequence[str] | None = None,
    random_state: RandomStateLike = 0,
) -> Profile:
    """Look up a node, an edge or a community, and return what the report shows about it.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph. The counts ignore weights and directions.
    name : hashable
        An id, a community's label, or whole words that only one name or title has (see `search_names`).
    kind : {"auto", "node", "edge", "community"}, default="auto"
        What `name` names. ``"auto"`` is a node or a titled edge.
    labels : sequence or mapping, optional
        The communities. Default: those of `hedgerow.communities.BlockModel`, as in the report.
    describe_by : str or sequence of str, optional
        As for `summarize_communities`.
    random_state : int or numpy.random.Generator, default=0
        Seed of the default communities.

    Returns
    -------
    Profile

    Raises
    ------
    InputError
        If `name` matches nothing or several names, or a parameter is invalid.

    Examples
    --------
    >>> H = Hypergraph.from_edges([["Ann Lee", "Bo"], ["Ann Lee", "Bo", "Cy"], ["Cy"], ["Di"]])
    >>> build_profile(H, "lee, ann", labels=[0, 0, 0, 1]).nodes.select("node", "count", "lift").rows()
    [('Bo', 2, 2.0), ('Cy', 1, 1.0)]
    """
    check_choice("kind", kind, ("auto", "node", "edge", "community"))
    resolve_trait_columns(H, describe_by)
    if kind != "community":
        kind, index = _resolve_name(H, name, kind)
    codes, classes = _encode_communities(H, labels, random_state)
    edge_codes = assign_edges(H, codes)
    names = get_node_names(H)
    titles = get_edge_titles(H)
    if kind == "node":
        key, display_name, code = H.node_ids.item(index), names[index], codes[index]
        edges = H.owners[H.members == index]
        nodes = _tabulate_neighbors(H, names, index, edges)
    elif kind == "edge":
        key, code = H.edge_ids.item(index), edge_codes[index]
        display_name = str(key) if titles is None else titles[index]
        edges = np.array([index])
        nodes = _tabulate_members(H, names, H.members_of(index))
    else:
        code = require_indices(classes, [name], "cluster", spelled=True)[0]
        key, display_name = classes.item(code), f"Community {classes[code]}"
        edges = np.flatnonzero(edge_codes == code)
        nodes = _tabulate_members(H, names, np.flatnonzero(codes == code))
    traits = find_traits(H, codes, edge_codes, describe_by).filter(pl.col("community") == code)["text"]
    community = classes.item(code) if code >= 0 else None
    return Profile(
        kind, key, display_name, community, traits.to_list(), nodes, *_tabulate_edges(H, titles, edges)
    )


def _encode_communities(
    H: Hypergraph, labels: Labels | None, random_state: RandomStateLike
) -> tuple[IntArray, Array]:
    if labels is None and H.sizes.max(initial=0) < 2:
        labels = np.arange(H.n_nodes)
    elif labels is None:
        with warn_ignored_fields(H, "build_profile", set(OPTIONAL_FIELDS) - {"directions"}):
            labels = communities.BlockModel(random_state=random_state).fit(H).labels_
    return encode_sorted_labels(H, labels)


def _resolve_name(H: Hypergraph, name: Hashable, kind: str) -> tuple[str, int]:
    """Return the kind and the index of the one node or edge that `name` stands for."""
    level = "edge" if kind == "edge" else "node"
    if (index := find_indices_by_text(getattr(H, f"{level}_ids"), [name])[0]) >= 0:
        return level, int(index)
    matches = search_names(H, str(name), max_results=H.n_nodes + H.n_edges + 1)
    if kind != "auto":
        matches = matches.filter(pl.col("kind") == kind)
    if matches.is_empty():
        noun = "node or group" if kind == "auto" else {"node": "node", "edge": "group"}[kind]
        examples = listing(getattr(H, f"{level}_ids")[:3].tolist())
        raise InputError(f"The data has no {noun} called {name!r}. Its ids look like {examples}.")
    best = matches.row(0, named=True)
    n_ties = matches.filter(pl.col("match") == best["match"], pl.col("kind") == best["kind"]).height
    if n_ties > 1 or best["match"] not in MATCH_LEVELS[:3]:
        ids = {"node": H.node_ids, "edge": H.edge_ids}
        suggestions = (ids[level].item(index) for level, index in matches.select("kind", "index").iter_rows())
        raise InputError(
            f"{name!r} is not the name of exactly one node or group. "
            f"The closest ids are {listing(suggestions, _MAX_SUGGESTIONS)}."
        )
    return best["kind"], best["index"]


def _to_series(values: Array) -> pl.Series:
    return (
        pl.Series(list(map(str, values.tolist())), dtype=pl.String)
        if values.dtype == object
        else pl.Series(values)
    )


def _tabulate_neighbors(H: Hypergraph, names: Array, node: int, edges: IntArray) -> pl.DataFrame:
    counts = np.bincount(H.members[gather_row_indices(H.indptr, edges)], minlength=H.n_nodes)
    counts[node] = 0
    neighbors = np.flatnonzero(counts)
    neighbors = neighbors[np.lexsort((H.degrees[neighbors], -counts[neighbors]))]
    columns = {
        "node": _to_series(H.node_ids[neighbors]),
        "name": _to_series(names[neighbors]),
        "count": counts[neighbors],
        "lift": counts[neighbors] * H.n_edges / (H.degrees[node] * H.degrees[neighbors]),
    }
    return pl.DataFrame(columns)


def _tabulate_members(H: Hypergraph, names: Array, members: IntArray) -> pl.DataFrame:
    members = members[np.argsort(-H.degrees[members], kind="stable")]
    return pl.DataFrame(
        {
            "node": _to_series(H.node_ids[members]),
            "name": _to_series(names[members]),
            "degree": H.degrees[members],
        }
    )


def _tabulate_edges(
    H: Hypergraph, titles: Array | None, edges: IntArray
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the frames ``edges`` and ``activity`` of a profile."""
    labels: list[str] = []
    counts: IntArray = np.empty(0, dtype=np.int64)
    periods: IntArray = np.full(H.n_edges, -1)
    if len(sort_timed_edges(H)):
        timeline = build_timeline(H)
        labels, counts, periods = timeline.labels, timeline.count_edges(edges), timeline.periods
    edges = edges[np.argsort(-periods[edges], kind="stable")]
    columns = {
        "edge": _to_series(H.edge_ids[edges]),
        "title": pl.Series(
            [None] * len(edges) if titles is None else titles[edges].tolist(), dtype=pl.String
        ),
        "size": H.sizes[edges],
        "period": pl.Series([*labels, None], dtype=pl.String).gather(periods[edges]),
    }
    return pl.DataFrame(columns), pl.DataFrame(
        {"period": pl.Series(labels, dtype=pl.String), "edges": counts}
    )
