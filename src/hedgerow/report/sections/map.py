"""The section with a map of the nodes, colored by community or by the user's labels."""

import numpy as np

from hedgerow.core.array_types import IntArray
from hedgerow.core.runtime.formatting import format_percent, truncate_label
from hedgerow.exploration import score_neighbor_agreement
from hedgerow.plotting.palette import PALETTE
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Text
from hedgerow.report.dataset import select_page_nodes
from hedgerow.report.links import create_link
from hedgerow.report.nodemap import build_node_map

_MAX_LEGEND_LENGTH = 28


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    nodes, positions = analysis.map_layout
    if analysis.labels is None:
        kind = "community"
        other = "Smaller communities"
        labels = analysis.model.labels_
        n_named = min(int(np.sum(np.bincount(labels) > 1)), len(PALETTE))
        top_names = (
            analysis.node_names[np.argmax(H.degrees * (labels == label))] for label in range(n_named)
        )
        names: list[str] = [
            create_link(f"{label}: {truncate_label(name, _MAX_LEGEND_LENGTH)}, …", "community", label)
            for label, name in enumerate(top_names)
        ]
    else:
        labels, classes = analysis.ranked_labels
        kind = "label"
        names = [truncate_label(label, _MAX_LEGEND_LENGTH) for label in classes.tolist()]
        other = "No label" if len(names) <= len(PALETTE) else "Other or none"
    page_nodes = select_page_nodes(H)
    is_drawn = np.isin(nodes, page_nodes)
    drawn = nodes[is_drawn]
    figure = build_node_map(
        positions[is_drawn],
        np.searchsorted(page_nodes, drawn),
        labels[drawn],
        names,
        importance=H.degrees[drawn],
        other=other,
    )
    legend = (
        f"Each dot is {terms.a_node}: its colour is its {kind}, and larger dots are in more {terms.edges}. "
        "Choose a dot to open it. Pinch or use the buttons to zoom, and drag to move. The axes have no meaning."
    )
    if len(drawn) < H.n_nodes:
        legend += f" The map shows the {len(drawn):,} best connected of the {terms.count_nodes(H.n_nodes)}."
    return _describe_agreement(analysis, labels, kind), [figure, Text(legend, small=True)]


def _describe_agreement(analysis: Analysis, labels: IntArray, kind: str) -> str:
    terms = analysis.terms
    nodes, positions = analysis.map_layout
    is_labeled = labels[nodes] >= 0
    if is_labeled.sum() < 2 or (analysis.labels is None and not analysis.model.has_structure_):
        basis = f"the {terms.edges}{'' if analysis.features is None else ' and features'} that they share"
        return (
            f"The map places the {terms.nodes} by {basis if analysis.vectors is None else 'their vectors'}."
        )
    agreement = score_neighbor_agreement(positions[is_labeled], labels[nodes][is_labeled])
    lead = (
        "On the map,"
        if agreement.exceeds_chance
        else f"The map does not clearly sort the {terms.nodes} by {kind}:"
    )
    subject = terms.nodes if is_labeled.all() else f"labelled {terms.nodes}"
    return (
        f"{lead} {format_percent(agreement.accuracy)} of the {subject} lie nearest to one of their own {kind}, "
        f"against {format_percent(agreement.chance)} by chance."
    )
