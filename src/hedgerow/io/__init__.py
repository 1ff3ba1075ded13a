"""Input and output: hypergraph files, result tables, saved models, data sets and other libraries' objects."""

lazy from hedgerow.io.api import read, read_graph, write
lazy from hedgerow.io.atomic_write import atomic, atomic_folder
lazy from hedgerow.io.catalogue import Catalogue
lazy from hedgerow.io.datasets import example
lazy from hedgerow.io.formats.tables import to_pandas, to_polars
lazy from hedgerow.io.graph import Graph
lazy from hedgerow.io.input_columns import add_input_columns
lazy from hedgerow.io.inputs.aliases import read_aliases
lazy from hedgerow.io.inputs.features import read_features
lazy from hedgerow.io.inputs.labels import read_labels
lazy from hedgerow.io.interop.graph_libraries import from_igraph, from_networkx, to_igraph, to_networkx
lazy from hedgerow.io.interop.hypergraph_libraries import (
    from_hypergraphx,
    from_hypernetx,
    from_xgi,
    to_hypergraphx,
    to_hypernetx,
    to_xgi,
)
lazy from hedgerow.io.interop.pytorch_geometric import from_torch_geometric, to_torch_geometric
lazy from hedgerow.io.registry import FORMATS
lazy from hedgerow.io.serialization import load_model, save_model
lazy from hedgerow.io.tabular.reader import open_table, read_table
lazy from hedgerow.io.tabular.writer import to_csv, write_table

__all__ = [
    "FORMATS",
    "Catalogue",
    "Graph",
    "add_input_columns",
    "atomic",
    "atomic_folder",
    "example",
    "from_hypergraphx",
    "from_hypernetx",
    "from_igraph",
    "from_networkx",
    "from_torch_geometric",
    "from_xgi",
    "load_model",
    "open_table",
    "read",
    "read_aliases",
    "read_features",
    "read_graph",
    "read_labels",
    "read_table",
    "save_model",
    "to_csv",
    "to_hypergraphx",
    "to_hypernetx",
    "to_igraph",
    "to_networkx",
    "to_pandas",
    "to_polars",
    "to_torch_geometric",
    "to_xgi",
    "write",
    "write_table",
]
