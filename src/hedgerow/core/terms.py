"""The user's own names for the parts of a hypergraph, which a reader records in its metadata."""

from dataclasses import asdict, dataclass, fields, replace

lazy from hedgerow.core.hypergraph import Hypergraph

METADATA_KEY = "hedgerow-terms"


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The column of the input that had each role, or None.

    Attributes
    ----------
    node, edge, time : str or None
        The columns that became the node ids, the edge ids and the times.
    title, doi, keywords, citations : str or None
        Keys of ``edge_attrs``. The keywords of an edge are a list, or text delimited by ``;`` or ``|``.
    producer : str or None
        The database that exported the file, such as ``"Scopus"``.
    """

    node: str | None = None
    edge: str | None = None
    time: str | None = None
    title: str | None = None
    doi: str | None = None
    keywords: str | None = None
    citations: str | None = None
    producer: str | None = None

    def to_metadata(self) -> dict[str, dict[str, str]]:
        """Return the entry of ``Hypergraph.metadata`` that records these terms, if any is set."""
        names = {role: name for role, name in asdict(self).items() if name is not None}
        return {METADATA_KEY: names} if names else {}


def get_terms(H: Hypergraph) -> Terms:
    """Return the terms of `H`. A term that names an edge attribute is None unless `H` has that attribute."""
    recorded = H.metadata.get(METADATA_KEY)
    if not isinstance(recorded, dict):
        return Terms()
    names = {field.name: recorded.get(field.name) for field in fields(Terms)}
    terms = Terms(**{role: name for role, name in names.items() if isinstance(name, str)})
    roles = ("title", "doi", "keywords", "citations")
    return replace(terms, **{role: None for role in roles if getattr(terms, role) not in H.edge_attrs})
