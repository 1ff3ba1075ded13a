"""The section on PageRank."""

import numpy as np
import polars as pl

from hedgerow.communities import compute_external_fractions
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.plotting.palette import GREY, get_color
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bar, Download, Table, Text, Titled
from hedgerow.report.links import create_link, format_linked

_MAX_ROWS = 12
_MAX_LEADERS = 3
_MIN_LEADING_INFLUENCE = 1.2


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    H.require_edges("Ranking the members", min_size=2)
    influence = analysis.pagerank * H.n_nodes
    labels = analysis.model.labels_
    external_fractions = compute_external_fractions(H, labels)
    order = np.argsort(-influence.round(9), kind="stable")
    top = order[:_MAX_ROWS]
    leaders = top[influence[top] >= _MIN_LEADING_INFLUENCE][:_MAX_LEADERS]
    finding = f"No {terms.node} stands out: none has {_MIN_LEADING_INFLUENCE} times the average influence."
    if len(leaders):
        predicate = f"is the most central {terms.node}, with"
        if len(leaders) > 1:
            predicate = f"are the most central {terms.nodes}, with up to"
        ratio = format_number(influence[top[0]])
        finding = format_linked(
            t"{analysis.link_nodes(leaders)} {predicate} {ratio} times the average influence."
        )
    rows = [
        [
            Titled(link, colour=get_color(labels[node])),
            Bar(
                f"{format_number(influence[node])}×",
                influence[node] / influence[top[0]],
                get_color(labels[node]),
            ),
            H.degrees[node],
            Bar(format_percent(external_fractions[node]), external_fractions[node], GREY),
            create_link(labels[node], "community", labels[node]),
        ]
        for node, link in zip(top.tolist(), analysis.format_nodes(top), strict=True)
    ]
    method = (
        f"Influence is PageRank: how often a walker who hops between {terms.nodes} through shared {terms.edges} visits "
        "each, against an average of 1. One with many ties outside its own community is a bridge."
    )
    columns = {
        analysis.node_heading: analysis.node_names.tolist(),
        "Influence": influence.round(3),
        terms.edges.capitalize(): H.degrees,
        "Ties outside": external_fractions.round(3),
        "Community": labels,
    }
    download = Download("ranking.csv", pl.DataFrame(columns)[order])
    return finding, [Table(list(columns), rows), Text(method, small=True), download]
