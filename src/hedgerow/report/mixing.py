"""The page on how known classes mix in edges."""

import os
from collections.abc import Sequence

import numpy as np

from hedgerow.communities import Mixing, compute_class_cooccurrence, mixing
from hedgerow.core.array_types import FloatArray
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ignored_fields import OPTIONAL_FIELDS, warn_ignored_fields
from hedgerow.core.labels import Labels
from hedgerow.core.runtime.formatting import format_number, truncate_label
from hedgerow.plotting.palette import PALETTE
from hedgerow.report.blocks import Block, Download, Row, Section, Shaded, Table, Text
from hedgerow.report.charts import build_bar_chart
from hedgerow.report.page import write_page

_MAX_SIZES = 6
_MAX_KINDS_PER_SIZE = 8
_MAX_CLASSES = 20
_MAX_SHADED_RATIO = 8


def mixing_finding(fit: Mixing) -> str:
    """Describe the kind of edge that the classes favour most.

    Parameters
    ----------
    fit : Mixing
        A result of `hedgerow.communities.mixing`.

    Returns
    -------
    str
        One plain sentence.
    """
    rows = [row for row in fit.to_frame(noun="class").to_dicts() if row["signal"] and row["enrichment"] > 1]
    if not rows or not fit.has_structure:
        return "The classes mix in groups as they would by chance."
    top = max(rows, key=lambda row: row["observed"] * np.log(row["enrichment"]))
    kind = top["kind"]
    enrichment = format_number(top["enrichment"])
    qualifier = "" if fit.bits_saved > 0 else ", though the classes explain little overall"
    return f"Among groups of {top['size']}, “{kind}” is {enrichment} times as common as by chance{qualifier}."


def write_mixing(
    H: Hypergraph, labels: Labels, path: str | os.PathLike[str], *, fits: Sequence[Mixing] | None = None
) -> None:
    """Write an HTML page on how known classes mix in edges.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    labels : sequence or mapping
        The class of each node, in node order or by node id.
    path : path-like
        The file to write.
    fits : sequence of Mixing, optional
        The result of `hedgerow.communities.mixing`. Default: computed.

    Raises
    ------
    InputError
        If no edge has two labeled members.
    """
    fits = mixing(H, labels) if fits is None else fits
    sections = [
        _build_rates_section(fits[0]),
        _build_cooccurrence_section(H, labels),
        _build_ranking_section(fits),
    ]
    write_page(path, "How the classes mix in groups", sections, kicker="Known classes")


def _build_rates_section(fit: Mixing) -> Section:
    frame = fit.to_frame()
    totals = fit.rates.sum_by_size(fit.rates.observed)
    sizes = sorted(size for size in np.argsort(-totals, kind="stable")[:_MAX_SIZES].tolist() if totals[size])
    rows = fit.to_frame(noun="class").to_dicts()
    charts = []
    for size in sizes:
        size_rows = [row for row in rows if row["size"] == size]
        min_weight = sorted(max(row["observed"], row["shuffled"]) for row in size_rows)[
            -_MAX_KINDS_PER_SIZE:
        ][0]
        size_rows = [row for row in size_rows if max(row["observed"], row["shuffled"]) >= min_weight]
        kinds = [f"{row['kind']} ({format_number(row['enrichment'])}×)" for row in size_rows]
        series = {
            title: [row[column] / totals[size] for row in size_rows]
            for title, column in [("Observed", "observed"), ("By chance", "shuffled")]
        }
        caption = f"Groups of {size} ({format_number(totals[size])})"
        charts.append(build_bar_chart(kinds, series, "", "share of groups", caption, is_fraction=True))
    method = (
        f"The kinds of group are those of the {fit.affinity} affinity. “By chance” "
        "shuffles the members, keeping each one's number of groups. The number in brackets is the ratio of the two."
    )
    if fit.affinity == "diversity":
        method += (
            " Diversity is the number of equal classes that would be as mixed: the inverse Simpson index."
        )
    pairs = [Row(charts[start : start + 2]) for start in range(0, len(charts), 2)]
    blocks: list[Block] = [*pairs, Text(method, small=True), Download("affinity.csv", frame)]
    return Section("Kinds of group", mixing_finding(fit), blocks)


def _build_cooccurrence_section(H: Hypergraph, labels: Labels) -> Section:
    with warn_ignored_fields(H, "The page", OPTIONAL_FIELDS):  # `mixing` has given the warning.
        cooccurrence = compute_class_cooccurrence(H, labels, max_classes=_MAX_CLASSES)
    names = [truncate_label(label, 24) for label in cooccurrence.classes]
    ratio = format_number(cooccurrence.within_class_ratio)
    finding = f"Members meet their own class {ratio} times as often as they would by chance."
    return Section("Who meets whom", finding, [_build_heat_map(names, cooccurrence.ratios)])


def _build_heat_map(names: Sequence[str], ratios: FloatArray) -> Table:
    def build_cell(ratio: float) -> Shaded:
        strength = abs(np.log2(np.clip(ratio, 1 / _MAX_SHADED_RATIO, _MAX_SHADED_RATIO))) / np.log2(
            _MAX_SHADED_RATIO
        )
        return Shaded(f"{format_number(round(ratio, 2))}×", strength, PALETTE[0 if ratio > 1 else 1])

    rows = [[name, *map(build_cell, row)] for name, row in zip(names, ratios.tolist(), strict=True)]
    caption = "How often members of two classes share a group, against chance."
    return Table(["", *names], rows, f"{caption} At most {_MAX_CLASSES} classes are shown.")


def _build_ranking_section(fits: Sequence[Mixing]) -> Section:
    rows = [[fit.affinity, fit.bits_saved, fit.log_likelihood, fit.parameters, fit.bic] for fit in fits]
    table = Table(["Affinity", "Bits saved", "Log-likelihood", "Parameters", "BIC"], rows)
    method = (
        "Bits saved is how much shorter the data is to state with the classes than without, after paying to state "
        "the classes and the rates. BIC does not pay for the classes, and lower is better."
    )
    finding = f"The {fits[0].affinity} affinity describes the groups most briefly."
    if fits[0].bits_saved <= 0:
        finding = "No affinity saves as much as it costs to state the classes."
    return Section("Which description fits", finding, [table, Text(method, small=True)])
