"""Reading and writing a hypergraph in any registered format."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from hedgerow.core.errors import InputError, check_applies, check_choice
from hedgerow.core.messages import Argument, Message
from hedgerow.core.runtime.progress import logger
from hedgerow.io.capabilities import find_unsupported_fields
from hedgerow.io.detection import detect_format, detect_graph_format, resolve_output_format
from hedgerow.io.parts import open_parts
from hedgerow.io.registry import FORMATS
from hedgerow.io.source import PathLike, Source, expand_globs
from hedgerow.io.tabular.options import DISABLED, TABLE_SHAPES, ReadOptions
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.core.terms import get_terms
lazy from hedgerow.core.transforms import dual
lazy from hedgerow.io.concatenation import concatenate_parts
lazy from hedgerow.io.formats import tables
lazy from hedgerow.io.graph import Graph
lazy from hedgerow.io.interop.objects import convert_object
lazy from hedgerow.io.tabular.authors import resolve_authors
lazy from hedgerow.io.tabular.missing_values import drop_missing_ids

_GENERAL_OPTIONS = ("format", "transpose", "decimal", "na_values")


def read(
    source: Any,
    *,
    format: str | None = None,
    encoding: str | None = None,
    group: str | None = None,
    member: str | None = None,
    members: str | Sequence[str] | None = None,
    time: str | None = None,
    weight: str | None = None,
    sep: str | None = None,
    member_sep: str | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    na_values: str | Sequence[str] | None = None,
    drop_missing: bool = False,
    no_header: bool = False,
    transpose: bool = False,
) -> Hypergraph:
    """Read a hypergraph from files, a data frame or another library's object.

    Where the layout is not given, each candidate reading is judged on the whole file. The only sound one is used;
    otherwise the error shows up to three, each with the parameters that select it.

    Nodes are indexed by first appearance, unless the format declares an order. In text, ids become integers
    only if all are integers in canonical form, so ``007`` stays a string.

    Parameters
    ----------
    source : str, os.PathLike, list of them, frame or object
        A file, which may be compressed, a glob, a directory of Parquet parts, or ``"-"`` for standard input. Several
        files are read as one, and an edge with the DOI or id of an earlier one counts once. Or a pandas, Polars or
        Arrow frame, or an object of XGI, HyperNetX, Hypergraphx, NetworkX, igraph or PyTorch Geometric.
    format : str, optional
        A key of `FORMATS`. Default: detected from the suffix and the content.
    encoding : str, optional
        The text encoding. Default: UTF-8, or UTF-16 after its byte-order mark.
    group, member : str, optional
        The edge and node columns of a table with one row per incidence. Default: inferred, if unambiguous.
        `group` may list several columns, as in ``"customer,date"``, or be ``"none"``.
    members : str or list of str, optional
        The columns of the members of a table with one row per edge, as in ``"authors"``, ``"from,to,cc"`` or
        ``"Item 1..Item 9"``.
    time, weight : str, optional
        The columns of the times and of the weights, or ``"none"``. Default: inferred from the column names.
    sep : str, optional
        The delimiter between cells. Default: detected.
    member_sep : str, optional
        The delimiter between the members in one cell, or ``"none"``. Default: detected.
    sheet : str, optional
        The sheet of a workbook. Default: the largest visible one.
    date_format : str, optional
        A ``strptime`` format, ``"serial"`` for a spreadsheet's day numbers, or ``"number"`` to keep numbers as
        they are. Default: detected.
    decimal : {".", ","}, optional
        The decimal mark. Default: detected.
    na_values : str or list of str, optional
        The texts that denote a missing value, as a list or joined by commas, or ``"none"``. Default: ``NA``, ``NULL``
        and the like, where the file shows them to be missing.
    drop_missing : bool, default=False
        Whether to skip the rows that lack an id, instead of raising.
    no_header : bool, default=False
        Whether the first row of a table is data. The columns are then named 1, 2, and so on.
    transpose : bool, default=False
        Whether to exchange nodes and edges.

    Returns
    -------
    Hypergraph
        Its ``notes`` list what was inferred or skipped.

    Raises
    ------
    InputError
        If the file is missing, malformed or ambiguous, or a parameter does not apply to its format.
    LimitError
        If the file would expand beyond the size limits.
    """
    options = ReadOptions(
        format=format,
        na_values=na_values,
        group=group,
        member=member,
        members=members,
        time=time,
        weight=weight,
        sep=sep,
        member_sep=member_sep,
        sheet=sheet,
        date_format=date_format,
        decimal=decimal,
        drop_missing=drop_missing,
        no_header=no_header,
        transpose=transpose,
    )
    if format is not None:
        check_choice("format", format, FORMATS)
    paths = list(source) if isinstance(source, list | tuple | Iterator) else [source]
    if not paths:
        raise InputError("source is an empty list. Name at least one file.", parameter="source")
    if all(isinstance(path, str | os.PathLike) for path in paths):
        files = [file for path in expand_globs(paths) for file in open_parts(path, encoding)]
        parts = [_read_source(file, options) for file in files]
        H = concatenate_parts(parts, [file.name for file in files]) if len(parts) > 1 else parts[0]
    else:
        H = convert_object(source, options)
    if get_terms(H).producer is not None:
        H = resolve_authors(H)
    return _transpose_hypergraph(H) if transpose else H


def _read_source(source: Source, options: ReadOptions) -> Hypergraph:
    with source.attach_path_to_errors():
        format = options.format or detect_format(source)
        is_json_array = format == "json"  # Detected only; it takes the options of JSON Lines.
        entry = FORMATS["jsonl" if is_json_array else format]
        # Text with a generic suffix may be a table.
        applicable = FORMATS["csv"].options if format == "lines" and options.format is None else entry.options
        names = [name for name in options.non_default_names if getattr(options, name) != DISABLED]
        check_applies(
            names, [*applicable, *_GENERAL_OPTIONS], t"{format!r} files ({Argument('format')} decides)"
        )
        H = (
            tables.read_hypergraph(source, options, format)
            if is_json_array
            else entry.reader(source, options)
        )
        return _apply_general_options(H, options)


def _apply_general_options(H: Hypergraph, options: ReadOptions) -> Hypergraph:
    """Apply the options that hold for every format, also one that declares its times and weights."""
    if options.time == DISABLED:
        H = H.replace(times=None)
    if options.weight == DISABLED:
        H = H.replace(node_weights=None, edge_weights=None, incidence_weights=None)
    return H if options.na_values is None else drop_missing_ids(H, options.na_values, lambda *_: False)


def _transpose_hypergraph(H: Hypergraph) -> Hypergraph:
    """Return the dual, without the notes that suggest transposing."""
    notes = [note for note in H.notes if Argument("transpose", True) not in Message(note).arguments]
    return dual(H).replace(notes=(*notes, "Exchanged nodes and groups."))


def read_graph(source: PathLike, *, format: str | None = None, encoding: str | None = None) -> Graph | None:
    """Read an ordinary graph from GraphML, GML or an adjacency matrix (``.mtx``, ``.npz``).

    Parameters
    ----------
    source : str or os.PathLike
        The file, or ``"-"`` for standard input, which requires `format`.
    format : str, optional
        A key of `FORMATS`. Default: detected from the suffix and the content.
    encoding : str, optional
        The text encoding. Default: UTF-8.

    Returns
    -------
    Graph or None
        None for any other format. An edge list is a table, for `open_table`.

    Raises
    ------
    InputError
        If the file is missing or malformed.
    """
    if source == "-" and format is None:
        return None  # Detection would consume standard input.
    file = Source(source, encoding)
    with file.attach_path_to_errors():
        return load_graph(file, format)


def load_graph(source: Source, format: str | None) -> Graph | None:
    """Return the graph in `source`, or None if its format holds no graph."""
    entry = FORMATS.get(format or detect_graph_format(source) or "")
    return entry.graph_reader(source) if entry and entry.graph_reader else None


def write(
    H: Hypergraph, path: PathLike, *, format: str | None = None, shape: str | None = None
) -> tuple[str, ...]:
    """Write a hypergraph atomically. Only HIF (``.hif.json``) stores every field.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    path : str or os.PathLike
        The file, or ``"-"`` for standard output. A last suffix ``.gz``, ``.bz2``, ``.xz`` or ``.zst`` compresses it.
    format : str, optional
        A key of `FORMATS`. Default: implied by the suffix, and ``"lines"`` for standard output.
    shape : {"memberships", "groups"}, optional
        For a table, one row per incidence or per edge. Default: ``"groups"`` for JSON Lines, else
        ``"memberships"``.

    Returns
    -------
    tuple of str
        The fields of `H` that the format does not store. They are also logged as a warning.

    Raises
    ------
    InputError
        If the format is unknown or would merge or change ids, or the file cannot be written.
    """
    with Source("standard output" if path == "-" else path).attach_path_to_errors():
        name = resolve_output_format(path, format)
        entry = FORMATS[name]
        if shape is not None:
            if entry.default_shape is None:
                raise InputError(
                    t"{Argument('shape')} applies only to tables, not to {name!r}. Leave it out."
                )
            check_choice("shape", shape, TABLE_SHAPES)
        dropped_fields = find_unsupported_fields(H, entry.get_capabilities(H, shape or entry.default_shape))
        assert entry.writer is not None
        entry.writer(H, path, shape)
    if dropped_fields:
        target = "The output" if path == "-" else path
        logger.warning(
            "%s does not keep: %s. HIF (.hif.json) keeps everything.", target, ", ".join(dropped_fields)
        )
    return dropped_fields
