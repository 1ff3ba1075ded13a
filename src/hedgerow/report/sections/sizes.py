"""The section on the distributions of sizes and degrees."""

import numpy as np

from hedgerow.core.runtime.formatting import format_percent
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Row, Text
from hedgerow.report.charts import build_histogram
from hedgerow.report.links import format_linked, join_text

_MIN_NODES_FOR_DECILE = 20


def build_section(analysis: Analysis) -> Content:
    H = analysis.H
    terms = analysis.terms
    H.require_edges("Counting sizes")
    size, degree = (int(np.quantile(values, 0.5, method="lower")) for values in (H.sizes, H.degrees))
    finding = (
        f"A typical {terms.edge} has {terms.count_nodes(size)}, "
        f"and a typical {terms.node} is in {terms.count_edges(degree)}."
    )
    nodes_by_degree = np.argsort(-H.degrees, kind="stable")
    largest = (
        "" if analysis.summary_only else format_linked(t", {analysis.link_edge(int(H.sizes.argmax()))},")
    )
    details = [
        format_linked(t"The largest {terms.edge}{largest} has {terms.count_nodes(H.sizes.max())}. "),
        format_linked(t"The busiest {terms.node}, {analysis.link_nodes(nodes_by_degree[:1])}, "),
        f"is in {terms.count_edges(H.degrees.max())}. ",
    ]
    if H.n_nodes >= _MIN_NODES_FOR_DECILE:
        fraction = format_percent(H.degrees[nodes_by_degree[: H.n_nodes // 10]].sum() / H.n_incidences)
        details.append(
            format_linked(t"The busiest tenth of the {terms.nodes} hold {fraction} of all memberships. ")
        )
    charts = [
        build_histogram(
            H.sizes, f"{terms.nodes} in the {terms.edge}", terms.edges, f"How large are the {terms.edges}?"
        ),
        build_histogram(
            H.degrees,
            f"{terms.edges} that the {terms.node} is in",
            terms.nodes,
            f"How busy are the {terms.nodes}?",
        ),
    ]
    return finding, [Row(charts), Text(join_text([*details, "“Typical” means the median."]))]
