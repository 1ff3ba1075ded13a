"""``hedgerow trends``."""

from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import Seed, make_choice_option
from hedgerow.cli.output import KeyedOutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.errors import InputError, counted
from hedgerow.core.runtime.formatting import format_percent, truncate_label
lazy from hedgerow.exploration import Trends

_MAX_DISPLAYED_ROWS = 15
_NOUNS = {"node": ("member", None), "pattern": ("pattern", None), "community": ("community", "communities")}


def run_trends(
    data: Data,
    reading: InputOptions,
    out: KeyedOutputOptions,
    kind: Annotated[str, make_choice_option("What to follow", _NOUNS)] = "node",
    fdr: Annotated[float, typer.Option(help="The false discovery rate.")] = 0.05,
    seed: Seed = 0,
) -> None:
    """List the members, patterns or communities that rise, fade, arrive or leave."""
    validate_output_paths([out.output], [data, reading.aliases])
    validate_table_path(out.output, "report")
    if out.keep and kind != "node":
        raise InputError(f"--keep adds columns of the nodes, so it does not apply to --kind {kind}.")
    H = reading.read_hypergraph(data)
    trends = hr.exploration.find_trends(H, kind=kind, fdr=fdr, random_state=seed)
    table = out.add_input_columns(trends.to_frame(), H) if kind == "node" else trends.to_frame()
    out.write_result(table, trends.to_dict(), lambda: _print_trends(trends))


def _print_trends(trends: Trends) -> None:
    print_text(
        f"{trends.n_significant:,} of {counted(len(trends.keys), *_NOUNS[trends.kind])} changed by more than chance, "
        f"from the {trends.n_earlier:,} groups before {trends.split} to the {trends.n_later:,} since."
    )
    top = trends.to_frame().head(min(trends.n_significant, _MAX_DISPLAYED_ROWS))
    rows = [
        (
            truncate_label(key),
            direction,
            format_percent(earlier / trends.n_earlier),
            format_percent(later / trends.n_later),
            q_value,
        )
        for key, _, q_value, direction, earlier, later in top.rows()
    ]
    if rows:
        print_table([_NOUNS[trends.kind][0], "trend", "earlier", "later", "q-value"], rows)
