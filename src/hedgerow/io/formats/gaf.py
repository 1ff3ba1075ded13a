"""GO annotation files (GAF): each term is the edge of the gene symbols that are annotated with it."""

from dataclasses import replace

import polars as pl

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.source import Source
from hedgerow.io.tabular.frames import convert_table
from hedgerow.io.tabular.options import DISABLED, ReadOptions
from hedgerow.io.tabular.table import Table

_COLUMN_INDICES = frozendict(
    gene_id=1, symbol=2, qualifier=3, term=4, evidence=6, aspect=8, gene_name=9, taxon=12
)
_MIN_COLUMNS = 5


def read_hypergraph(source: Source, options: ReadOptions) -> Hypergraph:
    """Read the annotations. Those with the qualifier ``NOT`` state that a gene lacks the term, and are skipped."""
    lines = pl.Series(source.read_lines())
    is_annotation = (
        lines.str.contains(r"^[^!]*\S") & ~lines.str.contains(r'^"?!') & lines.str.contains(r"\t.*\S")
    )
    is_stray = ~is_annotation & ~lines.str.contains(r'^"?!|^\s*$') & (is_annotation.cum_sum() > 0)
    cells = lines.str.split("\t")
    is_short = is_stray | (is_annotation & (cells.list.len() < _MIN_COLUMNS))
    if is_short.any() or not is_annotation.any():
        line = is_short.arg_true()[0] + 1 if is_short.any() else None
        raise InputError(
            "Expected the tab-separated columns of a GO annotation. Download the file again.", line=line
        )
    cells = cells.filter(is_annotation)
    line_numbers = is_annotation.arg_true() + 1
    frame = pl.DataFrame(
        {
            name: cells.list.get(index, null_on_oob=True).str.strip_chars().replace("", None)
            for name, index in _COLUMN_INDICES.items()
        }
    )
    frame = frame.with_columns(pl.col("symbol").fill_null(pl.col("gene_id")))
    table = Table(frame, record_unit="line", get_record_number=line_numbers.item)
    is_negated = frame["qualifier"].str.contains(r"(?i)(?:^|\|)NOT(?:\||$)").fill_null(False)
    table = table.drop_rows(is_negated, "Annotations skipped for the qualifier NOT")
    table = table.add_notes("Read GO annotations: each term is a group of genes. Parent terms are not added.")
    # NA and nan are gene symbols of Drosophila.
    defaults = {
        "group": options.group or "term",
        "member": options.member or "symbol",
        "na_values": options.na_values or DISABLED,
    }
    return convert_table(table, replace(options, **defaults))  # type: ignore[arg-type]
