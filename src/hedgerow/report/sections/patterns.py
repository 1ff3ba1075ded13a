"""The section on the sets that occur together more often than chance explains."""

import polars as pl

from hedgerow.core.errors import counted
from hedgerow.core.runtime.formatting import format_number
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bar, Download, Table, Text
from hedgerow.report.links import format_linked

_MAX_DISPLAYED_ROWS = 10
_MAX_DOWNLOAD_ROWS = 500


def build_section(analysis: Analysis) -> Content:
    terms = analysis.terms
    patterns = analysis.patterns
    threshold = f"at least {terms.count_edges(patterns.min_count)}"
    command_hint = "'hedgerow patterns' searches further, and can list every frequent set."
    if not len(patterns):
        finding = f"Of the sets in {threshold}, none were found together more often than by chance."
        return finding, [Text(command_hint, small=True)]
    best = patterns.head(_MAX_DOWNLOAD_ROWS)
    members = [best.sets.members_of(row) for row in range(len(best))]
    header = [terms.nodes.capitalize(), "Times together", "Expected", "Lift"]
    lifts = best.lift[:_MAX_DISPLAYED_ROWS]
    rows = [
        [
            analysis.link_nodes(nodes),
            int(count),
            format_number(expected),
            Bar(f"{format_number(lift)}×", lift / lifts.max()),
        ]
        for nodes, count, expected, lift in zip(members, best.counts, best.expected, lifts, strict=False)
    ]
    names = ["; ".join(map(str, analysis.node_names[nodes])) for nodes in members]
    frame = pl.DataFrame(dict(zip(header, [names, best.counts, best.expected, best.lift], strict=True)))
    finding = format_linked(
        t"{analysis.link_nodes(members[0], 5)} go together most clearly: they share "
        t"{terms.count_edges(int(best.counts[0]))}, where chance would give {format_number(best.expected[0])}."
    )
    method = (
        f"Found {counted(len(patterns), 'pattern')} in {threshold} each, the most certain first. About one in twenty "
        f"may be a coincidence. The expected count allows for how common the {terms.nodes} are, for the sizes of the "
        f"{terms.edges}, and for the smaller patterns inside; the lift is the count over it. {command_hint}"
    )
    return finding, [Table(header, rows), Text(method, small=True), Download("patterns.csv", frame)]
