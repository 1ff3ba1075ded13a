"""Conversion of any supported object in memory, chosen by the package that defines its class."""

from typing import Any

from hedgerow.core.errors import InputError, check_applies
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.tabular.options import ReadOptions
lazy from hedgerow.io.interop import graph_libraries, hypergraph_libraries, pytorch_geometric
lazy from hedgerow.io.tabular.conversion import convert_frame
lazy from hedgerow.io.tabular.frames import convert_table
lazy from hedgerow.io.tabular.table import Table

_CONVERTERS = frozendict(
    xgi=lambda other: hypergraph_libraries.from_xgi(other),
    hypernetx=lambda other: hypergraph_libraries.from_hypernetx(other),
    hypergraphx=lambda other: hypergraph_libraries.from_hypergraphx(other),
    networkx=lambda other: graph_libraries.from_networkx(other),
    igraph=lambda other: graph_libraries.from_igraph(other),
    torch_geometric=lambda other: pytorch_geometric.from_torch_geometric(other),
)


def convert_object(source: Any, options: ReadOptions) -> Hypergraph:
    """Return the hypergraph of a data frame, or of an object of another library."""
    packages = [base.__module__.partition(".")[0] for base in type(source).__mro__]
    package = next((name for name in packages if name in _CONVERTERS), None)
    if package is not None or isinstance(source, Hypergraph):
        check_applies(options.non_default_names, ["transpose"], f"a {type(source).__name__} object")
        H: Hypergraph = source if package is None else _CONVERTERS[package](source)
        return H
    if not hasattr(source, "columns"):
        raise InputError(
            f"source must be a path, a list of paths, a data frame or a hypergraph of another library, "
            f"not {type(source).__name__}. For lists of members, use Hypergraph.from_edges.",
            parameter="source",
        )
    return convert_table(Table(convert_frame(source)), options)
