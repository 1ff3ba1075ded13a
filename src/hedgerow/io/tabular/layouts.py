"""Construction of a hypergraph from a table whose layout is known: one row per incidence, or one row per edge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument, Message
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.core.terms import Terms
from hedgerow.core.transforms import dual
from hedgerow.io.tabular.binary_tables import build_matrix_hypergraph, is_binary_column
from hedgerow.io.tabular.column_inference import find_edge_id_column, has_single_members
from hedgerow.io.tabular.column_names import (
    KEYWORD_NAMES,
    OWN_LAYOUTS,
    TITLE_NAMES,
    find_column_name,
    match_columns,
)
from hedgerow.io.tabular.column_parsing import factorize_column, is_missing
from hedgerow.io.tabular.conversion import build_series
from hedgerow.io.tabular.list_parsing import parse_lists
from hedgerow.io.tabular.options import DISABLED, ReadOptions
from hedgerow.io.tabular.producers import Producer, identify_producer
from hedgerow.io.tabular.table import Table
from hedgerow.io.tabular.value_columns import ValueColumns

_FORWARD_FILL_MIN_EDGES = 5
_FORWARD_FILL_MAX_FRACTION = 0.7
"""Edge ids are forward-filled only if at most this fraction of the rows has one, so that stray nulls are errors."""

_MIN_REPEATED_ROWS = 2
"""Rows that must repeat a node before a weight that is constant for each node counts as its attribute."""


def build_hypergraph(table: Table, options: ReadOptions) -> Hypergraph:
    """Return the hypergraph in `table`, in the layout that `options` gives."""
    producer = identify_producer(table.frame.columns)
    names_by_role = _resolve_roles(table, options, producer)
    if is_own_layout(table) and options.date_format is None and _has_numeric_times(table):
        options = replace(options, date_format="number")
    single_names: dict[str, Any] = {
        role: names[0] for role, names in names_by_role.items() if role != "members"
    }
    options = replace(options, **single_names)
    if options.na_values not in (None, (DISABLED,)):
        table = _replace_na_values(table, options, names_by_role)
    if len(group_names := names_by_role.get("group", ())) > 1:
        combined = pl.concat_str(group_names, separator=" ").alias(",".join(group_names))
        table = replace(table, frame=table.frame.with_columns(combined))
        options = replace(options, group=",".join(group_names))
    if options.format == "onehot":
        return _convert_one_hot_rows(table, options)
    id_columns = [name for role in ("group", "member", "members") for name in names_by_role.get(role, ())]
    for name in id_columns:
        table.check_undamaged(name)
    table = table.drop_total_rows(id_columns)
    if "members" in names_by_role:
        return _convert_edge_rows(table, names_by_role["members"], options, producer)
    assert options.group is not None
    assert options.member is not None
    return _convert_incidence_rows(table, options.group, options.member, options)


def is_own_layout(table: Table) -> bool:
    """Return whether `table` starts with the columns that `hedgerow.write` gives it, so that its values are exact."""
    return table.frame.columns[:2] in OWN_LAYOUTS


def _has_numeric_times(table: Table) -> bool:
    times = table.frame.get_column("time", default=pl.Series())
    return times.dtype.is_numeric() or (times.dtype == pl.String and not times.str.contains(r"\d[-/:]").any())


def _resolve_roles(table: Table, options: ReadOptions, producer: Producer | None) -> dict[str, list[str]]:
    """Return the exact names of the columns of each role that `options` assigns."""
    names_by_role = {}
    for role, name in options.columns_by_role.items():
        is_role_name = name in ("authors", "keywords") and not find_column_name(table.frame.columns, name)
        if producer is not None and is_role_name and getattr(producer, name):
            columns = [table.frame[getattr(producer, name)]]
        else:
            is_plural = role in ("group", "members")
            columns = table.get_columns(getattr(options, role)) if is_plural else [table.get_column(name)]
        names_by_role[role] = [column.name for column in columns]
    if "member" in names_by_role and "members" in names_by_role:
        raise InputError(
            t"Give {Argument('member')} for a row per membership "
            t"or {Argument('members')} for a row per group, not both."
        )
    group_names = names_by_role.get("group", [])
    names = [
        name
        for names in names_by_role.values()
        if names is not group_names or len(names) == 1
        for name in names
    ]
    if len(set(names)) < len(names):
        raise InputError("One column is named for two purposes. Give each option its own column.")
    return names_by_role


def _replace_na_values(table: Table, options: ReadOptions, names_by_role: dict[str, list[str]]) -> Table:
    """Make the markers null in the columns of values. Among ids, they are removed from the hypergraph."""
    id_columns = [name for role in ("group", "member", "members") for name in names_by_role.get(role, ())]
    values = pl.col(pl.String).exclude(id_columns)
    return replace(table, frame=table.frame.with_columns(values.replace(list(options.na_values or ()), None)))


def _convert_one_hot_rows(table: Table, options: ReadOptions) -> Hypergraph:
    """Return the hypergraph with a node for each column of 0 and 1."""
    table = table.drop_total_rows()
    candidates = [column for column in table.frame if column.name not in options.columns_by_role.values()]
    has_index = len(candidates) > 1 and candidates[0].name in ("column_1", "", "Unnamed: 0")
    columns = list(filter(is_binary_column, candidates[has_index:]))
    if not columns:
        raise InputError(t"No column has only 0 and 1. Leave out {Argument('format', 'onehot')}.")
    names = [column.name for column in columns]
    table, edge_column, edge_ids = _extract_edge_ids(table, names, options, None)
    H = dual(build_matrix_hypergraph(table, [table.frame[name] for name in names], options.decimal))
    table = table.add_notes(
        f"Read a row per group, with a column of 0 and 1 for each of {counted(len(names), 'node')}."
    )
    fields = _build_edge_fields(table, names, edge_column, options, Terms())
    return H.replace(**fields, edge_ids=np.arange(H.n_edges) if edge_ids is None else edge_ids)


def _convert_edge_rows(
    table: Table, list_columns: list[str], options: ReadOptions, producer: Producer | None
) -> Hypergraph:
    table, edge_column, edge_ids = _extract_edge_ids(table, list_columns, options, producer)
    if len(list_columns) == 1:
        indptr, members, node_ids, notes = parse_lists(
            table, table.frame[list_columns[0]], options.member_sep, producer
        )
    else:
        sep = options.member_sep or (DISABLED if has_single_members(list_columns) else None)
        indptr, members, node_ids, notes = parse_lists(*_stack_columns(table, list_columns), sep)
        indptr = indptr[:: len(list_columns)]
        if len(list_columns) == 2 and _is_two_mode(indptr, members, len(node_ids)):
            hint = t"{Argument('group', list_columns[1])} {Argument('member', list_columns[0])}"
            notes.append(
                Message(
                    t"No name is in both columns. If one of them names groups, use {hint} or the reverse."
                )
            )
    if empty_count := int((np.diff(indptr) == 0).sum()):
        notes.append(f"Kept {counted(empty_count, 'row')} without members as empty groups.")
    terms = Terms(node=list_columns[0] if len(list_columns) == 1 else None)
    if producer is not None:
        roles = {role: getattr(producer, role) for role in ("title", "doi", "keywords", "citations")}
        terms = replace(terms, producer=producer.name, **roles)
        notes.insert(0, f"Recognized an export of {producer.name}.")
    fields = _build_edge_fields(table.add_notes(*notes), list_columns, edge_column, options, terms)
    if edge_ids is not None:
        fields["edge_ids"] = edge_ids
    return Hypergraph.from_positions(indptr, members, node_ids, **fields)


def _is_two_mode(indptr: IntArray, members: IntArray, node_count: int) -> bool:
    """Return whether all edges are pairs, some share a node, and no node occurs both first and second."""
    if (np.diff(indptr) != 2).any() or node_count == len(members):
        return False
    return not np.isin(members[::2], members[1::2]).any()


def _stack_columns(table: Table, names: list[str]) -> tuple[Table, pl.Series]:
    """Return the cells of several columns as one, row by row, and a table that locates each in the source."""
    columns = [table.frame[name] for name in names]
    dtypes = {column.dtype for column in columns}
    label = ",".join(names) if len(names) < 4 else f"{names[0]}..{names[-1]}"
    if len(dtypes) == 1 and dtypes != {pl.Object}:
        cells = pl.concat(columns)
    else:
        values = [value for column in columns for value in column.to_list()]
        cells = build_series(label, [value if value == value else None for value in values])
    order = np.arange(len(cells)).reshape(len(names), -1).T.ravel()
    indices = np.arange(table.frame.height) if table.record_indices is None else table.record_indices
    return replace(table, record_indices=np.repeat(indices, len(names))), cells.gather(order).alias(label)


def _extract_edge_ids(
    table: Table, member_columns: Sequence[str], options: ReadOptions, producer: Producer | None
) -> tuple[Table, str | None, Array | None]:
    """Return the table without the rows that are skipped, and the name and the values of its column of edge ids."""
    if options.group == DISABLED:
        return table, None, None
    name = options.group
    if name is None and producer and producer.id and producer.id not in member_columns:
        ids = table.frame[producer.id]
        # Ids that mostly repeat are the cells of another column, shifted by a defect of the header.
        if (
            ids.dtype in (pl.String, pl.Int64)
            and not ids.has_nulls()
            and ids.n_unique() >= min(len(ids), max(2, len(ids) // 4))
        ):
            name = producer.id
            table = table.drop_rows(
                ~ids.is_first_distinct(), f"Rows skipped for repeating an earlier {name!r}"
            )
    name = name or find_edge_id_column(table.frame, [*member_columns, *options.columns_by_role.values()])
    if name is None:
        return table, None, None
    table = _require_ids(table, [name], options.drop_missing)
    codes, edge_ids = factorize_column(table.frame[name], is_text=table.is_text)
    hint = t"For a row per membership, use {Argument('member')} in place of {Argument('members')}."
    is_duplicate = pl.Series(codes != np.arange(len(codes)))
    table.raise_for_invalid_rows(is_duplicate, table.frame[name], t"names two rows. {hint}")
    return table, name, edge_ids


def _build_edge_fields(
    table: Table, member_columns: list[str], edge_column: str | None, options: ReadOptions, terms: Terms
) -> dict[str, Any]:
    """Return the times, weights, attributes, terms and notes of a table with one row per edge."""
    columns = ValueColumns(table, options, [*member_columns, *filter(None, [edge_column])])
    fields: dict[str, Any] = {"times": columns.pop_times(), "edge_weights": columns.pop_named_weights()}
    if fields["edge_weights"] is None:
        fields["edge_weights"] = columns.pop_default_weights("weight", "edge_weight")
    fields["edge_attrs"] = {
        name.removeprefix("edge:"): values for name, values in columns.parse_attributes().items()
    }
    terms = replace(terms, edge=edge_column, time=columns.time_column)
    return fields | {
        "metadata": _make_metadata(table, terms, list(fields["edge_attrs"])),
        "notes": tuple(columns.notes),
    }


def _make_metadata(table: Table, terms: Terms, edge_attribute_names: list[str]) -> dict[str, Any]:
    """Return `terms` as metadata, completed by the attributes with usual names."""
    if is_own_layout(table):
        return {}
    usual_names = {
        "title": TITLE_NAMES,
        "keywords": KEYWORD_NAMES,
        "doi": ["doi"],
        "citations": ["citations citedby"],
    }
    for role, names in usual_names.items():
        matches = [getattr(terms, role), *match_columns(edge_attribute_names, names)]
        terms = replace(
            terms, **{role: next((name for name in matches if name in edge_attribute_names), None)}
        )
    return terms.to_metadata()


def _convert_incidence_rows(
    table: Table, edge_column: str, node_column: str, options: ReadOptions
) -> Hypergraph:
    for name in (edge_column, node_column):
        if table.frame[name].dtype.is_nested():
            raise InputError(t"Column {name!r} holds lists. Name it with {Argument('members')}.")
    if table.is_text and not options.drop_missing:
        table = _forward_fill_edge_ids(table, edge_column, node_column)
    table = _require_ids(table, [edge_column, node_column], options.drop_missing)
    edge_codes, edge_ids = factorize_column(table.frame[edge_column], is_text=table.is_text)
    node_codes, node_ids = factorize_column(table.frame[node_column], is_text=table.is_text)
    order = np.argsort(edge_codes, kind="stable")
    indptr = build_indptr(np.bincount(edge_codes, minlength=len(edge_ids)))
    codes = {"edge": edge_codes, "node": node_codes}
    source_rows = {
        "edge": _find_first_rows(edge_codes),
        "node": _find_first_rows(node_codes),
        "incidence": order,
    }

    def is_constant(values: Array, level: str) -> bool:
        """Return whether `values` is a function of the edge, node or incidence. NaN equals NaN."""
        if level == "incidence":
            return True
        broadcast = values[source_rows[level]][codes[level]]
        return bool(((broadcast == values) | ((broadcast != broadcast) & (values != values))).all())

    columns = ValueColumns(table, options, [edge_column, node_column])
    fields: dict[str, Any] = {f"{level}_attrs": {} for level in source_rows}
    if (times := columns.pop_times()) is not None:
        fields["times"] = np.fmin.reduceat(times[order], indptr[:-1])
        if not is_constant(times, "edge"):
            fields["incidence_attrs"]["time"] = times[order]
            columns.notes.append("Times differ within a group; each group has its earliest.")
    weights = columns.pop_named_weights()
    if weights is None and (found := columns.find_weights("weight")):
        name, values = found
        has_evidence = len(node_codes) - len(node_ids) >= _MIN_REPEATED_ROWS
        if has_evidence and is_constant(values, "node") and not is_constant(values, "edge"):
            hint = t"{Argument('weight', name)} makes it the weight"
            columns.notes.append(
                Message(t"{name!r} is constant for each member, so it is an attribute ({hint}).")
            )
        else:
            columns.consume_column(name, "weights")
            weights = values
    if weights is not None:
        if is_constant(weights, "edge"):
            fields["edge_weights"] = weights[source_rows["edge"]]
        else:
            incidence_keys = edge_codes * np.int64(len(node_ids)) + node_codes
            fields["incidence_weights"] = _sum_duplicate_weights(weights, incidence_keys)[order]
            columns.notes.append(
                "Weights differ within a group, so they weigh memberships; those of repeated rows add up."
            )
    for level, rows in source_rows.items():
        if (
            f"{level}_weights" not in fields
            and (weights := columns.pop_default_weights(f"{level}_weight")) is not None
        ):
            fields[f"{level}_weights"] = weights[rows]
    if (directions := columns.pop_directions()) is not None:
        fields |= {"directions": directions[order], "kind": "directed"}
    for name, values in columns.parse_attributes().items():
        level, colon, attribute_name = name.partition(":")
        if not (colon and level in source_rows and is_constant(values, level)):
            level = next(candidate for candidate in source_rows if is_constant(values, candidate))
            attribute_name = name
        fields[f"{level}_attrs"][attribute_name] = values[source_rows[level]]
    terms = Terms(node=node_column, edge=edge_column, time=columns.time_column)
    fields["metadata"] = _make_metadata(table, terms, list(fields["edge_attrs"]))
    return Hypergraph.from_positions(
        indptr, node_codes[order], node_ids, edge_ids=edge_ids, **fields, notes=tuple(columns.notes)
    )


def _find_first_rows(codes: IntArray) -> IntArray:
    """Return the first row of each code. Codes follow first appearance, so their running maximum rises there."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def _sum_duplicate_weights(weights: Array, keys: IntArray) -> Array:
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    totals = np.bincount(inverse, np.nan_to_num(weights, nan=1.0))
    return np.where(counts[inverse] > 1, totals[inverse], weights)


def _forward_fill_edge_ids(table: Table, edge_column: str, node_column: str) -> Table:
    """Fill in the edge-level columns of a sheet that gives them only on the first row of each edge."""
    edge_ids = table.frame[edge_column]
    if not _FORWARD_FILL_MIN_EDGES <= edge_ids.count() <= _FORWARD_FILL_MAX_FRACTION * len(edge_ids):
        return table
    is_continuation = edge_ids.is_null()
    if is_continuation[0] or edge_ids.drop_nulls().is_duplicated().any():
        return table
    first_rows = pl.int_range(len(edge_ids), eager=True).set(is_continuation, None).forward_fill()
    frame = table.frame.with_columns(
        column.gather(first_rows)
        for column in table.frame
        if column.name != node_column and not column.filter(is_continuation).count()
    )
    return replace(table, frame=frame).add_notes(
        f"Each empty cell of {edge_column!r} continues the group above it."
    )


def _require_ids(table: Table, id_columns: list[str], drop_missing: bool) -> Table:
    """Drop the rows that lack an id if `drop_missing`, and otherwise raise for the first."""
    for name in id_columns:
        lacks_id = is_missing(table.frame[name])
        if lacks_id.any() and not drop_missing:
            hint = t"Fill it in, or skip such rows ({lacks_id.sum():,} in all) with {Argument('drop_missing', True)}."
            raise table.make_row_error(
                lacks_id.arg_true()[0], t"The id in column {name!r} is missing. {hint}"
            )
        table = table.drop_rows(lacks_id, "Rows skipped for a missing id")
    return table
