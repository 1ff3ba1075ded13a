"""Common column names, by role.

A role is a tuple of tiers, each a string of space-separated names. An earlier tier takes precedence, and two
matches within one tier are ambiguous.
"""

import re
from collections.abc import Sequence

EDGE_NAMES = (
    "edge hyperedge group",
    "order basket receipt invoice transaction txn bill cart ticket trip paper publication thread email message "
    "meeting session committee team event pathway geneset set complex reaction recipe playlist movie film "
    "document doc project club course commit sale docket gs term trans tid comic episode scene board company",
    "doi pmid eid ut key id",
    "title articletitle documenttitle ti",
)
NODE_NAMES = (
    "node vertex",
    "item product itemdescription productdescription lineitem",
    "member",
    "author gene genesymbol protein ingredient participant attendee recipient person actor player "
    "student legislator senator employee character hero drug",
    "description tag hashtag keyword word track song user file",
    "sku stock article",
)
MEMBER_LIST_NAMES = (
    "nodes vertices members",
    "authors authorlist authornames coauthors au items products genes proteins ingredients participants "
    "attendees recipients people persons actors cast players students stars characters drugs subunits",
    "tags hashtags keywords words tracks users files",
)
LABEL_NAMES = ("label", "class category", "cluster community")
TEXT_NAMES = (
    "text",
    "body content document doc review comment message abstract description tweet post sentence",
)
TIME_NAMES = (
    "time timestamp datetime",
    "date orderdate invoicedate transactiondate receiptdate purchasedate publicationdate when",
    "year publicationyear py pubyear releaseyear",
)

ENDPOINT_NAMES = ("source src fromnode sourcenode origin", "target dst dest destination tonode targetnode")
"""The names of the two columns of an edge list."""

OWN_LAYOUTS = (["edge", "node"], ["edge", "members"])
"""The first columns of the tables that `hedgerow.write` writes."""

SENDER_NAMES = ("from sender",)
RECIPIENT_NAMES = ("to cc bcc recipient receiver",)
TITLE_NAMES = ("title articletitle documenttitle papertitle itemtitle ti",)
KEYWORD_NAMES = ("keywords authorkeywords",)

_IDENTIFYING_WORDS = frozenset(
    {
        "id",
        "uuid",
        "key",
        "name",
        "title",
        "doi",
        "pmid",
        "eid",
        "sku",
        "symbol",
        "code",
        "no",
        "number",
        "ref",
        "#",
    }
)
_NUMBERED_NAME = re.compile(r"(.{0,40}?)[ _.#:-]*(?:\d{1,4}|(?<=[ _.])[A-Za-z])")
_MAX_COUNTED_CELLS = 60
_ID_SUFFIX = re.compile("(?:id|no|nr|num|number|ref|code|name)$")
_LIST_NAMES = frozenset(" ".join(MEMBER_LIST_NAMES).split())
_KNOWN_NAMES = frozenset(
    " ".join(
        [
            *EDGE_NAMES,
            *NODE_NAMES,
            *MEMBER_LIST_NAMES,
            *TIME_NAMES,
            *ENDPOINT_NAMES,
            *SENDER_NAMES,
            *RECIPIENT_NAMES,
            "label class weight source target text",
        ]
    ).split()
)


def normalize_column_name(name: object) -> str:
    """Return `name` in lowercase, without whitespace or punctuation.

    Examples
    --------
    >>> normalize_column_name(" Order_ID "), normalize_column_name("Author(s)")
    ('orderid', 'authors')
    """
    return re.sub(r"[\W_]+", "", str(name).casefold())


def stem_column_name(name: str) -> str:
    """Return the normalized `name` without an id suffix: ``order`` for ``Order No.``"""
    normalized = normalize_column_name(name)
    if (unqualified := normalize_column_name(name.partition("(")[0])) in _LIST_NAMES:
        return unqualified
    return normalized if normalized in _KNOWN_NAMES else _ID_SUFFIX.sub("", normalized)


def is_known_name(text: str) -> bool:
    """Return whether `text` is a common column name."""
    return stem_column_name(text) in _KNOWN_NAMES


def count_known_names(cells: Sequence[str | None]) -> int:
    """Return how many of the first `cells` are common column names, with or without a number as in ``Item 2``."""
    names = [cell for cell in cells[:_MAX_COUNTED_CELLS] if cell and not cell.isdigit()]
    first_numbered = next(
        (name for name in names if name.endswith(("1", "A", "a")) and strip_column_number(name)), ""
    )
    stem = strip_column_number(first_numbered)
    has_numbered_columns = stem is not None and is_known_name(stem) and _are_numbered_in_order(names, stem)
    return sum(
        is_known_name(name) or (has_numbered_columns and strip_column_number(name) == stem) for name in names
    )


def _are_numbered_in_order(names: Sequence[str], stem: str) -> bool:
    suffixes = [name[len(stem) :].strip(" _.#:-") for name in names if strip_column_number(name) == stem]
    first = int(suffixes[0]) if suffixes[0] in ("0", "1") else 1
    is_counter = [suffix.lstrip("0") or "0" for suffix in suffixes] == [
        str(first + index) for index in range(len(suffixes))
    ]
    return len(suffixes) > 1 and (
        is_counter or "abcdefghijklmnopqrstuvwxyz".startswith("".join(suffixes).lower())
    )


def strip_column_number(name: str) -> str | None:
    """Return `name` without its number or letter, or None if it has neither.

    Examples
    --------
    >>> [strip_column_number(name) for name in ("Item 12", "gene_a", "3", "Total")]
    ['Item', 'gene', '', None]
    """
    match = _NUMBERED_NAME.fullmatch(name)
    return match and match[1]


def is_author_column(name: str) -> bool:
    """Return whether `name` denotes a column of authors."""
    return stem_column_name(name) in (
        "author",
        "authors",
        "authorlist",
        "authornames",
        "coauthors",
        "au",
        "authorfullnames",
        "af",
    )


def match_columns(columns: Sequence[str], role: Sequence[str]) -> list[str]:
    """Return the `columns` that match the first tier of `role` that has any match."""
    matches_by_tier = ([name for name in columns if stem_column_name(name) in tier.split()] for tier in role)
    return next(filter(None, matches_by_tier), [])


def find_column_name(columns: Sequence[str], name: str) -> str | None:
    """Return the one of `columns` that equals `name`, if need be without regard to case, spaces or punctuation."""
    if name in columns or not normalize_column_name(name):
        return name if name in columns else None
    matches = [other for other in columns if normalize_column_name(other) == normalize_column_name(name)]
    return matches[0] if len(matches) == 1 else None


def is_identifying_name(name: str) -> bool:
    """Return whether `name` denotes a column of ids, names or titles.

    Examples
    --------
    >>> [is_identifying_name(name) for name in ("TicketID", "product_name", "Ticket #", "paid")]
    [True, True, True, False]
    """
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#", name)
    is_qualified_title = len(words) > 1 and words[0].lower() in (
        "source",
        "publication",
        "abbreviated",
        "book",
    )
    if not words or (is_qualified_title and words[-1].lower() == "title"):
        return False
    return words[-1].lower() in _IDENTIFYING_WORDS or stem_column_name(name) in _KNOWN_NAMES - {
        normalize_column_name(name)
    }
