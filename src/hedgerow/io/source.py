"""An input file or standard input, as bytes or as text."""

import codecs
import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import webencodings  # type: ignore[import-untyped]

from hedgerow.core.errors import HedgerowError, InputError
from hedgerow.core.messages import Argument
from hedgerow.io.compressors import COMPRESSORS, decompress_bytes

type PathLike = str | os.PathLike[str]

HEAD_BYTES = 4096
"""Length of the prefix that format detection looks at."""

_MARKDOWN_FENCE = re.compile(rb"(\s*+)```[\w -]*+(?=[\r\n])")
_ENCODING_HINT = t"If it is text, name its encoding, as in {Argument('encoding', 'cp1252')}."


def get_suffix(path: PathLike) -> str:
    """Return the lowercase suffix of `path`, ignoring that of a compressor.

    Examples
    --------
    >>> get_suffix("Baskets.CSV.gz")
    '.csv'
    """
    lowercase = Path(os.fspath(path).lower())
    return lowercase.with_suffix("").suffix if lowercase.suffix in COMPRESSORS else lowercase.suffix


def expand_globs(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """Return `paths` without duplicates, and with each pattern that is no file's name replaced by its matches."""
    expanded: list[PathLike] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        matches = [] if os.path.lexists(path) else sorted(glob.glob(os.fspath(path), recursive=True))  # noqa: PTH207
        expanded += matches or [path]
    return list({os.path.normpath(path): path for path in expanded}.values())


@dataclass(frozen=True)
class Source:
    """The file at `path`, or standard input for ``"-"``. It is read once, unless `content` replaces it."""

    path: PathLike
    encoding: str | None = None
    content: bytes | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        """The name of the source in messages."""
        return "standard input" if self.path == "-" else os.fspath(self.path)

    @property
    def suffix(self) -> str:
        """The suffix that names the format."""
        return get_suffix(self.path)

    @cached_property
    def data(self) -> bytes:
        """The decompressed content."""
        if self.content is not None:
            return self.content
        try:
            raw = sys.stdin.buffer.read() if self.path == "-" else Path(self.path).read_bytes()
        except FileNotFoundError:
            raise InputError("There is no such file. Check the name and the directory.") from None
        except OSError as error:
            raise InputError(f"Cannot read it ({error.strerror}). Name a readable file.") from None
        if not (data := decompress_bytes(raw)):
            raise InputError("The file is empty. Check that it was saved or downloaded completely.")
        return data

    @cached_property
    def utf8(self) -> bytes:
        """The content as valid UTF-8, without NUL, a byte-order mark or an enclosing Markdown fence."""
        try:
            data = self._convert_to_utf8(self.data, "strict")
        except LookupError:
            raise InputError(t"There is no text encoding {self.encoding!r}. {_ENCODING_HINT}") from None
        except UnicodeError as error:
            line = get_line_number(self.data, getattr(error, "start", 0))
            raise InputError(
                t"This is not {self.encoding or 'UTF-8'} text. {_ENCODING_HINT}", line=line
            ) from None
        if (offset := data.find(b"\0")) >= 0:
            raise InputError(
                t"This is binary data, not text. For UTF-16 without a byte-order mark, "
                t"add {Argument('encoding', 'utf-16-le')}.",
                line=get_line_number(data, offset),
            )
        return _strip_markdown_fence(data.removeprefix(codecs.BOM_UTF8))

    @cached_property
    def text_head(self) -> bytes:
        """The first bytes as UTF-8, for the signatures of text formats. Empty if the encoding is unknown."""
        with suppress(LookupError, UnicodeError):
            head = self._convert_to_utf8(self.data[:HEAD_BYTES], "replace")
            return normalize_newlines(head.removeprefix(codecs.BOM_UTF8))
        return b""

    def _convert_to_utf8(self, data: bytes, errors: str) -> bytes:
        """Decode with `encoding` or else as UTF-8, unless a byte-order mark says UTF-16."""
        if self.encoding is not None:
            return data.decode(self.encoding, errors).encode(errors=errors)
        text, encoding = webencodings.decode(data, webencodings.UTF8, errors)
        return data if encoding is webencodings.UTF8 else text.encode()

    def read_lines(self) -> list[str]:
        """Return the lines of the text, split at any newline convention."""
        return normalize_newlines(self.utf8).decode().split("\n")

    @contextmanager
    def attach_path_to_errors(self) -> Iterator[None]:
        """Set this source as the `path` of any `HedgerowError` of the block that has none."""
        try:
            yield
        except HedgerowError as error:
            if error.path is None:
                error.path = self.name
            raise


def _strip_markdown_fence(data: bytes) -> bytes:
    """Blank the first and last line of a fenced code block, which keeps the line numbers."""
    if (opening := _MARKDOWN_FENCE.match(data)) and (body := data.rstrip()).endswith((b"\n```", b"\r```")):
        return opening[1] + body[opening.end() :].removesuffix(b"```")
    return data


def get_line_number[Text: (str, bytes)](text: Text, offset: int) -> int:
    """Return the number, counted from 1, of the line that contains `offset`."""
    return text.count("\n" if isinstance(text, str) else b"\n", 0, offset) + 1


def normalize_newlines(data: bytes) -> bytes:
    """Return `data` with CRLF and CR replaced by LF."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
