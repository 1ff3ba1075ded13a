"""``hedgerow compare``."""

from typing import Annotated

import typer
lazy import numpy as np

import hedgerow as hr
from hedgerow.cli.options import Seed
from hedgerow.cli.output import OutputOptions, make_page_title, validate_output_paths, validate_table_path
from hedgerow.cli.reading import InputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.comparison import DESCRIPTIONS, FAMILIES, HIGHER_IS_CLOSER, TITLES, resolve_metric_names
from hedgerow.core.errors import InputError
from hedgerow.core.runtime.formatting import format_number, format_percent
lazy from hedgerow.comparison import Assessment, Scores

_METRICS_HELP = f"Scores or families, joined by commas: default, all, {', '.join(FAMILIES)}."


def run_compare(
    real: Annotated[str, typer.Argument(metavar="REAL", help="The real groups.")],
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", help="The candidates.")],
    reading: InputOptions,
    out: OutputOptions,
    metrics: Annotated[str, typer.Option(metavar="NAMES", help=_METRICS_HELP)] = "default",
    align: Annotated[
        bool | None, typer.Option(help="Match nodes by structure, not id. Default: if most ids are new.")
    ] = None,
    verdict: Annotated[
        bool, typer.Option(help="Judge each score against sampling noise and a shuffle, which takes longer.")
    ] = True,
    seed: Seed = 0,
) -> None:
    """Score how close other hypergraphs are to a real one, and how much of each is copied."""
    validate_output_paths([out.output], [real, *others, reading.aliases])
    validate_table_path(out.file)
    metric_names = resolve_metric_names(metrics)
    H = reading.read_hypergraph(real)
    candidates = [_read_candidate(path, reading) for path in others]
    scores = hr.comparison.compare_all(H, candidates, metrics=metric_names, aligned=align, random_state=seed)

    table = hr.comparison.to_frame(scores, others)
    summary = hr.comparison.to_dict(scores, others)
    assessments = None
    if verdict and not out.is_piped and np.count_nonzero(H.sizes) > 1:
        assessments = hr.comparison.assess_scores(H, scores, random_state=seed)
        summary["verdicts"] = [assessment.to_dict() for assessment in assessments]
    if out.page:
        title = f"How close to {make_page_title(real, 'your groups')}?"
        hr.report.write_comparison(scores, others, out.page, assessments=assessments, title=title)
    out.write_result(table, summary, lambda: _print_candidates(others, scores, assessments))


def _print_candidates(
    names: list[str], candidates: list[Scores], assessments: list[Assessment] | None
) -> None:
    for index, (name, scores) in enumerate(zip(names, candidates, strict=True)):
        assessment = None if assessments is None else assessments[index]
        print_text(f"{name}:" if assessment is None else f"{name} {assessment.text}.")
        if (share := scores.copying.copy_share) is not None:
            chance = format_percent(scores.copying.copy_share_by_chance or 0)
            print_text(
                f"Of its groups of three or more, {format_percent(share)} are real ones; by chance, {chance}."
            )
        judged = {} if assessment is None else {row["metric"]: row for row in assessment.table.to_dicts()}
        columns = () if assessment is None else ("noise", "shuffle_gap", "verdict")
        rows = [
            [
                TITLES[metric] + " (estimate)" * (metric in scores.estimates),
                *scores.get_values(metric),
                float(score),
                *(judged.get(metric, {}).get(column) for column in columns),
            ]
            for metric, score in scores.items()
            if metric not in HIGHER_IS_CLOSER
        ]
        print_table(["", "real", "this", "gap", *(column.removesuffix("_gap") for column in columns)], rows)
        for metric in filter(scores.__contains__, HIGHER_IS_CLOSER):
            print_text(f"{DESCRIPTIONS[metric]}: {format_number(scores[metric])}")
        print_text("")
    if assessments is not None:
        print_text(
            "A gap up to the noise between halves of the real data is close. A copy is close on every score."
        )


def _read_candidate(path: str, reading: InputOptions) -> hr.Hypergraph:
    """Read a candidate as the real file was read or, since a sample is often in another format, as it is."""
    try:
        return reading.read_hypergraph(path)
    except InputError:
        if reading == InputOptions():
            raise
        return InputOptions(encoding=reading.encoding).read_hypergraph(path)
