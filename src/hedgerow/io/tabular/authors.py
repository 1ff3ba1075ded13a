"""Lists of authors: their delimiters, their placeholders, and the ids that tell namesakes apart."""

from collections import Counter, defaultdict

import numpy as np
import polars as pl

from hedgerow.core.cleaning import relabel_nodes
from hedgerow.core.errors import counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import factorize, to_object_array
from hedgerow.core.terms import get_terms

AUTHOR_ID_ATTRIBUTE = "author_id"

_PLACEHOLDER = r"(?i)^\[(?:no authors? [a-z ]+|anonymous)\]$|(?:[,;]? et al\.?| and others)(;|$)"
_NAME_SUFFIX = r", ((?:Jr|Sr)\.?|II|III|IV)(,|;|$| and )"
_SURNAME_AND_INITIALS = r"[^,]{2,}?,\s*(?:\p{Lu}\.[ -]?)+(?:\x1f [^,]+)?"
_BARE_INITIALS = r"[^,] \p{Lu}{1,4}(?: Jr| Sr| \d\w\w)?, "
_FINAL_PERSON = r", (?:[^, ]+ ){1,3}\p{Lu}{1,3}$"
_PROTECTED_COMMA = "\x1f"
_ID_SEPARATOR = "\x1e"
"""Joins a name and its id, from `attach_author_ids` until `resolve_authors`."""


def clean_author_lists(column: pl.Series, notes: list[str]) -> pl.Series:
    """Remove what bibliographic databases add to a list of authors that is not a name."""
    cleaned = column.str.replace(_PLACEHOLDER, "$1")
    if changed_count := int((cleaned != column).sum()):
        notes.append(
            f"Left out 'et al.' or a stand-in for a missing author in {counted(changed_count, 'row')}."
        )
    return cleaned


def is_pubmed_style(column: pl.Series) -> bool:
    """Return whether most lists end with a full stop, and initials have none, as in ``Alder A, Birch BC.``"""
    has_final_stops = column.str.ends_with(".").sum() > 2 * column.str.contains(r"\.[,;]").sum()
    return has_final_stops and column.str.contains(_BARE_INITIALS).any()


def has_bare_initials(column: pl.Series) -> bool:
    """Return whether initials without full stops follow a surname, as in ``Alder A, Birch BC`` or ``Alder AB.``"""
    is_single_name = column.str.contains(r"^[^,;.]+ \p{Lu}{1,4}\.$")
    return column.str.contains(_BARE_INITIALS).any() or is_single_name.all()


def rewrite_pubmed_lists(column: pl.Series) -> pl.Series:
    """Return the lists with semicolons only. PubMed has commas between persons, and semicolons at collectives."""
    segment = pl.element()
    rewritten = (
        pl.when(segment.str.contains(f"{_BARE_INITIALS}|{_FINAL_PERSON}"))
        .then(segment.str.replace_all(",", ";"))
        .otherwise(segment)
    )
    return column.str.strip_suffix(".").str.split(";").list.eval(rewritten).list.join(";")


def rewrite_comma_lists(column: pl.Series) -> pl.Series:
    """Return lists delimited by commas as lists delimited by NUL. ``Lee, K.`` and ``Fox B., Jr.`` stay whole."""
    protected = column.str.replace_all(_NAME_SUFFIX, f"{_PROTECTED_COMMA} $1$2")
    if 2 * int(protected.str.contains(rf"^{_SURNAME_AND_INITIALS}(?:,|$)").sum()) > column.count():
        rewritten = protected.str.replace_all(rf"({_SURNAME_AND_INITIALS})(?:,\s*(?:& )?|$)", "$1\0")
    else:
        rewritten = protected.str.replace_all(",", "\0", literal=True)
    return rewritten.str.replace_all(_PROTECTED_COMMA, ",", literal=True)


def attach_author_ids(names: pl.Series, ids: pl.Series, delimiter: str) -> pl.Series:
    """Return the lists `names` with each author's id attached, in the rows that have one id for each name."""
    if ids.dtype != pl.List:
        ids = ids.cast(pl.String).str.strip_chars_end("; ").str.split(delimiter)
    rows = [
        [
            f"{name}{_ID_SEPARATOR}{author_id.strip()}" if _is_author_id(author_id) else name
            for name, author_id in zip(row_names, row_ids, strict=True)
        ]
        if row_names and row_ids and len(row_names) == len(row_ids)
        else row_names
        for row_names, row_ids in zip(names.to_list(), ids.to_list(), strict=True)
    ]
    return pl.Series(names.name, rows, pl.List(pl.String))


def _is_author_id(text: str | None) -> bool:
    """Return whether `text` is an id, and not a placeholder or what a spreadsheet leaves of one, such as 5.72E+10."""
    return (
        text is not None and text.rstrip()[-1:].isdigit() and "E+" not in text and "A9999999999" not in text
    )


def has_author_ids(H: Hypergraph) -> bool:
    """Return whether a name of `H` still has an id attached."""
    return get_terms(H).producer is not None and any(
        _ID_SEPARATOR in str(name) for name in H.node_ids.tolist()
    )


def resolve_authors(H: Hypergraph) -> Hypergraph:
    """Give each author id one node, named by its most frequent spelling and, among namesakes, by the id too.

    A name without an id joins the author who has that spelling, if there is only one.
    """
    if not has_author_ids(H):
        return H
    pairs = [str(name).partition(_ID_SEPARATOR)[::2] for name in H.node_ids.tolist()]
    ids_by_spelling = defaultdict(set)
    for spelling, author_id in pairs:
        if author_id:
            ids_by_spelling[spelling].add(author_id)
    keys = [
        (author_id or min(ids_by_spelling[spelling]), "")
        if author_id or len(ids_by_spelling[spelling]) == 1
        else ("", spelling)
        for spelling, author_id in pairs
    ]
    codes, authors = factorize(keys)
    by_degree = np.argsort(-H.degrees, kind="stable")
    names = [pairs[node][0] for node in by_degree[np.unique(codes[by_degree], return_index=True)[1]]]
    name_counts = Counter(names)
    author_ids = [author_id for author_id, _ in authors]
    node_ids = [
        f"{name} ({author_id.rpartition('/')[2]})" if author_id and name_counts[name] > 1 else name
        for name, author_id in zip(names, author_ids, strict=True)
    ]
    variant_count = len(set(zip(codes.tolist(), (spelling for spelling, _ in pairs), strict=True))) - len(
        names
    )
    namesake_count = sum(count for count in name_counts.values() if count > 1)
    note = (
        f"By their ids, kept apart {counted(namesake_count, 'author')} who share a name, "
        f"and merged {counted(variant_count, 'other spelling')}."
    )
    H = H.replace(
        node_attrs={AUTHOR_ID_ATTRIBUTE: to_object_array([key[0] or None for key in keys])},
        notes=(*H.notes, note) if namesake_count or variant_count else H.notes,
    )
    final_codes, final_ids = factorize(node_ids)
    return relabel_nodes(H, final_codes[codes], final_ids)
