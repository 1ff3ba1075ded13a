"""Search by name. ``report/assets/scripts/matching.js`` ranks names in the same way, in the page."""

import re
import unicodedata

import numpy as np
lazy import polars as pl

from hedgerow.core.errors import check_range
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.names import get_edge_titles, get_node_names

MATCH_LEVELS = ("exact", "normalized", "words", "prefixes", "substrings")
"""How a name can match a query, from the closest."""

_TRANSLITERATIONS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ς": "σ"}
)
_WORD = re.compile(r"[^\W_]+")


def _split_words(text: str) -> list[str]:
    """Return the words of `text`, in lower case and without accents."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in decomposed if unicodedata.category(letter)[0] != "M")
    return _WORD.findall(text.lower().translate(_TRANSLITERATIONS))


def _get_match_level(name: str, query: str, query_words: list[str]) -> int | None:
    """Return the index in `MATCH_LEVELS` of the closest match of `name`, or None."""
    if name == query:
        return 0
    if not query_words:
        return 4 if query and query in name else None
    words = _split_words(name)
    joined = "".join(words)
    if not all(word in joined for word in query_words):
        return None
    if joined == "".join(query_words) or sorted(words) == sorted(query_words):
        return 1
    if set(query_words) <= set(words):
        return 2
    return 3 if all(any(word.startswith(prefix) for word in words) for prefix in query_words) else 4


def search_names(H: Hypergraph, query: str, *, max_results: int = 20) -> pl.DataFrame:
    """Find nodes and titled edges by name, whatever the case, accents, punctuation and word order.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    query : str
        A name, or parts of its words.
    max_results : int, default=20
        The maximum number of rows.

    Returns
    -------
    polars.DataFrame
        ``kind`` (``"node"`` or ``"edge"``), ``index``, ``name``, ``count`` (the degree or size) and ``match``:
        ``"exact"``, ``"normalized"``, ``"words"``, ``"prefixes"`` or ``"substrings"``. The closest match is first;
        among equals, nodes precede edges and higher counts precede lower ones.

    Raises
    ------
    InputError
        If `max_results` is less than 1.

    Examples
    --------
    >>> search_names(Hypergraph.from_edges([["Zoë O'Neil", "Bo"]]), "ONEIL, zoe")["name"].to_list()
    ["Zoë O'Neil"]
    """
    check_range("max_results", max_results, 1)
    query = query.strip()
    query_words = _split_words(query)
    titles = get_edge_titles(H)
    sources = [
        ("node", get_node_names(H), H.degrees),
        ("edge", np.empty(0, dtype=object) if titles is None else titles, H.sizes),
    ]
    matches = [
        (level, kind, index, name, int(counts[index]))
        for kind, names, counts in sources
        for index, name in enumerate(names.tolist())
        if (level := _get_match_level(name, query, query_words)) is not None
    ]
    matches.sort(key=lambda match: (match[0], match[1] == "edge", -match[4]))
    rows = [(*fields, MATCH_LEVELS[level]) for level, *fields in matches[:max_results]]
    schema = {"kind": pl.String, "index": pl.Int64, "name": pl.String, "count": pl.Int64, "match": pl.String}
    return pl.DataFrame(rows, schema, orient="row")
