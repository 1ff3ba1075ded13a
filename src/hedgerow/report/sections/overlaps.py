"""The section on the titled edges that share the most nodes."""

import numpy as np
import polars as pl
from scipy import sparse

from hedgerow.core.runtime.formatting import format_number
from hedgerow.core.transforms import line_graph
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bar, Download, Table, Text
from hedgerow.report.links import format_linked

_MAX_EDGES = 300
"""With more edges, the edges are events rather than things that a reader knows by name."""
_MAX_ROWS = 8
_MIN_OVERLAP = 2


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    titles = analysis.edge_titles
    if titles is None or not 2 <= H.n_edges <= _MAX_EDGES:
        return None
    pairs = sparse.triu(line_graph(H, s=_MIN_OVERLAP), format="coo")
    all_expected = H.sizes[pairs.row] * (H.sizes[pairs.col] / H.n_nodes)
    excess = pairs.data - all_expected
    order = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > 0)]
    if not len(order):
        return None
    first = pairs.row[order]
    second = pairs.col[order]
    shared = pairs.data[order].astype(np.int64)
    expected = all_expected[order]
    columns = {
        terms.edge.capitalize(): titles[first].tolist(),
        "With": titles[second].tolist(),
        "Shared": shared,
        "By chance": expected.round(2),
    }
    links = [
        (analysis.link_edge(a), analysis.link_edge(b))
        for a, b in zip(first[:_MAX_ROWS], second, strict=False)
    ]
    rows = [
        [*pair, Bar(f"{count:,}", count / shared.max()), mean]
        for pair, count, mean in zip(links, shared, columns["By chance"], strict=False)
    ]
    finding = format_linked(
        t"{links[0][0]} and {links[0][1]} share {terms.count_nodes(shared[0])}, "
        t"where random {terms.edges} of their sizes would share {format_number(round(expected[0], 1))}."
    )
    method = f"The rows are by excess over chance, which draws both from all {terms.count_nodes(H.n_nodes)}."
    blocks = (
        Table(list(columns), rows),
        Text(method, small=True),
        Download("overlaps.csv", pl.DataFrame(columns)),
    )
    return finding, list(blocks)
