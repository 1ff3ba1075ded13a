"""Compressed streams: recognized by magic bytes on reading, and by suffix on writing."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, Literal
lazy import bz2
lazy import gzip
lazy import lzma
lazy import zlib
lazy from compression import zstd

from hedgerow.core.errors import InputError
from hedgerow.io.size_limits import check_decompressed_size

_BLOCK_BYTES = 2**22
"""Decompressed bytes between two checks of the size limit."""


@dataclass(frozen=True)
class Compressor:
    """A compression format: the pattern of its magic bytes, and a function that wraps a stream in a mode."""

    magic: bytes
    open_stream: Callable[[IO[bytes], Literal["rb", "wb"]], Any]


def _open_gzip(file: IO[bytes], mode: Literal["rb", "wb"]) -> Any:
    # An empty name and mtime=0 make the output reproducible.
    return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)


def _open_xz(file: IO[bytes], mode: Literal["rb", "wb"]) -> Any:
    return lzma.LZMAFile(file, mode, preset=3 if mode == "wb" else None)


COMPRESSORS = frozendict(
    {
        ".gz": Compressor(rb"\x1f\x8b", _open_gzip),
        ".bz2": Compressor(rb"BZh[1-9](?:1AY&SY|\x17rE8P)", lambda file, mode: bz2.BZ2File(file, mode)),
        ".xz": Compressor(rb"\xfd7zXZ\x00", _open_xz),
        ".zst": Compressor(rb"\x28\xb5\x2f\xfd", lambda file, mode: zstd.ZstdFile(file, mode)),
    }
)
"""The compressor of each suffix."""


def decompress_bytes(data: bytes) -> bytes:
    """Return `data` decompressed within the size limits, or unchanged if it is not compressed."""
    compressor = next((entry for entry in COMPRESSORS.values() if re.match(entry.magic, data)), None)
    if compressor is None:
        return data
    compressed = io.BytesIO(data)
    decompressed = io.BytesIO()
    try:
        with compressor.open_stream(compressed, "rb") as stream:
            while block := stream.read(_BLOCK_BYTES):
                check_decompressed_size(decompressed.tell() + len(block), compressed.tell())
                decompressed.write(block)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise InputError(f"The compressed file is damaged ({error}). Copy or download it again.") from None
    return decompressed.getvalue()
