"""The data that a page embeds for its search and profiles. ``assets/scripts/dataset.js`` reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.array_types import BoolArray, IntArray
from hedgerow.core.errors import HedgerowError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.names import get_edge_titles, get_name_column
from hedgerow.core.runtime.formatting import format_list
from hedgerow.exploration import CommunitySummary, Terms
from hedgerow.plotting.palette import get_color
from hedgerow.report.analysis import Analysis

MAX_INCIDENCES = 1_000_000
"""A page of more incidences, or of more nodes, keeps those of the nodes of highest degree."""


@dataclass(frozen=True)
class Dataset:
    """The ``payload`` of a page, the ``prompt`` of its search box, and a sentence that says what it discloses."""

    payload: dict[str, Any]
    prompt: str
    disclosure: str


def build_payload(
    terms: Terms,
    ids: Sequence[object],
    *,
    names: Sequence[str] | None = None,
    degrees: IntArray | None = None,
    codes: IntArray,
    traits: Sequence[Sequence[str]],
    community_term: str = "Community",
    caveat: str = "",
) -> dict[str, Any]:
    """Return a payload without edges. `codes` has each node's community, or -1, and `traits` each community's."""
    return {
        "terms": terms.to_dict() | {"community": community_term},
        "nodes": {"ids": list(map(str, ids)), "names": names, "degrees": degrees, "communities": codes},
        "communities": {
            "labels": list(map(str, range(len(traits)))),
            "traits": traits,
            "colors": list(map(get_color, range(len(traits)))),
            "caveat": caveat,
        },
        "edges": None,
        "periods": [],
    }


def select_page_nodes(H: Hypergraph) -> IntArray:
    """Return the indices of the nodes that a page holds, in ascending order."""
    return np.sort(np.argsort(-H.degrees, kind="stable")[:MAX_INCIDENCES])


def build_dataset(analysis: Analysis, *, with_communities: bool = True) -> Dataset:
    """Return the dataset of a report, without the edges if ``analysis.summary_only``."""
    H = analysis.H
    terms = analysis.terms
    nodes = select_page_nodes(H)
    summary = _get_communities(analysis) if with_communities else None
    is_uncertain = summary is not None and not analysis.model.has_structure_
    payload = build_payload(
        terms,
        H.node_ids[nodes].tolist(),
        names=None if get_name_column(H) is None else analysis.node_names[nodes].tolist(),
        degrees=H.degrees[nodes],
        codes=np.full(len(nodes), -1) if summary is None else summary.node_codes[nodes],
        traits=[] if summary is None else summary.descriptions,
        caveat="These communities are no stronger than chance." if is_uncertain else "",
    )
    contents = [f"the name of each {terms.node} and its number of {terms.edges}"]
    prompt = f"Search {terms.nodes}"
    cut = ""
    if not analysis.summary_only:
        is_stored = _select_stored_nodes(H)
        payload["edges"] = _encode_edges(analysis, nodes, is_stored, summary)
        payload["periods"] = [] if analysis.timeline is None else analysis.timeline.labels
        has_titles = payload["edges"]["titles"] is not None
        fields = [terms.nodes, "title" if has_titles else "id", *["period"] * (analysis.timeline is not None)]
        contents.append(f"the {format_list(fields)} of each {terms.edge}")
        prompt += f" and {terms.edges}" if has_titles else ""
        if not is_stored.all():
            cut = (
                f" The data has more than {MAX_INCIDENCES:,} memberships, so partners and {terms.edges} are "
                f"kept for only {terms.count_nodes(np.count_nonzero(is_stored & (H.degrees > 0)))}, the busiest."
            )
    if len(nodes) < H.n_nodes:
        cut += f" The search covers the {len(nodes):,} busiest of the {terms.count_nodes(H.n_nodes)}."
    if summary is not None:
        columns = [f"“{column}”" for column in summary.traits["column"].unique(maintain_order=True)]
        contents += [f"what sets communities apart in {format_list(columns, len(columns))}"] * bool(columns)
    contents += ["the labels that were given"] * bool(
        analysis.labels is not None and len(analysis.ranked_labels[1])
    )
    omitted = f"no other column and no single {terms.edge}" if analysis.summary_only else "no other column"
    return Dataset(payload, prompt, f"It holds {'; '.join(contents)}; and {omitted}.{cut}")


def _get_communities(analysis: Analysis) -> CommunitySummary | None:
    try:
        return analysis.community_summary
    except HedgerowError:  # The section on communities shows the error.
        return None


def _select_stored_nodes(H: Hypergraph) -> BoolArray:
    """Mark the nodes of highest degree whose incidences fit `MAX_INCIDENCES`."""
    order = np.argsort(-H.degrees, kind="stable")
    order = order[H.degrees[order] <= MAX_INCIDENCES]
    is_stored: BoolArray = H.degrees == 0
    is_stored[order[H.degrees[order].cumsum() <= MAX_INCIDENCES]] = True
    return is_stored


def _encode_edges(
    analysis: Analysis, nodes: IntArray, is_stored: BoolArray, summary: CommunitySummary | None
) -> dict[str, Any]:
    H = analysis.H
    is_kept = is_stored[H.members]
    counts = np.bincount(H.owners[is_kept], minlength=H.n_edges)
    edges = np.arange(H.n_edges) if is_kept.all() else np.flatnonzero(counts)
    titles = get_edge_titles(H)
    return {
        "total": H.n_edges,
        "isCut": not is_kept.all(),
        # JavaScript rounds integers past 2⁵³, so the ids are text.
        "ids": list(map(str, H.edge_ids[edges].tolist())),
        "titles": None if titles is None else titles[edges],
        "sizes": H.sizes[edges],
        "counts": counts[edges],
        "members": np.searchsorted(nodes, H.members[is_kept]),
        "communities": [] if summary is None else summary.edge_codes[edges],
        "periods": np.full(len(edges), -1) if analysis.timeline is None else analysis.timeline.periods[edges],
        "originals": find_first_occurrences(H)[edges] if titles is None else [],
    }
