"""``hedgerow recommend``."""

from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.member_names import parse_members
from hedgerow.cli.options import Load, Save, Seed
from hedgerow.cli.output import OutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import InputOptions, OptionalData
from hedgerow.cli.result_head import print_head
from hedgerow.core.errors import InputError, counted
from hedgerow.core.runtime.progress import logger
lazy from hedgerow.prediction import RecommenderBacktest


def run_recommend(
    reading: InputOptions,
    out: OutputOptions,
    data: OptionalData = None,
    given: Annotated[
        str | None, typer.Option(metavar="A,B", help="The members so far. Use ; if the names hold commas.")
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Many such groups, one a line.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many nodes for each query.")] = 10,
    save: Save = None,
    load: Load = None,
    seed: Seed = 0,
) -> None:
    """Given some members of a group, rank who or what else belongs in it."""
    validate_output_paths([out.output, save], [data, queries, load, reading.aliases])
    validate_table_path(out.output)
    if given is not None and queries is not None:
        raise InputError("--given and --queries do not go together. Leave one out.")
    if given is None and queries is None and (save is None or out.output is not None):
        raise InputError("Name the members so far with --given A,B, or a file of such groups with --queries.")
    if load is not None:
        recommender = hr.prediction.Recommender.load(load)
        H = recommender.history_
        if data:
            logger.warning("DATA is not read: the saved model holds the groups that it learned from.")
    elif data:
        H = reading.read_hypergraph(data)
    else:
        raise InputError("Name a file of groups to learn from, or a saved model with --load.")
    # The queries are read before fitting, so that a mistake in them costs no time.
    query_edges = None
    if queries is not None:
        query_edges = hr.prediction.read_queries(queries, H, encoding=reading.encoding)
    elif given is not None:
        query_edges = hr.Hypergraph.from_edges([parse_members(given, H)])
        if not query_edges.n_nodes:
            raise InputError("--given names no member. Name at least one.")
    if load is None:
        recommender = hr.prediction.Recommender(random_state=seed).fit(H)
    if save is not None:
        recommender.save(save)
        logger.info("Saved the model to %s", save)
    summary = {"backtest": recommender.backtest_.to_dict()}
    logger.info(_describe_backtest(recommender.backtest_))
    if query_edges is None:
        out.finish(summary, lambda: None)
        return
    result = recommender.recommend(query_edges, top)
    summary |= result.to_dict()
    table = result.to_frame()
    rows = table.head(top if given else 2 * top).to_dicts()
    out.write_result(table, summary, lambda: print_head(rows, table.height, out))


def _describe_backtest(backtest: RecommenderBacktest) -> str:
    if not backtest.n_queries:
        return "The data is too small for a back-test, so the probabilities are not calibrated."
    labels = {
        f"this recommender ({backtest.scorer})": backtest.scorer,
        f"best simple scorer ({backtest.best_simple_scorer})": backtest.best_simple_scorer,
        "popularity": "popularity",
    }
    held_out = "the latest groups" if backtest.by_time else "random groups"
    lines = [
        f"Back-test: one member hidden from {held_out}, {counted(backtest.n_queries, 'query', 'queries')}."
    ]
    lines += [
        f"  {label + ':':<34} in the top 10 {backtest.recall[name]:6.1%}, MRR {backtest.mrr[name]:.3f}"
        for label, name in labels.items()
    ]
    return "\n".join(lines)
