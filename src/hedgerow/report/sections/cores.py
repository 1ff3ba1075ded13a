"""The section on the hyper-core decomposition."""

import numpy as np
import polars as pl

from hedgerow.core.array_types import IntArray
from hedgerow.core.runtime.formatting import format_percent
from hedgerow.exploration import compare_core_depths
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Block, Download, Text
from hedgerow.report.charts import build_line_chart
from hedgerow.report.links import format_linked

_MAX_LISTED_NODES = 16
_MAX_CURVE_POINTS = 200


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    contrast = compare_core_depths(H, random_state=analysis.seed)
    core = contrast.core
    depth = int(contrast.depths.max())
    if depth < 2:
        return (
            f"There is no core: no set of {terms.nodes} shares more than one {terms.edge} each with the others.",
            [],
        )
    null_depth = contrast.shuffled_depths.max()
    figures = (
        f"{terms.count_nodes(len(core))} ({format_percent(len(core) / H.n_nodes)}), each in at least {depth:,} "
        f"different {terms.edges} with the others; in shuffled data that figure reaches {null_depth:,}."
    )
    finding = f"No core stands out. The most tightly knit are {figures}"
    blocks: list[Block] = []
    if contrast.has_core:
        finding = f"At the centre is a core of {figures}"
        names = analysis.link_nodes(core[np.argsort(-H.degrees[core], kind="stable")], _MAX_LISTED_NODES)
        blocks.append(Text(format_linked(t"The core is {names}.")))
    curves = {
        "This data": _count_nodes_by_depth(contrast.depths),
        "The deepest shuffle": _count_nodes_by_depth(contrast.shuffled_depths),
    }
    method = (
        f"{terms.nodes.capitalize()} are peeled away, those in fewest {terms.edges} first. The depth of "
        f"{terms.a_node} is the largest k for which it survives when all that are left must be in k different "
        f"{terms.edges} of two or more: the (k, 2) hyper-core. Shuffling keeps every size and number of {terms.edges}."
    )
    frame = pl.DataFrame({analysis.node_heading: analysis.node_names.tolist(), "Depth": contrast.depths})
    return finding, [
        *blocks,
        build_line_chart(curves, "depth", f"{terms.nodes} at least this deep", ""),
        Text(method, small=True),
        Download("cores.csv", frame[np.lexsort((-H.degrees, -contrast.depths))]),
    ]


def _count_nodes_by_depth(depths: IntArray) -> tuple[IntArray, IntArray]:
    levels = np.unique(np.linspace(1, depths.max(), _MAX_CURVE_POINTS).astype(np.int64))
    return levels, np.cumsum(np.bincount(depths)[::-1])[::-1][levels]
