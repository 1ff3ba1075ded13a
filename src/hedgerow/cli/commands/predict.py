"""``hedgerow predict``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.member_names import parse_members
from hedgerow.cli.options import Seed, TrainingOptions, make_choice_option
from hedgerow.cli.output import OutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.errors import InputError, counted
from hedgerow.core.runtime.formatting import format_percent
from hedgerow.prediction import METHODS
lazy from hedgerow.prediction import Backtest, Prediction

_MAX_DISPLAYED_ROWS = 20


@dataclass
class PredictorOptions(TrainingOptions):
    """The options that only some methods have."""

    pool_size: Annotated[int | None, typer.Option(help="The most candidates that --top ranks.")] = None
    recency: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="For copy and the classic scores: fade over this share of the history."
        ),
    ] = None
    pooling: Annotated[str | None, make_choice_option("For nhp", ("maxmin", "mean"))] = None


def run_predict(
    data: Data,
    reading: InputOptions,
    out: OutputOptions,
    settings: PredictorOptions,
    top: Annotated[int | None, typer.Option(min=1, metavar="K", help="How many groups. Default: 20.")] = None,
    repeats: Annotated[
        bool, typer.Option("--repeats", help="Also propose groups that have formed before.")
    ] = False,
    candidates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these groups instead.")
    ] = None,
    complete: Annotated[
        str | None, typer.Option(metavar="A,B", help="Rank who would join these members.")
    ] = None,
    evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Back-test on the last fifth of the data.")
    ] = False,
    reasons: Annotated[
        bool, typer.Option("--reasons", help="Add a column with the evidence for each.")
    ] = False,
    method: Annotated[str, make_choice_option("Method", METHODS)] = METHODS.default,
    seed: Seed = 0,
) -> None:
    """Rank the groups likeliest to form next, and say how far to trust the list."""
    validate_output_paths([out.output], [data, candidates, reading.aliases])
    validate_table_path(out.output, "report")
    modes = {
        "--candidates": candidates,
        "--complete": complete,
        "--evaluate": evaluate or None,
        "--repeats": repeats or None,
    }
    conflicts = [name for name, value in modes.items() if value is not None]
    if top is not None and candidates is not None:
        conflicts.append("--top")
    if reasons and evaluate:
        conflicts.append("--reasons")
    if len(conflicts) > 1:
        raise InputError(f"{conflicts[0]} and {conflicts[1]} do not go together. Leave one out.")
    predictor_class = METHODS[method]
    predictor = predictor_class(
        random_state=seed, **settings.build_method_kwargs(f"--method {method}", predictor_class)[0]
    )
    H = reading.read_hypergraph(data)
    if evaluate:
        backtest = hr.prediction.evaluate(H, predictor, k=top or 100, random_state=seed)
        out.write_result(
            backtest.to_frame(), {"method": method} | backtest.to_dict(), lambda: _print_backtest(backtest)
        )
        return
    if candidates is not None:
        columns = {name: getattr(reading, name) for name in ("members", "group", "member", "member_sep")}
        edges = hr.prediction.read_candidates(candidates, H, encoding=reading.encoding, **columns)
        prediction = predictor.fit(H).predict(edges)
    elif complete is not None:
        members = parse_members(complete, H)
        prediction = predictor.fit(H).complete(members, top or _MAX_DISPLAYED_ROWS)
    else:
        prediction = predictor.fit(H).top(top or _MAX_DISPLAYED_ROWS, repeats=repeats)
    summary = {"method": method} | prediction.to_dict(reasons=reasons)
    out.write_result(
        prediction.to_frame(reasons=reasons),
        summary,
        lambda: _print_prediction(prediction, summary["by_time"], out),
    )


def _print_prediction(prediction: Prediction, by_time: bool, out: OutputOptions) -> None:
    head = prediction.head(_MAX_DISPLAYED_ROWS)
    rows = [
        ("; ".join(map(str, members)), format_percent(score) if head.is_probability else score, reason)
        for members, score, reason in zip(
            head.groups.to_edges(), head.scores.tolist(), head.reasons(), strict=True
        )
    ]
    print_table(["Members", "Chance" if head.is_probability else "Score", "Why"], rows)
    if head.is_probability:
        print_text("\nThe chance is that of forming, exactly, while the data grows by a quarter.")
        if not by_time:
            print_text("Without times, it is learned by hiding groups at random, which can overstate it.")
    hint = "See how far to trust the scores with --evaluate."
    if len(prediction.scores) > len(rows) and out.output is None:
        hint = f"Write all {len(prediction.scores):,} with -o next.csv. {hint}"
    print_text(f"\n{hint}")


def _print_backtest(backtest: Backtest) -> None:
    part = "the last" if backtest.by_time else "a random"
    print_text(
        f"Learned from {counted(backtest.n_history, 'group')} and tested on {part} {backtest.n_future:,}. "
        f"Of those, {format_percent(backtest.repeat_share)} were repeats. "
        f"There were {counted(backtest.n_new, 'new group')}, "
        f"and the candidates included {format_percent(backtest.pool_recall)} of them.\n"
    )
    rows = [
        (
            f"{figure.test} {figure.negatives}".strip()
            + ": "
            + figure.metric.replace("average precision", "AP").replace("auc", "AUC"),
            f"{figure.value:.3f}",
            f"{figure.chance:.3f}",
            f"{figure.classic:.3f} {figure.classic_name}",
        )
        for figure in backtest.figures
    ]
    print_table(["Test", "Result", "Chance", "Best classic score"], rows)
    print_text(
        "\nAP is average precision. 'new degree' is new groups against degree-matched fakes, and so on."
    )
    if not backtest.by_time:
        print_text("\nWithout times, groups were hidden at random: an easier test than the real future.")
    if backtest.n_new < 30:
        print_text("\nWith so few new groups, these figures are rough.")
