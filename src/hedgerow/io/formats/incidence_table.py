"""A dense incidence matrix as a table, with one row per node and one column per edge, or the transpose."""

import numpy as np
import polars as pl

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import format_ids
from hedgerow.core.limits import FREE_CELLS, check_limit
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.formats.matrices import get_matrix_entries
from hedgerow.io.formats.tables import UNSAFE_TEXT, build_column, stringify_ids
from hedgerow.io.source import PathLike, Source
from hedgerow.io.tabular.binary_tables import add_matrix_header
from hedgerow.io.tabular.detection import READ_ONLY_SUFFIXES, detect_table_format, get_table_format_by_suffix
from hedgerow.io.tabular.frames import read_layout
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.reader import load_table
from hedgerow.io.tabular.writer import encode_table


def read_hypergraph(source: Source, options: ReadOptions) -> Hypergraph:
    """Read a table of 0 and 1 whose rows are nodes or, for the format ``"onehot"``, edges."""
    table = add_matrix_header(load_table(source, detect_table_format(source), options, ()))
    return read_layout(table, options, options)


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write the matrix in the table format that the suffix implies, or else as CSV."""
    check_limit("cells in a 0/1 table", H.n_nodes * H.n_edges, FREE_CELLS, "Write .mtx or .npz instead.")
    edge_names = format_ids(H.edge_ids, "edge", UNSAFE_TEXT)
    conflicts = [name for name in [*edge_names, *map(str, H.node_ids.tolist())] if name.rstrip("_") == "node"]
    id_column_name = "node" + "_" * max(map(len, conflicts), default=0)
    entries = np.ones(H.n_incidences, np.int8) if H.incidence_weights is None else get_matrix_entries(H)
    matrix = H.matrix(entries).toarray()
    columns = [build_column(id_column_name, stringify_ids(H.node_ids, "node", UNSAFE_TEXT))]
    columns += [pl.Series(name, matrix[:, index]) for index, name in enumerate(edge_names)]
    format = None if Source(path).suffix in READ_ONLY_SUFFIXES else get_table_format_by_suffix(path)
    write_bytes(path, encode_table(pl.DataFrame(columns), format or "csv"))
