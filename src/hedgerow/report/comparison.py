"""The page that compares candidates with a real hypergraph."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from hedgerow.comparison import (
    DESCRIPTIONS,
    HIGHER_IS_CLOSER,
    TITLES,
    Assessment,
    Scores,
    average_ranks,
)
from hedgerow.core.array_types import FloatArray, IntArray
from hedgerow.core.runtime.formatting import format_number, format_percent
from hedgerow.plotting.palette import GREY, get_color
from hedgerow.report.blocks import Bar, Block, Download, Row, Section, Table, Text, Tiles, Titled
from hedgerow.report.charts import build_line_chart
from hedgerow.report.page import write_page

_VERDICTS = {
    "close": ("Close", get_color(0)),
    "nearer": ("Nearer than a shuffle", get_color(1)),
    "off": ("Off", get_color(3)),
}


def write_comparison(
    candidates: Sequence[Scores],
    names: Sequence[str],
    path: str | os.PathLike[str],
    *,
    assessments: Sequence[Assessment] | None = None,
    title: str = "How close to the real data?",
) -> None:
    """Write a page that compares candidates with the real data: copies, ranks, distributions and scores.

    Parameters
    ----------
    candidates : sequence of Scores
        The result of `hedgerow.comparison.compare_all`.
    names : sequence of str
        A name for each candidate.
    path : str or os.PathLike
        The HTML file to write.
    assessments : sequence of Assessment, optional
        The result of `hedgerow.comparison.assess_scores`. With it, the page gives a verdict on each score.
    title : str, optional
        The page's heading.
    """
    short_names = [PurePath(name).name for name in names]
    short_names = short_names if len(set(short_names)) == len(short_names) else list(names)
    sections = [
        _build_copies_section(candidates, short_names),
        None if assessments is None else _build_verdict_section(assessments, short_names),
        _build_ranks_section(candidates, short_names),
        _build_distributions_section(candidates, short_names),
    ]
    for index, (name, scores) in enumerate(zip(short_names, candidates, strict=True)):
        sections.append(
            _build_scores_section(name, scores, None if assessments is None else assessments[index])
        )
    write_page(path, title, list(filter(None, sections)), kicker="Comparison")


def _format_share(fraction: float | None) -> str:
    return "–" if fraction is None else format_percent(fraction)


def _build_copies_section(candidates: Sequence[Scores], names: Sequence[str]) -> Section:
    memorization = [scores.copying for scores in candidates]
    worst = int(np.argmax([copying.copy_share or 0 for copying in memorization]))
    finding = "No real group of three or more members was found among the candidates’ groups."
    if max_share := memorization[worst].copy_share:
        finding = (
            f"{format_percent(max_share)} of the groups of three or more in {names[worst]} are real ones."
        )
    rows = [
        [
            Titled(
                name, "nodes matched by structure: a lower bound" if copying.aligned else "", get_color(index)
            ),
            Bar(_format_share(copying.copy_share), copying.copy_share or 0, get_color(index)),
            Bar(_format_share(copying.copy_share_by_chance), copying.copy_share_by_chance or 0, GREY),
            _format_share(copying.near_copy_share),
            f"{_format_share(copying.copy_share_with_pairs)} "
            f"(chance {_format_share(copying.copy_share_with_pairs_by_chance)})",
        ]
        for index, (name, copying) in enumerate(zip(names, memorization, strict=True))
    ]
    method = (
        "A copy wins every score, so read this first. Chance is a shuffle of the real data. A near copy shares at "
        "least three quarters of its members with a real group."
    )
    if (over_time := memorization[0].copy_share_over_time) is not None:
        method += f" The later half of the real data repeats {format_percent(over_time)} of its own."
    table = Table(["", "Copied", "By chance", "Near copies", "Counting pairs too"], rows)
    return Section("Copies", finding, [table, Text(method, small=True)])


def _build_ranks_section(candidates: Sequence[Scores], names: Sequence[str]) -> Section | None:
    # Sharing the real groups is what the first section warns of, so it earns no rank here.
    ranks = [
        {k: v for k, v in candidate_ranks.items() if k != "reconstruction"}
        for candidate_ranks in average_ranks(candidates)
    ]
    if len(candidates) < 2 or not ranks[0]:
        return None
    means = np.array([np.mean(list(candidate_ranks.values())) for candidate_ranks in ranks])
    rows = [
        [
            Titled(names[i], f"{_format_share(candidates[i].copying.copy_share)} copied", get_color(i)),
            means[i],
            *ranks[i].values(),
        ]
        for i in np.argsort(means, kind="stable").tolist()
    ]
    header = ["", "Overall", *(family.replace("_", " ").capitalize() for family in ranks[0])]
    best = names[int(means.argmin())]
    finding = f"{best} is closest overall, with a mean rank of {format_number(means.min())} of {len(ranks)}."
    return Section(
        "Ranks", finding, [Table(header, rows), Text("1 is closest; ties share a rank.", small=True)]
    )


def _compute_ccdf(values: IntArray) -> tuple[IntArray, FloatArray]:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct, counts[::-1].cumsum()[::-1] / len(values)


def _build_distributions_section(candidates: Sequence[Scores], names: Sequence[str]) -> Section | None:
    figures: list[Block] = []
    for key, x, y in (
        ("degree_w1", "groups of a member", "members"),
        ("size_w1", "members of a group", "groups"),
    ):
        if key in candidates[0].real:
            curves = {
                name: _compute_ccdf(scores.other[key]) for name, scores in zip(names, candidates, strict=True)
            }
            curves["real data"] = _compute_ccdf(candidates[0].real[key])
            figures.append(
                build_line_chart(curves, x, f"share of {y} with at least so many", "", is_log_x=True)
            )
    finding = (
        "The nearer a line lies to the dotted one, the more its degrees or sizes are like the real ones."
    )
    return Section("Distributions", finding, [Row(figures)]) if figures else None


def _build_verdict_section(assessments: Sequence[Assessment], names: Sequence[str]) -> Section:
    counts = [[len(assessment.get_metrics(verdict)) for verdict in _VERDICTS] for assessment in assessments]
    best = max(range(len(names)), key=lambda index: counts[index][:2])
    rows = [
        [
            Titled(name, colour=get_color(index)),
            *(
                Bar(str(count), count / max(sum(counts[index]), 1), colour)
                for count, (_, colour) in zip(counts[index], _VERDICTS.values(), strict=True)
            ),
        ]
        for index, name in enumerate(names)
    ]
    method = (
        "A score is close if its gap is within the real data's own noise: a 95% bound on the gap between two random "
        "halves of it, rescaled to the whole. The shuffle keeps every degree and size, so nothing is nearer on those."
    )
    table = Table(["", *(label for label, _ in _VERDICTS.values())], rows)
    return Section("Verdict", f"{names[best]} {assessments[best].text}.", [table, Text(method, small=True)])


def _build_scores_section(name: str, scores: Scores, assessment: Assessment | None) -> Section:
    """Return both sides' values of each score, with its gap and any verdict."""
    header = ["Score", "Real data", "Candidate", "Gap"]
    gaps = [metric for metric in scores if metric not in HIGHER_IS_CLOSER]
    records: list[list[Any]] = [
        [TITLES[metric], *scores.get_values(metric), scores[metric]] for metric in gaps
    ]
    finding = f"How {name} differs from the real data."
    if assessment is not None:
        header += ["Noise", "Shuffle’s gap", "Verdict"]
        finding = f"{name} {assessment.text}."
        for record, (noise, shuffle_gap, verdict) in zip(
            records, assessment.table.select("noise", "shuffle_gap", "verdict").rows(), strict=True
        ):
            record += [noise, shuffle_gap, _VERDICTS[verdict][0]]
    colours = dict(_VERDICTS.values())
    rows = [
        [
            Titled(
                "≈ " * (metric in scores.estimates) + title,
                f"{metric}{DESCRIPTIONS[metric].removeprefix(title)}",
            ),
            *(Titled(value, colour=colours[value]) if value in colours else value for value in values),
        ]
        for metric, (title, *values) in zip(gaps, records, strict=True)
    ]
    blocks: list[Block] = [Table(header, rows)]
    if scores.estimates:
        blocks.append(Text("A score marked ≈ is estimated from a sample.", small=True))
    blocks.append(
        Download("scores.csv", pl.DataFrame(records, header, orient="row", infer_schema_length=None))
    )
    if similarities := list(filter(scores.__contains__, HIGHER_IS_CLOSER)):
        blocks.append(
            Tiles([(format_number(scores[metric]), DESCRIPTIONS[metric]) for metric in similarities])
        )
    return Section(f"Scores of {name}", finding, blocks)
