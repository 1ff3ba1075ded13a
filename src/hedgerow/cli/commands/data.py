"""Public data sets by name, from the XGI catalogue."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

import hedgerow as hr
from hedgerow.cli.output import OutputOptions, validate_output_paths, validate_table_path
from hedgerow.cli.terminal import print_table, print_text


@dataclass
class DownloadOptions:
    """The keywords of `hedgerow.io.Catalogue`."""

    index: Annotated[str | None, typer.Option(metavar="URL", help="The address of another catalogue.")] = None
    cache: Annotated[Path | None, typer.Option(metavar="DIRECTORY", help="The cache directory.")] = None
    refresh: Annotated[bool, typer.Option("--refresh", help="Download again what is cached.")] = False
    timeout: Annotated[float, typer.Option(min=0.01, help="The network timeout, in seconds.")] = 30


def list_datasets(download: DownloadOptions, out: OutputOptions) -> None:
    """List the data sets, with their sizes."""
    validate_output_paths([out.output])
    validate_table_path(out.output)
    table = hr.io.Catalogue(**asdict(download)).to_frame()
    rows = [(*cells, "yes" if is_cached else "") for *cells, is_cached in table.rows()]
    out.write_result(table, {"datasets": table.to_dicts()}, lambda: print_table(table.columns, rows))


def get_dataset(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name from 'hedgerow data list'.")],
    download: DownloadOptions,
    out: OutputOptions,
) -> None:
    """Download a data set once, check its counts, and print the path of the copy, or write it to -o."""
    validate_output_paths([out.output])
    path, H = hr.io.Catalogue(**asdict(download)).fetch(name)
    if out.output is not None:
        validate_output_paths([out.output], [path])
        hr.write(H, out.output)
    elif not out.json:
        print_text(str(path))
    summary = {"path": str(out.output or path), "nodes": H.n_nodes, "hyperedges": H.n_edges}
    out.finish(summary, lambda: None)


SUBCOMMANDS = {"list": list_datasets, "get": get_dataset}
