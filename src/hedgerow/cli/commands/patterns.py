"""``hedgerow patterns``."""

from dataclasses import dataclass
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import MethodOptions
from hedgerow.cli.output import OutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.result_head import print_head
from hedgerow.cli.terminal import print_text
from hedgerow.core.errors import InputError, counted
lazy from hedgerow.patterns import Itemsets, PatternTable, Rules


@dataclass
class MiningOptions(MethodOptions):
    """The options of the three kinds of list."""

    min_count: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The fewest groups that must hold a set. Default: automatic."),
    ] = None
    max_length: Annotated[int | None, typer.Option(min=1, metavar="K", help="The most members of a set.")] = (
        None
    )
    fdr: Annotated[float | None, typer.Option(help="The false discovery rate. Default: 0.05.")] = None
    max_steps: Annotated[
        int | None, typer.Option(min=1, help="The work budget of the search for patterns.")
    ] = None
    min_confidence: Annotated[float | None, typer.Option(help="For --rules: the lowest confidence.")] = None
    max_itemsets: Annotated[
        int | None,
        typer.Option(min=1, help="For --all and --rules: the limit on the rows. Default: 10 million."),
    ] = None


def run_patterns(
    data: Data,
    reading: InputOptions,
    out: OutputOptions,
    settings: MiningOptions,
    all_itemsets: Annotated[
        bool, typer.Option("--all", help="List every frequent itemset, with no test.")
    ] = False,
    rules: Annotated[bool, typer.Option("--rules", help="List association rules, with no test.")] = False,
) -> None:
    """List the members that occur together more than chance explains, strongest first.

    With --transpose, list the groups that overlap most.
    """
    validate_output_paths([out.output], [data, reading.aliases])
    validate_table_path(out.output, "report")
    if all_itemsets and rules:
        raise InputError("--all and --rules do not go together. Leave one out.")
    mode = "--all" if all_itemsets else "--rules" if rules else "the list of significant patterns"
    mine = (
        hr.patterns.mine_itemsets
        if all_itemsets
        else hr.patterns.mine_rules
        if rules
        else hr.patterns.find_patterns
    )
    [options] = settings.build_method_kwargs(mode, mine)
    H = reading.read_hypergraph(data)
    result = mine(H, **options)
    # A summary needs only the first rows, and the whole table may have millions.
    summary = result.to_dict()
    if out.output is not None or out.is_piped:
        hr.io.write_table(result.to_frame(), out.output or "-")

    def print_summary() -> None:
        print_text(_describe_result(result, "member" if reading.transpose else "group"))
        print_head(summary["best"], len(result), out)

    out.finish(summary, print_summary)


def _describe_result(result: PatternTable | Itemsets | Rules, unit: str) -> str:
    threshold = f"in at least {counted(result.min_count, unit)}"
    if isinstance(result, Itemsets):
        return f"{counted(len(result), 'itemset')} {threshold}."
    if isinstance(result, Rules):
        return f"{counted(len(result), 'rule')} {threshold}. Their lift is not tested against chance."
    if not len(result):
        return f"No set {threshold} occurs more often than chance explains. --all lists the most frequent."
    return f"{counted(len(result), 'pattern')} {threshold}, and more often than chance explains."
