"""The section on communities, with their highest-degree nodes, traits and repeated edges."""

import numpy as np
import polars as pl

from hedgerow.communities import NO_STRUCTURE_MESSAGE, find_internal_edges
from hedgerow.core.algorithms.edge_hashing import find_first_occurrences
from hedgerow.core.runtime.formatting import format_percent
from hedgerow.core.transforms import take_edges
from hedgerow.plotting.palette import PALETTE, get_color
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bullets, Card, Download, Row, Text
from hedgerow.report.links import create_link, format_linked, join_text

_MIN_CLEAR_EXCESS = 0.1
"""Communities whose share of internal pairs exceeds chance by less than this are called faint."""
_MIN_REPEATS = 3
_MAX_CHIPS = 8
_MAX_TITLES = 2
_MAX_REPEATED_EDGES = 3


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    labels = analysis.model.labels_
    columns = {
        analysis.node_heading: analysis.node_names.tolist(),
        "Community": labels,
        terms.edges.capitalize(): H.degrees,
    }
    download = Download("communities.csv", pl.DataFrame(columns)[np.argsort(-H.degrees, kind="stable")])
    if not analysis.model.has_structure_:
        explanation = Text(
            "The download and the map's colours show the best partition found, which may be due to chance."
        )
        return NO_STRUCTURE_MESSAGE, [explanation, download]
    counts = analysis.community_summary.node_counts
    cards = _build_cards(analysis, min(int(np.sum(counts > 1)), len(PALETTE)))
    introduction = (
        f"A community is a set of {terms.nodes} that share {terms.edges} with each other more than chance would have "
        f"them. Each card names its busiest {terms.nodes}, and its title opens them all."
    )
    remarks: list[str] = []
    if len(counts) > len(cards):
        fraction = format_percent(counts[: len(cards)].sum() / H.n_nodes)
        link = create_link(f"all {len(counts):,}", "community", "")
        remarks.append(
            format_linked(
                t"These are the {len(cards)} largest of {link}, with {fraction} of the {terms.nodes}. "
            )
        )
    if n_singletons := int(np.sum(counts == 1)):
        verb = "is" if n_singletons == 1 else "are"
        remarks.append(format_linked(t"{n_singletons:,} of the communities {verb} a single {terms.node}. "))
    if analysis.community_summary.traits.height:
        remarks.append(
            "“3 of 7” counts among the community's own with a value; “perhaps” marks what may be chance. "
        )
    remarks.append(format_linked(t"“By chance” shuffles the {terms.nodes} among the {terms.edges}."))
    blocks = Text(introduction), Row(cards), Text(join_text(remarks), small=True), download
    return _describe_cohesion(analysis), list(blocks)


def _describe_cohesion(analysis: Analysis) -> str:
    terms = analysis.terms
    summary = analysis.community_summary
    n_communities = analysis.model.n_clusters_
    if n_communities < 2:
        return f"The {terms.nodes} do not split into separate communities."
    is_faint = summary.internal_fraction - summary.chance_fraction < _MIN_CLEAR_EXCESS
    conjunction = "but only faintly:" if is_faint else "and"
    return (
        f"The {terms.nodes} fall into {n_communities:,} communities, {conjunction} "
        f"{format_percent(summary.internal_fraction)} of the pairs in {terms.edges} are within one, "
        f"against {format_percent(summary.chance_fraction)} by chance."
    )


def _build_cards(analysis: Analysis, n_cards: int) -> list[Card]:
    H = analysis.H
    labels = analysis.model.labels_
    summary = analysis.community_summary
    descriptions = summary.descriptions
    multiplicities = np.bincount(find_first_occurrences(H), minlength=H.n_edges)
    repeated = np.flatnonzero((multiplicities >= _MIN_REPEATS) & (H.sizes > 1) & (not analysis.summary_only))
    repeated = repeated[find_internal_edges(take_edges(H, repeated), labels)]
    repeated = repeated[np.argsort(-multiplicities[repeated], kind="stable")]
    nodes_by_degree = np.argsort(-H.degrees, kind="stable")
    titled = np.argsort(-H.sizes, kind="stable")[: 0 if analysis.edge_titles is None else None]
    cards = []
    for label, count in enumerate(summary.node_counts[:n_cards].tolist()):
        lines = [
            format_linked(t"{analysis.link_members(edge, 6)} ({multiplicities[edge]:,} times)")
            for edge in repeated[summary.edge_codes[repeated] == label][:_MAX_REPEATED_EDGES]
        ]
        titles = list(map(analysis.link_edge, titled[summary.edge_codes[titled] == label][:_MAX_TITLES]))
        cards.append(
            Card(
                analysis.link_community(label),
                f"{analysis.terms.count_nodes(count)} · {format_percent(count / H.n_nodes)}",
                get_color(label),
                analysis.format_nodes(nodes_by_degree[labels[nodes_by_degree] == label][:_MAX_CHIPS]),
                [
                    Bullets("What sets it apart", descriptions[label]),
                    Bullets(f"Its largest {analysis.terms.edges}", titles),
                    Bullets(f"Most repeated {analysis.terms.edges}", lines),
                ],
            )
        )
    return cards
