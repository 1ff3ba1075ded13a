"""JSON decoding with a depth limit and NaN as null, and strict JSON encoding."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from hedgerow.core.errors import InputError
from hedgerow.io.size_limits import check_nesting_depth
from hedgerow.io.source import get_line_number

_NON_STRUCTURAL_BYTES = bytes(set(range(256)) - set(b'"[]{}'))
_BRACKETS_TO_INT8 = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_RECORD_BOUNDARY = re.compile(rb"\}\s*,\s*\{")
_STRING_OR_NON_FINITE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(NaN|-?Infinity)')
_BATCH_BYTES = 2**16
"""Minimum length of the text of one batch of records."""

_SCHEMA_TERMS = frozendict(
    {
        "Object contains unknown field": "unknown key",
        "Invalid enum": "unknown",
        "Object missing required field": "missing key",
        "`": '"',
    }
)
"""The JSON terms that replace msgspec's in a message."""


def validate_nesting_depth(data: bytes) -> None:
    """Raise `LimitError` if the JSON text is nested too deeply."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
    structure = unescaped.translate(_BRACKETS_TO_INT8, _NON_STRUCTURAL_BYTES).replace(b'""', b"")
    outside_strings = b"".join(structure.split(b'"')[::2])
    depths = np.cumsum(np.frombuffer(outside_strings, np.int8), dtype=np.int32)
    check_nesting_depth(int(depths.max(initial=0)))


def decode_document(data: bytes, schema: Any = Any) -> Any:
    """Check the nesting depth of a whole document, and decode it as `schema`."""
    validate_nesting_depth(data)
    return decode_json(data, schema)


def decode_json(data: bytes, schema: Any = Any, *, first_line: int = 1, json_path: str = "") -> Any:
    """Decode text that starts on `first_line` or at `json_path` of a document. NaN and infinity become null."""
    try:
        return msgspec.json.decode(data, type=schema)
    except msgspec.ValidationError as error:
        reason, _, inner_path = str(error).partition(" - at `$")
        for term, replacement in _SCHEMA_TERMS.items():
            reason = reason.replace(term, replacement)
        location = (json_path + inner_path).strip(".`") or "top level"
        raise InputError(f"{location}: {reason}. Correct that record.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        if (strict := _replace_non_finite(data)) != data:
            return decode_json(strict, schema, first_line=first_line, json_path=json_path)
        reason, _, position = str(error).partition(" (byte ")
        offset = int(position.removesuffix(")")) if position else len(data.rstrip())
        line = first_line + get_line_number(data, offset) - 1
        raise InputError(f"{reason}. Correct it, or save the file again.", line=line) from None


def _replace_non_finite(data: bytes) -> bytes:
    """Replace the bare NaN and Infinity that Python's `json` writes, and msgspec rejects, by null."""
    if b"NaN" not in data and b"Infinity" not in data:
        return data
    return _STRING_OR_NON_FINITE.sub(lambda match: b"null" if match[1] else match[0], data)


def iter_record_batches(array: msgspec.Raw, record_type: type, json_path: str) -> Iterator[list[Any]]:
    """Decode an array of objects in batches, so that they are never all in memory.

    A batch that was cut inside a string or a nested array fails to decode, and is retried at twice the length.
    """
    view = memoryview(array)
    schema = list[record_type]  # type: ignore[valid-type]
    start = 1
    min_length = _BATCH_BYTES
    decoded_count = 0
    while view[0] == ord("[") and (boundary := _RECORD_BOUNDARY.search(view, start + min_length)):
        try:
            batch = msgspec.json.decode(b"[%s]" % view[start : boundary.start() + 1], type=schema)
        except msgspec.DecodeError:
            min_length = 2 * (boundary.end() - start)
            continue
        yield batch
        start = boundary.end() - 1
        min_length = _BATCH_BYTES
        decoded_count += len(batch)
    try:
        yield msgspec.json.decode(b"%s%s" % (view[:1], view[start:]), type=schema)
    except msgspec.DecodeError:
        # Decoding the whole array gives the error the record's true index.
        yield decode_json(bytes(view), schema, json_path=json_path)[decoded_count:]


def _convert_to_builtin(value: Any) -> Any:
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def encode_json(value: Any) -> bytes:
    """Return strict JSON, in which NaN and infinity are null. NumPy values are accepted."""
    try:
        return msgspec.json.encode(value, enc_hook=_convert_to_builtin)
    except (TypeError, UnicodeError) as error:
        raise InputError(f"A name or attribute cannot be written as JSON ({error}). Change it.") from None
