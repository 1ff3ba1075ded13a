"""Matrices in Matrix Market, SciPy ``.npz`` and NumPy ``.npy`` files. Rows are nodes."""

import io
import math
import re
import tokenize
lazy import zipfile

import numpy as np
lazy import scipy.io
lazy from scipy import sparse

from hedgerow.core.array_types import Array, SparseArray
from hedgerow.core.errors import InputError
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.io.atomic_write import write_bytes
from hedgerow.io.formats.id_comments import encode_id_comments, parse_id_comments
from hedgerow.io.graph import Graph
from hedgerow.io.parse_errors import open_zip, translate_parse_errors
from hedgerow.io.size_limits import check_declared_count
from hedgerow.io.source import PathLike, Source, normalize_newlines
from hedgerow.io.tabular.readings import ORIENTATION_NOTE

_ZIP_MAGIC = b"PK"
_NPY_MAGIC = b"\x93NUMPY"
_ID_ENTRY = "ids.npy"
"""The member of a ``.npz`` archive that holds the id comments."""

_MATRIX_MARKET_HEADER = re.compile(
    rb"%%MatrixMarket([^\n]*)\n(?:[ \t]*+(?:%[^\n]*+)?\n)*+([^\n]*)", re.IGNORECASE
)
_PARSE_ERRORS = (ValueError, TypeError, OverflowError, KeyError, IndexError, SyntaxError, tokenize.TokenError)


def load_matrix(source: Source) -> Array | SparseArray:
    """Return the real matrix in a file of any of the three formats."""
    if source.data.startswith(_ZIP_MAGIC):
        matrix = _decode_npz(source.data)
    elif source.data.startswith(_NPY_MAGIC):
        matrix = _decode_npy(source.data)
    else:
        matrix = _decode_matrix_market(source.utf8)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"Expected a matrix of real numbers, but it holds {matrix.dtype} in shape {matrix.shape}."
        )
    for axis_name, length in zip(("rows", "columns"), matrix.shape, strict=True):
        check_declared_count(axis_name, length, len(source.data))
    return matrix


def _decode_npy(data: bytes) -> Array:
    with translate_parse_errors("NumPy array", *_PARSE_ERRORS):
        stream = io.BytesIO(data)
        if np.lib.format.read_magic(stream) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
        if dtype.hasobject:
            raise InputError("The array holds pickled objects, and loading those can run code. Save numbers.")
        if math.prod(shape) * max(dtype.itemsize, 1) > len(data):
            raise InputError(
                f"The header declares the shape {shape}, but the file is shorter. Save it again."
            )
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))


def _decode_npz(data: bytes) -> Array | SparseArray:
    with open_zip(data) as archive:
        arrays = {name.removesuffix(".npy"): _decode_npy(archive.read(name)) for name in archive.namelist()}
    if len(arrays) == 1:
        return arrays.popitem()[1]
    description = "matrix saved by scipy.sparse.save_npz"
    with translate_parse_errors(description, *_PARSE_ERRORS, NotImplementedError, AttributeError):
        for length in arrays["shape"].tolist():
            check_declared_count("rows or columns", length, len(data))
        matrix = sparse.load_npz(io.BytesIO(data))
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        return sparse.coo_array(matrix)


def _decode_matrix_market(text: bytes) -> Array | SparseArray:
    text = normalize_newlines(text).lstrip() + b"\n"
    header = _MATRIX_MARKET_HEADER.match(text)
    if header is None or not re.fullmatch(rb"(?:\s*+\d{1,18}\b){2,3}\s*", header[2]):
        raise InputError(
            "Expected '%%MatrixMarket matrix coordinate ...', then 'rows columns entries'.", line=1
        )
    row_count, column_count, *entry_counts = map(int, header[2].split())
    check_declared_count("rows or columns", max(row_count, column_count), len(text))
    # A dense matrix declares no entry count, and stores about half of its entries if it is symmetric.
    entry_count = entry_counts[0] if entry_counts else row_count * column_count // 2
    if entry_count > len(text):
        raise InputError(
            f"The header declares {entry_count:,} entries, but the file is shorter. Correct the header."
        )
    if row_count != column_count and b"general" not in header[1].lower():
        raise InputError("A matrix that is not square must be 'general'. Correct the first line.", line=1)
    if not row_count or not column_count:
        return np.zeros((row_count, column_count))
    with translate_parse_errors("Matrix Market file", *_PARSE_ERRORS, RuntimeError):
        return scipy.io.mmread(io.BytesIO(text), spmatrix=False)


def read_hypergraph(source: Source) -> Hypergraph:
    """Read an incidence matrix. Ids count from 0, unless id comments list them."""
    matrix = load_matrix(source)
    notes: list[str] = [ORIENTATION_NOTE]
    comments = b""
    if source.data.startswith(_ZIP_MAGIC):
        with open_zip(source.data) as archive:
            if _ID_ENTRY in archive.namelist():
                comments = _decode_npy(archive.read(_ID_ENTRY)).tobytes()
    elif not source.data.startswith(_NPY_MAGIC):
        comments = normalize_newlines(source.utf8)
        if re.match(rb"(?i)[^\n]*symmetric", comments):
            notes.append(
                "The matrix is symmetric, so it may be a graph; 'hedgerow reconstruct' finds a graph's groups."
            )
    ids = parse_id_comments(comments, *matrix.shape)
    return Hypergraph.from_incidence(matrix.astype(np.float64), **ids, notes=tuple(notes))


def read_graph(source: Source) -> Graph:
    """Read an adjacency matrix. Vertices are named from 0, and entries other than 1 are weights."""
    matrix = sparse.csr_array(load_matrix(source), dtype=float)
    row_count, column_count = matrix.shape
    if row_count != column_count:
        raise InputError(
            f"A graph's matrix is square, but this is {row_count:,} by {column_count:,}. Check the file."
        )
    matrix.eliminate_zeros()
    is_directed = bool((matrix != matrix.T).nnz)
    entries = (matrix if is_directed else sparse.triu(matrix)).tocoo()
    is_weighted = (entries.data != 1).any()
    link_attrs = [{"weight": weight} if is_weighted else {} for weight in entries.data.tolist()]
    links = list(zip(entries.row.tolist(), entries.col.tolist(), link_attrs, strict=True))
    return Graph(list(range(row_count)), [{} for _ in range(row_count)], links, is_directed)


def get_matrix_entries(H: Hypergraph) -> Array:
    """Return the weight of each incidence, or 1 if it has none."""
    if H.incidence_weights is None:
        return np.ones(H.n_incidences)
    if (H.incidence_weights == 0).any():
        raise InputError(
            "A membership of weight 0 would vanish from a matrix. Write .hif.json or .csv instead."
        )
    return np.where(np.isnan(H.incidence_weights), 1.0, H.incidence_weights)


def write_matrix_market(H: Hypergraph, path: PathLike) -> None:
    """Write the incidence matrix in coordinate format."""
    is_pattern = H.incidence_weights is None
    banner = b"%%%%MatrixMarket matrix coordinate %s general\n" % (b"pattern" if is_pattern else b"real")
    size_line = b"%d %d %d\n" % (H.n_nodes, H.n_edges, H.n_incidences)
    template = "{} {}\n" if is_pattern else "{} {} {!r}\n"
    columns = (H.members + 1).tolist(), (H.owners + 1).tolist(), get_matrix_entries(H).tolist()
    body = "".join(map(template.format, *columns, strict=True)).encode()
    write_bytes(path, [banner, encode_id_comments(H, 0), size_line, body])


def write_npz(H: Hypergraph, path: PathLike) -> None:
    """Write the incidence matrix as ``scipy.sparse.save_npz`` does, with the ids in an extra member."""
    buffer = io.BytesIO()
    sparse.save_npz(buffer, H.matrix(get_matrix_entries(H)))
    if comments := encode_id_comments(H, 0):
        with (
            zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive,
            archive.open(_ID_ENTRY, "w") as entry,
        ):
            np.save(entry, np.frombuffer(comments, np.uint8))
    write_bytes(path, [buffer.getvalue()])
