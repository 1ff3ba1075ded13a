"""The Hypergraph Interchange Format, version 0.1.0. The record types below are its schema."""

import re
from collections.abc import Iterator
from itertools import repeat
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from msgspec import Raw, Struct

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError
from hedgerow.core.fields import Level
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import Factorizer, to_object_array
from hedgerow.io import json_codec, records
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.records import Records
from hedgerow.io.source import PathLike, Source

_BATCH_RECORDS = 2**15
_OPTIONAL_KEYS = ("attrs", "weight", "direction")
_ESCAPED_LETTER = re.compile(rb"\\u00[67]")


class _Record(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    pass


# A default of None marks a key that is absent; the schema does not allow null there.
class _Node(_Record):
    node: int | str
    weight: float | None = None
    attrs: dict[str, Any] = None  # type: ignore[assignment]


class _Edge(_Record):
    edge: int | str
    weight: float | None = None
    attrs: dict[str, Any] = None  # type: ignore[assignment]


class _Incidence(_Record):
    edge: int | str
    node: int | str
    weight: float | None = None
    attrs: dict[str, Any] = None  # type: ignore[assignment]
    direction: Literal["head", "tail"] = None  # type: ignore[assignment]


class _Document(Struct, forbid_unknown_fields=True, rename="kebab"):
    incidences: Raw
    nodes: Raw = Raw(b"[]")
    edges: Raw = Raw(b"[]")
    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: dict[str, Any] = {}


def read_hypergraph(source: Source) -> Hypergraph:
    """Read and validate a document. Duplicate records are merged; the faces of an ``asc`` are not added."""
    data = source.utf8
    document = json_codec.decode_document(data, _Document)
    factorizers = {"node": Factorizer(), "edge": Factorizer()}
    # Collecting the keys that occur nowhere in the text would take a third of the time.
    has_escaped_letters = b"\\" in data and _ESCAPED_LETTER.search(data)
    present_keys = [key for key in _OPTIONAL_KEYS if has_escaped_letters or key.encode() in data]

    def read_records(array_name: str, record_type: type[_Record]) -> tuple[Records, list[Any]]:
        columns: dict[str, list[Any]] = {key: [] for key in _OPTIONAL_KEYS}
        record_count = 0
        for batch in json_codec.iter_record_batches(getattr(document, array_name), record_type, array_name):
            record_count += len(batch)
            for key in record_type.__struct_fields__:
                if key in factorizers:
                    factorizers[key].add_batch(list(map(attrgetter(key), batch)))
                elif key in present_keys:
                    columns[key] += map(attrgetter(key), batch)
        attrs, weights, directions = (
            [] if values.count(None) == len(values) else values for values in columns.values()
        )
        return Records(range(record_count), attrs, weights), directions

    nodes, _ = read_records("nodes", _Node)
    edges, _ = read_records("edges", _Edge)
    incidences, directions = read_records("incidences", _Incidence)
    return records.build_hypergraph(
        nodes,
        edges,
        (),
        incidences,
        directions,
        factorizers=factorizers,
        kind=document.network_type,
        metadata=document.metadata,
    )


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write a document that lists every node and edge, which preserves their order."""
    records.check_json_ids(H.node_ids, "node")
    records.check_json_ids(H.edge_ids, "edge")
    write_bytes(path, _encode_document(H))


def _encode_document(H: Hypergraph) -> Iterator[bytes]:
    yield json_codec.encode_json({"network-type": H.kind, "metadata": dict(H.metadata)}).removesuffix(b"}")
    yield from _encode_array("nodes", _Node, [H.node_ids, *_build_value_columns(H, "node")])
    yield from _encode_array("edges", _Edge, [H.edge_ids, *_build_value_columns(H, "edge")])
    columns = [H.edge_ids[H.owners], H.node_ids[H.members], *_build_value_columns(H, "incidence")]
    if H.directions is not None:
        indices, directions = records.expand_directions(H)
        columns = [*(None if column is None else column[indices] for column in columns), directions]
    yield from _encode_array("incidences", _Incidence, columns)
    yield b"}\n"


def _build_value_columns(H: Hypergraph, level: Level) -> list[Array | None]:
    """Return the columns ``weight`` and ``attrs``, in which None marks an absent key."""
    weights = getattr(H, f"{level}_weights")
    if weights is not None and np.isinf(weights).any():
        raise InputError(f"One {level} has an infinite weight, which JSON cannot hold. Change it.")
    rows = records.convert_columns_to_dicts(
        records.collect_attribute_columns(H, level, include_weights=False)
    )
    return [
        None if weights is None else np.where(np.isnan(weights), np.array(None), weights),
        to_object_array([attrs or None for attrs in rows]) if rows else None,
    ]


def _encode_array(key: str, record_type: type[_Record], columns: list[Any]) -> Iterator[bytes]:
    yield b',\n"%s":[' % key.encode()
    for start in range(0, len(columns[0]), _BATCH_RECORDS):
        if start:
            yield b",\n"
        batch = [
            repeat(None) if column is None else column[start : start + _BATCH_RECORDS].tolist()
            for column in columns
        ]
        yield json_codec.encode_json(list(map(record_type, *batch, strict=False)))[1:-1]
    yield b"]"
