"""Translation of the exceptions that third-party parsers raise for a corrupt file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
lazy import lzma
lazy import zipfile
lazy import zlib

from hedgerow.core.errors import HedgerowError, InputError
from hedgerow.core.messages import Argument
from hedgerow.io.size_limits import check_decompressed_size

_MAX_REASON_LENGTH = 200


@contextmanager
def translate_parse_errors(format_description: str, *error_types: type[BaseException]) -> Iterator[None]:
    """Re-raise `error_types`, and the panics of Rust extensions, as `InputError`."""
    try:
        yield
    except HedgerowError:
        raise
    except BaseException as error:
        # Each Rust extension defines its own PanicException, so it can only be matched by name.
        if not isinstance(error, error_types) and type(error).__name__ != "PanicException":
            raise
        reason = str(error).strip().partition("\n")[0][:_MAX_REASON_LENGTH]
        raise InputError(
            t"This is not a {format_description}, or it is damaged ({reason}). "
            t"Save it again, or name its format with {Argument('format')}."
        ) from None


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """Open a ZIP archive, after checking its decompressed size."""
    error_types = (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        lzma.LZMAError,
    )
    with translate_parse_errors("zip archive", *error_types), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_decompressed_size(sum(entry.file_size for entry in archive.infolist()), len(data))
        yield archive
