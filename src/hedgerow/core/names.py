"""The names by which pages and drawings show nodes and edges."""

from hedgerow.core.array_types import Array
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import is_missing, to_object_array
from hedgerow.core.terms import get_terms


def _find_column(columns: list[str | None], names: tuple[str, ...]) -> str | None:
    return next((column for column in columns if column and column.lower() in names), None)


def get_name_column(H: Hypergraph) -> str | None:
    """Return the node attribute that replaces numeric ids as names, if any."""
    return None if H.node_ids.dtype == object else _find_column([*H.node_attrs], ("name",))


def get_title_column(H: Hypergraph) -> str | None:
    """Return the edge attribute that holds the titles, if any."""
    column = get_terms(H).title
    return column if column in H.edge_attrs else _find_column([*H.edge_attrs], ("title",))


def get_keyword_column(H: Hypergraph) -> str | None:
    """Return the edge attribute that holds the keywords, if any."""
    column = get_terms(H).keywords
    names = ("keywords", "keyword", "author keywords")
    return column if column in H.edge_attrs else _find_column([*H.edge_attrs], names)


def _replace_ids(ids: Array, names: Array) -> Array:
    pairs = zip(names.tolist(), ids.tolist(), strict=True)
    return to_object_array([str(key if is_missing(name) else name) for name, key in pairs])


def get_node_names(H: Hypergraph) -> Array:
    """Return each node's name as text: its id or, if the ids are numbers, its ``name`` attribute."""
    column = get_name_column(H)
    return _replace_ids(H.node_ids, H.node_ids if column is None else H.node_attrs[column])


def get_edge_titles(H: Hypergraph) -> Array | None:
    """Return each edge's title attribute or its id, as text; or None if there are only numeric ids."""
    if (column := get_title_column(H)) is not None:
        return _replace_ids(H.edge_ids, H.edge_attrs[column])
    return _replace_ids(H.edge_ids, H.edge_ids) if H.edge_ids.dtype == object else None
