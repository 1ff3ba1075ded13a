"""Saved models: arrays in safetensors, and settings in JSON. Loading one never runs code."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from hedgerow.core.array_types import Array
from hedgerow.core.errors import InputError
from hedgerow.core.messages import Argument
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.source import PathLike, Source

FORMAT_VERSION = 1

_LENGTH_PREFIX_BYTES = 8
"""A safetensors file starts with the length of its JSON header, as a little-endian uint64."""


def save_model(path: PathLike, kind: str, arrays: Mapping[str, Array], metadata: Mapping[str, Any]) -> None:
    """Save a model atomically, with a checksum and a format version.

    Parameters
    ----------
    path : str or os.PathLike
        The file.
    kind : str
        The type of the model, which `load_model` checks.
    arrays : mapping of str to ndarray
        Numeric arrays.
    metadata : mapping of str to object
        JSON-serializable values, such as settings and ids.

    Raises
    ------
    InputError
        If the file cannot be written.
    """
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    settings = json.dumps(dict(metadata), default=lambda value: value.tolist())
    checksum = _compute_checksum(contiguous, settings)
    header = {"version": FORMAT_VERSION, "kind": kind, "settings": settings, "checksum": checksum}
    write_bytes(path, [safetensors.numpy.save(contiguous, {"hedgerow": json.dumps(header)})])


def load_model(path: PathLike, kind: str) -> tuple[dict[str, Array], dict[str, Any]]:
    """Load a model that `save_model` wrote.

    Parameters
    ----------
    path : str or os.PathLike
        The file.
    kind : str
        The expected type of the model.

    Returns
    -------
    arrays : dict of str to ndarray
    metadata : dict of str to object

    Raises
    ------
    InputError
        If the file is not a saved model, is corrupt, or has another `kind` or a newer format version.
    """
    source = Source(path)
    with source.attach_path_to_errors():
        try:
            return _decode_model(source.data, kind)
        except InputError:
            raise
        except safetensors.SafetensorError, ValueError, KeyError, TypeError, AttributeError:
            raise InputError(
                t"This is not a model that Hedgerow saved, or it is damaged. Make one with {Argument('save')}."
            ) from None


def _decode_model(data: bytes, kind: str) -> tuple[dict[str, Array], dict[str, Any]]:
    arrays = safetensors.numpy.load(data)
    # safetensors exposes the metadata only of an uncompressed file on disk.
    header_end = _LENGTH_PREFIX_BYTES + int.from_bytes(data[:_LENGTH_PREFIX_BYTES], "little")
    header = json.loads(json.loads(data[_LENGTH_PREFIX_BYTES:header_end])["__metadata__"]["hedgerow"])
    if header["version"] > FORMAT_VERSION:
        raise InputError("The model was saved by a newer Hedgerow. Upgrade, or fit it again.")
    if header["kind"] != kind:
        raise InputError(
            f"This is a saved {header['kind']!r} model, not {kind!r}. Load it with the command that saved it."
        )
    if header["checksum"] != _compute_checksum(arrays, header["settings"]):
        raise InputError("The model is damaged. Copy it again, or fit and save a new one.")
    return arrays, json.loads(header["settings"])


def _compute_checksum(arrays: Mapping[str, Array], settings: str) -> int:
    checksum = zlib.crc32(settings.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.tobytes(), checksum)
    return checksum
