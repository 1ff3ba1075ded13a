"""The table of file formats. A new format is one module in `hedgerow.io.formats` and one entry here.

The modules are imported lazily and called through lambdas, so that using one format imports no other.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass

from hedgerow.io import signatures
from hedgerow.io.capabilities import Capability, has_uniform_type
from hedgerow.io.source import PathLike, Source
from hedgerow.io.tabular.detection import TABLE_SUFFIXES
from hedgerow.io.tabular.options import ReadOptions
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.io.formats import (
    benson,
    bibliography,
    gaf,
    git_log,
    gml,
    gmt,
    graphml,
    hif,
    hmetis,
    hypergraphx,
    incidence_table,
    lines,
    matrices,
    pajek,
    tables,
    untyped,
    xgi,
)
lazy from hedgerow.io.graph import Graph

type Reader = Callable[[Source, ReadOptions], Hypergraph]
type Writer = Callable[[Hypergraph, PathLike, str | None], None]
type GraphReader = Callable[[Source], Graph]
type CapabilityRule = Callable[[Hypergraph], Set[Capability]]


@dataclass(frozen=True, kw_only=True)
class Format:
    """One file format.

    Attributes
    ----------
    suffixes : tuple of str
        The suffixes that imply the format. Messages suggest the first.
    reader : callable
        ``reader(source, options)`` returns the hypergraph.
    writer : callable or None
        ``writer(H, path, shape)`` writes it. None for a read-only format.
    detector : callable or None
        ``detector(source)`` recognizes the format by the first bytes.
    graph_reader : callable or None
        ``graph_reader(source)`` returns the file as an ordinary graph.
    capabilities : frozenset of Capability
        What the format stores of any hypergraph.
    conditional_capabilities : callable
        ``conditional_capabilities(H)`` returns what else it stores of `H`.
    options : tuple of str
        The parameters of `hedgerow.read` that apply to the format.
    default_shape : str or None
        For a table, the shape that is written by default.
    """

    suffixes: tuple[str, ...] = ()
    reader: Reader
    writer: Writer | None = None
    detector: Callable[[Source], bool] | None = None
    graph_reader: GraphReader | None = None
    capabilities: frozenset[Capability] = frozenset()
    conditional_capabilities: CapabilityRule = lambda H: frozenset()
    options: tuple[str, ...] = ()
    default_shape: str | None = None

    def get_capabilities(self, H: Hypergraph, shape: str | None) -> frozenset[Capability]:
        """Return what the format stores of `H`, if written in `shape`."""
        capabilities = self.capabilities | frozenset(self.conditional_capabilities(H))
        if shape == "groups":
            return (capabilities - _NODE_FIELDS - _INCIDENCE_FIELDS) | {Capability.EMPTY_EDGES}
        return capabilities


_EDGE_FIELDS = frozenset(
    {Capability.EDGE_IDS, Capability.EDGE_WEIGHTS, Capability.EDGE_ATTRS, Capability.TIMES, Capability.DATES}
)
_NODE_FIELDS = frozenset({Capability.NODE_WEIGHTS, Capability.NODE_ATTRS})
_INCIDENCE_FIELDS = frozenset(
    {Capability.INCIDENCE_WEIGHTS, Capability.INCIDENCE_ATTRS, Capability.DIRECTIONS}
)
_ID_TYPES = frozenset({Capability.NODE_ID_TYPES, Capability.EDGE_ID_TYPES})
_UNUSED_IDS = frozenset({Capability.ISOLATED_NODES, Capability.EMPTY_EDGES})
_TABLE = _EDGE_FIELDS | _NODE_FIELDS | _INCIDENCE_FIELDS
_MATRIX = _UNUSED_IDS | {Capability.EDGE_IDS, Capability.INCIDENCE_WEIGHTS}
_NUMBERED = _ID_TYPES | {Capability.EDGE_IDS, Capability.ISOLATED_NODES}
_LIBRARY_JSON = frozenset(Capability) - {
    Capability.INCIDENCE_WEIGHTS,
    Capability.INCIDENCE_ATTRS,
    Capability.KIND,
}
_TABLE_OPTIONS = ("group", "member", "members", "time", "weight", "member_sep", "date_format", "drop_missing")


def _get_parquet_capabilities(H: Hypergraph) -> set[Capability]:
    ids = {Capability.NODE_ID_TYPES: H.node_ids, Capability.EDGE_ID_TYPES: H.edge_ids}
    return {capability for capability, values in ids.items() if has_uniform_type(values)}


def _make_table_format(
    name: str,
    *,
    options: tuple[str, ...] = (),
    detector: Callable[[Source], bool] | None = None,
    capabilities: frozenset[Capability] = _TABLE,
    conditional_capabilities: CapabilityRule = lambda H: frozenset(),
    default_shape: str = "memberships",
) -> Format:
    return Format(
        suffixes=TABLE_SUFFIXES[name],
        reader=lambda source, read_options: (untyped if "no_header" in options else tables).read_hypergraph(
            source, read_options, name
        ),
        writer=lambda H, path, shape: tables.write_hypergraph(H, path, name, shape or default_shape),
        detector=detector,
        capabilities=capabilities,
        conditional_capabilities=conditional_capabilities,
        options=_TABLE_OPTIONS + options,
        default_shape=default_shape,
    )


FORMATS = frozendict(
    lines=Format(
        suffixes=(".txt", ".dat", ".edges", ".basket"),
        reader=lambda source, options: untyped.read_hypergraph(source, options, "lines"),
        writer=lambda H, path, _: lines.write_hypergraph(H, path),
        options=("sep", "group"),
    ),
    csv=_make_table_format("csv", options=("sep", "no_header")),
    tsv=_make_table_format("tsv", options=("sep", "no_header")),
    parquet=_make_table_format(
        "parquet", detector=signatures.is_parquet, conditional_capabilities=_get_parquet_capabilities
    ),
    arrow=Format(
        suffixes=TABLE_SUFFIXES["arrow"],
        reader=lambda source, options: tables.read_hypergraph(source, options, "arrow"),
        detector=signatures.is_arrow,
        options=_TABLE_OPTIONS,
    ),
    excel=_make_table_format("excel", options=("sheet", "no_header"), detector=signatures.is_workbook),
    jsonl=_make_table_format(
        "jsonl", capabilities=_TABLE | _ID_TYPES | {Capability.NESTED_ATTRS}, default_shape="groups"
    ),
    matrix=Format(
        reader=lambda source, options: incidence_table.read_hypergraph(source, options),
        writer=lambda H, path, _: incidence_table.write_hypergraph(H, path),
        capabilities=_MATRIX,
        options=("sep", "sheet"),
    ),
    onehot=Format(
        reader=lambda source, options: incidence_table.read_hypergraph(source, options),
        options=("sep", "sheet", "group", "time", "weight", "date_format", "drop_missing"),
    ),
    hif=Format(
        suffixes=(".json", ".hif"),
        reader=lambda source, _: hif.read_hypergraph(source),
        writer=lambda H, path, _: hif.write_hypergraph(H, path),
        detector=lambda source: signatures.is_json(source) and not signatures.is_git_log(source),
        capabilities=frozenset(Capability),
    ),
    xgi=Format(
        reader=lambda source, _: xgi.read_hypergraph(source),
        writer=lambda H, path, _: xgi.write_hypergraph(H, path),
        capabilities=_LIBRARY_JSON - _ID_TYPES,
    ),
    hgx=Format(
        reader=lambda source, _: hypergraphx.read_hypergraph(source),
        writer=lambda H, path, _: hypergraphx.write_hypergraph(H, path),
        capabilities=_LIBRARY_JSON,
    ),
    gmt=Format(
        suffixes=(".gmt",),
        reader=lambda source, _: gmt.read_hypergraph(source),
        writer=lambda H, path, _: gmt.write_hypergraph(H, path),
        capabilities=frozenset({Capability.EDGE_IDS, Capability.EMPTY_EDGES}),
        conditional_capabilities=lambda H: gmt.get_conditional_capabilities(H),
    ),
    hgr=Format(
        suffixes=(".hgr",),
        reader=lambda source, _: hmetis.read_hypergraph(source),
        writer=lambda H, path, _: hmetis.write_hypergraph(H, path),
        capabilities=_NUMBERED | {Capability.EDGE_WEIGHTS, Capability.NODE_WEIGHTS},
    ),
    mtx=Format(
        suffixes=(".mtx",),
        reader=lambda source, _: matrices.read_hypergraph(source),
        writer=lambda H, path, _: matrices.write_matrix_market(H, path),
        detector=signatures.is_matrix_market,
        graph_reader=lambda source: matrices.read_graph(source),
        capabilities=_MATRIX | _ID_TYPES,
    ),
    npz=Format(
        suffixes=(".npz", ".npy"),
        reader=lambda source, _: matrices.read_hypergraph(source),
        writer=lambda H, path, _: matrices.write_npz(H, path),
        detector=signatures.is_numpy,
        graph_reader=lambda source: matrices.read_graph(source),
        capabilities=_MATRIX | _ID_TYPES,
    ),
    graphml=Format(
        suffixes=(".graphml",),
        reader=lambda source, _: graphml.read_hypergraph(source),
        writer=lambda H, path, _: graphml.write_hypergraph(H, path),
        detector=signatures.is_xml,
        graph_reader=lambda source: graphml.read_graph(source),
        capabilities=_TABLE | _UNUSED_IDS,
    ),
    gml=Format(
        suffixes=(".gml",),
        reader=lambda source, _: gml.read_hypergraph(source),
        writer=lambda H, path, _: gml.write_hypergraph(H, path),
        detector=signatures.is_gml,
        graph_reader=lambda source: gml.read_graph(source),
        capabilities=_TABLE | _UNUSED_IDS,
    ),
    bibliography=Format(
        suffixes=(".bib", ".ris", ".nbib", ".ciw"),
        reader=lambda source, options: bibliography.read_hypergraph(source, options),
        detector=signatures.is_bibliography,
        options=("members", "weight", "time"),
    ),
    pajek=Format(
        suffixes=(".paj",),
        reader=lambda source, _: pajek.read_hypergraph(source),
        detector=signatures.is_pajek,
        graph_reader=lambda source: pajek.read_graph(source),
    ),
    gaf=Format(
        suffixes=(".gaf",),
        reader=lambda source, options: gaf.read_hypergraph(source, options),
        detector=signatures.is_gaf,
        options=("group", "member", "time"),
    ),
    gitlog=Format(
        reader=lambda source, options: git_log.read_hypergraph(source, options),
        detector=signatures.is_git_log,
        options=("time",),
    ),
    benson=Format(
        reader=lambda source, _: benson.read_hypergraph(source),
        writer=lambda H, path, _: benson.write_hypergraph(H, path),
        capabilities=_NUMBERED | {Capability.TIMES},
        conditional_capabilities=lambda H: benson.get_conditional_capabilities(H),
    ),
)
"""The file formats, by the name that ``format`` takes in `read` and `write`."""

WRITABLE_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.writer)
GRAPH_FORMATS = tuple(name for name, entry in FORMATS.items() if entry.graph_reader)
