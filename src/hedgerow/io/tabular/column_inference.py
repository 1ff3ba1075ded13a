"""The candidate readings of a table that has column names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse, islice, product

import polars as pl

from hedgerow.io.tabular.binary_tables import is_binary_column
from hedgerow.io.tabular.column_names import (
    EDGE_NAMES,
    ENDPOINT_NAMES,
    MEMBER_LIST_NAMES,
    NODE_NAMES,
    OWN_LAYOUTS,
    RECIPIENT_NAMES,
    SENDER_NAMES,
    TIME_NAMES,
    find_column_name,
    is_author_column,
    match_columns,
    normalize_column_name,
    stem_column_name,
    strip_column_number,
)
from hedgerow.io.tabular.headerless import EVIDENCE_ROWS, has_shared_vocabulary
from hedgerow.io.tabular.list_literals import has_list_literals
from hedgerow.io.tabular.list_parsing import is_list_column
from hedgerow.io.tabular.options import ReadOptions
from hedgerow.io.tabular.producers import identify_producer
from hedgerow.io.tabular.readings import Basis, Tier
from hedgerow.io.tabular.table import Table

_MAX_READINGS = 6
_MAX_SUGGESTED_COLUMNS = 50
_MIN_BINARY_FRACTION = 0.75
_MAX_UNIQUE_FRACTION = 0.9
"""An edge column with fewer unique values than this fraction suggests one row per incidence."""


def _count_unique(column: pl.Series) -> int:
    return len(set(map(repr, column))) if column.dtype == pl.Object else column.drop_nulls().n_unique()


def _has_repeats(column: pl.Series) -> bool:
    max_count = _MAX_UNIQUE_FRACTION * column.count()
    # Counting runs is much cheaper than hashing, and suffices if equal values are adjacent.
    is_scalar = column.dtype == pl.String or column.dtype.is_numeric()
    return (is_scalar and column.ne_missing(column.shift()).sum() < max_count) or _count_unique(
        column
    ) < max_count


def _match_id_columns(frame: pl.DataFrame, columns: Sequence[str], role: Sequence[str]) -> list[str]:
    """Return `match_columns`, with ``product_id`` and ``product_name`` reduced to the more distinctive, or the name."""

    def rank_column(name: str) -> tuple[int, bool]:
        return _count_unique(frame[name]), normalize_column_name(name).endswith(("name", "description"))

    matches = match_columns(columns, role)
    stems = {stem_column_name(name).removesuffix("description") for name in matches}
    return [max(matches, key=rank_column)] if len(matches) > 1 and len(stems) == 1 else matches


def _has_missing_nodes(frame: pl.DataFrame, node_column: str, edge_column: str) -> bool:
    return bool((frame[node_column].is_null() & frame[edge_column].is_not_null()).any())


def find_edge_id_column(frame: pl.DataFrame, used_columns: Collection[str]) -> str | None:
    """Return a column with an edge name and a unique value in each row, or None."""
    unused = [name for name in frame.columns if name not in used_columns]
    for tier in EDGE_NAMES:
        for name in match_columns(unused, [tier]):
            if not frame[name].dtype.is_nested() and _count_unique(frame[name]) == frame.height:
                return name
    return None


def has_single_members(names: Sequence[str]) -> bool:
    """Return whether each cell of these member columns is one member, as in an edge list or under ``Item 2``."""
    return all(
        strip_column_number(name) is not None or match_columns([name], ENDPOINT_NAMES) for name in names
    )


def propose_column_readings(frame: pl.DataFrame, options: ReadOptions) -> Iterator[Tier]:
    """Yield the readings that the names and values of the columns support, strongest evidence first."""
    unused = _list_unused_columns(frame, options)
    group = options.columns_by_role.get("group")
    group = group and (find_column_name(frame.columns, group) or group)
    member = options.member and (find_column_name(frame.columns, options.member) or options.member)
    if member is None and (producer := identify_producer(frame.columns)):
        yield Tier(Basis.PRODUCER, [replace(options, members=producer.authors)])
    if member is None and group is None and frame.columns[:2] in OWN_LAYOUTS:
        role = "member" if frame.columns[1] == "node" else "members"
        yield Tier(Basis.PRODUCER, [replace(options, group="edge", **{role: frame.columns[1]})])  # type: ignore[arg-type]
    if member is None and (format := _detect_binary_layout(frame[unused], is_edge_named=group is not None)):
        yield Tier(Basis.NAMES, [replace(options, format=format)])
        return
    edge_columns = [group] if group else _match_id_columns(frame, unused, EDGE_NAMES)
    node_columns = [member] if member else _match_id_columns(frame, unused, NODE_NAMES)
    if member is None:
        if names := _find_member_columns(frame, unused, has_node_column=bool(node_columns and edge_columns)):
            yield Tier(Basis.NAMES, [replace(options, members=_format_column_list(frame.columns, names))])
        if names := _find_list_columns(frame, unused, edge_columns, node_columns):
            basis = Basis.NAMES if match_columns(names, NODE_NAMES + MEMBER_LIST_NAMES) else Basis.VALUES
            yield Tier(basis, [replace(options, members=name) for name in names[:_MAX_READINGS]])
    node_columns = node_columns or match_columns(unused, MEMBER_LIST_NAMES)
    yield Tier(Basis.NAMES, _pair_columns(frame, unused, edge_columns, node_columns, options))
    # The usual name of a member may be that of an attribute, as the author of a commit is.
    for tier in NODE_NAMES + MEMBER_LIST_NAMES if member is None and len(edge_columns) == 1 else ():
        names = [name for name in _match_id_columns(frame, unused, [tier]) if name not in node_columns]
        yield Tier(Basis.VALUES, [replace(options, group=edge_columns[0], member=name) for name in names])


def _list_unused_columns(frame: pl.DataFrame, options: ReadOptions) -> list[str]:
    used = {find_column_name(frame.columns, name) for name in options.columns_by_role.values()}
    return [name for name in frame.columns if name not in used]


def _pair_columns(
    frame: pl.DataFrame,
    unused: list[str],
    edge_columns: list[str],
    node_columns: list[str],
    options: ReadOptions,
) -> list[ReadOptions]:
    """Return the readings with one row per incidence. A role without a named column takes the only one that remains."""
    is_determined = len(node_columns) == len(edge_columns) == 1 and edge_columns[0] in frame.columns
    if (
        options.member is None
        and is_determined
        and _has_missing_nodes(frame, node_columns[0], edge_columns[0])
    ):
        # A description may be missing where the stock code is not.
        code_columns = match_columns(unused, NODE_NAMES[-1:])
        complete = [name for name in code_columns if not _has_missing_nodes(frame, name, edge_columns[0])]
        node_columns = complete[:1] or node_columns
    assigned = (
        edge_columns + node_columns + match_columns(unused, TIME_NAMES) + match_columns(unused, ["weight"])
    )
    remaining = [name for name in unused if name not in assigned]
    has_second_node_column = node_columns and not options.member and match_columns(remaining, NODE_NAMES)
    if len(remaining) == 1 and len(edge_columns) + len(node_columns) == 1 and not has_second_node_column:
        edge_columns = edge_columns or remaining
        node_columns = node_columns or remaining
    pairs = islice(product(edge_columns, node_columns), _MAX_READINGS)
    return [replace(options, group=group, member=member) for group, member in pairs]


def _find_label_columns(frame: pl.DataFrame) -> list[pl.Series] | None:
    """Return the columns that are not of 0 and 1, or None unless most columns are. A row of totals is ignored."""
    if frame.width < 2 or frame.is_empty():
        return None
    labels = list(
        filterfalse(
            is_binary_column, Table(frame, is_text=frame.dtypes[0] == pl.String).drop_total_rows().frame
        )
    )
    binary_count = frame.width - len(labels)
    return labels if binary_count >= max(2, _MIN_BINARY_FRACTION * (frame.width - 1)) else None


def _detect_binary_layout(frame: pl.DataFrame, *, is_edge_named: bool) -> str | None:
    """Return ``"onehot"`` or ``"matrix"`` for a table that is mostly columns of 0 and 1, if its rows show which."""
    labels = _find_label_columns(frame)
    if labels is None or _find_endpoints(frame.columns):
        return None
    has_edge_column = bool(match_columns(frame.columns, EDGE_NAMES))
    names_of_members = match_columns(frame.columns, NODE_NAMES + MEMBER_LIST_NAMES)
    if not labels:
        return None if has_edge_column and names_of_members and frame.width < 4 else "onehot"
    if any(column.name in names_of_members or column.dtype.is_nested() for column in labels[1:]):
        return None
    label = labels[0]
    is_first = label.name == frame.columns[0]
    if label.dtype.is_nested() or label.dtype == pl.Object or label.n_unique() < len(label):
        return None if is_first or label.name in names_of_members else "onehot"
    prefixes = label.cast(pl.String).str.extract(r"^(\D{0,12})\d+$")
    is_counter = not prefixes.has_nulls() and prefixes.n_unique() == 1
    has_edge_rows = not match_columns([label.name], NODE_NAMES) and (
        is_counter or match_columns([label.name], EDGE_NAMES)
    )
    if is_edge_named or has_edge_rows:
        return "onehot"
    return "matrix" if is_first and len(labels) == 1 else None


def _find_endpoints(names: Sequence[str]) -> list[str]:
    endpoints = [match_columns(names, [tier]) for tier in ENDPOINT_NAMES]
    return [matches[0] for matches in endpoints] if all(len(matches) == 1 for matches in endpoints) else []


def _find_member_columns(frame: pl.DataFrame, unused: list[str], *, has_node_column: bool) -> list[str]:
    """Return the columns that share the members of a row: numbered ones, endpoints, or sender and recipients."""
    by_stem: dict[str, list[str]] = {}
    for name in unused:
        if (stem := strip_column_number(name)) is not None and not frame[name].dtype.is_nested():
            by_stem.setdefault(normalize_column_name(stem), []).append(name)
    for stem, names in by_stem.items() if not has_node_column else ():
        is_member_name = match_columns([stem], NODE_NAMES + MEMBER_LIST_NAMES)
        if len(names) > 1 and (
            is_member_name or (len(names) > len(unused) / 2 and _has_shared_vocabulary(frame, names))
        ):
            return names
    senders = match_columns(unused, SENDER_NAMES)
    recipients = match_columns(unused, RECIPIENT_NAMES)
    if len(senders) == 1 and recipients and not has_node_column:
        return senders + recipients
    return [] if has_node_column or match_columns(unused, MEMBER_LIST_NAMES) else _find_endpoints(unused)


def _has_shared_vocabulary(frame: pl.DataFrame, names: Sequence[str]) -> bool:
    rows = [
        ["" if cell is None else str(cell) for cell in row]
        for row in frame[list(names)].head(EVIDENCE_ROWS).rows()
    ]
    return has_shared_vocabulary(rows)


def _format_column_list(columns: list[str], names: list[str]) -> str:
    """Return the text that selects `names`: a range if they are many and adjacent."""
    start = columns.index(names[0])
    is_range = len(names) > 3 and columns[start : start + len(names)] == names
    return f"{names[0]}..{names[-1]}" if is_range else ",".join(names)


def suggest_column_readings(frame: pl.DataFrame, options: ReadOptions) -> Iterator[ReadOptions]:
    """Yield readings that the values allow although the names do not show them, likeliest first."""
    unused = [name for name in _list_unused_columns(frame, options) if frame[name].dtype != pl.Object][
        :_MAX_SUGGESTED_COLUMNS
    ]
    if options.member is None and _find_label_columns(frame[unused]) is not None:
        yield from (replace(options, format=format) for format in ("onehot", "matrix"))
    if options.member is None:
        list_columns = [name for name in unused if is_list_column(frame[name], ";|,")]
        if options.group is None and len(unused) > 1 and _has_shared_vocabulary(frame, unused):
            yield replace(options, members=_format_column_list(frame.columns, unused))
        named_lists = match_columns(list_columns, MEMBER_LIST_NAMES)
        list_columns.sort(key=lambda name: (name not in named_lists, -_count_unique(frame[name])))
        for name in list_columns[:3]:
            yield replace(options, members=name)
        for name in match_columns(unused, MEMBER_LIST_NAMES) if options.member_sep is None else ():
            if name not in list_columns and not is_author_column(name) and frame[name].dtype == pl.String:
                yield replace(options, members=name, member_sep=" ")
    counts = {name: _count_unique(frame[name]) for name in unused if not frame[name].dtype.is_nested()}
    columns = [name for name, count in counts.items() if 1 < count < frame.height] or list(counts)

    def rank_edge_column(name: str) -> tuple[bool, bool, bool, int]:
        is_contiguous = frame[name].rle_id().max() == counts[name] - 1
        return (
            not match_columns([name], EDGE_NAMES),
            bool(match_columns([name], TIME_NAMES)),
            not is_contiguous,
            -counts[name],
        )

    def rank_node_column(name: str) -> tuple[bool, bool, bool, int]:
        is_text = frame[name].dtype == pl.String and frame[name].str.contains(r"\p{L}").any()
        return (
            bool(match_columns([name], TIME_NAMES)),
            not match_columns([name], NODE_NAMES + MEMBER_LIST_NAMES),
            not is_text,
            -counts[name],
        )

    group = options.columns_by_role.get("group")
    edge_columns = [group] if group else sorted(columns, key=rank_edge_column)[:3]
    columns = [
        name for name in columns if frame[name].dtype != pl.String or not has_list_literals(frame[name])
    ]
    node_columns = [options.member] if options.member else sorted(columns, key=rank_node_column)[:3]
    pairs = sorted(
        product(enumerate(edge_columns), enumerate(node_columns)), key=lambda pair: pair[0][0] + pair[1][0]
    )
    for (_, edge_column), (_, node_column) in pairs:
        if edge_column != node_column:
            yield replace(options, group=edge_column, member=node_column)


def _find_list_columns(
    frame: pl.DataFrame, unused: list[str], edge_columns: list[str], node_columns: list[str]
) -> list[str]:
    """Return the candidates for the role ``members``, or none if the table has one row per incidence."""
    if [normalize_column_name(name) for name in edge_columns + node_columns] == ["edge", "node"]:
        return []

    @cache
    def has_repeated_edges() -> bool:
        return any(name not in frame.columns or _has_repeats(frame[name]) for name in edge_columns)

    plural_columns = match_columns(unused, MEMBER_LIST_NAMES)
    if len(set(map(stem_column_name, plural_columns))) == 1:
        # Prefer the names to a column of their ids or their count.
        endings = (stem_column_name(plural_columns[0]), "name")
        plural_columns = [max(plural_columns, key=lambda name: normalize_column_name(name).endswith(endings))]
    if plural_columns and node_columns and is_list_column(frame[plural_columns[0]]):
        # Beside a column of lists, a text that differs in every row describes the row, and is no member.
        node_columns = [name for name in node_columns if _count_unique(frame[name]) < frame.height]
    if plural_columns and not (node_columns and has_repeated_edges()):
        column = frame[plural_columns[0]]
        is_delimited = column.dtype == pl.String and any(
            cells.str.contains(r"[,;|]|\d \d").any() for cells in (column.head(EVIDENCE_ROWS), column)
        )
        if not column.dtype.is_numeric() and (
            is_delimited or not has_repeated_edges() or is_list_column(column)
        ):
            return plural_columns
    if not node_columns:
        return [name for name in unused if is_list_column(frame[name])]
    candidates = [
        name for name in node_columns if not (has_repeated_edges() and frame[name].dtype == pl.String)
    ]
    author_columns = [
        name for name in candidates if stem_column_name(name) == "author" and frame[name].dtype == pl.String
    ]
    return [name for name in candidates if is_list_column(frame[name])] or author_columns
