"""Conversion between the user's ids and the indices ``0..n-1`` that methods work on."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import numpy as np

from hedgerow.core import string_factorization
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, listing


def to_object_array(values: Sequence[Any]) -> Array:
    """Return a flat array of Python objects, even when they are themselves lists or tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def to_id_array(values: Iterable[Hashable]) -> Array:
    """Return ids as an int64 array if all are integers, else as an array of plain Python objects.

    Examples
    --------
    >>> to_id_array([np.int8(2), 3.0]), to_id_array([2, "2"])
    (array([2, 3]), array([2, '2'], dtype=object))
    """
    if isinstance(values, np.ndarray) and values.dtype.kind == "i":
        return values.astype(np.int64, copy=False)
    ids: list[Any] = values.tolist() if isinstance(values, np.ndarray) else list(values)
    types = set(map(type, ids))
    if not types <= {int, str}:
        ids = [_to_builtin(value) for value in ids]
        types = set(map(type, ids))
    if types <= {int} and min(ids, default=0) >= -(2**63) and max(ids, default=0) < 2**63:
        return np.array(ids, dtype=np.int64)
    return to_object_array(ids)


def _to_builtin(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    return int(value) if isinstance(value, float) and value.is_integer() else value


def validate_unique_ids(values: Iterable[Hashable], kind: str) -> Array:
    """Return ``id_array(values)``, after checking that none is missing and no two are equal."""
    ids = to_id_array(values)
    _check_no_missing_ids(ids, lambda index: f"Entry {index} of the {kind} ids")
    codes, unique = factorize(ids)
    if len(unique) < len(ids):
        duplicates = unique[np.bincount(codes) > 1]
        raise InputError(f"Each {kind} id must be given once; repeated: {listing(duplicates.tolist())}.")
    return ids


def factorize(
    values: Sequence[Hashable] | Array, describe_index: Callable[[int], str] = "Entry {}".format
) -> tuple[IntArray, Array]:
    """Return a code for each value, in order of first appearance, and the distinct ids.

    `describe_index` names an index of `values`, for the error about a missing id.

    Examples
    --------
    >>> codes, ids = factorize([70, 5, 70])
    >>> codes.tolist(), ids.tolist()
    ([0, 1, 0], [70, 5])
    """
    if isinstance(values, np.ndarray) and values.dtype.kind == "i":
        return _factorize_integers(values)
    factorizer = Factorizer()
    factorizer.add_batch(values.tolist() if isinstance(values, np.ndarray) else values)
    return factorizer.finish_codes(describe_index)


class Factorizer:
    """`factorize` for values that come a batch at a time. Integers and names are not kept as objects."""

    def __init__(self) -> None:
        self._batches: list[Any] = []

    def add_batch(self, values: Sequence[Hashable]) -> None:
        """Append some values."""
        if len(values):
            self._batches.append(_compact_batch(values))

    def finish_codes(self, describe_index: Callable[[int], str]) -> tuple[IntArray, Array]:
        """Return what `factorize` would for all the values so far."""
        batch_types = set(map(type, self._batches))
        if batch_types <= {np.ndarray}:
            return _factorize_integers(np.concatenate([np.empty(0, np.int64), *self._batches]))
        codes, ids = (batch_types == {bytes} and _factorize_strings(self._batches)) or _factorize_objects(
            self._batches
        )
        _check_no_missing_ids(ids, lambda code: describe_index(int(np.argmax(codes == code))))
        return codes, ids


def _compact_batch(values: Sequence[Any]) -> Array | bytes | list[Any]:
    """Return integers as an array, names as text with a NUL after each, and anything else as a list."""
    with suppress(OverflowError, TypeError, UnicodeError):
        if type(values[0]) is int and set(map(type, values)) == {int}:
            return np.fromiter(values, np.int64, len(values))
        if type(values[0]) is str and len(values[0]) <= string_factorization.MAX_LENGTH:
            text = "\0".join(values).encode() + b"\0"
            if text.count(b"\0") == len(values):
                return text
    return list(values)


def _factorize_strings(texts: list[bytes]) -> tuple[IntArray, Array] | None:
    batches = []
    for text in texts:
        stops = np.flatnonzero(np.frombuffer(text, np.uint8) == 0)
        lengths = np.diff(stops, prepend=-1) - 1
        if lengths.max() > string_factorization.MAX_LENGTH:
            return None
        batches.append(string_factorization.pack_strings(text, stops - lengths, lengths))
    codes, names = string_factorization.factorize_packed(batches)
    return codes, to_object_array(b"\0".join(names).decode().split("\0"))


def _factorize_objects(batches: list[Any]) -> tuple[IntArray, Array]:
    index: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    codes = []
    for batch in batches:
        if not isinstance(batch, list):
            batch = batch.decode().split("\0")[:-1] if isinstance(batch, bytes) else batch.tolist()
        try:
            codes.append(np.fromiter(map(index.__getitem__, batch), np.int32, len(batch)))
        except TypeError as error:
            raise InputError(f"An id must be a name or a number ({error}).") from None
    return np.concatenate(codes), to_id_array(index)


def _factorize_integers(values: IntArray) -> tuple[IntArray, Array]:
    value_count = len(values)
    if value_count == 0:
        return np.empty(0, dtype=np.int32), np.empty(0, dtype=np.int64)
    low = int(values.min())
    high = int(values.max())
    # A table over the range of the ids beats sorting, but only while it is about the size of the input.
    if high - low < 2 * value_count:
        keys = np.subtract(values, low, dtype=np.int64)
        width = high - low + 1
    else:
        unique, keys = np.unique(values, return_inverse=True)
        width = len(unique)
    first = np.full(width, value_count, dtype=np.min_scalar_type(value_count))
    np.minimum.at(first, keys, np.arange(value_count, dtype=first.dtype))
    starts = np.sort(first[first < value_count])
    code_of_key = np.empty(width, dtype=np.int32)
    code_of_key[keys[starts]] = np.arange(len(starts))
    return code_of_key[keys], values[starts].astype(np.int64)


def is_missing(value: Any) -> bool:
    """Return whether a value is None, NaN, pandas' NA or empty text."""
    return bool(value is None or type(value).__name__ == "NAType" or value == "" or value != value)


def _check_no_missing_ids(ids: Array, describe_index: Callable[[int], str]) -> None:
    values = ids.tolist() if ids.dtype == object else []
    if set(map(type, values)) <= {int, str} and "" not in values:
        return
    for index, value in enumerate(values):
        if is_missing(value):
            raise InputError(
                f"{describe_index(index)} has a missing id ({value!r}). Fill it in or remove it."
            )


def find_indices(ids: Array, requested_ids: Iterable[Hashable]) -> IntArray:
    """Return the index in `ids` of each requested id, and -1 for an unknown one."""
    index_by_id = {value: index for index, value in enumerate(ids.tolist())}
    return np.array(
        [index_by_id.get(value, -1) for value in to_id_array(requested_ids).tolist()], dtype=np.int64
    )


def require_indices(
    ids: Array, requested_ids: Iterable[Hashable], kind: str, *, spelled: bool = False
) -> IntArray:
    """Return the index in `ids` of each requested id, or raise `InputError` that names the unknown ones."""
    requested = to_id_array([requested_ids] if isinstance(requested_ids, str) else requested_ids)
    indices = (find_indices_by_text if spelled else find_indices)(ids, requested)
    if (indices < 0).any():
        unknown = dict.fromkeys(requested[indices < 0].tolist())
        raise InputError(
            f"The data has no {kind} called {listing(unknown)}. Its {kind}s look like {listing(ids[:3].tolist())}."
        )
    return indices


_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,18})\0)*+")


def parse_ids(names: Sequence[str]) -> Array:
    """Return names as ids: integers if every one is an integer written the plain way, else the text itself.

    Examples
    --------
    >>> parse_ids(["7", "-5"]), parse_ids(["7", "007"])
    (array([ 7, -5]), array(['7', '007'], dtype=object))
    """
    joined = "\0".join(names) + "\0"
    if not names or (_INTEGERS.fullmatch(joined) and joined.count("\0") == len(names)):
        return to_id_array(map(int, names))
    return to_object_array(names)


def find_colliding_ids(ids: Array) -> list[tuple[str, str]]:
    """Return pairs of names that differ only in case, spacing, apostrophes or how an accent is encoded.

    Examples
    --------
    >>> find_colliding_ids(to_id_array(["Tea", "jam", "tea"]))
    [('Tea', 'tea')]
    """
    first: dict[str, str] = {}
    names = [name for name in ids.tolist() if isinstance(name, str)] if ids.dtype == object else []
    keys = (" ".join(normalize("NFKC", name).casefold().replace("’", "'").split()) for name in names)
    pairs = ((first.setdefault(key, name), name) for key, name in zip(keys, names, strict=True))
    return [pair for pair in pairs if pair[0] != pair[1]]


def format_ids(ids: Array, kind: str, unsafe: re.Pattern[str] | None = None) -> list[str]:
    """Return ids as text, for a format that has no other type.

    Raises `InputError` if two have the same text, or if one matches `unsafe`, which the format would change.
    """
    names = list(map(str, ids.tolist()))
    if ids.dtype != object:
        return names
    hint = "Rename it, or write the hypergraph as .hif.json, which keeps every id."
    if len(set(names)) < len(names):
        merged = Counter(names).most_common(1)[0][0]
        raise InputError(
            f"The {kind}s {merged} and {merged!r} differ, but would be merged in this format. {hint}"
        )
    if unsafe is not None and (unsafe_name := next(filter(unsafe.search, names), None)):
        raise InputError(f"This format would change the {kind} id {unsafe_name!r}. {hint}")
    return names


def find_indices_by_text(ids: Array, requested_ids: Iterable[Hashable]) -> IntArray:
    """As `find_indices`, but an id that is not found also matches one with the same text.

    One file's ids can be read as numbers and another's as text, and on a command line all are text.

    Examples
    --------
    >>> find_indices_by_text(to_id_array([7, "8", 8]), ["7", 8, "9"]).tolist()
    [0, 2, -1]
    """
    requested = to_id_array(requested_ids)
    indices = find_indices(ids, requested)
    if (is_unknown := indices < 0).any() and object in (ids.dtype, requested.dtype):
        names = to_object_array(list(map(str, ids.tolist())))
        indices[is_unknown] = find_indices(names, map(str, requested[is_unknown].tolist()))
    return indices
