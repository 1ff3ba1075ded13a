"""The nouns for nodes and edges, such as "authors" and "papers"."""

import re
from dataclasses import asdict, dataclass
from typing import SupportsInt

lazy import polars as pl

from hedgerow.core.errors import InputError, counted
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.messages import Argument
from hedgerow.core.terms import get_terms

_NODE_NOUNS = frozendict(
    author="paper", item="basket", product="basket", gene="gene set", protein="complex", ingredient="recipe",
    actor="film", player="team", recipient="message", inventor="patent", sponsor="bill", file="commit",
    attendee="event", participant="event", director="board", student="group", person="group", user="group",
    customer="group", employee="group", tag="group", keyword="group", word="document", drug="group",
    species="site", skill="group", track="playlist", song="playlist",
)  # fmt: skip
"""The nouns that a column of nodes may name, each with the noun of its edges by default."""
_EDGE_NOUNS = (
    "paper", "article", "publication", "basket", "order", "invoice", "transaction", "receipt", "cart", "trip",
    "recipe", "film", "movie", "team", "message", "email", "thread", "patent", "bill", "commit", "event", "meeting",
    "club", "committee", "course", "project", "pathway", "playlist", "session", "post", "visit", "patient",
)  # fmt: skip
_IRREGULAR_PLURALS = frozendict(person="people", species="species", series="series", child="children")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@dataclass(frozen=True)
class Terms:
    """The result of `infer_terms`.

    Parameters
    ----------
    node, nodes : str
        The singular and the plural for nodes.
    edge, edges : str
        The singular and the plural for edges.
    """

    node: str = "member"
    nodes: str = "members"
    edge: str = "group"
    edges: str = "groups"

    @property
    def a_node(self) -> str:
        """``node`` with its indefinite article."""
        return _add_article(self.node)

    @property
    def an_edge(self) -> str:
        """``edge`` with its indefinite article."""
        return _add_article(self.edge)

    def count_nodes(self, count: SupportsInt) -> str:
        """Format a number of nodes.

        Parameters
        ----------
        count : int
            The number.

        Returns
        -------
        str
        """
        return counted(int(count), self.node, self.nodes)

    def count_edges(self, count: SupportsInt) -> str:
        """Format a number of edges.

        Parameters
        ----------
        count : int
            The number.

        Returns
        -------
        str
        """
        return counted(int(count), self.edge, self.edges)

    def to_dict(self) -> dict[str, str]:
        """Return the fields by name."""
        return asdict(self)

    def to_frame(self) -> pl.DataFrame:
        """Return one row, with the fields."""
        return pl.DataFrame([self.to_dict()])


def infer_terms(H: Hypergraph, *, member_term: str | None = None, group_term: str | None = None) -> Terms:
    """Choose the nouns for nodes and edges from the names of the columns that `H` was read from.

    Parameters
    ----------
    H : Hypergraph
        The hypergraph.
    member_term, group_term : str, optional
        A noun, in the singular or the plural, or both forms as in ``"mouse/mice"``. Default: a known noun in the
        column's name, or else "member" and "group".

    Returns
    -------
    Terms

    Raises
    ------
    InputError
        If a term is empty, or has more than two forms.

    Examples
    --------
    >>> infer_terms(Hypergraph.from_edges([]), member_term="people", group_term="party")
    Terms(node='person', nodes='people', edge='party', edges='parties')
    """
    columns = get_terms(H)
    node = _find_noun(columns.node, tuple(_NODE_NOUNS)) or "member"
    edge = _find_noun(columns.edge, _EDGE_NOUNS) or _NODE_NOUNS.get(node, "group")
    return Terms(
        *_parse_term("member_term", node if member_term is None else member_term),
        *_parse_term("group_term", edge if group_term is None else group_term),
    )


def _find_noun(column: str | None, nouns: tuple[str, ...]) -> str | None:
    """Return the last word of `column` that is one of `nouns`: the head of "Author Keywords" is "keyword"."""
    words = [_singularize(word.lower()) for word in _WORD.findall(column or "")]
    return next((word for word in reversed(words) if word in nouns), None)


def _parse_term(parameter: str, term: str) -> tuple[str, str]:
    forms = [form.strip() for form in term.split("/")]
    if len(forms) > 2 or not all(forms):
        raise InputError(
            t"{Argument(parameter)} must be a noun, or two forms as in 'mouse/mice', not {term!r}."
        )
    if len(forms) == 2:
        return forms[0], forms[1]
    singular = _singularize(forms[0])
    return singular, _pluralize(singular) if singular == forms[0] else forms[0]


def _singularize(noun: str) -> str:
    for singular, plural in _IRREGULAR_PLURALS.items():
        if noun == plural:
            return singular
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return noun
    if noun[:-1] in (*_NODE_NOUNS, *_EDGE_NOUNS):
        return noun[:-1]
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("sses", "xes", "ches", "shes")) else noun[:-1]


def _pluralize(noun: str) -> str:
    if noun in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[noun]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _add_article(noun: str) -> str:
    return ("an " if re.match("[aeio]|u(?!s[ae]|ni)", noun) else "a ") + noun
