"""Comment lines that preserve the ids in formats that number their nodes and edges."""

import re
from typing import Any

import numpy as np

from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import validate_unique_ids
from hedgerow.io.json_codec import decode_json, encode_json
from hedgerow.io.parse_errors import translate_parse_errors
from hedgerow.io.records import check_json_ids


def encode_id_comments(H: Hypergraph, first_node_number: int) -> bytes:
    """Return a ``%node-id`` or ``%edge-id`` line for each id, unless the ids are the format's own numbers."""
    lines = []
    for level, ids, first_number in (("node", H.node_ids, first_node_number), ("edge", H.edge_ids, 0)):
        if not np.array_equal(ids, np.arange(first_number, first_number + len(ids))):
            check_json_ids(ids, level)
            lines += [b"%%%s-id %s\n" % (level.encode(), encode_json(value)) for value in ids.tolist()]
    return b"".join(lines)


def parse_id_comments(text: bytes, node_count: int, edge_count: int) -> dict[str, Any]:
    """Return those of ``node_ids`` and ``edge_ids`` that `encode_id_comments` wrote."""
    fields = {}
    for level, expected_count in (("node", node_count), ("edge", edge_count)):
        if encoded_ids := re.findall(rb"\n%%%s-id ([^\n]*)" % level.encode(), b"\n" + text):
            with translate_parse_errors("list of ids", UnicodeError):
                ids = decode_json(b"[%s]" % b",".join(encoded_ids), list[int | str])
            if len(ids) != expected_count:
                raise InputError(
                    f"It lists {len(ids):,} {level} ids for {expected_count:,}. Remove the %{level}-id lines."
                )
            fields[f"{level}_ids"] = validate_unique_ids(ids, level)
    return fields
