"""The fields of a hypergraph that a format or another library may be unable to store."""

from collections.abc import Set
from enum import StrEnum

lazy import numpy as np

lazy from hedgerow.core.array_types import Array
lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.core.ids import parse_ids
lazy from hedgerow.core.terms import METADATA_KEY


class Capability(StrEnum):
    """Something that a format stores besides edges and node ids. The value describes it to the user."""

    EDGE_IDS = "group ids"
    ISOLATED_NODES = "nodes in no group"
    EMPTY_EDGES = "empty groups"
    EDGE_WEIGHTS = "group weights"
    NODE_WEIGHTS = "node weights"
    INCIDENCE_WEIGHTS = "membership weights"
    TIMES = "times"
    DATES = "dates (they become milliseconds)"
    DIRECTIONS = "directions"
    EDGE_ATTRS = "group attributes"
    NODE_ATTRS = "node attributes"
    INCIDENCE_ATTRS = "membership attributes"
    METADATA = "metadata"
    KIND = "the network type"
    NODE_ID_TYPES = "which node ids are numbers and which text"
    EDGE_ID_TYPES = "which group ids are numbers and which text"
    NESTED_ATTRS = "lists in attributes (they become text)"


_PREREQUISITES = frozendict(
    {
        Capability.DATES: {Capability.TIMES},
        Capability.EDGE_ID_TYPES: {Capability.EDGE_IDS},
        Capability.NESTED_ATTRS: {Capability.EDGE_ATTRS, Capability.NODE_ATTRS},
    }
)
"""The loss of a key is reported only if one of its values is supported; otherwise theirs implies it."""


def find_unsupported_fields(H: Hypergraph, supported: Set[Capability]) -> tuple[str, ...]:
    """Return the description of each capability that `H` requires and `supported` lacks."""
    implied = {capability for capability, others in _PREREQUISITES.items() if others.isdisjoint(supported)}
    missing = [capability for capability in Capability if capability not in supported | implied]
    return tuple(capability.value for capability in missing if _is_required(capability, H))


def _is_required(capability: Capability, H: Hypergraph) -> bool:
    match capability:
        case Capability.EDGE_IDS:
            return not np.array_equal(H.edge_ids, np.arange(H.n_edges))
        case Capability.ISOLATED_NODES:
            return not H.degrees.all()
        case Capability.EMPTY_EDGES:
            return not H.sizes.all()
        case Capability.DATES:
            return H.times is not None and H.times.dtype.kind == "M"
        case Capability.KIND:
            return H.kind != ("undirected" if H.directions is None else "directed")
        case Capability.NODE_ID_TYPES:
            return _is_type_lost_in_text(H.node_ids)
        case Capability.EDGE_ID_TYPES:
            return _is_type_lost_in_text(H.edge_ids)
        case Capability.NESTED_ATTRS:
            columns = [*H.node_attrs.values(), *H.edge_attrs.values(), *H.incidence_attrs.values()]
            return any(column.dtype == object and {list, dict} & _get_types(column) for column in columns)
        case Capability.EDGE_ATTRS | Capability.NODE_ATTRS | Capability.INCIDENCE_ATTRS:
            return bool(getattr(H, capability.name.lower()))
        case Capability.METADATA:
            return bool(H.metadata.keys() - {METADATA_KEY})
        case _:
            return getattr(H, capability.name.lower()) is not None


def _get_types(values: Array) -> set[type]:
    return set(map(type, values.tolist()))


def has_uniform_type(ids: Array) -> bool:
    """Return whether `ids` are all int64 or all strings."""
    return ids.dtype != object or _get_types(ids) == {str}


def _is_type_lost_in_text(ids: Array) -> bool:
    return ids.dtype == object and (not has_uniform_type(ids) or parse_ids(ids.tolist()).dtype != object)
