"""The section that compares the hypergraph with its clique projection."""

import numpy as np
import polars as pl

from hedgerow.communities import find_internal_edges
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.measures import Estimate, closed_triangles, closure, propagate_estimate
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Block, Download, Text, Tiles
from hedgerow.report.charts import build_bar_chart

_MEASURE_BUDGET = 5e8
_MIN_EDGES_PER_SIZE = 10
"""A size with fewer groups than this is too noisy to draw."""
_MAX_SIZES = 30


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    H.require_edges("Comparing groups with pairs", min_size=2)
    if H.sizes.max() == 2:
        return f"No: every {terms.edge} here is a pair, so an ordinary network says it all.", []
    verdict = analysis.model.verdict_
    lead = "Groups do tell you more. " if verdict.groups_matter else ""
    n_triangles = closure(H, budget=_MEASURE_BUDGET).triangles
    n_closed = closed_triangles(H, budget=_MEASURE_BUDGET)
    open_fraction = propagate_estimate(max(1 - n_closed / max(n_triangles, 1), 0), n_triangles, n_closed)
    tiles = [
        (
            format_percent(np.sum(H.sizes > 2) / np.sum(H.sizes > 1)),
            f"of the {terms.edges} that link {terms.nodes} hold three or more",
        ),
        (
            ("≈" if isinstance(open_fraction, Estimate) else "") + format_percent(open_fraction),
            "of the trios that pairs suggest never met as one",
        ),
    ]
    notes: list[Block] = []
    if verdict.groups_matter:
        tiles.append(
            (format_percent(max(verdict.agreement, 0)), "agreement between the two views’ communities")
        )
        method = (
            "Agreement is the adjusted Rand index: 0% by chance, 100% if alike. The communities from whole "
            f"{terms.edges} describe the data in {format_number(verdict.bits_gained)} fewer bits."
        )
        notes.append(Text(method, small=True))
    blocks: list[Block] = [
        Text(
            f"Most tools break each {terms.edge} into pairs and study the network of those. That forgets whether three "
            f"{terms.nodes} came together once, or two at a time. The communities were looked for both ways."
        ),
        Tiles(tiles),
    ]
    return lead + verdict.text, [*blocks, *notes, *_build_size_blocks(analysis)]


def _build_size_blocks(analysis: Analysis) -> list[Block]:
    """Return the chart of how often an edge of each size lies within one community, and its values."""
    H = analysis.H
    terms = analysis.terms
    edge_counts = np.bincount(H.sizes)
    sizes = (np.flatnonzero(edge_counts[2:] >= _MIN_EDGES_PER_SIZE) + 2)[:_MAX_SIZES]
    if len(sizes) < 2 or not analysis.model.has_structure_:
        return []
    fractions = (
        np.bincount(H.sizes, find_internal_edges(H, analysis.model.labels_))[sizes] / edge_counts[sizes]
    )
    titles = f"{terms.nodes} in the {terms.edge}", "within one community"
    caption = f"How often does a whole {terms.edge} stay within one community?"
    chart = build_bar_chart(list(map(str, sizes)), {"": fractions}, *titles, caption, is_fraction=True)
    return [chart, Download("sizes.csv", pl.DataFrame(dict(zip(titles, (sizes, fractions), strict=True))))]
