"""One edge per line. Members are delimited by tabs, commas, semicolons, bars or spaces, and may be quoted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from hedgerow.core import string_factorization
from hedgerow.core.array_types import Array, IntArray
from hedgerow.core.errors import InputError, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, format_ids, parse_ids, validate_unique_ids
from hedgerow.core.numerics.arrays import build_indptr
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.delimiters import DELIMITER_NAMES, choose_delimiter
from hedgerow.io.source import PathLike, Source, get_line_number, get_suffix, normalize_newlines
from hedgerow.io.tabular.missing_values import MARKERS
lazy from hedgerow.io.tabular.formula_escaping import escape_formulas, transform_strings, unescape_formulas

_SPREADSHEET_DELIMITERS = frozendict({".csv": ",", ".tsv": "\t"})
"""The suffixes that a spreadsheet opens, and the delimiter that it expects."""

_QUOTED_NAME = re.compile(rb'"[^"]*"')
_NEEDS_QUOTES = re.compile(r'[\s,;|"]|^[#\ufeff{\[<]')
_UNSAFE_NAME = re.compile(r"[\r\0]|\n#")
_MAX_INT64_DIGITS = 18
_BLOCK_SIZE = 2**18
"""Bytes parsed, or members written, at a time: few enough to stay in the CPU cache."""


def read_hypergraph(source: Source, sep: str | None, *, has_edge_ids: bool = False) -> Hypergraph:
    """Read the edges, with `has_edge_ids` after an id on each line. Blank lines and comments are skipped."""
    text = normalize_newlines(source.utf8)
    body = text
    comment_pattern = b"#"
    comment_count = 0
    if b"#" in text:
        comment_pattern = _get_comment_pattern(text)
        body, comment_count = re.subn(rb"\n%s[^\n]*" % comment_pattern, b"\n", b"\n" + text)
    spreadsheet_sep = _SPREADSHEET_DELIMITERS.get(source.suffix)
    notes = []
    if sep is None:
        sep = _detect_delimiter(body)
        if sep == " " and spreadsheet_sep and comment_pattern == b"#" and not _has_only_integers(body):
            sep = spreadsheet_sep
        if sep != " ":
            notes.append(f"Read one group a line, split at {DELIMITER_NAMES[sep]}.")
    if comment_count:
        notes.append(f"Skipped {counted(comment_count, 'comment line')} starting with #.")
    if b'"' in body:
        indptr, members, node_ids = _parse_quoted_names(text.decode(), sep, comment_pattern.decode())
    else:
        indptr, members, node_ids = _try_parse_integers(body, sep.encode()) or _parse_names(
            body, sep.encode()
        )
    if spreadsheet_sep and b"'" in body and node_ids.dtype == object:
        codes, node_ids = factorize(transform_strings(node_ids.tolist(), unescape_formulas))
        members = codes[members]
    if not len(members):
        raise InputError("The file holds no groups. Put the members of each group on one line.")
    if has_edge_ids:
        indptr, members, node_ids, edge_ids = _split_edge_ids(indptr, members, node_ids)
        notes.append("Took the first cell of each line as the id of its group.")
        return Hypergraph.from_positions(indptr, members, node_ids, edge_ids=edge_ids, notes=tuple(notes))
    return Hypergraph.from_positions(indptr, members, node_ids, notes=tuple(notes))


def _has_only_integers(text: bytes) -> bool:
    return _has_only_bytes(text, b"0123456789 \t\n")


def _has_only_bytes(text: bytes, allowed: bytes) -> bool:
    return not text[:_BLOCK_SIZE].translate(None, allowed) and not text.translate(None, allowed)


def _detect_delimiter(text: bytes) -> str:
    unquoted = _QUOTED_NAME.sub(b"x", text) if b'"' in text else text
    sep = choose_delimiter(unquoted, "\t;,| ") or " "
    return " " if sep == "\t" and _has_only_integers(text) else sep


def _get_comment_pattern(text: bytes) -> bytes:
    """Return the pattern of the start of a comment line. If the members are hashtags, a space must follow ``#``."""
    first_tag_count = len(re.findall(rb"\n#[^\s#]", b"\n" + text))
    later_tag_count = len(re.findall(rb"#(?<=[ \t,;|]#)[^\s#]", text))
    line_count = text.strip().count(b"\n") + 1
    has_many_later_tags = 4 * later_tag_count > first_tag_count and 4 * first_tag_count >= line_count
    has_tags = has_many_later_tags or (later_tag_count > 0 and 2 * first_tag_count > line_count)
    return rb"#(?![^\s#])" if has_tags else b"#"


def _split_edge_ids(
    indptr: IntArray, members: IntArray, names: Array
) -> tuple[IntArray, IntArray, Array, Array]:
    """Return the CSR arrays and the node ids without the first name of each line, and those names as edge ids."""
    first_codes = members[indptr[:-1]]
    edge_ids = validate_unique_ids(parse_ids(list(map(str, names[first_codes].tolist()))), "edge")
    codes, used_codes = factorize(np.delete(members, indptr[:-1]))
    node_ids = parse_ids(list(map(str, names[used_codes].tolist())))
    return indptr - np.arange(len(indptr)), codes, node_ids, edge_ids


def _iter_blocks(text: bytes) -> Iterator[bytes]:
    """Yield blocks of whole lines, each terminated by a newline."""
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + _BLOCK_SIZE) + 1 or len(text)
        yield text[start:stop] + b"\n"
        start = stop


def _find_runs(mask: Array) -> tuple[IntArray, IntArray]:
    """Return the start and length of each run of True in a mask that ends with False."""
    boundaries = np.flatnonzero(np.diff(mask, prepend=False))
    return boundaries[::2], boundaries[1::2] - boundaries[::2]


def _try_parse_integers(text: bytes, sep: bytes) -> tuple[IntArray, IntArray, Array] | None:
    """Parse canonical non-negative integers without creating Python objects. Return None for any other text."""
    if not _has_only_bytes(text, b"0123456789\n" + sep) or len(sep) != 1 or (sep >= b"0" and sep != b";"):
        return None
    value_blocks = [np.empty(0, np.int64)]
    size_blocks = [np.empty(0, np.int64)]
    for block in _iter_blocks(text):
        characters = np.frombuffer(block, np.uint8)
        starts, lengths = _find_runs(characters - np.uint8(ord("0")) < 10)
        if not len(starts):
            continue
        if lengths.max() > _MAX_INT64_DIGITS or ((characters[starts] == ord("0")) & (lengths > 1)).any():
            return None
        value_blocks.append(np.fromstring(block.replace(sep, b" "), np.int64, len(starts), sep=" "))
        size_blocks.append(
            np.diff(np.searchsorted(starts, np.flatnonzero(characters == ord("\n"))), prepend=0)
        )
    sizes = np.concatenate(size_blocks)
    values = np.concatenate(value_blocks)
    value_blocks.clear()
    return build_indptr(sizes[sizes > 0]), *factorize(values)


def _parse_names(text: bytes, sep: bytes) -> tuple[IntArray, IntArray, Array]:
    """Parse unquoted names. The tokens start with a line terminator, which so has the code 0."""
    codes, names = _try_factorize_short_tokens(text, sep) or _factorize_tokens(text, sep)
    if sep != b" " and (stripped := list(map(str.strip, names))) != names:
        stripped_codes, unique_names = factorize(list(filter(None, stripped)))
        new_codes = np.full(len(names) + 1, -1, np.int32)
        new_codes[np.flatnonzero([True, *map(bool, stripped)])] = np.append(0, stripped_codes + 1)
        codes = new_codes[codes]
        codes = codes[codes >= 0]
        names = unique_names.tolist()
    sizes = np.diff(np.flatnonzero(codes == 0)) - 1
    return build_indptr(sizes[sizes > 0]), codes[codes > 0] - 1, parse_ids(names)


def _factorize_tokens(text: bytes, sep: bytes) -> tuple[IntArray, list[str]]:
    """Return the code of each name or line terminator, and the unique names."""
    codes_by_token: dict[bytes, int] = defaultdict(count(1).__next__, {b"\n": 0, b"": -1})
    code_blocks = [np.zeros(1, np.int32)]
    for block in _iter_blocks(text):
        if sep == b" ":
            block = block.translate(bytes.maketrans(b"\t\v\f", b"   "))
        tokens = block.replace(b"\n", sep + b"\n" + sep).split(sep)
        codes = np.fromiter(map(codes_by_token.__getitem__, tokens), np.int32, len(tokens))
        code_blocks.append(codes[codes >= 0])
    return np.concatenate(code_blocks), [token.decode() for token in islice(codes_by_token, 2, None)]


def _try_factorize_short_tokens(text: bytes, sep: bytes) -> tuple[IntArray, list[str]] | None:
    """Return `_factorize_tokens` without creating a Python object per token, or None if one is too long."""
    if len(sep) > 1:
        return None
    is_token_byte = np.ones(256, dtype=bool)
    is_token_byte[list(b" \t\v\f" if sep == b" " else sep)] = False
    chunks = [[np.zeros(1, "<u8")]]
    for block in _iter_blocks(text):
        # NUL occurs in no text and packs to zero, so it serves as the line terminator.
        block = block.replace(b"\n", sep + b"\0" + sep)
        starts, lengths = _find_runs(is_token_byte.take(np.frombuffer(block, np.uint8)))
        if lengths.max() > string_factorization.MAX_LENGTH:
            return None
        chunks.append(string_factorization.pack_strings(block, starts, lengths))
    codes, unique_tokens = string_factorization.factorize_packed(chunks)
    return codes, b"\n".join(unique_tokens).decode().split("\n")[1:]


def _parse_quoted_names(text: str, sep: str, comment_pattern: str) -> tuple[IntArray, IntArray, Array]:
    """Parse with CSV quoting. A quote inside an unquoted name, as in ``12" pizza``, is literal."""
    delimiter = r"[ \t]" if sep == " " else re.escape(sep)
    padding = "" if sep == " " else " *"
    quoted_name = rf'{padding}"((?:[^"]|"")*+)"{padding}(?={delimiter}|$)'
    token = re.compile(
        rf'(?m)^{comment_pattern}.*|{delimiter}|(\n)|{quoted_name}|{padding}(")|((?:(?!{delimiter}).)+)'
    )
    names: list[str] = []
    indptr = [0]
    for match in token.finditer(text + "\n"):
        newline, quoted, unclosed_quote, unquoted = match.groups()
        if unclosed_quote:
            message = 'A quote opens a name but does not close it. Write a quote in a name twice: "a ""b""".'
            raise InputError(message, line=get_line_number(text, match.start()))
        if name := quoted.replace('""', '"') if quoted else (unquoted or "").strip():
            names.append(name)
        elif newline and len(names) > indptr[-1]:
            indptr.append(len(names))
    codes, unique_names = factorize(names)
    return np.array(indptr), codes, parse_ids(unique_names.tolist())


def write_hypergraph(H: Hypergraph, path: PathLike) -> None:
    """Write the edges, delimited by spaces or as the suffix implies. A name that could be misread is quoted."""
    suffix = get_suffix(path)
    names = format_ids(H.node_ids, "node", _UNSAFE_NAME)
    if H.node_ids.dtype == object:
        if suffix in _SPREADSHEET_DELIMITERS:
            names = transform_strings(names, escape_formulas)
        names = [
            '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) or name in MARKERS else name
            for name in names
        ]
    # Token i is node i and a delimiter. Token n_nodes + i is node i and a newline.
    terminators = (_SPREADSHEET_DELIMITERS.get(suffix, " "), "\n")
    tokens = np.array([name + terminator for terminator in terminators for name in names], dtype=object)
    token_indices = H.members.astype(np.int64)
    token_indices[H.indptr[1:][H.sizes > 0] - 1] += H.n_nodes
    blocks = (token_indices[start : start + _BLOCK_SIZE] for start in range(0, H.n_incidences, _BLOCK_SIZE))
    write_bytes(path, ("".join(tokens[block].tolist()).encode() for block in blocks))
