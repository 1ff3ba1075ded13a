"""Atomic output: a file or directory is written completely or not at all."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from hedgerow.core.errors import InputError
from hedgerow.core.runtime.terminal_text import escape_control_characters
from hedgerow.io.compressors import COMPRESSORS
from hedgerow.io.source import PathLike

_MAX_NAME_LENGTH = 60
"""Characters of the target's name in a temporary name, which keeps the latter under 255 bytes."""


@contextmanager
def atomic(path: PathLike, *, parents: bool = False) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block raises no exception.

    A symbolic link is followed, and the permissions of an existing file are kept.

    Parameters
    ----------
    path : str or os.PathLike
        The target file.
    parents : bool, default=False
        Whether to create missing parent directories.

    Yields
    ------
    pathlib.Path
        The path to write to. It has the suffix of `path`.

    Raises
    ------
    InputError
        If the file cannot be written.
    """
    target = Path(path)
    with _translate_os_errors(path):
        if parents:
            target.parent.mkdir(parents=True, exist_ok=True)
        is_stream = target.is_char_device() or target.is_fifo()
        with _copy_on_exit(target) if is_stream else _rename_on_exit(target.resolve()) as temporary_path:
            yield temporary_path


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Yield a temporary directory that is renamed to `path` if the block raises no exception.

    Parameters
    ----------
    path : str or os.PathLike
        The target directory, which must be absent or empty.

    Yields
    ------
    pathlib.Path
        The directory to write to.

    Raises
    ------
    InputError
        If `path` exists and is not an empty directory, or cannot be written.
    """
    target = Path(path).resolve()
    with _translate_os_errors(path):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(
                "It already exists, and is not an empty directory. Choose another name.", path=path
            )
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as parent:
            temporary_path = Path(parent, target.name)
            temporary_path.mkdir()
            yield temporary_path
            if target.exists():
                target.rmdir()  # Windows cannot rename onto a directory, even an empty one.
            temporary_path.replace(target)


@contextmanager
def _translate_os_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        hint = "Check the directory, its permissions and the free space."
        raise InputError(f"Cannot write it ({error.strerror or error}). {hint}", path=path) from None


@contextmanager
def _rename_on_exit(target: Path) -> Iterator[Path]:
    temporary_path = target.with_name(f".{secrets.token_hex(4)}.{target.name[-_MAX_NAME_LENGTH:]}")
    temporary_path.touch(exist_ok=False)
    try:
        if target.is_file():
            shutil.copymode(target, temporary_path)
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def _copy_on_exit(target: Path) -> Iterator[Path]:
    """Copy instead of renaming, which would replace a device or a named pipe by a regular file."""
    with tempfile.TemporaryDirectory() as directory:
        temporary_path = Path(directory, target.name)
        yield temporary_path
        with temporary_path.open("rb") as file, target.open("wb") as stream:
            shutil.copyfileobj(file, stream)


def write_bytes(path: PathLike, blocks: Iterable[bytes]) -> None:
    """Write atomically to `path`, compressed according to its suffix, or to standard output for ``"-"``."""
    if path == "-":
        _write_standard_output(blocks)
        return
    compressor = COMPRESSORS.get(Path(path).suffix.lower())
    with (
        atomic(path) as temporary_path,
        temporary_path.open("wb") as file,
        compressor.open_stream(file, "wb") if compressor else nullcontext(file) as stream,
    ):
        stream.writelines(blocks)


def _write_standard_output(blocks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    for block in blocks:
        if sys.stdout.isatty():
            block = escape_control_characters(block.decode(errors="backslashreplace"), keep="\t\n").encode()
        # An unbuffered stream may write only part of a block.
        remaining = memoryview(block)
        while remaining:
            remaining = remaining[sys.stdout.buffer.write(remaining) :]
    sys.stdout.buffer.flush()
