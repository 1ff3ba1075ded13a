"""Markers of missing values, such as ``NA``, among the ids of nodes and edges and among labels."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted, listing
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import parse_ids
from hedgerow.core.messages import Argument, Message
from hedgerow.core.selection import take_edges, take_nodes
from hedgerow.io.tabular.options import DISABLED

type Evidence = Callable[[str, list[str]], bool]
"""``evidence(marker, names)`` returns whether a file shows `marker` to be missing, given some of its other names."""

_CERTAIN_MARKERS = frozenset({"\\N", "#N/A", "<NA>"})
MARKERS = _CERTAIN_MARKERS | {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan"}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_SAMPLE_NAMES = 50
_QUOTED_NAME_COUNT = 5
_MIN_DOMINANT_COUNT = 3
"""A doubtful marker is an error if it has the highest degree or size, and that is at least this."""


def is_shown_missing(text: bytes, marker: str, names: list[str]) -> bool:
    """Return whether `marker` pads a row of delimited `text`, or is bare while `names` are quoted, as in R."""
    token = re.escape(marker.encode())
    if re.search(rb"%s(?<![^,;\t ]%s)[,;\t ]%s(?![^,;\t \r\n])" % (token, token, token), text):
        return True
    plain_names = [name for name in names if not re.search(r'[,;|"\t\n]', name)][:_QUOTED_NAME_COUNT]
    is_bare = f'"{marker}"'.encode() not in text
    return is_bare and len(plain_names) > 1 and all(f'"{name}"'.encode() in text for name in plain_names)


def classify_markers(
    names: Iterable[object], na_values: Sequence[str] | None, evidence: Evidence
) -> tuple[list[str], list[str]]:
    """Return those of the distinct `names` that denote a missing value, and the markers that are in doubt."""
    names = list(names)
    if na_values is not None:
        return [] if list(na_values) == [DISABLED] else sorted(set(na_values) & set(map(str, names))), []
    if not (markers := sorted(MARKERS.intersection(names))):
        return [], []
    others = [str(name) for name in names if name not in MARKERS]
    is_numeric = len(others) > 2 and all(map(_NUMBER.fullmatch, others))
    missing = [
        marker
        for marker in markers
        if marker in _CERTAIN_MARKERS or is_numeric or evidence(marker, others[:_SAMPLE_NAMES])
    ]
    return missing, [marker for marker in markers if marker not in missing]


def format_marker_hint(marker: str) -> Message:
    """Return the sentence that says how to decide about a doubtful marker."""
    return Message(
        t"If it marks a missing value, add {Argument('na_values', marker)}; "
        t"if it is a name, add {Argument('na_values', DISABLED)}."
    )


def find_missing_labels(
    labels: Iterable[object], na_values: Sequence[str] | None, evidence: Evidence
) -> list[str]:
    """Return those of the distinct `labels` that denote a missing label. Raise `InputError` for a doubtful one."""
    missing, doubtful = classify_markers(labels, na_values, evidence)
    if doubtful:
        raise InputError(t"The label {doubtful[0]!r} would be a class. {format_marker_hint(doubtful[0])}")
    return missing


def drop_missing_ids(H: Hypergraph, na_values: Sequence[str] | None, evidence: Evidence) -> Hypergraph:
    """Remove the edges and nodes whose ids denote a missing value. Raise if a doubtful one would dominate."""
    notes: list[str] = []

    def is_shown_for_node(marker: str, names: list[str]) -> bool:
        sizes = H.sizes[H.owners[H.members == H.node_ids.tolist().index(marker)]]
        is_always_alone = len(sizes) >= _MIN_DOMINANT_COUNT and sizes.max() == 1 and np.median(H.sizes) > 1
        return bool(is_always_alone) or evidence(marker, names)

    is_missing = _find_missing_ids(H.edge_ids, lambda: H.sizes, "group", na_values, evidence, notes)
    if is_missing is not None:
        selected = take_edges(H, ~is_missing)
        H = take_nodes(selected, (selected.degrees > 0) | (H.degrees == 0))
        H = H.replace(edge_ids=_reparse_ids(H.edge_ids))
    is_missing = _find_missing_ids(H.node_ids, lambda: H.degrees, "node", na_values, is_shown_for_node, notes)
    if is_missing is not None:
        H = take_nodes(H, ~is_missing)
        H = H.replace(node_ids=_reparse_ids(H.node_ids))
    return H.replace(notes=(*H.notes, *notes)) if notes else H


def _reparse_ids(ids: Array) -> Array:
    return parse_ids(ids.tolist()) if set(map(type, ids.tolist())) == {str} else ids


def _find_missing_ids(
    ids: Array,
    get_counts: Callable[[], IntArray],
    noun: str,
    na_values: Sequence[str] | None,
    evidence: Evidence,
    notes: list[str],
) -> Array | None:
    """Return the mask of the missing ids, or None if there are none. Append to `notes`."""
    if ids.dtype != object and na_values is None:
        return None
    names = ids.tolist()
    missing, doubtful = classify_markers(names, na_values, evidence)
    for marker in doubtful:
        counts = get_counts()
        count = int(counts[names.index(marker)])
        if count >= _MIN_DOMINANT_COUNT and np.count_nonzero(counts >= count) == 1:
            superlative = "busiest node" if noun == "node" else "largest group"
            raise InputError(
                t"{marker!r} would be the {superlative}, with {count:,} memberships. {format_marker_hint(marker)}"
            )
        notes.append(Message(t"Kept {marker!r} as the name of a {noun}. {format_marker_hint(marker)}"))
    if not missing:
        return None
    is_missing = np.array([str(name) in missing for name in names])
    memberships = counted(int(get_counts()[is_missing].sum()), "membership")
    notes.append(
        Message(
            t"Left out {memberships} whose {noun} is {listing(missing)} ({Argument('na_values')} decides)."
        )
    )
    return is_missing
