"""The section on the nodes, patterns and communities that rise, fade, arrive or leave."""

from collections.abc import Callable

import numpy as np
import polars as pl

from hedgerow.core.array_types import IntArray
from hedgerow.core.runtime.formatting import format_percent
from hedgerow.exploration import Trends, find_trends
from hedgerow.plotting.palette import PALETTE
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Block, Download, Sparkline, Table, Text
from hedgerow.report.links import format_linked, join_text
from hedgerow.report.sections.time import has_history

_MAX_ROWS_PER_DIRECTION = {"node": 5, "pattern": 3, "community": 3}
_MIN_PRINTED_Q_VALUE = 1e-4

type _Namer = Callable[[int], str]


def build_section(analysis: Analysis) -> Content:
    if not has_history(analysis):
        return None
    H = analysis.H
    terms = analysis.terms
    sets = analysis.patterns.sets
    kinds: list[tuple[Trends, str, _Namer, _Namer]] = [
        (
            find_trends(H),
            analysis.node_heading,
            lambda node: analysis.link_nodes(np.array([node])),
            lambda node: analysis.node_names[node],
        ),
        (
            find_trends(H, kind="pattern", pattern_table=analysis.patterns),
            "Pattern",
            lambda pattern: analysis.link_nodes(sets.members_of(pattern)),
            lambda pattern: "; ".join(analysis.node_names[sets.members_of(pattern)]),
        ),
    ]
    if H.sizes.max() > 1 and analysis.model.has_structure_:
        trends = find_trends(H, kind="community", labels=analysis.model.labels_)
        kinds.append((trends, "Community", analysis.link_community, "Community {}".format))
    node_trends = kinds[0][0]
    method = (
        f"“Earlier” is the share of the {terms.count_edges(node_trends.n_earlier)} before {node_trends.split}, and "
        f"“Later” that of the {node_trends.n_later:,} since. The small bars count {terms.edges} in each period. Of "
        "the rows up to a q-value, at most that share are expected to be flukes. One short burst is not a trend."
    )
    significant = [kind for kind in kinds if kind[0].n_significant]
    if not significant:
        subject = f"{terms.node}, pattern or community" if len(kinds) > 2 else f"{terms.node} or pattern"
        return f"No {subject} is clearly more or less common since {node_trends.split} than before.", []
    blocks = [block for kind in significant for block in _build_table(*kind)]
    trends, _, link_item, _ = significant[0]
    # A bare number would not read as a name in a sentence.
    prefix = f"{terms.node} " if trends is node_trends and analysis.node_names[0].isdigit() else ""
    finding = _describe_extremes(trends, lambda index: join_text([prefix, link_item(index)]), terms.edges)
    return finding, [*blocks, Text(method, small=True)]


def _sort_significant_rows(trends: Trends) -> IntArray:
    """Return the significant rows, from the largest rise to the largest fall."""
    return np.argsort(-trends.changes[: trends.n_significant], kind="stable")


def _format_shares(trends: Trends, row: int) -> tuple[str, str]:
    return format_percent(trends.earlier[row] / trends.n_earlier), format_percent(
        trends.later[row] / trends.n_later
    )


def _describe_extremes(trends: Trends, link_item: _Namer, noun: str) -> str:
    rows = _sort_significant_rows(trends)
    clauses: list[str] = []
    for row, sign, verb in ((rows[0], 1, "rose"), (rows[-1], -1, "fell")):
        if np.sign(trends.changes[row]) == sign:
            earlier, later = _format_shares(trends, row)
            unit = "" if clauses else f" of the {noun}"
            clause = format_linked(t"{link_item(trends.indices[row])} {verb} from {earlier}{unit} to {later}")
            clauses += [", and ", clause] if clauses else [clause]
    return join_text([f"Since {trends.split}, ", *clauses, "."])


def _build_table(trends: Trends, title: str, link_item: _Namer, name_item: _Namer) -> list[Block]:
    order = _sort_significant_rows(trends)
    changes = trends.changes[order]
    directions = trends.directions
    limit = _MAX_ROWS_PER_DIRECTION[trends.kind]
    rows = []
    for row in [*order[changes > 0][:limit], *order[changes < 0][-limit:]]:
        counts = trends.count_by_period(row)
        colour = PALETTE[0 if directions[row] in ("rises", "arrives") else 1]
        q_value = trends.q_values[row]
        rows.append(
            [
                link_item(trends.indices[row]),
                Sparkline(directions[row], (counts / counts.max()).tolist(), colour),
                *_format_shares(trends, row),
                f"<{_MIN_PRINTED_Q_VALUE:g}" if q_value < _MIN_PRINTED_Q_VALUE else f"{q_value:.2g}",
            ]
        )
    columns = {
        title: list(map(name_item, trends.indices[order])),
        "Trend": directions[order],
        "Earlier": trends.earlier[order] / trends.n_earlier,
        "Later": trends.later[order] / trends.n_later,
        "q-value": trends.q_values[order],
    }
    caption = f"{title} trends: {len(order):,} of {len(trends.keys):,} changed"
    if len(rows) < len(order):
        caption += ", and these the most"
    filename = f"{'member' if trends.kind == 'node' else trends.kind}-trends.csv"
    return [Table(list(columns), rows, caption), Download(filename, pl.DataFrame(columns))]
