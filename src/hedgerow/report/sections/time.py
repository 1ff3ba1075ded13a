"""The section on activity, duplicates and edge formation over time."""

import numpy as np
import polars as pl

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.numerics.arrays import safe_divide
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.core.temporal import sort_by_time
from hedgerow.core.transforms import take_edges
from hedgerow.exploration import EdgeFormation, Terms, Timeline, compare_activity, count_edge_formation
from hedgerow.measures import Estimate
from hedgerow.prediction import m_patterns
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Block, Download, Row, Text, Tiles
from hedgerow.report.charts import build_bar_chart

_MAX_TRIPLE_INCIDENCES = 600_000
_SAMPLING_BUDGET = 4e5
_MIN_EDGES = 20
_MIN_EDGES_PER_PERIOD = 10
"""A period with fewer edges has too noisy a fraction to draw."""

_TRIPLE_PATTERNS = ("nobody", "one pair", "two pairs", "three pairs", "all three")


def has_history(analysis: Analysis) -> bool:
    """Return whether there are enough timed edges, in enough periods, to compare them over time."""
    timeline = analysis.timeline
    return timeline is not None and int(timeline.counts.sum()) >= _MIN_EDGES and len(timeline.labels) > 1


def build_section(analysis: Analysis) -> Content:
    if not has_history(analysis):
        return None
    terms = analysis.terms
    formation = count_edge_formation(analysis.undirected, random_state=analysis.seed)
    timeline = formation.timeline
    join_prefix = "≈" if isinstance(formation.join_fraction, Estimate) else ""
    tiles = [
        (format_percent(formation.repeat_fraction), f"of the {terms.edges} repeat an earlier one exactly"),
        (format_percent(formation.new_node_fraction), f"bring {terms.a_node} never seen before"),
        (
            join_prefix + format_percent(formation.join_fraction),
            f"join known {terms.nodes} that had not all been in one {terms.edge}",
        ),
    ]
    notes = []
    if n_untimed := int(np.sum(timeline.periods < 0)):
        notes.append(f"This section leaves out {terms.count_edges(n_untimed)} without a time.")
    if timeline.is_partial.any():
        notes.append("A pale bar is a period that may be incomplete, and no trend is drawn from it.")
    notes.append(f"Shares are drawn for periods with at least {terms.count_edges(_MIN_EDGES_PER_PERIOD)}.")
    if join_prefix:
        notes.append("The figure marked ≈ is estimated from a sample.")
    timed = sort_by_time(take_edges(analysis.H, timeline.periods >= 0), 2)
    blocks = [Tiles(tiles), *_build_activity_blocks(formation, terms), Text(" ".join(notes), small=True)]
    return _describe_activity(timeline, terms), [*blocks, *_build_triple_blocks(timed, analysis)]


def _describe_activity(timeline: Timeline, terms: Terms) -> str:
    peak = int(timeline.counts.argmax())
    is_named = timeline.step in ("year", "month", "day")
    period = f"{timeline.step} was" if is_named else f"period of {timeline.step} began at"
    peak_sentence = (
        f"The busiest {period} {timeline.labels[peak]}, with {terms.count_edges(timeline.counts[peak])}."
    )
    if np.count_nonzero(~timeline.is_partial) < 2:
        return peak_sentence
    change = compare_activity(timeline)
    if change.direction == "none":
        return f"The number of {terms.edges} shows no clear rise or fall from start to end. {peak_sentence}"
    early, late = (format_number(round(mean, 1)) for mean in (change.early_mean, change.late_mean))
    return (
        f"{terms.edges.capitalize()} per {timeline.step} {'rose' if change.direction == 'rises' else 'fell'} from "
        f"{early} in the first third of the time to {late} in the last, from {change.late_start}. {peak_sentence}"
    )


def _build_activity_blocks(formation: EdgeFormation, terms: Terms) -> list[Block]:
    timeline = formation.timeline
    counts = timeline.counts
    x_title = "time since the first" if timeline.clock == "elapsed" else ""
    count_title = f"{terms.edges} per {timeline.step}"
    caption = "How busy was each period?"
    charts = [
        build_bar_chart(
            timeline.labels, {"": counts}, x_title, count_title, caption, is_partial=timeline.is_partial
        )
    ]
    frame = formation.to_frame().drop("is_partial")
    titles = {"repeats": "exact repeats", "with_new_nodes": f"with a new {terms.node}"}
    column, caption = ("repeats", "How many had formed before?")
    if formation.new_node_fraction > formation.repeat_fraction:
        column, caption = ("with_new_nodes", f"How many bring a new {terms.node}?")
    fractions = np.where(
        counts >= _MIN_EDGES_PER_PERIOD, safe_divide(frame[column].to_numpy(), counts), np.nan
    )
    if np.isfinite(fractions).sum() > 1:
        charts.append(
            build_bar_chart(
                timeline.labels,
                {"": fractions},
                x_title,
                titles[column],
                caption,
                is_fraction=True,
                is_partial=timeline.is_partial,
            )
        )
    return [Row(charts), Download("periods.csv", frame.rename(titles | {"edges": count_title}))]


def _build_triple_blocks(H: Hypergraph, analysis: Analysis) -> list[Block]:
    terms = analysis.terms
    start = int(np.searchsorted(H.indptr, H.n_incidences - _MAX_TRIPLE_INCIDENCES))
    recent = take_edges(H, np.arange(start, H.n_edges))
    if np.count_nonzero(recent.sizes == 3) < _MIN_EDGES:
        return []
    patterns = m_patterns(recent, 3, budget=_SAMPLING_BUDGET, random_state=analysis.seed)
    series = {"in the data": patterns.observed, "with times shuffled": patterns.shuffled}
    x_title = "who had met before"
    caption = f"When three {terms.nodes} come together, which of them had met before?"
    chart = build_bar_chart(
        _TRIPLE_PATTERNS, series, x_title, f"{terms.edges} of three", caption, is_fraction=True
    )
    scope = f" of the latest {terms.count_edges(recent.n_edges)}" if start else ""
    note = Text(f"On large data the trios are estimated from a sample{scope}.", small=True)
    return [chart, note, Download("trio-patterns.csv", pl.DataFrame({x_title: _TRIPLE_PATTERNS, **series}))]
