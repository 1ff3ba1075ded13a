"""How well the groups predict the user's labels."""

import numpy as np
import polars as pl

from hedgerow import classification
from hedgerow.core.runtime.formatting import format_percent, truncate_label
from hedgerow.learning.scores import Score
from hedgerow.plotting.palette import GREY, PALETTE, get_color
from hedgerow.report.analysis import Analysis, Content
from hedgerow.report.blocks import Bar, Download, Table, Text, Titled

_MAX_ROWS = 5


def build_section(analysis: Analysis) -> Content:
    if analysis.labels is None:
        return None
    H = analysis.H
    labels = analysis.labels
    seed = analysis.seed
    terms = analysis.terms
    result = edge_result = classification.classify(H, labels, random_state=seed)
    accuracy = format_percent(edge_result.accuracy.value)
    majority = format_percent(edge_result.majority.value)
    finding = (
        f"The {terms.edges} predict {terms.a_node}'s label {accuracy} of the time, "
        f"against {majority} for always guessing the commonest."
        if edge_result.beats(edge_result.majority)
        else f"The {terms.edges} say little about the labels: they get {accuracy} right, "
        f"and guessing the commonest gets {majority}."
    )
    rows = [
        _build_score_row(f"The {terms.edges}", edge_result.accuracy),
        _build_score_row("Guessing the commonest label", edge_result.majority, GREY),
    ]
    if analysis.features is not None:
        result = classification.classify(H, labels, analysis.features, random_state=seed)
        assert result.features_alone is not None
        rows.insert(0, _build_score_row(f"The {terms.edges} and the features", result.accuracy))
        rows.insert(2, _build_score_row("The features", result.features_alone, GREY))
        finding += (
            f" The features get {format_percent(result.features_alone.value)} right, "
            f"and both together {format_percent(result.accuracy.value)}."
        )
    method = (
        f"Each of the {int(result.is_given.sum()):,} given labels was hidden, a few at a time, and predicted from the "
        "rest. The range is a 95% interval. The figures hold where the unlabelled are like the labelled."
    )
    order = np.lexsort((-result.confidence, result.is_given))
    columns = {
        analysis.node_heading: analysis.node_names.tolist(),
        "Label": list(map(str, result.labels.tolist())),
        "Confidence": result.confidence.round(3),
        "Given": result.is_given,
    }
    frame = pl.DataFrame(columns)[order]
    label_rows = [
        [link, truncate_label(label), format_percent(confidence), "yes" if is_given else "no"]
        for link, (_, label, confidence, is_given) in zip(
            analysis.format_nodes(order[:_MAX_ROWS]), frame.head(_MAX_ROWS).rows(), strict=True
        )
    ]
    return finding, [
        Table(["Predicting from", "Right", "Likely range"], rows),
        _build_class_table(analysis, result),
        Text(method, small=True),
        Table(frame.columns, label_rows, "The surest labels, new ones first"),
        Download("labels.csv", frame),
    ]


def _build_score_row(name: str, score: Score, color: str = PALETTE[0]) -> list[object]:
    return [
        name,
        Bar(format_percent(score.value), score.value, color),
        f"{format_percent(score.low)} to {format_percent(score.high)}",
    ]


def _build_class_table(analysis: Analysis, result: classification.Classification) -> Table:
    _, classes = analysis.ranked_labels
    rows = []
    for code, label in enumerate(classes[: len(PALETTE)].tolist()):
        summary = result.summarize_class(label)
        recall = Bar(format_percent(summary["recall"]), summary["recall"], get_color(code))
        name = Titled(truncate_label(label), colour=get_color(code))
        rows.append([name, summary["given"], recall, summary["predicted"]])
    caption = (
        "Each label" if len(rows) == len(classes) else f"The {len(rows)} commonest of {len(classes):,} labels"
    )
    return Table(["Label", "Given", "Found when hidden", "Newly labelled"], rows, caption)
