"""``hedgerow rank``."""

from dataclasses import dataclass
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.options import MethodOptions, Seed, make_choice_option
from hedgerow.cli.output import KeyedOutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.reading import Data, InputOptions
from hedgerow.cli.terminal import print_table, print_text
from hedgerow.core.errors import counted
from hedgerow.core.runtime.progress import track_stage
from hedgerow.ranking import METHODS, PRESETS

_MAX_DISPLAYED_ROWS = 10


@dataclass
class RankingOptions(MethodOptions):
    """The options that only some methods have."""

    s: Annotated[
        int | None,
        typer.Option("--s", "-s", min=1, help="The minimum overlap (s- methods) or group size (hyper-core)."),
    ] = None
    preset: Annotated[str | None, make_choice_option("The kind of node-edge centrality", PRESETS)] = None
    damping: Annotated[float | None, typer.Option(help="PageRank's damping factor. Default: 0.85.")] = None
    n_sources: Annotated[
        int | None,
        typer.Option("--sources", min=2, help="The most source nodes of an s- method's searches."),
    ] = None


def run_rank(
    data: Data,
    reading: InputOptions,
    out: KeyedOutputOptions,
    settings: RankingOptions,
    method: Annotated[str, make_choice_option("Method", METHODS)] = METHODS.default,
    edges: Annotated[bool, typer.Option("--edges", help="Rank the groups, not their members.")] = False,
    seed: Seed = 0,
) -> None:
    """Score each node by how central it is, highest first."""
    validate_output_paths([out.output], [data, reading.aliases])
    validate_table_path(out.output, "report")
    [options] = settings.build_method_kwargs(f"--method {method}", METHODS[method])
    H = reading.read_hypergraph(data)
    with track_stage("Ranking"):
        scores = hr.ranking.rank(H, method=method, edges=edges, random_state=seed, **options)
    table = H.edge_frame(score=scores, members=H.member_lists()) if edges else H.node_frame(score=scores)
    table = table.sort("score", descending=True, maintain_order=True)
    top = table.head(_MAX_DISPLAYED_ROWS)

    def print_summary() -> None:
        print_text(f"The top of {counted(table.height, 'group' if edges else 'node')}, by {method}:")
        print_table(top.columns, top.rows())

    summary = {"method": method, "nodes": H.n_nodes, "hyperedges": H.n_edges, "top": top.to_dicts()}
    out.write_result(out.add_input_columns(table, H), summary, print_summary)
