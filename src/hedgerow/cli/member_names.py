"""Node ids that an option names."""

from typing import Any

lazy from hedgerow.core.hypergraph import Hypergraph
lazy from hedgerow.core.ids import find_indices_by_text, require_indices


def parse_members(text: str, H: Hypergraph) -> list[Any]:
    """Return the ids named in ``a,b``; or in ``a;b``, for names that hold commas."""
    is_single_id = find_indices_by_text(H.node_ids, [text])[0] >= 0
    names = [text] if is_single_id else [part.strip() for part in text.split(";" if ";" in text else ",")]
    return list(H.node_ids[require_indices(H.node_ids, filter(None, names), "node", spelled=True)].tolist())
