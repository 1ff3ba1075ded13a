"""Predicates that recognize a file format by its first bytes. At most one of them holds for any file."""

import re

from hedgerow.core.errors import InputError
from hedgerow.io.source import HEAD_BYTES, PathLike, Source, get_suffix

_PICKLE_SUFFIXES = (".pkl", ".pickle", ".pt", ".pth", ".joblib", ".hgx")
_PICKLE_MESSAGE = (
    "Pickles are not supported, because loading one can run any code. "
    "Save the data as HIF (.hif.json) or CSV."
)


def _match_head(pattern: bytes, source: Source) -> bool:
    return re.match(pattern, source.data[:HEAD_BYTES], re.DOTALL) is not None


def _match_text_head(pattern: bytes, source: Source) -> bool:
    return re.match(pattern, source.text_head, re.DOTALL) is not None


def check_not_pickle_path(path: PathLike) -> None:
    """Raise `InputError` if `path` has the suffix of a pickle."""
    if get_suffix(path) in _PICKLE_SUFFIXES:
        raise InputError(_PICKLE_MESSAGE)


def check_not_pickle(source: Source) -> None:
    """Raise `InputError` if `source` has the suffix or the first opcode of a pickle."""
    check_not_pickle_path(source.path)
    if _match_head(rb"\x80[\x02-\x05]", source):
        raise InputError(_PICKLE_MESSAGE)


def is_parquet(source: Source) -> bool:
    """Return whether `source` is Parquet. A control byte must follow the magic, since PAR1 is also a gene."""
    return _match_head(rb"PAR1.*[\0-\x08]", source)


def is_numpy(source: Source) -> bool:
    """Return whether `source` is a NumPy array, or a ZIP archive that starts with one."""
    return _match_head(rb"PK\x03\x04.{26}\w+\.npy|\x93NUMPY", source)


def is_workbook(source: Source) -> bool:
    """Return whether `source` is an Excel or OpenDocument workbook."""
    return _match_head(rb"PK\x03\x04|\xd0\xcf\x11\xe0", source) and not is_numpy(source)


def is_matrix_market(source: Source) -> bool:
    """Return whether `source` is Matrix Market."""
    return _match_text_head(rb"%%MatrixMarket", source)


def is_bibliography(source: Source) -> bool:
    """Return whether `source` is RIS, MEDLINE, the plain text of Web of Science, or BibTeX."""
    return _match_text_head(
        rb"(?:[^\r\n]*+[\r\n]++){0,8}?\s*+"
        rb"(?:TY  - |PMID- |PT [A-Z]\s*[\r\n][A-Z]{2} |@\w+\s*[{(]\s*[^,\s]*,\s*[\w-]+\s*=)",
        source,
    )


def is_arrow(source: Source) -> bool:
    """Return whether `source` is an Arrow IPC file or stream."""
    return _match_head(rb"ARROW1\0\0|\xff\xff\xff\xff", source)


def is_pajek(source: Source) -> bool:
    """Return whether `source` is a Pajek network."""
    return _match_text_head(rb"(?i)(?:\s*+(?:%|\*network)[^\r\n]*+)*+\s*\*vertices[ \t]+\d", source)


def is_gaf(source: Source) -> bool:
    """Return whether `source` is a GO annotation file."""
    return _match_text_head(rb"(?i)(?:[^\r\n]*+[\r\n]++){0,8}?\s*!\s*gaf-version", source)


def is_git_log(source: Source) -> bool:
    """Return whether `source` is a Git log whose commits start with a header, a hash or a blank line."""
    commit = rb"\[?(?=\d*[a-f])[0-9a-f]{7,40}\]?(?:[ \t|,][^\n]*+)?\n"
    path = rb"(?:[A-Z]\d*\t|[\d-]+\t[\d-]+\t)?(?=\S*[./][^\W\d])[^\s,;|]++\n"
    patterns = (
        rb"commit [0-9a-f]{7,64}\b[^\n]*\n(?:Merge|Author):",
        rb"(?:%s\n*+)++%s(?:[^\n]*+\n)*?%s" % (commit, path, commit),
        rb"(?=[^/]*+/)(?=.*?\S\n\S)(?:%s)++\n++(?:%s)++\n" % (path, path),
    )
    return _match_text_head(rb"\s*+(?:%s)" % b"|".join(patterns), source)


def is_gml(source: Source) -> bool:
    """Return whether `source` is GML."""
    return _match_text_head(rb'\s*(?:Creator\s+"[^"]*"\s*)?(?:Version\s+\S+\s*)?graph\s*\[', source)


def is_xml(source: Source) -> bool:
    """Return whether `source` is XML."""
    return _match_text_head(rb"\s*<(?:\?xml|graphml)", source)


def is_json(source: Source) -> bool:
    """Return whether `source` starts like a JSON object or array."""
    return _match_text_head(rb'\s*(?:\{\s*["}]|\[\s*[\[{"\d\]])', source)
