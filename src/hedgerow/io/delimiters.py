"""The choice of the delimiter between members, for lines and for the cells of a column, by all rows."""

from collections import Counter

import numpy as np

DELIMITER_NAMES = frozendict(
    {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", "\n": "line breaks", " ": "spaces"}
)

STRAY_RATIO = 10
"""A delimiter is stray if another is in this many times as many rows."""

_BLOCK_BYTES = 2**17
_MIN_NAME_FRACTION = 0.8
_EMBEDDED_RATIO = 4


def choose_delimiter(text: bytes, delimiters: str, terminator: bytes = b"\n") -> str | None:
    r"""Return the one of `delimiters`, given in order of precedence, that separates members. None if none occurs.

    `terminator` ends each row of `text`.

    Examples
    --------
    >>> choose_delimiter(b"Lee, K.\nWu, A.\nFox, B.\nLee, K.; Wu, A.\n", ";,")
    ';'
    >>> choose_delimiter(b"tea,jam\n" * 20 + b"tea,M&amp;M\n", ";,")
    ','
    """
    present = [delimiter.encode() for delimiter in delimiters if delimiter.encode() in text]
    if len(present) < 2 or _is_in_most_rows(text, present[0], terminator):
        return present[0].decode() if present else None
    skeleton = _keep_bytes(text, b"".join(present) + terminator) + terminator
    row_counts = {each: _keep_bytes(skeleton, each + terminator).count(each + terminator) for each in present}
    best = present.pop()
    for stronger in reversed(present):
        ratio = row_counts[best] / row_counts[stronger]
        if (
            ratio <= 2
            or _is_part_of_each_name(skeleton, best, stronger, terminator)
            or (ratio <= STRAY_RATIO and not _is_part_of_few_names(text, stronger, best, terminator))
        ):
            best = stronger
    return best.decode()


def _is_in_most_rows(text: bytes, delimiter: bytes, terminator: bytes) -> bool:
    """Return whether, in over half of `text`, most rows have `delimiter`. It stops as soon as that is certain."""
    characters = np.frombuffer(text, np.uint8)
    covered_bytes = 0
    for start in range(0, len(text), _BLOCK_BYTES):
        block = characters[start : start + _BLOCK_BYTES]
        offsets = np.flatnonzero((block == ord(delimiter)) | (block == ord(terminator)))
        ends = np.flatnonzero(block[offsets] == ord(terminator))
        has_delimiter = np.diff(ends) > 1
        if 2 * np.count_nonzero(has_delimiter) >= len(has_delimiter):
            covered_bytes += int(np.diff(offsets[ends]).sum())
        if 2 * covered_bytes > len(text):
            return True
    return False


def _keep_bytes(text: bytes, kept: bytes) -> bytes:
    return text.translate(None, bytes(set(range(256)) - set(kept)))


def _is_part_of_each_name(skeleton: bytes, inner: bytes, outer: bytes, terminator: bytes) -> bool:
    """Return whether rows without `outer`, and the pieces of those with it, have `inner` as one name does."""
    name_patterns = (b" ", b"  ", b"   ") if inner == b" " else (inner,)
    rows = Counter(_keep_bytes(skeleton, inner + outer + terminator).split(terminator))
    del rows[b""]
    whole_rows = Counter({row: count for row, count in rows.items() if outer not in row})
    pieces = Counter[bytes]()
    for row in rows.keys() - whole_rows.keys():
        for piece in row.split(outer):
            pieces[piece] += rows[row]
    if inner == b" " and 2 * whole_rows[b" "] < whole_rows.total():
        return False
    return all(
        sum(counts[pattern] for pattern in name_patterns) >= _MIN_NAME_FRACTION * counts.total()
        for counts in (whole_rows, pieces)
    )


def _is_part_of_few_names(text: bytes, inner: bytes, outer: bytes, terminator: bytes) -> bool:
    """Return whether `inner` occurs in a few recurring names, as the semicolon does in ``M&amp;M``."""
    rows = [row for row in text.split(terminator) if inner in row]
    names = {name.strip() for row in rows for name in row.split(outer) if inner in name}
    return _EMBEDDED_RATIO * len(names) < len({piece.strip() for row in rows for piece in row.split(inner)})
